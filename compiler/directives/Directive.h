// Directives as plain records. Each stands in the AST as a marker statement, so every instantiation of a
// template has its own copy, with its own expressions.
#pragma once

#include <clang/Basic/SourceLocation.h>

#include <optional>
#include <vector>

namespace clang {
class Expr;
class Stmt;
class VarDecl;
} // namespace clang

namespace hpdlc {

/// `[start:length]`, where either may be left out, or the plain subscript `[start]`.
struct SectionRange {
  const clang::Expr *start = nullptr, *length = nullptr;
  bool subscript = false;
};

/// An item of a clause's list: `s`, `grid->u`, `in[i-1:3][:]`.
struct Section {
  const clang::Expr *base = nullptr;
  std::vector<SectionRange> ranges;
};

struct Format {
  enum Kind { Whole, Block, Cyclic } kind = Whole;
  const clang::Expr *chunk = nullptr;
  clang::SourceLocation location;
};

/// `array[shape]...(formats)`.
struct Decomposition {
  const clang::Expr *array = nullptr;
  std::vector<const clang::Expr *> shape;
  std::vector<Format> formats;
};

struct Reduction {
  enum Operator { Sum, Product, Min, Max, And, Or, Xor, All, Any } op = Sum;
  Section target;
};

struct Directive {
  enum Kind { Decompose, Independent, Single, Tasks, Task, Local, Proxy, Checkpoint } kind = Decompose;
  /// Of the directive's name, and of the end of the pragma, where a clause could be added.
  clang::SourceLocation location, end;
  const clang::Stmt *marker = nullptr;
  /// What it governs: the `for` statement of `independent`, the statement of `single`, or a compound
  /// statement that holds what stands between `single begin` and `single end`. Null for `decompose`.
  const clang::Stmt *body = nullptr;

  std::vector<Decomposition> arrays;
  std::vector<Reduction> reductions;
  std::vector<Section> privates;
  std::optional<std::vector<Section>> reads, writes;
  unsigned collapse = 1;
  enum Schedule { Unspecified, Static, Cyclic, Dynamic } schedule = Unspecified;
  const clang::Expr *chunk = nullptr;
  const clang::Expr *every = nullptr;
  std::optional<std::vector<Section>> keep;
};

/// What the preprocessor saw in one translation unit.
class Pragmas {
public:
  virtual ~Pragmas() = default;
  /// The directive that `statement` is the marker of. The record lives as long as this object.
  virtual const Directive *directiveAt(const clang::Stmt *statement) const = 0;
  /// Whether an `omp` or `acc` pragma stands directly before the statement.
  virtual bool isThreaded(const clang::Stmt *statement) const = 0;
  /// Whether each of the threads that such pragmas start has its own copy of this global.
  virtual bool isThreadPrivate(const clang::VarDecl &variable) const = 0;
};

} // namespace hpdlc
