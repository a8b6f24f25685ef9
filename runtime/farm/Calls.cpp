// The submitter's side of a remote call. Whatever a worker cannot do as this process would, this process
// does.
#include "base/Hooks.h"
#include "execute/Program.h"
#include "farm/Agent.h"
#include "farm/Farm.h"
#include "farm/OpenFiles.h"
#include "farm/Rehearsal.h"
#include "farm/Surroundings.h"
#include "farm/Values.h"
#include "hpdl/remote.h"
#include "io/CoveredCall.h"
#include "io/Setup.h"
#include "ticket/Files.h"
#include "ticket/Text.h"

#include <cfenv>
#include <cmath>
#include <mutex>
#include <unistd.h>

namespace hpdl::farm {
namespace {

using ticket::Outcome;
using ticket::Reply;
using ticket::Request;

/// Once for each function and kind.
void note(const Function &function, const char *kind, const std::string &reason) {
  const ContextScope scope(Context::Runtime);
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  static auto *const said = new std::set<std::pair<const Function *, const char *>>;
  if (said->emplace(&function, kind).second)
    io::printNote({}, std::string("'") + function.name + "' " + kind + ": " + ticket::printable(reason));
}

void *callHere(const Function &function, const std::string &reason) {
  if (!reason.empty()) note(function, "is called by the program itself, and not by a worker", reason);
  return nullptr;
}

[[noreturn]] void giveUp(const Function &function, const std::string &problem) {
  std::fflush(stdout);
  if (program().comm.isRoot()) printMessage(function.place, problem);
  std::exit(1);
}

Request requestFor(int number, const call::Parcel &parcel, int position) {
  // What malloc and the stack promise. More would make equal calls differ.
  constexpr std::size_t alignment = 16;
  const Function &function = functions()[number];
  const SurroundingsKeys keys = keysOfSurroundings(function);
  Request request{.position = position,
                  .function = function.name,
                  .label = labelOf(function, parcel),
                  .arguments = ticket::encode(ticket::Arguments{number, parcel.pack(alignment), {}}),
                  .slot = number,
                  .surroundingsKey = keys.whole};
  request.key = ticket::hashOfBytes(build() + keys.lasting + ticket::hashOfBytes(request.arguments));
  if (!agentHolds(number, request.surroundingsKey))
    request.surroundings = ticket::encode(surroundingsOf(function));
  return request;
}

/// A library's answer may depend on the environment, and on what it remembers of a file that it has open.
Reply checked(const std::string &bytes) {
  auto reply = ticket::decode<Reply>(bytes);
  for (const std::string &variable : reply.variables)
    if (const std::string name = variable.substr(0, variable.find('='));
        ticket::describeVariable(name) != variable)
      return {Reply::Absent, "", "a library asks for " + name + ", which has another value in a worker"};
  const auto outcome = ticket::decode<Outcome>(reply.outcome);
  if (outcome.flushesAll && hasUnflushedFile()) return {Reply::Absent, "", "it flushes the program's files"};
  for (const ticket::Change &change : outcome.changes)
    if (change.kind == ticket::Change::Write && isOpenHere(change.path))
      return {Reply::Absent, "", "it writes " + change.path + ", which the program has open"};
  return reply;
}

/// Rank 0 runs `ask`, and all get the reply.
template <class Ask> Reply together(const Function &function, Ask ask) {
  const ContextScope scope(Context::Runtime);
  Communicator &comm = program().comm;
  if (comm.size() == 1) return checked(ask());
  comm.step(function.place);
  return ticket::decode<Reply>(comm.fromRoot(comm.isRoot() ? ticket::encode(checked(ask())) : ""));
}

Reply submit(int number, const call::Parcel &parcel, int position) {
  const Function &function = functions()[number];
  const auto await = [] { return askAgent({.kind = Request::Await}); };
  Reply reply = together(function, [&] {
    Request request = requestFor(number, parcel, position);
    if (request.arguments.size() > ticket::mostBytes || request.surroundings.size() > ticket::mostBytes)
      return ticket::encode(Reply{Reply::Absent, "", "its arguments or its globals are too large"});
    request.mayRehearse = mayRehearse(position);
    if (const auto why = whyUnforeseeable(position); why && !request.mayRehearse)
      note(function, "has only one ticket out at a time", *why);
    return askAgent(request);
  });
  if (reply.kind != Reply::Unforeseen) return reply;
  // The copy has no other ranks to ask.
  if (program().comm.size() > 1) hooks::makeAllCurrent();
  return together(function, [&] {
    rehearse(position);
    return await();
  });
}

void print(const Function &function, const Outcome &outcome) {
  const bool hasOwnBuffers = function.usesStreams && streamsAreUnsynchronised();
  outcome.forEachPiece([&](ticket::Piece::Kind kind, std::string_view text) {
    if (text.empty() && kind != ticket::Piece::Flush) return;
    if (hasOwnBuffers) flushStreams();
    std::FILE *file = kind == ticket::Piece::Errors ? stderr : stdout;
    if (kind != ticket::Piece::Unbuffered) std::fwrite(text.data(), 1, text.size(), file);
    while (kind == ticket::Piece::Unbuffered && !text.empty()) {
      const ssize_t count = write(STDOUT_FILENO, text.data(), text.size());
      text.remove_prefix(count < 0 ? text.size() : count);
    }
    if (hasOwnBuffers || kind == ticket::Piece::Flush) std::fflush(file);
  });
}

void *makeCall(int number, const hpdl_part *parts, int &error) {
  Function &function = functions()[number];
  hpdl_close();
  const call::Parcel parcel(parts);
  for (const call::Span global : function.globals) io::fetch(global.start(), global.size());
  const int position = countCall(parcel);
  // The first call sets the program's own libraries up.
  if (!isRehearsal() && std::exchange(function.setsUp, false)) return nullptr;
  if (const std::string why = whyOnlyHere(function, parcel); !why.empty() || !isWorthSending(number)) {
    if (isRehearsal()) skipIteration();
    return callHere(function, why);
  }

  Outcome outcome;
  if (isRehearsal()) {
    outcome = rehearseCall(requestFor(number, parcel, position));
  } else {
    const Reply reply = submit(number, parcel, position);
    if (reply.kind == Reply::Failure) giveUp(function, reply.text);
    noteServed(number, position, reply.kind != Reply::Absent);
    if (reply.kind == Reply::Absent) return callHere(function, reply.text);
    outcome = ticket::decode<Outcome>(reply.outcome);
    if (const std::string problem = ticket::carryOut(outcome.changes); !problem.empty())
      giveUp(function, "'" + std::string(function.name) + "' " + problem);
    print(function, outcome);
    if (outcome.kind == Outcome::Exited) std::exit(outcome.status);
  }
  setStreamFormats(outcome.formats);
  fesetexcept(outcome.exceptions);
  if (outcome.error != 0) error = outcome.error;
  if (outcome.signOfGamma != 0) signgam = outcome.signOfGamma;
  return parcel.unpack(function, outcome.results);
}

} // namespace
} // namespace hpdl::farm

void *hpdl_remote_call(int function, const hpdl_part *parts) {
  using namespace hpdl;
  if (hpdl_farm_is_on() == 0 || static_cast<std::size_t>(function) >= farm::functionsInBuild) return nullptr;
  KeepErrno error;
  if (const char *place = farm::placeWithoutTickets()) {
    const ContextScope scope(Context::Runtime);
    return farm::callHere(farm::functions()[function], std::string("the call is made ") + place);
  }
  return farm::makeCall(function, parts, error.value);
}
