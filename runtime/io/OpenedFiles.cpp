#include "io/OpenedFiles.h"

#include "comm/Packing.h"
#include "io/CachedFiles.h"
#include "io/CoveredCall.h"
#include "io/Ordering.h"
#include "io/TouchedFiles.h"
#include "platform/Machine.h"
#include "platform/Process.h"

#include <algorithm>
#include <atomic>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <limits>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

namespace hpdl::io::opened {
namespace {

struct Piece {
  std::int64_t chunk = 0;
  off_t begin = 0, end = 0;
  int rank = 0;
  bool appended = false;
  /// The host may have read the pages, and then writes them back whole: see CachedFiles.h.
  bool coversPages = false;
};

/// By path, in the order in which a rank wrote them.
using Writes = std::map<std::string, std::vector<Piece>>;

[[gnu::init_priority(101)]] Writes writes;
/// On rank 0: of the files that the last loop appended to.
[[gnu::init_priority(101)]] std::map<std::string, off_t> sizesBefore;
constexpr std::int64_t noChunk = -1;
std::atomic<std::int64_t> chunk = noChunk;

std::string pack() {
  Writer letter;
  letter.put(chunk.load());
  for (const auto &[path, pieces] : writes)
    for (const Piece &piece : pieces) {
      letter.putBytes(path);
      letter.put(piece);
    }
  return letter.bytes;
}

/// Returns the sender's last chunk.
std::int64_t unpack(std::span<const std::byte> bytes, Writes &all) {
  Reader letter({reinterpret_cast<const char *>(bytes.data()), bytes.size()});
  const auto last = letter.get<std::int64_t>();
  while (!letter.atEnd()) {
    std::vector<Piece> &pieces = all[std::string(letter.getBytes())];
    pieces.push_back(letter.get<Piece>());
  }
  return last;
}

bool overlapAcrossRanks(std::vector<Piece> pieces) {
  const off_t page = platform::pageSize();
  for (Piece &piece : pieces)
    if (piece.coversPages) {
      piece.begin -= piece.begin % page;
      piece.end += -piece.end & (page - 1);
    }
  std::ranges::sort(pieces, {}, &Piece::begin);
  const Piece *furthest = &pieces.front();
  for (const Piece &piece : pieces) {
    if (piece.begin < furthest->end && piece.rank != furthest->rank) return true;
    if (piece.end > furthest->end) furthest = &piece;
  }
  return false;
}

/// Fails unless the pieces are all appended, and make up the end of the file.
bool putInOrder(const std::string &path, std::vector<Piece> pieces, std::int64_t lastChunk) {
  std::ranges::sort(pieces, {}, &Piece::begin);
  const off_t start = pieces.front().begin;
  off_t end = start;
  for (const Piece &piece : pieces)
    if (!piece.appended || piece.begin != std::exchange(end, piece.end)) return false;
  std::error_code error;
  if (std::cmp_not_equal(std::filesystem::file_size(path, error), end)) return false;

  std::ranges::stable_sort(pieces, {}, &Piece::chunk);
  std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
  std::string tail(end - start, '\0');
  file.seekg(start).read(tail.data(), std::ssize(tail));
  file.seekp(start);
  for (const Piece &piece : pieces)
    if (piece.chunk <= lastChunk)
      file.write(&tail[piece.begin - start], piece.end - piece.begin);
    else
      end -= piece.end - piece.begin;
  file.close();
  if (file) std::filesystem::resize_file(path, end, error);
  return file && !error;
}

} // namespace

void beginChunk(std::int64_t first) { chunk = first; }

std::int64_t currentChunk() { return chunk; }

ssize_t noteWrite(Call call, int fd, ssize_t count, off_t offset) {
  if (call.role != Role::Apart || count <= 0 || chunk == noChunk) return count;
  KeepErrno error;
  ContextScope scope(Context::Runtime);
  struct stat status{};
  if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || status.st_nlink == 0) return count;
  const std::string path = platform::pathOf(fd);
  const off_t begin = offset == here ? lseek(fd, 0, SEEK_CUR) - count : offset;
  const int flags = fcntl(fd, F_GETFL);
  const bool appended = offset == here && (flags & O_APPEND) != 0;

  if (!appended) touched::noteChange(status.st_ino, status.st_dev);
  std::scoped_lock lock(journal().mutex());
  if (chunk == noChunk || path.empty()) return count;
  std::vector<Piece> &pieces = writes[path];
  if (pieces.empty() || pieces.back().chunk != chunk || pieces.back().end != begin ||
      pieces.back().appended != appended)
    pieces.push_back({chunk, begin, begin, communicator().rank(), appended,
                      (flags & O_ACCMODE) == O_RDWR && cached::mayBeStale(fd)});
  pieces.back().end += count;
  return count;
}

bool anyWrites() { return !writes.empty(); }

std::string settle(Ending ending) {
  const std::string mine = pack();
  const bool ended = ending.kind != Ending::None;
  std::int64_t lastChunk = std::numeric_limits<std::int64_t>::max();
  Writes all;
  for (int rank = 0; const auto &bytes : communicator().gather(std::as_bytes(std::span(mine)), 0))
    if (const std::int64_t last = unpack(bytes, all); rank++ == ending.rank && ended) lastChunk = last;

  std::string overwritten;
  for (const auto &[path, pieces] : all) {
    for (const Piece &piece : pieces)
      if (piece.appended) {
        off_t &size = sizesBefore.try_emplace(path, piece.begin).first->second;
        size = std::min(size, piece.begin);
      }
    const bool oneWriter = pieces.front().rank == pieces.back().rank;
    if (oneWriter && pieces.back().chunk <= lastChunk) continue;
    const bool right = std::ranges::any_of(pieces, &Piece::appended) ? putInOrder(path, pieces, lastChunk)
                                                                     : !overlapAcrossRanks(pieces);
    // A program that is ending keeps its own message and status.
    if (!right && !ended) overwritten = path;
  }
  return overwritten;
}

void forgetAppends() { sizesBefore.clear(); }

void undoAppends() {
  std::error_code ignored;
  for (const auto &[path, size] : sizesBefore) std::filesystem::resize_file(path, size, ignored);
}

void shut() {
  writes.clear();
  chunk = noChunk;
}

} // namespace hpdl::io::opened
