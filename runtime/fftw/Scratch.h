// Memory in which lines of an array lie close together while they are transformed.
#pragma once

#include "geometry/Region.h"

#include <cstdlib>

namespace hpdl::fftw {

constexpr Int cacheLine = 64;
/// Lines that lie side by side are copied so many bytes at a time.
constexpr Int groupBytes = 4 * cacheLine;

/// It starts a cache line, which is all the alignment that any build of FFTW asks for.
class Scratch {
public:
  explicit Scratch(Int bytes)
      : start(
            static_cast<std::byte *>(std::aligned_alloc(cacheLine, ceilDiv(bytes, cacheLine) * cacheLine))) {
    if (start == nullptr) fail({}, "there is no memory left for the lines of an FFTW transform");
  }
  ~Scratch() { std::free(start); }
  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;

  std::byte *const start;
};

/// Some lines of an array or of scratch memory.
struct Group {
  std::byte *start;
  /// From one element of a line to the next, and from one line to the next.
  Int along, across;
};

/// Copies `lines` lines of `length` elements, each of which has `width` bytes.
void copy(Group to, Group from, Int length, Int lines, Int width);

} // namespace hpdl::fftw
