// What a piece of code reads, writes and otherwise does, as the interpreter found it.
#pragma once

#include "analysis/State.h"

namespace clang {
class Expr;
class Stmt;
} // namespace clang

namespace hpdl {

struct Access {
  enum Kind { Read, Write, Update } kind = Read;
  Sym base, offset;
  std::int64_t width = 1;
  /// The footprint language's name for a scalar, "pointer", or empty for anything else.
  std::string type;
  /// For an Update, how contributions combine; empty if they do not (an integer plus a fraction).
  std::string rule;
  std::vector<Sym> path;
  /// It may leave out offsets for reasons that `path` does not give.
  bool partial = false;
  /// For a Write of an integer.
  std::optional<Sym> stored;
  const clang::FieldDecl *field = nullptr;
  bool holes = false;
  /// The bytes hold pointers, or bits that neighbouring elements share.
  bool cannotTravel = false;
  /// For a Read or Update of a cell: whether the same iteration has written it before.
  Written written = Written::No;
  /// For a Write made under `if (e > m) { m = e; ... }`, the address of `m`.
  std::optional<Sym> leader;
  /// A Read whose value goes through a call or a choice and straight back, as in `g = gcd(g, a[i])`.
  bool folds = false;
  /// It comes from a `reads` or `writes` clause.
  bool declared = false;
  /// Replicated code makes it before the one call to a function with directives.
  bool beforeCall = false;
  /// The innermost expression that the user wrote.
  const clang::Expr *source = nullptr;

  Sym address() const { return base + offset; }
  bool isCell() const { return base.invariant() && offset.constant(); }
  /// Whether it may change what a load of an integer or pointer sees.
  bool steers() const { return kind != Read && !type.starts_with('f') && !type.starts_with('c'); }
  /// Through the same base; other aliases are for the runtime to find.
  bool mayOverlap(const Access &other) const {
    if (base != other.base) return false;
    if (auto gap = (other.offset - offset).constant(); gap && offset.invariant())
      return *gap < width && -*gap < other.width;
    return !field || !other.field || field == other.field;
  }
};

struct Obstacle {
  enum Kind {
    Unseen,      ///< A call whose body is not known.
    Opaque,      ///< Code or an address that the analysis does not follow.
    Unshareable, ///< Understood, and harmless in replicated code, but ranks cannot divide it.
    HiddenState, ///< rand(), or reading a stream that iterations share.
    Jump,        ///< Control leaves the analysed code.
    Resize,      ///< A container that was made elsewhere changes its size.
  } kind = Opaque;
  const clang::Stmt *source = nullptr;
  std::string reason;
  /// For a Resize, the container.
  Sym address = 0;
};

struct Effects {
  std::vector<Access> accesses;
  std::vector<Obstacle> obstacles;
  /// An expression that may read any data.
  const clang::Stmt *readsAnything = nullptr;
  /// It may print, use files, exit or throw.
  bool external = false;
  /// A `throw`, and a library call that may throw.
  const clang::Stmt *throws = nullptr, *mayThrow = nullptr;
  /// Calls from replicated code to functions with directives, which look after themselves.
  int directiveCalls = 0;
  /// It calls a proxied function.
  bool proxied = false;
};

} // namespace hpdl
