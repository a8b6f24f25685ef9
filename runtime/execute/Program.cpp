#include "execute/Program.h"

#include "execute/Arrivals.h"
#include "execute/Rounding.h"
#include "io/Ordering.h"
#include "io/Signals.h"
#include "platform/Process.h"

namespace hpdl {
namespace {

/// After this many small fetches with no construct between them, plain code gets the whole array.
constexpr int longStreak = 256;

} // namespace

static void readArguments(const Footprint &footprint, std::va_list arguments, std::vector<Int> &values) {
  values.clear();
  for (const bool isPointer : footprint.arguments)
    values.push_back(isPointer ? addressOf(va_arg(arguments, void *)) : va_arg(arguments, long));
}

std::vector<Int> readArguments(const Footprint &footprint, std::va_list arguments) {
  std::vector<Int> values;
  readArguments(footprint, arguments, values);
  return values;
}

bool directivesCount() {
  return context() == Context::Replicated && !program().inSerialConstruct() && !platform::isInOpenMpRegion();
}

Place Program::place() const {
  if (constructsAtCloser_ == constructs && !closing.isOpen()) return closer_;
  return site == nullptr ? Place{} : site->place;
}

Statement &Program::statementOf(const char *footprint) {
  const auto [entry, isNew] = statements_.try_emplace(footprint, footprint, arrays, indexTables);
  const auto rounds = [](const Access &access) {
    return (access.verb == Verb::Reduce || access.verb == Verb::Update) && access.type >= Type::F32 &&
           (access.rule == Rule::Sum || access.rule == Rule::Product);
  };
  if (isNew && std::ranges::any_of(entry->second.footprint().accesses, rounds)) hasRoundedReduction = true;
  return entry->second;
}

Statement &Program::enter(const char *footprint, const Counts &counts, std::va_list arguments) {
  Statement &statement = statementOf(footprint);
  invocation.counts = counts;
  invocation.replicated = false;
  invocation.experience = {};
  readArguments(statement.footprint(), arguments, invocation.arguments);
  for (const Variable &variable : statement.footprint().variables) {
    const Int *place = &invocation.arguments[variable.argument];
    if (variable.storage != Storage::Object) arrays.declare({place[0], place[1], variable.storage});
  }
  return statement;
}

bool Program::passOver(const char *footprint, Int iterations) {
  if ((arrays.anySpread() && !closing.isHeldClosed()) || errors.errnoIsDeferred() ||
      arrivals::receive != nullptr || observe::active())
    return false;
  const auto known = statements_.find(footprint);
  if (known == statements_.end() || !governor.passesOver(known->second, iterations)) return false;
  site = &known->second.site();
  return passingOver = true;
}

bool Program::closeInstead() {
  if (!arrays.anySpread() || !governor.prefersClosedData(place())) return false;
  const Governor::Overhead overhead(governor);
  if (!closing.isHeldClosed()) closing.holdClosed(place());
  return true;
}

void Program::touch(Statement &statement) {
  const Footprint &footprint = statement.footprint();
  const bool plain = footprint.kind == Footprint::Kind::Plain;
  // One that only names variables leaves closed data closed.
  if (plain && footprint.accesses.empty() && footprint.streams.empty() && !footprint.anything) return;
  if (plain || footprint.anything) arrivals::complete();
  site = &statement.site();
  if (footprint.anything || (plain && closing.isHeldClosed())) return closing.close(place());
  if (plain && closeInstead()) return;
  closing.open();
  if (plain && !arrays.anySpread() && !errors.errnoIsDeferred()) return;
  const Governor::Overhead overhead(governor, &statement);
  CachedPlan &cached = statement.planFor(invocation);
  if (cached.plan.obstacle || !std::ranges::all_of(cached.plan.streams, io::printsToDescriptor) ||
      mayReadErrno(cached))
    return arrivals::complete(), closing.close(place());
  if (plain && cached.changes.empty()) return;
  // A handler may leave the code before it has written what it is sure to.
  if (plain && io::handlesTraps() && std::ranges::any_of(footprint.accesses, [](const Access &one) {
        return one.verb == Verb::Write && one.must;
      }))
    return closing.close(place());
  for (const auto &[slot, state] : cached.changes)
    if (Array &array = cached.assumptions.arrayIn(slot);
        plain && array.touches.extend(constructs) > longStreak && !array.state->stale.empty()) {
      arrays.gather(array, array.state->stale, *site);
      return touch(statement);
    }

  observe::tell(&observe::Observer::entered, *site);
  const observe::Span time(*site);
  statement.start(cached);
  if (printsPlans()) print(statement, plain ? "replicated" : "decompose", &cached);
  if (!plain) arrivals::decomposed();
}

void Program::begin(Statement *statement) {
  HPDL_ASSERT(!executor);
  arrivals::complete();
  invocation.replicated = false;
  invocation.experience = {};
  if (statement != nullptr) {
    site = &statement->site();
    observe::tell(&observe::Observer::entered, *site);
    span.emplace(*site);
  }
  if (invocation.empty()) {
    if (statement == nullptr) closing.close(place());
    return end();
  }
  if (statement != nullptr && (arrays.anySpread() || !statement->isPlain())) {
    invocation.replicated = governor.begin(*statement, invocation);
    const Int now = invocation.iterations(), last = std::exchange(statement->history.lastIterations, now);
    invocation.experience = {.drifts = now != last && std::abs(now - last) <= now / 8,
                             .mayGuess = !statement->history.guessedWrong,
                             .fixesSchedule = governor.fixesSchedule()};
  }
  // A long plain loop may run where its data is.
  constexpr Int longLoop = 1024;
  const bool isShortPlain =
      statement != nullptr && statement->isPlain() && invocation.iterations() < longLoop;
  if ((invocation.replicated || isShortPlain) && closeInstead())
    return start(isShortPlain ? nullptr : statement);
  if (statement != nullptr) closing.open();
  start(statement);
}

void Program::start(Statement *statement) {
  running_ = statement;
  Launch launch{*this, statement, invocation, strategies_};
  executor = launch.start();
  leavesLast_ = inSharedConstruct() && launch.plan().plan.leavesLast;
  governor.started(launch.cached, executor->obstacle(), inSharedConstruct());
  if (printsPlans() && statement != nullptr && (launch.cached != nullptr || inSerialConstruct()))
    print(*statement, executor->describe(), inSerialConstruct() ? nullptr : launch.cached);
}

const Chunk *Program::next(int &error) {
  const bool shared = inSharedConstruct();
  governor.endChunk();
  if (const Chunk *chunk = executor->next()) {
    if (shared) errors.beginChunk(error, firstOf(*chunk, invocation.counts));
    governor.beginChunk();
    return chunk;
  }
  governor.endChunks();
  const Obstacle obstacle = executor->finish();
  if (shared) errors.endConstruct(error, static_cast<bool>(obstacle));
  if (!obstacle && !std::exchange(leavesLast_, false)) {
    end();
    return nullptr;
  }
  const std::scoped_lock lock(mutex);
  rerunning_ = obstacle && (running_->footprint().effects || executor->hasEffects());
  executor.reset();
  if (obstacle) {
    running_->history.obstacle = obstacle;
    start(running_);
  } else {
    executor = startLastIteration(*this);
  }
  if (obstacle.reason == Reason::WrongGuess) {
    running_->history.guessedWrong = true;
    running_->history.obstacle = {};
  }
  HPDL_ASSERT(inSerialConstruct());
  errors.agreeOnErrno(error);
  governor.beginChunk();
  return executor->next();
}

void Program::end() {
  const std::scoped_lock lock(mutex);
  if (std::exchange(rerunning_, false)) io::endRerun();
  executor.reset();
  span.reset();
  governor.end();
}

bool Program::faulted(Address address, Context by) {
  const Governor::Overhead overhead(governor);
  if (!closing.isOpen() || !closing.isGuardedAndStale(address)) return closing.faulted(address, place());
  if (by == Context::Replicated && !platform::isInOpenMpRegion()) {
    if (runningTimeLoop != nullptr) runningTimeLoop->spoil();
    closing.fetchPage(address, place());
    return true;
  }
  // The runtime's own loads may be of anything. Its other threads run proxied functions.
  if (inSharedConstruct() && (by != Context::Runtime || !platform::isFirstThread())) {
    observe::tell(&observe::Observer::entered, observe::siteAt(place(), observe::SiteKind::Fault));
    executor->giveUp(Reason::UndeclaredAccess);
  } else if (by == Context::Apart) {
    fail(place(), "this time loop touches spread data that it has not declared; run with HPDL_TILES=off");
  }
  return closing.faulted(address, place());
}

void Program::close(Place place) {
  if (runningTimeLoop != nullptr) runningTimeLoop->spoil();
  // An iteration has called exit.
  if (executor) executor->interrupt();
  executor.reset();
  passingOver = false;
  arrivals::complete();
  const Governor::Overhead overhead(governor);
  closing.close(place);
}

void Program::blame(Place statement) {
  closer_ = statement;
  constructsAtCloser_ = constructs;
}

void Program::print(const Statement &statement, const std::string &heading, const CachedPlan *cached) {
  std::string text =
      "rank " + std::to_string(comm.rank()) + ": " + heading + '\n' + (cached != nullptr ? cached->text : "");
  text.pop_back();
  if (printed_.insert(statement.place().text() + text).second) printMessage(statement.place(), text);
}

} // namespace hpdl
