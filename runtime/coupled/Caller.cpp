#include "coupled/Caller.h"

#include "coupled/Backlog.h"
#include "coupled/Catalogue.h"
#include "coupled/Handover.h"
#include "coupled/Settings.h"
#include "coupled/SharedState.h"
#include "coupled/Thrown.h"
#include "evaluate/Scalar.h"
#include "execute/Program.h"
#include "farm/Functions.h"
#include "io/Descriptors.h"
#include "io/Exits.h"
#include "io/Stream.h"
#include "platform/AddressSpace.h"
#include "platform/FloatingPoint.h"
#include "platform/Process.h"
#include "profile/Observers.h"

#include <pthread.h>

namespace hpdl::coupled::caller {
namespace {

/// How many exit handlers the program has added, as far as this rank knows.
Int exitHandlers = 0;

struct Server {
  Settings settings;
  /// Among the exit handlers of both programs, and how many others the caller had when it set the last.
  int marks = 0;
  Int handlersAtMark = -1;
  bool hasEnded = false;
  /// For its next request.
  std::vector<Address> addresses;
};

struct Caller {
  Backlog backlog;
  std::vector<Server> servers{servedSides().size()};
  /// Empty until they have started.
  std::vector<Catalogue> catalogues;
  /// By function.
  std::vector<Binding> bindings;
  Int requests = 0;
  /// Its threads and its other ways of going on alone act in ways that the backlog does not hear of.
  bool isAlone = false;
  bool isChild = false, isExiting = false;

  /// From the start of a call to its end, for a program with threads.
  std::recursive_mutex mutex;
  int function = 0;
  Arguments arguments;
};

/// Null in a job of one program.
Caller *self = nullptr;

std::vector<Output> unflushedOutput() {
  std::vector<io::Stream> streams;
  io::Stream::findAll(streams);
  std::vector<Output> all;
  for (const io::Stream &stream : streams)
    if (stream.hasOutput()) append(all, stream.fd(), stream.output());
  return all;
}

/// Collective. The reply is empty unless the request is awaited.
Reply ask(int number, Request request, Backlog::Item item) {
  Communicator &comm = program().comm;
  Server &server = self->servers[number];
  flushConsole();
  item.number = request.number = ++self->requests;
  item.server = number;
  item.isAwaited = request.isAwaited;
  request.ranks = comm.size();
  request.addresses = std::exchange(server.addresses, {});
  if (comm.isRoot()) {
    request.settings = server.settings.changes();
    item.request = encode(request);
  }
  self->backlog.add(std::move(item));
  if (!request.isAwaited) return {};
  auto reply = decode<Reply>(comm.fromRoot(self->backlog.finish()));
  server.settings.adopt(reply.settings);
  server.hasEnded = reply.hasEnded;
  if (reply.hasEnded && !reply.text.empty() && comm.isRoot()) observe::servedProfiles().push_back(reply.text);
  return reply;
}

void endAs(const Reply &reply) {
  if (reply.ending != io::Ending::None) io::carryOutEnding({reply.ending, reply.status, 0});
}

/// A served program's exit handlers run when the caller's reach the mark that was set before they were added.
void unwind(int /*status*/, void *mark) {
  if (self->isChild || context() != Context::Replicated) return;
  self->isExiting = true;
  const auto count = static_cast<Address>(self->servers.size());
  const int number = static_cast<int>(addressOf(mark) % count);
  Server &server = self->servers[number];
  server.marks = static_cast<int>(addressOf(mark) / count);
  server.handlersAtMark = -1;
  if (server.hasEnded || number >= std::ssize(self->catalogues)) return;
  Reply reply;
  {
    const RuntimeCall call;
    call->comm.step({"the exit handlers of a served program"});
    reply = ask(number, {.kind = Request::Unwind, .marks = server.marks}, {.acts = true});
  }
  endAs(reply);
}

void setMark(int number) {
  const Address mark = self->servers[number].marks++ * std::ssize(self->servers) + number;
  on_exit(unwind, bytesAt(mark));
}

const Binding &bindingOf(int function) {
  while (std::ssize(self->bindings) <= function) {
    const Function &next = catalogue().functions[self->bindings.size()];
    const Binding &binding = self->bindings.emplace_back(findServer(next, self->catalogues));
    if (binding.server < 0) failTogether(next.place(), binding.problem);
  }
  return self->bindings[function];
}

/// A served definition would take the place of a library's, if the programs were linked together.
void refuseRivals() {
  for (const Catalogue &server : self->catalogues)
    for (const Function &served : server.functions)
      for (const farm::Function &linked : farm::functions())
        if (served.name == linked.name)
          failTogether(linked.place, "'" + served.name + "' is served by " + server.program + ", but " +
                                         catalogue().program +
                                         " is linked with another function of that name; rename one of them");
}

/// The served programs run their constructors after the caller's, as if they were linked after it.
void startServers() {
  if (!self->catalogues.empty()) return;
  for (int number = 0; number < std::ssize(self->servers); number++) {
    Reply reply;
    {
      const RuntimeCall call;
      call->comm.step({"the start of a served program"});
      setMark(number);
      reply = ask(number, {.kind = Request::Start, .marks = self->servers[number].marks}, {.acts = true});
      self->catalogues.push_back(reply.ending == io::Ending::None ? decode<Catalogue>(reply.text)
                                                                  : Catalogue());
    }
    endAs(reply);
  }
  const RuntimeCall call;
  for (int function = 0; function < std::ssize(catalogue().functions); function++) bindingOf(function);
  refuseRivals();
  catalogue().state += stateInLibraries();
  if (const std::string problem = findSharedState(catalogue(), self->catalogues); !problem.empty())
    failTogether({}, problem);
  if (callerSide()[0] != 0 && catalogue().traits.has("input"))
    failTogether({},
                 "this program reads standard input, which the launcher gives to the first program on its "
                 "command line; name it before the programs that it calls");
}

/// Whether the program could tell if it went on before the function has returned.
bool mustAwait(const Traits &function, int server) {
  const Traits &own = catalogue().traits;
  const auto othersHave = [&](const char *trait) {
    return own.has(trait) || std::ranges::any_of(self->catalogues, [&](const Catalogue &other) {
             return &other != &self->catalogues[server] && other.traits.has(trait);
           });
  };
  return self->isAlone || self->isExiting || function.has("settles") || function.has("quits") ||
         own.has("waits") || (function.has("throws") && own.has("catches")) ||
         (function.has("random") && othersHave("random")) ||
         (function.has("tokens") && othersHave("tokens")) ||
         (function.has("formats") && othersHave("streams")) ||
         (function.has("fails") && (own.has("handlers") || self->servers.size() > 1));
}

void *roomForResult(Int size) {
  struct alignas(64) Line {
    std::byte bytes[64];
  };
  // It has no destructor, since exit handlers may make calls.
  static thread_local auto *const room = new std::vector<Line>;
  room->assign(size / sizeof(Line) + 1, {});
  return room->data();
}

/// A string of a served program's lasts until this one ends.
Address keep(const std::string &text) {
  static auto &kept = *new std::set<std::string>;
  return addressOf(kept.insert(text).first->c_str());
}

Reply makeCall(const Function &function, const char *resultShape, int error) {
  const Binding &binding = bindingOf(self->function);
  const Traits &traits = self->catalogues[binding.server].functions[binding.function].traits;
  Server &server = self->servers[binding.server];
  Communicator &comm = program().comm;
  const OpenData open;
  Frame frame = self->arguments.frame();
  if (const std::string *name = frame.findOverlap())
    failTogether(function.place(), "in a call of '" + function.name + "', the elements of '" + *name +
                                       "' are also reached through another argument, and may be written");
  Request request{.catches = catalogue().traits.has("catches"), .error = error, .function = binding.function};
  request.resultShape = resultShape;
  if (traits.has("streams")) request.redirections = StreamCapture::redirections();
  request.isAwaited =
      self->arguments.anyIsWritten() || !request.redirections.empty() || mustAwait(traits, binding.server);
  if (traits.has("handlers") &&
      comm.unite(std::exchange(server.handlersAtMark, exitHandlers) != exitHandlers))
    setMark(binding.server);
  request.marks = server.marks;

  Backlog::Item item{.acts = traits.has("acts")};
  request.cargo = frame.pack(Frame::Contents::All, item.bulk);
  item.homes = request.cargo.homes;
  if (comm.isRoot()) request.outline = frame.outline;
  if (comm.isRoot() && !request.isAwaited) item.unflushed = unflushedOutput();
  Reply reply = ask(binding.server, std::move(request), std::move(item));
  if (!reply.hasResults) return reply;

  const Frame::Fit fit = [&](Address container, const Member &member, const Buffer &buffer) {
    resize(container, member, buffer);
    server.addresses.push_back(elementsOf(container));
  };
  const Bulk bulk = frame.unpack(Frame::Contents::Written, reply.cargo, fit);
  receive(bulk, reply.cargo, servedSides()[binding.server], self->requests, frame.outline);
  for (const auto &[at, target, text] : reply.repointings)
    storeAs(bytesAt(frame.addressOf(at)), text.empty() ? frame.pointerTo(target) : keep(text));
  return reply;
}

void raise(const Function &function, const std::string &exception) {
  const Thrown thrown(exception);
  if (!thrown.isExact() && (!thrown.canBeRaised() || catalogue().traits.has("discerns")))
    failTogether(function.place(), "'" + function.name + "' has thrown a '" + thrown.type() +
                                       "', which cannot travel; throw a class of <stdexcept>, or catch it "
                                       "in the function");
  // Any destructor or handler may run.
  RuntimeCall()->closing.close(function.place());
  thrown.raise();
}

} // namespace

/// C++ adds the destructors of statics through this, and so does `atexit`.
HPDL_INTERPOSE(int, __cxa_atexit, (void (*handler)(void *), void *argument, void *object)) {
  if (self != nullptr && context() != Context::Runtime) exitHandlers++;
  return original()(handler, argument, object);
}

void start() {
  self = new Caller;
  io::relay = &self->backlog;
  io::detour = &self->backlog;
  platform::runBeforeMain(startServers);
  pthread_atfork(nullptr, nullptr, [] {
    self->isChild = true;
    io::relay = nullptr;
    io::detour = nullptr;
  });
}

void noteFunction(int function) {
  // This mark comes after all exit handlers, and before the program's `destructor` functions.
  for (int number = 0; self != nullptr && function == 0 && number < std::ssize(self->servers); number++)
    setMark(number);
  if (self != nullptr) return;
  const Function &wanted = catalogue().functions[function];
  failTogether(wanted.place(), findServer(wanted, {}).problem);
}

void beginCall(int number, Context from) {
  const Function &function = catalogue().functions[number];
  const bool isOnlyRank = program().comm.size() == 1;
  if (self->isChild || from == Context::Alone ||
      (!isOnlyRank && (from != Context::Replicated || platform::isInOpenMpRegion())))
    fail(function.place(), "'" + function.name +
                               "' is served to all ranks together, so it cannot be called " +
                               (self->isChild || from == Context::Alone
                                    ? "by a child process, or after the program has ended"
                                    : "by an iteration, a 'single', a 'local' block or a thread"));
  self->mutex.lock();
  if (self->catalogues.empty()) {
    const ContextScope scope(from);
    startServers();
  }
  if (self->servers[bindingOf(number).server].hasEnded)
    failTogether(function.place(), "'" + function.name + "' is called after its program has ended");
  self->function = number;
  self->arguments = {};
  program().site = &observe::siteAt(function.place(), observe::SiteKind::Remote);
}

Arguments &arguments() { return self->arguments; }

void *finishCall(Int resultSize, const char *resultShape) {
  const Function &function = catalogue().functions[self->function];
  Reply reply;
  void *result = nullptr;
  {
    const std::unique_lock lock(self->mutex, std::adopt_lock);
    const RuntimeCall call;
    const observe::Site &site = observe::siteAt(function.place(), observe::SiteKind::Remote);
    observe::tell(&observe::Observer::entered, site);
    const observe::Span span(site);
    call->comm.step(site.place);
    call->errors.agreeOnErrno(call.error());
    const Address room = addressOf(result = roomForResult(resultSize));
    self->arguments.add({"the result", true, 0, {room, room + resultSize}, 0, resultSize, resultShape});
    reply = makeCall(function, resultShape, call.error());
    if (reply.hasResults) call.error() = reply.error;
    fesetexcept(reply.floatingPointFlags);
    if (reply.ending != io::Ending::None || !reply.redirected.empty()) call->closing.close(site.place);
  }
  {
    const KeepErrno error;
    StreamCapture::print(reply.redirected);
  }
  endAs(reply);
  if (!reply.exception.empty()) raise(function, reply.exception);
  return result;
}

void continueAlone(bool endsMpi) {
  if (self == nullptr) return;
  const RuntimeCall call;
  self->isAlone = true;
  self->backlog.finish();
  if (endsMpi) dismissServers();
}

void dismissServers() {
  if (self == nullptr) return;
  const KeepErrno error;
  for (int number = static_cast<int>(self->servers.size()) - 1; number >= 0; number--)
    if (!self->servers[number].hasEnded)
      ask(number, {.kind = self->isExiting ? Request::Exit : Request::ImmediateExit}, {.acts = true});
  std::ranges::reverse(observe::servedProfiles());
  await([] { return !hasLettersInTransit(); });
}

} // namespace hpdl::coupled::caller
