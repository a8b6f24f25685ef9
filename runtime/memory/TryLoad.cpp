// Reading from an address that may be wild.
#include "base/Hooks.h"
#include "memory/Faults.h"
#include "memory/Pages.h"

#include <cerrno>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

namespace hpdl::memory {
namespace {

/// Never faults. The bare system call escapes the sanitizers' checks.
bool loadThroughKernel(const void *from, void *to, std::size_t size) {
  const int error = errno;
  const iovec target{to, size}, source{const_cast<void *>(from), size};
  const auto load = [&] {
    return syscall(SYS_process_vm_readv, getpid(), &target, 1L, &source, 1L, 0L) == static_cast<long>(size);
  };
  const auto open = [&](std::size_t offset) {
    return canProtect() && hooks::faulted(static_cast<const std::byte *>(from) + offset);
  };
  const bool loaded = load() || (open(0) && load()) || (open(size - 1) && load());
  errno = error;
  return loaded;
}

} // namespace

#ifdef __x86_64__

// The handler knows these instructions by their addresses. Leaving it by longjmp instead would cost a setjmp
// for each load, and would lose the program's rounding mode.
extern "C" bool hpdlLoad(const void *from, void *to, std::size_t size);
extern "C" bool hpdlLoadFailed();
asm(R"(
  .pushsection .text
  .type hpdlLoad, @function
hpdlLoad:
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
hpdlLoadFailed:
  xor %eax, %eax
  ret
  .cfi_endproc
  .size hpdlLoad, . - hpdlLoad
  .popsection
)");

bool abandonLoad(ucontext_t &stopped) {
  greg_t &next = stopped.uc_mcontext.gregs[REG_RIP];
  const auto failed = reinterpret_cast<greg_t>(&hpdlLoadFailed);
  if (next < reinterpret_cast<greg_t>(&hpdlLoad) || next >= failed) return false;
  next = failed;
  return true;
}

bool tryLoad(const void *from, void *to, std::size_t size) {
  return from && (catchingFaults() ? hpdlLoad(from, to, size) : loadThroughKernel(from, to, size));
}

#else

bool abandonLoad(ucontext_t &) { return false; }

bool tryLoad(const void *from, void *to, std::size_t size) {
  return from && loadThroughKernel(from, to, size);
}

#endif

} // namespace hpdl::memory
