#include "memory/Pages.h"

#include "base/Context.h"
#include "base/Failure.h"
#include "evaluate/Memory.h"
#include "memory/BlockTable.h"
#include "memory/Scratch.h"
#include "platform/Process.h"

#include <cerrno>
#include <cstring>
#include <string>
#include <sys/mman.h>

namespace hpdl::memory {
namespace {

[[noreturn]] void failTo(const std::string &action) {
  fail({}, "cannot " + action + ": " + std::strerror(errno) + "; run with HPDL_CLOSE=eager");
}

std::span<std::byte> padded(void *start, std::int64_t size) {
  return table::withPadding({static_cast<std::byte *>(start), static_cast<std::size_t>(size)});
}

void setAccess(void *start, std::int64_t size, int access) {
  if (size == 0) return;
  HPDL_ASSERT((reinterpret_cast<std::uintptr_t>(start) | size) % platform::smallestPageSize == 0);
  const std::span<std::byte> pages = padded(start, size);
  if (mprotect(pages.data(), pages.size(), access) != 0) failTo("change the protection of an array's pages");
}

} // namespace

void protect(void *start, std::int64_t size) { setAccess(start, size, PROT_NONE); }

void unprotect(void *start, std::int64_t size) { setAccess(start, size, PROT_READ | PROT_WRITE); }

void discard(void *start, std::int64_t size) {
  scratch::clear({addressOf(start), addressOf(start) + size}, [](Run pages) {
    // Locked pages cannot be given back.
    if (madvise(bytesAt(pages.begin), pages.size(), MADV_DONTNEED) != 0)
      std::memset(bytesAt(pages.begin), 0, pages.size());
  });
}

bool isResident(void *page) {
  if (scratch::holds(page)) return false;
  unsigned char flags = 0;
  return mincore(page, 1, &flags) != 0 || (flags & 1) != 0;
}

void useHugePages(void *start, std::int64_t size, bool wanted) {
  if (size < hugePageSize) return;
  const std::span<std::byte> pages = padded(start, size);
  platform::adviseHugePages(pages.data(), pages.size(), wanted);
}

void peek(const void *from, void *to, std::int64_t size) {
  const ContextScope scope(Context::Runtime);
  if (!platform::readProtected(from, to, size)) failTo("read an array's protected pages");
}

void poke(const void *from, void *to, std::int64_t size) {
  const ContextScope scope(Context::Runtime);
  const Run all{addressOf(to), addressOf(to) + size};
  // The kernel overrides the protection only of private pages.
  scratch::write(all, from, [&](Run part) {
    if (!platform::writeProtected(static_cast<const std::byte *>(from) + (part.begin - all.begin),
                                  bytesAt(part.begin), part.size()))
      failTo("write an array's protected pages");
  });
}

} // namespace hpdl::memory
