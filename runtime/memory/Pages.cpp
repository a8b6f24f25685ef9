#include "memory/Pages.h"

#include "base/Context.h"
#include "base/Failure.h"
#include "memory/LargeBlocks.h"

#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <string>
#include <sys/mman.h>
#include <unistd.h>

namespace hpdl::memory {
namespace {

[[noreturn]] void fail(const std::string &action) {
  hpdl::fail({}, "cannot " + action + ": " + std::strerror(errno) + "; run with HPDL_CLOSE=eager");
}

std::span<std::byte> padded(void *start, std::int64_t size) {
  return large::withPadding({static_cast<std::byte *>(start), static_cast<std::size_t>(size)});
}

void setAccess(void *start, std::int64_t size, int access) {
  if (size == 0) return;
  const std::span<std::byte> pages = padded(start, size);
  if (mprotect(pages.data(), pages.size(), access) != 0) fail("change the protection of an array's pages");
}

/// The kernel ignores protection on this path, as it does for a debugger.
template <class Byte, class Transfer>
void reachProtected(const void *address, Byte *buffer, std::int64_t size, Transfer transfer) {
  const ContextScope scope(Context::Runtime);
  const int file = open("/proc/self/mem", O_RDWR | O_CLOEXEC);
  for (std::int64_t done = 0; done < size;) {
    const ssize_t count = transfer(file, buffer + done, size - done, reinterpret_cast<off_t>(address) + done);
    if (count <= 0) fail("reach an array's protected pages");
    done += count;
  }
  close(file);
}

} // namespace

std::int64_t pageSize() { return getpagesize(); }

void protect(void *start, std::int64_t size) { setAccess(start, size, PROT_NONE); }

void unprotect(void *start, std::int64_t size) { setAccess(start, size, PROT_READ | PROT_WRITE); }

void discard(void *start, std::int64_t size) {
  // Locked pages cannot be given back.
  if (madvise(start, size, MADV_DONTNEED) != 0) std::memset(start, 0, size);
}

void useHugePages(void *start, std::int64_t size, bool wanted) {
  constexpr std::int64_t hugePage = std::int64_t{2} << 20;
  if (size < hugePage) return;
  const std::span<std::byte> pages = padded(start, size);
  madvise(pages.data(), pages.size(), wanted ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

void peek(const void *from, void *to, std::int64_t size) {
  reachProtected(from, static_cast<std::byte *>(to), size, pread);
}

void poke(const void *from, void *to, std::int64_t size) {
  reachProtected(to, static_cast<const std::byte *>(from), size, pwrite);
}

} // namespace hpdl::memory
