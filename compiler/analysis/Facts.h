// What the analysis hands to the rewriter. A template has one FunctionFacts for each instantiation.
#pragma once

#include "analysis/Proxies.h"
#include "directives/Directive.h"
#include "frontend/Translate.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>

#include <string>
#include <vector>

namespace hpdl {

/// A footprint without its first line (docs/internals/footprints.md), and the values that it names.
struct Footprint {
  struct Argument {
    /// Integer and Pointer pass `expression`; Variable passes its address and size. Copy is a Variable that
    /// stands for a local scalar, whose address must not be taken: a temporary goes in its place.
    enum Kind { Integer, Pointer, Variable, Copy } kind = Integer;
    /// Source text that is valid at the site, unless `global` or `loopValue` is set.
    std::string expression;
    /// A variable at namespace scope that cannot be named at the site, as it is hidden or declared later.
    const clang::VarDecl *global = nullptr;
    /// Stands for what the generated code computes for collapsed loop `loopDepth`: the first value of its
    /// variable (for a range-for, the first iterator), or its step in elements, with its sign.
    enum LoopValue { None, First, Step } loopValue = None;
    unsigned loopDepth = 0;
    /// For a Copy: the loop does not need the old value, which may be indeterminate.
    bool writeOnly = false;
    bool operator==(const Argument &) const = default;
  };
  std::vector<std::string> lines;
  std::vector<Argument> arguments;
  bool operator==(const Footprint &) const = default;
};

/// What has to happen before a piece of replicated code runs.
struct Preparation {
  enum Kind { Nothing, Open, Touch, Close } kind = Nothing;
  Footprint footprint;
  bool operator==(const Preparation &) const = default;
};

/// Replicated code: a statement, or the condition or increment of a statement.
struct PlainSite {
  const clang::Stmt *code = nullptr;
  /// Whether `code` is an expression inside a statement's header, so that a comma must join the preparation.
  bool inHeader = false;
  Preparation preparation;
};

struct DirectiveSite {
  const Directive *directive = nullptr;
  /// For evaluating a loop's start, bound, step or range, which is replicated code.
  Preparation header;
  /// If false, the directive is dropped. Its statement is then replicated code, with sites of its own.
  bool translated = false;
  Footprint footprint;
  /// How many loops of the nest the footprint has an `index` for.
  unsigned depth = 0;
  /// Source text of the strings and vectors that a `single` may resize.
  std::vector<std::string> containers;
  /// The code after the directive is not declared, so data must be closed as soon as it ends.
  bool closeAfter = false;
};

/// A loop whose steps may be replayed, once the cells that the footprint writes have been put back.
struct TimeLoop {
  const clang::Expr *condition = nullptr;
  Footprint cells;
};

/// A function that has directives, or calls one that does.
struct FunctionFacts {
  const clang::FunctionDecl *function = nullptr;
  std::vector<PlainSite> plain;
  std::vector<DirectiveSite> directives;
  std::vector<TimeLoop> timeLoops;
  /// The records, without markers, of the plain loops among them.
  std::vector<std::shared_ptr<const Directive>> implied;
  /// Local arrays that footprints name as `stack`, which need hpdl_forget as their cleanup.
  std::vector<const clang::VarDecl *> stackArrays;
  /// Declarations of objects whose destructors may look at data, which must be closed before they run.
  std::vector<const clang::DeclStmt *> closeBeforeDestructor;
};

struct Facts {
  std::vector<FunctionFacts> functions;
  /// Footprints load captures of these lambdas by their offsets in Clang's layout. The real compiler has the
  /// same layout once the capture list is spelled out. None of them is generic or stands in a template with
  /// instantiations that capture differently.
  std::vector<const clang::LambdaExpr *> pinnedLambdas;
  Proxies proxies;
};

/// Reports errors, warnings and remarks through the context's diagnostics.
Facts analyse(clang::ASTContext &context, const Pragmas &pragmas, const TranslateRequest &request);

} // namespace hpdl
