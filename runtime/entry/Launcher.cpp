#include "entry/Launcher.h"

#include "base/Context.h"
#include "io/Descriptors.h"
#include "platform/Objects.h"
#include "platform/Process.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <fcntl.h>
#include <fstream>
#include <map>
#include <stdio_ext.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <thread>
#include <unistd.h>
#include <utility>

namespace hpdl::job {
namespace {

using Settings = std::map<std::string, std::string, std::less<>>;

// mpirun comes first, since under Slurm its daemons are a step of their own. SLURM_NTASKS is no sign of a
// launcher: a batch script has it too.
constexpr std::string_view openMpi = "OMPI_COMM_WORLD_SIZE", pmi = "PMI_SIZE", srun = "SLURM_STEP_NUM_TASKS";
constexpr std::string_view sizeNames[] = {openMpi, pmi, srun};

/// Whatever the launcher, MPI has to learn the rank from somewhere.
bool namesRank(std::string_view name) {
  constexpr std::string_view starts[] = {"PMI", "MPI", "OMPI_", "I_MPI_", "MV2_"};
  return name == "PMI_ID" || name == "PALS_RANKID" || name == "ALPS_APP_PE" ||
         (name.ends_with("_RANK") &&
          std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); }));
}

/// These lead MPI to the launcher that has started this process, and mislead it under any other.
bool namesConnection(std::string_view name) {
  constexpr std::string_view starts[] = {"OMPI_MCA_ess", "OMPI_MCA_orte_", "OMPI_MCA_pmix", "OMPI_UNIVERSE_",
                                         "PMIX_DSTORE_", "PMIX_NAMESPACE", "PMIX_SERVER_",  "PMIX_ID",
                                         "PMI_FD",       "PMI_PORT",       "PRTE_LAUNCHED"};
  return std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); });
}

template <class Wanted> Settings environment(Wanted wanted) {
  Settings found;
  for (char **entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view text = *entry, name = text.substr(0, text.find('='));
    if (name != text && wanted(name)) found.emplace(name, text.substr(name.size() + 1));
  }
  return found;
}

/// The sizes and ranks that a launcher has set for this very process. `hideLauncher` puts a space before
/// each, which leaves its value as a number and lasts until another launcher sets it.
Settings numbers() {
  Settings found =
      environment([](auto name) { return namesRank(name) || std::ranges::count(sizeNames, name); });
  std::erase_if(found, [](const auto &entry) { return entry.second[0] < '0' || entry.second[0] > '9'; });
  return found;
}

/// Whether this variable for the rank comes with one for the size.
bool hasSize(std::string_view name, const Settings &settings) {
  if (name.starts_with("OMPI_")) return settings.contains(openMpi);
  if (name == "PMIX_RANK")
    return settings.contains(openMpi) || settings.contains(pmi) || settings.contains(srun);
  return name.starts_with("PMI") && name != "PMI_ID" && settings.contains(pmi);
}

/// The process that srun has started, which may be a script around this one; 0 if there is none.
pid_t slurmTask() {
  const char *value = std::getenv("SLURM_TASK_PID");
  return value != nullptr ? std::atoi(value) : 0;
}

/// The socket through which MPICH talks to its launcher, or -1.
int pmiSocket() {
  const char *value = std::getenv("PMI_FD");
  return value != nullptr ? std::atoi(value) : -1;
}

/// The process of MPICH's own launcher that has made that socket, or 0.
pid_t hydraProcess() {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (pmiSocket() < 0 || getsockopt(pmiSocket(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) return 0;
  std::string name;
  std::ifstream("/proc/" + std::to_string(peer.pid) + "/comm") >> name;
  return name == "hydra_pmi_proxy" ? peer.pid : 0;
}

} // namespace

Launch findLaunch() {
  Settings settings = numbers();
  // Then any other launcher's variables are left over from the process that submitted the job.
  if (settings.contains(srun) && slurmTask() == platform::ownProcessId())
    std::erase_if(settings, [](const auto &entry) { return entry.first != srun; });

  Launch launch;
  const auto *size = std::ranges::find_if(sizeNames, [&](auto name) { return settings.contains(name); });
  if (size != std::end(sizeNames)) {
    const auto &[name, value] = *settings.find(*size);
    const int ranks = std::atoi(value.c_str());
    // srun sets PMI_SIZE too, for --mpi=pmi2.
    const bool bySrun = name == srun || (name == pmi && settings.contains(srun) && hydraProcess() == 0);
    launch = {ranks, true, bySrun, ranks > 1 ? name + '=' + value : ""};
  }
  if (launch.ranks != 1) return launch;
  for (const auto &[name, value] : settings) {
    const bool isRank = namesRank(name), hasOthers = std::atoi(value.c_str()) > (isRank ? 0 : 1);
    if (hasOthers || (isRank && !hasSize(name, settings))) launch.ranks = 0;
    if (hasOthers && isRank) launch.signOfOthers.assign(name).append("=").append(value);
  }
  return launch;
}

void hideLauncher() {
  const Settings settings = numbers();
  for (const auto &[name, value] : settings) setenv(name.c_str(), (' ' + value).c_str(), 1);
  if (settings.empty() || programUsesMpi()) return;
  for (const auto &[name, value] : environment(namesConnection)) unsetenv(name.c_str());
}

void clearDescriptorsOfHydra() {
  const pid_t hydra = hydraProcess();
  // A script in between may have opened some of them.
  if (hydra == 0 || hydra != getppid()) return;

  const int connection = pmiSocket();
  const std::vector<std::string> words = platform::commandLine();
  const std::array standard{platform::pathOf(0), platform::pathOf(1), platform::pathOf(2)};
  for (const int fd : platform::openDescriptors()) {
    const std::string path = platform::pathOf(fd), link = "/fd/" + std::to_string(fd);
    if (fd <= STDERR_FILENO || fd == connection) continue;
    if (!path.starts_with("pipe:") && !path.starts_with("socket:")) continue;
    // The shell's <(command) comes through the launcher too.
    if (std::ranges::any_of(words, [&](const std::string &word) { return word.ends_with(link); })) continue;
    // Hydra makes the pipes for the standard streams after the connection.
    if (path == platform::pathOf(fd, hydra) || (fd > connection && std::ranges::count(standard, path) != 0))
      close(fd);
  }
  setenv("PMI_FD", std::to_string(io::keepForRuntime(connection)).c_str(), 1);
}

namespace {

/// The bytes that have been thrown away, or 0 once the input has ended.
std::atomic<std::int64_t> drained = 0;

} // namespace

void drainInputFromSrun() {
  // Any other input may be the one that rank 0 reads, or have no end.
  struct stat status{};
  if (fstat(STDIN_FILENO, &status) != 0 || !S_ISFIFO(status.st_mode) ||
      platform::pathOf(STDIN_FILENO) != platform::pathOf(STDIN_FILENO, slurmTask()))
    return;
  // To close the pipe is not enough: Slurm keeps what it cannot deliver.
  const int input = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  std::thread([input] {
    setContext(Context::Runtime);
    std::array<char, 4096> bytes{};
    for (ssize_t count = 0; (count = read(input, bytes.data(), bytes.size())) > 0;) drained += count;
    drained = 0;
  }).detach();
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void finishDraining() {
  // The input may be a terminal, or have no end.
  constexpr int mostMilliseconds = 3000, idleMilliseconds = 300;
  std::int64_t seen = 0;
  for (int waited = 0, idle = 0; drained != 0 && waited < mostMilliseconds && idle < idleMilliseconds;
       ++waited) {
    const std::int64_t now = drained;
    idle = std::exchange(seen, now) == now ? idle + 1 : 0;
    usleep(1000);
  }
}

// Under PMI-2, Slurm leaves the other ranks running. Hydra kills them, and may report their status.
bool mustHearOfFailures() { return pmiSocket() >= 0; }

void settleOutput() {
  __fpurge(stdout);
  __fpurge(stderr);
  for (const int fd : {STDOUT_FILENO, STDERR_FILENO})
    for (int waited = 0, unread = 0; waited < 1000 && platform::pathOf(fd).starts_with("pipe:") &&
                                     ioctl(fd, FIONREAD, &unread) == 0 && unread > 0;
         ++waited)
      usleep(1000);
}

bool runsMpiItself() {
  const auto namesAny = [](std::initializer_list<const char *> symbols) {
    return std::ranges::any_of(symbols, platform::programNames);
  };
  return namesAny({"MPI_Init", "MPI_Init_thread"}) &&
         !namesAny({"hpdl_enter", "hpdl_touch", "hpdl_loop_begin", "hpdl_proxy_add", "hpdl_remote_add",
                    "hpdl_coupled_add"});
}

bool programUsesMpi() { return platform::programNamesAnyWithPrefix("MPI_"); }

} // namespace hpdl::job
