#include "platform/FileSystems.h"

#include <algorithm>
#include <cerrno>
#include <fcntl.h>
#include <string>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

namespace hpdl::platform {

bool isCoherent(int fd) {
  // A local disk is not among them, since its host may be the others' NFS server.
  constexpr long lustre = 0x0BD00BD0, gpfs = 0x47504653, ceph = 0x00C36400, tmpfs = 0x01021994;
  constexpr long coherent[] = {lustre, gpfs, ceph, tmpfs};
  struct stat file{};
  struct statfs system{};
  return fstat(fd, &file) != 0 || !S_ISREG(file.st_mode) ||
         (fstatfs(fd, &system) == 0 && std::ranges::count(coherent, system.f_type) > 0);
}

bool writeBack(int fd) { return fdatasync(fd) == 0 || errno == EINVAL || errno == EROFS; }

// The cache belongs to the file, so opening it again serves the old descriptor too.
void revalidate(int fd) {
  const std::string link = "/proc/self/fd/" + std::to_string(fd);
  const int again = open(link.c_str(), (fcntl(fd, F_GETFL) & O_ACCMODE) | O_CLOEXEC);
  // To close any descriptor of a file drops the locks that the process has on it.
  struct flock lock{};
  lock.l_type = F_WRLCK;
  if (again >= 0 &&
      (fcntl(again, F_OFD_GETLK, &lock) != 0 || lock.l_type == F_UNLCK || lock.l_pid != getpid()))
    close(again);
}

} // namespace hpdl::platform
