// In libstdc++ a vector of any plain type is laid out, and allocated, as a vector of its bytes is.
#include "execute/ContainerChanges.h"

#include "evaluate/Scalar.h"
#include "memory/Extents.h"
#include "memory/Heaps.h"
#include "memory/Pages.h"

namespace hpdl {
namespace {

using Bytes = std::vector<char>;

/// `size` bytes follow it.
struct Change {
  Int index, size, capacity;
  /// It has another buffer, which only the sender has allocated.
  Int moved;
};

/// Allocates as replicated code, so that the new buffer is recorded on every rank, the sender included.
template <class Type> void replace(Address address, const Change &change, const char *contents) {
  const ContextScope scope(Context::Replicated);
  Type &container = *reinterpret_cast<Type *>(bytesAt(address));
  if (change.moved != 0) {
    Type fresh;
    fresh.reserve(change.capacity);
    container.swap(fresh);
  }
  container.assign(contents, contents + change.size);
}

} // namespace

ContainerChanges::View ContainerChanges::look(const Container &container, std::vector<std::byte> &bytes) {
  const bool string = container.access->verb == Verb::String;
  std::array<Int, 3> words{};
  if (!memory::tryLoad(bytesAt(container.address), words.data(), sizeof words) || words[0] == 0) return {};
  View view{words[0], words[1] - words[0], words[2] - words[0]};
  const bool inside = string && view.data == container.address + 2 * Int{sizeof(Int)};
  if (string) view = {words[0], words[1], inside ? static_cast<Int>(std::string().capacity()) : words[2]};
  if (view.size < 0 || view.size > view.capacity) return {};
  view.recorded = !inside && memory::findExtent(bytesAt(view.data));

  const std::size_t start = bytes.size();
  bytes.resize(start + view.size);
  if (memory::tryLoad(bytesAt(view.data), bytes.data() + start, view.size)) return view;
  bytes.resize(start);
  return {};
}

ContainerChanges::ContainerChanges(const std::vector<Container> &list) : list_(list) {
  before_.reserve(list.size());
  for (const Container &container : list) before_.push_back(look(container, contents_));
}

std::vector<std::byte> ContainerChanges::changes(bool ranLast) const {
  std::vector<std::byte> bytes;
  const std::byte *old = contents_.data();
  for (Int index = 0; index < std::ssize(list_); old += before_[index++].size) {
    const std::size_t start = bytes.size();
    bytes.resize(start + sizeof(Change));
    const View &before = before_[index];
    const View now = look(list_[index], bytes);
    const bool moved =
        now.data != before.data || now.capacity != before.capacity || now.recorded != before.recorded;
    if (moved || (ranLast && list_[index].access->uniform) ||
        !std::ranges::equal(std::span(bytes).last(now.size), std::span(old, before.size)))
      storeAs(&bytes[start], Change{index, now.size, now.capacity, moved});
    else
      bytes.resize(start);
  }
  return bytes;
}

ContainerChanges::Delivery ContainerChanges::deliver(Communicator &comm, int lastRank) const {
  std::vector<std::vector<std::byte>> all = comm.allgather(changes(comm.rank() == lastRank));
  std::vector<std::optional<std::string_view>> taken(list_.size());
  bool clashed = false;
  Int received = -std::ssize(all[comm.rank()]);
  std::swap(all[lastRank], all.back());
  memory::Resynchronisation heaps;
  for (const std::vector<std::byte> &bytes : all) {
    received += std::ssize(bytes);
    for (std::size_t at = 0; at < bytes.size();) {
      const auto change = loadAs<Change>(&bytes[at]);
      const std::string_view contents(reinterpret_cast<const char *>(&bytes[at]) + sizeof change,
                                      change.size);
      at += sizeof change + change.size;
      const auto &[address, access] = list_[change.index];
      clashed |= !access->uniform && taken[change.index].value_or(contents) != contents;
      taken[change.index] = contents;
      if (change.moved != 0) heaps.reuse(bytesAt(before_[change.index].data));
      (access->verb == Verb::String ? replace<std::string> : replace<Bytes>)(address, change,
                                                                             contents.data());
    }
  }
  return {received, clashed};
}

void ContainerChanges::restore() const {
  const auto *old = reinterpret_cast<const char *>(contents_.data());
  for (std::size_t index = 0; index < list_.size(); old += before_[index++].size) {
    const auto &[address, access] = list_[index];
    std::vector<std::byte> bytes;
    const View &before = before_[index];
    const View now = look(list_[index], bytes);
    if (before.data == 0 && now.data == 0) continue;
    const Change change{0, before.size, before.capacity, now.capacity != before.capacity};
    (access->verb == Verb::String ? replace<std::string> : replace<Bytes>)(address, change, old);
  }
}

} // namespace hpdl
