#include "io/Stream.h"

#include "io/Descriptors.h"

namespace hpdl::io {

Stream::Stream(StreamBuffer buffer) : StreamBuffer(buffer), fd_(buffer.fd()), id_(descriptor(fd_).id) {}

void Stream::findAll(std::vector<Stream> &streams, bool ownToo) {
  forEach([&](StreamBuffer buffer) {
    const Descriptor::Kind kind = descriptor(buffer.fd()).kind;
    if (kind == Descriptor::Console || kind == Descriptor::Shared ||
        (ownToo && kind == Descriptor::Own && buffer.fd() >= 0))
      streams.push_back(Stream(buffer));
  });
}

bool Stream::inputCanGoBack() const { return StreamBuffer::inputCanGoBack(descriptor(fd_).seekable); }

bool Stream::isOpen() const { return descriptor(fd_).id == id_; }

} // namespace hpdl::io
