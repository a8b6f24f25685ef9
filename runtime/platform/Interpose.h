// Defining a function in place of the one that a library exports. The runtime is linked ahead of the C
// library, so the loader binds every call in the process to the runtime's definition.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdarg>
#include <cstddef>
#include <tuple>

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists.

/// Starts the definition of the exported symbol `name`. In its body, `original()` is the function that the
/// program would have called, and `symbol` is the name. The symbol is named by a label, so that it need not
/// match a header's declaration, which may be inline, redirected or absent.
#define HPDL_INTERPOSE(Result, name, parameters) HPDL_INTERPOSE_AS(#name, Result, name, parameters)

/// The same for the calls that ask for glibc's oldest version of the symbol. Neither dlsym nor a call without
/// a version finds this definition.
#define HPDL_INTERPOSE_VERSIONED(Result, name, parameters)                                                   \
  asm(".symver hpdl_" #name ", " #name "@" HPDL_OLDEST_VERSION);                                             \
  HPDL_INTERPOSE_AS("hpdl_" #name, Result, name, parameters)

#define HPDL_INTERPOSE_AS(label, Result, name, parameters)                                                   \
  namespace interposed_##name {                                                                              \
    [[gnu::visibility("default")]] Result replacement parameters asm(label);                                 \
    [[maybe_unused]] constexpr const char *symbol = #name;                                                   \
    [[maybe_unused]] static auto original() {                                                                \
      return reinterpret_cast<decltype(&replacement)>(::hpdl::platform::originalOf<#name>());                \
    }                                                                                                        \
    [[gnu::constructor(101)]] static void findOriginal() { original(); }                                     \
  }                                                                                                          \
  Result interposed_##name::replacement parameters

/// The same as `original()`, from anywhere, for a function that a header declares.
#define HPDL_ORIGINAL(name) (reinterpret_cast<decltype(&::name)>(::hpdl::platform::originalOf<#name>()))

/// Exports an interposed function under a second name, such as `open64`.
#define HPDL_ALIAS(alias, name) asm(".globl " #alias "\n.type " #alias ", %function\n.set " #alias ", " #name)

/// Exports the `extern "C"` function `function` as `name`, with no use of the original. The symbol has no
/// size, which hides it from valgrind: it would put its own allocator in place of any function with an
/// allocator's name.
#define HPDL_REPLACE_ALLOCATOR(name, function)                                                               \
  asm(".pushsection .text\n.balign 16\n.globl " #name "\n.type " #name ", %function\n" #name                 \
      ":\n" HPDL_JUMP #function "\n.popsection")

#if defined(__x86_64__)
#define HPDL_OLDEST_VERSION "GLIBC_2.2.5"
#define HPDL_JUMP "endbr64\njmp "
#elif defined(__aarch64__)
#define HPDL_OLDEST_VERSION "GLIBC_2.17"
#define HPDL_JUMP "hint 34\nb "
#else
#error "the runtime supports x86-64 and AArch64"
#endif

/// Defines a function whose first `count` parameters are all integers or pointers, whatever their types. It
/// runs the statement, which may change the array `words`, and then calls the original with those.
#define HPDL_INTERPOSE_WORDS(name, count, ...)                                                               \
  HPDL_INTERPOSE(long, name, (long first, ...)) {                                                            \
    std::array<long, count> words{first};                                                                    \
    va_list rest;                                                                                            \
    va_start(rest, first);                                                                                   \
    for (std::size_t k = 1; k < words.size(); k++) words[k] = va_arg(rest, long);                            \
    va_end(rest);                                                                                            \
    __VA_ARGS__;                                                                                             \
    return ::hpdl::platform::callWithWords(reinterpret_cast<void *>(original()), words);                     \
  }

/// Declares `variable` as the argument after `last`. If the caller left it out, its value means nothing.
#define HPDL_OPTIONAL(Type, variable, last)                                                                  \
  va_list rest;                                                                                              \
  va_start(rest, last);                                                                                      \
  auto variable = va_arg(rest, Type);                                                                        \
  va_end(rest)

// NOLINTEND(bugprone-macro-parentheses)

/// What std::random_device calls for each number. It may use an instruction of the processor.
#define HPDL_RANDOM_DEVICE_SYMBOL _ZNSt13random_device9_M_getvalEv

namespace hpdl::platform {

static_assert(sizeof(long) == 8, "the calls whose names end in 64 are taken to be the plain ones");

/// The definition that follows the runtime's own in the loader's order, or else one of Substitutes.h; null if
/// there is neither.
void *nextDefinition(const char *name);

/// Both processors pass each such argument in a register or a stack slot of its own, also to variadic
/// functions.
template <std::size_t count> long callWithWords(void *function, const std::array<long, count> &words) {
  return std::apply(reinterpret_cast<long (*)(long, ...)>(function), words);
}

template <std::size_t size> struct SymbolName {
  constexpr SymbolName(const char (&name)[size]) { std::copy_n(name, size, text); }
  char text[size] = {};
};

/// Null until `originalOf` has found it.
template <SymbolName name> inline std::atomic<void *> knownOriginal = nullptr;

/// Definitions are looked up at start-up, because dlsym frees the text of the last dlerror and is not for
/// signal handlers. Libraries that start earlier make interposed calls too, so this also works on demand.
template <SymbolName name> void *originalOf() {
  std::atomic<void *> &known = knownOriginal<name>;
  if (!known.load(std::memory_order_relaxed))
    known.store(nextDefinition(name.text), std::memory_order_relaxed);
  return known.load(std::memory_order_relaxed);
}

} // namespace hpdl::platform
