#include "checkpoint/Digests.h"

#include "base/Hash.h"
#include "checkpoint/Common.h"
#include "comm/Packing.h"
#include "execute/Rounding.h"
#include "platform/Objects.h"

#include <algorithm>
#include <cstring>

namespace hpdl::checkpoint {
namespace {

__extension__ using Sum = unsigned __int128;

/// Each word of an item is multiplied by a weight that depends on its place. That is linear, so the sums of
/// any pieces add up to that of the whole, wherever they are cut.
Sum weigh(const std::byte *bytes, Int size, Int position) {
  constexpr Int width = sizeof(std::uint64_t);
  Sum sum = 0;
  for (Int done = 0, taken = 0; done < size; done += taken) {
    const Int index = (position + done) / width, skipped = (position + done) % width;
    taken = std::min(width - skipped, size - done);
    std::uint64_t word = 0;
    if (taken == width)
      std::memcpy(&word, bytes + done, width);
    else
      std::memcpy(reinterpret_cast<std::byte *>(&word) + skipped, bytes + done, taken);
    sum += Sum{word} * (mixHash(0x9e3779b97f4a7c15, index) | 1);
  }
  return sum;
}

/// Stale bytes count at their home, and the others on rank 0.
Sum weigh(Arrays &arrays, const Item &item, bool &hasLeftovers) {
  Sum sum = 0;
  for (Int position = 0; const Run run : item.runs) {
    Region mine(arrays.comm().isRoot() ? run : Run{});
    if (const Array *array = arrays.recorded(run.begin)) {
      const Region bytes = Region(run).shifted(-array->block.start), stale = bytes & array->state->stale;
      mine = (mine - stale.shifted(array->block.start)) |
             (stale & array->state->layout->mine()).shifted(array->block.start);
      hasLeftovers |= bytes.overlaps(array->state->indeterminate);
    }
    mine.forEachRun(
        [&](Run part) { sum += weigh(bytesAt(part.begin), part.size(), position + part.begin - run.begin); });
    position += run.size();
  }
  return sum;
}

} // namespace

std::map<std::string, Digest> digestsOf(Arrays &arrays, const std::vector<Item> &items) {
  static const bool knowsRanks =
      platform::programNames("hpdl_local_begin") || platform::programNamesAnyWithPrefix("MPI_");
  static const bool mayTimeTransforms = platform::programNamesAnyWithPrefix("fftw");
  std::map<std::string, Digest> digests;
  Writer letter;
  for (const Item &item : items) {
    bool mayDiffer = knowsRanks || item.mayHaveLeftovers || item.type == "bytes";
    if (item.type[0] == 'f' || item.type[0] == 'c') mayDiffer |= hasRoundedReduction || mayTimeTransforms;
    // A long double has padding.
    mayDiffer |= item.type.ends_with("80");
    letter.putBytes(item.name);
    letter.put(weigh(arrays, item, mayDiffer));
    digests[item.name].bytes += item.bytes;
    digests[item.name].exact &= !mayDiffer;
  }
  std::map<std::string, Sum> sums;
  for (const std::vector<std::byte> &piece : arrays.comm().gather(std::as_bytes(std::span(letter.bytes)), 0))
    for (Reader in({reinterpret_cast<const char *>(piece.data()), piece.size()}); !in.atEnd();) {
      Sum &sum = sums[std::string(in.getBytes())];
      sum += in.get<Sum>();
    }
  for (auto &[name, digest] : digests)
    digest.hash =
        mixHash(static_cast<std::uint64_t>(sums[name]), static_cast<std::uint64_t>(sums[name] >> 64));
  return digests;
}

std::string firstUneven(Arrays &arrays, const std::vector<Item> &items) {
  static const bool hasLocal = platform::programNames("hpdl_local_begin");
  if (!hasLocal || arrays.comm().size() == 1) return "";
  for (const Item &item : items) {
    const bool isSpread = std::ranges::any_of(item.runs, [&](Run run) {
      const Array *array = arrays.recorded(run.begin);
      return array != nullptr && !array->state->stale.empty();
    });
    if (arrays.comm().unite(isSpread) != 0) continue;
    std::uint64_t hash = 0;
    for (const Run run : item.runs) hash = checksum(bytesAt(run.begin), run.size(), static_cast<Int>(hash));
    if (!arrays.comm().allHave(hash)) return item.name;
  }
  return "";
}

} // namespace hpdl::checkpoint
