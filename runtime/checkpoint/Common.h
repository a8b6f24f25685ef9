// What the parts of this folder share.
#pragma once

#include "comm/Communicator.h"
#include "geometry/Region.h"

#include <stdexcept>
#include <string>
#include <string_view>
#include <sys/types.h>

namespace hpdl::checkpoint {

/// The run cannot be saved or resumed faithfully, so the job must end.
struct Refusal : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// One line on standard error, from rank 0.
void report(const Communicator &comm, const std::string &message);

std::uint64_t checksum(const void *bytes, Int size, Int seed = 0);

/// A word that no other run or call gives. NFS clients remember what a name has led to, so a file that other
/// hosts are to open must have a name that they have never looked up.
std::string uniqueWord();

/// Negative unless it is a regular file, or a symbolic link, which has none.
Int lengthOf(const std::string &path);

/// Removes it so that no part of it is left under its name, even if the process is killed.
void discardFolder(const std::string &path);

/// A descriptor that remembers its first error, and does nothing after it.
class File {
public:
  File(const std::string &path, int flags);
  ~File();
  File(const File &) = delete;
  File &operator=(const File &) = delete;

  void read(void *to, Int size, Int offset);
  void write(const void *from, Int size, Int offset);
  void sync();
  /// NFS may report a failed write only now.
  void close();
  Int size() const;
  int fd() const { return fd_; }
  int error() const { return error_; }

private:
  template <class Move> void transfer(Int size, Move move);

  int fd_, error_;
};

} // namespace hpdl::checkpoint
