#include "coherence/IndexTables.h"

#include "coherence/Closing.h"
#include "memory/WriteWatch.h"

#include <cstring>

namespace hpdl {
namespace {

constexpr std::size_t mostTables = 32, flagBits = 64;

struct Finding {
  Int stretch;
  IndexRanges::Extremes extremes;
};

/// Scans the entries that begin in `mine`. One that ends in another rank's bytes could hold anything.
std::vector<Finding> findingsIn(const IndexRanges &ranges, const Region &mine, const Region &missing) {
  const Column &column = ranges.column;
  std::vector<Finding> findings;
  for (Run run : mine.runs())
    for (Run left = column.entriesIn(run); !left.empty();) {
      const Int stretch = left.begin / ranges.entriesPerStretch;
      const Run entries = left & Run{0, (stretch + 1) * ranges.entriesPerStretch};
      if (findings.empty() || findings.back().stretch != stretch) findings.push_back({stretch, {}});
      const Int last = column.offsetOf(entries.end - 1);
      const bool torn = missing.overlaps(Run{run.end, last + sizeOf(column.type)});
      findings.back().extremes.join(torn ? IndexRanges::Extremes::unknown() : extremesOf(column, entries));
      left.begin = entries.end;
    }
  return findings;
}

/// Returns the bytes that this rank received.
Int share(Communicator &comm, const std::vector<Finding> &findings, IndexRanges &ranges) {
  Int received = 0;
  for (const std::vector<std::byte> &bytes : comm.gather(std::as_bytes(std::span(findings)), 0)) {
    received += std::ssize(bytes);
    for (std::size_t at = 0; at < bytes.size(); at += sizeof(Finding)) {
      Finding finding;
      std::memcpy(&finding, &bytes[at], sizeof finding);
      ranges.stretches[finding.stretch].join(finding.extremes);
    }
  }
  const std::span<std::byte> all = std::as_writable_bytes(std::span(ranges.stretches));
  comm.broadcast(all, 0);
  return comm.isRoot() ? received - std::ssize(findings) * Int{sizeof(Finding)} : std::ssize(all);
}

} // namespace

bool IndexTables::Table::holds() const {
  if (const auto watching = watch.lock(); !watching || watching->written()) return false;
  const std::byte *was = copy.data();
  return std::ranges::all_of(compared.runs(), [&](Run run) {
    const std::byte *now = bytesAt(ranges->column.block.start + run.begin);
    // Not memcmp, whose interceptor under a sanitizer would object to entries that the program never reads.
    std::byte differences{};
    for (Int k = 0; k < run.size(); ++k) differences |= now[k] ^ *was++;
    return differences == std::byte{};
  });
}

void IndexTables::refresh(Place place) {
  if (tables_.size() > mostTables) tables_.erase(tables_.begin(), tables_.end() - mostTables);
  static_assert(mostTables <= flagBits);
  if (tables_.empty()) return;
  std::uint64_t changed = 0;
  for (std::size_t k = 0; k < tables_.size(); ++k)
    if (!tables_[k].holds()) changed |= std::uint64_t{1} << k;
  arrays_.comm().step(place, tables_.size());
  changed = arrays_.comm().unite(changed);
  for (std::size_t k = tables_.size(); k-- > 0;)
    if ((changed >> k & 1U) != 0) tables_.erase(tables_.begin() + static_cast<std::ptrdiff_t>(k));
}

std::shared_ptr<const IndexRanges> IndexTables::scan(Array &array, const Column &column, Int stretches,
                                                     const observe::Site &site) {
  for (const Table &table : tables_)
    if (table.ranges->column == column) return table.ranges;

  State state = *array.state;
  const Ranks ranks = arrays_.ranks();
  const Int each = ceilDiv(column.count, ranks.size), width = sizeOf(column.type);
  const Run slice{column.offsetOf(each * ranks.me), column.offsetOf(each * (ranks.me + 1))};
  const Region current = Region(slice) - state.stale, home = state.stale & state.layout->mine();

  const Int entries = ceilDiv(column.count, stretches);
  const auto ranges = std::make_shared<IndexRanges>(IndexRanges{column, entries, {}});
  ranges->stretches.resize(ceilDiv(column.count, entries));
  arrays_.comm().step(site.place, column.count);
  observe::tell(&observe::Observer::received, site,
                share(arrays_.comm(), findingsIn(*ranges, current | home, state.stale - home), *ranges));

  // Closing protects the pages of an array with stale bytes.
  const Run pages = state.stale.empty() ? protectable(array) : Run{};
  if (array.watch && array.watch->written()) array.watch.reset();
  if (!array.watch)
    array.watch = std::make_shared<memory::WriteWatch>(
        std::span(bytesAt(column.block.start + pages.begin), pages.size()));
  const Run read = Run{slice.begin, slice.end + width} & Run{0, column.offsetOf(column.count - 1) + width};
  Table table{ranges, array.watch, Region(read) - state.stale - Region(pages), {}};
  for (Run run : table.compared.runs())
    for (Int offset = run.begin; offset < run.end; ++offset)
      table.copy.push_back(*bytesAt(column.block.start + offset));
  tables_.push_back(std::move(table));
  state.scanned = true;
  arrays_.setState(array, arrays_.intern(std::move(state)));
  return ranges;
}

} // namespace hpdl
