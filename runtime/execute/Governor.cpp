#include "execute/Governor.h"

#include "platform/Machine.h"

#include <bit>
#include <cstdlib>

namespace hpdl {
namespace {

constexpr Duration millisecond = 1'000'000;
/// A loop may lose this much before anything is done, and a statement may spend this much on its first plans,
/// and as much again on their first runs.
constexpr Duration tolerance = 25 * millisecond, warmUp = 50 * millisecond;
/// The whole program stops sharing after so many losing periods of this length in a row, once they have lost
/// more than the first steps of a large program do, in which every loop is planned.
constexpr Duration period = 50 * millisecond, programTolerance = 120 * millisecond;
constexpr int patience = 3;
/// A pause lasts so many times as long as the loss that led to it, and each lasts twice as long as the last.
constexpr Int pausePerLoss = 16;
constexpr int mostDoublings = 16;
/// A loop that takes less than this is *tiny*, and can gain nothing from being shared.
constexpr Duration quickestSharing = 3000;

/// 0 for the governor's own judgement, 1 for `always`, and otherwise the seed of `random:SEED`, plus 2.
std::uint64_t sharingSetting() {
  const char *value = std::getenv("HPDL_SHARE");
  const std::string_view text = value == nullptr ? "" : value, random = "random:";
  if (text.starts_with(random))
    return std::uint64_t{2} + static_cast<unsigned>(std::atoi(value + random.size()));
  if (!text.empty() && text != "always") fail({}, "HPDL_SHARE must be 'always', or not be set");
  return text.empty() ? 0 : 1;
}

/// Half of a node's memory, if a rank runs on each of its cores.
Int roomOnEachOf(int ranks) {
  static const Int half = platform::physicalMemory() / 2, cores = platform::coreCount();
  return half / std::min<Int>(ranks, cores);
}

bool isDynamic(const Statement &statement) {
  return statement.footprint().schedule == Footprint::Clause::Dynamic;
}

/// A number below `sides`. The generator's low bits are its worst.
unsigned roll(std::minstd_rand &dice, unsigned sides) { return (dice() >> 16) % sides; }

Duration pauseAfter(Duration loss, int &pauses) {
  return loss * pausePerLoss << std::min(pauses++, mostDoublings);
}

/// The part of a statement's planning since `before` that is taken for the making of plans that will last.
Duration warmingUp(const Statement &statement, Duration before) {
  const Duration now = statement.planningTime();
  return before == 0 ? now : std::min(now, warmUp) - std::min(before, warmUp);
}

} // namespace

/// What the ranks have measured since the last review.
struct Governor::Figures {
  Int ranks;
  /// Of the loop. A rank that waits for a slower one has no overhead to speak of.
  Duration allCompute = 0, mostCompute = 0, leastOverhead = noHigh;
  /// Of the program, summed over the ranks.
  Times program = {};
  /// The bytes of arrays that every rank has room for.
  Int room = noHigh;
  /// On the clock of the lowest rank.
  Duration now = 0;

  Figures with(const Figures &higher) const {
    return {ranks + higher.ranks,
            allCompute + higher.allCompute,
            std::max(mostCompute, higher.mostCompute),
            std::min(leastOverhead, higher.leastOverhead),
            {program.compute + higher.program.compute, program.overhead + higher.program.overhead},
            std::min(room, higher.room),
            now};
  }
};

Governor::Overhead::Overhead(Governor &governor, const Statement *statement)
    : governor_(governor), statement_(statement), start_(governor.idle_ ? 0 : governor.clock_()),
      planning_(statement == nullptr ? 0 : statement->planningTime()) {}

Governor::Overhead::~Overhead() {
  if (governor_.idle_) return;
  const Duration all = governor_.clock_() - start_;
  // A fault in the middle of a chunk is no part of the loop's own work.
  if (governor_.run_.chunkStart != 0) governor_.run_.compute -= all;
  if (governor_.run_.statement != nullptr) return;
  governor_.program_.times.overhead += all - (statement_ == nullptr ? 0 : warmingUp(*statement_, planning_));
  if (statement_ == nullptr || planning_ != 0) governor_.stretch_.overhead += all;
}

void Governor::start() {
  std::uint64_t setting = sharingSetting();
  arrays_.comm().broadcast(std::as_writable_bytes(std::span(&setting, 1)), 0);
  idle_ = setting != 0;
  if (setting > 1) dice_.emplace(setting);
}

bool Governor::decideAtRandom() {
  const auto throwOfDice = roll(*dice_, 16);
  if (throwOfDice == 0) arrays_.gatherAll(observe::siteAt({"the end of sharing"}, observe::SiteKind::Call));
  return throwOfDice < 6;
}

Governor::Account &Governor::accountOf(const Statement &statement, Int iterations) {
  return accounts_[{&statement, static_cast<int>(std::bit_width<std::uint64_t>(iterations)) / 2}];
}

Int Governor::spreadBytes() const {
  Int bytes = 0;
  for (const Array *array : arrays_.spread()) bytes += array->block.size;
  return bytes;
}

bool Governor::passesOver(const Statement &statement, Int iterations) {
  constexpr Int timed = 8;
  if (idle_ || statement.footprint().kind != Footprint::Kind::Independent) return false;
  Account &account = accountOf(statement, iterations);
  if (account.until == 0 || !account.isShort || account.runs < timed || account.runs == account.runsPerReview)
    return false;
  ++account.runs, ++account.passedOver;
  return true;
}

/// Closed data costs at worst what it takes to gather everything, so it is closed once plans have cost as
/// much.
bool Governor::prefersClosedData(Place place) {
  constexpr Int firstCheck = 32, bytesPerNanosecond = 4;
  if (stretch_.closed) return true;
  if (dice_) return stretch_.closed = roll(*dice_, 8) == 0;
  ++stretch_.steps;
  if (idle_ || stretch_.steps < firstCheck || !std::has_single_bit<std::uint64_t>(stretch_.steps))
    return false;
  Communicator &comm = arrays_.comm();
  comm.step(place, stretch_.steps);
  const Int bytes = spreadBytes();
  const bool isDue = stretch_.overhead > millisecond + bytes / bytesPerNanosecond;
  return stretch_.closed = comm.largest(bytes > roomOnEachOf(comm.size()) ? 2 : isDue ? 1 : 0) == 1;
}

bool Governor::begin(Statement &statement, const Invocation &invocation) {
  Account *account = nullptr;
  const Obstacle *expected = idle_ ? nullptr : fallbacks_.expect(statement);
  if (!idle_ && expected == nullptr && statement.footprint().kind == Footprint::Kind::Independent) {
    account = &accountOf(statement, invocation.iterations());
    if (account->runs == account->runsPerReview) review(*account, statement);
    ++account->runs;
  }
  run_ = {.statement = &statement,
          .account = account,
          .expected = expected,
          .start = clock_(),
          .planning = statement.planningTime()};
  run_.fixed = dice_ ? isDynamic(statement) && roll(*dice_, 2) != 0 : account != nullptr && account->fixed;
  if (dice_ && statement.footprint().kind == Footprint::Kind::Independent) return decideAtRandom();
  return account != nullptr && account->until != 0;
}

void Governor::started(const CachedPlan *cached, const Obstacle &obstacle, bool shared) {
  if (shared) stretch_ = {};
  if (run_.statement == nullptr) return;
  run_.shared = shared;
  run_.serial = static_cast<bool>(obstacle);
  if (run_.account != nullptr && cached != nullptr && !obstacle) run_.account->arrayBytes = cached->bytes;
  run_.lost = fallbacks_.record(*run_.statement, cached, obstacle);
}

void Governor::end() {
  const Statement *statement = std::exchange(run_.statement, nullptr);
  if (statement == nullptr) return;
  const Duration all = clock_() - run_.start;
  // No number of runs would repay further plans of a tiny loop.
  const bool mayRepay = run_.planning == 0 || statement->isPlain() || run_.compute >= quickestSharing;
  Duration overhead = all - run_.compute - (mayRepay ? warmingUp(*statement, run_.planning) : 0);
  if (!run_.shared && run_.planning != 0) stretch_.overhead += all - run_.compute;
  if (run_.lost != nullptr) *run_.lost += run_.serial ? all : overhead;
  Account *account = run_.account;
  if (account != nullptr) {
    // A new plan often fetches into pages that have not been touched yet.
    if (account->warm && mayRepay && statement->planningTime() != run_.planning) {
      const Duration excused = std::clamp<Duration>(overhead, 0, warmUp - account->excused);
      account->excused += excused;
      overhead -= excused;
    }
    account->times.compute += run_.compute;
    account->times.overhead += overhead;
  }
  if (statement->footprint().kind == Footprint::Kind::Single) return;
  if (!run_.serial) program_.times.compute += run_.compute;
  if (account == nullptr || account->warm) program_.times.overhead += overhead;
}

void Governor::review(Account &account, const Statement &statement) {
  Communicator &comm = arrays_.comm();
  const observe::Site &site = statement.site();
  comm.step(site.place, account.runs);
  const Int timed = account.runs - std::exchange(account.passedOver, 0);
  const Times loop{account.times.compute * account.runs / timed, account.times.overhead};
  const Figures mine{1,
                     loop.compute,
                     loop.compute,
                     loop.overhead,
                     program_.times,
                     roomOnEachOf(comm.size()),
                     clock_() - started_};
  Int received = 0;
  const Figures figures = comm.reduce(mine, [&](const Figures &a, const Figures &b) {
    received += sizeof b;
    return a.with(b);
  });
  observe::tell(&observe::Observer::received, site, received);

  now_ = figures.now;
  reviewProgram(figures);
  if (account.warm && isDynamic(statement) && changeSchedule(account, figures)) {
    account = {.fixed = account.fixed, .dynamicCost = account.dynamicCost};
    return;
  }
  // The first runs prove nothing, but each further one like them would cost much.
  const bool isSuspect = !account.warm && figures.leastOverhead > std::max(warmUp, figures.allCompute);
  if (std::exchange(account.warm, true))
    reviewLoop(account, figures);
  else if (isPaused() && figures.mostCompute < millisecond)
    account.until = program_.until; // It would spread data again, for little gain.

  // A review is a barrier, so a loop that gains has few.
  constexpr Duration often = 5 * millisecond;
  constexpr Int seldom = 64, most = 1024;
  const Int runs = often * account.runs / std::max<Duration>(figures.mostCompute + figures.leastOverhead, 1);
  account.runsPerReview = std::min(
      {std::max<Int>(runs, account.loss == 0 && account.until == 0 ? seldom : 1), 2 * account.runs, most});
  if (isSuspect) account.runsPerReview = 1;
  account.runs = 0;
  account.times = {};
}

/// A dynamic loop fetches all that it reads, and is planned twice in each run. Blocks may cost less, even if
/// they are uneven.
bool Governor::changeSchedule(Account &account, const Figures &figures) {
  if (account.until != 0) return false;
  const Duration spent = figures.mostCompute + figures.leastOverhead;
  const double cost =
      static_cast<double>(spent) / static_cast<double>(std::max<Duration>(figures.allCompute, 1));
  if (account.fixed) return !(account.fixed = cost <= 1.1 * account.dynamicCost);
  if (account.dynamicCost != 0 || 10 * figures.leastOverhead <= spent) return false;
  account.dynamicCost = cost;
  return account.fixed = true;
}

void Governor::reviewLoop(Account &account, const Figures &figures) const {
  const Duration spent = figures.mostCompute + figures.leastOverhead;
  const bool replicated = account.until != 0;
  const Duration serial = replicated ? figures.allCompute / figures.ranks : figures.allCompute;
  if (!replicated) account.sharingCost = (spent - serial / figures.ranks) / account.runs;
  const Duration otherwise =
      replicated ? serial / figures.ranks + account.sharingCost * account.runs : serial;
  constexpr Duration shortRun = 20'000;
  account.isShort = serial < shortRun * account.runs;
  if (account.loss == 0) account.losingSince = now_ - spent;
  account.loss = std::max<Duration>(account.loss + spent - otherwise, 0);
  // A loop that only waits for its neighbours, or fetches what they need too, would pass that cost on to
  // them.
  const bool isClear = spent > 8 * serial || 6 * account.loss > now_ - account.losingSince;

  // Only the cost of gathering can end the pause of such a loop.
  const bool isTiny = serial < quickestSharing * account.runs;
  if (replicated && isTiny && spent < 2 * otherwise) account.loss = 0;
  // The further it is from gaining, the sooner it pauses, and the later it is tried again.
  const Int hopelessness = std::clamp<Int>(spent / (8 * serial + 1), 1, 8);

  if (replicated && !isPaused() &&
      (account.loss > tolerance || (now_ >= account.until && !(isTiny && account.pauses > 0)))) {
    // It may be cheap only because it is not the one that gathers, or the one whose work has grown.
    if (account.loss > tolerance) account.failures = std::min(account.failures + 1, mostDoublings / 2);
    account.until = account.loss = 0;
  } else if (!replicated && isClear && account.arrayBytes <= figures.room &&
             hopelessness * account.loss > tolerance << 2 * account.failures) {
    account.until = now_ + pauseAfter(hopelessness * std::exchange(account.loss, 0), account.pauses);
  }
}

/// Loops may each gain, and yet spread data that the code between them has to gather.
void Governor::reviewProgram(const Figures &figures) {
  const Duration length = now_ - program_.opened;
  if (length < period) return;
  const auto &[compute, overhead] = figures.program;
  const Duration loss = (compute + overhead) / figures.ranks - compute;
  const bool losing = 20 * loss > length && !isPaused();
  program_.losingPeriods = losing ? program_.losingPeriods + 1 : 0;
  program_.loss = losing ? program_.loss + loss : 0;
  program_.opened = now_;
  program_.times = {};
  if (program_.losingPeriods < patience || program_.loss < programTolerance) return;

  if (spreadBytes() > figures.room) return;
  program_.until = now_ + pauseAfter(program_.loss, program_.pauses);
  for (auto &[key, account] : accounts_) {
    if (account.until != 0 || !account.warm) continue;
    account.until = program_.until;
    account.loss = 0;
  }
  // With nothing spread, code needs no plans at all.
  arrays_.gatherAll(observe::siteAt({"the end of sharing"}, observe::SiteKind::Call));
}

} // namespace hpdl
