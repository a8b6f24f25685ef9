#include "platform/Machine.h"

#include "platform/Interpose.h"

#include <bit>
#include <cerrno>
#include <ctime>
#include <fcntl.h>
#include <fstream>
#include <linux/futex.h>
#include <string>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

namespace hpdl::platform {

std::int64_t pageSize() { return getpagesize(); }

void adviseHugePages(void *start, std::size_t size, bool wanted) {
  // This runs inside malloc.
  static constinit std::atomic<std::int64_t> kernels = -1;
  if (kernels < 0) {
    char text[32] = "";
    const char *path = "/sys/kernel/mm/transparent_hugepage/hpage_pmd_size";
    if (const long fd = systemCall(SYS_openat, AT_FDCWD, reinterpret_cast<long>(path), O_RDONLY); fd >= 0) {
      systemCall(SYS_read, fd, reinterpret_cast<long>(text), sizeof text - 1);
      systemCall(SYS_close, fd);
    }
    kernels = std::atoll(text);
  }
  madvise(start, size, wanted && kernels <= hugePageSize ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
}

std::int64_t physicalMemory() { return sysconf(_SC_PHYS_PAGES) * pageSize(); }

std::int64_t coreCount() { return std::max(sysconf(_SC_NPROCESSORS_ONLN), 1L); }

std::int64_t cachePerCore(int lastLevel) {
  std::int64_t total = 0;
  for (int index = 0;; ++index) {
    const std::string folder = "/sys/devices/system/cpu/cpu0/cache/index" + std::to_string(index);
    std::int64_t kibibytes = 0, cores = 0, level = 0;
    std::string mask;
    if (!(std::ifstream(folder + "/size") >> kibibytes) ||
        !(std::ifstream(folder + "/shared_cpu_map") >> mask) ||
        !(std::ifstream(folder + "/level") >> level) || level > lastLevel)
      break;
    for (const char digit : mask)
      if (digit != ',') cores += std::popcount(std::stoul(std::string(1, digit), nullptr, 16));
    total += (kibibytes << 10) / std::max<std::int64_t>(cores, 1);
  }
  // Some virtual machines describe no caches.
  return total > 0 ? total : std::int64_t{1} << 20;
}

std::int64_t monotonicTime() {
  timespec time{};
  HPDL_ORIGINAL(clock_gettime)(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

bool hasSteadyCycles() {
  // The kernel keeps time by the cycle counter only if it is steady.
  std::string source;
  std::ifstream("/sys/devices/system/clocksource/clocksource0/current_clocksource") >> source;
  return source == "tsc";
}

long systemCall(long number, long a, long b, long c, long d, long e, long f) {
#ifdef __x86_64__
  register long r10 asm("r10") = d, r8 asm("r8") = e, r9 asm("r9") = f;
  long result = number;
  asm volatile("syscall"
               : "+a"(result)
               : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
               : "rcx", "r11", "memory");
#else
  register long x8 asm("x8") = number, result asm("x0") = a, x1 asm("x1") = b, x2 asm("x2") = c,
                   x3 asm("x3") = d, x4 asm("x4") = e, x5 asm("x5") = f;
  asm volatile("svc 0" : "+r"(result) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
#endif
  const long returned = result;
  if (returned >= 0 || returned < -4095) return returned;
  errno = static_cast<int>(-returned);
  return -1;
}

#ifdef __x86_64__

const void *instructionOf(const void *state) {
  return reinterpret_cast<const void *>(static_cast<const ucontext_t *>(state)->uc_mcontext.gregs[REG_RIP]);
}

// The handler knows these instructions by their addresses. Leaving it by longjmp instead would cost a setjmp
// for each load, and would lose the program's rounding mode.
extern "C" bool hpdlGuardedLoadFailed();
asm(R"(
  .pushsection .text
  .globl hpdlGuardedLoad
  .hidden hpdlGuardedLoad
  .type hpdlGuardedLoad, @function
hpdlGuardedLoad:
  .cfi_startproc
1:cmp $8, %rdx
  jb 2f
  mov -8(%rdi,%rdx), %rax
  mov %rax, -8(%rsi,%rdx)
  sub $8, %rdx
  jmp 1b
2:test $4, %dl
  jz 3f
  mov -4(%rdi,%rdx), %eax
  mov %eax, -4(%rsi,%rdx)
  sub $4, %rdx
3:test %rdx, %rdx
  jz 4f
  mov -1(%rdi,%rdx), %al
  mov %al, -1(%rsi,%rdx)
  dec %rdx
  jmp 3b
4:mov $1, %eax
  ret
hpdlGuardedLoadFailed:
  xor %eax, %eax
  ret
  .cfi_endproc
  .size hpdlGuardedLoad, . - hpdlGuardedLoad
  .popsection
)");

bool abandonGuardedLoad(void *state) {
  greg_t &next = static_cast<ucontext_t *>(state)->uc_mcontext.gregs[REG_RIP];
  const auto failed = reinterpret_cast<greg_t>(&hpdlGuardedLoadFailed);
  if (next < reinterpret_cast<greg_t>(&guardedLoad) || next >= failed) return false;
  next = failed;
  return true;
}

#else

const void *instructionOf(const void *state) {
  return reinterpret_cast<const void *>(static_cast<const ucontext_t *>(state)->uc_mcontext.pc);
}

bool abandonGuardedLoad(void *) { return false; }

#endif

// The kernel adds zero to the word, and wakes nobody.
bool isWritable(const void *address) {
  const long word = reinterpret_cast<long>(address) & ~3L;
  return systemCall(SYS_futex, word, FUTEX_WAKE_OP_PRIVATE, 0, 0, word,
                    FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0)) >= 0;
}

} // namespace hpdl::platform
