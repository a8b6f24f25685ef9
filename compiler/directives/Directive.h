// Directives as plain records. Each stands in the AST as a marker statement, so every instantiation of a
// template has its own copy, with its own expressions.
#pragma once

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/DenseMap.h>

#include <map>
#include <optional>
#include <set>
#include <string>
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

/// What an OpenMP construct says, beyond the directive that stands for it.
struct OpenMpOrigin {
  /// The token that starts the enclosing `parallel`. Nothing if the construct is orphaned.
  std::optional<std::size_t> team;
  /// It starts that team itself, as `parallel for` does.
  bool combined = false;
  /// The user has put an hpdl directive on the same loop.
  bool asserted = false;
  /// It has an `ordered` clause.
  bool ordered = false;
  /// A clause keeps some iterations on one thread, and hpdl's schedule may part them.
  bool fixesGroups = false;
  bool simd = false;
  /// Clauses for a rank's threads and for `simd`, and those that reduce arrays, as they are written.
  std::string threadClauses, simdClauses, arrayReductions;
  /// The variables that its `lastprivate`, `linear` and `reduction` clauses name.
  std::set<std::string> named;
  /// The generated variable that holds the value of its `if` clause.
  std::string condition;
  /// An expression that is above 1 unless the program has asked for one thread.
  std::string size;
};

/// A block that stands for an OpenMP construct which is no directive of hpdl's.
enum class OpenMpBlock {
  /// `critical`, `atomic` or `ordered`. In a Locked one, the pragma has stayed, for the sake of threads.
  Critical,
  Locked,
  Flush,
  /// The construct is left to the underlying compiler.
  Kept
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
  /// An Independent of which the user asserts nothing: `ordered`, or OpenMP's `ordered(n)`.
  bool ordered = false;
  /// A Proxy whose function runs in another program, if in any other process: `remote`.
  bool remote = false;
  unsigned collapse = 1;
  enum Schedule { Unspecified, Static, Cyclic, Dynamic } schedule = Unspecified;
  const clang::Expr *chunk = nullptr;
  const clang::Expr *every = nullptr;
  std::optional<std::vector<Section>> keep;
  std::optional<OpenMpOrigin> openMp;

  /// Whether clauses stand in for the bodies of what it calls in other files.
  bool describesCalls() const { return writes || keep; }
};

/// What the preprocessor saw in one translation unit.
class Pragmas {
public:
  virtual ~Pragmas() = default;
  /// The directive that `statement` is the marker of. The record lives as long as this object.
  const Directive *directiveAt(const clang::Stmt *statement) const {
    const auto found = directives.find(statement);
    return found == directives.end() ? nullptr : &found->second;
  }
  /// Whether an `omp` or `acc` pragma stands directly before the statement.
  virtual bool isThreaded(const clang::Stmt *statement) const = 0;
  /// Whether each of the threads that such pragmas start has its own copy of this global.
  virtual bool isThreadPrivate(const clang::VarDecl &variable) const = 0;
  /// Whether the threads of the OpenMP program might each have their own, where they reach this construct.
  virtual bool mayBePerThread(const clang::VarDecl &variable, const OpenMpOrigin &construct) const = 0;

  std::map<const clang::Stmt *, Directive> directives;
  llvm::DenseMap<const clang::Stmt *, OpenMpBlock> blocks;
};

} // namespace hpdlc
