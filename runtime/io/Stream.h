// The buffer of a FILE or a std::filebuf. Replicated code reads and writes in step only while every rank's
// buffers are equally full, so the runtime empties them around a construct.
#pragma once

#include <cstdio>
#include <string>
#include <vector>

namespace hpdl::serial {

struct FileBuffer;

class Stream {
public:
  /// Appends the streams on descriptors that are not Own, in an order that all ranks agree on.
  static void findAll(std::vector<Stream> &streams, bool ownToo = false);

  int fd() const { return fd_; }
  /// False once the program has closed it; nothing else may be called then.
  bool isOpen() const;

  bool writable() const;
  bool hasOutput() const;
  /// Returns false, with errno set, if writing failed.
  bool flush();

  bool hasInput() const;
  std::string input() const;
  /// Whether the program has taken or put back input since the stream was found or emptied.
  bool inputMoved() const { return cursor() != cursor_; }

  /// Drops what is buffered, and what the stream remembers of its position.
  void empty();

  /// The end-of-file and error indicators of a FILE.
  int indicators() const;
  void setIndicators(int indicators);

private:
  Stream(std::FILE *file, FileBuffer *buffer, int fd);
  const char *cursor() const;

  std::FILE *file_;
  FileBuffer *buffer_;
  int fd_, id_;
  const char *cursor_;
};

} // namespace hpdl::serial
