// The files that the program holds open across the steps of a time loop.
#pragma once

#include "checkpoint/Outputs.h"
#include "platform/Mappings.h"

namespace hpdl::checkpoint {

/// Collective, in replicated code. Returns false if a stream has lost output.
bool flushStreams();

class OpenFiles {
public:
  /// Only rank 0 finds any, since it has the real descriptors.
  OpenFiles(Communicator &comm, const Outputs &outputs);

  /// Where the program is in each.
  std::vector<OpenFile> positions() const;
  /// One whose position does not tell what its stream will read next, as after `ungetc`; or nothing.
  std::string firstUnplaced() const;
  /// The name of each, with a text for the stream or descriptor that has it, and for what that may do.
  std::vector<std::pair<std::string, std::string>> holders() const;
  std::vector<std::string> writable() const;
  /// Refuses if a library seems to be writing one.
  void requireNoHandles() const;
  /// No call announces a write to a mapping, so those files are kept whole after each save.
  void keepMapped(Outputs &outputs) const;
  bool sameAs(const std::vector<OpenFile> &others) const;
  /// Collective. Points each descriptor and mapping at the file that has its name now, at the saved position.
  void reopen(const std::vector<OpenFile> &saved, const Outputs &outputs) const;

private:
  struct Entry {
    int fd, flags;
    std::string name;
  };
  Communicator &comm_;
  std::vector<Entry> entries_;
  std::vector<std::pair<std::string, platform::SharedMapping>> mappings_;
};

} // namespace hpdl::checkpoint
