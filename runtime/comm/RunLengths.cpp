#include "comm/RunLengths.h"

#include "base/ZeroBytes.h"
#include "comm/StripCursor.h"
#include "evaluate/Scalar.h"

namespace hpdl {
namespace {

/// So many zeros, and then so many other bytes, which follow in the code.
struct Lengths {
  std::uint32_t zeros, others;
};

/// How far dense data at the start may put the code behind, and how much memory the code may take.
constexpr Int headStart = Int{8} << 10, longestCode = Int{16} << 20;

} // namespace

Buffer encodeRunLengths(std::span<const Strip> source, Int size) {
  const Int room = std::min(size / 4 * 3, longestCode);
  Buffer code;
  Int seen = 0;
  for (StripCursor from(source); from.available() > 0;)
    for (std::span<const std::byte> run = from.take(4 * headStart); !run.empty();) {
      const std::size_t zeros = leadingZeros(run);
      std::size_t end = zeros;
      while (end < run.size() && (end + zeroLine > run.size() || !isZeroLine(&run[end]))) end += zeroLine;
      end = std::min(end, run.size());
      const Lengths lengths{static_cast<std::uint32_t>(zeros), static_cast<std::uint32_t>(end - zeros)};
      const std::size_t used = code.size(), needed = used + sizeof lengths + lengths.others;
      seen += static_cast<Int>(end);
      if (static_cast<Int>(needed) > std::min(seen / 4 * 3 + headStart, room)) return {};
      if (needed > code.capacity()) code.reserve(needed <= headStart ? headStart : room);
      code.resize(needed);
      std::memcpy(&code[used], &lengths, sizeof lengths);
      std::memcpy(code.data() + used + sizeof lengths, run.data() + zeros, lengths.others);
      run = run.subspan(end);
    }
  return code;
}

void decodeRunLengths(std::span<const std::byte> code, std::span<const Strip> target) {
  for (StripCursor to(target); !code.empty();) {
    const auto lengths = loadAs<Lengths>(code.data());
    code = code.subspan(sizeof lengths);
    for (Int left = lengths.zeros; left > 0;) {
      const std::span<std::byte> piece = to.take(left);
      makeZero(piece);
      left -= std::ssize(piece);
    }
    for (Int left = lengths.others; left > 0;) {
      const std::span<std::byte> piece = to.take(left);
      std::memcpy(piece.data(), code.data(), piece.size());
      code = code.subspan(piece.size());
      left -= std::ssize(piece);
    }
  }
}

} // namespace hpdl
