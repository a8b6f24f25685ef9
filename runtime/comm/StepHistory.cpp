#include "comm/StepHistory.h"

#include "base/Failure.h"
#include "base/Hash.h"
#include "comm/Packing.h"

#include <algorithm>
#include <sstream>

namespace hpdl {

StepHistory::StepHistory() {
  steps_.reserve(length);
  steps_.emplace_back();
}

void StepHistory::add(Place place, std::uint64_t digest) {
  const Step step{mixHash(hash(), place.line, digest), place};
  if (count_ + 1 < length) steps_.emplace_back();
  steps_[++count_ & (length - 1)] = step;
}

std::string StepHistory::describe(std::int64_t number) const {
  const Place place = at(number).place;
  if (place.line != 0) return place.text();
  for (std::int64_t earlier = number - 1; earlier > std::max<std::int64_t>(0, count_ - length); earlier--)
    if (at(earlier).place.line != 0) return place.file + (" after " + at(earlier).place.text());
  return *place.file != '\0' ? place.file : "an access to spread data";
}

std::string StepHistory::note() const {
  constexpr std::int64_t steps = 12;
  Writer out;
  for (std::int64_t number = std::max<std::int64_t>(count_ - steps + 1, 0); number <= count_; number++) {
    out.put(number);
    out.put(at(number).hash);
    out.putBytes(describe(number));
  }
  return std::move(out.bytes);
}

void StepHistory::compare(int rank, int other, std::string_view note) const {
  for (Reader in(note); !in.atEnd();) {
    const auto number = in.get<std::int64_t>();
    const auto theirHash = in.get<std::uint64_t>();
    const std::string theirs(in.getBytes());
    if (number > count_ || number <= count_ - length || theirHash == at(number).hash) continue;
    const std::string mine = describe(number);
    std::ostringstream message;
    message << "the ranks took different paths: rank " << rank << " reached " << mine << ", and rank "
            << other << " reached " << theirs << (mine == theirs ? " with other values" : "")
            << ". Look for code that depends on an address, an uninitialised value or a thread's timing";
    fail(at(number).place, message.str());
  }
}

} // namespace hpdl
