// Logs each long read of another process. With FORBID set, the system seems to allow none.
#define _GNU_SOURCE
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

ssize_t process_vm_readv(pid_t process, const struct iovec *to, unsigned long toCount, const struct iovec *from,
                         unsigned long fromCount, unsigned long flags) {
  if (getenv("FORBID")) {
    errno = EPERM;
    return -1;
  }
  const long bytes = syscall(SYS_process_vm_readv, process, to, toCount, from, fromCount, flags);
  if (bytes > 100000) dprintf(2, "read directly\n");
  return bytes;
}
