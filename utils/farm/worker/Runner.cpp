#include "worker/Runner.h"

#include "ticket/Files.h"

#include <fcntl.h>
#include <filesystem>
#include <sys/socket.h>

namespace hpdl::farm {
namespace {

/// What is printed outside calls: by constructors, by the loader, or by a launcher.
constexpr const char *startFile = "start";

} // namespace

Runner::Scratch::Scratch() {
  const char *parent = std::getenv("TMPDIR");
  path =
      std::filesystem::absolute(parent != nullptr && *parent != '\0' ? parent : "/tmp") / "hpdl-farm-XXXXXX";
  if (mkdtemp(path.data()) == nullptr) failTo("make the scratch folder " + path);
  // The runner knows its files by the names that the kernel gives for their descriptors.
  path = std::filesystem::canonical(path);
  // A shell waits for the worker's end, and then removes the folder if that was not done. The runner may go
  // on writing there for a moment.
  constexpr const char *script = R"(trap '' HUP INT TERM; exec 3<&0; cd /
      { read -r _ <&3; [ ! -e "$1" ] || rm -rf "$1" || { sleep 5; rm -rf "$1"; }; } &)";
  auto [mine, theirs] = Descriptor::pair();
  Child({"/bin/sh", "-c", script, "sh", path},
        {{theirs.fd(), -1, -1}, {{"HPDL_FARM", ""}}, Child::Options::Daemon})
      .wait(5s);
  lifeline_ = std::move(mine);
}

Runner::Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

Runner::Runner(const Words &command, std::map<std::string, std::string> environment, const Wait &wait) {
  const Descriptor listener = ticket::Socket::listenIn(scratch_.path);
  const Descriptor log(
      open((scratch_.path + '/' + startFile).c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  if (!listener || !log) failTo("use the scratch folder " + scratch_.path);
  environment[ticket::runnerVariable] = scratch_.path;
  environment["HPDL_FARM"] = "";
  child_.emplace(command, Child::Options{{-1, log.fd(), log.fd()}, environment, Child::Options::Servant});
  std::optional<bool> isReady = false;
  while (isReady == false && !child_->wait(0ms)) isReady = wait(listener.fd());
  if (isReady == true) socket_ = Descriptor(accept4(listener.fd(), nullptr, nullptr, SOCK_CLOEXEC));
  const std::optional<std::string> bytes = socket_ ? socket_.receive() : std::nullopt;
  if (!bytes) {
    const std::string ending = describeEnding(child_->end()), printed = contentsOf(startFile);
    throw Failure(command[0] + ' ' + ending +
                  " instead of serving calls; it must be built by hpdlc, and have a " + "remote function" +
                  (printed.empty() ? "" : ". It has printed:\n" + printed));
  }
  if (Reader(*bytes).getSmall() != ticket::formatVersion)
    throw Failure(command[0] + " uses another version of hpdl than this hpdl-farm");
  greeting_ = ticket::decode<ticket::Greeting>(*bytes);
}

std::string Runner::contentsOf(const char *name) const {
  constexpr std::uintmax_t most = 1 << 20;
  const std::string path = scratch_.path + '/' + name;
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  return ticket::readFile(path, error || size < most ? 0 : size - most).value_or("");
}

void Runner::start(const ticket::Job &job, const std::string &surroundingsKey) {
  surroundingsKey_ = surroundingsKey;
  // If it has died, `report` says so.
  socket_.send(ticket::encode(job));
}

ticket::Report Runner::report() {
  if (const std::optional<std::string> bytes = socket_.receive())
    return ticket::decode<ticket::Report>(*bytes);
  child_->wait(5s);
  const std::string printed = contentsOf(startFile);
  if (std::size_t at = printed.find(ticket::handsBack); at != std::string::npos) {
    at += ticket::handsBack.size();
    return {.outcome = {.kind = ticket::Outcome::Unrecordable,
                        .problem = printed.substr(at, printed.find('\n', at) - at)},
            .isLast = true};
  }
  return {.outcome = {.problem = describeEnding(child_->end()),
                      .output = contentsOf(ticket::outputFile),
                      .errors = contentsOf(ticket::errorsFile) + printed},
          .isLast = true};
}

void Runner::dismiss() {
  socket_ = ticket::Socket();
  child_->wait(5s);
}

} // namespace hpdl::farm
