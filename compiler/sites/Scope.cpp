#include "sites/Scope.h"

#include "basic/Diagnostics.h"
#include "basic/Types.h"

using namespace clang;

namespace hpdlc {

static SourceLocation placeOf(const Stmt *code, const Directive &directive) {
  const auto *expression = dyn_cast_or_null<Expr>(code);
  return expression ? expression->getExprLoc() : code ? code->getBeginLoc() : directive.location;
}

DirectiveSite Scope::refuse(const Directive &directive, const Refusal &refusal) const {
  DiagnosticsEngine &engine = program.context.getDiagnostics();
  const DirectiveSite dropped{&directive};
  const std::string reason = refusal.cause.text();
  if (!said.emplace(directive.location, reason).second) return dropped;
  const unsigned note = engine.getCustomDiagID(DiagnosticsEngine::Note, "%0");
  const SourceLocation place = placeOf(refusal.culprit, directive);
  if (refusal.isError()) {
    reportError(engine, place, reason)
        << (refusal.culprit ? refusal.culprit->getSourceRange() : SourceRange());
    if (!refusal.other) engine.Report(directive.location, note) << "the directive is here";
  } else {
    if (request.serialLoops == TranslateRequest::Severity::Ignore) {
      remark(directive.location, "runs serially: " + reason);
      return dropped;
    }
    const char *outcome = directive.kind == Directive::Independent ? "this loop runs serially: "
                          : directive.kind == Directive::Single    ? "every rank runs this 'single': "
                          : directive.kind == Directive::Tasks || directive.kind == Directive::Task
                              ? "these tasks run serially: "
                              : "this directive has no effect: ";
    reportSerial(engine, request.serialLoops, directive.location, outcome + reason);
    if (refusal.culprit) engine.Report(place, note) << "here" << refusal.culprit->getSourceRange();
  }
  if (refusal.other)
    engine.Report(placeOf(refusal.other, directive), note)
        << rowOf(refusal.cause.reason).note << refusal.other->getSourceRange();
  if (!refusal.hint.empty())
    engine.Report(directive.end, note)
        << "add '" + refusal.hint.text() + "' if that is true"
        << FixItHint::CreateInsertion(directive.end, " " + refusal.hint.text());
  return dropped;
}

void Scope::remark(SourceLocation location, const std::string &message) const {
  DiagnosticsEngine &engine = program.context.getDiagnostics();
  if (request.explain && said.emplace(location, message).second)
    engine.Report(location, engine.getCustomDiagID(DiagnosticsEngine::Remark, "%0")) << message;
}

void Scope::list(const Directive &directive, const Effects &effects) const {
  if (!request.printEffects || !directive.marker) return;
  const PresumedLoc place = program.context.getSourceManager().getPresumedLoc(directive.location);
  const std::string text = std::string(place.getFilename()) + ":" + std::to_string(place.getLine()) +
                           ": effects\n" + toString(effects, program.context);
  if (said.emplace(directive.location, text).second) listing += text;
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
