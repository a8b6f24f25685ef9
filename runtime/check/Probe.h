// The test that every load and store of a checked program makes. It is linked into the program, so it must
// not need the C++ library.
#pragma once

#include <cstdint>

namespace hpdl::check {

/// An iteration, counted from 1. It is 0 for none.
using IterationNumber = std::uint32_t;
inline constexpr IterationNumber lastIterationNumber = (IterationNumber{1} << 29) - 1;

/// What the footprint says of some bytes. Where it says several things, the later here wins.
enum class Role : std::uint32_t {
  /// No iteration may touch what another writes.
  Element = 0,
  /// An iteration must write it before reading it.
  Temporary = 1U << 29,
  /// A sum or the like, which an iteration has no reason to read unless it adds to it.
  Total = 2U << 29,
  Exempt = 4U << 29
};

/// The history of 1, 2, 4 or 8 bytes.
struct Cell {
  /// A role, and the last iteration that wrote.
  std::uint32_t state = 0;
  /// Until it is written, the first iteration that read it. For a temporary, a hash of the value left there.
  std::uint32_t mark = 0;

  IterationNumber writer() const { return state & lastIterationNumber; }
  Role role() const { return static_cast<Role>(state & ~lastIterationNumber); }
  /// An element or a total that still has its value from before the construct.
  bool isUnwritten() const { return (state & ~static_cast<std::uint32_t>(Role::Total)) == 0; }
  void setWriter(IterationNumber now) { state = (state & ~lastIterationNumber) | now; }

  /// Records an access that needs no second look.
  [[gnu::always_inline]] bool admits(IterationNumber now, bool write) {
    if (isUnwritten()) {
      if (mark != 0 && mark != now) return !write;
      (write ? state : mark) |= now;
      return true;
    }
    if (writer() == now || role() == Role::Exempt) return true;
    if (!write) return writer() == 0;
    if (role() == Role::Total) setWriter(now);
    return role() == Role::Total;
  }
};

inline constexpr int pageShift = 12, chunkShift = 9;
inline constexpr std::int64_t pageBytes = std::int64_t{1} << pageShift;

struct Page;

struct Probe {
  /// A recently used page. It has no cells if the construct does not write there.
  struct Line {
    std::int64_t page = -1;
    Cell *cells = nullptr;
    std::int64_t shift = 0;
    Page *record = nullptr;
  };
  /// Addresses that the clauses allow.
  struct Permit {
    std::int64_t begin = 0, end = 0;
  };
  static constexpr std::uint64_t lineCount = 8192, permitCount = 256;

  IterationNumber now = 0;
  bool hasClauses = false;
  /// Accesses outside these addresses do not matter.
  std::int64_t low = 0, high = 0;
  Permit permits[2][permitCount];
  Line lines[lineCount];

  Line &lineFor(std::int64_t address) { return lines[(address >> pageShift) & (lineCount - 1)]; }
  Permit &permitFor(std::int64_t address, bool write) {
    // Large arrays all start at the same place in a huge page.
    return permits[write][((address >> chunkShift) + 37 * (address >> 21)) & (permitCount - 1)];
  }

  [[gnu::always_inline]] bool admits(std::int64_t address, std::int64_t size, bool write) {
    if (__builtin_expect(address >= high || address + size <= low, 1)) return true;
    if (hasClauses) {
      const Permit &permit = permitFor(address, write);
      if (address < permit.begin || address + size > permit.end) return false;
    }
    const Line &line = lineFor(address);
    if (line.page != address >> pageShift) return false;
    const std::int64_t offset = address & (pageBytes - 1);
    // The usual case, in which the size is a constant.
    if (__builtin_constant_p(size) && (offset & (size - 1)) == 0) {
      if (line.cells == nullptr) return true;
      if (line.shift == __builtin_ctzll(size)) return line.cells[offset / size].admits(now, write);
    }
    if (offset + size > pageBytes) return false;
    if (line.cells == nullptr) return true;
    const std::int64_t unit = std::int64_t{1} << line.shift;
    if (((offset | size) & (unit - 1)) != 0) return false;
    Cell *cell = line.cells + (offset >> line.shift);
    for (; size > 0; size -= unit)
      if (!cell++->admits(now, write)) return false;
    return true;
  }
};

#pragma GCC visibility push(default)
extern "C" {
/// Null except on the first thread, in an iteration that is being checked.
[[gnu::tls_model("initial-exec")]] extern __thread Probe *hpdl_check_probe;

/// Called before the program's constructors.
void hpdl_check_start();
/// Takes an access that the probe did not admit, before it happens.
void hpdl_check_access(const volatile void *address, std::int64_t size, bool write);
/// Takes a transform, before it happens. Null arrays are the plan's own.
void hpdl_check_transform(const void *plan, void *in, void *out);
}
#pragma GCC visibility pop

[[gnu::always_inline]] inline void access(const volatile void *address, std::int64_t size, bool write) {
  Probe *probe = hpdl_check_probe;
  if (probe != nullptr && !probe->admits(reinterpret_cast<std::int64_t>(address), size, write))
    hpdl_check_access(address, size, write);
}

} // namespace hpdl::check
