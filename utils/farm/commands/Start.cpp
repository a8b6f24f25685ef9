#include "commands/Start.h"

#include "worker/Worker.h"

#include <filesystem>
#include <list>
#include <sstream>
#include <sys/mman.h>
#include <unistd.h>

namespace hpdl::farm {
namespace {

constexpr Int mostWorkers = 10000;
/// Tells `work` that `start` waits at the other end of its standard error, to hear whether it has joined.
constexpr const char *startedVariable = "HPDL_FARM_STARTED";
constexpr std::string_view joined{"\0joined", 7};

std::string self() { return std::filesystem::read_symlink("/proc/self/exe"); }

Words operator+(Words first, const Words &second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string quotedForShell(std::string_view word) {
  std::string text = "'";
  for (const char letter : word) text += letter == '\'' ? "'\\''" : std::string(1, letter);
  return text + '\'';
}

/// Runs hpdl-farm with these words, as if from here. The workspace may have a password, and so is in no
/// command line.
std::string scriptFor(const Address &address, const Words &words) {
  std::string script = "#!/bin/sh\ncd " + quotedForShell(std::filesystem::current_path().string()) +
                       " || exit\n" + "export HPDL_FARM=" + quotedForShell(address.secret) + '\n';
  for (const char *name : {"PATH", "LD_LIBRARY_PATH", "PGHOST", "PGPORT", "PGUSER", "PGDATABASE",
                           "PGPASSWORD", "PGPASSFILE", "PGSERVICE", "PGSERVICEFILE", "PGSSLMODE"})
    if (const char *value = std::getenv(name))
      script += "export " + (name + ('=' + quotedForShell(value))) + '\n';
  script += "exec " + quotedForShell(self());
  for (const std::string &word : words) script += ' ' + quotedForShell(word);
  return script + '\n';
}

/// Returns whether it succeeds.
bool runWithInput(const Words &command, const std::string &input) {
  const Descriptor file(memfd_create("script", MFD_CLOEXEC));
  if (!file || pwrite(file.fd(), input.data(), input.size(), 0) != std::ssize(input))
    failTo("write a script");
  Child child(command, {.streams = {file.fd(), STDOUT_FILENO, STDERR_FILENO}});
  return child.wait(Milliseconds::max()) == 0;
}

bool startHere(const Address &address, Int count, const Words &program) {
  std::list<Descriptor> listeners;
  bool isWell = true;
  const auto hearFirst = [&] {
    std::string text;
    char piece[4096];
    for (ssize_t size = 0; (size = read(listeners.front().fd(), piece, sizeof piece)) > 0;)
      text.append(piece, size);
    listeners.pop_front();
    if (isWell && !text.ends_with(joined)) std::fputs(text.c_str(), stderr);
    isWell &= text.ends_with(joined);
  };
  Int started = 0;
  for (; started < count && isWell; started++) {
    auto [listener, teller] = Descriptor::pair();
    const Child child(Words{self(), "work", "-", "--"} + program,
                      {{-1, -1, teller.fd()},
                       {{"HPDL_FARM", address.secret}, {startedVariable, "1"}},
                       Child::Options::Daemon});
    teller = Descriptor();
    listeners.push_back(std::move(listener));
    // If the first cannot start, nor can the others.
    if (started == 0 || listeners.size() > 16) hearFirst();
  }
  while (!listeners.empty()) hearFirst();
  if (isWell)
    std::printf("started %ld %s on %s\n", started, started == 1 ? "worker" : "workers", hostName().c_str());
  return isWell;
}

bool startOnHosts(const Address &address, const std::string &list, const Words &options,
                  const Words &program) {
  std::vector<std::pair<std::string, Int>> hosts;
  std::istringstream entries(list + ',');
  for (std::string entry; std::getline(entries, entry, ',');) {
    const std::size_t colon = entry.find(':'), at = entry.find('@');
    const std::string host = entry.substr(0, colon);
    if (at != std::string::npos) checkedName(host.substr(0, at), "a user");
    checkedName(host.substr(at < colon ? at + 1 : 0), "a host");
    hosts.emplace_back(host, colon == std::string::npos
                                 ? 1
                                 : numberIn(entry.substr(colon + 1), "a host's count", 1, mostWorkers));
  }
  bool isWell = true;
  for (const auto &[host, count] : hosts) {
    if (runWithInput(
            Words{"ssh"} + options + Words{"-o", "ConnectTimeout=20", host, "sh"},
            scriptFor(address, Words{"start", "-", "--local", std::to_string(count), "--"} + program)))
      continue;
    say("cannot start workers on " + host);
    isWell = false;
  }
  return isWell;
}

/// Each worker is a job of its own, so that it starts as soon as there is room for one.
bool startJobs(const Address &address, const Words &submission, Int count, const Words &program) {
  if (!address.isUrl)
    say("warning: jobs on other hosts will be refused by an SQLite workspace; use a postgresql:// one for "
        "them");
  const std::string script = scriptFor(address, Words{"work", "-", "--"} + program);
  for (Int k = 0; k < count; k++)
    if (!runWithInput(submission, script)) return false;
  return true;
}

} // namespace

int work(const CommandLine &line) {
  if (line.operands.empty()) throw Misuse("the program is missing");
  const std::string name = line.has("--name") ? checkedName(line.value("--name"), "a worker's name")
                                              : hostName() + '-' + std::to_string(getpid());
  const bool isStarted = std::getenv(startedVariable) != nullptr;
  unsetenv(startedVariable);
  const Descriptor interruption = catchEndingSignals();
  Worker worker(Address(line.workspace), {.name = name}, line.operands, interruption.fd());
  worker.start();
  if (isStarted) {
    std::fwrite(joined.data(), 1, joined.size(), stderr);
    dup2(STDOUT_FILENO, STDERR_FILENO);
  }
  worker.serve();
  return 0;
}

int start(const CommandLine &line) {
  if (line.operands.empty()) throw Misuse("the program is missing");
  if (line.has("--local") + line.has("--hosts") + line.has("--slurm") + line.has("--pbs") != 1)
    throw Misuse("give one of --local, --hosts, --slurm and --pbs");
  const Words options = line.values("--with");
  if (line.has("--local") && !options.empty())
    throw Misuse("--with is for ssh, sbatch or qsub, and not for --local");
  const auto countOf = [&](const char *option) {
    return numberIn(line.value(option), option, 1, mostWorkers);
  };
  // A fault shows now, and not in the log of a job.
  const Address address = Workspace(Address(line.workspace)).address();
  const Words &program = line.operands;
  if (program[0].find('/') != std::string::npos && !line.has("--hosts") &&
      access(program[0].c_str(), X_OK) != 0)
    failTo("run " + program[0]);
  const bool isWell =
      line.has("--local")   ? startHere(address, countOf("--local"), program)
      : line.has("--hosts") ? startOnHosts(address, line.value("--hosts"), options, program)
      : line.has("--slurm")
          ? startJobs(address, Words{"sbatch", "--job-name=hpdl-farm", "--output=hpdl-farm-%j.log"} + options,
                      countOf("--slurm"), program)
          : startJobs(address,
                      Words{"qsub", "-N", "hpdl-farm", "-S", "/bin/sh", "-j", "oe"} + options +
                          Words{"/dev/stdin"},
                      countOf("--pbs"), program);
  return isWell ? 0 : 1;
}

} // namespace hpdl::farm
