// The inside of a FILE or a std::filebuf.
#pragma once

#include <cstdio>
#include <functional>
#include <string>

namespace hpdl::platform {

struct FileBuffer;

/// Refers to a stream, which must stay open while this is used.
class StreamBuffer {
public:
  explicit StreamBuffer(std::FILE *file) : file_(file) {}
  explicit StreamBuffer(FileBuffer *buffer) : buffer_(buffer) {}

  /// Visits every FILE, and then the filebufs that replicated code has constructed.
  static void forEach(const std::function<void(StreamBuffer)> &visit);

  /// Negative if it has no descriptor.
  int fd() const;

  bool writable() const;
  bool hasOutput() const;
  /// Returns false, with errno set, if writing failed.
  bool flush();

  bool hasInput() const;
  std::string input() const;
  /// Changes when the program takes or puts back input.
  const char *cursor() const;

  /// Drops what is buffered, and what the stream remembers of its position.
  void discard();

  /// The end-of-file and error indicators of a FILE, as bits.
  int indicators() const;
  void setIndicators(int indicators);
  static constexpr int errorIndicator = _IO_ERR_SEEN;

private:
  std::FILE *file_ = nullptr;
  FileBuffer *buffer_ = nullptr;
};

} // namespace hpdl::platform
