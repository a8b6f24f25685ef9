#include "memory/Startup.h"

#include "memory/Faults.h"
#include "memory/Pages.h"
#include "memory/Sanitizer.h"

#include <cstdlib>
#include <fcntl.h>
#include <fstream>
#include <string>
#include <string_view>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <vector>

namespace hpdl::memory {
namespace {

Abilities agreed;
long threadsBeforeMpi = 0, threadsOfMpi = 0;

/// The folder has a link for each thread, besides the usual two.
long threadCount() {
  const ContextScope scope(Context::Runtime);
  struct stat folder{};
  return stat("/proc/self/task", &folder) == 0 ? static_cast<long>(folder.st_nlink) - 2 : 0;
}

bool underDebugger() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;)
    if (word == "TracerPid:") return status >> word && word != "0";
  return false;
}

bool underValgrind() {
  const char *preloaded = std::getenv("LD_PRELOAD");
  return preloaded && std::string_view(preloaded).find("vgpreload") != std::string_view::npos;
}

/// A hardened kernel does not let /proc/self/mem past a page's protection, which peek and poke need.
bool canReachProtectedPages() {
  void *page = mmap(nullptr, pageSize(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  const int file = open("/proc/self/mem", O_RDWR | O_CLOEXEC);
  const bool reached = pwrite(file, "", 1, reinterpret_cast<off_t>(page)) == 1;
  close(file);
  munmap(page, pageSize());
  return reached;
}

bool wantsLazyClosing() {
  const char *setting = std::getenv("HPDL_CLOSE");
  const std::string choice = setting && *setting ? setting : "lazy";
  if (choice != "lazy" && choice != "eager")
    fail({}, "HPDL_CLOSE is '" + choice + "'; it must be 'lazy' or 'eager'");
  return choice == "lazy";
}

} // namespace

void prepare() {
  followSanitizer();
  threadsBeforeMpi = threadCount();
}

void start(Communicator &comm) {
  threadsOfMpi = threadCount() - threadsBeforeMpi;
  // These tools report every fault as the program's own.
  const bool mayFault = !underSanitizer() && !underValgrind() && !underDebugger();
  if (mayFault) catchFaults();

  const Abilities mine{!underSanitizer(), wantsLazyClosing() && mayFault && canReachProtectedPages()};
  agreed = mine;
  for (const Abilities &other : comm.fromAll(mine)) {
    agreed.ownPages &= other.ownPages;
    agreed.protection &= other.protection;
  }
}

const Abilities &abilities() { return agreed; }

bool canProtect() { return agreed.protection; }

bool programHasThreads() { return threadCount() != threadsOfMpi + 1; }

} // namespace hpdl::memory
