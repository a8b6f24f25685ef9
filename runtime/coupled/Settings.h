// What the serial program has once, and each process has for itself: the working folder, the environment, the
// random number generators and the like. Each side sends what it has changed.
#pragma once

#include "coupled/Records.h"

#include <sstream>

namespace hpdl::coupled {

/// What another program knows of this one's settings. Call these in Context::Runtime.
class Settings {
public:
  /// On rank 0: those that differ from what it knows. From now on it knows them.
  std::vector<Setting> changes();
  /// On every rank. Ends the job if this process cannot follow.
  void adopt(const std::vector<Setting> &changes);

private:
  std::vector<std::string> known_;
};

/// In a served program. A signal that is sent to the whole job then does not end this process.
void leaveToCaller(int signal, bool isLeft);

/// Collective. Empties the buffers of the streams on standard output and error.
void flushConsole();

/// Takes what a served function prints to std::cout, std::cerr and std::clog, if the caller has given any of
/// them another buffer.
class StreamCapture {
public:
  /// In the caller. Empty if there is no such stream. Otherwise it has, for each, the first stream with the
  /// same buffer, or -1.
  static std::vector<int> redirections();
  /// In the caller's replicated code.
  static void print(const std::vector<std::string> &texts);

  explicit StreamCapture(const std::vector<int> &redirections);
  ~StreamCapture();
  StreamCapture(const StreamCapture &) = delete;
  StreamCapture &operator=(const StreamCapture &) = delete;

  std::vector<std::string> texts() const;

private:
  std::array<std::stringbuf, 3> buffers_;
  std::array<std::streambuf *, 3> originals_{};
};

} // namespace hpdl::coupled
