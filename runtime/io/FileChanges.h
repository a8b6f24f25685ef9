// Rank 0 carries out the journal on the descriptors that ranks share, and notes what the others must learn.
#pragma once

#include "io/Journal.h"

#include <map>

namespace hpdl::io {

/// What a construct has done to a descriptor.
struct FileChange {
  int id = 0;
  /// Its streams have read or sought, so that what they hold is out of date.
  bool moved = false;
  bool closed = false;
  int indicators = 0, lateError = 0;
  off_t position = 0;
};

class FileChanges final : public Journal::Target {
public:
  bool write(int id, std::string_view bytes, off_t offset) override;
  Answer answer(int id, std::size_t size, off_t offset) override;
  void unread(int id, std::string_view bytes) override;
  void move(int id, off_t position, int indicators) override;
  void close(int id) override;

  FileChange &of(int id) { return byId.try_emplace(id, FileChange{id}).first->second; }

  /// Since the construct began.
  std::map<int, FileChange> byId;
};

} // namespace hpdl::io
