// What happens to the buffers and positions of shared streams at the edges of a construct and of its chunks.
// All of this runs in Context::Runtime.
#pragma once

#include "io/FileChanges.h"
#include "io/Stream.h"

namespace hpdl::io {

class SharedStreams {
public:
  /// Collective. Leaves every buffer empty, so that whatever an iteration reads or writes is a covered call.
  void begin();
  /// Puts into the journal what the chunk has left in buffers and positions.
  void endChunk();
  /// For a chunk whose output no longer matters.
  void dropOutput();

  /// On rank 0, once the journal is carried out: what the others must learn.
  std::vector<FileChange> complete(FileChanges &changes) const;
  /// On every rank.
  void apply(const FileChange &change);
  void end();
  /// To what they were at `begin`. No stream may have been closed since.
  void restoreIndicators();

private:
  int indicatorsOf(int fd) const;

  std::vector<Stream> streams_;
  std::vector<int> indicatorsBefore_;
};

} // namespace hpdl::io
