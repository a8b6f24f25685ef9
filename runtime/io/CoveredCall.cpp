#include "io/CoveredCall.h"

#include "base/Hash.h"
#include "base/Hooks.h"
#include "io/Callers.h"
#include "io/Ordering.h"
#include "memory/Pages.h"
#include "memory/WriteWatch.h"

#include <algorithm>
#include <cstring>

extern "C" [[gnu::weak]] int omp_in_parallel();

namespace hpdl::io {

Role role(const void *caller, std::string_view call) {
  Context now = context();
  if (now == Context::Alone || now == Context::Runtime) return Role::Private;
  if (isPrivateCall(caller, call)) return Role::Private;
  if (now == Context::Apart) return Role::Apart;
  if (now == Context::OtherThread) return inConstruct() ? Role::Apart : Role::Thread;
  return omp_in_parallel && omp_in_parallel() ? Role::Thread : Role::Replicated;
}

void fetch(const void *start, std::size_t size) {
  Role now = start && size ? role() : Role::Private;
  if (now == Role::Private) return;
  KeepErrno error;
  if (now == Role::Replicated) return hooks::makeCurrent(start, size);
  memory::WriteWatch::allowWrites(start, size);
  if (now != Role::Thread || !memory::canProtect()) return;
  // A thread gets spread data as its own code would, by faulting.
  char byte = 0;
  for (std::size_t offset = 0; offset < size + memory::pageSize(); offset += memory::pageSize())
    if (!memory::tryLoad(static_cast<const char *>(start) + std::min(offset, size - 1), &byte, 1)) return;
}

void fetch(const char *text) {
  if (text && context() == Context::Replicated) fetch(text, std::strlen(text) + 1);
}

void announce(const char *name, std::size_t detail) {
  KeepErrno error;
  communicator().step({name}, mixHash(hashOf(name), detail));
}

void share(Bytes bytes) {
  KeepErrno error;
  communicator().broadcast(bytes, 0);
}

void meet() {
  KeepErrno error;
  communicator().barrier();
}

} // namespace hpdl::io
