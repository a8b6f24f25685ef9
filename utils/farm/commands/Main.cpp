// hpdl-farm: its commands. The status is 1 for a failure, and 2 for a command that is not typed as it must
// be.
#include "agent/Agent.h"
#include "commands/Start.h"
#include "monitor/Monitor.h"
#include "monitor/Status.h"
#include "workspace/Tickets.h"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <span>
#include <unistd.h>

namespace hpdl::farm {
namespace {

void expectOperands(const CommandLine &line, std::size_t least, std::size_t most) {
  if (line.operands.size() < least) throw Misuse("there are too few arguments");
  if (line.operands.size() > most) throw Misuse("there are too many arguments");
}

Int ticketIn(const std::string &word) { return numberIn(word, "a ticket", 1, INT64_MAX); }

void print(std::string_view bytes, std::FILE *stream = stdout) {
  std::fwrite(bytes.data(), 1, bytes.size(), stream);
  std::fflush(stream);
}

/// The workspace has been listening since before the ticket could end.
Ticket awaitTicket(Workspace &workspace, Int id) {
  workspace.isPatient = [&](Milliseconds waited, const std::string &) {
    return waited < 15 * workspace.lease();
  };
  for (Ticket ticket;;) {
    workspace.persist([&] {
      ticket = findTicket(workspace.database(), id);
      if (!ticket.isOver()) workspace->await({}, workspace.beat());
    });
    if (ticket.isOver()) return ticket;
  }
}

int printResult(Int id, const Ticket &ticket) {
  if (ticket.state != "done")
    throw Failure("ticket " + std::to_string(id) + ", " + ticket.label + ", " +
                  (ticket.state == "failed"      ? "has failed: " + ticket.problem
                   : ticket.state == "cancelled" ? "has been cancelled"
                                                 : "is still " + ticket.state));
  if (!ticket.result.empty()) print(ticket.result + '\n');
  return 0;
}

int createCommand(const CommandLine &line) {
  expectOperands(line, 0, 0);
  std::optional<Milliseconds> lease;
  if (line.has("--lease")) lease = numberIn(line.value("--lease"), "--lease", 1, 86400) * 1s;
  Workspace::create(Address(line.workspace), lease);
  return 0;
}

int submitCommand(const CommandLine &line) {
  expectOperands(line, 1, SIZE_MAX);
  const std::string worker = line.has("--to") ? checkedName(line.value("--to"), "a worker's name") : "";
  const std::string function = checkedName(line.operands[0], "a function's name");
  Workspace workspace((Address(line.workspace)));
  if (line.has("--wait")) workspace.listen(Bell::Results);
  const Int id =
      submit(workspace.database(), worker, function, {line.operands.begin() + 1, line.operands.end()});
  if (!line.has("--wait")) {
    print(std::to_string(id) + '\n');
    return 0;
  }
  if (isatty(STDERR_FILENO) != 0 && !isServed(workspace.database(), worker, function))
    say("ticket " + std::to_string(id) + " waits for a worker " +
        (worker.empty() ? "that has " + function : worker));
  const Ticket ticket = awaitTicket(workspace, id);
  ticket.outcome.forEachPiece([](ticket::Piece::Kind kind, std::string_view text) {
    print(text, kind == ticket::Piece::Errors ? stderr : stdout);
  });
  return printResult(id, ticket);
}

int statusCommand(const CommandLine &line) {
  expectOperands(line, 0, 0);
  Workspace workspace((Address(line.workspace)));
  print(line.has("--json") ? statusJson(workspace) : statusText(workspace));
  return 0;
}

int resultCommand(const CommandLine &line) {
  expectOperands(line, 1, 1);
  const Int id = ticketIn(line.operands[0]);
  Workspace workspace((Address(line.workspace)));
  if (line.has("--wait")) workspace.listen(Bell::Results);
  return printResult(id,
                     line.has("--wait") ? awaitTicket(workspace, id) : findTicket(workspace.database(), id));
}

int logCommand(const CommandLine &line) {
  expectOperands(line, 1, 1);
  const Int id = ticketIn(line.operands[0]);
  const Ticket ticket = findTicket(Workspace(Address(line.workspace)).database(), id);
  const std::string whole = ticket.outcome.output + ticket.outcome.errors,
                    &log = whole.empty() ? ticket.log : whole;
  print(isatty(STDOUT_FILENO) != 0 ? printableLines(log) : log);
  return 0;
}

template <Int change(Database &, std::optional<Int>)> int changeCommand(const CommandLine &line) {
  expectOperands(line, line.has("--all") ? 0 : 1, line.has("--all") ? 0 : SIZE_MAX);
  std::vector<std::optional<Int>> tickets(line.has("--all") ? 1 : 0);
  for (const std::string &word : line.operands) tickets.emplace_back(ticketIn(word));
  Workspace workspace((Address(line.workspace)));
  for (const std::optional<Int> id : tickets) change(workspace.database(), id);
  return 0;
}

int stopCommand(const CommandLine &line) {
  expectOperands(line, 0, 1);
  const std::string name = line.operands.empty() ? "" : checkedName(line.operands[0], "a worker's name");
  if (dismiss(Workspace(Address(line.workspace)).database(), name) == 0 && !name.empty())
    throw Failure("there is no worker " + name);
  return 0;
}

int monitorCommand(const CommandLine &line) {
  expectOperands(line, 0, 0);
  const Int port = line.has("--port") ? numberIn(line.value("--port"), "--port", 0, 65535) : 0;
  monitor(Address(line.workspace), static_cast<int>(port));
  return 0;
}

template <auto be> int helpProgram(const CommandLine &line) {
  expectOperands(line, 3, 3);
  be(line.workspace,
     {.name = "program-" + hostName() + '-' + std::to_string(getppid()),
      .build = line.operands[1],
      .run = line.operands[0]},
     line.operands[2]);
  return 0;
}

struct Command {
  std::string_view name, usage;
  /// Empty for those that only the runtime gives.
  std::string_view purpose;
  int (*run)(const CommandLine &);
};

constexpr Command commands[] = {
    {"create", "WORKSPACE [--lease SECONDS]", "Makes a workspace.", createCommand},
    {"work", "WORKSPACE [--name NAME] -- PROGRAM...", "Serves tickets until it is stopped.", work},
    {"start", "WORKSPACE (--local N | --hosts LIST | --slurm N | --pbs N) [--with OPTION]... -- PROGRAM...",
     "Starts workers that outlive the shell. OPTION is for ssh, sbatch or qsub.", start},
    {"submit", "WORKSPACE [--to NAME] [--wait] FUNCTION [ARGUMENT]...",
     "Adds a ticket and prints its number; or waits, and prints its output and its result.", submitCommand},
    {"status", "WORKSPACE [--json]", "Shows the tickets and the workers.", statusCommand},
    {"result", "WORKSPACE [--wait] TICKET", "Prints what a call has returned.", resultCommand},
    {"log", "WORKSPACE TICKET", "Prints what a call has printed.", logCommand},
    {"retry", "WORKSPACE (TICKET... | --all)", "Queues failed or cancelled tickets again.",
     changeCommand<retry>},
    {"cancel", "WORKSPACE (TICKET... | --all)", "Cancels queued or running tickets.", changeCommand<cancel>},
    {"stop", "WORKSPACE [NAME]", "Dismisses one worker, or all, after the ticket in hand.", stopCommand},
    {"monitor", "WORKSPACE [--port N]", "Serves a page that shows and controls the farm.", monitorCommand},
    {"agent", "WORKSPACE RUN BUILD PROGRAM", "", helpProgram<beAgent>},
    {"assist", "WORKSPACE RUN BUILD PROGRAM", "", helpProgram<beAssistant>},
};

std::string usageOf(const Command &command) {
  return "hpdl-farm " + std::string(command.name) + ' ' + std::string(command.usage) + '\n';
}

std::string help() {
  std::string text = "A WORKSPACE is a folder, a postgresql:// URL, or - for the value of HPDL_FARM.\n\n";
  for (const Command &command : commands)
    if (!command.purpose.empty()) text += usageOf(command) + "    " + std::string(command.purpose) + '\n';
  return text;
}

int runCommand(const Words &words) {
  const auto *command = std::ranges::find(commands, words.empty() ? "" : words[0], &Command::name);
  const bool isKnown = command != std::end(commands);
  if (words.size() == (isKnown ? 2U : 1U) && (words.back() == "--help" || words.back() == "-h")) {
    print(isKnown ? usageOf(*command) + "    " + std::string(command->purpose) + '\n' : help());
    return 0;
  }
  try {
    if (!isKnown) throw Misuse(words.empty() ? "the command is missing" : "there is no such command");
    return command->run(CommandLine(command->usage, {words.begin() + 1, words.end()}));
  } catch (const Misuse &misuse) {
    say(misuse.what());
    print(isKnown ? "usage: " + usageOf(*command) : help(), stderr);
    return 2;
  } catch (const std::exception &failure) {
    say(failure.what());
    return 1;
  }
}

} // namespace
} // namespace hpdl::farm

int main(int count, char **arguments) {
  const hpdl::farm::Words words(arguments + 1, arguments + count);
  // Every user can read the command line of a process.
  for (char *word : std::span(arguments + 1, arguments + count))
    if (char *rest = std::strstr(word, "://")) std::memset(rest + 3, '*', std::strlen(rest + 3));
  std::signal(SIGPIPE, SIG_IGN);
  // The program that has started an agent may ignore it, and then no child could be waited for.
  std::signal(SIGCHLD, SIG_DFL);
  return hpdl::farm::runCommand(words);
}
