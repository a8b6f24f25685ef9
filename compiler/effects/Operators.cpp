#include "effects/Operators.h"

#include "basic/Types.h"
#include "effects/Accesses.h"
#include "effects/Expressions.h"
#include "effects/Lifetimes.h"
#include "effects/Statements.h"
#include "effects/Variables.h"

#include <clang/AST/RecordLayout.h>
#include <clang/Basic/Builtins.h>

using namespace clang;

namespace hpdlc {

static Sym convert(Machine &m, Sym value, QualType from, QualType to) {
  const ScalarType source = scalarTypeOf(from, m.context), target = scalarTypeOf(to, m.context);
  if (!target.isInteger()) return Sym::real(value);
  if (!source.isInteger()) return Sym::unknown(value);
  if (target == ir::Type::Bool) return truth(value);
  if (source == ir::Type::Bool || source == target || target.bits() == 64) return value;
  const bool wider = m.context.getTypeSize(to) > m.context.getTypeSize(from);
  return wider && (source.isUnsigned() || !target.isUnsigned()) ? value : Sym::wrap(target, value);
}

/// The value of a double that `fmin` and `fmax` pick among integers, as C programs clamp a subscript.
static std::optional<Sym> wholeNumberIn(const Expr *expression, const ASTContext &context,
                                        llvm::function_ref<Sym(const Expr *)> valueOfInteger) {
  expression = expression->IgnoreParens();
  if (!context.hasSameUnqualifiedType(expression->getType(), context.DoubleTy)) return std::nullopt;
  if (const auto *cast = dyn_cast<CastExpr>(expression);
      cast && cast->getCastKind() == CK_IntegralToFloating &&
      context.getTypeSize(cast->getSubExpr()->getType()) <= 32)
    return valueOfInteger(cast->getSubExpr());
  const auto *call = dyn_cast<CallExpr>(expression);
  const unsigned callee = call ? call->getBuiltinCallee() : 0;
  if (callee != Builtin::BIfmin && callee != Builtin::BIfmax) return std::nullopt;
  const auto a = wholeNumberIn(call->getArg(0), context, valueOfInteger),
             b = wholeNumberIn(call->getArg(1), context, valueOfInteger);
  if (!a || !b) return std::nullopt;
  return Sym::apply(callee == Builtin::BIfmin ? Fn::Min : Fn::Max, {*a, *b});
}

Value evaluateCast(Machine &m, const CastExpr *cast) {
  const Expr *operand = cast->getSubExpr();
  const QualType type = cast->getType();
  if (isa<ExplicitCastExpr>(cast)) learnSizes(m, type);
  switch (cast->getCastKind()) {
  case CK_LValueToRValue:
    if (!isAggregate(type)) return valueOf(m, operand);
    {
      const Value from = evaluate(m, operand), to = temporary(m, cast, type);
      copy(m, to, from, type, operand);
      return to;
    }
  case CK_ArrayToPointerDecay:
    // The row after the last is the end of the array.
    if (const auto *row = dyn_cast<ArraySubscriptExpr>(operand->IgnoreParens()))
      return evaluateSubscript(m, row, true);
    [[fallthrough]];
  case CK_NoOp:
  case CK_FunctionToPointerDecay:
  case CK_BuiltinFnToFnPtr:
  case CK_UserDefinedConversion:
  case CK_ConstructorConversion:
  case CK_ToVoid: return evaluate(m, operand);
  case CK_BitCast:
  case CK_LValueBitCast: {
    Value value = evaluate(m, operand);
    value.field = nullptr;
    if (const QualType from = cast->isGLValue() ? operand->getType() : operand->getType()->getPointeeType();
        isOwn(value) && !from.isNull() && !from->isVoidType() && !m.systemCall)
      value.amidPointers |= !isPlain(from);
    // Numbers may be read as pointers, as in a union.
    if (const QualType from = operand->getType()->getPointeeType();
        !from.isNull() && from->isIntegerType() && !from->isCharType() && type->isPointerType() &&
        type->getPointeeType()->isPointerType())
      value.inUnion = true;
    if (const QualType to = cast->isGLValue() ? type : type->getPointeeType();
        !to.isNull() && to->isRecordType() && !m.systemCall)
      value.inUnion |= m.store.mayPun(to);
    return cast->isGLValue() || type->isPointerType() ? value : m.store.anyValue(type, value.sym);
  }
  case CK_NullToPointer: return 0;
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
  case CK_BaseToDerived: {
    const bool up = cast->getCastKind() != CK_BaseToDerived;
    QualType derived = up ? operand->getType() : type;
    if (derived->isPointerType()) derived = derived->getPointeeType();
    Value object = evaluate(m, operand);
    if (object.sym == 0) return object;
    object.amidPointers |= !isPlain(derived);
    for (const CXXBaseSpecifier *base : cast->path()) {
      if (base->isVirtual()) return object + Sym::unknown();
      const ASTRecordLayout &layout = m.context.getASTRecordLayout(derived->getAsCXXRecordDecl());
      object = object +
               layout.getBaseClassOffset(base->getType()->getAsCXXRecordDecl()).getQuantity() * (up ? 1 : -1);
      derived = base->getType();
    }
    return object;
  }
  case CK_Dynamic: {
    if (cast->isGLValue()) m.log.addRareThrow();
    const Value found = evaluate(m, operand) + Sym::unknown();
    return cast->isGLValue() || !truth(found.sym).constant() ? found
                                                             : select(Sym::unknown(), found, Value(0));
  }
  case CK_IntegralCast:
  case CK_IntegralToBoolean: return convert(m, evaluate(m, operand).sym, operand->getType(), type);
  case CK_FloatingToIntegral: {
    const auto integer = [&](const Expr *part) { return evaluate(m, part).sym; };
    // The first pass evaluates nothing, so that no side effect is recorded twice.
    const bool fits = wholeNumberIn(operand, m.context, [](const Expr *) { return Sym(0); }).has_value();
    const auto whole = fits ? wholeNumberIn(operand, m.context, integer) : std::nullopt;
    return whole ? *whole : m.store.anyValue(type, evaluate(m, operand).sym);
  }
  case CK_PointerToIntegral: {
    // As a number too, the address of what the code has allocated means nothing on other ranks.
    const Value pointer = evaluate(m, operand);
    return isOwn(pointer) ? Sym::handle() : m.store.anyValue(type, pointer.sym);
  }
  case CK_PointerToBoolean: return condition(m, operand);
  case CK_LValueToRValueBitCast: {
    touch(m, Access::Read, {evaluate(m, operand), operand->getType()}, operand, false);
    if (!isAggregate(type)) return m.store.anyValue(type);
    const Value object = temporary(m, cast, type);
    m.store.notePointersIn(object.sym);
    return object;
  }
  case CK_AtomicToNonAtomic:
  case CK_NonAtomicToAtomic:
  case CK_ToUnion:
    m.obstacle(Obstacle::Opaque, cast, {Reason::Unfollowed, excerpt(cast, m.context)});
    [[fallthrough]];
  default: return m.store.anyValue(type, evaluate(m, operand).sym);
  }
}

static Value arithmetic(Machine &m, BinaryOperatorKind op, const Value &a, const Value &b, QualType left,
                        QualType right, QualType result) {
  const Sym x = a.sym, y = b.sym, mixed = x.has(Sym::Distinct) ? x : y;
  if (result->isPointerType()) {
    const Sym stride = sizeOf(m, result->getPointeeType());
    return left->isPointerType() ? a + y * stride * (op == BO_Sub ? -1 : 1) : b + x * stride;
  }
  const bool pointers = left->isPointerType() || right->isPointerType();
  if (pointers && op == BO_Sub)
    return Sym::apply(Fn::Div, {distance(x, y), sizeOf(m, left->getPointeeType())});
  const ScalarType scalar = scalarTypeOf(left, m.context);
  if (!pointers && !scalar.isInteger()) return m.store.anyValue(result, mixed);

  // Narrower values are held exactly, so only these can be mistaken for negative ones.
  const bool huge = scalar == ir::Type::U64;
  auto less = [&](Sym p, Sym q) {
    return pointers ? Sym::apply(Fn::Lt, {0, distance(q, p)}) : Sym::apply(huge ? Fn::Ult : Fn::Lt, {p, q});
  };
  auto equal = [&] {
    if (pointers && (x == 0 || y == 0)) return negation(truth(x + y));
    return pointers ? Sym::apply(Fn::Eq, {0, distance(y, x)}) : Sym::apply(Fn::Eq, {x, y});
  };
  const bool wraps = scalar == ir::Type::U32 ||
                     (scalar == ir::Type::I32 && m.context.getLangOpts().isSignedOverflowDefined());
  auto wrapped = [&](Sym value) { return wraps ? Sym::wrap(scalar, value) : value; };
  const auto isUncertain = [](Sym value) { return value.has(Sym::Uncertain); };
  if ((op == BO_Div || op == BO_Rem) && !y.constant() &&
      (isUncertain(y) || llvm::any_of(m.state.path, isUncertain)))
    m.log.addDerailing();
  const auto shift = y.constant();
  const bool smallShift = shift && *shift >= 0 && *shift < 62;
  switch (op) {
  case BO_Add: return wrapped(x + y);
  case BO_Sub: return wrapped(x - y);
  case BO_Mul: return wrapped(x * y);
  case BO_Div: return Sym::apply(huge ? Fn::Udiv : Fn::Div, {x, y});
  case BO_Rem: return Sym::apply(huge ? Fn::Umod : Fn::Mod, {x, y});
  case BO_And: return Sym::apply(Fn::Band, {x, y});
  case BO_Or:
  case BO_Xor:
    if (!x.invariant() || !y.invariant()) return Sym::unknown(mixed);
    return x + y - Sym::apply(Fn::Band, {x, y}) * (op == BO_Or ? 1 : 2);
  case BO_Shl:
    // Bits may also be shifted into the sign, or out of it.
    if (smallShift)
      return scalar.bits() == 32 ? Sym::wrap(scalar, x * (std::int64_t{1} << *shift))
                                 : x * (std::int64_t{1} << *shift);
    // Footprints shift only to the right. That gives every power of two that a subscript can hold.
    if (shift || y.has(Sym::Iterated | Sym::Uncertain)) return Sym::unknown(mixed);
    if (const Sym product = x * Sym::apply(Fn::Shr, {std::int64_t{1} << 62, 62 - y});
        scalar.bits() != 32 || x == 1)
      return wrapped(product);
    else
      return Sym::wrap(scalar, product);
  case BO_Shr:
    if (!huge) return Sym::apply(Fn::Shr, {x, y});
    return smallShift ? Sym::apply(Fn::Udiv, {x, std::int64_t{1} << *shift}) : Sym::unknown(mixed);
  case BO_LT: return less(x, y);
  case BO_GT: return less(y, x);
  case BO_LE: return negation(less(y, x));
  case BO_GE: return negation(less(x, y));
  case BO_EQ: return equal();
  case BO_NE: return negation(equal());
  default: return Sym::unknown(mixed);
  }
}

Value evaluateBinary(Machine &m, const BinaryOperator *binary) {
  const Expr *left = binary->getLHS(), *right = binary->getRHS();
  const QualType type = left->getType();
  const BinaryOperatorKind op = binary->getOpcode();
  if (op == BO_Comma) {
    runExpression(m, left);
    return evaluate(m, right);
  }
  if (binary->isLogicalOp()) {
    const Sym first = condition(m, left), goesOn = op == BO_LAnd ? first : negation(first);
    State skipped = m.state;
    skipped.assume(negation(goesOn));
    m.state.assume(goesOn);
    const Sym second = m.state.running() ? condition(m, right) : Sym(0);
    m.state.join(skipped);
    return op == BO_LAnd ? both(first, second) : either(first, second);
  }
  if (binary->isPtrMemOp()) {
    const Value object = op == BO_PtrMemI ? valueOf(m, left) : evaluate(m, left);
    valueOf(m, right);
    Value part = object + Sym::unknown();
    part.field = nullptr;
    const QualType whole = op == BO_PtrMemI ? type->getPointeeType() : type;
    part.amidPointers |= !isPlain(whole);
    part.inUnion |= whole->isUnionType();
    return part;
  }
  if (op == BO_Cmp) {
    valueOf(m, left);
    valueOf(m, right);
    return temporary(m, binary, binary->getType());
  }
  if (!binary->isAssignmentOp()) {
    const Value a = valueOf(m, left);
    return arithmetic(m, op, a, valueOf(m, right), type, right->getType(), binary->getType());
  }

  const EffectLog::Mark mark = m.log.mark();
  Value value = valueOf(m, right);
  const Value target = evaluate(m, left);
  const Expr *outermost = right->IgnoreUnlessSpelledInSource();
  const auto *operation = dyn_cast<BinaryOperator>(outermost);
  if (isa<CallExpr, ConditionalOperator, ExplicitCastExpr>(outermost) ||
      (operation && (operation->getOpcode() == BO_Rem || operation->isEqualityOp())) ||
      (isa<UnaryOperator>(outermost) && type->isIntegerType()))
    for (Access &access : m.log.accessesSince(mark)) access.folds |= access.address() == target.sym;
  if (isAggregate(type)) {
    copy(m, target, value, type, left);
    return target;
  }
  if (left->refersToBitField()) {
    touchBitField(m, Access::Write, target, left);
    return binary->isGLValue() ? target : m.store.anyValue(type, value.sym);
  }
  if (const auto *compound = dyn_cast<CompoundAssignOperator>(binary)) {
    const QualType working = compound->getComputationLHSType();
    const EffectLog::Mark unread = m.log.mark();
    Value old = load(m, target, type, left);
    // As in `j %= 8u`. In a sum or a product, the conversion of the result does the same.
    if (type->isIntegerType() && working->isUnsignedIntegerType() &&
        (op == BO_DivAssign || op == BO_RemAssign))
      old = convert(m, old.sym, type, working);
    value = arithmetic(m, BinaryOperator::getOpForCompoundAssignment(op), old, value, working,
                       right->getType(), compound->getComputationResultType());
    if (type->isPointerType() || op == BO_DivAssign || op == BO_ShlAssign || op == BO_ShrAssign)
      for (Access &access : m.log.accessesSince(unread)) access.folds = true;
    if (!type->isPointerType()) value = convert(m, value.sym, compound->getComputationResultType(), type);
  }
  store(m, target, type, value, left);
  return binary->isGLValue() ? target : value;
}

Value evaluateUnary(Machine &m, const UnaryOperator *unary) {
  const Expr *operand = unary->getSubExpr();
  const QualType type = unary->getType();
  if (unary->isIncrementDecrementOp() && operand->refersToBitField()) {
    const Value target = evaluate(m, operand);
    touchBitField(m, Access::Write, target, operand);
    return unary->isGLValue() ? target : m.store.anyValue(type);
  }
  if (unary->isIncrementDecrementOp()) {
    const Value target = evaluate(m, operand), old = load(m, target, type, operand);
    const QualType working = m.context.isPromotableIntegerType(type) ? m.context.IntTy : type;
    Value value = arithmetic(m, unary->isIncrementOp() ? BO_Add : BO_Sub, old, Sym(1), working,
                             m.context.IntTy, working);
    if (!type->isPointerType()) value = convert(m, value.sym, working, type);
    store(m, target, type, value, operand);
    return unary->isGLValue() ? target : unary->isPrefix() ? value : old;
  }
  switch (unary->getOpcode()) {
  case UO_AddrOf:
    if (const auto *element = dyn_cast<ArraySubscriptExpr>(operand->IgnoreParens()))
      return evaluateSubscript(m, element, true);
    [[fallthrough]];
  case UO_Extension: return evaluate(m, operand);
  case UO_Deref:
  case UO_Plus: return valueOf(m, operand);
  case UO_Minus: return arithmetic(m, BO_Sub, Sym(0), valueOf(m, operand), type, type, type);
  case UO_Not: return arithmetic(m, BO_Sub, Sym(-1), valueOf(m, operand), type, type, type);
  case UO_LNot: return negation(condition(m, operand));
  case UO_Real:
  case UO_Imag:
    if (!unary->isGLValue()) return m.store.anyValue(type, valueOf(m, operand).sym);
    return evaluate(m, operand) + sizeOf(m, type) * (unary->getOpcode() == UO_Imag);
  default: m.obstacle(Obstacle::Opaque, unary, Reason::Coroutine); return m.store.anyValue(type);
  }
}

static bool isTrailingMember(const Expr *array) {
  const auto *access = dyn_cast<MemberExpr>(array);
  const auto *field = access ? dyn_cast<FieldDecl>(access->getMemberDecl()) : nullptr;
  return field && access->isArrow() && !access->isImplicitAccess() &&
         field->getFieldIndex() + 1 == llvm::range_size(field->getParent()->fields());
}

/// `a[0]` or `*a`.
static bool isFirstRow(const Expr *row, ASTContext &context) {
  if (const auto *outer = dyn_cast<ArraySubscriptExpr>(row))
    return outer->getIdx()->isNullPointerConstant(context, Expr::NPC_NeverValueDependent);
  const auto *target = dyn_cast<UnaryOperator>(row);
  return target && target->getOpcode() == UO_Deref &&
         !isa<BinaryOperator>(target->getSubExpr()->IgnoreParenImpCasts());
}

Value evaluateSubscript(Machine &m, const ArraySubscriptExpr *subscript, bool mayBeEnd) {
  const Expr *array = subscript->getBase();
  if (!array->getType()->isPointerType()) { // A vector of the compiler's own.
    const Value vector = evaluate(m, array);
    const Sym lane = valueOf(m, subscript->getIdx()).sym;
    return subscript->isGLValue() && array->isGLValue() ? vector + lane * sizeOf(m, subscript->getType())
                                                        : settled();
  }
  const Expr *row = array->IgnoreParenImpCasts();
  const auto *outer = row->getType()->isArrayType() ? dyn_cast<ArraySubscriptExpr>(row) : nullptr;
  const bool isStart = mayBeEnd && !subscript->getType()->isArrayType() &&
                       subscript->getIdx()->isNullPointerConstant(m.context, Expr::NPC_NeverValueDependent);
  const Value first = outer ? evaluateSubscript(m, outer, isStart) : valueOf(m, array);
  Sym index = valueOf(m, subscript->getIdx()).sym;
  const Sym stride = sizeOf(m, subscript->getType());
  // An index that depends on data still stays inside its dimension; but a[0][k] is a way to flatten an array,
  // and a short trailing member is a way to extend a struct.
  if (index.has(Sym::Uncertain) && row->getType()->isArrayType() && !row->getType()->isIncompleteType() &&
      !isFirstRow(row, m.context)) {
    const Sym last = Sym::apply(Fn::Div, {sizeOf(m, row->getType()), stride}) - 1;
    const std::int64_t shortest = isTrailingMember(row) && first.sym.invariant() ? 8 : 1;
    if (last.constant().value_or(shortest) >= shortest) {
      const Sym inside = Sym::apply(Fn::Max, {0, Sym::apply(Fn::Min, {index, last + mayBeEnd})});
      m.clamped.emplace(inside, std::exchange(index, inside));
    }
  }
  return first + index * stride;
}

Value evaluateConditional(Machine &m, const AbstractConditionalOperator *conditional) {
  if (const auto *elided = dyn_cast<BinaryConditionalOperator>(conditional))
    m.opaqueValues[elided->getOpaqueValue()] = evaluate(m, elided->getCommon());
  const Sym test = condition(m, conditional->getCond());
  State other = m.state;
  other.assume(negation(test));
  m.state.assume(test);
  const bool aggregate = conditional->isPRValue() && isAggregate(conditional->getType());
  const Value result = aggregate ? temporary(m, conditional, conditional->getType()) : Value();
  auto arm = [&](const Expr *value) -> Value {
    if (!m.state.running()) return 0;
    if (!aggregate) return evaluate(m, value);
    initialise(m, result, conditional->getType(), value);
    return result;
  };
  const Value a = arm(conditional->getTrueExpr());
  std::swap(m.state, other);
  const Value b = arm(conditional->getFalseExpr());
  const Value value = !other.running() ? b : !m.state.running() ? a : select(test, a, b);
  other.join(m.state);
  m.state = std::move(other);
  if (aggregate) beginLifetime(m, {result, conditional->getType()}, conditional, Lifetime::EndOfExpression);
  return value;
}

} // namespace hpdlc
