#include "io/Rollback.h"

#include "base/Hash.h"
#include "io/Descriptors.h"
#include "io/Ordering.h"
#include "io/TouchedFiles.h"

#include <algorithm>
#include <sys/stat.h>
#include <unistd.h>

namespace hpdl::io::rollback {
namespace {

struct Text {
  std::size_t size = 0;
  std::uint64_t hash = 0;
  /// The whole lines, and the bytes after those.
  std::pair<std::size_t, std::size_t> end;

  void add(std::string_view bytes) {
    size += bytes.size();
    for (const char byte : bytes) {
      hash = mixHash(hash, byte);
      end = byte == '\n' ? std::pair(end.first + 1, std::size_t{0}) : std::pair(end.first, end.second + 1);
    }
  }
};

struct Record {
  int id = 0, lateError = 0;
  off_t position = 0;
  /// Of a regular file that can be written. Another rank than 0 may find one that iterations have extended.
  off_t size = -1;
  std::string input = {};
  Text firstRun = {}, secondRun = {};
};

[[gnu::init_priority(101)]] std::vector<Record> records;
std::atomic<bool> irreversible = false;
bool isSecondRun = false, isExpected = false, isInDoubt = false;
/// What the first run printed is right. Times in it may have other lengths now, so it is skipped by lines.
bool firstRunStands = false;
Place place;

Record *recordOf(int fd) {
  const auto found = std::ranges::find(records, descriptor(fd).id, &Record::id);
  return found == records.end() ? nullptr : &*found;
}

[[noreturn]] void refuseOutput() {
  fail(place, "this loop had to run again serially, but it had already printed what the serial run does not");
}

} // namespace

void begin(Undoing undoing) {
  const bool wanted = undoing != Undoing::Impossible, expected = undoing >= Undoing::Expected;
  isInDoubt = undoing == Undoing::InDoubt;
  records.clear();
  irreversible = false;
  isExpected = expected;
  touched::begin(wanted, expected);
  isSecondRun = false;
  place = constructPlace();
  if (!wanted) return;
  for (auto [id, fd] : knownDescriptors()) {
    const Descriptor &file = descriptor(fd);
    struct stat status{};
    const bool hasSize = (isRoot() || (expected && file.real)) && file.seekable && file.writable &&
                         fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
    records.push_back({id, file.lateError, file.position, hasSize ? status.st_size : -1});
  }
}

void noteClock() {
  if (isInDoubt && inConstruct()) requestRerun();
}

void noteIrreversible() { irreversible = true; }

bool allowIrreversible() {
  if (!isExpected || !inConstruct()) return irreversible = true;
  requestRerun();
  errno = ECANCELED;
  return false;
}

bool allowWrite(int fd, off_t offset) {
  const Record *record = recordOf(fd);
  if (isExpected && record && record->size >= 0) return offset >= record->size || allowIrreversible();
  touched::noteChange(descriptor(fd).identity);
  return true;
}

void noteOutput(int fd, std::string_view bytes) {
  if (Record *record = recordOf(fd); record && !descriptor(fd).seekable) record->firstRun.add(bytes);
}

void noteInput(int fd, std::string_view bytes) {
  if (Record *record = recordOf(fd)) record->input += bytes;
}

void noteUnread(int fd, std::string_view bytes) {
  Record *record = recordOf(fd);
  if (!record) return;
  // The program may have put back other bytes than it took.
  if (!record->input.ends_with(bytes)) return noteIrreversible();
  record->input.resize(record->input.size() - bytes.size());
}

bool carryOut(bool mayStopEarlier) {
  std::vector<ino_t> overwritten;
  for (const Record &record : records) {
    const int fd = numberOf(record.id);
    const bool wroteInside = fd >= 0 && isRoot() && record.position < record.size &&
                             !descriptor(fd).appends && descriptor(fd).position != record.position;
    if (wroteInside) overwritten.push_back(descriptor(fd).identity);
  }
  if (anyRank(irreversible) || !touched::takeBack(mayStopEarlier, overwritten)) return false;

  for (const Record &record : records) {
    const int fd = numberOf(record.id);
    Descriptor &file = descriptor(fd);
    file.position = record.position;
    file.lateError = record.lateError;
    if (!isRoot()) continue;
    if (file.seekable) lseek(fd, record.position, SEEK_SET);
    // The second run makes the direct writes again, wherever they went.
    if (struct stat status{}; record.size >= 0 && fstat(fd, &status) == 0 && status.st_size > record.size &&
                              ftruncate(fd, record.size) != 0)
      file.lateError = errno;
    giveBack(fd, record.input);
  }
  firstRunStands = mayStopEarlier && !isInDoubt;
  return isSecondRun = true;
}

std::string_view notYetWritten(int fd, std::string_view bytes) {
  Record *record = isSecondRun ? recordOf(fd) : nullptr;
  if (!record) return bytes;
  if (firstRunStands) {
    for (; !bytes.empty() && record->secondRun.end < record->firstRun.end; bytes.remove_prefix(1)) {
      if (bytes[0] == '\n' && record->secondRun.end.first == record->firstRun.end.first) {
        record->secondRun.end = record->firstRun.end;
        break;
      }
      record->secondRun.add(bytes.substr(0, 1));
    }
    return bytes;
  }
  const std::string_view again = bytes.substr(0, record->firstRun.size - record->secondRun.size);
  record->secondRun.add(again);
  if (record->secondRun.size == record->firstRun.size && record->secondRun.hash != record->firstRun.hash)
    refuseOutput();
  return bytes.substr(again.size());
}

void finish() {
  isSecondRun = false;
  for (const Record &record : records)
    if (firstRunStands ? record.secondRun.end.first < record.firstRun.end.first
                       : record.secondRun.size != record.firstRun.size)
      refuseOutput();
}

} // namespace hpdl::io::rollback
