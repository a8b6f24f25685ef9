#include "driver/Process.h"

#include "driver/Failure.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/raw_ostream.h>

#include <csignal>

namespace hpdlc {
namespace {

volatile std::sig_atomic_t pendingSignal = 0;
volatile std::sig_atomic_t runningChild = 0;

void passSignalOn(int signal) {
  pendingSignal = signal;
  if (runningChild) kill(runningChild, signal);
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
    root = made.str();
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

int run(Words words, Scratch &scratch, const Redirects &redirects) {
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
  const llvm::sys::ProcessInfo child = llvm::sys::ExecuteNoWait(
      program, argv, std::nullopt,
      {redirect(redirects.input), redirect(redirects.output), redirect(redirects.errors)}, 0, &problem);
  if (child.Pid == llvm::sys::ProcessInfo::InvalidPid)
    throw Failure("cannot run " + program + ": " + problem);
  runningChild = child.Pid;
  if (pendingSignal) kill(child.Pid, pendingSignal);
  const int status = llvm::sys::Wait(child, std::nullopt, &problem).ReturnCode;
  runningChild = 0;
  if (pendingSignal) throw Stop{1};
  if (status < 0) throw Failure(program + " failed: " + problem);
  return status;
}

void raisePendingSignal() {
  if (!pendingSignal) return;
  std::signal(pendingSignal, SIG_DFL);
  std::raise(pendingSignal);
}

} // namespace hpdlc
