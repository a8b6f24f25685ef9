#include "io/CoveredCall.h"

#include "base/Hash.h"
#include "base/Hooks.h"
#include "io/Callers.h"
#include "io/Ordering.h"
#include "io/Relay.h"
#include "memory/Scratch.h"

#include <cstring>

namespace hpdl::io {

Role role(const void *caller, std::string_view call) {
  Context now = context();
  if (now == Context::Alone || now == Context::Runtime) return Role::Private;
  if (isPrivateCall(caller, call)) return Role::Private;
  if (now == Context::Apart) return Role::Apart;
  // Outside constructs, the only other threads are those of libraries, or those of a program on one rank.
  if (now == Context::OtherThread) return inConstruct() ? Role::Apart : Role::Private;
  return Role::Replicated;
}

void fetch(const void *start, std::size_t size) {
  Role now = start && size ? role() : Role::Private;
  if (now == Role::Private) return;
  KeepErrno error;
  hooks::makeCurrent(start, size);
  const auto address = reinterpret_cast<Int>(start);
  memory::scratch::reserve({address, address + static_cast<Int>(std::min<std::size_t>(size, INT32_MAX))});
}

void fetch(const char *text) {
  if (text && context() == Context::Replicated) fetch(text, std::strlen(text) + 1);
}

void announce(const char *name, std::size_t detail) {
  KeepErrno error;
  const ContextScope scope(Context::Runtime);
  communicator().step({name}, mixHash(hashOf(name), detail));
}

void share(Bytes bytes) {
  KeepErrno error;
  const ContextScope scope(Context::Runtime);
  communicator().broadcast(bytes, 0);
}

bool anyRank(bool mine) {
  const KeepErrno error;
  const ContextScope scope(Context::Runtime);
  return communicator().unite(mine) != 0;
}

void meet() {
  KeepErrno error;
  const ContextScope scope(Context::Runtime);
  // Ranks meet so that each may look at files for itself.
  awaitTurn(Relay::Act::Look);
  communicator().barrier();
}

} // namespace hpdl::io
