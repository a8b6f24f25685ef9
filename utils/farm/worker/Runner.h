// The worker's side of a runner: the user's program, started so that it makes calls in place of running
// `main`. It is a process of its own, so that a crash is not the worker's.
#pragma once

#include "system/Child.h"
#include "ticket/Records.h"

#include <functional>

namespace hpdl::farm {

class Runner {
public:
  /// Waits for a while for the descriptor. Returns whether it is ready, or nothing to give up.
  using Wait = std::function<std::optional<bool>(int fd)>;

  /// Starts the program, and waits for its greeting. Throws if none comes.
  Runner(const Words &command, std::map<std::string, std::string> environment, const Wait &wait);

  const ticket::Greeting &greeting() const { return greeting_; }
  /// It can be read when the report is there, or the runner has died.
  int fd() const { return socket_.fd(); }

  bool has(const std::string &surroundingsKey) const { return surroundingsKey_ == surroundingsKey; }
  void start(const ticket::Job &job, const std::string &surroundingsKey);
  /// After a crash, it is the last.
  ticket::Report report();
  /// Between calls. Lets it end by itself.
  void dismiss();

private:
  class Scratch {
  public:
    Scratch();
    Scratch(const Scratch &) = delete;
    ~Scratch();
    std::string path;

  private:
    /// The shell reads from its other end.
    Descriptor lifeline_;
  };

  std::string contentsOf(const char *name) const;

  Scratch scratch_;
  std::optional<Child> child_;
  ticket::Socket socket_;
  ticket::Greeting greeting_;
  std::string surroundingsKey_;
};

} // namespace hpdl::farm
