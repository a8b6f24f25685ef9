// Pages, clocks and registers.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hpdl::platform {

std::int64_t pageSize();
/// No supported machine has smaller pages.
constexpr std::int64_t smallestPageSize = 4096;
/// The unit in which large arrays are aligned, spread and given back, and the largest huge page that they
/// use.
constexpr std::int64_t hugePageSize = std::int64_t{2} << 20;
/// Asks for transparent huge pages, or for none. Where the kernel's are larger than that unit, as with its
/// 512 MiB on some Arm systems, a rank would hold much of the others' data, so it always asks for none.
void adviseHugePages(void *start, std::size_t size, bool wanted);

/// In bytes.
std::int64_t physicalMemory();
std::int64_t coreCount();
/// The bytes of the caches that one core has to itself if all cores are busy, up to this level. Slow.
std::int64_t cachePerCore(int lastLevel = 4);

/// Nanoseconds on this machine's monotonic clock, whoever is running.
std::int64_t monotonicTime();

/// Whether `cycles` runs evenly, and alike on all cores. Slow.
bool hasSteadyCycles();
inline std::int64_t cycles() {
#ifdef __x86_64__
  return static_cast<std::int64_t>(__builtin_ia32_rdtsc());
#else
  return 0;
#endif
}

/// Does what `syscall` does, without the C library.
long systemCall(long number, long a = 0, long b = 0, long c = 0, long d = 0, long e = 0, long f = 0);

/// It changes nothing, and does not fault.
bool isWritable(const void *address);

/// Where a thread was stopped. `state` is a ucontext_t, such as the third argument of a signal's handler.
const void *instructionOf(const void *state);

/// Whether `guardedLoad` works on this processor.
#ifdef __x86_64__
constexpr bool hasGuardedLoad = true;
#else
constexpr bool hasGuardedLoad = false;
#endif
/// Copies bytes from an address that may be wild. SIGSEGV needs a handler that calls `abandonGuardedLoad`.
extern "C" bool guardedLoad(const void *from, void *to, std::size_t size) asm("hpdlGuardedLoad");
/// If the thread stopped inside `guardedLoad`, arranges for that call to return false.
bool abandonGuardedLoad(void *state);

} // namespace hpdl::platform
