#include "tiles/Policy.h"

#include "io/OpenMpCalls.h"
#include <bit>
#include <charconv>
#include <cstdlib>
#include <set>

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
    fail({}, "HPDL_TILES must be 'off', or STEPSxROWS with at least 2 steps and 1 row, as in 4x16");
  return setting;
}

const Setting &setting() {
  static const Setting value = readSetting();
  return value;
}

bool forced() { return setting().steps > 0; }

/// Why a wavefront with this lag would gain nothing.
Reason misfit(const Wavefront &wavefront, Int lag, int ranks) {
  const auto [rowBytes, bytes, reach] = wavefront.size();
  const Int share = bytes / ranks;
  if (share <= cacheBytes) return Reason::FitsInCache;
  if (lag + reach + height(wavefront) - 1 > cacheBytes / rowBytes) return Reason::RowsExceedCache;
  return lag > share / rowBytes / haloFraction ? Reason::TooFewRows : Reason::None;
}

bool recomputesMuch(const Batch &batch) {
  Int run = 0, owned = 0;
  for (Run iterations : batch.iterations) run += iterations.size();
  for (Int count : batch.owned) owned += count;
  return run > owned + owned / 4;
}

} // namespace

bool enabled(int ranks) { return !setting().off && ranks > 1; }

bool wantsAnotherStep(const Wavefront &wavefront, int steps, int ranks) {
  if (forced()) return steps < setting().steps;
  const Int lag = wavefront.longestLag();
  return steps < mostSteps &&
         misfit(wavefront, lag + std::max<Int>(ceilDiv(lag, steps), 1), ranks) == Reason::None;
}

Reason objection(const Wavefront &wavefront, int steps, bool more, int ranks) {
  if (steps == 1 && !more) return Reason::LastStep;
  if (forced()) return Reason::None;
  // The last step may have added more lag than was foreseen.
  const Int lag = wavefront.longestLag();
  return misfit(wavefront, steps == 1 ? lag + std::max<Int>(lag, 1) : lag / 2, ranks);
}

Int height(const Wavefront &wavefront) {
  return forced() ? setting().rows : ceilDiv(tileBytes, wavefront.size().rowBytes);
}

Reason objectionOfAnyRank(Communicator &comm, const std::optional<Batch> &batch) {
  const std::pair<bool, Reason> objections[] = {
      {!batch, Reason::NotRowBlocks},
      {!forced() && batch && recomputesMuch(*batch), Reason::TooMuchRecomputed},
      {!forced() && io::hasThreads(), Reason::OpenMpThreads}};
  std::uint64_t flags = 0;
  for (std::size_t k = 0; k < std::size(objections); ++k) flags |= objections[k].first ? 1U << k : 0;
  flags = comm.unite(flags);
  return flags == 0 ? Reason::None : objections[std::countr_zero(flags)].second;
}

void explain(Place place, const std::string &decision) {
  static const bool wanted = std::getenv("HPDL_TILES_EXPLAIN") != nullptr;
  static auto *const said = new std::set<std::string>;
  if (wanted && said->insert(place.text() + decision).second) printMessage(place, decision);
}

} // namespace hpdl::tiles::policy
