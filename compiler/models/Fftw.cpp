// The model of FFTW's `execute` functions. What they touch is in the plan, which only the runtime can read.
#include "basic/Types.h"
#include "effects/Accesses.h"
#include "models/CFunction.h"
#include "models/Families.h"
#include "models/NameList.h"

using namespace clang;

namespace hpdlc {

/// What follows the prefix of FFTW's precision, or nothing.
static StringRef transformName(const FunctionDecl &function) {
  StringRef name = nameOf(&function);
  const bool fftw =
      isCFunction(function) && !function.hasBody() &&
      (name.consume_front("fftw_") || name.consume_front("fftwf_") || name.consume_front("fftwl_"));
  return fftw && listed("execute execute_dft execute_dft_r2c execute_dft_c2r execute_r2r", name) &&
                 function.getNumParams() == (name == "execute" ? 1 : 3)
             ? name
             : "";
}

bool isTransform(const FunctionDecl &function) { return !transformName(function).empty(); }

std::optional<Value> callTransform(Machine &m, const Call &call) {
  if (!isTransform(*call.callee)) return std::nullopt;
  const bool ownArrays = transformName(*call.callee) == "execute";
  const Sym plan = call.arguments[0].value.sym;
  if (plan.kind() != Sym::Input && plan.kind() != Sym::Load) {
    // The planner, if this code called it, was taken to touch all of its arrays.
    if (plan.base().kind() != Sym::Local || (ownArrays && m.options.onRankZero && plan.base() != heap()))
      return std::nullopt;
    for (const Argument &array : llvm::drop_begin(call.arguments))
      touchBytes(m, Access::Write, array.value, Sym::unknown(), true, call.source);
    return Value();
  }
  const Value in = ownArrays ? Sym::apply(Fn::FftSource, {plan}) : call.arguments[1].value;
  const Value out = ownArrays ? Sym::apply(Fn::FftTarget, {plan}) : call.arguments[2].value;
  Access access;
  access.type = ir::Type::F64;
  record(m, access, in + Sym::apply(Fn::FftIn, {plan}), call.source);
  access.kind = Access::Write;
  record(m, access, out + Sym::apply(Fn::FftOut, {plan}), call.source);
  record(m, access, in + Sym::apply(Fn::FftSpoilt, {plan}), call.source);
  return Value();
}

} // namespace hpdlc
