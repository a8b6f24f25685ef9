#include "io/Stdio.h"

#include "io/CoveredCall.h"
#include "io/Descriptors.h"
#include "io/Diversion.h"
#include "io/OpenedFiles.h"
#include "platform/StreamTables.h"

#include <cstdlib>
#include <cstring>
#include <cwchar>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace hpdl::io {
namespace {

using platform::descriptorOf, platform::libcOperations;

[[gnu::init_priority(101)]] std::vector<FILE *> memoryStreams;

ssize_t readStream(FILE *stream, void *buffer, ssize_t size) {
  Call call{"a read from a stream", role()};
  const int fd = descriptorOf(stream);
  if (!handled(call, fd))
    return descriptor(fd).hasGivenBack ? takeBack(fd, buffer, size)
                                       : libcOperations.read(stream, buffer, size);
  // A prompt appears before the wait for its answer, as it does on a terminal.
  if (stream == stdin && descriptor(descriptorOf(stdout)).kind == Descriptor::Console) std::fflush(stdout);
  return readFrom(call, fd, buffer, size);
}

ssize_t writeStream(FILE *stream, const void *buffer, ssize_t size) {
  const int fd = descriptorOf(stream);
  if (divert(fd, buffer, size)) return size;
  Call call{"a write to a stream", role()};
  if (!handled(call, fd)) return opened::noteWrite(call, fd, libcOperations.write(stream, buffer, size));
  ssize_t done = 0, count = 0;
  while (done < size &&
         (count = writeTo(call, fd, static_cast<const char *>(buffer) + done, size - done)) >= 0)
    done += count;
  platform::recordWrite(stream, done, count < 0);
  return done;
}

off_t seekStream(FILE *stream, off_t offset, int whence) {
  Call call{"a seek in a stream", role()};
  return handled(call, descriptorOf(stream)) ? seekIn(call, descriptorOf(stream), offset, whence)
                                             : libcOperations.seek(stream, offset, whence);
}

int closeStream(FILE *stream) {
  Call call{"fclose", role()};
  const int fd = descriptorOf(stream);
  if (handled(call, fd)) return closeDescriptor(call, fd);
  if (descriptor(fd).hasGivenBack) forget(fd);
  return libcOperations.close(stream);
}

/// stdio asks in order to size its buffer, which must fill at the same moment on every rank, and to seek from
/// the end. Told that this is no regular file, it leaves that to seekStream.
int describeStream(FILE *stream, void *status) {
  if (descriptor(descriptorOf(stream)).kind == Descriptor::Own)
    return libcOperations.describe(stream, status);
  struct stat answer{};
  answer.st_mode = S_IFIFO;
  answer.st_blksize = 4096;
  *static_cast<struct stat *>(status) = answer;
  return 0;
}

int syncStream(FILE *stream) {
  int result = libcOperations.sync(stream);
  return role() == Role::Replicated && takeLateError(descriptorOf(stream)) ? EOF : result;
}

bool writesOnly(const char *mode) { return mode[0] != 'r' && !std::strchr(mode, '+'); }

int flagsOf(const char *mode) {
  const int access = writesOnly(mode) ? O_WRONLY : std::strchr(mode, '+') ? O_RDWR : O_RDONLY;
  return access | (mode[0] == 'r' ? 0 : O_CREAT) | (mode[0] == 'w' ? O_TRUNC : 0) |
         (mode[0] == 'a' ? O_APPEND : 0) |
         (std::string_view(mode, std::strcspn(mode, ",")).find('x') != std::string_view::npos ? O_EXCL : 0);
}

std::string without(char letter, const char *mode) {
  std::string text = mode;
  if (std::size_t at = text.find(letter); at < text.find(',')) text.erase(at, 1);
  return text;
}

/// `make` is fopen or freopen. A mode's `x` is not for /dev/null, and `m` would select another table.
template <class Make> FILE *openStream(Call call, const char *path, const char *mode, Make make) {
  if (!announceOpening(call, AT_FDCWD, path, flagsOf(mode))) return nullptr;
  if (opensAlone(call, path)) return make(path, mode);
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

bool anyMemoryStream() { return !memoryStreams.empty(); }

void redirectTableOf(FILE *stream) {
  if (!platform::replaceOperations(
          stream, {readStream, writeStream, seekStream, closeStream, describeStream, syncStream}))
    fail({}, "cannot redirect stdio: mprotect was refused");
}

HPDL_INTERPOSE(FILE *, fopen, (const char *path, const char *mode)) {
  return openStream(HPDL_CALL, path, mode, original());
}

HPDL_INTERPOSE(FILE *, freopen, (const char *path, const char *mode, FILE *stream)) {
  Call call = HPDL_CALL;
  if (call.role != Role::Private) {
    std::fflush(stream);
    forget(descriptorOf(stream));
  }
  return openStream(call, path, mode,
                    [&](const char *name, const char *how) { return original()(name, how, stream); });
}

HPDL_INTERPOSE(FILE *, fdopen, (int fd, const char *mode)) {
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
HPDL_INTERPOSE(FILE *, tmpfile, ()) {
  if (HPDL_CALL.role != Role::Replicated) return original()();
  char path[] = P_tmpdir "/tmpfXXXXXX";
  int fd = mkstemp(path);
  if (fd < 0) return nullptr;
  unlink(path);
  return fdopen(fd, "w+b");
}

/// glibc's would write through a copy of the descriptor, which the runtime never sees being made.
HPDL_INTERPOSE(void, perror, (const char *prefix)) {
  if (HPDL_CALL.role == Role::Private || std::fwide(stderr, 0) != 0) return original()(prefix);
  const bool hasPrefix = prefix && *prefix;
  std::fprintf(stderr, "%s%s%s\n", hasPrefix ? prefix : "", hasPrefix ? ": " : "", std::strerror(errno));
}

// glibc does not list these streams with the others.
#define HPDL_MEMORY_STREAM(name)                                                                             \
  HPDL_INTERPOSE(FILE *, name, (void *text, size_t *size)) {                                                 \
    FILE *stream = original()(text, size);                                                                   \
    if (stream && HPDL_CALL.role == Role::Replicated) {                                                      \
      const ContextScope scope(Context::Runtime);                                                            \
      memoryStreams.push_back(stream);                                                                       \
    }                                                                                                        \
    return stream;                                                                                           \
  }
HPDL_MEMORY_STREAM(open_memstream)
HPDL_MEMORY_STREAM(open_wmemstream)

HPDL_INTERPOSE(int, fclose, (FILE * stream)) {
  if (context() == Context::Replicated) std::erase(memoryStreams, stream);
  return original()(stream);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists.

// These may hand the program's buffer straight to the kernel.
#define HPDL_BLOCK(name, parameters, arguments)                                                              \
  HPDL_INTERPOSE(size_t, name, parameters) {                                                                 \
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

} // namespace hpdl::io
// NOLINTEND(bugprone-macro-parentheses)
