// PRRTE, the launcher of Open MPI 5, writes standard input to a pipe in pieces of up to 8 KiB. If the pipe
// takes only part of one, it later sends the rest with some of it twice. That can happen only as the pipe
// fills up.
//
// The pieces of a regular file all have the full size. They fill an empty pipe exactly, so a reader that
// always takes everything in one call is safe. The pieces of a pipe have any size, and the damage may be done
// before this process starts. What was in the full pipe is still right, but nothing after it is sure.
#include "entry/InputRelay.h"

#include "base/Failure.h"
#include "platform/Machine.h"
#include "platform/Process.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace hpdl::job {
namespace {

namespace fs = std::filesystem;

enum class Input { Safe, WholePieces, AnyPieces };

bool holdsInput(const fs::path &process) {
  std::error_code ignored;
  const std::string pipe = platform::pathOf(STDIN_FILENO);
  return pipe.starts_with("pipe:") &&
         std::ranges::any_of(fs::directory_iterator(process / "fd", ignored),
                             [&](const fs::path &link) { return fs::read_symlink(link, ignored) == pipe; });
}

Input classifyInput() {
  constexpr std::string_view series = "5.0.";
  const char *version = std::getenv("OMPI_VERSION");
  if (version == nullptr || !std::string_view(version).starts_with(series)) return Input::Safe;
  // Under a script, what the relay had read ahead would be lost to the script's next command.
  const fs::path parent = "/proc/" + std::to_string(getppid());
  std::string name;
  std::ifstream(parent / "comm") >> name;
  if (!name.starts_with("prte") || !holdsInput(parent)) return Input::Safe;
  // The daemon on another host. It kept the fault when mpirun itself lost it.
  if (name == "prted") return Input::AnyPieces;
  if (std::atoi(version + series.size()) >= 9) return Input::Safe;

  // A terminal gives pieces that a pipe takes whole or not at all.
  std::error_code ignored;
  const fs::file_status source = fs::status(parent / "fd/0", ignored);
  if (fs::is_character_file(source)) return Input::Safe;
  return fs::is_regular_file(source) ? Input::WholePieces : Input::AnyPieces;
}

/// The process between the launcher and the rank. It has no use for the runtime, or for the program's
/// handlers.
class Relay {
public:
  Relay(Input input, int output) : input_(input), output_(output), rank_(platform::ownProcessId()) {}

  [[noreturn]] void run() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, nullptr);
    for (const int fd : descriptors_)
      if (fd != STDIN_FILENO && fd != STDERR_FILENO && fd != output_) close(fd);

    for (bool wasFull = false;;) {
      await(STDIN_FILENO, -1);
      const ssize_t count = read(STDIN_FILENO, buffer_.data(), buffer_.size());
      if (count <= 0) end();
      if (wasFull && input_ == Input::AnyPieces) refuse();
      // A pipe is full when all its pages are in use, and any two neighbours hold more than one could.
      wasFull = count > std::ssize(buffer_) / 2;
      if (write(output_, buffer_.data(), count) != count) end();
    }
  }

private:
  [[noreturn]] static void end() {
    for (;;) platform::systemCall(SYS_exit_group, 0);
  }

  /// Ends this process once nobody is left to read its output.
  void await(int fd, int milliseconds) const {
    std::array<pollfd, 2> watched{{{output_, 0, 0}, {fd, POLLIN, 0}}};
    poll(watched.data(), watched.size(), milliseconds);
    if (watched[0].revents != 0) end();
  }

  /// Only when the program has read all the rest.
  [[noreturn]] void refuse() const {
    for (int unread = 1; unread > 0; ioctl(output_, FIONREAD, &unread)) await(-1, 10);
    printMessage({},
                 "this version of Open MPI may have damaged the standard input, which is too long for its "
                 "launcher; put the input in a file, and start the program as "
                 "mpirun sh -c './program < FILE'");
    if (getppid() == rank_) kill(rank_, SIGKILL);
    end();
  }

  Input input_;
  int output_;
  pid_t rank_;
  std::vector<int> descriptors_ = platform::openDescriptors();
  std::vector<char> buffer_ = std::vector<char>(fcntl(STDIN_FILENO, F_GETPIPE_SZ));
};

} // namespace

void relayInputFromFaultyLauncher() {
  const Input input = classifyInput();
  if (input == Input::Safe) return;
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) fail({}, "cannot make a pipe for the standard input");
  Relay relay(input, ends[1]);
  // A child that sends no signal at its end is hidden from the program's `wait`.
  const long child = platform::systemCall(SYS_clone, 0);
  if (child < 0) fail({}, "cannot start a process for the standard input");
  if (child == 0) relay.run();
  dup2(ends[0], STDIN_FILENO);
  for (const int fd : ends) close(fd);
}

} // namespace hpdl::job
