#include "coherence/IndexTables.h"

#include "coherence/Closing.h"
#include "comm/Packing.h"
#include "memory/Pages.h"
#include "memory/WriteWatch.h"

#include <cstring>

namespace hpdl {
namespace {

constexpr std::size_t mostTables = 64;
constexpr Int fewestStretches = 512, stretchesPerRank = 32;

/// Scans the entries that begin in `mine`, in stretches of this length. One that ends in another rank's bytes
/// could hold anything.
std::vector<Finding> findingsIn(const Column &column, Int stretch, const Region &mine,
                                const Region &missing) {
  std::vector<Finding> findings;
  mine.forEachRun([&](Run run) {
    for (Run left = column.entriesIn(run); !left.empty(); left.begin = findings.back().entries.end) {
      const Run entries = left & Run{0, (left.begin / stretch + 1) * stretch};
      const Int last = column.offsetOf(entries.end - 1);
      const bool torn = missing.overlaps(Run{run.end, last + sizeOf(column.type)});
      findings.push_back(torn ? Finding{entries} : scanEntries(column, entries));
    }
  });
  return findings;
}

/// Calls `number` with each member, and with a value that is usually close to it and has been passed before.
void walk(Finding &finding, const Finding &previous, const auto &number) {
  number(finding.entries.begin, previous.entries.end);
  number(finding.entries.end, finding.entries.begin);
  number(finding.first, previous.first);
  number(finding.last, finding.first);
  number(finding.lattice, 0);
  number(finding.steady, 0);
  Int near = finding.first;
  for (Run &run : finding.values) {
    Int filled = run.empty() ? 0 : 1;
    number(filled, 0);
    if (filled == 0) break;
    number(run.begin, near);
    number(run.end, run.begin);
    near = run.end;
  }
}

/// Every rank's findings. They travel as differences, which are short.
std::vector<Finding> share(Communicator &comm, std::vector<Finding> mine, const observe::Site &site) {
  using Bits = std::uint64_t;
  Writer writer;
  for (Finding previous; Finding & finding : mine) {
    walk(finding, previous, [&](Int value, Bits near) { writer.putSmall(static_cast<Int>(value - near)); });
    previous = finding;
  }
  std::vector<Finding> all;
  Int received = -std::ssize(writer.bytes);
  for (const std::vector<std::byte> &bytes : comm.allgather(std::as_bytes(std::span(writer.bytes)))) {
    received += std::ssize(bytes);
    Reader reader({reinterpret_cast<const char *>(bytes.data()), bytes.size()});
    for (Finding previous; !reader.atEnd(); previous = all.back())
      walk(all.emplace_back(), previous,
           [&]<class T>(T &value, Bits near) { value = static_cast<T>(reader.getSmall() + near); });
  }
  observe::tell(&observe::Observer::received, site, received);
  return all;
}

/// Collective. Whether the column may hold pointers that are the same on all ranks. The first stands for all.
bool hasCommonPointers(Communicator &comm, const Column &column, const Region &stale) {
  if (column.type != Type::I64) return false;
  Address first = 0;
  const Region bytes(Run{column.first, column.offsetOf(column.count - 1) + sizeOf(column.type)});
  (bytes - stale).forEachRun([&](Run run) {
    const Run entries = column.entriesIn(run);
    for (Int k = entries.begin; k < entries.end && first == 0; ++k)
      std::memcpy(&first, bytesAt(column.block.start + column.offsetOf(k)), sizeof first);
  });
  return comm.allHave(first);
}

} // namespace

bool IndexTables::Table::holds() const {
  if (const auto watching = watch.lock(); !watching || watching->written()) return false;
  const std::byte *was = copy.data();
  return std::ranges::all_of(compared.runs(), [&](Run run) {
    return memory::areEqual(bytesAt(ranges->column().block.start + run.begin),
                            std::exchange(was, was + run.size()), run.size());
  });
}

std::uint64_t IndexTables::poll(const observe::Site &site, const std::function<bool(const Table &)> &test) {
  static_assert(mostTables <= std::numeric_limits<std::uint64_t>::digits);
  std::uint64_t flags = 0;
  for (std::size_t k = 0; k < tables_.size(); ++k)
    if (test(tables_[k])) flags |= std::uint64_t{1} << k;
  arrays_.comm().step(site.place, tables_.size());
  return arrays_.comm().unite(flags);
}

bool IndexTables::refresh(const observe::Site &site, const Scans *needed) {
  const bool overflowed = tables_.size() > mostTables;
  if (overflowed) tables_.erase(tables_.begin(), tables_.end() - mostTables);
  const auto isNeeded = [&](const Table &table) {
    return needed != nullptr && std::ranges::any_of(*needed, [&](const auto &scan) {
             return !scan.owner_before(table.ranges) && !table.ranges.owner_before(scan);
           });
  };
  for (Table &table : tables_) table.used |= isNeeded(table);
  // A new plan may need any table.
  const auto matters = [&](const Table &table) {
    return (needed == nullptr || isNeeded(table)) && !table.holds();
  };
  if (tables_.empty() || (poll(site, matters) == 0 && !overflowed)) return false;

  // One that has served since its last scan is likely to again, and its plans may last.
  const std::uint64_t changed = poll(site, [](const Table &table) { return !table.holds(); }),
                      wanted = poll(site, [](const Table &table) { return table.used; }),
                      gone = poll(site, [&](const Table &table) {
                        const Block &block = table.ranges->column().block;
                        const Array *array = arrays_.recorded(block.start);
                        return array == nullptr || array->block != block;
                      });
  for (std::size_t k = tables_.size(); k-- > 0;) {
    if ((changed >> k & 1U) == 0) continue;
    if ((wanted >> k & 1U) == 0 || (gone >> k & 1U) != 0) {
      tables_.erase(tables_.begin() + static_cast<Int>(k));
      continue;
    }
    const Column column = tables_[k].ranges->column();
    Array *array = arrays_.find(column.block.start);
    HPDL_ASSERT(array != nullptr && array->block == column.block);
    array->unprotect();
    Table later = make(*array, column, site);
    later.ranges->changes = true;
    if (tables_[k].ranges->renew(*later.ranges)) later.ranges = tables_[k].ranges;
    tables_[k] = std::move(later);
  }
  return true;
}

std::shared_ptr<const IndexRanges> IndexTables::scan(Array &array, const Column &column,
                                                     const observe::Site &site) {
  auto table = std::ranges::find(tables_, column, [](const Table &one) { return one.ranges->column(); });
  if (table == tables_.end()) table = tables_.insert(table, make(array, column, site));
  table->used = true;
  return table->ranges;
}

IndexTables::Table IndexTables::make(Array &array, const Column &column, const observe::Site &site) {

  State state = *array.state;
  const Ranks ranks = arrays_.ranks();
  const Int each = ceilDiv(column.count, ranks.size), width = sizeOf(column.type);
  const Run slice{column.offsetOf(each * ranks.me), column.offsetOf(each * (ranks.me + 1))};
  const Region current = Region(slice) - state.stale, home = state.stale & state.layout->mine();

  // A rank's iterations seldom start where a stretch does, and then seem to reach as far as the whole of it.
  const Int stretch = ceilDiv(column.count, std::max(fewestStretches, stretchesPerRank * ranks.size));
  std::vector<Finding> mine = findingsIn(column, stretch, current | home, state.stale - home);
  arrays_.comm().step(site.place, column.count);
  const auto ranges = std::make_shared<IndexRanges>(column, share(arrays_.comm(), std::move(mine), site));

  ranges->hasCommonPointers = hasCommonPointers(arrays_.comm(), column, state.stale);
  ranges->isEverywhere = state.stale.empty() && state.indeterminate.empty();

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

  state.scanned = true;
  arrays_.setState(array, arrays_.intern(std::move(state)));
  return table;
}

} // namespace hpdl
