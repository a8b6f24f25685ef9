#include "plan/Snapshot.h"

#include <cstring>

namespace hpdl {

void Snapshot::take(const Region &addresses) {
  addresses_ = addresses;
  starts_.clear();
  bytes_.clear();
  bytes_.reserve(addresses_.bytes());
  for (Run run : addresses_.runs()) {
    starts_.push_back(bytes_.size());
    bytes_.insert(bytes_.end(), bytesAt(run.begin), bytesAt(run.end));
  }
}

void Snapshot::restore() const {
  const std::byte *old = bytes_.data();
  for (const Run run : addresses_.runs()) {
    if (std::memcmp(old, bytesAt(run.begin), run.size()) != 0)
      std::memcpy(bytesAt(run.begin), old, run.size());
    old += run.size();
  }
}

const std::byte *Snapshot::at(Run addresses) const {
  const std::vector<Run> &runs = addresses_.runs();
  const auto holder = std::ranges::upper_bound(runs, addresses.begin, {}, &Run::end);
  HPDL_ASSERT(holder != runs.end() && (*holder & addresses) == addresses);
  return &bytes_[starts_[holder - runs.begin()] + (addresses.begin - holder->begin)];
}

std::optional<Address> Snapshot::firstChange() const {
  const std::byte *old = bytes_.data();
  for (const Run run : addresses_.runs()) {
    if (std::memcmp(old, bytesAt(run.begin), run.size()) != 0)
      return addressOf(std::mismatch(bytesAt(run.begin), bytesAt(run.end), old).first);
    old += run.size();
  }
  return std::nullopt;
}

} // namespace hpdl
