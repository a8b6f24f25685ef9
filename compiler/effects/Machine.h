// Everything that the interpreter's rules work on. The rules are free functions, with one header for each
// kind of code; directives use them through Interpreter.
#pragma once

#include "effects/EffectLog.h"
#include "effects/Options.h"
#include "effects/Sequencing.h"
#include "effects/Store.h"

#include <deque>

namespace hpdlc {

class Models;

/// An object, or a part of an array.
struct Area {
  Value address;
  clang::QualType type;
};

/// A statement that `break` or `continue` may refer to.
struct Target {
  /// Iteration and Block enclose the analysed code, which only `continue` may leave, and only an Iteration.
  enum Kind { Loop, Switch, Iteration, Block } kind = Loop;
  State breaks = State::unreachable(), continues = State::unreachable();
  /// The state in which a Switch starts.
  State entry = State::unreachable();
};

/// An object whose destructor is still to run.
struct Lifetime {
  Area object;
  const clang::Expr *source;
  enum Until { EndOfExpression, EndOfScope } until;
  /// How many targets were around the place that made it.
  std::size_t targets;
};

/// The states that have jumped, and wait for the interpreter to reach the place.
struct Jumps {
  State returns = State::unreachable();
  std::map<const clang::LabelDecl *, State> gotos;
  std::vector<Target> targets;
  std::vector<Lifetime> lifetimes;
};

struct Frame : Jumps {
  const clang::FunctionDecl *function = nullptr;
  std::int64_t id = 0;
  Value self;
  /// Where its result goes, if that is an aggregate.
  Value result;
  std::vector<Value> arguments;
  /// The conditions under which it was called.
  std::vector<Sym> path;
  /// It stands for all deeper calls of a recursive function.
  bool widened = false;
  /// The variables that it has made; and the labels and statics whose declarations it has passed.
  llvm::DenseSet<const clang::Decl *> own, passed;
};

/// No array has this many elements.
constexpr std::int64_t hugeCount = std::int64_t{1} << 40;

struct Machine {
  /// All that running code changes, other than tables that only grow.
  struct Snapshot {
    State state;
    Store::History history;
    Jumps jumps;
    EffectLog::Mark log;
  };

  /// Objects with more scalars than this are not followed member by member.
  static constexpr int mostScalars = 128;

  Machine(Program &program, const Models &models, const clang::FunctionDecl *function, Options options);
  Machine(const Machine &) = delete;

  Snapshot snapshot() const { return {state, store.history, frames.back(), log.mark()}; }
  void restore(const Snapshot &snapshot);

  Frame &frame() { return frames.back(); }
  const clang::FunctionDecl *function() const { return frames.front().function; }
  /// The variable of a loop that the code does not spell out, such as that of memset.
  Sym range(Sym first, Sym last) { return Sym::range(first, last, 1, -++ranges); }
  /// The expression of the user's that stands for this one in messages.
  const clang::Expr *blame(const clang::Expr *source) const { return systemCall ? systemCall : source; }
  /// Logs it, if control can get here.
  void obstacle(Obstacle::Kind kind, const clang::Stmt *source, Cause cause, Sym address = 0);

  /// The unit of the analysed code.
  Program &program;
  /// For sizes and layouts. Places in the source belong to the context of each function or variable.
  clang::ASTContext &context;
  const Models &models;
  Options options;
  Names names;
  Store store{program, context, names};
  State &state = store.state;
  EffectLog log;
  Sequencing sequencing;
  std::deque<Frame> frames;
  /// If set, it is called for each directive instead of running its statement.
  std::function<bool(const clang::Stmt *)> intercept;

  /// The bytes of each variable-length array type, by its size expression.
  llvm::DenseMap<const clang::Expr *, Sym> arraySizes;
  llvm::DenseMap<const clang::OpaqueValueExpr *, Value> opaqueValues;
  llvm::DenseSet<const clang::FunctionDecl *> callees;
  /// The subscripts that are held inside their dimensions, with their values as they were computed.
  std::map<Sym, Sym> clamped;
  int ranges = 0;
  /// The code has set one of OpenMP's locks, and for all that is known may still hold it.
  bool hasLocked = false;
  /// Expressions that may still be evaluated before the analysis gives up.
  std::int64_t fuel = 2'000'000;

  // A rule sets each of these for as long as it runs some part of the code.
  /// The call by which the user's code entered a system header.
  const clang::Expr *systemCall = nullptr;
  /// The library function that is being followed must not loop or call out.
  bool simpleOnly = false;
  /// It has turned out not to be simple, or not worth following.
  bool tooComplex = false;
  /// How many more of a library's functions may be entered for that one.
  int libraryCalls = 0;
  /// What `this` means in a default member initialiser of an aggregate.
  std::optional<Value> initialising;
  /// The address of `m` inside `if (e > m) { m = e; ... }`.
  std::optional<Sym> extreme;
  Sym arrayInitIndex;
  /// Lvalues that stand for other memory than they name.
  llvm::DenseMap<const clang::Expr *, Value> substitutes;
  /// The `critical` or the like around the code.
  std::optional<OpenMpBlock> exclusive;
  /// Inside a `try`: the objects that an exception may destroy.
  std::vector<Lifetime> *collected = nullptr;
  /// The inner loops around the code, and those of them that are still looking for what they carry.
  int loopDepth = 0, probing = 0;
  /// By depth: the number of the inner loop that began there last.
  std::vector<int> loops;
  /// How many rounds those loops make together, at most.
  Sym rounds = 1;
  int loopsBegun = 0;
};

} // namespace hpdlc
