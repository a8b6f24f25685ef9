#include "profile/Unifier.h"

#include <algorithm>
#include <cstring>

namespace hpdl::observe {
namespace {

/// Each key follows its length.
std::string packed(const std::vector<std::string> &keys) {
  std::string bytes;
  for (const std::string &key : keys) {
    const auto length = static_cast<std::uint32_t>(key.size());
    bytes.append(reinterpret_cast<const char *>(&length), sizeof length).append(key);
  }
  return bytes;
}

std::vector<std::string> unpacked(const std::string &bytes) {
  std::vector<std::string> keys;
  std::uint32_t length = 0;
  for (std::size_t at = 0; at < bytes.size(); at += sizeof length + length) {
    std::memcpy(&length, &bytes[at], sizeof length);
    keys.push_back(bytes.substr(at + sizeof length, length));
  }
  return keys;
}

} // namespace

TreeNode::TreeNode(int rank, int size) : parent(rank == 0 ? -1 : rank & (rank - 1)) {
  for (int bit = 1; (rank & bit) == 0 && bit < size - rank; bit *= 2) children.push_back(rank + bit);
}

void Unifier::goUp(Link &link) {
  merged_ = own_;
  for (int child : node_.children) {
    const Table &table = ofChildren_.emplace_back(unpacked(link.receive(child)));
    merged_.insert(merged_.end(), table.begin(), table.end());
  }
  std::ranges::sort(merged_);
  merged_.erase(std::unique(merged_.begin(), merged_.end()), merged_.end());
  if (node_.parent >= 0) link.send(node_.parent, packed(merged_));
}

Unified Unifier::comeDown(Link &link) {
  const bool root = node_.parent < 0;
  const std::string fromParent = root ? "" : link.receive(node_.parent);
  const auto numbersOf = [&](const Table &table) {
    std::vector<std::uint32_t> numbers;
    for (const std::string &key : table) {
      std::uint32_t &number = numbers.emplace_back(std::ranges::lower_bound(merged_, key) - merged_.begin());
      if (!root) std::memcpy(&number, &fromParent[number * sizeof number], sizeof number);
    }
    return numbers;
  };
  // The largest subtree first, since it has the most steps left.
  for (std::size_t k = node_.children.size(); k-- > 0;) {
    const std::vector<std::uint32_t> numbers = numbersOf(ofChildren_[k]);
    link.send(node_.children[k],
              {reinterpret_cast<const char *>(numbers.data()), numbers.size() * sizeof(std::uint32_t)});
  }
  return {numbersOf(own_), root ? merged_ : Table()};
}

} // namespace hpdl::observe
