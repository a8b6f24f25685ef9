#include "platform/SelfTest.h"

#include "platform/Generators.h"
#include "platform/LibcHeap.h"
#include "platform/Machine.h"
#include "platform/Objects.h"
#include "platform/Process.h"
#include "platform/StreamBuffer.h"
#include "platform/StreamTables.h"

#include <cerrno>
#include <cstdlib>
#include <ext/stdio_filebuf.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <memory>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

namespace hpdl::platform {
namespace {

bool glibcIsRecent() {
  char *rest = nullptr;
  const long major = std::strtol(gnu_get_libc_version(), &rest, 10);
  return major > 2 || (major == 2 && *rest == '.' && std::strtol(rest + 1, nullptr, 10) >= 28);
}

bool procIsMounted() { return !executablePath().empty(); }

bool pagesAreLargeEnough() { return pageSize() % smallestPageSize == 0; }

bool objectsAreListed() {
  const std::optional<LoadedObject> libc = objectHolding(reinterpret_cast<void *>(&gnu_get_libc_release));
  return libc && libc->symbolNames.find("gnu_get_libc_release") != std::string_view::npos;
}

[[gnu::noinline]] bool instructionIsInContext() {
  ucontext_t state{};
  const std::optional<LoadedObject> runtime = objectHolding(reinterpret_cast<void *>(&glibcIsRecent));
  return getcontext(&state) == 0 && runtime && runtime->holds(instructionOf(&state));
}

bool stackEndIsKnown() {
  const volatile bool inside = isInACallersFrame(__builtin_frame_address(0));
  return inside || !isFirstThread();
}

bool heapIsAligned() {
  void *blocks[] = {libc::malloc(1), libc::malloc(1), libc::malloc(1)};
  std::uintptr_t bits = 0;
  for (void *block : blocks) {
    bits |= reinterpret_cast<std::uintptr_t>(block);
    libc::free(block);
  }
  return bits % libc::alignment == 0;
}

bool generatorsCanBeRestored() {
  const RandomState before = randomState();
  const auto draw = [&] {
    const std::array numbers{random(), random(), lrand48()};
    setRandomState(before);
    return numbers;
  };
  const auto first = draw();
  return draw() == first;
}

using File = std::unique_ptr<std::FILE, int (*)(std::FILE *)>;

File scratchFile() { return {fdopen(memfd_create("hpdl", MFD_CLOEXEC), "w+"), std::fclose}; }

bool tablesAreKnown() {
  const File file = scratchFile();
  return file && hasLibcOperations(file.get());
}

bool fileFieldsAreKnown() {
  const File file = scratchFile();
  if (!file) return false;
  StreamBuffer buffer(file.get());
  bool listed = false;
  StreamBuffer::forEach([&](StreamBuffer other) { listed |= other.fd() == fileno(file.get()); });
  std::fputs("abc", file.get());
  if (!listed || !buffer.hasOutput() || buffer.hasInput() || !buffer.flush() || buffer.hasOutput())
    return false;
  std::fseek(file.get(), 0, SEEK_SET);
  std::fgetc(file.get());
  std::ungetc('x', file.get());
  if (buffer.input() != "xbc") return false;
  buffer.discard();
  return std::fgetc(file.get()) == EOF && buffer.indicators() != 0;
}

bool filebufFieldsAreKnown() {
  const File file = scratchFile();
  if (!file) return false;
  __gnu_cxx::stdio_filebuf<char> filebuf(file.get(), std::ios::in | std::ios::out);
  StreamBuffer buffer(reinterpret_cast<FileBuffer *>(&filebuf));
  filebuf.sputn("abc", 3);
  if (buffer.fd() != fileno(file.get()) || !buffer.writable() || !buffer.hasOutput()) return false;
  filebuf.pubseekpos(0);
  filebuf.sbumpc();
  if (buffer.input() != "bc") return false;
  buffer.discard();
  return filebuf.sgetc() == EOF;
}

struct Assumption {
  bool (*holds)();
  const char *need;
};

/// Later trials rely on earlier ones.
constexpr Assumption assumptions[] = {
    {glibcIsRecent, "glibc 2.28 or later"},
    {procIsMounted, "/proc to be mounted"},
    {pagesAreLargeEnough, "pages of 4 KiB or more"},
    {objectsAreListed, "the loader to list the libraries and their symbols"},
    {instructionIsInContext, "a ucontext_t to hold the address of the next instruction"},
    {stackEndIsKnown, "__libc_stack_end to mark the end of the first thread's stack"},
    {heapIsAligned, "the C library's heap blocks to start at multiples of 16"},
    {generatorsCanBeRestored, "to save and restore the state of random and drand48 as glibc keeps it"},
    {tablesAreKnown, "stdio to read and write through glibc's table of functions"},
    {fileFieldsAreKnown, "a FILE to be laid out as glibc's is"},
    {filebufFieldsAreKnown, "a std::filebuf to be laid out as libstdc++'s is"},
};

} // namespace

const char *brokenAssumption() {
  const int error = errno;
  for (const Assumption &assumption : assumptions)
    if (!assumption.holds()) return assumption.need;
  errno = error;
  return nullptr;
}

} // namespace hpdl::platform
