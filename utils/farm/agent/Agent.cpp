#include "agent/Agent.h"

#include "agent/Outbox.h"
#include "ticket/Files.h"
#include "worker/Worker.h"

#include <fcntl.h>
#include <filesystem>
#include <future>
#include <poll.h>
#include <unistd.h>

namespace hpdl::farm {
namespace {

using ticket::Reply;
using ticket::Request;

/// After so many leases with no database, the program makes its calls itself.
constexpr int patience = 15;
/// After so many calls in a row that were not foreseen, the rest of the forecast is taken to be wrong.
constexpr int mostMisses = 8;

struct ProgramEnded {};

/// The program's own worker, on a thread.
class OwnWorker {
public:
  OwnWorker(const Address &address, const Member &member, const std::string &executable)
      : served_(std::async(std::launch::async, [=, this] {
          const Descriptor hangsUp = std::move(ending_.second);
          Worker worker(address, member, {executable}, interruption_.second.fd());
          worker.start();
          worker.serve();
        })) {}
  ~OwnWorker() { interruption_.first = Descriptor(); }

  /// It can be read once the worker has failed.
  int fd() const { return ending_.first.fd(); }
  /// Throws why it has failed, if so.
  void check() {
    if (awaitAny({fd()}, 0ms) >= 0) served_.get();
  }

private:
  std::pair<Descriptor, Descriptor> interruption_ = Descriptor::pair(), ending_ = Descriptor::pair();
  std::future<void> served_;
};

class Agent {
public:
  Agent(const ticket::Socket &program, const Address &address, Member member, const std::string &executable)
      : program_(program), workspace_(address) {
    workspace_.listen(Bell::Results);
    join(workspace_, member);
    worker_.emplace(address, member, executable);
    outbox_.emplace(workspace_, member, [this] { check(); }, std::vector{program.fd(), worker_->fd()});
    workspace_.isPatient = [this](Milliseconds waited, const std::string &) {
      return waited < (hasProgramEnded() ? 1s : patience * workspace_.lease());
    };
  }

  void serve() {
    try {
      while (const std::optional<std::string> bytes = nextRequest()) {
        auto request = ticket::decode<Request>(*bytes);
        const Request::Kind kind = request.kind;
        // After a ticket was cancelled, the next run may use the others.
        if (kind == Request::Finished && !hasFailed_) return end(&Run::finish);
        Reply reply;
        guard([&] { reply = answer(std::move(request)); });
        if (!trouble_.empty()) reply = {Reply::Absent, "", trouble_};
        if (kind == Request::Call || kind == Request::Await || kind == Request::Peek)
          program_.send(ticket::encode(reply));
      }
    } catch (const ProgramEnded &) {
      return end(&Run::abandon);
    }
    end(&Run::abandon);
  }

private:
  /// The tickets that are expected at one position in the iterations, by their keys.
  struct Forecast {
    std::multimap<std::string, Int> tickets;
    /// During a rehearsal: those of the one before, which it has not foreseen again.
    std::multimap<std::string, Int> older;
    int misses = 0;
  };

  /// A call for which the program waits.
  struct Due {
    Request request;
    Int number = 0;
  };

  bool hasProgramEnded() const {
    pollfd event{program_.fd(), POLLRDHUP, 0};
    return poll(&event, 1, 0) > 0;
  }

  void check() {
    if (hasProgramEnded()) throw ProgramEnded();
    worker_->check();
  }

  /// Without the farm the program is slower, but no less right.
  template <class Action> void guard(Action action) {
    try {
      if (trouble_.empty()) action();
    } catch (const Failure &failure) {
      trouble_ = std::string("the farm cannot be used any more: ") + failure.what();
    }
  }

  void end(void (Run::*ending)()) {
    workspace_.isPatient = [](Milliseconds waited, const std::string &) { return waited < 1s; };
    worker_.reset();
    trouble_.clear();
    guard([&] { workspace_.persist([&] { (outbox_->run().*ending)(); }); });
  }

  std::optional<std::string> nextRequest() {
    if (outbox_->hasUnsent() && !program_.isReady(2)) guard([&] { outbox_->flush(); });
    return program_.receive();
  }

  Reply answer(Request request) {
    if (!request.surroundings.empty()) slots_[request.slot] = std::exchange(request.surroundings, "");
    Forecast &forecast = forecasts_[request.position];
    switch (request.kind) {
    case Request::Call: return call(std::move(request), forecast);
    case Request::Await: return collect(std::exchange(due_, {}));
    case Request::Peek: return peek(request, forecast);
    case Request::Foresee: foresee(std::move(request), forecast); break;
    case Request::Rehearsed: withdraw(forecast.older); break;
    case Request::Withdraw: withdraw(forecast.tickets); break;
    case Request::LoopEnded:
      for (auto &[position, each] : std::exchange(forecasts_, {})) withdraw(each.tickets);
      outbox_->endLoop();
      break;
    case Request::Finished: break;
    }
    return {};
  }

  Request withSurroundings(Request request) {
    if (!outbox_->hasStored(request.surroundingsKey)) request.surroundings = slots_.at(request.slot);
    return request;
  }

  /// The first with this key, or 0.
  static Int take(std::multimap<std::string, Int> &tickets, const std::string &key) {
    const auto found = tickets.lower_bound(key);
    return found != tickets.end() && found->first == key ? tickets.extract(found).mapped() : 0;
  }

  void withdraw(std::multimap<std::string, Int> &tickets) {
    std::vector<Int> numbers;
    for (const auto &[key, number] : std::exchange(tickets, {})) numbers.push_back(number);
    outbox_->withdraw(numbers);
  }

  void foresee(Request request, Forecast &forecast) {
    const std::string key = request.key;
    const Int number = take(forecast.older, key);
    forecast.tickets.emplace(key, number != 0 ? number
                                              : outbox_->put(withSurroundings(std::move(request)), false));
  }

  Reply peek(const Request &request, const Forecast &forecast) {
    const auto found = forecast.tickets.lower_bound(request.key);
    if (found == forecast.tickets.end() || found->first != request.key) return {};
    Run::Answer answer = outbox_->await(found->second, false);
    return answer.state == "done" ? Reply{Reply::Ready, std::move(answer.outcome), ""} : Reply();
  }

  Reply call(Request request, Forecast &forecast) {
    if (const Int number = take(forecast.tickets, request.key); number != 0) {
      forecast.misses = 0;
      return collect({std::move(request), number});
    }
    if (++forecast.misses == mostMisses) withdraw(forecast.tickets);
    const Int number = outbox_->put(withSurroundings(request), true);
    if (!request.mayRehearse) return collect({std::move(request), number});
    due_ = {std::move(request), number};
    forecast.older.merge(forecast.tickets);
    return {Reply::Unforeseen, "", ""};
  }

  /// All calls before this one have now changed their files, so what it has read can be checked.
  Reply collect(Due due) {
    for (bool isSecond = false;; isSecond = true) {
      Run::Answer answer = outbox_->await(due.number, true);
      const std::string name = "ticket " + std::to_string(answer.id) + ", " + due.request.label + ',';
      if (answer.state == "cancelled") {
        hasFailed_ = true;
        return {Reply::Failure, "", name + " has been cancelled"};
      }
      const auto inputs = ticket::decode<ticket::Inputs>(answer.inputs);
      const ticket::Input *changed = ticket::firstChanged(inputs);
      if (answer.state == "failed") return {Reply::Absent, "", name + " has failed: " + answer.problem};
      const bool isOfOtherRun = !inputs.areAll && outbox_->mayBeLeftOver(due.number);
      if (answer.state == "done" && changed == nullptr && !isOfOtherRun)
        return {Reply::Ready, std::move(answer.outcome), "", inputs.variables};
      outbox_->withdraw({due.number});
      if (isSecond || answer.state == "queued")
        return {Reply::Absent, "",
                changed != nullptr ? "a worker does not see " + changed->path + " as the program does" : ""};
      if (changed != nullptr) outbox_->noteOutdated(due.number);
      due.number = outbox_->put(due.request, true, false);
    }
  }

  const ticket::Socket &program_;
  Workspace workspace_;
  std::optional<OwnWorker> worker_;
  std::optional<Outbox> outbox_;
  std::map<int, Forecast> forecasts_;
  /// The latest surroundings of each function.
  std::map<int, std::string> slots_;
  Due due_;
  bool hasFailed_ = false;
  std::string trouble_;
};

/// The program waits for its child, and so has none afterwards. Signals for its process group do not get
/// here, so that the workspace hears of its end.
void detach() {
  const pid_t child = fork();
  if (child < 0) failTo("start a process");
  if (child > 0) _exit(0);
  setsid();
  // A pipe of the program's must end when the program closes it.
  for (const auto &entry : std::vector(std::filesystem::directory_iterator("/proc/self/fd"), {}))
    if (const int fd = std::stoi(entry.path().filename()); fd > STDERR_FILENO) close(fd);
}

} // namespace

void beAgent(const std::string &workspace, Member member, const std::string &executable) {
  detach();
  const ticket::Socket program(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0));
  std::optional<Agent> agent;
  try {
    member.leads = true;
    agent.emplace(program, Address(workspace), std::move(member), executable);
  } catch (const std::exception &failure) {
    program.send(ticket::encode(Reply{Reply::Failure, "", "HPDL_FARM: " + printableLines(failure.what())}));
    return;
  }
  program.send(ticket::encode(Reply{Reply::Ready, "", ""}));
  agent->serve();
}

void beAssistant(const std::string &workspace, Member member, const std::string &executable) {
  detach();
  try {
    Worker worker(Address(workspace), std::move(member), {executable}, STDIN_FILENO);
    worker.start();
    worker.serve();
  } catch (const Failure &failure) {
    if (awaitAny({STDIN_FILENO}, 0ms) < 0)
      std::fprintf(stderr, "hpdl: note: a rank on %s takes no tickets: %s\n", hostName().c_str(),
                   printableLines(failure.what()).c_str());
  }
}

} // namespace hpdl::farm
