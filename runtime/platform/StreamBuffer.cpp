#include "platform/StreamBuffer.h"

#include "base/Context.h"
#include "platform/Interpose.h"

#include <algorithm>
#include <ext/stdio_filebuf.h>
#include <ext/stdio_sync_filebuf.h>
#include <fstream>
#include <mutex>
#include <stdio_ext.h>
#include <vector>

extern "C" {
extern FILE *_IO_list_all;
void _IO_list_lock();
void _IO_list_unlock();
}

namespace hpdl::platform {

/// Reaches the protected members of libstdc++'s filebuf. A wfilebuf has the same layout, and is flushed
/// through the same virtual function.
struct FileBuffer : std::filebuf {
  using std::filebuf::egptr, std::filebuf::gptr, std::filebuf::pbase, std::filebuf::pptr;

  /// The filebuf of which `file` is the member _M_file.
  static FileBuffer *holding(void *file) {
    auto *any = static_cast<FileBuffer *>(file);
    std::ptrdiff_t offset = reinterpret_cast<char *>(&any->_M_file) - reinterpret_cast<char *>(any);
    return reinterpret_cast<FileBuffer *>(static_cast<char *>(file) - offset);
  }

  int fd() { return _M_file.is_open() ? _M_file.fd() : -1; }
  bool writable() const { return _M_mode & (std::ios::out | std::ios::app); }

  bool holdsTheFilesBytes() const { return !_M_pback_init && _M_codecvt->always_noconv(); }

  void discard() {
    _M_pback_init = _M_reading = _M_writing = false;
    _M_ext_next = _M_ext_end = _M_ext_buf;
    setg(_M_buf, _M_buf, _M_buf);
    setp(nullptr, nullptr);
  }
};

namespace {

// From glibc's libio.h, which is not installed. They are part of its binary interface.
constexpr int inBackup = 0x100, currentlyPutting = 0x800, needsLock = 0x80;
constexpr int indicatorBits = _IO_EOF_SEEN | _IO_ERR_SEEN;

/// The filebufs and streams that replicated code has constructed. libstdc++ keeps no such lists.
struct Buffers {
  std::mutex mutex;
  std::vector<FileBuffer *> all;
  std::vector<std::ios_base *> streams;
};

Buffers &buffers() {
  static Buffers *const instance = [] {
    const ContextScope scope(Context::Runtime);
    return new Buffers;
  }();
  return *instance;
}

void constructed(FileBuffer *buffer) {
  if (context() != Context::Replicated) return;
  ContextScope scope(Context::Runtime);
  std::scoped_lock lock(buffers().mutex);
  buffers().all.push_back(buffer);
}

} // namespace

// Each constructor of a filebuf but one constructs a std::__basic_file out of line, and the destructor
// destroys it.
HPDL_INTERPOSE(void, _ZNSt12__basic_fileIcEC1EP15pthread_mutex_t, (void *file, void *lock)) {
  original()(file, lock);
  constructed(FileBuffer::holding(file));
}
HPDL_INTERPOSE(void, _ZNSt13basic_filebufIcSt11char_traitsIcEEC1EOS2_,
               (FileBuffer * buffer, FileBuffer *movedFrom)) {
  original()(buffer, movedFrom);
  constructed(buffer);
}
HPDL_INTERPOSE(void, _ZNSt12__basic_fileIcED1Ev, (void *file)) {
  if (context() != Context::Alone) {
    std::scoped_lock lock(buffers().mutex);
    std::erase(buffers().all, FileBuffer::holding(file));
  }
  original()(file);
}

HPDL_INTERPOSE(void, _ZNSt8ios_baseC2Ev, (std::ios_base * stream)) {
  original()(stream);
  if (context() != Context::Replicated) return;
  const ContextScope scope(Context::Runtime);
  const std::scoped_lock lock(buffers().mutex);
  buffers().streams.push_back(stream);
}
HPDL_INTERPOSE(void, _ZNSt8ios_baseD2Ev, (std::ios_base * stream)) {
  if (context() != Context::Alone) {
    const std::scoped_lock lock(buffers().mutex);
    std::erase(buffers().streams, stream);
  }
  original()(stream);
}

void forEachIostream(const std::function<void(std::ios_base &)> &visit) {
  const std::scoped_lock lock(buffers().mutex);
  for (std::ios_base *stream : buffers().streams) visit(*stream);
}

bool isListed(const std::ios_base &stream) {
  const std::scoped_lock lock(buffers().mutex);
  return std::ranges::count(buffers().streams, &stream) > 0;
}

template <class Char> std::optional<int> descriptorBehind(std::basic_streambuf<Char> *buffer) {
  using Synchronised = __gnu_cxx::stdio_sync_filebuf<Char>;
  if (typeid(*buffer) == typeid(Synchronised)) return static_cast<Synchronised *>(buffer)->file()->_fileno;
  if (auto *file = dynamic_cast<std::basic_filebuf<Char> *>(buffer))
    return reinterpret_cast<FileBuffer *>(file)->fd();
  return std::nullopt;
}
template std::optional<int> descriptorBehind(std::streambuf *);
template std::optional<int> descriptorBehind(std::wstreambuf *);

bool isLibrarysFileBuffer(const std::streambuf &buffer) {
  const std::type_info &type = typeid(buffer);
  return type == typeid(std::filebuf) || type == typeid(__gnu_cxx::stdio_filebuf<char>) ||
         type == typeid(__gnu_cxx::stdio_sync_filebuf<char>);
}

void StreamBuffer::forEach(const std::function<void(StreamBuffer)> &visit) {
  _IO_list_lock();
  for (FILE *file = _IO_list_all; file; file = file->_chain) visit(StreamBuffer(file));
  _IO_list_unlock();
  const std::scoped_lock lock(buffers().mutex);
  for (FileBuffer *buffer : buffers().all) visit(StreamBuffer(buffer));
}

int StreamBuffer::fd() const { return file_ ? file_->_fileno : buffer_->fd(); }

bool StreamBuffer::writable() const { return file_ ? __fwritable(file_) : buffer_->writable(); }

bool StreamBuffer::hasOutput() const {
  if (!file_) return buffer_->pptr() != buffer_->pbase();
  return file_->_mode > 0 ? __fpending(file_) > 0 : file_->_IO_write_ptr > file_->_IO_write_base;
}

std::string_view StreamBuffer::output() const {
  if (!file_) return {buffer_->pbase(), buffer_->pptr()};
  return file_->_mode > 0 ? "" : std::string_view(file_->_IO_write_base, file_->_IO_write_ptr);
}

bool StreamBuffer::flush() { return (file_ ? std::fflush(file_) : buffer_->pubsync()) == 0; }

bool StreamBuffer::inputCanGoBack(bool fromFile) const {
  if (!file_) return !hasInput() || buffer_->holdsTheFilesBytes();
  if (file_->_mode > 0) return !__freading(file_) || feof(file_);
  return !fromFile || !(file_->_flags & inBackup) || file_->_IO_read_ptr == file_->_IO_read_end;
}

bool StreamBuffer::hasInput() const {
  if (!file_) return buffer_->gptr() != buffer_->egptr();
  if (file_->_flags & currentlyPutting) return false;
  return file_->_IO_read_ptr < file_->_IO_read_end || (file_->_flags & inBackup);
}

std::string StreamBuffer::input() const {
  if (!hasInput()) return {};
  if (!file_) return {buffer_->gptr(), buffer_->egptr()};
  std::string bytes(file_->_IO_read_ptr, file_->_IO_read_end);
  // After ungetc, the rest of the main buffer waits behind these pointers.
  if (file_->_flags & inBackup) bytes.append(file_->_IO_save_base, file_->_IO_save_end);
  return bytes;
}

void StreamBuffer::discard() {
  if (file_) {
    file_->_offset = -1;
    __fpurge(file_);
    if (file_->_mode <= 0) {
      file_->_flags &= ~currentlyPutting;
      file_->_IO_read_base = file_->_IO_read_ptr = file_->_IO_read_end = file_->_IO_buf_base;
      file_->_IO_write_base = file_->_IO_write_ptr = file_->_IO_write_end = file_->_IO_buf_base;
    }
  } else {
    buffer_->discard();
  }
}

void StreamBuffer::setLocksForCharacters(bool locks) {
  if (file_) file_->_flags2 = (file_->_flags2 & ~needsLock) | (locks ? needsLock : 0);
}

int StreamBuffer::indicators() const { return file_ ? file_->_flags & indicatorBits : 0; }

void StreamBuffer::setIndicators(int indicators) {
  if (file_) file_->_flags = (file_->_flags & ~indicatorBits) | indicators;
}

} // namespace hpdl::platform
