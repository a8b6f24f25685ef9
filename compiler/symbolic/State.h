// What the interpreter knows at one point of the code.
#pragma once

#include "symbolic/Member.h"
#include "symbolic/Sym.h"

#include <map>
#include <set>

namespace hpdlc {

/// A number, or the address of an object, with what is known of the way to it.
struct Value {
  Value(std::int64_t number = 0) : sym(number) {}
  Value(Sym sym) : sym(sym) {}
  Value operator+(Sym bytes) const {
    Value moved = *this;
    moved.sym = sym + bytes;
    return moved;
  }
  Sym sym;
  /// The innermost member on the way. Scalars in different members do not overlap.
  Member field;
  /// It lies in a record that also holds pointers.
  bool amidPointers = false;
  /// It lies in a union, where a floating-point number may be read as an integer.
  bool inUnion = false;
};

Value select(Sym condition, const Value &a, const Value &b);

/// A place at a constant offset.
struct Cell {
  Sym base;
  std::int64_t offset = 0;
  bool operator<(const Cell &other) const {
    return base == other.base ? offset < other.offset : base < other.base;
  }
};

/// Whether the current iteration has already written a cell.
enum class Written {
  No,
  Maybe,
  /// Yes, unless an inner loop was empty or a condition that is the same for all iterations failed.
  Usually,
  Yes
};

struct State {
  struct Entry {
    Value value;
    std::int64_t size = 0;
    Member field;
    /// What it held before the analysed code, if it is not Local.
    Sym initial;
    bool isUnsigned = false;
  };
  struct Definition {
    std::int64_t size = 0;
    Written level = Written::No;
  };

  /// A Local cell without an entry holds anything; any other holds its initial value, unless it is dirty.
  std::map<Cell, Entry> entries;
  /// Memory whose integers or pointers have changed at unknown offsets: all of it, or one member.
  std::set<std::pair<Sym, Member>> dirty;
  std::map<Cell, Definition> definitions;
  /// By base: the number of bytes from there on that the iteration has set without a gap, at least.
  std::map<Sym, Sym> prefixes;
  /// The addresses of strings that the iteration has set up to their ends.
  std::set<Sym> texts;
  /// The conditions under which control gets here.
  std::vector<Sym> path;
  /// Ended is by exit or an exception: what follows is then as certain as what came before.
  enum Flow { Running, Jumped, Ended } flow = Running;

  bool running() const { return flow == Running; }
  bool isDirty(Sym base, Member field) const;
  void clobber(Sym base, Member field);
  void forgetTexts(Sym base);
  Sym prefixAt(Sym base) const;
  Written written(Cell cell, std::int64_t size) const;
  void assume(Sym condition);
  /// Where control from `other` meets this.
  void join(const State &other);
  /// After a loop, conditions beyond the first `length` speak of variables that are gone.
  void blurPath(std::size_t length);

  static State unreachable() {
    State state;
    state.flow = Ended;
    return state;
  }
};

Sym conjunction(const std::vector<Sym> &conditions, std::size_t from = 0);

} // namespace hpdlc
