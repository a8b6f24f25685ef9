#include "io/SharedStreams.h"

#include "io/Descriptors.h"
#include "io/Ordering.h"

#include <fcntl.h>
#include <unistd.h>
#include <utility>

namespace hpdl::io {
namespace {

/// The program has not asked for this flush, so it hears of a failure later.
void flush(Stream &stream, Context as) {
  if (!stream.hasOutput()) return;
  const ContextScope scope(as);
  Descriptor &file = descriptor(stream.fd());
  const int earlier = std::exchange(file.lateError, 0);
  file.flushedByRuntime = true;
  file.lateError = stream.flush() ? earlier : errno;
  file.flushedByRuntime = false;
  if (file.lateError) stream.discard();
}

/// Hands the input that a stream has buffered back to its descriptor.
void returnInput(Stream &stream, Role as) {
  const int fd = stream.fd();
  const std::string input = stream.input();
  stream.discard();
  if (input.empty()) return;
  if (descriptor(fd).seekable)
    seekIn({"a seek in a stream", as}, fd, -static_cast<off_t>(input.size()), SEEK_CUR);
  else if (as == Role::Apart)
    journal().unread(descriptor(fd).id, input);
  else if (isRoot())
    giveBack(fd, input);
}

} // namespace

void SharedStreams::begin() {
  streams_.clear();
  Stream::findAll(streams_);
  for (Stream &stream : streams_) flush(stream, Context::Replicated);
  // Only `local` begins with such a stream, and leaves it as it is.
  std::erase_if(streams_, [](const Stream &stream) { return !stream.inputCanGoBack(); });
  for (Stream &stream : streams_) returnInput(stream, Role::Replicated);
  indicatorsBefore_.clear();
  for (const Stream &stream : streams_) indicatorsBefore_.push_back(stream.indicators());
}

void SharedStreams::restoreIndicators() {
  for (std::size_t k = 0; k < streams_.size(); k++) streams_[k].setIndicators(indicatorsBefore_[k]);
}

int SharedStreams::indicatorsOf(int fd) const {
  int indicators = 0;
  for (const Stream &stream : streams_)
    if (stream.fd() == fd && stream.isOpen()) indicators |= stream.indicators();
  return indicators;
}

void SharedStreams::endChunk() {
  for (Stream &stream : streams_) {
    if (!stream.isOpen()) continue;
    flush(stream, Context::Apart);
    if (!stream.hasInput() && !descriptor(stream.fd()).positioned) continue;
    if (stream.inputCanGoBack())
      returnInput(stream, Role::Apart);
    else
      journal().doubt(Doubt::ConvertedInput);
  }
  for (auto [id, fd] : knownDescriptors())
    if (std::exchange(descriptor(fd).positioned, false))
      journal().move(id, descriptor(fd).position, indicatorsOf(fd));
}

void SharedStreams::dropOutput() {
  for (Stream &stream : streams_)
    if (stream.isOpen() && stream.hasOutput()) stream.discard();
}

std::vector<FileChange> SharedStreams::complete(FileChanges &changes) const {
  for (auto [id, fd] : knownDescriptors()) {
    const Descriptor &file = descriptor(fd);
    if (file.kind != Descriptor::Shared || (!file.advanced && !changes.byId.contains(id))) continue;
    FileChange &change = changes.of(id);
    if (!change.moved) change.indicators = indicatorsOf(fd);
    if (file.lateError) change.indicators |= Stream::errorIndicator;
    change.lateError = file.lateError;
    change.position = file.seekable ? lseek(fd, 0, SEEK_CUR) : 0;
  }
  std::vector<FileChange> list;
  list.reserve(changes.byId.size());
  for (auto &[id, change] : changes.byId) list.push_back(change);
  return list;
}

void SharedStreams::apply(const FileChange &change) {
  const int fd = numberOf(change.id);
  if (fd < 0) return;
  Descriptor &file = descriptor(fd);
  file.lateError = change.lateError;
  file.position = change.position;
  for (Stream &stream : streams_)
    if (stream.fd() == fd && stream.isOpen()) stream.setIndicators(change.indicators);
  if (!change.closed) return;
  // This rank's stream lives on, so its number must stay taken.
  file.kind = Descriptor::Abandoned;
  const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
  dup3(nothing, fd, O_CLOEXEC);
  close(nothing);
}

void SharedStreams::end() {
  for (Stream &stream : streams_)
    if (stream.isOpen()) stream.discard();
  for (auto [id, fd] : knownDescriptors()) descriptor(fd).advanced = descriptor(fd).positioned = false;
}

} // namespace hpdl::io
