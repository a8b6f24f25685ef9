// What a served program prints goes to the caller's rank 0, which puts it in its serial place.
#pragma once

#include "coupled/Records.h"

#include <mutex>

namespace hpdl::coupled {

/// For rank 0 of a served program. Call these in Context::Runtime.
class Outbox {
public:
  /// Sends standard output and error to pipes, so that it also gets what children and threads print. A thread
  /// of its own passes the text on while a long call runs.
  Outbox();

  /// The text that follows belongs to this request.
  void open(Int number);
  /// For the program's own writes. It never waits for the bridge.
  void add(int fd, std::string_view text);
  /// Sends the report, with the text that is left.
  void close(Report report);
  /// Gives the process its own standard output and error back, and writes there what is left.
  void restore();

private:
  void drain();
  void send(Report report);
  void run();

  struct Pipe {
    int fd, end = -1, original = -1;
  };
  std::array<Pipe, 2> pipes_{{{1}, {2}}};

  /// Keeps the reports in order.
  std::mutex sendMutex_;
  Int number_ = 0;
  std::recursive_mutex textMutex_;
  std::vector<Output> text_;
};

} // namespace hpdl::coupled
