// close_to_open SERVER MOUNT-POINT: a FUSE file system that gives no more than nfs(5) promises. This host reads a
// file from the server when it opens it, and writes its changes back when it closes or syncs it. Like Linux's NFS
// client, it writes back whole pages of a file that is also open for reading. The server refuses what is written to `over-quota`.
#define FUSE_USE_VERSION 31
#include <errno.h>
#include <fuse.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { largest = 1 << 16, page = 4096, mostFiles = 16 };
static struct File {
  char *name, bytes[largest], dirty[largest];
  off_t size;
  int fd, opened;
} files[mostFiles];
static int server;

static struct File *find(const char *path) {
  struct File *file = files;
  while (file->name && strcmp(file->name, path) != 0)
    if (++file == files + mostFiles) abort();
  if (!file->name) file->name = strdup(path);
  return file;
}

static int writeBack(const char *path, struct fuse_file_info *info) {
  struct File *file = find(path);
  for (off_t at = 0, end; at < file->size; at = end + 1) {
    for (end = at; end < file->size && file->dirty[end];) file->dirty[end++] = 0;
    if (end > at && strcmp(path, "/over-quota") == 0) return -EDQUOT;
    if (end > at && pwrite(file->fd, file->bytes + at, end - at, at) != end - at) return -EIO;
  }
  return 0;
}

static int onSync(const char *path, int dataOnly, struct fuse_file_info *info) { return writeBack(path, info); }

static int onOpen(const char *path, struct fuse_file_info *info) {
  struct File *file = find(path);
  writeBack(path, info);
  if (file->fd > 0) close(file->fd);
  file->fd = openat(server, path + 1, O_RDWR | (info->flags & (O_CREAT | O_TRUNC)), 0644);
  if (file->fd < 0) return -errno;
  memset(file->bytes, 0, largest);
  file->size = pread(file->fd, file->bytes, largest, 0);
  file->opened++;
  info->direct_io = 1;
  return 0;
}

static int onCreate(const char *path, mode_t mode, struct fuse_file_info *info) { return onOpen(path, info); }

static int onRelease(const char *path, struct fuse_file_info *info) {
  find(path)->opened--;
  return 0;
}

static int onStatus(const char *path, struct stat *status, struct fuse_file_info *info) {
  if (fstatat(server, path[1] ? path + 1 : ".", status, 0) != 0) return -errno;
  if (S_ISREG(status->st_mode) && find(path)->opened) status->st_size = find(path)->size;
  return 0;
}

static int onRead(const char *path, char *to, size_t size, off_t at, struct fuse_file_info *info) {
  const struct File *file = find(path);
  if (at >= file->size) return 0;
  if (size > file->size - at) size = file->size - at;
  memcpy(to, file->bytes + at, size);
  return size;
}

static int onWrite(const char *path, const char *from, size_t size, off_t at, struct fuse_file_info *info) {
  struct File *file = find(path);
  off_t end = at + size;
  if (end > largest) return -EFBIG;
  memcpy(file->bytes + at, from, size);
  if (end > file->size) file->size = end;
  if ((info->flags & O_ACCMODE) == O_RDWR) at -= at % page, end += -end & (page - 1);
  memset(file->dirty + at, 1, end - at);
  return size;
}

int main(int argc, char **argv) {
  static const struct fuse_operations operations = {.getattr = onStatus, .open = onOpen, .create = onCreate,
      .read = onRead, .write = onWrite, .flush = writeBack, .fsync = onSync, .release = onRelease};
  server = open(argv[1], O_RDONLY | O_DIRECTORY);
  char *words[] = {argv[0], "-s", "-oattr_timeout=0,entry_timeout=0", argv[2]};
  return fuse_main(4, words, &operations, NULL);
}
