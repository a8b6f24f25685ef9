#include "io/CachedFiles.h"

#include "base/Hash.h"
#include "io/Descriptors.h"
#include "io/Ordering.h"
#include "platform/FileSystems.h"

#include <set>
#include <sys/utsname.h>
#include <unistd.h>

namespace hpdl::io::cached {
namespace {

bool spansHosts = false, isRemote = false;
std::atomic<bool> wroteDirectly = false;
/// Files that this construct has done so with. The journal's mutex guards them.
[[gnu::init_priority(101)]] std::set<ino_t> refreshed, usedInOrder;

/// The ranks of a `local` block may wait for each other, and so cannot wait for rank 0 to write or read.
bool goesThroughRoot(int fd) { return isRemote && descriptor(fd).mayBeStale && !inLocalBlock(); }

bool isWritten(const Descriptor &file) {
  return file.kind == Descriptor::Shared && file.mayBeStale && file.writable;
}

} // namespace

void start() {
  utsname names{};
  uname(&names);
  const std::uint64_t mine = hashOf(names.nodename);
  std::uint64_t roots = mine;
  share(bytesOf(&roots));
  isRemote = mine != roots;
  spansHosts = anyRank(isRemote);
}

bool mayBeStale(int fd) { return spansHosts && communicator().size() > 1 && !platform::isCoherent(fd); }

void publish(ino_t identity) {
  for (const auto &[id, fd] : knownDescriptors())
    if (isWritten(descriptor(fd)) && descriptor(fd).identity == identity) platform::writeBack(fd);
}

void beginConstruct() {
  refreshed.clear();
  usedInOrder.clear();
  wroteDirectly = false;
  for (const auto &[id, fd] : knownDescriptors()) {
    Descriptor &file = descriptor(fd);
    if (!isWritten(file)) continue;
    // The serial program would hear of a failure when it closes the file.
    if (isRoot() && !platform::writeBack(fd) && file.lateError == 0) file.lateError = errno;
    share(bytesOf(&file.lateError));
  }
}

void refreshAll() {
  for (const auto &[id, fd] : knownDescriptors())
    if (descriptor(fd).kind == Descriptor::Shared && descriptor(fd).mayBeStale) platform::revalidate(fd);
}

void refresh(int fd) {
  if (!descriptor(fd).mayBeStale) return;
  const KeepErrno error;
  const ContextScope scope(Context::Runtime);
  const std::scoped_lock lock(journal().mutex());
  if (inLocalBlock() || (isRemote && refreshed.insert(descriptor(fd).identity).second))
    platform::revalidate(fd);
}

bool writesThroughRoot(int fd) { return goesThroughRoot(fd); }

void noteOrderedUse(int fd) {
  if (!goesThroughRoot(fd)) return;
  const ino_t identity = descriptor(fd).identity;
  const std::scoped_lock lock(journal().mutex());
  for (const auto &[id, other] : knownDescriptors())
    if (isWritten(descriptor(other)) && descriptor(other).identity == identity) usedInOrder.insert(identity);
}

bool readsThroughRoot(int fd) {
  if (!goesThroughRoot(fd)) return false;
  const std::scoped_lock lock(journal().mutex());
  return usedInOrder.contains(descriptor(fd).identity);
}

bool syncDirectWrite(int fd) {
  if (!isWritten(descriptor(fd)) || !(isRemote || inLocalBlock())) return true;
  const ContextScope scope(Context::Runtime);
  wroteDirectly = true;
  return platform::writeBack(fd);
}

bool anyDirectWrites() { return wroteDirectly; }

} // namespace hpdl::io::cached
