// The inside of a FILE or a std::filebuf.
#pragma once

#include <cstdio>
#include <functional>
#include <ios>
#include <optional>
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

  const void *address() const { return file_ ? static_cast<void *>(file_) : buffer_; }
  /// Negative if it has no descriptor.
  int fd() const;
  /// From fmemopen or fopencookie.
  bool hasOwnFunctions() const { return file_ && file_->_fileno == -2; }

  bool writable() const;
  bool hasOutput() const;
  /// What a flush would write. Empty for wide characters.
  std::string_view output() const;
  /// Returns false, with errno set, if writing failed.
  bool flush();

  bool hasInput() const;
  std::string input() const;
  /// Whether reading `input` again would restore the buffer. Not so for wide characters. If it is to be read
  /// from the file, also not after the program has put back another character than it took.
  bool inputCanGoBack(bool fromFile) const;

  /// Drops what is buffered, and what the stream remembers of its position.
  void discard();

  /// Whether getc, putc and ungetc lock a FILE. glibc turns that on when the process first starts a thread.
  void setLocksForCharacters(bool locks);

  /// The end-of-file and error indicators of a FILE, as bits.
  int indicators() const;
  void setIndicators(int indicators);
  static constexpr int errorIndicator = _IO_ERR_SEEN;

private:
  std::FILE *file_ = nullptr;
  FileBuffer *buffer_ = nullptr;
};

/// Visits the C++ streams that replicated code has constructed, in that order.
void forEachIostream(const std::function<void(std::ios_base &)> &visit);
bool isListed(const std::ios_base &stream);

/// The descriptor of a file's or a standard stream's buffer, which is negative while it is closed. Empty for
/// any other buffer.
template <class Char> std::optional<int> descriptorBehind(std::basic_streambuf<Char> *buffer);
/// It is such a buffer, and not of a class that the program has derived from one.
bool isLibrarysFileBuffer(const std::streambuf &buffer);

} // namespace hpdl::platform
