// The C library makes a temporary file or folder through calls that nobody hears of. A detour and a watcher
// must, so for them the same is done through covered calls.
#pragma once

#include "io/Detour.h"
#include "io/Watcher.h"

#include <algorithm>
#include <sys/random.h>

namespace hpdl::io {

inline bool isHeard(Call call) {
  return detour != nullptr || (watcher != nullptr && call.role != Role::Private);
}

/// Fills in the six letters before the suffix, until `make` finds the name free. Returns what that does.
template <class Make> int makeTemporary(char *pattern, int suffix, Make make) {
  constexpr std::string_view blank = "XXXXXX",
                             letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
  const std::string_view text = pattern;
  if (suffix < 0 || text.size() < blank.size() + suffix ||
      !text.substr(0, text.size() - suffix).ends_with(blank)) {
    errno = EINVAL;
    return -1;
  }
  for (const int error = errno;; errno = error) {
    unsigned char numbers[blank.size()];
    if (getrandom(numbers, sizeof numbers, 0) < 0) return -1;
    std::ranges::transform(numbers, pattern + text.size() - suffix - blank.size(),
                           [&](unsigned char number) { return letters[number % letters.size()]; });
    if (const int result = make(); result >= 0 || errno != EEXIST) return result;
  }
}

} // namespace hpdl::io
