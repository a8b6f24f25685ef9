// All that this rank knows about the running program. The entry points and the hooks share it.
#pragma once

#include "loop/Closing.h"
#include "loop/Construct.h"
#include "tiles/TimeLoops.h"

#include <cerrno>
#include <mutex>

namespace hpdl {

struct Program {
  /// Other threads come in through faults and frees.
  std::recursive_mutex mutex;
  Arrays arrays;
  Closing closing{arrays};
  tiles::TimeLoops timeLoops{arrays};
  /// By the address of the footprint.
  std::unordered_map<const char *, Code> code;
  /// The counts and arguments of the current call.
  std::vector<Int> key;

  std::optional<Construct> construct;
  /// Every rank is running the whole of a construct.
  bool inSerialConstruct = false;
  Int constructs = 0;
  /// The last site that the program has passed.
  const observe::Site *site = nullptr;

  /// The construct that is running.
  std::optional<observe::Span> span;
  /// The last statement that asked for closed data, and the number of constructs before it.
  Place closer;
  Int constructsAtCloser = -1;

  Place place() const {
    if (constructsAtCloser == constructs && !closing.isOpen()) return closer;
    return site == nullptr ? Place{} : site->place;
  }
};

/// It is never destroyed, because directives may run in the program's last destructor.
Program &program();

/// Enters the runtime, and leaves errno as the program had it.
class Visit {
public:
  Visit() : error_(errno), scope_(Context::Runtime), program_(program()), lock_(program_.mutex) {}
  ~Visit() { errno = error_; }
  Visit(const Visit &) = delete;
  Visit &operator=(const Visit &) = delete;

  Program *operator->() const { return &program_; }
  Program &operator*() const { return program_; }

private:
  int error_;
  ContextScope scope_;
  Program &program_;
  std::lock_guard<std::recursive_mutex> lock_;
};

} // namespace hpdl
