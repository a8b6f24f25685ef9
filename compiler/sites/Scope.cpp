#include "sites/Scope.h"

#include "basic/Diagnostics.h"
#include "basic/Types.h"
#include "program/Linkage.h"

using namespace clang;

namespace hpdlc {

static SourceLocation placeOf(const Stmt *code) {
  const auto *expression = dyn_cast<Expr>(code);
  return expression ? expression->getExprLoc() : code->getBeginLoc();
}

static const char *outcomeOf(const Directive &directive) {
  switch (directive.kind) {
  case Directive::Independent: return "this loop runs serially";
  case Directive::Single: return "every rank runs this 'single'";
  case Directive::Tasks:
  case Directive::Task: return "these tasks run serially";
  default: return "this directive has no effect";
  }
}

void Scope::note(const Stmt *code, const std::string &message) const {
  DiagnosticsEngine &engine = program.linkage.unitOf(code).context.getDiagnostics();
  engine.notePriorDiagnosticFrom(program.context.getDiagnostics());
  engine.Report(placeOf(code), engine.getCustomDiagID(DiagnosticsEngine::Note, "%0"))
      << message << code->getSourceRange();
}

void Scope::warn(const Stmt *code, const std::string &message) const {
  const ASTContext &context = program.linkage.unitOf(code).context;
  DiagnosticsEngine &engine = context.getDiagnostics();
  if (reporting_.said.emplace(placeText(placeOf(code), context.getSourceManager()), message).second)
    engine.Report(placeOf(code), engine.getCustomDiagID(DiagnosticsEngine::Warning, "%0")) << message;
}

void Scope::accept(const Directive &directive) const {
  facts_.verdicts.push_back({placeText(directive.location, program.context.getSourceManager()),
                             directive.kind == Directive::Independent});
}

DirectiveSite Scope::refuse(const Directive &directive, const Refusal &refusal, bool isRace) const {
  report(directive, refusal, isRace, "");
  return {&directive};
}

void Scope::refuseAtTimes(const Directive &directive, const Refusal &refusal, const std::string &when) const {
  report(directive, refusal, false, when);
}

void Scope::report(const Directive &directive, const Refusal &refusal, bool isRace,
                   const std::string &when) const {
  DiagnosticsEngine &engine = program.context.getDiagnostics();
  const Behaviour &behaviour = reporting_.behaviours[&directive];
  const bool isOpenMp = directive.openMp && !directive.openMp->asserted;
  // A loop that compiles on its own must not fail for what the link shows.
  const bool onlySlow =
      directive.ordered || (isOpenMp && !isRace) ||
      (behaviour.usesLink && directive.kind != Directive::Single && directive.kind != Directive::Checkpoint);
  const bool isError = refusal.isError() && !onlySlow;
  const std::string reason = (when.empty() ? "" : when + ": ") + refusal.cause.text(),
                    joint = when.empty() ? ": " : " ";
  accept(directive);
  Verdict &verdict = facts_.verdicts.back();
  verdict.reason = reason;
  verdict.isError = isError;

  const bool wantsClause =
      llvm::is_contained({Reason::SingleNeedsWrites, Reason::NeedsKeep}, refusal.cause.reason);
  if (reporting_.awaitsLink && behaviour.needsLink && !directive.describesCalls() &&
      (!isError || wantsClause)) {
    verdict.deferred = isError ? reason : outcomeOf(directive) + joint + reason;
    remark(directive.location, "the link decides whether this is shared: " + reason);
    return;
  }
  if (llvm::is_contained(request.warned, verdict.place) ||
      !reporting_.said.emplace(verdict.place, reason).second)
    return;

  const unsigned plainNote = engine.getCustomDiagID(DiagnosticsEngine::Note, "%0");
  if (isError && refusal.culprit && &program.linkage.unitOf(refusal.culprit) == &program) {
    reportError(engine, placeOf(refusal.culprit), reason) << refusal.culprit->getSourceRange();
    if (!refusal.other) engine.Report(directive.location, plainNote) << "the directive is here";
  } else if (!isError && request.serialLoops == TranslateRequest::Severity::Ignore) {
    remark(directive.location, "runs serially" + joint + reason);
    return;
  } else {
    if (isError) reportError(engine, directive.location, reason);
    if (!isError)
      reportSerial(engine, request.serialLoops, directive.location, outcomeOf(directive) + joint + reason);
    if (refusal.culprit) note(refusal.culprit, "here");
  }
  if (refusal.other) note(refusal.other, rowOf(refusal.cause.reason).note);
  if (refusal.fitsOrdered)
    engine.Report(directive.location, plainNote)
        << "'ordered' can share this loop, and keeps its order"
        << FixItHint::CreateReplacement(directive.location, "ordered");
  else if (!refusal.hint.empty() && isOpenMp && directive.kind == Directive::Independent)
    engine.Report(directive.location, plainNote)
        << "add '#pragma hpdl independent " + refusal.hint.text() + "' if that is true";
  else if (!refusal.hint.empty() && !isOpenMp)
    engine.Report(directive.end, plainNote)
        << "add '" + refusal.hint.text() + "' if that is true"
        << FixItHint::CreateInsertion(directive.end, " " + refusal.hint.text());
}

void Scope::remark(SourceLocation location, const std::string &message) const {
  DiagnosticsEngine &engine = program.context.getDiagnostics();
  if (request.explain &&
      reporting_.said.emplace(placeText(location, program.context.getSourceManager()), message).second)
    engine.Report(location, engine.getCustomDiagID(DiagnosticsEngine::Remark, "%0")) << message;
}

void Scope::list(const Directive &directive, const Effects &effects) const {
  if (!directive.marker) return;
  note(directive, effects);
  if (!request.printEffects) return;
  const PresumedLoc place = program.context.getSourceManager().getPresumedLoc(directive.location);
  const std::string text = std::string(place.getFilename()) + ":" + std::to_string(place.getLine()) +
                           ": effects\n" + toString(effects, program.context);
  if (reporting_.said.emplace("", text).second) facts_.effects += text;
}

std::string Scope::textOf(const Stmt *code) const { return excerpt(code, program.context); }

SiteFootprint Scope::finish(FootprintBuilder &builder, Interpreter &interpreter, bool withReachable) {
  for (const VarDecl *array : withReachable ? reachable : std::vector<const VarDecl *>())
    if (const Sym address = interpreter.addressOf(array).sym; builder.canName(address))
      builder.expression(address);
  for (const VarDecl *array : builder.stackArrays())
    if (!llvm::is_contained(stackArrays, array)) stackArrays.push_back(array);
  return builder.finish();
}

} // namespace hpdlc
