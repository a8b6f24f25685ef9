#include "program/PointerSum.h"

using namespace clang;

namespace hpdlc {

PointerSum sumIn(const Expr *value) {
  value = value->IgnoreParens();
  const auto *binary = dyn_cast<BinaryOperator>(value);
  const auto *unary = dyn_cast<UnaryOperator>(value);
  const auto *decay = dyn_cast<ImplicitCastExpr>(value);
  const Expr *pointer = nullptr, *integer = nullptr, *object = nullptr;
  if (unary && unary->getOpcode() == UO_AddrOf) object = unary->getSubExpr()->IgnoreParens();
  if (decay && decay->getCastKind() == CK_ArrayToPointerDecay) object = decay->getSubExpr()->IgnoreParens();
  if (binary && binary->isAdditiveOp()) {
    std::tie(pointer, integer) = std::pair(binary->getLHS(), binary->getRHS());
    if (integer->getType()->isPointerType()) std::swap(pointer, integer);
  } else if (const auto *element = dyn_cast_or_null<ArraySubscriptExpr>(object)) {
    std::tie(pointer, integer) = std::pair(element->getBase(), element->getIdx());
  } else if (const auto *target = dyn_cast_or_null<UnaryOperator>(object);
             target && target->getOpcode() == UO_Deref) {
    return sumIn(target->getSubExpr());
  }
  if (!pointer) return {.pointer = object ? object : value, .isObject = object != nullptr};
  PointerSum sum = sumIn(pointer);
  sum.terms.emplace_back(integer, binary && binary->getOpcode() == BO_Sub ? -1 : 1);
  sum.stepsByScalars &=
      pointer->getType()->isPointerType() && pointer->getType()->getPointeeType()->isScalarType();
  return sum;
}

} // namespace hpdlc
