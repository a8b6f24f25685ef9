#include "farm/Runner.h"

#include "base/Hooks.h"
#include "call/Arrival.h"
#include "execute/Program.h"
#include "farm/OpenFiles.h"
#include "farm/Sealed.h"
#include "farm/Surroundings.h"
#include "farm/Transcript.h"
#include "farm/Values.h"
#include "hpdl/runtime.h"
#include "io/Stdio.h"
#include "platform/FloatingPoint.h"
#include "platform/Process.h"
#include "ticket/Files.h"
#include "ticket/Socket.h"

#include <cmath>
#include <cxxabi.h>
#include <mutex>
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
    if (context() == Context::Alone) io::redirectTableOf(stdout);
    // So that the log of a crash is whole.
    if (comm_.size() == 1) std::setvbuf(stdout, nullptr, _IOLBF, 0);
    on_exit([](int status, void *runner) { static_cast<Runner *>(runner)->exited(status); }, this);
    while (const std::optional<ticket::Job> job = nextJob()) {
      Outcome outcome = run(*job);
      report(std::move(outcome), isSpoilt_);
    }
    leave();
  }

  void route(io::Call call, const io::PathUse &use) override {
    using enum io::PathUse::Kind;
    // The runtime writes what iterations have printed.
    if (isInside || (!isProgramsCall(call) && use.kind != WriteErrors) ||
        platform::ownProcessId() != process_)
      return;
    const bool isInStep = call.role == io::Role::Replicated && comm_.size() > 1;
    if (isInStep && use.path != nullptr) io::fetch(*use.path);
    const Inside inside;
    const std::scoped_lock lock(mutex_);
    if (!isInCall_) return;
    if (use.kind == Variable) return noteVariable(*use.path);
    hasFlushedAll_ |= use.kind == FlushAll;
    if (use.kind == WriteErrors || use.kind == FlushOutput || use.kind == FlushAll ||
        use.kind == WriteOutput) {
      using ticket::Piece;
      if (transcript_ && call.role != io::Role::Apart)
        transcript_->before(use.kind == WriteErrors   ? Piece::Errors
                            : use.kind == WriteOutput ? Piece::Unbuffered
                                                      : Piece::Flush,
                            use.size);
      return;
    }
    if (!overlay_) return;
    if (!isInStep || comm_.isRoot()) overlay_->route(call.name, use);
    if (!isInStep || use.path == nullptr || *use.path == nullptr) return;
    io::announce(call.name);
    *use.path = sharedNames_.emplace_back(comm_.fromRoot(*use.path)).c_str();
  }

  const io::Identity *identityFor(io::Call call) override {
    if (isInside || !isProgramsCall(call) || !isInCall_ || surroundings_.identity.empty()) return nullptr;
    hasShownIdentity_ = true;
    return &identity_;
  }

private:
  static void flushOutput() {
    flushStreams();
    std::fflush(nullptr);
  }

  /// A library may ask only once, and keep the answer for all later calls.
  void noteVariable(const std::string &name) {
    if (name != "TZ" && !isOfHost(name) && std::ranges::count(function_->environment, name) == 0)
      variables_[name] = ticket::describeVariable(name);
  }

  void greet() {
    worker_ = ticket::Socket::connectIn(scratch_);
    if (!worker_)
      fail({}, "cannot reach hpdl-farm through " + scratch_ + ": " + std::strerror(errno) +
                   "; rank 0 of a worker must run on the host of its hpdl-farm");
    worker_.moveAside();
    transcript_.emplace(scratch_);
    ticket::Greeting greeting{.build = build(), .ranks = comm_.size(), .functions = {}};
    for (const Function &function : functions())
      if (function.symbol != nullptr || function.unfit != nullptr)
        greeting.functions.emplace_back(function.name);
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
      if (function.unfit != nullptr && function.name == name) return std::string("it ") + function.unfit;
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
    surroundings_.identity.copy(reinterpret_cast<char *>(&identity_), sizeof identity_);
    const bool isInFolder = chdir(surroundings_.folder.c_str()) == 0;
    stateBefore_ = stateOfProcess();
    if (job.isDirect) {
      const bool isLacking = comm_.size() > 1 ? comm_.unite(!isInFolder) != 0 : !isInFolder;
      return isLacking ? "a worker's host lacks the folder " + surroundings_.folder : "";
    }
    const std::scoped_lock lock(mutex_);
    overlay_.emplace(Overlay::Rules{.scratch = scratch_,
                                    .rank = comm_.rank(),
                                    .folder = surroundings_.folder,
                                    .isInFolder = isInFolder,
                                    .handBack = [this](const std::string &why) { abandon(why); }});
    return "";
  }

  template <class Test> bool onAnyRank(Test test) {
    const Inside inside;
    return comm_.size() > 1 ? comm_.unite(test()) != 0 : test();
  }

  /// In the context of the program's own code, so that the ranks can share its loops over the arguments.
  Outcome run(const ticket::Job &job) {
    ticket::Arguments arguments;
    if (const std::string problem = prepare(job, arguments); !problem.empty()) return handedBack(problem);
    const Function &function = functions().at(arguments.function);
    function_ = &function;
    adoptGlobals(function, surroundings_);
    call::Arrival call(function, arguments.packed);
    Outcome outcome;
    isInCall_ = true;
    try {
      platform::setExceptionFlags(0);
      errno = signgam = 0;
      call.run();
      outcome.error = errno;
      outcome.signOfGamma = signgam;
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
    const bool hasChanged = onAnyRank([&] { return stateOfProcess() != stateBefore_; });
    // A ticket from a command line has no program that would miss the change, but later ones must not see it.
    isSpoilt_ = hasChanged || *function.staysFor != '\0';
    if (hasChanged && !surroundings_.identity.empty())
      return handedBack("it uses the C library's random numbers, or changes a setting of the process");
    if (adoptGlobals(function, surroundings_)) return handedBack("it changes a global variable");
    if (outcome.kind != Outcome::Returned) return outcome;
    // The serial program writes that text only when it ends.
    if (!surroundings_.identity.empty() && onAnyRank(hasUnflushedFile))
      return handedBack("it leaves a file open, with text that is not yet written");
    outcome.results = call.results();
    outcome.text = textOf(function.types[0], call.result()).value_or("");
    if (function.usesStreams) outcome.formats = streamFormats();
    return outcome;
  }

  /// A write that has failed there would not have failed in the serial run.
  bool scratchHasRoom() const {
    constexpr std::size_t enough = std::size_t{16} << 10;
    const std::string probe = scratch_ + "/probe" + std::to_string(comm_.rank());
    const bool fits =
        ticket::carryOut({{ticket::Change::Write, probe, std::string(enough, 'x'), 0600}}).empty();
    unlink(probe.c_str());
    return fits;
  }

  void send(const ticket::Report &report) const {
    std::string bytes = ticket::encode(report);
    if (bytes.size() > ticket::mostBytes)
      bytes = ticket::encode(ticket::Report{handedBack("its results are too large"), {}, report.isLast});
    worker_.send(bytes);
  }

  /// Collective.
  void report(Outcome outcome, bool isLast) {
    isInCall_ = false;
    flushOutput();
    const bool hasLostOutput = std::ferror(stdout) != 0 || std::ferror(stderr) != 0;
    std::clearerr(stdout);
    std::clearerr(stderr);
    const Inside inside;
    const std::scoped_lock lock(mutex_);
    ticket::Report report{std::move(outcome), {.areAll = !hasShownIdentity_.exchange(false)}, isLast};
    report.outcome.flushesAll = std::exchange(hasFlushedAll_, false);
    if (transcript_) transcript_->moveTo(report.outcome);
    if (overlay_ && report.outcome.kind != Outcome::HandedBack) {
      const bool hasWritten = overlay_->hasStandIns() || !report.outcome.output.empty();
      if (hasLostOutput || (hasWritten && !scratchHasRoom())) abandon("a worker's scratch folder is full");
      report.outcome.changes = overlay_->changes();
      report.inputs.files = overlay_->inputs();
      for (const auto &[name, description] : variables_) report.inputs.variables.push_back(description);
    }
    if (comm_.size() > 1) gather(report);
    overlay_.reset();
    sharedNames_.clear();
    if (comm_.isRoot()) send(report);
  }

  /// Adds what the other ranks have read and changed to rank 0's report. No rank sees another's stand-ins.
  void gather(ticket::Report &whole) {
    std::vector<ticket::Report> parts;
    const std::string mine =
        ticket::encode(ticket::Report{{.changes = std::exchange(whole.outcome.changes, {})},
                                      std::exchange(whole.inputs, {.areAll = true})});
    comm_.step({"the end of a remote call"});
    for (const std::vector<std::byte> &piece : comm_.gather(std::as_bytes(std::span(mine)), 0))
      parts.push_back(
          ticket::decode<ticket::Report>({reinterpret_cast<const char *>(piece.data()), piece.size()}));
    if (const std::string path = Overlay::firstClash(parts); !path.empty()) {
      whole.outcome = {.kind = Outcome::Unrecordable,
                       .problem = "one of a worker's ranks changes " + path + ", and another uses it"};
      return;
    }
    for (ticket::Report &part : parts) {
      whole.inputs.areAll &= part.inputs.areAll;
      std::ranges::move(part.inputs.files, std::back_inserter(whole.inputs.files));
      std::ranges::move(part.inputs.variables, std::back_inserter(whole.inputs.variables));
      std::ranges::move(part.outcome.changes, std::back_inserter(whole.outcome.changes));
    }
  }

  /// Leaves a call in the middle, on one rank. The worker starts another runner.
  [[noreturn]] void abandon(const std::string &why) {
    if (!comm_.isRoot()) fail({}, std::string(ticket::handsBack) + why);
    Outcome outcome{.kind = Outcome::Unrecordable, .problem = why};
    transcript_->moveTo(outcome);
    send({outcome, {}, true});
    _exit(0);
  }

  void exited(int status) {
    if (!isInCall_ || platform::ownProcessId() != process_) return;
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

  const std::string scratch_;
  const pid_t process_ = platform::ownProcessId();
  Communicator &comm_ = program().comm;
  ticket::Socket worker_;
  ticket::Surroundings surroundings_;
  /// That of the last call.
  const Function *function_ = nullptr;
  io::Identity identity_{};
  std::string stateBefore_;
  /// On rank 0.
  std::optional<Transcript> transcript_;
  std::map<std::string, std::string> variables_;
  std::atomic<bool> isInCall_ = false, hasShownIdentity_ = false;
  /// The last call may have left something behind, so the next needs another runner.
  bool isSpoilt_ = false;
  bool hasFlushedAll_ = false;
  /// The call may start threads.
  std::recursive_mutex mutex_;
  /// While a call runs, unless that may act directly.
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
  const Sealed::Hook refuse = [](const char *call) {
    io::detour = nullptr;
    fail({}, std::string("this program cannot be a worker: a constructor calls ") + call +
                 ", which each worker would do again; move that into main");
  };
  io::detour = new Sealed([](const char *) {}, refuse, nullptr);
}

void serveCalls() { runner->serve(); }

} // namespace hpdl::farm
