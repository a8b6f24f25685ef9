#include "plan/Snapshot.h"

#include <cstring>

namespace hpdl {

void Snapshot::take(const Region &addresses) {
  addresses_ = addresses;
  runs_.clear();
  addresses_.forEachRun([&](Run run) { runs_.push_back(run); });
  starts_.clear();
  bytes_.clear();
  bytes_.resize(addresses_.bytes());
  for (std::size_t used = 0; const Run run : runs_) {
    starts_.push_back(used);
    std::memcpy(&bytes_[used], bytesAt(run.begin), run.size());
    used += run.size();
  }
}

void Snapshot::restore() const {
  const std::byte *old = bytes_.data();
  for (const Run run : runs_) {
    if (std::memcmp(old, bytesAt(run.begin), run.size()) != 0)
      std::memcpy(bytesAt(run.begin), old, run.size());
    old += run.size();
  }
}

const std::byte *Snapshot::at(Run addresses) const {

  const auto holder = std::ranges::upper_bound(runs_, addresses.begin, {}, &Run::end);
  HPDL_ASSERT(holder != runs_.end() && (*holder & addresses) == addresses);
  return &bytes_[starts_[holder - runs_.begin()] + (addresses.begin - holder->begin)];
}

std::optional<Address> Snapshot::firstChange() const {
  const std::byte *old = bytes_.data();
  for (const Run run : runs_) {
    if (std::memcmp(old, bytesAt(run.begin), run.size()) != 0)
      return addressOf(std::mismatch(bytesAt(run.begin), bytesAt(run.end), old).first);
    old += run.size();
  }
  return std::nullopt;
}

} // namespace hpdl
