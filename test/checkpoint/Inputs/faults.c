/* Preloaded, this stands in for a shared file system. The environment orders its faults:
   FAULT=close, FAULT=full   a draft cannot be closed, or written
   FAULT=sync                log.txt cannot be synced
   FAULT=locks               there are no locks, as on Lustre without `flock`
   DRAFTS=FILE               lists the name of each draft that is published */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static int fails(const char *fault, int fd, const char *name) {
  char link[32], path[4096] = "";
  if (!getenv("FAULT") || strcmp(getenv("FAULT"), fault) != 0) return 0;
  sprintf(link, "/proc/self/fd/%d", fd);
  return ((__typeof__(&readlink))dlsym(dlopen("libc.so.6", RTLD_NOW), "readlink"))(link, path, sizeof path - 1) > 0 &&
         strstr(path, name);
}

int close(int fd) {
  const int failing = fails("close", fd, "/saving-"), result = NEXT(close)(fd);
  return failing ? (errno = EDQUOT, -1) : result;
}

ssize_t pwrite(int fd, const void *from, size_t size, off_t offset) {
  return fails("full", fd, "/saving-") ? (errno = ENOSPC, -1) : NEXT(pwrite)(fd, from, size, offset);
}

int fsync(int fd) { return fails("sync", fd, "/log.txt") ? (errno = EIO, -1) : NEXT(fsync)(fd); }

int fcntl(int fd, int command, ...) {
  va_list rest;
  va_start(rest, command);
  void *argument = va_arg(rest, void *);
  va_end(rest);
  if (command == F_SETLK && fails("locks", fd, "/lock")) return errno = ENOSYS, -1;
  return NEXT(fcntl)(fd, command, argument);
}

int rename(const char *from, const char *to) {
  if (strstr(from, "/saving")) {
    FILE *list = getenv("DRAFTS") ? fopen(getenv("DRAFTS"), "a") : NULL;
    if (list) fprintf(list, "%s\n", from), fclose(list);
  }
  return NEXT(rename)(from, to);
}
