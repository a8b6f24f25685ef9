// What the analyses of the directives and of replicated code share.
#pragma once

#include "analysis/FootprintWriter.h"

#include <variant>

namespace hpdl {

/// Why a construct cannot be shared: an error if the user's assertion is wrong, and otherwise a warning.
struct Refusal {
  bool error = false;
  const clang::Stmt *culprit = nullptr;
  std::string reason;
  /// A second place, such as the other access of a dependence.
  const clang::Stmt *other = nullptr;
  std::string note;
  /// A clause that would help.
  std::string clause;
};

/// One function being analysed.
struct Scope {
  Program &program;
  const clang::FunctionDecl *function;
  const TranslateRequest &request;
  std::vector<const clang::LambdaExpr *> &pinned;
  /// The messages so far: each instantiation of a template would repeat them.
  std::set<std::pair<clang::SourceLocation, std::string>> &said;
  /// Local arrays in scope that callees may reach, which the runtime must know before they do.
  std::vector<const clang::VarDecl *> reachable;
  /// The local arrays that footprints have named.
  std::vector<const clang::VarDecl *> stackArrays;

  void refuse(const Directive &directive, const Refusal &refusal) const;
  void remark(clang::SourceLocation location, const std::string &message) const;
  std::string quote(const clang::Stmt *code) const;
  /// Completes a footprint, and notes the local arrays that it names.
  Footprint finish(FootprintWriter &writer, Interpreter &interpreter, bool withReachable);
};

/// What must happen before replicated code, made of these parts, runs.
Preparation prepare(Scope &scope, llvm::ArrayRef<const clang::Stmt *> parts);

DirectiveSite analyseDecompose(Scope &scope, const Directive &directive);
DirectiveSite analyseIndependent(Scope &scope, const Directive &directive);
/// For a loop with no directive, which `implied` stands in for: it has no marker. The site is translated if
/// the runtime has a chance to prove the loop independent.
DirectiveSite analysePlainLoop(Scope &scope, const Directive &implied);
DirectiveSite analyseSingle(Scope &scope, const Directive &directive);
/// For `tasks`, and for a `task` whose block runs serially.
DirectiveSite analyseTasks(Scope &scope, const Directive &directive);

/// Records the `reads` and `writes` clauses as accesses, before the code runs.
void declareClauses(Interpreter &interpreter, const Directive &directive);
/// Whether the file is being built with --hpdl-check.
bool isChecked(const clang::ASTContext &context);
/// Under --hpdl-check, lets the runtime hold unseen calls to the directive's clauses. `omitted` is what the
/// code writes although the footprint does not say so.
void offerClauses(Scope &scope, Interpreter &interpreter, const Directive &directive, FootprintWriter &writer,
                  llvm::ArrayRef<Sym> omitted);
/// A `writes` clause for an unseen call, guessed from its arguments, for the user to check.
std::string suggestWrites(const clang::Stmt *call, const clang::ASTContext &context);
/// The local scalar at this address, if nothing but its name reaches it.
const clang::VarDecl *localScalar(const Interpreter &interpreter, Sym base);
/// Whether nothing after the directive can see what the write leaves.
bool isDeadAfter(Scope &scope, const Interpreter &interpreter, const Directive &directive,
                 const Access &write);

} // namespace hpdl
