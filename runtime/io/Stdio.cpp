#include "io/Stdio.h"

#include "io/Calls.h"
#include "io/Descriptors.h"
#include "io/Diversion.h"
#include "io/OpenedFiles.h"
#include "memory/Pages.h"
#include "process/Objects.h"

#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

// glibc exports the functions in the table.
extern "C" {
ssize_t _IO_file_read(FILE *, void *, ssize_t);
ssize_t _IO_file_write(FILE *, const void *, ssize_t);
off_t _IO_file_seek(FILE *, off_t, int);
int _IO_file_close(FILE *);
int _IO_file_stat(FILE *, void *);
int _IO_file_sync(FILE *);
extern void *_IO_wfile_jumps[];
}

namespace hpdl::serial {
namespace {

ssize_t readStream(FILE *stream, void *buffer, ssize_t size) {
  Call call{"a read from a stream", role()};
  if (!handled(call, stream->_fileno)) return _IO_file_read(stream, buffer, size);
  // A prompt appears before the wait for its answer, as it does on a terminal.
  if (stream == stdin && descriptor(stdout->_fileno).kind == Descriptor::Console) std::fflush(stdout);
  return readFrom(call, stream->_fileno, buffer, size);
}

ssize_t writeStream(FILE *stream, const void *buffer, ssize_t size) {
  if (divert(stream->_fileno, buffer, size)) return size;
  Call call{"a write to a stream", role()};
  if (!handled(call, stream->_fileno))
    return opened::noteWrite(call, stream->_fileno, _IO_file_write(stream, buffer, size));
  ssize_t done = 0;
  while (done < size) {
    ssize_t count = writeTo(call, stream->_fileno, static_cast<const char *>(buffer) + done, size - done);
    if (count < 0) {
      stream->_flags |= _IO_ERR_SEEN;
      break;
    }
    done += count;
  }
  if (stream->_offset >= 0) stream->_offset += done;
  return done;
}

off_t seekStream(FILE *stream, off_t offset, int whence) {
  Call call{"a seek in a stream", role()};
  return handled(call, stream->_fileno) ? seekIn(call, stream->_fileno, offset, whence)
                                        : _IO_file_seek(stream, offset, whence);
}

int closeStream(FILE *stream) {
  Call call{"fclose", role()};
  return handled(call, stream->_fileno) ? closeDescriptor(call, stream->_fileno) : _IO_file_close(stream);
}

/// stdio asks in order to size its buffer, which must fill at the same moment on every rank, and to seek from
/// the end. Told that this is no regular file, it leaves that to seekStream.
int describeStream(FILE *stream, void *status) {
  if (descriptor(stream->_fileno).kind == Descriptor::Own) return _IO_file_stat(stream, status);
  struct stat answer{};
  answer.st_mode = S_IFIFO;
  answer.st_blksize = 4096;
  *static_cast<struct stat *>(status) = answer;
  return 0;
}

int syncStream(FILE *stream) {
  int result = _IO_file_sync(stream);
  return role() == Role::Replicated && takeLateError(stream->_fileno) ? EOF : result;
}

template <class Function> std::pair<void *, void *> swapping(Function *old, Function *replacement) {
  return {reinterpret_cast<void *>(old), reinterpret_cast<void *>(replacement)};
}

void overwrite(void **slot, void *value) {
  auto page = reinterpret_cast<std::uintptr_t>(slot) & -memory::pageSize();
  auto protect = [&](int access) {
    return mprotect(reinterpret_cast<void *>(page), memory::pageSize(), access);
  };
  if (protect(PROT_READ | PROT_WRITE) != 0) fail({}, "cannot redirect stdio: mprotect was refused");
  *slot = value;
  for (const LoadedObject &object : loadedObjects())
    if (object.sealedStart < page + memory::pageSize() && page + memory::pageSize() <= object.sealedEnd)
      protect(PROT_READ);
}

/// Entries are known by their values, so nothing depends on their order.
void redirect(void **table) {
  constexpr int entries = 21;
  const std::pair<void *, void *> swaps[] = {
      swapping(_IO_file_read, readStream),     swapping(_IO_file_write, writeStream),
      swapping(_IO_file_seek, seekStream),     swapping(_IO_file_close, closeStream),
      swapping(_IO_file_stat, describeStream), swapping(_IO_file_sync, syncStream)};
  bool writes = false;
  for (void *&slot : std::span(table, entries)) {
    for (auto [old, replacement] : swaps)
      if (slot == old) overwrite(&slot, replacement);
    writes |= slot == reinterpret_cast<void *>(writeStream);
  }
  if (!writes) fail({}, "cannot redirect stdio: this C library is not laid out as glibc is");
}

bool writesOnly(const char *mode) { return mode[0] != 'r' && !std::strchr(mode, '+'); }

int flagsOf(const char *mode) {
  const int access = writesOnly(mode) ? O_WRONLY : std::strchr(mode, '+') ? O_RDWR : O_RDONLY;
  return access | (mode[0] == 'r' ? 0 : O_CREAT) | (mode[0] == 'w' ? O_TRUNC : 0);
}

std::string without(char letter, const char *mode) {
  std::string text = mode;
  if (std::size_t at = text.find(letter); at < text.find(',')) text.erase(at, 1);
  return text;
}

/// `make` is fopen or freopen. A mode's `x` is not for /dev/null, and `m` would select another table.
template <class Make> FILE *openStream(Call call, const char *path, const char *mode, Make make) {
  announceOpening(call, AT_FDCWD, path, flagsOf(mode));
  const char *given = path;
  if (opensAlone(call, path, writesOnly(mode)))
    return make(path, path == given ? mode : without('x', mode).c_str());
  fetch(path);
  std::string plainMode = without('m', mode);
  FILE *stream = nullptr;
  bool opened = once(call, [&] { return (stream = make(path, plainMode.c_str())) != nullptr; });
  KeepErrno error;
  ContextScope scope(Context::Runtime);
  if (!isRoot()) stream = make(opened ? "/dev/null" : "", without('x', plainMode.c_str()).c_str());
  if (!opened) return nullptr;
  adopt(stream ? fileno(stream) : -1, AT_FDCWD, path);
  return stream;
}

} // namespace

void redirectTableOf(FILE *stream) {
  redirect(*reinterpret_cast<void ***>(stream + 1));
  redirect(_IO_wfile_jumps);
}

HPDL_COVER(FILE *, fopen, (const char *path, const char *mode)) {
  return openStream(HPDL_CALL, path, mode, original());
}

HPDL_COVER(FILE *, freopen, (const char *path, const char *mode, FILE *stream)) {
  Call call = HPDL_CALL;
  if (call.role != Role::Private) {
    std::fflush(stream);
    forget(stream->_fileno);
  }
  return openStream(call, path, mode,
                    [&](const char *name, const char *how) { return original()(name, how, stream); });
}

HPDL_COVER(FILE *, fdopen, (int fd, const char *mode)) {
  Call call = HPDL_CALL;
  if (call.role != Role::Replicated || !handled(call, fd)) return original()(fd, mode);
  FILE *stream = nullptr;
  std::string plainMode = without('m', mode);
  if (!once(call, [&] { return (stream = original()(fd, plainMode.c_str())) != nullptr; })) return nullptr;
  ContextScope scope(Context::Runtime);
  descriptor(fd).appends |= mode[0] == 'a';
  if (!stream) stream = original()(fd, plainMode.c_str());
  if (!stream) fail({}, "fdopen failed on rank " + std::to_string(communicator().rank()) + " only");
  return stream;
}

/// The file has a name for a moment, so that the other ranks can open it too.
HPDL_COVER(FILE *, tmpfile, ()) {
  if (HPDL_CALL.role != Role::Replicated) return original()();
  char path[] = P_tmpdir "/tmpfXXXXXX";
  int fd = mkstemp(path);
  if (fd < 0) return nullptr;
  unlink(path);
  return fdopen(fd, "w+b");
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists.

// These may hand the program's buffer straight to the kernel.
#define HPDL_BLOCK(name, parameters, arguments)                                                              \
  HPDL_COVER(size_t, name, parameters) {                                                                     \
    fetch(buffer, size *count);                                                                              \
    return original() arguments;                                                                             \
  }

// clang-format off
HPDL_BLOCK(fwrite, (const void *buffer, size_t size, size_t count, FILE *file), (buffer, size, count, file))
HPDL_BLOCK(fwrite_unlocked, (const void *buffer, size_t size, size_t count, FILE *file), (buffer, size, count, file))
HPDL_BLOCK(fread, (void *buffer, size_t size, size_t count, FILE *file), (buffer, size, count, file))
HPDL_BLOCK(fread_unlocked, (void *buffer, size_t size, size_t count, FILE *file), (buffer, size, count, file))
HPDL_BLOCK(__fread_chk, (void *buffer, size_t room, size_t size, size_t count, FILE *file),
           (buffer, room, size, count, file))
HPDL_BLOCK(__fread_unlocked_chk, (void *buffer, size_t room, size_t size, size_t count, FILE *file),
           (buffer, room, size, count, file))
// clang-format on

HPDL_ALIAS(fopen64, fopen);
HPDL_ALIAS(freopen64, freopen);
HPDL_ALIAS(tmpfile64, tmpfile);

} // namespace hpdl::serial
// NOLINTEND(bugprone-macro-parentheses)
