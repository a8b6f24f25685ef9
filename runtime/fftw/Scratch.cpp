#include "fftw/Scratch.h"

#include <cstring>

namespace hpdl::fftw {
namespace {

/// The processor does not fetch ahead across pages.
constexpr Int rowsAhead = 16;

template <std::size_t width> void copyElements(Group to, Group from, Int length, Int lines) {
  const Group far = to.along > from.along ? to : from;
  const Int last = (lines - 1) * far.across + static_cast<Int>(width) - 1;
  for (Int at = 0; at < length; ++at) {
    for (Int byte = 0; byte <= groupBytes; byte += cacheLine)
      __builtin_prefetch(far.start + std::min(at + rowsAhead, length - 1) * far.along + std::min(byte, last));
    std::byte *target = to.start + at * to.along;
    const std::byte *source = from.start + at * from.along;
    for (Int line = 0; line < lines; ++line)
      std::memcpy(target + line * to.across, source + line * from.across, width);
  }
}

} // namespace

void copy(Group to, Group from, Int length, Int lines, Int width) {
  if (lines == 1 && to.along == width && from.along == width) {
    std::memcpy(to.start, from.start, length * width);
    return;
  }
  HPDL_ASSERT(width == 4 || width == 8 || width == 16 || width == 32);
  (width == 4    ? copyElements<4>
   : width == 8  ? copyElements<8>
   : width == 16 ? copyElements<16>
                 : copyElements<32>)(to, from, length, lines);
}

} // namespace hpdl::fftw
