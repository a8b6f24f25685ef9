// For defining functions in place of the C library's.
#pragma once

#include <dlfcn.h>

/// The definition of `name` that the program would have called without the runtime.
#define HPDL_ORIGINAL(name)                                                                                  \
  ([] {                                                                                                      \
    static const auto original = reinterpret_cast<decltype(&::name)>(dlsym(RTLD_NEXT, #name));               \
    return original;                                                                                         \
  }())

#if defined(__x86_64__)
#define HPDL_JUMP "endbr64\njmp "
#elif defined(__aarch64__)
#define HPDL_JUMP "hint 34\nb "
#else
#error "the runtime supports x86-64 and AArch64"
#endif

/// Exports the `extern "C"` function `function` as `name`. The symbol has no size, which hides it from
/// valgrind: it would put its own allocator in place of any function with an allocator's name.
#define HPDL_EXPORT_AS(name, function)                                                                       \
  asm(".pushsection .text\n.balign 16\n.globl " #name "\n.type " #name ", %function\n" #name                 \
      ":\n" HPDL_JUMP #function "\n.popsection")
