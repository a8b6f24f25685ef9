#include "platform/StreamTables.h"

#include "platform/Objects.h"

#include <algorithm>
#include <array>
#include <span>

// glibc exports the functions in the table.
extern "C" {
ssize_t _IO_file_read(FILE *, void *, ssize_t);
ssize_t _IO_file_write(FILE *, const void *, ssize_t);
off_t _IO_file_seek(FILE *, off_t, int);
int _IO_file_close(FILE *);
int _IO_file_stat(FILE *, void *);
int _IO_file_sync(FILE *);
extern void *_IO_wfile_jumps[];
}

namespace hpdl::platform {
namespace {

using Table = std::span<void *>;

/// A pointer to the stream's table follows the FILE.
std::array<Table, 2> tablesOf(FILE *stream) {
  constexpr int entries = 21;
  return {Table(*reinterpret_cast<void ***>(stream + 1), entries), Table(_IO_wfile_jumps, entries)};
}

std::array<void *, 6> addressesOf(const StreamOperations &operations) {
  const auto address = [](auto *function) { return reinterpret_cast<void *>(function); };
  return {address(operations.read),  address(operations.write),    address(operations.seek),
          address(operations.close), address(operations.describe), address(operations.sync)};
}

} // namespace

constinit const StreamOperations libcOperations{_IO_file_read,  _IO_file_write, _IO_file_seek,
                                                _IO_file_close, _IO_file_stat,  _IO_file_sync};

bool hasLibcOperations(FILE *stream) {
  const auto functions = addressesOf(libcOperations);
  const auto holds = [&](Table table, std::size_t count) {
    return std::all_of(functions.begin(), functions.begin() + count,
                       [&](void *function) { return std::ranges::count(table, function) > 0; });
  };
  // Wide streams have a `sync` of their own.
  const auto [narrow, wide] = tablesOf(stream);
  return holds(narrow, functions.size()) && holds(wide, functions.size() - 1);
}

bool replaceOperations(FILE *stream, const StreamOperations &replacements) {
  const auto old = addressesOf(libcOperations), wanted = addressesOf(replacements);
  // Entries are known by their values, so nothing depends on their order.
  for (Table table : tablesOf(stream))
    for (void *&slot : table)
      if (const auto *found = std::ranges::find(old, slot);
          found != old.end() && !overwritePointer(&slot, wanted[found - old.begin()]))
        return false;
  return true;
}

void recordWrite(FILE *stream, ssize_t count, bool failed) {
  if (failed) stream->_flags |= _IO_ERR_SEEN;
  if (stream->_offset >= 0) stream->_offset += count;
}

} // namespace hpdl::platform
