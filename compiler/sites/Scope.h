// One function being analysed: what the policies of its directives and of its replicated code share.
#pragma once

#include "sites/FootprintBuilder.h"

namespace hpdlc {

struct Scope {
  Program &program;
  const Models &models;
  const clang::FunctionDecl *function;
  const TranslateRequest &request;
  std::vector<const clang::LambdaExpr *> &pinned;
  /// The messages so far: each instantiation of a template would repeat them.
  std::set<std::pair<clang::SourceLocation, std::string>> &said;
  std::string &listing;
  /// Local arrays in scope that callees may reach, which the runtime must know before they do.
  std::vector<const clang::VarDecl *> reachable;
  /// The local arrays that footprints have named.
  std::vector<const clang::VarDecl *> stackArrays;

  Interpreter interpreter(Options options) const { return {program, models, function, options}; }
  /// Reports it, and gives the site of a directive that is dropped.
  DirectiveSite refuse(const Directive &directive, const Refusal &refusal) const;
  void remark(clang::SourceLocation location, const std::string &message) const;
  /// For --hpdl-effects.
  void list(const Directive &directive, const Effects &effects) const;
  /// The code, shortened for a message; `quote` also puts it in quotation marks.
  std::string textOf(const clang::Stmt *code) const;
  std::string quote(const clang::Stmt *code) const { return "'" + textOf(code) + "'"; }
  /// Completes a footprint, and notes the local arrays that it names.
  SiteFootprint finish(FootprintBuilder &builder, Interpreter &interpreter, bool withReachable);
};

} // namespace hpdlc
