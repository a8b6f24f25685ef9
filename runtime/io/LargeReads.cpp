#include "io/LargeReads.h"

#include "base/Hooks.h"

#include <cstdint>

namespace hpdl::io {
namespace {

constexpr std::uintptr_t hugePage = platform::hugePageSize;

/// What has been read without a gap, and not yet been offered for spreading.
struct Streak {
  std::uintptr_t begin = 0, end = 0;
};

/// The latest first. A program may fill several arrays in turn, and read a header between their rows.
Streak streaks[8];

} // namespace

void noteInput(std::size_t size) {
  static std::size_t total = 0;
  total += size;
  if (total < hugePage) return;
  total = 0;
  hooks::spreadParsedInput();
}

void noteFilled(const void *start, std::size_t size) {
  const auto address = reinterpret_cast<std::uintptr_t>(start);
  Streak *found = std::ranges::find(streaks, address, &Streak::end);
  if (found == std::end(streaks)) *--found = {address, address};
  std::rotate(streaks, found, found + 1);
  Streak &streak = streaks[0];
  streak.end += size;
  if (streak.end - streak.begin >= 2 * hugePage)
    streak.begin =
        streak.end - hooks::spread(reinterpret_cast<void *>(streak.begin), streak.end - streak.begin);
}

} // namespace hpdl::io
