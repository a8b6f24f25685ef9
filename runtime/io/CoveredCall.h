// A covered call is one of the C library's that the runtime interposes. This is how rank 0 makes one for all.
#pragma once

#include "base/Context.h"
#include "comm/Communicator.h"
#include "platform/Interpose.h"

#include <cerrno>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <string_view>

/// In the body of an interposed function: the call that is running.
#define HPDL_CALL (::hpdl::io::Call{symbol, ::hpdl::io::role(__builtin_return_address(0), symbol)})

/// A row of a table: rank 0 makes the call for all. The last arguments are what it fills in.
#define HPDL_ONCE(Result, name, parameters, arguments, ...)                                                  \
  HPDL_INTERPOSE(Result, name, parameters) {                                                                 \
    fetchArguments arguments;                                                                                \
    return once(HPDL_CALL, [&] { return original() arguments; }, {__VA_ARGS__});                             \
  }

namespace hpdl::io {

/// On whose behalf a call is made.
enum class Role {
  /// This process's own: the call passes through.
  Private,
  /// All ranks make this call, in step.
  Replicated,
  /// An iteration or a `single`, on any of its threads.
  Apart,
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
bool anyRank(bool mine);

/// Replicated code has mapped a file. Ranks read mappings without messages, so from now on rank 0 waits for
/// the others before it makes a call that could change the file.
inline bool hasMappedFile = false;

/// In replicated code rank 0 alone runs `make`, and all ranks get its result, its errno and its `outputs`.
template <class Make>
auto once(Call call, Make make, std::initializer_list<Bytes> outputs = {}, std::size_t detail = 0) {
  if (call.role != Role::Replicated) return make();
  KeepErrno error;
  for (Bytes output : outputs) fetch(output.data(), output.size());
  ContextScope scope(Context::Runtime);
  announce(call.name, detail);
  if (hasMappedFile) meet();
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

} // namespace hpdl::io
