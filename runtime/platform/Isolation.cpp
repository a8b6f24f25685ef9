#include "platform/Isolation.h"

#include "platform/Process.h"

#include <csignal>
#include <fcntl.h>
#include <fstream>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

namespace hpdl::platform {
namespace {

void replaceDescriptor(int fd) {
  struct stat status{};
  const bool isRead = fstat(fd, &status) == 0 && (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) &&
                      (fcntl(fd, F_GETFL) & O_ACCMODE) != O_WRONLY;
  int own = isRead ? open(("/proc/self/fd/" + std::to_string(fd)).c_str(), O_RDONLY) : -1;
  if (own >= 0) lseek(own, lseek(fd, 0, SEEK_CUR), SEEK_SET);
  if (own < 0) own = open("/dev/null", O_RDWR);
  if (own < 0 || dup2(own, fd) < 0) _exit(1);
  close(own);
}

void protectSharedMemory() {
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    unsigned long start = 0, end = 0;
    char access[5] = "";
    if (std::sscanf(line.c_str(), "%lx-%lx %4s", &start, &end, access) == 3 && access[1] == 'w' &&
        access[3] == 's' && mprotect(reinterpret_cast<void *>(start), end - start, PROT_READ) != 0)
      _exit(1);
  }
}

} // namespace

void isolateChild(int kept) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigset_t outside;
  sigfillset(&outside);
  for (const int own : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT}) sigdelset(&outside, own);
  sigprocmask(SIG_SETMASK, &outside, nullptr);
  const rlimit none{};
  setrlimit(RLIMIT_CORE, &none);
  for (const int fd : openDescriptors())
    if (fd != kept) replaceDescriptor(fd);
  protectSharedMemory();
}

} // namespace hpdl::platform
