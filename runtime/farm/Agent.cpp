#include "farm/Agent.h"

#include "execute/Program.h"
#include "farm/Functions.h"
#include "platform/Objects.h"
#include "platform/Process.h"
#include "ticket/Files.h"
#include "ticket/Socket.h"

#include <fcntl.h>
#include <map>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace hpdl::farm {
namespace {

using ticket::Socket;

const Socket *helper = nullptr;

std::map<int, std::string> &slots() {
  static auto *const keys = new std::map<int, std::string>;
  return *keys;
}

std::string toolPath() {
  const platform::LoadedObject runtime = *platform::objectHolding(static_cast<const void *>(&helper));
  return std::string(runtime.path.substr(0, runtime.path.size() - runtime.name.size())) + "../bin/hpdl-farm";
}

std::vector<char *> pointersTo(std::vector<std::string> &texts) {
  std::vector<char *> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string &text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// Its standard input is the other end. It detaches itself at once, so the program has no child to wait for.
Socket startTool(const char *command, const std::string &workspace, const std::string &run) {
  auto [mine, theirs] = Socket::pair();
  const std::string tool = toolPath();
  // A workspace's name may hold a password, and every user can read command lines.
  std::vector<std::string> words{tool, command, "-",
                                 run,  build(), "/proc/" + std::to_string(platform::ownProcessId()) + "/exe"};
  std::vector<std::string> settings{"HPDL_FARM=" + workspace};
  for (char **entry = environ; *entry != nullptr; entry++)
    if (!std::string_view(*entry).starts_with("HPDL_FARM=")) settings.emplace_back(*entry);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, theirs.fd(), STDIN_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  const int error = posix_spawn(&child, tool.c_str(), &actions, nullptr, pointersTo(words).data(),
                                pointersTo(settings).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    fail({}, "HPDL_FARM is set, but " + tool + " cannot be run (" + std::strerror(error) +
                 "); hpdl must be built with SQLite, libpq and cpp-httplib to use a farm");
  while (waitpid(child, nullptr, 0) < 0 && errno == EINTR) {
  }
  mine.moveAside();
  return std::move(mine);
}

std::string nextReply() {
  if (auto reply = helper->receive()) return std::move(*reply);
  return ticket::encode(
      ticket::Reply{ticket::Reply::Absent, "", "the program's agent, hpdl-farm, has ended"});
}

} // namespace

void startAgent(const std::string &workspace) {
  Communicator &comm = program().comm;
  std::string run;
  if (comm.isRoot()) {
    char seed[16];
    HPDL_ASSERT(getentropy(seed, sizeof seed) == 0);
    run = ticket::hashOfBytes({seed, sizeof seed}).substr(0, 16);
    helper = new Socket(startTool("agent", workspace, run));
    if (const auto reply = ticket::decode<ticket::Reply>(nextReply()); reply.kind != ticket::Reply::Ready)
      fail({}, reply.text);
  }
  if (comm.size() == 1) return;
  comm.step({"the start of a farm"});
  run = comm.fromRoot(run);
  if (!comm.isRoot()) helper = new Socket(startTool("assist", workspace, run));
}

void dismissAgent() {
  if (program().comm.isRoot()) tellAgent({.kind = ticket::Request::Finished});
  shutdown(helper->fd(), SHUT_WR);
  while (helper->receive()) {
  }
}

bool agentHolds(int slot, const std::string &surroundingsKey) { return slots()[slot] == surroundingsKey; }

void noteSent(const ticket::Request &request) {
  if (!request.surroundings.empty()) slots()[request.slot] = request.surroundingsKey;
}

void tellAgent(const ticket::Request &request) {
  noteSent(request);
  // If the agent has failed, the next reply says why.
  helper->send(ticket::encode(request));
}

std::string askAgent(const ticket::Request &request) {
  tellAgent(request);
  return nextReply();
}

} // namespace hpdl::farm
