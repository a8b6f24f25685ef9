#include "check/Shadow.h"

#include "evaluate/Scalar.h"

#include <bit>
#include <utility>

namespace hpdl::check {
namespace {

Role roleOf(const Access &access) {
  switch (access.verb) {
  case Verb::Update:
  case Verb::Reduce:
    return access.rule == Rule::Sum || access.rule == Rule::Product || access.rule == Rule::Xor
               ? Role::Total
               : Role::Exempt;
  case Verb::Scratch:
  case Verb::Private: return Role::Temporary;
  case Verb::Read:
  case Verb::Write: return Role::Element;
  default: return Role::Exempt;
  }
}

std::uint64_t valueAt(Run cell) {
  const std::byte *bytes = bytesAt(cell.begin);
  switch (cell.size()) {
  case 8: return loadAs<std::uint64_t>(bytes);
  case 4: return loadAs<std::uint32_t>(bytes);
  case 2: return loadAs<std::uint16_t>(bytes);
  default: return loadAs<std::uint8_t>(bytes);
  }
}

std::uint32_t hashAt(Run cell) { return mixHash(0, valueAt(cell)) >> 32; }

} // namespace

Shadow::Shadow(Subject &subject, Probe &probe, Spare &spare)
    : subject_(subject), probe_(probe), spare_(spare) {
  std::vector<Run> hulls;
  for (const Use &use : subject.uses.all())
    if (const Address start = subject.blockOf(use).start; writes(use))
      hulls.push_back({start + use.pattern.hull().begin, start + use.pattern.hull().end});
  watched_ = Region(std::move(hulls));
  probe.low = watched_.hull().begin;
  probe.high = watched_.hull().end;
  for (const Role role : {Role::Temporary, Role::Total, Role::Exempt})
    roles_.emplace_back(role, subject.addresses(subject.uses.all(),
                                                [&](const Use &use) { return roleOf(*use.access) == role; }));
}

Shadow::~Shadow() {
  for (auto &[number, page] : pages_) {
    probe_.lineFor(number << pageShift) = {};
    if (!page.cells.empty()) spare_.push_back(std::move(page.cells));
  }
}

Page &Shadow::pageAt(Address address) {
  if (const Probe::Line &line = probe_.lineFor(address); line.page == address >> pageShift)
    return *line.record;
  const auto [at, isNew] = pages_.try_emplace(address >> pageShift);
  Page &page = at->second;
  const Run whole{address & -pageBytes, (address & -pageBytes) + pageBytes};
  if (!isNew || !watched_.overlaps(whole)) return page;
  if (!spare_.empty()) {
    page.cells = std::move(spare_.back());
    spare_.pop_back();
  }
  page.cells.assign(pageBytes >> page.shift, {static_cast<std::uint32_t>(Role::Exempt)});
  const auto paint = [&](Role role, const Region &region) {
    (region & Region(whole)).forEachRun([&](Run run) {
      std::ranges::fill(cellsOf(page, run), Cell{static_cast<std::uint32_t>(role)});
    });
  };
  paint(Role::Element, watched_);
  for (const auto &[role, region] : roles_) paint(role, region);
  return page;
}

std::span<Cell> Shadow::cellsOf(Page &page, Run addresses) {
  const int shift = std::countr_zero(static_cast<std::uint64_t>(addresses.begin | addresses.end));
  if (shift < page.shift) {
    page.cells.resize(pageBytes >> shift);
    for (std::size_t k = page.cells.size(); k-- > 0;) page.cells[k] = page.cells[k >> (page.shift - shift)];
    page.shift = shift;
  }
  return std::span(page.cells)
      .subspan((addresses.begin & (pageBytes - 1)) >> page.shift, addresses.size() >> page.shift);
}

void Shadow::access(Run addresses, bool write) {
  for (Address at = addresses.begin, end = 0; at < addresses.end; at = end) {
    end = std::min(addresses.end, (at & -pageBytes) + pageBytes);
    Page &page = pageAt(at);
    if (!page.cells.empty()) visit(page, {at, end}, write);
    probe_.lineFor(at) = {at >> pageShift, page.cells.data(), page.shift, &page};
  }
}

void Shadow::visit(Page &page, Run addresses, bool write) {
  const std::span<Cell> cells = cellsOf(page, addresses);
  const auto addressesOf = [&](const Cell &cell) {
    const Address begin = addresses.begin + ((&cell - cells.data()) << page.shift);
    return Run{begin, begin + (Int{1} << page.shift)};
  };
  // Code that is not instrumented may have set a temporary.
  const auto changed = [&](const Cell &cell) {
    return cell.role() == Role::Temporary && cell.writer() != 0 && cell.writer() != probe_.now &&
           cell.mark != hashAt(addressesOf(cell));
  };
  const bool sets = write || std::ranges::any_of(cells, changed);

  for (Cell &cell : cells) {
    if (cell.admits(probe_.now, write)) continue;
    const Run here = addressesOf(cell);
    const bool temporary = cell.role() == Role::Temporary;
    if (write || (temporary && sets)) {
      doubts_.push_back({here, cell, valueAt(here)});
      cell.setWriter(probe_.now);
    } else if (cell.role() == Role::Total) {
      if (std::exchange(cell.mark, probe_.now) != probe_.now) doubts_.push_back({here, cell, 0});
    } else {
      subject_.fail(subject_.iteration(probe_.now) + " reads " + subject_.place(here.begin) +
                    (temporary ? " before setting it, and gets what " : ", which ") +
                    subject_.iteration(cell.writer()) + " wrote");
    }
  }
}

void Shadow::settle() {
  for (const auto &[addresses, before, value] : doubts_) {
    const auto fail = [&, at = addresses.begin](const char *verb, const char *link, IterationNumber other,
                                                const char *deed) {
      subject_.fail(subject_.iteration(probe_.now) + verb + subject_.place(at) + link +
                    subject_.iteration(other) + deed);
    };
    if (before.role() == Role::Element || before.isUnwritten()) {
      // Storing the value that is there already does no harm, and is how flags are set.
      if (valueAt(addresses) == value) continue;
      if (before.writer() != 0) fail(" overwrites ", ", which ", before.writer(), " wrote");
      fail(" overwrites ", ", which ", before.mark, " read");
    }
    Cell &cell = cellsOf(pageAt(addresses.begin), addresses).front();
    if (before.role() == Role::Temporary)
      cell.mark = hashAt(addresses);
    else if (cell.writer() != probe_.now)
      fail(" uses the partial result in ", ", to which ", cell.writer(), " contributed");
  }
  doubts_.clear();
}

} // namespace hpdl::check
