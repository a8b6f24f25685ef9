// Another program, started with no shell.
#pragma once

#include "system/System.h"

#include <array>
#include <map>
#include <optional>
#include <sys/types.h>

namespace hpdl::farm {

class Child {
public:
  struct Options {
    /// Its standard input, output and error. -1 stands for /dev/null.
    std::array<int, 3> streams = {-1, 1, 2};
    /// Changes to the environment. An empty value removes the variable.
    std::map<std::string, std::string> environment;
    /// A Servant has a process group of its own, and gets SIGTERM if the starting thread ends. A Daemon has
    /// a session of its own.
    enum Kind { Ordinary, Servant, Daemon } kind = Ordinary;
  };

  Child(const Words &command, const Options &options);
  Child(const Child &) = delete;
  /// Ends a Servant.
  ~Child();

  /// Its wait status, if it ends within this time.
  std::optional<int> wait(Milliseconds timeout);
  /// Ends a Servant and all its group, by force if need be. Returns its wait status.
  int end();

private:
  pid_t process_;
  Options::Kind kind_;
  std::optional<int> status_;
};

/// Such as "exits with status 3".
std::string describeEnding(int status);

} // namespace hpdl::farm
