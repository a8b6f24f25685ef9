// What a piece of code reads, writes and otherwise does, as the interpreter found it.
#pragma once

#include "basic/Reasons.h"
#include "directives/Directive.h"
#include "symbolic/State.h"

#include <clang/AST/Type.h>

#include <algorithm>

namespace clang {
class ASTContext;
class Expr;
class VarDecl;
} // namespace clang

namespace hpdlc {

/// A call that may change the size of a container.
struct Resize {
  enum Kind {
    Replaces, ///< Nothing of the old contents is left.
    SetsSize,
    Refills, ///< Typical of a container that is used afresh: a swap, or a map's subscript.
    Grows,   ///< It adds to the old contents, or takes from them.
    Other,
  } kind = Other;
  std::string function;
  /// The footprint's verb, if the runtime can rebuild the container from its bytes.
  std::optional<ir::Verb> verb;
};

struct Access {
  enum Kind { Read, Write, Update } kind = Read;
  Sym base, offset;
  std::int64_t width = 1;
  ScalarType type;
  /// For an Update, how contributions combine; nothing if they do not (an integer plus a fraction).
  std::optional<ir::Rule> rule;
  /// An extreme of floating-point numbers that is replaced unless a comparison holds, and so by a NaN too.
  bool takesNan = false;
  /// It is the Write of a whole string or vector, contents and all.
  std::optional<Resize> resize;
  /// The conditions under which it happens.
  std::vector<Sym> path;
  /// It may leave out offsets for reasons that `path` does not give.
  bool partial = false;
  /// Though it is partial, every iteration leaves out the same offsets.
  bool alike = false;
  /// For a Write of an integer. For a running index, what an iteration adds.
  std::optional<Sym> stored;
  Member field;
  /// It lies in a record that also holds pointers.
  bool amidPointers = false;
  /// Its bytes may also be used as another type, as those of a union may.
  bool inUnion = false;
  /// The bytes hold pointers, or bits that neighbouring elements share.
  bool cannotTravel = false;
  /// It is a bit-field, and another iteration may write another one in the same bytes.
  bool sharesBytes = false;
  /// For a Read or Update of a cell: whether the same iteration has written it before.
  Written written = Written::No;
  /// For a Write made under `if (e > m) { m = e; ... }`, the address of `m`.
  std::optional<Sym> extreme;
  /// A Read whose value goes through a call or a choice and straight back, as in `g = gcd(g, a[i])`.
  bool folds = false;
  /// For a Read whose values go nowhere but into the next Write, always the same distance away: that one's
  /// address.
  std::optional<Sym> copiedTo;
  /// It comes from a `reads` or `writes` clause.
  bool declared = false;
  /// Replicated code makes it before the one call to a function with directives.
  bool beforeCall = false;
  /// It is made in a block that OpenMP lets one thread run at a time.
  std::optional<OpenMpBlock> exclusive;
  /// A number for each inner loop around it, from the outermost.
  std::vector<int> loops;
  /// How many rounds those loops make together, at most.
  Sym rounds = 1;
  /// For a Read in an `ordered` loop: it is of a running total; or it comes before the inner loop.
  bool total = false, perRow = false;
  /// The innermost expression that the user wrote.
  const clang::Expr *source = nullptr;

  Sym address() const { return base + offset; }
  /// Whether it is always at one and the same place.
  bool isCell() const { return base.invariant() && offset.constant(); }
  /// Whether it may change what a load of an integer or pointer sees.
  bool altersLoads() const { return kind != Read && (!type.isFloating() || inUnion); }
  /// Through the same base; other aliases are for the runtime to find.
  bool mayOverlap(const Access &other) const {
    if (base != other.base) return false;
    if (auto gap = offset.gapTo(other.offset); gap && offset.invariant())
      return *gap < width && -*gap < other.width;
    return !field || !other.field || field == other.field;
  }
};

/// Memory, not the code's own, that an unseen call is given and may write.
struct Exposed {
  Sym address;
  clang::QualType type;
  /// The argument, if it means the same in a clause of the directive.
  const clang::Expr *expression = nullptr;
};

/// Something that accesses do not describe. Each directive's policy says what follows from it.
struct Obstacle {
  enum Kind {
    Unseen,      ///< A call whose body is not known.
    Opaque,      ///< Code or an address that the analysis does not follow.
    Unshareable, ///< Understood, and harmless in replicated code, but ranks cannot divide it.
    HiddenState, ///< rand(), or reading a stream that iterations share.
    Jump,        ///< Control leaves the analysed code.
    Resizes,     ///< A container that was made elsewhere changes its size.
  } kind;
  const clang::Stmt *source;
  Cause cause;
  /// The container or stream that it is about.
  Sym address = 0;
  Resize::Kind resize = Resize::Other;
  std::vector<Exposed> exposed;
};

/// The effects of which it matters only whether there are any.
struct Behaviour {
  /// An expression that may read any data.
  const clang::Stmt *readsAnything = nullptr;
  /// Library code, exit handlers or destructors may look at data at a time or place that no access gives.
  /// That is safe in an iteration, and otherwise only on closed data.
  const clang::Stmt *needsClosedData = nullptr;
  /// How many places may print, use files, exit or throw.
  int externals = 0;
  /// A `throw`, and a library call that may throw.
  const clang::Stmt *throws = nullptr, *mayThrow = nullptr;
  /// It may throw for a rare reason that is no effect otherwise, as `new` and containers do for want of
  /// memory.
  bool rarelyThrows = false;
  bool usesErrno = false;
  /// Calls to functions with directives that were not entered, since those look after themselves.
  int directiveCalls = 0;
  /// It seeds a generator or seeks in a file, so that hidden state need not come from earlier iterations.
  bool restartsHiddenState = false;
  /// It has a loop, or a recursion.
  bool repeats = false;
  /// Data that it was not written for might make it run for ever, or divide by zero.
  bool mayDerail = false;
  /// It calls a proxied function.
  bool proxied = false;
  /// It asks which of OpenMP's threads it is.
  bool asksThread = false;
  /// It calls code that only the link can show; or that the link has shown.
  bool needsLink = false, usesLink = false;

  bool external() const { return externals > 0; }
  const clang::Stmt *thrower() const { return throws ? throws : mayThrow; }
};

/// A std::ostream, made elsewhere, that the code prints to. What is behind it is known only when the program
/// runs.
struct Printing {
  Sym stream;
  const clang::Expr *source;
  /// Its type does not say what is behind it, which may be code of the program's.
  bool anyBuffer = false;
};

/// The search for the place of an extreme whose value is not kept: `if (key(i) > key(place)) place = i;`.
struct Search {
  /// `key(place)`, and the variable in which generated code keeps its value.
  const clang::Expr *key;
  std::string holder;
  std::vector<const clang::VarDecl *> places;
  bool seeksGreatest;
  /// What the two sides of the comparison read, other than the variables that stand for a place.
  std::vector<Access> reads;
  /// If a negative place says that nothing has been found yet: the value that it is given.
  std::optional<Sym> found;
};

/// While a width that was set for a stream with this base waits for the next value, this is among the dirty
/// places of a State.
inline Sym widthOf(Sym base) { return Sym::load(base, -1, ir::Type::I64); }

struct Effects : Behaviour {
  std::vector<Access> accesses;
  std::vector<Obstacle> obstacles;
  std::vector<Printing> printings;
  std::vector<Search> searches;

  /// Whether some of the code could do anything.
  bool hasUnknownCode() const {
    return std::ranges::any_of(obstacles, [](const Obstacle &one) {
      return one.kind == Obstacle::Unseen || one.kind == Obstacle::Opaque;
    });
  }
};

/// An indented line for each effect.
std::string toString(const Effects &effects, const clang::ASTContext &context);

} // namespace hpdlc
