#include "system/Child.h"

#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace hpdl::farm {
namespace {

std::vector<char *> pointersTo(const Words &words) {
  std::vector<char *> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string &word : words) pointers.push_back(const_cast<char *>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

Words environmentWith(const std::map<std::string, std::string> &changes) {
  Words all;
  for (char **entry = environ; *entry != nullptr; entry++)
    if (!changes.contains(std::string(*entry, std::strcspn(*entry, "=")))) all.emplace_back(*entry);
  for (const auto &[name, value] : changes)
    if (!value.empty()) all.emplace_back(name + '=') += value;
  return all;
}

/// Between fork and exec, so it allocates nothing.
void prepare(const Child::Options &options, int nothing) {
  if (options.kind == Child::Options::Daemon) setsid();
  if (options.kind == Child::Options::Servant) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
  }
  for (int fd = 0; const int stream : options.streams) dup2(stream < 0 ? nothing : stream, fd++);
  std::signal(SIGPIPE, SIG_DFL);
  std::signal(SIGTERM, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
}

} // namespace

Child::Child(const Words &command, const Options &options) : kind_(options.kind) {
  const Words environment = environmentWith(options.environment);
  const std::vector<char *> words = pointersTo(command), settings = pointersTo(environment);
  const Descriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
  auto [listener, teller] = Descriptor::pair();
  process_ = listener ? fork() : -1;
  if (process_ < 0) failTo("start a process");
  if (process_ == 0) {
    prepare(options, nothing.fd());
    execvpe(words[0], words.data(), settings.data());
    const int error = errno;
    _exit(write(teller.fd(), &error, sizeof error) > 0 ? 127 : 126);
  }
  teller = Descriptor();
  int error = 0;
  if (read(listener.fd(), &error, sizeof error) <= 0) return;
  waitpid(process_, nullptr, 0);
  errno = error;
  failTo("run " + command[0]);
}

Child::~Child() {
  if (kind_ == Options::Servant) end();
}

std::optional<int> Child::wait(Milliseconds timeout) {
  for (const Clock::time_point start = Clock::now(); !status_; std::this_thread::sleep_for(2ms)) {
    // Until it is reaped, no other group can get its number.
    siginfo_t ending{};
    waitid(P_PID, process_, &ending, WEXITED | WNOHANG | WNOWAIT);
    if (ending.si_pid != 0) {
      if (kind_ == Options::Servant) kill(-process_, SIGKILL);
      waitpid(process_, &status_.emplace(), 0);
    }
    if (status_ || since(start) >= timeout) break;
  }
  return status_;
}

int Child::end() {
  // A launcher needs a moment to end its ranks.
  for (int number = SIGTERM; !wait(0ms); number = SIGKILL) {
    kill(-process_, number);
    wait(3s);
  }
  return *status_;
}

std::string describeEnding(int status) {
  if (!WIFSIGNALED(status)) return "exits with status " + std::to_string(WEXITSTATUS(status));
  return "dies of signal " + std::to_string(WTERMSIG(status)) + " (" + strsignal(WTERMSIG(status)) + ")";
}

} // namespace hpdl::farm
