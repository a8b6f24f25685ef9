#include "io/Setup.h"

#include "io/Callers.h"
#include "io/CoveredCall.h"
#include "io/Descriptors.h"
#include "io/Exits.h"
#include "io/Ordering.h"
#include "io/Stdio.h"

#include <fcntl.h>
#include <unistd.h>

namespace hpdl::io {

namespace {

Communicator *given = nullptr;

} // namespace

Communicator &communicator() {
  HPDL_ASSERT(given != nullptr);
  return *given;
}

bool isRoot() { return given == nullptr || given->isRoot(); }

void prepare(Communicator &comm) {
  given = &comm;
  catchCrashes();
}

void start() {
  std::fflush(stdout);
  journal(); // A signal's handler must not be the first to ask for it.
  findPrivateCode();
  shareProcessId();
  adoptStandardDescriptors();
  redirectTableOf(stdout);
  // Some launchers give the ranks a pipe, where progress lines would wait for a full buffer.
  static char buffer[BUFSIZ];
  std::setvbuf(stdout, buffer, _IOLBF, sizeof buffer);
}

void flushAtExit() { std::fflush(nullptr); }

void stop() {
  if (isRoot()) return;
  int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
  for (auto [id, fd] : knownDescriptors()) dup2(nothing, fd);
  close(nothing);
}

} // namespace hpdl::io
