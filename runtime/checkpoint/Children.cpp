#include "checkpoint/Children.h"

#include <algorithm>
#include <sstream>
#include <sys/wait.h>

namespace hpdl::checkpoint {
namespace {

constexpr const char *startedKey = "started";
/// Later statuses are not kept, so a run that has to repeat so many commands is refused.
constexpr int mostRecorded = 1000;

std::string without(std::string command, std::initializer_list<std::string_view> parts) {
  for (const std::string_view part : parts)
    for (std::size_t at = 0; (at = command.find(part)) != std::string::npos;) command.erase(at, part.size());
  return command;
}

/// Whether it is a pipeline of common tools that leave files alone, or that have the same effect if run
/// twice.
bool isRepeatable(const char *command) {
  constexpr std::string_view tools[] = {
      "bzcat ",     "cat ",      "clear ", "date ",     "echo ",  "git describe ", "git rev-parse ", "grep ",
      "gunzip -c ", "gzip -dc ", "head ",  "hostname ", "ls ",    "mkdir -p ",     "nproc ",         "pwd ",
      "sleep ",     "tail ",     "uname ", "wc ",       "xzcat ", "zcat "};
  const std::string text = without(command, {">/dev/null", "> /dev/null", "2>&1"});
  if (text.find_first_of(">;&`(\n") != std::string::npos) return false;
  std::istringstream stages(text);
  for (std::string stage; std::getline(stages >> std::ws, stage, '|');)
    if (std::ranges::none_of(tools, [&](std::string_view tool) { return (stage + ' ').starts_with(tool); }))
      return false;
  return true;
}

bool leavesRunning(const char *command) {
  return without(command, {"&&", ">&", "<&"}).find('&') != std::string::npos;
}

/// As opposed to a part of a file's name.
bool namesProcess(const std::string &command, const std::string &id) {
  std::istringstream words(command);
  for (std::string word; words >> word;)
    if (word == id || word == "-p" + id || word.ends_with('=' + id) ||
        word.find("/proc/" + id) != std::string::npos)
      return true;
  return false;
}

bool hasRunningChild() {
  siginfo_t ended{};
  return waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) == 0;
}

} // namespace

std::string Children::keyOf(const char *command) const {
  const auto count = counts_.find(command);
  return std::to_string(count != counts_.end() ? count->second : 0) + ' ' + command;
}

std::optional<int> Children::starting(const char *call, const char *command, bool onlyWaits) {
  const std::string what =
      command != nullptr ? std::string("'") + command + "'" : "a process with " + std::string(call);
  const UndoLog *log = outputs_.recentLog();
  const bool matters = command == nullptr || !isRepeatable(command);
  if (matters && log == nullptr) {
    if (const auto status = onlyWaits ? outputs_.firstLog().recall(keyOf(command)) : std::nullopt)
      return std::stoi(*status);
    if (!isInsisting_)
      throw Refusal("the code before the loop starts " + what +
                    ", which may do something twice; run it with 'system', which is not repeated, or set "
                    "HPDL_RESUME=anyway if that does no harm");
  }
  if (command != nullptr && !earlierId_.empty() && !isInsisting_ && namesProcess(command, earlierId_))
    throw Refusal(what + " names the process id of the first run, which this one only pretends to have; "
                         "write $PPID in its place");
  if (!matters || log == nullptr) return std::nullopt;
  log->remember(startedKey, what);
  wantsSave_ = !isInsisting_ && !isDetached_;
  const bool isDetached = command != nullptr && leavesRunning(command);
  if ((isDetached || !onlyWaits) && !isDetached_) running_ = what;
  if ((isDetached || !onlyWaits) && !outputs_.isInLoop() && !isInsisting_) unrepeatable_ = what;
  isDetached_ |= isDetached;
  return std::nullopt;
}

void Children::ended(const char *command, int status) {
  if (isRepeatable(command) || leavesRunning(command) || recorded_++ >= mostRecorded) return;
  if (outputs_.recentLog() != nullptr) outputs_.firstLog().remember(keyOf(command), std::to_string(status));
  counts_[command]++;
}

void Children::logBegins() {
  wantsSave_ = false;
  if (!running_.empty() && !isDetached_ && !hasRunningChild()) running_.clear();
  if (!running_.empty()) outputs_.recentLog()->remember(startedKey, running_);
}

std::optional<std::string> Children::startedSince(long save, const std::string &command) const {
  return outputs_.recallSince(save, startedKey, command);
}

} // namespace hpdl::checkpoint
