// The scratch file, and which addresses show which part of it. Only Scratch.cpp uses this.
#pragma once

#include "geometry/Region.h"

#include <map>
#include <mutex>
#include <string>

namespace hpdl::memory {

class ScratchFile {
public:
  explicit ScratchFile(std::string folder);

  int fd() const { return fd_; }
  /// Ends the job.
  [[noreturn]] void failed(const std::string &reason) const;

  /// With `keepContents`, the pages must be readable.
  void map(Run addresses, bool keepContents);
  void unmap(Int start);
  void clear(Int offset, Int size) const;
  void write(int fd, const void *from, Int size, Int offset) const;

  /// The offset is negative for addresses that are not in the file. Nothing is unmapped meanwhile.
  using Visitor = std::function<void(Run addresses, Int offset)>;
  void forEachPart(Run addresses, const Visitor &visit);

  /// A child must have memory of its own, so it gets a copy of the file.
  void beforeFork();
  void afterFork(bool isChild);

private:
  struct Mapping {
    Int size, offset;
  };

  int create() const;
  void show(Int start, Mapping mapping) const;

  std::string folder_;
  int fd_, childsFd_ = -1;
  Int end_ = 0;
  /// Nothing may be freed under it, since `free` takes the lock of the block table, whose holders come here.
  std::mutex mutex_;
  /// By address.
  std::map<Int, Mapping> mappings_;
  /// By their room in the file, which is a power of two.
  std::multimap<Int, Mapping> spare_;
};

} // namespace hpdl::memory
