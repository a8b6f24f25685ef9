// One function being analysed: what the policies of its directives and of its replicated code share.
#pragma once

#include "sites/FootprintBuilder.h"

namespace hpdlc {

/// What the analysis tells the user, over all units.
struct Reporting {
  /// Fallbacks that the link may remove are held back.
  bool awaitsLink = false;
  /// The messages so far, with their places: each instantiation of a template, and each unit that includes a
  /// header, would repeat them.
  std::set<std::pair<std::string, std::string>> said;
  /// What the code of each directive was last found to do.
  std::map<const Directive *, Behaviour> behaviours;
};

struct Scope {
  Scope(Program &program, const Models &models, const clang::FunctionDecl *function,
        const TranslateRequest &request, Facts &facts, Reporting &reporting)
      : program(program), models(models), function(function), request(request), pinned(facts.pinnedLambdas),
        facts_(facts), reporting_(reporting) {}

  Program &program;
  const Models &models;
  const clang::FunctionDecl *function;
  const TranslateRequest &request;
  std::vector<const clang::LambdaExpr *> &pinned;
  /// Local arrays in scope that callees may reach, which the runtime must know before they do.
  std::vector<const clang::VarDecl *> reachable;
  /// The local arrays that footprints have named.
  std::vector<const clang::VarDecl *> stackArrays;
  /// A transform may have split an array by columns, which only a collapsed loop can follow.
  bool meetsColumns = false;

  Interpreter interpreter(Options options) const { return {program, models, function, options}; }
  /// Reports it, and gives the site of a directive that is dropped. `isRace` keeps an error in an OpenMP
  /// construct from being a mere fallback.
  DirectiveSite refuse(const Directive &directive, const Refusal &refusal, bool isRace = false) const;
  /// Reports a fallback that holds only `when` something is so, as in "unless 'timing' is 0".
  void refuseAtTimes(const Directive &directive, const Refusal &refusal, const std::string &when) const;
  /// Notes that the directive is translated.
  void accept(const Directive &directive) const;
  void remark(clang::SourceLocation location, const std::string &message) const;
  /// The code may be in any unit.
  void warn(const clang::Stmt *code, const std::string &message) const;
  /// Remembers what the directive's code does, for the sake of a refusal.
  void note(const Directive &directive, const Behaviour &behaviour) const {
    reporting_.behaviours[&directive] = behaviour;
  }
  /// The same, and lists it for --hpdl-effects.
  void list(const Directive &directive, const Effects &effects) const;
  /// The code, shortened for a message; `quote` also puts it in quotation marks.
  std::string textOf(const clang::Stmt *code) const;
  std::string quote(const clang::Stmt *code) const { return "'" + textOf(code) + "'"; }
  /// Completes a footprint, and notes the local arrays that it names.
  SiteFootprint finish(FootprintBuilder &builder, Interpreter &interpreter, bool withReachable);

private:
  void report(const Directive &directive, const Refusal &refusal, bool isRace, const std::string &when) const;
  void note(const clang::Stmt *code, const std::string &message) const;

  Facts &facts_;
  Reporting &reporting_;
};

} // namespace hpdlc
