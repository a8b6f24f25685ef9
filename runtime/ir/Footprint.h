// A parsed footprint. docs/internals/footprints.md has the grammar and the meaning.
#pragma once

#include <cstdint>

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hpdl::ir {

using Int = std::int64_t;

enum class Type { I8, I16, I32, I64, U8, U16, U32, U64, Bool, F32, F64, F80, C32, C64, C80 };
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
  LastIndex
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
};

enum class Storage { Heap, Static, Stack, Object, Unknown };

struct Variable {
  Storage storage;
  /// The place of its address among the arguments. Its size comes next.
  int argument;
};

enum class Verb { Read, Write, Update, Scratch, Private, Reduce, With, Release, String, Vector };

struct Access {
  Verb verb = Verb::Read;
  Int width = 0;
  Rule rule = Rule::Sum;
  Type type = Type::U8;
  Expr pointer = noExpr, offset = noExpr, when = noExpr;
  bool must = false, uniform = false, amidPointers = false, altersLoads = false, readModifyWrite = false;
  /// The user's expression.
  std::string text;
};

struct Spread {
  struct Axis {
    Expr extent = noExpr, stride = noExpr;
    bool split = false;
    Expr cycle = noExpr, rows = noExpr;
  };
  Expr pointer = noExpr, offset = noExpr;
  std::vector<Axis> axes;
  bool amidPointers = false;
};

struct Footprint {
  enum class Kind { Independent, Single, Decompose, Plain };
  enum class Clause { None, Static, Cyclic, Dynamic };

  Kind kind = Kind::Plain;
  int line = 0;
  std::string file;

  /// For each argument, whether it is a pointer and not a long.
  std::vector<bool> arguments;
  std::vector<Variable> variables;
  std::vector<Node> nodes;
  /// Of the indices, and of the pointers that have one.
  std::map<Expr, std::string> names;
  /// The variable of each collapsed loop.
  std::vector<Expr> indices;
  std::vector<Access> accesses;
  std::vector<Spread> spreads;
  bool anything = false, effects = false;
  /// It covers all that the code may touch, if the user's clauses are true. Only the checker is told.
  bool clauses = false;
  Clause schedule = Clause::None;
  Expr chunk = noExpr;
  /// The number on the `proxy` line.
  std::optional<long> proxy;

  /// Not empty if the text was malformed.
  std::string error;
};

Footprint parseFootprint(std::string_view text);
std::string_view nameOf(Footprint::Kind kind);

} // namespace hpdl::ir
