#include "driver/Process.h"

#include "driver/Failure.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Threading.h>
#include <llvm/Support/raw_ostream.h>

#include <array>
#include <atomic>
#include <csignal>

namespace hpdlc {
namespace {

volatile std::sig_atomic_t pendingSignal = 0;
constexpr size_t mostChildren = 16;
std::array<std::atomic<pid_t>, mostChildren> children;

void passSignalOn(int signal) {
  pendingSignal = signal;
  for (const pid_t child : children)
    if (child) kill(child, signal);
}

void deferSignals() {
  for (int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE})
    if (std::signal(signal, passSignalOn) == SIG_IGN) std::signal(signal, SIG_IGN); // As under nohup.
}

void check(std::error_code error, const std::string &what) {
  if (error) throw Failure("cannot " + what + ": " + error.message());
}

std::string responseText(llvm::ArrayRef<std::string> words) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  for (const std::string &word : words) {
    llvm::sys::printArg(stream, word, /*Quote=*/true);
    stream << '\n';
  }
  return text;
}

std::optional<llvm::StringRef> redirect(const std::string &path) {
  return path.empty() ? std::nullopt : std::optional<llvm::StringRef>(path);
}

} // namespace

Scratch::~Scratch() {
  if (!root.empty() && llvm::sys::fs::remove_directories(root))
    llvm::errs() << "cannot remove " << root << '\n';
}

std::string Scratch::path(const std::string &name) {
  if (root.empty()) {
    deferSignals();
    llvm::SmallString<128> made;
    check(llvm::sys::fs::createUniqueDirectory("hpdlc", made), "create a temporary folder (see TMPDIR)");
    root = absolute(made.str().str());
    check(llvm::sys::fs::setPermissions(root, llvm::sys::fs::owner_all), "protect " + root);
  }
  const std::string folder = root + "/" + std::to_string(folders++);
  check(llvm::sys::fs::create_directory(folder), "create " + folder);
  return folder + "/" + name;
}

std::string Scratch::write(const std::string &name, std::string_view contents) {
  std::string file = path(name);
  std::error_code error;
  llvm::raw_fd_ostream stream(file, error);
  check(error, "create " + file);
  stream << contents;
  stream.close();
  error = stream.error();
  stream.clear_error();
  check(error, "write " + file);
  return file;
}

std::string findProgram(const std::string &name) {
  llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(name);
  check(path.getError(), "find '" + name + "'");
  return *path;
}

std::string readFile(const std::string &path) {
  auto buffer = llvm::MemoryBuffer::getFileOrSTDIN(path);
  check(buffer.getError(), "read " + path);
  return (*buffer)->getBuffer().str();
}

std::string absolute(const std::string &path) {
  llvm::SmallString<128> full(path);
  check(llvm::sys::fs::make_absolute(full), "find the working folder");
  return full.str().str();
}

static llvm::sys::ProcessInfo start(Job job, Scratch &scratch) {
  auto &[words, folder, redirects] = job;
  const std::string program = findProgram(words[0]);
  std::vector<llvm::StringRef> argv(words.begin(), words.end());
  if (!llvm::sys::commandLineFitsWithinSystemLimits(program, argv)) {
    // The second word stays, since after a launcher it is the compiler.
    words = {words[0], words[1],
             "@" + scratch.write("arguments", responseText(llvm::ArrayRef(words).drop_front(2)))};
    argv.assign(words.begin(), words.end());
  }
  deferSignals();
  std::string problem;
  const std::string home = folder.empty() ? "" : absolute(".");
  const bool moved = !folder.empty() && !llvm::sys::fs::set_current_path(folder);
  const llvm::sys::ProcessInfo child = llvm::sys::ExecuteNoWait(
      program, argv, std::nullopt,
      {redirect(redirects.input), redirect(redirects.output), redirect(redirects.errors)}, 0, &problem);
  if (moved) check(llvm::sys::fs::set_current_path(home), "return to " + home);
  if (child.Pid == llvm::sys::ProcessInfo::InvalidPid)
    throw Failure("cannot run " + program + ": " + problem);
  return child;
}

std::vector<int> runAll(const std::vector<Job> &jobs, Scratch &scratch) {
  const size_t width =
      jobs.size() == 1 ? 1
                       : std::min<size_t>(llvm::hardware_concurrency().compute_thread_count(), mostChildren);
  std::vector<llvm::sys::ProcessInfo> started;
  std::vector<int> statuses;
  std::string failure;
  while (statuses.size() < started.size() || (started.size() < jobs.size() && !pendingSignal)) {
    if (started.size() < std::min(jobs.size(), statuses.size() + width) && !pendingSignal) {
      const size_t next = started.size();
      children[next % width] = started.emplace_back(start(jobs[next], scratch)).Pid;
      if (pendingSignal) kill(started.back().Pid, pendingSignal);
      continue;
    }
    const size_t oldest = statuses.size();
    std::string problem;
    statuses.push_back(llvm::sys::Wait(started[oldest], std::nullopt, &problem).ReturnCode);
    children[oldest % width] = 0;
    if (statuses.back() < 0) failure = findProgram(jobs[oldest].words[0]) + " failed: " + problem;
  }
  if (pendingSignal) throw Stop{1};
  if (!failure.empty()) throw Failure(failure);
  return statuses;
}

int run(Words words, Scratch &scratch, const Redirects &redirects) {
  return runAll({{std::move(words), "", redirects}}, scratch)[0];
}

void raisePendingSignal() {
  if (!pendingSignal) return;
  std::signal(pendingSignal, SIG_DFL);
  std::raise(pendingSignal);
}

} // namespace hpdlc
