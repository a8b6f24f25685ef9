#include "sites/Transforms.h"

#include "basic/Types.h"

using namespace clang;

namespace hpdlc {
namespace {

/// FFTW_ESTIMATE and FFTW_WISDOM_ONLY.
constexpr std::int64_t estimate = 1 << 6, wisdomOnly = 1 << 21;

std::optional<std::int64_t> constantAt(const CallExpr &call, unsigned place, const ASTContext &context) {
  Expr::EvalResult value;
  if (place >= call.getNumArgs() || !call.getArg(place)->EvaluateAsInt(value, context)) return std::nullopt;
  return value.Val.getInt().trySExtValue();
}

bool plansSeveralLines(const CallExpr &call, const ASTContext &context) {
  StringRef name = call.getDirectCallee() ? nameOf(call.getDirectCallee()) : "";
  if (!(name.consume_front("fftw_plan_") || name.consume_front("fftwf_plan_") ||
        name.consume_front("fftwl_plan_")) ||
      !(name.contains("dft") || name.contains("r2r")) || name.contains("split") || name.ends_with("_1d"))
    return false;
  if (name.ends_with("_2d") || name.ends_with("_3d") || constantAt(call, 0, context) != 1) return true;
  // The third argument is the length of the batch, or its rank.
  return (name.starts_with("many") && constantAt(call, 2, context) != 1) ||
         (name.starts_with("guru") && constantAt(call, 2, context) != 0);
}

bool hasTimedPlan(const Stmt *code, const ASTContext &context) {
  if (!code) return false;
  const auto *call = dyn_cast<CallExpr>(code);
  if (call && !call->isValueDependent() && plansSeveralLines(*call, context) &&
      !(constantAt(*call, call->getNumArgs() - 1, context).value_or(0) & estimate))
    return true;
  return llvm::any_of(code->children(), [&](const Stmt *child) { return hasTimedPlan(child, context); });
}

} // namespace

bool mayTranspose(const Program &program) {
  return llvm::any_of(program.functions(), [&](const FunctionDecl *function) {
    return !isSystem(function) && hasTimedPlan(function->getBody(), program.context);
  });
}

void explainTransforms(const Scope &scope, const Stmt *code) {
  if (!code || !scope.request.explain) return;
  const ASTContext &context = scope.program.context;
  const auto *call = dyn_cast<CallExpr>(code);
  if (call && !call->isValueDependent() && plansSeveralLines(*call, context))
    if (const auto flags = constantAt(*call, call->getNumArgs() - 1, context);
        flags && !(*flags & wisdomOnly))
      scope.remark(call->getExprLoc(),
                   *flags & estimate
                       ? "outside shared loops, every rank runs the whole of this transform, since "
                         "FFTW_ESTIMATE fixes its rounding; with FFTW_MEASURE the ranks would share it"
                       : "the ranks share this transform whenever its input is spread");
  for (const Stmt *child : code->children()) explainTransforms(scope, child);
}

} // namespace hpdlc
