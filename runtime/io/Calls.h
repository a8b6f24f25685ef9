// How the runtime stands in for a call of the C library, and how rank 0 makes a call for all.
#pragma once

#include "base/Context.h"
#include "comm/Communicator.h"

#include <atomic>
#include <cerrno>
#include <cstddef>
#include <dlfcn.h>
#include <initializer_list>
#include <span>
#include <string_view>

/// Starts the definition of the exported symbol `name`. In its body, `original()` is the function that the
/// program would have called, and HPDL_CALL describes the call. The symbol is named by a label, so that it
/// need not match a header's declaration, which may be inline, redirected or absent.
#define HPDL_COVER(Result, name, parameters)                                                                 \
  namespace cover_##name {                                                                                   \
    [[gnu::visibility("default")]] Result replacement parameters asm(#name);                                 \
    [[maybe_unused]] constexpr const char *symbol = #name;                                                   \
    [[maybe_unused]] static auto original() { return ::hpdl::serial::nextDefinition<replacement>(#name); }   \
    [[gnu::constructor(101)]] static void findOriginal() { original(); }                                     \
  }                                                                                                          \
  Result cover_##name::replacement parameters

#define HPDL_CALL (::hpdl::serial::Call{symbol, ::hpdl::serial::role(__builtin_return_address(0), symbol)})

/// A row of a table: rank 0 makes the call for all. The last arguments are what it fills in.
#define HPDL_ONCE(Result, name, parameters, arguments, ...)                                                  \
  HPDL_COVER(Result, name, parameters) {                                                                     \
    fetchArguments arguments;                                                                                \
    return once(HPDL_CALL, [&] { return original() arguments; }, {__VA_ARGS__});                             \
  }

/// Exports a covered function under a second name, which means the same on 64-bit Linux.
#define HPDL_ALIAS(alias, name) asm(".globl " #alias "\n.type " #alias ", %function\n.set " #alias ", " #name)

namespace hpdl::serial {

static_assert(sizeof(long) == 8, "the *64 calls are taken to be the plain ones");

template <auto replacement> std::atomic<void *> foundDefinition = nullptr;

/// Definitions are looked up at start-up, because dlsym frees the text of the last dlerror and is not for
/// signal handlers. Libraries that start earlier make covered calls too, so this also works on demand.
template <auto replacement> auto nextDefinition(const char *name) {
  std::atomic<void *> &found = foundDefinition<replacement>;
  if (!found.load(std::memory_order_relaxed)) found.store(dlsym(RTLD_NEXT, name), std::memory_order_relaxed);
  return reinterpret_cast<decltype(replacement)>(found.load(std::memory_order_relaxed));
}

/// On whose behalf a call is made.
enum class Role {
  /// This process's own: the call passes through.
  Private,
  /// All ranks make this call, in step.
  Replicated,
  /// An iteration or a `single`, on any of its threads.
  Apart,
  /// A thread of replicated code. All ranks make the call, but in no fixed order, so they cannot confer.
  Thread,
};

Role role(const void *caller = nullptr, std::string_view call = {});

struct Call {
  const char *name;
  Role role;
};

using Bytes = std::span<std::byte>;
inline Bytes bytesAt(void *start, std::size_t size) {
  return {static_cast<std::byte *>(start), start ? size : 0};
}
template <class T> Bytes bytesOf(T *object) { return bytesAt(object, sizeof(T)); }

/// In replicated code, these fetch spread data that rank 0 alone, or the kernel, is about to touch.
void fetch(const void *start, std::size_t size);
void fetch(const char *text);
template <class T> void fetchArgument(T) {}
inline void fetchArgument(const char *text) { fetch(text); }
template <class... Arguments> void fetchArguments(Arguments... arguments) { (fetchArgument(arguments), ...); }

/// The one that prepare() was given. Covered calls have no argument that could carry it.
Communicator &communicator();

/// A step that all ranks take for this call. Ranks whose `detail` differs have taken different paths.
void announce(const char *name, std::size_t detail = 0);
bool isRoot();
/// Rank 0's bytes, for all.
void share(Bytes bytes);
void meet();

/// In replicated code rank 0 alone runs `make`, and all ranks get its result, its errno and its `outputs`.
template <class Make>
auto once(Call call, Make make, std::initializer_list<Bytes> outputs = {}, std::size_t detail = 0) {
  if (call.role != Role::Replicated) return make();
  KeepErrno error;
  for (Bytes output : outputs) fetch(output.data(), output.size());
  ContextScope scope(Context::Runtime);
  announce(call.name, detail);
  struct {
    decltype(make()) result;
    long error;
  } reply{};
  if (isRoot()) {
    errno = error.value;
    reply.result = make();
    reply.error = errno;
  }
  share(bytesOf(&reply));
  for (Bytes output : outputs) share(output);
  error.value = static_cast<int>(reply.error);
  return reply.result;
}

/// In replicated code every rank runs `make`, while rank 0 cannot run ahead and change the files.
template <class Make> auto together(Call call, Make make) {
  if (call.role != Role::Replicated) return make();
  announce(call.name);
  meet();
  auto result = make();
  meet();
  return result;
}

} // namespace hpdl::serial
