// Child processes and temporary files, which both have to end cleanly on Ctrl-C.
#pragma once

#include "driver/CommandLine.h"

namespace hpdlc {

/// Temporary files. While any exist, a signal stops the running child and unwinds as a Stop.
class Scratch {
public:
  Scratch() = default;
  Scratch(const Scratch &) = delete;
  Scratch &operator=(const Scratch &) = delete;
  ~Scratch();

  /// A path with this file name, alone in a new folder.
  std::string path(const std::string &name);
  /// The same, with contents.
  std::string write(const std::string &name, std::string_view contents);

private:
  std::string root;
  int folders = 0;
};

/// Files for a child's streams. An empty name leaves the stream as it is.
struct Redirects {
  std::string input, output, errors;
};

/// Searches PATH.
std::string findProgram(const std::string &name);

/// "-" is standard input.
std::string readFile(const std::string &path);

/// Gives the exit status.
int run(Words words, Scratch &scratch, const Redirects &redirects = {});

struct Job {
  Words words;
  /// Its working folder, if that exists.
  std::string folder;
  Redirects redirects;
};

/// Runs as many at a time as there are cores, and gives their exit statuses.
std::vector<int> runAll(const std::vector<Job> &jobs, Scratch &scratch);

/// Against the working folder.
std::string absolute(const std::string &path);

/// Dies of the signal that stopped a child, if there was one, so that make and the shell see it.
void raisePendingSignal();

} // namespace hpdlc
