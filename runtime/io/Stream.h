// The streams on descriptors that ranks share. Replicated code reads and writes in step only while every
// rank's buffers are equally full, so the runtime empties them around a construct.
#pragma once

#include "platform/StreamBuffer.h"

#include <vector>

namespace hpdl::io {

/// A FILE or a std::filebuf, which the program may close while this refers to it.
class Stream : public platform::StreamBuffer {
public:
  /// Appends the streams on descriptors that are not Own, in an order that all ranks agree on.
  static void findAll(std::vector<Stream> &streams, bool ownToo = false);

  int fd() const { return fd_; }
  /// False once the program has closed it; only `fd` may be called then.
  bool isOpen() const;
  bool inputCanGoBack() const;

private:
  explicit Stream(StreamBuffer buffer);

  int fd_, id_;
};

} // namespace hpdl::io
