#include "platform/AddressSpace.h"

#include "base/Context.h"
#include "platform/Interpose.h"
#include "platform/Objects.h"

#include <algorithm>
#include <cstdlib>
#include <sys/mman.h>
#include <ucontext.h>

extern "C" void *__libc_stack_end;

namespace hpdl::platform {
namespace {

bool mapWithFlags(std::uintptr_t start, std::size_t size, int flags) {
  // The address is only a hint, since MAP_FIXED would replace what is there.
  void *wanted = reinterpret_cast<void *>(start);
  void *mapped = mmap(wanted, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
  if (mapped != wanted && mapped != MAP_FAILED) munmap(mapped, size);
  return mapped == wanted;
}

using Main = int (*)(int, char **, char **);

bool stackIsWanted = false;
void (*beforeMain)() = nullptr;
struct {
  Main function;
  int count;
  char **words, **environment;
} mainCall;

int runMain() {
  if (beforeMain != nullptr) beforeMain();
  return mainCall.function(mainCall.count, mainCall.words, mainCall.environment);
}

/// Exit handlers run on the same stack as `main`, and with the signal mask and rounding that it leaves.
void callMain() { std::exit(runMain()); }

/// Returns only if it cannot.
void callMainOnFixedStack() {
  static ucontext_t inside;
  {
    const KeepErrno error;
    const ContextScope scope(Context::Runtime);
    // Like the kernel's own stack, it grows as far as `ulimit -s` allows.
    constexpr std::size_t size = std::size_t{128} << 10;
    constexpr std::uintptr_t start = fixedStackEnd - size;
    if (std::ranges::any_of(loadedObjects(), &LoadedObject::needsExecutableStack) ||
        !mapWithFlags(start, size, MAP_GROWSDOWN | MAP_STACK))
      return;
    // glibc answers pthread_getattr_np from this.
    if (!overwritePointer(&__libc_stack_end, reinterpret_cast<void *>(fixedStackEnd - sizeof(void *))))
      return;
    getcontext(&inside);
    // The kernel's stack has the environment above `main`, so a read somewhat past a local array never
    // faults.
    inside.uc_stack = {reinterpret_cast<void *>(start), 0, size - size / 8};
    makecontext(&inside, callMain, 0);
  }
  HPDL_ORIGINAL(setcontext)(&inside);
}

int mainInPlaceOfThePrograms(int count, char **words, char **environment) {
  mainCall = {mainCall.function, count, words, environment};
  if (stackIsWanted) callMainOnFixedStack();
  return runMain();
}

} // namespace

bool mapAt(std::uintptr_t start, std::size_t size) { return mapWithFlags(start, size, MAP_NORESERVE); }

void useFixedStack() { stackIsWanted = true; }

void runBeforeMain(void (*function)()) { beforeMain = function; }

/// An executable's first instructions call this, after the constructors of its libraries have run.
HPDL_INTERPOSE(int, __libc_start_main,
               (Main function, int count, char **words, void *init, void *fini, void *loaderFini,
                void *stackEnd)) {
  mainCall.function = function;
  return original()(stackIsWanted || beforeMain != nullptr ? mainInPlaceOfThePrograms : function, count,
                    words, init, fini, loaderFini, stackEnd);
}

} // namespace hpdl::platform
