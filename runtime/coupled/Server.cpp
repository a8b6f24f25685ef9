// The program answers one request at a time. An exit does not end that: among its exit handlers are marks,
// each of which answers the request in hand and takes more, until the caller's own handlers have got that
// far.
#include "coupled/Server.h"

#include "coupled/Arguments.h"
#include "coupled/Catalogue.h"
#include "coupled/Handover.h"
#include "coupled/Lodging.h"
#include "coupled/Outbox.h"
#include "coupled/Settings.h"
#include "coupled/SharedState.h"
#include "coupled/Thrown.h"
#include "evaluate/Scalar.h"
#include "execute/Arrivals.h"
#include "execute/Program.h"
#include "io/Detour.h"
#include "io/Ordering.h"
#include "io/Relay.h"
#include "platform/FloatingPoint.h"
#include "profile/Observers.h"

#include <csignal>
#include <pthread.h>
#include <unistd.h>

namespace hpdl::coupled::server {
namespace {

using namespace std::chrono_literals;

class Server final : public io::Relay {
public:
  Server() {
    if (comm_.isRoot()) outbox_.emplace();
  }

  /// Returns at a request that only the exit handlers can answer.
  void answerRequests();
  void awaitStart();
  void reportStart();
  void reachMark(int status);
  void leave();
  void forget() { isChild_ = true; }

private:
  bool takeOutput(int fd, std::string_view text) override;
  void leaving(io::Ending ending) override;
  void dying(int signal) override;

  void takeRequest();
  void setMark();
  void makeCall();
  void receiveArguments();
  [[noreturn]] void failToThrow(const Thrown &thrown) const;
  Repointing describePointer(Outline::Place at, bool isText) const;
  void packResults(Reply &reply, Bulk &bulk);
  void answer(Reply reply);
  const Function &function() const { return catalogue().functions[request_.function]; }
  const observe::Site &site() const;

  Communicator &comm_ = program().comm;
  std::optional<Outbox> outbox_;
  Settings settings_;
  Lodging lodging_;

  Request request_;
  /// Of the call that is running.
  const Frame *frame_ = nullptr;
  Bulk awaited_;
  std::optional<StreamCapture> capture_;
  /// How the program itself has begun to end, during the request.
  io::Ending ending_;

  int marks_ = 0;
  bool isAnswered_ = true, isExiting_ = false, isObeying_ = false, isChild_ = false, isDying_ = false;
  /// The crash lies in the runtime, which may hold any lock.
  bool isBroken_ = false;
};

Server *self = nullptr;

const observe::Site &Server::site() const {
  return observe::siteAt(request_.kind == Request::Call ? function().place() : Place(),
                         observe::SiteKind::Remote);
}

void Server::takeRequest() {
  const RuntimeCall call;
  {
    const observe::Span idle(observe::siteAt({}, observe::SiteKind::Remote));
    comm_.step({"the wait for a remote call"});
    // This also lets go of those that have arrived.
    hasLettersInTransit();
    request_ = decode<Request>(comm_.fromRoot(comm_.isRoot() ? awaitLetter(requests).bytes : ""));
  }
  isAnswered_ = false;
  ending_ = {};
  if (outbox_) outbox_->open(request_.number);
  settings_.adopt(request_.settings);
  if (request_.kind != Request::Call) {
    const OpenData open;
    lodging_.vacate(request_.addresses);
    lodging_.sealRest();
  }
  call->errors.agreeOnErrno(call.error());
  call.error() = request_.error;
  call->errors.agreeOnFlags();
  std::feclearexcept(FE_ALL_EXCEPT);
}

void Server::setMark() {
  marks_++;
  on_exit([](int status, void *) { self->reachMark(status); }, nullptr);
}

void Server::awaitStart() {
  takeRequest();
  if (request_.kind != Request::Start) _exit(0);
  // The caller's first mark, unless it makes no calls, stands for the last of the `destructor` functions.
  marks_ = request_.marks - 1;
  setMark();
}

void Server::reportStart() {
  Reply reply;
  {
    const ContextScope scope(Context::Runtime);
    catalogue().state += stateInLibraries();
    reply.text = encode(catalogue());
  }
  answer(std::move(reply));
}

void Server::answerRequests() {
  for (;;) {
    takeRequest();
    if (request_.kind == Request::Call) {
      makeCall();
    } else if (request_.kind == Request::Unwind && marks_ <= request_.marks) {
      answer({});
    } else {
      RuntimeCall()->closing.close({});
      isObeying_ = request_.kind == Request::ImmediateExit || !std::exchange(isExiting_, true);
      if (request_.kind == Request::ImmediateExit) _exit(0);
      if (isObeying_) std::exit(0);
      return;
    }
  }
}

void Server::reachMark(int status) {
  if (isChild_ || context() != Context::Replicated || marks_ == 0) return;
  marks_--;
  // The C library's own calls of exit, as in `err`, come here first.
  if (!std::exchange(isExiting_, true) && ending_.kind == io::Ending::None)
    ending_ = {io::Ending::Exit, status};
  if (!request_.isAwaited || request_.kind == Request::Exit ||
      (request_.kind == Request::Unwind && marks_ > request_.marks && ending_.kind == io::Ending::None))
    return;
  answer({});
  answerRequests();
}

void Server::receiveArguments() {
  arrivals::receive = nullptr;
  const observe::Span span(site());
  receive(std::exchange(awaited_, {}), request_.cargo, callerSide(), request_.number, frame_->outline);
}

void Server::makeCall() {
  std::vector<void *> arguments;
  {
    const RuntimeCall call;
    call->site = &site();
    observe::tell(&observe::Observer::entered, site());
    const observe::Span span(site());
    comm_.step(site().place);
    if (marks_ < request_.marks) setMark();
    call->closing.open();
    lodging_.vacate(request_.addresses);
    awaited_ = lodging_.furnish(request_.function, std::move(request_.outline), request_.cargo);
    lodging_.sealRest();
    frame_ = &lodging_.frame();
    arguments = lodging_.arguments();
    arrivals::decompositions = function().traits.count("decomposes");
    if (comm_.size() > 1 && arrivals::decompositions > 0) {
      // The directives would otherwise move what the last call has left.
      std::vector<Run> runs;
      for (const Stretch &stretch : awaited_) runs.push_back({stretch.start, stretch.start + stretch.size});
      overwrite(runs);
      arrivals::receive = [] { self->receiveArguments(); };
    } else {
      receiveArguments();
    }
    if (!function().traits.has("aware")) call->closing.close(site().place);
    if (!request_.redirections.empty()) capture_.emplace(request_.redirections);
  }
  Reply reply;
  // Without a handler, an exception ends the program where it is thrown, as in the serial run.
  if (!request_.catches) {
    function().serve(arguments.data());
  } else {
    try {
      function().serve(arguments.data());
    } catch (...) {
      const KeepErrno error;
      RuntimeCall()->closing.close(site().place);
      reply.exception = Thrown::current();
      if (!request_.isAwaited) failToThrow(Thrown(reply.exception));
    }
  }
  answer(std::move(reply));
}

void Server::failToThrow(const Thrown &thrown) const {
  fail(site().place, "'" + function().name + "' has thrown a '" + thrown.type() +
                         "' after its caller went on; catch it in the function, or give that a result");
}

Repointing Server::describePointer(Outline::Place at, bool isText) const {
  const auto value = loadAs<Address>(bytesAt(frame_->addressOf(at)));
  if (const std::optional<Outline::Place> place = frame_->placeOf(value)) return {at, *place};
  if (!isText)
    failTogether(site().place, "'" + function().name + "' has made a pointer in '" +
                                   frame_->outline.names[frame_->outline.spans[at.span].name] +
                                   "' lead to memory of the served program, which its caller cannot reach");
  return {at, {}, std::string(currentText(reinterpret_cast<char *>(bytesAt(value))))};
}

void Server::packResults(Reply &reply, Bulk &bulk) {
  reply.hasResults = true;
  reply.cargo = frame_->pack(Frame::Contents::Written, bulk);
  lodging_.handOver(reply.cargo.buffers);
  for (const auto &[at, target, isText] : frame_->outline.pointers)
    if (loadAs<Address>(bytesAt(frame_->addressOf(at))) != frame_->pointerTo(target))
      reply.repointings.push_back(describePointer(at, isText));
  if (!reply.exception.empty() || reply.ending != io::Ending::None) return;
  const auto [span, offset] = frame_->outline.arguments.back();
  for (const Member &member : membersOf(request_.resultShape))
    if (member.kind == Member::Text)
      reply.repointings.push_back(describePointer({span, offset + member.offset}, true));
}

void Server::answer(Reply reply) {
  const RuntimeCall call;
  const observe::Span span(site());
  arrivals::complete();
  comm_.step({"the end of a remote call"});
  reply.ending = ending_.kind;
  reply.status = ending_.code;
  if (capture_) reply.redirected = capture_->texts();
  capture_.reset();
  if (request_.kind == Request::Call && ending_.kind == io::Ending::None &&
      !StreamCapture::redirections().empty())
    failTogether(site().place,
                 "'" + function().name +
                     "' has left a standard stream with another buffer, or in a "
                     "failed state, which its caller cannot share; restore it before the function returns");
  if (!reply.hasEnded) flushConsole();
  Bulk bulk;
  if (request_.isAwaited) {
    call->errors.agreeOnErrno(call.error());
    call->errors.agreeOnFlags();
    reply.error = call.error();
    reply.floatingPointFlags = std::fetestexcept(FE_ALL_EXCEPT);
    if (comm_.isRoot()) reply.settings = settings_.changes();
    if (frame_ != nullptr && !reply.hasEnded) {
      const OpenData open;
      packResults(reply, bulk);
    }
  }
  frame_ = nullptr;
  // Rank 0 may still be writing the call's files.
  comm_.barrier();
  Report report{.number = request_.number, .isLast = true, .ending = ending_.kind, .status = ending_.code};
  postToEach(callerSide(), request_.ranks, reports, encode(report), true);
  if (outbox_) {
    if (request_.isAwaited) report.reply = encode(reply);
    outbox_->close(std::move(report));
  }
  isAnswered_ = true;
  if (bulk.empty()) return;
  const auto order = decode<Order>(awaitLetter(orders).bytes);
  const OpenData open;
  const observe::Span transfer(observe::Activity::Transfer);
  send(bulk, offer(bulk), callerSide(), order);
}

void Server::leave() {
  if (isAnswered_) return;
  Reply reply;
  reply.hasEnded = true;
  if (!observe::servedProfiles().empty()) reply.text = observe::servedProfiles()[0];
  answer(std::move(reply));
  await([] { return !hasLettersInTransit(); });
  if (outbox_) outbox_->restore();
  io::relay = nullptr;
}

bool Server::takeOutput(int fd, std::string_view text) {
  if (!outbox_ || (fd != STDOUT_FILENO && fd != STDERR_FILENO)) return false;
  outbox_->add(fd, text);
  return true;
}

void Server::leaving(io::Ending ending) {
  const io::Role role = io::role();
  const ContextScope scope(Context::Runtime);
  if (role == io::Role::Private) {
    isBroken_ = true;
    if (outbox_) outbox_->restore();
  } else if (role == io::Role::Replicated && ending.kind != io::Ending::Signal &&
             !std::exchange(isObeying_, false)) {
    ending_ = ending;
    // The caller's latest handlers may be due before any of this program's.
    if (ending.kind == io::Ending::Exit && request_.isAwaited) setMark();
  }
}

/// What the program has printed must come out before the launcher ends the job.
void Server::dying(int signal) {
  if (isBroken_ || std::exchange(isDying_, true)) return;
  const ContextScope scope(Context::Runtime);
  // The crash may have left a lock held.
  const struct sigaction fatal{};
  HPDL_ORIGINAL(sigaction)(SIGALRM, &fatal, nullptr);
  alarm(60);
  const Report report{
      .number = request_.number, .isLast = true, .ending = io::Ending::Signal, .status = signal};
  bool hasReceipt = false;
  const auto awaitReceipt = [&](std::chrono::steady_clock::time_point end) {
    await([&] {
      // Rank 0 may yet need this rank's part of the journal.
      comm_.inTransit(Channel::Journal);
      return (hasReceipt = bridge->collect(receipts).has_value()) || std::chrono::steady_clock::now() > end;
    });
  };
  if (outbox_) {
    outbox_->close(report);
  } else {
    // Rank 0 reports it too, with the output, unless it knows nothing of it.
    awaitReceipt(std::chrono::steady_clock::now() + 2s);
    if (!hasReceipt) bridge->post(callerSide()[0], encode(report), reports);
  }
  if (!hasReceipt) awaitReceipt(std::chrono::steady_clock::time_point::max());
}

} // namespace

void start() {
  io::relay = self = new Server;
  observe::isServed = true;
  pthread_atfork(nullptr, nullptr, [] {
    self->forget();
    io::relay = nullptr;
    io::detour = nullptr;
  });
  // The launcher passes these on to all ranks.
  for (const int number : {SIGUSR1, SIGUSR2}) leaveToCaller(number, true);
}

void awaitStart() {
  if (self != nullptr) return self->awaitStart();
  const ContextScope scope(Context::Runtime);
  failTogether({},
               "this program serves '" + catalogue().functions.front().name +
                   "' to another, and cannot run by itself; start both, as in 'mpirun -np 2 CALLER : -np 1 " +
                   catalogue().program + "'");
}

void serve() {
  self->reportStart();
  self->answerRequests();
  failInternally("the first request to exit calls exit");
}

void reachLastMark() {
  if (self != nullptr) self->reachMark(0);
}

void continueAlone(const std::string &action, bool endsMpi) {
  if (self == nullptr) return;
  if (endsMpi)
    failTogether(program().place(),
                 "a served program " + action + ", which would cut it off from its caller");
  const RuntimeCall call;
  arrivals::complete();
}

void leaveCaller() {
  if (self != nullptr) self->leave();
}

} // namespace hpdl::coupled::server
