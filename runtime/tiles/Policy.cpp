#include "tiles/Policy.h"

#include "transport/World.h"

#include <charconv>
#include <cstdlib>

extern "C" [[gnu::weak]] int omp_get_max_threads(); // NOLINT(readability-identifier-naming)

namespace hpdl::tiles::policy {
namespace {

/// What one rank may expect to keep in the caches. It is not asked of the machine, since nodes may differ.
constexpr Int cacheBytes = Int{8} << 20;
/// The least that a sweep should cover in one pass, so that replaying the plain code costs nothing.
constexpr Int tileBytes = Int{64} << 10;
constexpr int mostSteps = 32;
/// The halo is at most this fraction of a rank's rows, since half of it is computed twice.
constexpr Int haloFraction = 16;

/// HPDL_TILES: `off`, or STEPSxROWS.
struct Setting {
  bool off = false;
  int steps = 0, rows = 0;
};

Setting readSetting() {
  const char *value = std::getenv("HPDL_TILES");
  const std::string_view text = value == nullptr ? "" : value;
  if (text.empty() || text == "off") return {.off = !text.empty()};
  const auto number = [](std::string_view digits) {
    int result = 0;
    return std::from_chars(digits.begin(), digits.end(), result).ptr == digits.end() ? result : 0;
  };
  const std::size_t cross = std::min(text.find('x'), text.size() - 1);
  const Setting setting{.steps = number(text.substr(0, cross)), .rows = number(text.substr(cross + 1))};
  if (setting.steps < 2 || setting.rows < 1)
    world::fail({}, "HPDL_TILES must be 'off', or STEPSxROWS with at least 2 steps and 1 row, as in 4x16");
  return setting;
}

const Setting &setting() {
  static const Setting value = readSetting();
  return value;
}

bool forced() { return setting().steps > 0; }

/// Whether the arrays are too large for the cache, and a wavefront with this lag is not.
bool fits(const Wavefront &wavefront, Int lag) {
  const auto [rowBytes, bytes, reach] = wavefront.size();
  const Int share = bytes / world::size();
  return share > cacheBytes && lag + reach + height(wavefront) - 1 <= cacheBytes / rowBytes &&
         lag <= share / rowBytes / haloFraction;
}

} // namespace

bool enabled() { return !setting().off; }

bool wantsAnotherStep(const Wavefront &wavefront, int steps) {
  if (forced()) return steps < setting().steps;
  const Int lag = wavefront.longestLag();
  return steps < mostSteps && fits(wavefront, lag + std::max<Int>(ceilDiv(lag, steps), 1));
}

/// The last step may have added more lag than was foreseen.
bool pays(const Wavefront &wavefront, int steps) {
  return steps >= 2 && (forced() || fits(wavefront, wavefront.longestLag() / 2));
}

Int height(const Wavefront &wavefront) {
  return forced() ? setting().rows : ceilDiv(tileBytes, wavefront.size().rowBytes);
}

bool suits(const Batch &batch) {
  if (forced()) return true;
  // A pass gives a loop too few iterations to divide among threads.
  if (omp_get_max_threads != nullptr && omp_get_max_threads() > 1) return false;
  Int run = 0, owned = 0;
  for (Run iterations : batch.iterations) run += iterations.size();
  for (Int count : batch.owned) owned += count;
  return run <= owned + owned / 4;
}

} // namespace hpdl::tiles::policy
