#include "tiles/Policy.h"

#include "io/OpenMpCalls.h"
#include "memory/Scratch.h"
#include "platform/Machine.h"

#include <cfenv>
#include <charconv>
#include <cstdlib>
#include <set>

namespace hpdl::tiles {
namespace {

constexpr int mostSteps = 32, firstSpeculation = 4;
/// The edges grow with each step, and in the last they are at most this fraction of a rank's rows.
constexpr Int edgeFraction = 8;
/// A pass over the disk is worth more steps. The longest lag may take a third of HPDL_MEMORY, and the window
/// and the one that is being read an eighth each.
constexpr int mostStepsOnDisk = 256;
constexpr Int lagFraction = 3, windowFraction = 8;
/// Where the cache does not hold the rows of so many steps, they are cut into strips that take a sixth of
/// it, provided that the columns of two steps lag by less than an eighth of a row.
constexpr Int stepsInStrips = 12, stripFraction = 6, skewFraction = 8;
/// To plan a sweep, each rank looks at every other's interior. That stays small beside the sweep itself while
/// it has this many bytes for each of them.
constexpr Int bytesPerPeer = Int{256} << 10;

std::string_view settingOf(const char *name) {
  const char *value = std::getenv(name);
  return value == nullptr ? "" : value;
}

int numberIn(std::string_view digits) {
  int result = 0;
  return std::from_chars(digits.begin(), digits.end(), result).ptr == digits.end() ? result : 0;
}

/// HPDL_TILES: `off`, STEPSxROWS or STEPSx1xCOLUMNS.
struct Setting {
  bool off = false;
  int steps = 0, rows = 0, columns = 0;
};

Setting readSetting() {
  const std::string_view text = settingOf("HPDL_TILES");
  if (text.empty() || text == "off") return {.off = !text.empty()};
  const std::size_t cross = std::min(text.find('x'), text.size() - 1);
  const std::string_view rest = text.substr(cross + 1), oneRow = "1x";
  const bool hasStrips = rest.starts_with(oneRow);
  const Setting setting{.steps = numberIn(text.substr(0, cross)),
                        .rows = hasStrips ? 1 : numberIn(rest),
                        .columns = hasStrips ? numberIn(rest.substr(oneRow.size())) : 0};
  if (setting.steps < 2 || setting.rows < 1 || (hasStrips && setting.columns < 1))
    fail({}, "HPDL_TILES must be 'off', or STEPSxROWS with at least 2 steps and 1 row, as in 4x16");
  return setting;
}

const Setting &setting() {
  static const Setting value = readSetting();
  return value;
}

bool forced() { return setting().steps > 0; }

Int cachePerCore() {
  const std::string_view text = settingOf("HPDL_CACHE");
  if (!text.empty() && numberIn(text) < 1) fail({}, "HPDL_CACHE must be a positive number of MiB");
  return text.empty() ? platform::cachePerCore() : Int{numberIn(text)} << 20;
}

} // namespace

bool Policy::enabled() { return !setting().off; }

Policy::Policy(Communicator *comm)
    : ranks_(comm == nullptr ? 1 : comm->size()), threads_(io::threadsOfRank()) {
  limit_ = memory::scratch::limit() > 0 ? memory::scratch::limit() : noHigh;
  cache_ = cachePerCore() * threads_;
  // What one sweep leaves in the second level, the next finds there.
  tile_ = std::min(platform::cachePerCore(2) / 2, cache_ / threads_ / 8);
  // Half of a node's memory, if a rank runs on each of its cores.
  memory_ = platform::physicalMemory() / 2 / std::min(ranks_, platform::coreCount());
  if (comm == nullptr) return;
  *this = comm->reduce(*this, [](Policy both, const Policy &other) {
    for (const auto least : {&Policy::limit_, &Policy::cache_, &Policy::tile_, &Policy::memory_})
      both.*least = std::min(both.*least, other.*least);
    both.threads_ = std::max(both.threads_, other.threads_);
    return both;
  });
}

Reason Policy::objection(const Wavefront &step) const {
  if (step.objection() != Reason::None) return step.objection();
  if (step.size().rowBytes == 0) return Reason::NotRowBlocks;
  if (forced() || exceedsLimit(step)) return Reason::None;
  const Int share = step.size().bytes / ranks_;
  if (share <= cache_ / 2) return Reason::FitsInCache;
  return share < ranks_ * bytesPerPeer ? Reason::TooManyRanks : Reason::None;
}

int Policy::depth(Int firstLag, const Wavefront &twoSteps) const {
  if (forced()) return setting().steps;
  const auto [rowBytes, bytes, reach, columns] = twoSteps.size();
  const Int lagOfStep = std::max<Int>(twoSteps.longestLag() - firstLag, 1);
  const bool isOnDisk = exceedsLimit(twoSteps),
             hasStrips =
                 allowsStrips(twoSteps) && (twoSteps.longestColumnLag() + 1) * skewFraction <= columns;
  const Int longestLag = std::min(
      isOnDisk ? limit_ / lagFraction / rowBytes - reach
               : std::max(longestLagInCache(twoSteps), hasStrips ? stepsInStrips * lagOfStep - 1 : 0),
      bytes / ranks_ / rowBytes / edgeFraction);
  return static_cast<int>(std::clamp<Int>(floorDiv(longestLag - firstLag, lagOfStep) + 1, 0,
                                          isOnDisk ? mostStepsOnDisk : mostSteps));
}

/// Rows that come and go cannot use the whole cache.
Int Policy::longestLagInCache(const Wavefront &wavefront) const {
  return cache_ * 2 / 3 / wavefront.size().rowBytes + 1 - wavefront.size().reach - height(wavefront);
}

/// Strips change the order of the iterations, which a reduction would show. So would errno, if a pass had
/// several rows, as it has for threads.
bool Policy::allowsStrips(const Wavefront &wavefront) const {
  return threads_ == 1 && !exceedsLimit(wavefront) &&
         std::ranges::none_of(wavefront.sweeps(), &Sweep::reduces);
}

Int Policy::stripWidth(const Wavefront &wavefront) const {
  if (forced()) return setting().columns;
  const auto [rowBytes, bytes, reach, columns] = wavefront.size();
  if (wavefront.longestLag() <= longestLagInCache(wavefront) || columns < skewFraction) return 0;
  return ceilDiv(cache_ / stripFraction / (wavefront.longestLag() + std::max<Int>(reach, 1)),
                 ceilDiv(rowBytes, columns));
}

bool Policy::exceedsLimit(const Wavefront &wavefront) const {
  return wavefront.size().bytes / ranks_ > limit_ / 4 * 3;
}

Shape Policy::shape(const Wavefront &wavefront) const {
  if (const Int strip = allowsStrips(wavefront) ? stripWidth(wavefront) : 0; strip > 0)
    return {.strip = strip};
  Shape shape{height(wavefront)};
  if (!exceedsLimit(wavefront)) return shape;
  shape.window = std::max<Int>(limit_ / windowFraction / wavefront.size().rowBytes, 1);
  // Lags grow about evenly from sweep to sweep.
  const Int sweeps = std::ssize(wavefront.sweeps());
  const Int fitting = sweeps * longestLagInCache(wavefront) / std::max<Int>(wavefront.longestLag(), 1);
  shape.group = forced() ? 3 : std::clamp<Int>(fitting, 1, mostSteps);
  return shape;
}

int Policy::nextSpeculation(int steps) { return std::clamp(2 * steps, firstSpeculation, mostSteps); }

Reason Policy::objection(const Wavefront &wavefront, const Batch &batch) const {
  if (batch.objection() != Reason::None) return batch.objection();
  const bool hasRoom = limit_ != noHigh || 2 * wavefront.size().bytes / ranks_ <= memory_;
  // A step that the serial program never runs must not trap.
  if (batch.speculates() && (!hasRoom || fegetexcept() != 0)) return Reason::NoRoomToUndo;
  return batch.tiledShare() > (forced() ? 0 : 0.5) ? Reason::None : Reason::NotRowBlocks;
}

Int Policy::height(const Wavefront &wavefront) const {
  if (forced()) return setting().rows;
  return threads_ * std::max<Int>(tile_ / wavefront.size().rowBytes, 1);
}

void Policy::explain(Place place, const std::string &decision) {
  static const bool wanted = std::getenv("HPDL_TILES_EXPLAIN") != nullptr;
  static auto *const said = new std::set<std::string>;
  if (wanted && said->insert(place.text() + decision).second) printMessage(place, decision);
}

} // namespace hpdl::tiles
