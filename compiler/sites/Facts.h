// What the analysis hands to the rewriter. A template has one FunctionFacts for each instantiation.
#pragma once

#include "basic/Request.h"
#include "directives/Directive.h"
#include "effects/Effects.h"
#include "effects/Names.h"
#include "ir/SavedState.h"
#include "program/ProxySignatures.h"

#include <clang/AST/ASTContext.h>

namespace hpdlc {

/// A footprint, and the values that it names. Its heading is left for the rewriter.
struct SiteFootprint {
  ir::Footprint body;
  std::vector<FootprintArgument> arguments;
  bool operator==(const SiteFootprint &) const = default;
};

/// What has to happen before a piece of replicated code runs.
struct Preparation {
  enum Kind { Nothing, Open, Touch, Close } kind = Nothing;
  SiteFootprint footprint;
  bool operator==(const Preparation &) const = default;
};

/// Replicated code: a statement, or the condition or increment of a statement.
struct PlainSite {
  const clang::Stmt *code = nullptr;
  /// Whether `code` is an expression inside a statement's header, so that a comma must join the preparation.
  bool inHeader = false;
  Preparation preparation;
};

/// The body of the outer loop of an `ordered` nest, if that has more than the inner loop.
struct RowStatements {
  const clang::Stmt *innerLoop = nullptr;
  /// Those that run only with the inner loop's first iteration, and only with its last. The others run before
  /// each part of it.
  std::vector<const clang::Stmt *> before, after;
};

/// An inner loop whose reductions may be kept in the lanes of vectors, while these conditions hold.
struct Lanes {
  const clang::ForStmt *loop = nullptr;
  std::vector<std::string> conditions;
  /// Of `omp simd`.
  std::string clauses;
  /// The names of `fmax` where it reduces. GCC cannot vectorise that function.
  std::vector<clang::SourceLocation> calls;
};

struct DirectiveSite {
  const Directive *directive = nullptr;
  /// For evaluating a loop's start, bound, step or range, which is replicated code.
  Preparation header;
  /// If false, the directive is dropped. Its statement is then replicated code, with sites of its own.
  bool translated = false;
  SiteFootprint footprint;
  /// What a `checkpoint` saves, and the value of its `every`. The footprint has only the arguments of the
  /// roots.
  std::vector<ir::SavedPart> saved;
  std::string every;
  /// How many loops of the nest the footprint has an `index` for.
  unsigned depth = 0;
  RowStatements rows;
  /// Source text of the strings and vectors that a `single` may resize.
  std::vector<std::string> containers;
  /// After each chunk that moves the places of one of these, its holder gets the value of its key.
  std::vector<Search> searches;
  /// A `break` may leave this relay, and then the flag that is named below tells later chunks not to run.
  bool mayBreak = false;
  static constexpr const char *breakFlag = "hpdl_left";
  /// The code after the directive is not declared, so data must be closed as soon as it ends.
  bool closeAfter = false;
  /// What follows `#pragma omp` before the outermost and the innermost loop of a chunk, if anything.
  std::string threads, simd;
  /// The innermost loop may be told to run in vectors, though the user has not said so.
  bool fitsVectors = false;
  std::optional<Lanes> lanes;
  /// It holds even if iterations depend on each other, and the runtime can tell whether they do.
  bool isProvable = false;
  /// The variables that it reduces into. Anything else that it reduces into is a null.
  std::vector<const clang::VarDecl *> reduced;
  /// With data of a step that the program never reaches, it might crash or never end.
  bool mayDerail = false;
  /// The footprint holds only if all of these are 0. Otherwise the loop runs serially.
  std::vector<FootprintArgument> switches;
  /// On a farm, the remote calls of its iterations are put out together.
  bool farmed = false;
  /// Source text for the addresses of the buffers that such iterations use afresh.
  std::vector<std::string> farmTemporaries;
};

/// A loop whose steps may be replayed, once the cells that the footprint writes have been put back.
struct TimeLoop {
  const clang::Expr *condition = nullptr;
  SiteFootprint cells;
  /// Branches that cannot be replayed. A batch ends before a step that takes one.
  std::vector<const clang::Stmt *> cuts;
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
  /// The listing of --hpdl-effects.
  std::string effects;
  std::vector<Verdict> verdicts;
};

struct UnitToAnalyse {
  clang::ASTContext &context;
  const Pragmas &pragmas;
  const TranslateRequest &request;
};

/// Gives the facts of each unit, and reports errors, warnings and remarks through its context's diagnostics.
/// The units are closed only if they are all that `program` has.
std::vector<Facts> analyse(llvm::ArrayRef<UnitToAnalyse> units, const ProgramRequest &program);

} // namespace hpdlc
