#include "farm/Runner.h"

#include "base/Hooks.h"
#include "call/Arrival.h"
#include "execute/Program.h"
#include "farm/Sealed.h"
#include "farm/Surroundings.h"
#include "farm/Values.h"
#include "hpdl/runtime.h"
#include "platform/FloatingPoint.h"
#include "platform/Process.h"
#include "ticket/Files.h"
#include "ticket/Socket.h"

#include <cxxabi.h>
#include <sys/stat.h>
#include <unistd.h>

namespace hpdl::farm {
namespace {

using ticket::Outcome;

/// The runner is at work on this thread, so the calls that it makes are its own.
[[gnu::tls_model("initial-exec")]] thread_local bool isInside = false;

class Inside {
public:
  Inside() = default;
  Inside(const Inside &) = delete;
  ~Inside() { isInside = wasInside_; }

private:
  KeepErrno error_;
  ContextScope scope_{Context::Runtime};
  bool wasInside_ = std::exchange(isInside, true);
};

class Runner final : public io::Detour {
public:
  explicit Runner(std::string scratch) : scratch_(std::move(scratch)) {}

  [[noreturn]] void serve() {
    flushOutput();
    {
      const Inside inside;
      io::detour = this;
      if (comm_.isRoot()) greet();
    }
    // So that the log of a crash is whole.
    if (comm_.size() == 1) std::setvbuf(stdout, nullptr, _IOLBF, 0);
    on_exit([](int status, void *runner) { static_cast<Runner *>(runner)->exited(status); }, this);
    while (const std::optional<ticket::Job> job = nextJob()) report(run(*job), false);
    leave();
  }

  void route(io::Call call, const io::PathUse &use) override {
    if (isInside || !isProgramsCall(call) || platform::ownProcessId() != process_) return;
    const bool isInStep = call.role == io::Role::Replicated && comm_.size() > 1;
    if (isInStep && use.path != nullptr) io::fetch(*use.path);
    const bool isAlone = comm_.size() == 1 || (context() == Context::Apart && program().site != nullptr &&
                                               program().site->kind == observe::SiteKind::Single);
    const Inside inside;
    const std::scoped_lock lock(mutex_);
    if (!overlay_) return;
    if (!isInStep || comm_.isRoot()) overlay_->route(use, isInStep || isAlone);
    if (!isInStep || !Overlay::onlyAppends(use) || *use.path == nullptr) return;
    io::announce(call.name);
    *use.path = sharedNames_.emplace_back(comm_.fromRoot(*use.path)).c_str();
  }

private:
  std::string inScratch(const char *name) const { return scratch_ + '/' + name; }

  static void flushOutput() {
    flushStreams();
    std::fflush(nullptr);
  }

  void greet() {
    worker_ = ticket::Socket::connectIn(scratch_);
    if (!worker_)
      fail({}, "cannot reach hpdl-farm through " + scratch_ + ": " + std::strerror(errno) +
                   "; rank 0 of a worker must run on the host of its hpdl-farm");
    worker_.moveAside();
    for (const auto &[fd, name] : logs) {
      const ticket::Socket file(open(inScratch(name).c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0600));
      if (!file || dup2(file.fd(), fd) < 0) fail({}, "cannot write in " + scratch_);
    }
    ticket::Greeting greeting{.build = build(), .ranks = comm_.size(), .functions = {}};
    for (const Function &function : functions())
      if (function.symbol != nullptr) greeting.functions.emplace_back(function.name);
    worker_.send(ticket::encode(greeting));
  }

  /// Nothing when the worker has gone.
  std::optional<ticket::Job> nextJob() {
    const Inside inside;
    if (comm_.size() > 1) awaitJobTogether();
    std::string bytes = comm_.isRoot() ? worker_.receive().value_or("") : "";
    if (comm_.size() > 1) bytes = comm_.fromRoot(std::move(bytes));
    return bytes.empty() ? std::nullopt : std::optional(ticket::decode<ticket::Job>(bytes));
  }

  /// A rank that waits in MPI keeps its core busy, so all sleep, and meet now and then.
  void awaitJobTogether() {
    constexpr int longest = 16;
    for (int milliseconds = 0;; milliseconds = std::clamp(2 * milliseconds, 1, longest)) {
      const bool isReady = comm_.isRoot() && worker_.isReady(milliseconds);
      if (!comm_.isRoot()) usleep(1000 * milliseconds);
      comm_.step({"a worker's wait for a ticket"});
      if (comm_.unite(isReady) != 0) return;
    }
  }

  static Outcome handedBack(const std::string &problem) {
    Outcome outcome;
    outcome.kind = Outcome::HandedBack;
    outcome.problem = problem;
    return outcome;
  }

  /// For a ticket from a command line. Returns why there is none, if so.
  static std::string findFunction(const std::string &name, ticket::Arguments &arguments) {
    const Function *found = nullptr;
    for (int number = 0; const Function &function : functions()) {
      if (function.symbol != nullptr && function.name == name) {
        if (found != nullptr && std::string_view(found->symbol) != function.symbol)
          return "several remote functions have this name";
        found = &function;
        arguments.function = number;
      }
      number++;
    }
    if (found == nullptr) return "the worker's program has no such function";
    if (*found->setByProgram != '\0')
      return std::string("it reads '") + found->setByProgram +
             "', which the program may change, and a worker never runs main; make that a constant or an "
             "argument";
    return packWords(*found, arguments.words, arguments.packed);
  }

  /// Returns why the call cannot be made, if so.
  std::string prepare(const ticket::Job &job, ticket::Arguments &arguments) {
    const Inside inside;
    arguments = ticket::decode<ticket::Arguments>(job.arguments);
    if (!job.surroundings.empty()) surroundings_ = ticket::decode<ticket::Surroundings>(job.surroundings);
    const bool isTyped = arguments.function < 0;
    if (std::string problem = isTyped ? findFunction(job.function, arguments) : ""; !problem.empty())
      return problem;
    if (isTyped) surroundings_.globals = surroundingsOf(functions()[arguments.function]).globals;
    std::string problem = adoptSettings(surroundings_);
    if (comm_.size() > 1 && comm_.unite(!problem.empty()) != 0) problem = "a worker's host lacks the locale";
    if (!problem.empty()) return problem;
    const std::scoped_lock lock(mutex_);
    overlay_.emplace(Overlay::Rules{.scratch = scratch_,
                                    .folder = surroundings_.folder,
                                    .isInFolder = chdir(surroundings_.folder.c_str()) == 0,
                                    .isOrdered = !isTyped,
                                    .onlyAppends = comm_.size() > 1,
                                    .handBack = [this](const std::string &why) { abandon(why); }});
    return "";
  }

  /// In the context of the program's own code, so that the ranks can share its loops over the arguments.
  Outcome run(const ticket::Job &job) {
    ticket::Arguments arguments;
    if (const std::string problem = prepare(job, arguments); !problem.empty()) return handedBack(problem);
    const Function &function = functions().at(arguments.function);
    adoptGlobals(function, surroundings_);
    call::Arrival call(function, arguments.packed);
    Outcome outcome;
    try {
      platform::setExceptionFlags(0);
      errno = 0;
      call.run();
      outcome.error = errno;
      outcome.exceptions = std::fetestexcept(FE_ALL_EXCEPT);
      outcome.kind = Outcome::Returned;
    } catch (const abi::__forced_unwind &) {
      throw;
    } catch (const std::exception &error) {
      outcome = handedBack(std::string("it throws an exception: ") + error.what());
    } catch (...) {
      outcome = handedBack("it throws an exception");
    }
    hpdl_close();
    if (adoptGlobals(function, surroundings_)) return handedBack("it changes a global variable");
    if (outcome.kind != Outcome::Returned) return outcome;
    outcome.results = call.results();
    outcome.text = textOf(function.types[0], call.result()).value_or("");
    if (function.usesStreams) outcome.formats = streamFormats();
    return outcome;
  }

  /// A write that has failed there would not have failed in the serial run.
  bool scratchHasRoom() const {
    constexpr std::size_t enough = std::size_t{16} << 10;
    const std::string probe = inScratch("probe");
    const bool fits =
        ticket::carryOut({{ticket::Change::Write, probe, std::string(enough, 'x'), 0600}}).empty();
    unlink(probe.c_str());
    return fits;
  }

  void takeOutput(Outcome &outcome) const {
    for (const auto &[fd, name] : logs)
      if (struct stat status{}; fstat(fd, &status) != 0 || status.st_size > 0)
        (fd == STDOUT_FILENO ? outcome.output : outcome.errors) =
            ticket::readFile(inScratch(name)).value_or("");
  }

  void send(const ticket::Report &report) const {
    std::string bytes = ticket::encode(report);
    if (bytes.size() > ticket::mostBytes)
      bytes = ticket::encode(ticket::Report{handedBack("its results are too large"), {}, report.isLast});
    for (const auto &[fd, name] : logs)
      if (!report.outcome.output.empty() || !report.outcome.errors.empty())
        HPDL_ASSERT(truncate(inScratch(name).c_str(), 0) == 0);
    worker_.send(bytes);
  }

  /// Collective.
  void report(Outcome outcome, bool isLast) {
    flushOutput();
    const bool hasLostOutput = std::ferror(stdout) != 0 || std::ferror(stderr) != 0;
    std::clearerr(stdout);
    std::clearerr(stderr);
    const Inside inside;
    const std::scoped_lock lock(mutex_);
    const bool counts = overlay_ && outcome.kind != Outcome::HandedBack;
    if (comm_.isRoot()) {
      takeOutput(outcome);
      const bool hasWritten = counts && (overlay_->hasStandIns() || !outcome.output.empty());
      if (hasLostOutput || (hasWritten && !scratchHasRoom())) abandon("a worker's scratch folder is full");
      if (counts) outcome.changes = overlay_->takeChanges();
    }
    ticket::Inputs inputs = counts ? overlay_->inputs() : ticket::Inputs();
    if (comm_.size() > 1) gather(inputs);
    overlay_.reset();
    sharedNames_.clear();
    if (comm_.isRoot()) send({std::move(outcome), std::move(inputs), isLast});
  }

  void gather(ticket::Inputs &inputs) {
    const std::string mine = ticket::encode(inputs);
    comm_.step({"the end of a remote call"});
    const auto pieces = comm_.gather(std::as_bytes(std::span(mine)), 0);
    for (std::size_t rank = 1; rank < pieces.size(); rank++) {
      const auto other = ticket::decode<ticket::Inputs>(
          {reinterpret_cast<const char *>(pieces[rank].data()), pieces[rank].size()});
      inputs.areAll &= other.areAll;
      inputs.files.insert(inputs.files.end(), other.files.begin(), other.files.end());
    }
  }

  /// Leaves a call in the middle, on one rank. The worker starts another runner.
  [[noreturn]] void abandon(const std::string &why) const {
    if (!comm_.isRoot()) fail({}, why);
    Outcome outcome = handedBack(why);
    takeOutput(outcome);
    send({outcome, {}, true});
    _exit(0);
  }

  void exited(int status) {
    if (!overlay_ || platform::ownProcessId() != process_) return;
    Outcome outcome;
    outcome.kind = Outcome::Exited;
    outcome.status = status;
    report(outcome, true);
    leave();
  }

  /// The program's destructors and exit handlers belong to a run of `main`.
  [[noreturn]] static void leave() {
    hooks::endJob();
    _exit(0);
  }

  static constexpr std::pair<int, const char *> logs[] = {{STDOUT_FILENO, ticket::outputFile},
                                                          {STDERR_FILENO, ticket::errorsFile}};
  const std::string scratch_;
  const pid_t process_ = platform::ownProcessId();
  Communicator &comm_ = program().comm;
  ticket::Socket worker_;
  ticket::Surroundings surroundings_;
  /// The call may start threads.
  std::recursive_mutex mutex_;
  /// While a call runs.
  std::optional<Overlay> overlay_;
  std::deque<std::string> sharedNames_;
};

Runner *runner = nullptr;

} // namespace

void prepareRunner(const std::string &scratch) {
  runner = new Runner(scratch);
  // A call that the remote function makes, here or in a program that it starts, is an ordinary one.
  unsetenv(ticket::runnerVariable);
  unsetenv("HPDL_FARM");
  io::detour = new Sealed;
}

void serveCalls() { runner->serve(); }

} // namespace hpdl::farm
