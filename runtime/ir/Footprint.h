// What a piece of code touches, as data. The compiler builds it, and the runtime evaluates it.
// docs/internals/footprints.md has the grammar and the meaning.
#pragma once

#include <cstdint>

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hpdl::ir {

using Int = std::int64_t;

enum class Type {
  I8,
  I16,
  I32,
  I64,
  U8,
  U16,
  U32,
  U64,
  Bool,
  I128,
  U128,
  F32,
  F64,
  F80,
  F128,
  C32,
  C64,
  C80
};
Int sizeOf(Type type);

enum class Rule {
  Sum,
  Product,
  And,
  Or,
  Xor,
  All,
  Any,
  Greater,
  Less,
  GreaterEqual,
  LessEqual,
  Fmax,
  Fmin,
  Flag,
  LastIndex,
  Running
};

enum class Op {
  // Integers.
  Number,
  Integer,
  Iteration,
  Unknown,
  Add,
  Subtract,
  Multiply,
  Range,
  Div,
  Mod,
  Udiv,
  Umod,
  Shr,
  Band,
  Min,
  Max,
  Wrap,
  Lt,
  Ult,
  Eq,
  Not,
  Both,
  Select,
  Load,
  Distance,
  FftIn,
  FftOut,
  FftSpoilt,
  // Pointers.
  Pointer,
  Variable,
  LoadPointer,
  FftSource,
  FftTarget
};

/// An expression, as the index of its last node. Operands come before the nodes that use them.
using Expr = int;
inline constexpr Expr noExpr = -1;

struct Node {
  Op op = Op::Unknown;
  Expr a = noExpr, b = noExpr, c = noExpr;
  /// The number itself, the place of an argument, or the depth of a collapsed loop.
  Int value = 0;
  Type type = Type::I64;
  /// A bit for each collapsed loop whose index it depends on.
  unsigned loops = 0;
  /// A bit, not always its own, for each index and range in it. Operands that share one move together.
  std::uint64_t sources = 0;

  bool isPointer() const { return op >= Op::Pointer; }
  bool operator==(const Node &) const = default;
};

enum class Storage { Heap, Static, Stack, Object, Unknown };

struct Variable {
  Storage storage;
  /// The place of its address among the arguments. Its size comes next.
  int argument;
  bool operator==(const Variable &) const = default;
};

/// Gives a name to an argument, to an abbreviation (Let), or to the variable of a collapsed loop.
struct Declaration {
  enum Kind { Integer, Pointer, Static, Stack, Object, Let, Index } kind;
  std::string name;
  Expr value;
  bool operator==(const Declaration &) const = default;
};

enum class Verb { Read, Write, Update, Scratch, Private, Reduce, With, Release, String, Vector, Place };

struct Access {
  Verb verb = Verb::Read;
  Int width = 0;
  Rule rule = Rule::Sum;
  Type type = Type::U8;
  Expr pointer = noExpr, offset = noExpr, when = noExpr;
  /// Of a running index: what the iteration adds to it.
  Expr step = noExpr;
  /// Of a write whose places data picks: how many such writes the first iteration makes through this pointer,
  /// at most.
  Expr times = noExpr;
  bool must = false, uniform = false, amidPointers = false, altersLoads = false, readModifyWrite = false,
       takesNan = false, inPlace = false, copied = false;
  /// Of a read in an `ordered` loop.
  bool total = false, perRow = false;
  /// Of a write in an OpenMP construct.
  bool unvouched = false, mayMeet = false, sameValue = false;
  /// The user's expression.
  std::string text;
  bool operator==(const Access &) const = default;
};

struct Spread {
  struct Axis {
    Expr extent = noExpr, stride = noExpr;
    bool split = false;
    Expr cycle = noExpr, rows = noExpr;
    bool operator==(const Axis &) const = default;
  };
  Expr pointer = noExpr, offset = noExpr;
  std::vector<Axis> axes;
  bool amidPointers = false;
  /// The user's expression.
  std::string text;
  bool operator==(const Spread &) const = default;
};

/// A std::ostream that the code prints to.
struct OutputStream {
  Expr pointer = noExpr, offset = noExpr;
  bool operator==(const OutputStream &) const = default;
};

struct Footprint {
  enum class Kind { Independent, Single, Decompose, Plain };
  enum class Clause { None, Static, Cyclic, Dynamic };

  Kind kind = Kind::Plain;
  int line = 0;
  std::string file;

  std::vector<Declaration> declarations;
  /// For each argument, whether it is a pointer and not a long.
  std::vector<bool> arguments;
  std::vector<Variable> variables;
  std::vector<Node> nodes;
  /// How many nodes have been given a bit for `sources`.
  unsigned sourcesMade = 0;
  /// Of the indices, and of the pointers that have one.
  std::map<Expr, std::string> names;
  /// The variable of each collapsed loop.
  std::vector<Expr> indices;
  /// By the depth of a collapsed loop: with more iterations than this, some would depend on others.
  std::map<int, Int> limits;
  std::vector<Access> accesses;
  std::vector<Spread> spreads;
  std::vector<OutputStream> streams;
  bool anything = false, effects = false, throws = false, usesErrno = false;
  /// Its iterations may depend on each other.
  bool ordered = false;
  /// Its file makes pointers that lie before a variable, and so perhaps at the start of another.
  bool shifts = false;
  /// The same for heap blocks.
  bool shiftsBlocks = false;
  /// An iteration takes less time than it takes to move its data.
  bool light = false;
  /// Nobody has said that the iterations are independent, so their addresses have to show it.
  bool unasserted = false;
  /// It covers all that the code may touch, if the user's clauses are true. Only the checker is told.
  bool clauses = false;
  Clause schedule = Clause::None;
  Expr chunk = noExpr;
  /// Of an OpenMP construct: unless this is above 1, every write counts as `unvouched`.
  Expr team = noExpr;
  /// The number on the `proxy` line.
  std::optional<long> proxy;

  /// Not empty if the text was malformed.
  std::string error;

  /// Appends a node whose operands are there already.
  Expr add(Node node);
  Expr number(Int value) { return add({.op = Op::Number, .value = value}); }
  /// Declares the next argument, or the next two for a variable.
  Expr declareArgument(Declaration::Kind kind, std::string name);
  Expr declareLet(std::string name, Expr value);
  /// Declares the variable of the next collapsed loop.
  Expr declareIndex(std::string name, Expr from, Expr step);

  bool operator==(const Footprint &) const = default;
};

inline constexpr int mostIndices = 3;

/// Whether two expressions, which may belong to different footprints, have the same form.
bool isSame(const Footprint &left, Expr a, const Footprint &right, Expr b);
/// Whether they differ in no more than their text.
bool isSame(const Footprint &footprint, const Access &a, const Access &b);

/// Reads the text, and verifies it.
Footprint parseFootprint(std::string_view text);
/// The lines that follow the heading.
std::vector<std::string> printLines(const Footprint &footprint);
std::string print(const Footprint &footprint);
/// What is wrong with the footprint, or nothing if the runtime can evaluate it.
std::string verify(const Footprint &footprint);

std::string_view nameOf(Footprint::Kind kind);
std::string_view nameOf(Type type);
std::string_view nameOf(Rule rule);
std::string_view nameOf(Verb verb);
/// Whether the text may be declared: it is a name, and no word of the language.
bool isFreeName(std::string_view text);

} // namespace hpdl::ir
