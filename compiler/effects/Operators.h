// The interpreter's rules for conversions and operators.
#pragma once

#include "effects/Machine.h"

namespace hpdlc {

Value evaluateCast(Machine &m, const clang::CastExpr *cast);
Value evaluateUnary(Machine &m, const clang::UnaryOperator *unary);
Value evaluateBinary(Machine &m, const clang::BinaryOperator *binary);
Value evaluateSubscript(Machine &m, const clang::ArraySubscriptExpr *subscript, bool mayBeEnd = false);
Value evaluateConditional(Machine &m, const clang::AbstractConditionalOperator *conditional);

} // namespace hpdlc
