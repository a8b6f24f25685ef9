#include "io/Stdio.h"

#include "io/CoveredCall.h"
#include "io/Descriptors.h"
#include "io/Detour.h"
#include "io/Diversion.h"
#include "io/LargeReads.h"
#include "io/OpenedFiles.h"
#include "io/Places.h"
#include "io/Watcher.h"
#include "platform/StreamBuffer.h"
#include "platform/StreamTables.h"

#include <cstdlib>
#include <cstring>
#include <cwchar>
#include <fcntl.h>
#include <stdio_ext.h>
#include <sys/stat.h>
#include <unistd.h>

extern "C" int checkedVasprintf(char **, int, const char *, std::va_list) asm("__vasprintf_chk");

namespace hpdl::io {
namespace {

using platform::descriptorOf, platform::libcOperations;

[[gnu::init_priority(101)]] std::vector<FILE *> memoryStreams;
/// From fmemopen.
[[gnu::init_priority(101)]] std::vector<FILE *> bufferStreams;

/// MPI's threads never use the program's streams, and locks would make each character cost five times as
/// much.
std::atomic<bool> skipsLocks = false;

FILE *withoutLocks(FILE *stream) {
  if (skipsLocks) platform::StreamBuffer(stream).setLocksForCharacters(false);
  return stream;
}

ssize_t readStream(FILE *stream, void *buffer, ssize_t size) {
  Call call{"a read from a stream", role()};
  const int fd = descriptorOf(stream);
  if (!handled(call, fd)) {
    fetch(buffer, size); // stdio may hand the program's buffer straight to the kernel.
    return descriptor(fd).hasGivenBack ? takeBack(fd, buffer, size)
                                       : libcOperations.read(stream, buffer, size);
  }
  // A prompt appears before the wait for its answer, as it does on a terminal.
  if (stream == stdin && descriptor(descriptorOf(stdout)).kind == Descriptor::Console) std::fflush(stdout);
  return readFrom(call, fd, buffer, size);
}

/// Standard output stays line-buffered for so many more lines. It stays so for good at 0.
int linesLeft = 0;

void countLine() {
  if (linesLeft == 0) return;
  if (--linesLeft == 0) std::setvbuf(stdout, nullptr, _IOFBF, 0);
}

ssize_t writeStream(FILE *stream, const void *buffer, ssize_t size) {
  const int fd = descriptorOf(stream);
  if (divert(fd, buffer, size)) return size;
  Call call{"a write to a stream", role()};
  if (fd == STDERR_FILENO) routed(call, {PathUse::WriteErrors});
  if (!handled(call, fd)) {
    fetch(buffer, size);
    announceWrite(call, fd, here, size);
    return opened::noteWrite(call, fd, libcOperations.write(stream, buffer, size));
  }
  if (stream == stdout && (call.role == Role::Replicated || context() == Context::Alone)) countLine();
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

template <class Read>
std::size_t readItems(Call call, void *buffer, std::size_t size, std::size_t count, Read read) {
  std::size_t bytes = 0;
  if (call.role != Role::Replicated || __builtin_mul_overflow(size, count, &bytes) || bytes == 0)
    return read(buffer, size, count);
  const std::size_t done = readInPieces(buffer, bytes, [&](void *to, std::size_t piece, std::size_t) {
    return static_cast<ssize_t>(read(to, 1, piece));
  });
  return done == bytes ? count : done / size;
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
  routed(call, {PathUse::Open, AT_FDCWD, &path, flagsOf(mode)});
  correctProcessIn(path);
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
  return withoutLocks(stream);
}

} // namespace

bool anyMemoryStream() { return !memoryStreams.empty(); }

Places placesInMemoryStreams() {
  Places places;
  for (const auto *streams : {&memoryStreams, &bufferStreams})
    for (FILE *stream : *streams) places[stream] = std::ftell(stream);
  return places;
}

void redirectTableOf(FILE *stream) {
  if (!platform::replaceOperations(
          stream, {readStream, writeStream, seekStream, closeStream, describeStream, syncStream}))
    fail({}, "cannot redirect stdio: mprotect was refused");
}

void skipLocks() {
  skipsLocks = true;
  for (FILE *stream : {stdin, stdout}) withoutLocks(stream);
}

void restoreLocks() {
  if (skipsLocks.exchange(false))
    platform::StreamBuffer::forEach(
        [](platform::StreamBuffer stream) { stream.setLocksForCharacters(true); });
}

void bufferStandardOutput() {
  const bool isChosen = __flbf(stdout) != 0;
  // Some launchers give the ranks a pipe, where progress lines would wait for a full buffer.
  static char buffer[BUFSIZ];
  std::setvbuf(stdout, buffer, _IOLBF, sizeof buffer);
  // Each line costs a system call, which the serial program pays only on a terminal.
  linesLeft = isChosen || isatty(STDOUT_FILENO) ? 0 : 4096;
  share(bytesOf(&linesLeft));
}

HPDL_INTERPOSE(int, setvbuf, (FILE * stream, char *buffer, int mode, size_t size)) {
  if (stream == stdout) linesLeft = 0;
  return original()(stream, buffer, mode, size);
}
HPDL_INTERPOSE(void, setlinebuf, (FILE * stream)) { std::setvbuf(stream, nullptr, _IOLBF, 0); }
HPDL_INTERPOSE(void, setbuffer, (FILE * stream, char *buffer, size_t size)) {
  std::setvbuf(stream, buffer, buffer ? _IOFBF : _IONBF, size);
}
HPDL_INTERPOSE(void, setbuf, (FILE * stream, char *buffer)) { setbuffer(stream, buffer, BUFSIZ); }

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
  return withoutLocks(stream);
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

// From glibc 2.37 on, dprintf goes through no stream.
HPDL_INTERPOSE(int, __vdprintf_chk, (int fd, int checks, const char *format, std::va_list arguments)) {
  if (HPDL_CALL.role == Role::Private) return original()(fd, checks, format, arguments);
  char *text = nullptr;
  const int size = checkedVasprintf(&text, checks, format, arguments);
  if (size < 0) return -1;
  ssize_t done = 0, count = 0;
  while (done < size && (count = write(fd, text + done, size - done)) >= 0) done += count;
  std::free(text);
  return count < 0 ? -1 : size;
}
HPDL_INTERPOSE(int, vdprintf, (int fd, const char *format, std::va_list arguments)) {
  if (HPDL_CALL.role == Role::Private) return original()(fd, format, arguments);
  return interposed___vdprintf_chk::replacement(fd, 0, format, arguments);
}
HPDL_INTERPOSE(int, __dprintf_chk, (int fd, int checks, const char *format, ...)) {
  std::va_list arguments;
  va_start(arguments, format);
  const int size = interposed___vdprintf_chk::replacement(fd, checks, format, arguments);
  va_end(arguments);
  return size;
}
HPDL_INTERPOSE(int, dprintf, (int fd, const char *format, ...)) {
  std::va_list arguments;
  va_start(arguments, format);
  const int size = interposed_vdprintf::replacement(fd, format, arguments);
  va_end(arguments);
  return size;
}

// Nor do these, in any version.
HPDL_INTERPOSE(void, herror, (const char *prefix)) {
  once(HPDL_CALL, [&] { return original()(prefix), 0; });
}
HPDL_INTERPOSE(void, psiginfo, (const void *info, const char *prefix)) {
  once(HPDL_CALL, [&] { return original()(info, prefix), 0; });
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

HPDL_INTERPOSE(FILE *, fmemopen, (void *buffer, size_t size, const char *mode)) {
  FILE *stream = original()(buffer, size, mode);
  if (stream && watcher != nullptr && HPDL_CALL.role == Role::Replicated) {
    const ContextScope scope(Context::Runtime);
    bufferStreams.push_back(stream);
  }
  return stream;
}

HPDL_INTERPOSE(long, ftell, (FILE * stream)) {
  if (detour != nullptr) routed(HPDL_CALL, {PathUse::Measure, descriptorOf(stream)});
  return original()(stream);
}
HPDL_ALIAS(ftello, ftell);
HPDL_ALIAS(ftello64, ftell);

HPDL_INTERPOSE(int, fflush, (FILE * stream)) {
  if (detour != nullptr && (stream == nullptr || stream == stdout))
    routed(HPDL_CALL, {stream == nullptr ? PathUse::FlushAll : PathUse::FlushOutput});
  return original()(stream);
}

HPDL_INTERPOSE(int, fclose, (FILE * stream)) {
  // An iteration or a `single` may close one too, and its place must not be asked for then.
  if (context() == Context::Replicated || context() == Context::Apart) std::erase(bufferStreams, stream);
  if (context() == Context::Replicated) std::erase(memoryStreams, stream);
  return original()(stream);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists.

#define HPDL_READ_ITEMS(name)                                                                                \
  HPDL_INTERPOSE(size_t, name, (void *buffer, size_t size, size_t count, FILE *file)) {                      \
    return readItems(HPDL_CALL, buffer, size, count,                                                         \
                     [&](auto... items) { return original()(items..., file); });                             \
  }                                                                                                          \
  HPDL_INTERPOSE(size_t, __##name##_chk,                                                                     \
                 (void *buffer, size_t room, size_t size, size_t count, FILE *file)) {                       \
    if (size != 0 && count > room / size) return original()(buffer, room, size, count, file);                \
    return interposed_##name::replacement(buffer, size, count, file);                                        \
  }
HPDL_READ_ITEMS(fread)
HPDL_READ_ITEMS(fread_unlocked)

HPDL_ALIAS(fopen64, fopen);
HPDL_ALIAS(freopen64, freopen);
HPDL_ALIAS(tmpfile64, tmpfile);

} // namespace hpdl::io
// NOLINTEND(bugprone-macro-parentheses)
