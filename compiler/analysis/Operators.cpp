// The interpreter's rules for conversions and operators.
#include "analysis/Interpreter.h"
#include "analysis/Types.h"

#include <clang/AST/RecordLayout.h>
#include <clang/Basic/Builtins.h>

using namespace clang;

namespace hpdl {

Sym Interpreter::convert(Sym value, QualType from, QualType to) {
  const std::string source = scalarName(from, context_), target = scalarName(to, context_);
  if (!isIntegerName(target)) return Sym::real(value);
  if (!isIntegerName(source)) return Sym::unknown(value);
  if (target == "bool") return truth(value);
  if (source == "bool" || source == target || target.ends_with("64")) return value;
  const bool wider = context_.getTypeSize(to) > context_.getTypeSize(from);
  return wider && (source[0] == 'u' || target[0] == 'i') ? value : Sym::apply("wrap_" + target, {value});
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
  return Sym::apply(callee == Builtin::BIfmin ? "min" : "max", {*a, *b});
}

Value Interpreter::evaluateCast(const CastExpr *cast) {
  const Expr *operand = cast->getSubExpr();
  const QualType type = cast->getType();
  if (isa<ExplicitCastExpr>(cast)) learnSizes(type);
  switch (cast->getCastKind()) {
  case CK_LValueToRValue:
    if (!isAggregate(type)) return valueOf(operand);
    {
      const Value from = evaluate(operand), to = temporary(cast, type);
      copy(to, from, type, operand);
      return to;
    }
  case CK_NoOp:
  case CK_ArrayToPointerDecay:
  case CK_FunctionToPointerDecay:
  case CK_BuiltinFnToFnPtr:
  case CK_UserDefinedConversion:
  case CK_ConstructorConversion:
  case CK_ToVoid: return evaluate(operand);
  case CK_BitCast:
  case CK_LValueBitCast: {
    Value value = evaluate(operand);
    value.field = nullptr;
    return cast->isGLValue() || type->isPointerType() ? value : anyValue(type, value.sym);
  }
  case CK_NullToPointer: return 0;
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
  case CK_BaseToDerived: {
    const bool up = cast->getCastKind() != CK_BaseToDerived;
    QualType derived = up ? operand->getType() : type;
    if (derived->isPointerType()) derived = derived->getPointeeType();
    Value object = evaluate(operand);
    object.holes |= !isPlain(derived);
    for (const CXXBaseSpecifier *base : cast->path()) {
      if (base->isVirtual()) return object + Sym::unknown();
      const ASTRecordLayout &layout = context_.getASTRecordLayout(derived->getAsCXXRecordDecl());
      object = object +
               layout.getBaseClassOffset(base->getType()->getAsCXXRecordDecl()).getQuantity() * (up ? 1 : -1);
      derived = base->getType();
    }
    return object;
  }
  case CK_Dynamic: return evaluate(operand) + Sym::unknown();
  case CK_IntegralCast:
  case CK_IntegralToBoolean: return convert(evaluate(operand).sym, operand->getType(), type);
  case CK_FloatingToIntegral: {
    const auto integer = [&](const Expr *part) { return evaluate(part).sym; };
    // The first pass evaluates nothing, so that no side effect is recorded twice.
    const bool fits = wholeNumberIn(operand, context_, [](const Expr *) { return Sym(0); }).has_value();
    const auto whole = fits ? wholeNumberIn(operand, context_, integer) : std::nullopt;
    return whole ? *whole : anyValue(type, evaluate(operand).sym);
  }
  case CK_PointerToBoolean: return condition(operand);
  case CK_LValueToRValueBitCast: {
    touch(Access::Read, {evaluate(operand), operand->getType()}, operand, false);
    if (!isAggregate(type)) return anyValue(type);
    const Value object = temporary(cast, type);
    holdsPointers_.insert(object.sym);
    return object;
  }
  case CK_AtomicToNonAtomic:
  case CK_NonAtomicToAtomic:
  case CK_ToUnion:
    obstacle(Obstacle::Opaque, cast, "hpdlc does not follow '" + excerpt(cast, context_) + "'");
    [[fallthrough]];
  default: return anyValue(type, evaluate(operand).sym);
  }
}

Value Interpreter::arithmetic(BinaryOperatorKind op, const Value &a, const Value &b, QualType left,
                              QualType right, QualType result) {
  const Sym x = a.sym, y = b.sym, mixed = x.has(Sym::Distinct) ? x : y;
  if (result->isPointerType()) {
    const Sym stride = sizeOf(result->getPointeeType());
    return left->isPointerType() ? a + y * stride * (op == BO_Sub ? -1 : 1) : b + x * stride;
  }
  const bool pointers = left->isPointerType() || right->isPointerType();
  if (pointers && op == BO_Sub) return Sym::apply("div", {distance(x, y), sizeOf(left->getPointeeType())});
  const std::string name = scalarName(left, context_);
  if (!pointers && !isIntegerName(name)) return anyValue(result, mixed);

  const std::string sign = name == "u64" ? "u" : "";
  auto less = [&](Sym p, Sym q) {
    return pointers ? Sym::apply("lt", {0, distance(q, p)}) : Sym::apply(sign + "lt", {p, q});
  };
  auto equal = [&] {
    if (pointers && (x == 0 || y == 0)) return negation(truth(x + y));
    return pointers ? Sym::apply("eq", {0, distance(y, x)}) : Sym::apply("eq", {x, y});
  };
  auto wrapped = [&](Sym value) { return name == "u32" ? Sym::apply("wrap_u32", {value}) : value; };
  const auto shift = y.constant();
  const bool smallShift = shift && *shift >= 0 && *shift < 62;
  switch (op) {
  case BO_Add: return wrapped(x + y);
  case BO_Sub: return wrapped(x - y);
  case BO_Mul: return wrapped(x * y);
  case BO_Div: return Sym::apply(sign + "div", {x, y});
  case BO_Rem: return Sym::apply(sign + "mod", {x, y});
  case BO_And: return Sym::apply("band", {x, y});
  case BO_Shl: return smallShift ? wrapped(x * (std::int64_t{1} << *shift)) : Sym::unknown(mixed);
  case BO_Shr:
    if (sign.empty()) return Sym::apply("shr", {x, y});
    return smallShift ? Sym::apply("udiv", {x, std::int64_t{1} << *shift}) : Sym::unknown(mixed);
  case BO_LT: return less(x, y);
  case BO_GT: return less(y, x);
  case BO_LE: return negation(less(y, x));
  case BO_GE: return negation(less(x, y));
  case BO_EQ: return equal();
  case BO_NE: return negation(equal());
  default: return Sym::unknown(mixed);
  }
}

Value Interpreter::evaluateBinary(const BinaryOperator *binary) {
  const Expr *left = binary->getLHS(), *right = binary->getRHS();
  const QualType type = left->getType();
  const BinaryOperatorKind op = binary->getOpcode();
  if (op == BO_Comma) {
    runExpression(left);
    return evaluate(right);
  }
  if (binary->isLogicalOp()) {
    const Sym first = condition(left), goesOn = op == BO_LAnd ? first : negation(first);
    State skipped = state_;
    skipped.assume(negation(goesOn));
    state_.assume(goesOn);
    const Sym second = state_.running() ? condition(right) : Sym(0);
    state_.join(skipped);
    return op == BO_LAnd ? both(first, second) : either(first, second);
  }
  if (binary->isPtrMemOp()) {
    const Value object = op == BO_PtrMemI ? valueOf(left) : evaluate(left);
    valueOf(right);
    return Value(object.sym) + Sym::unknown();
  }
  if (op == BO_Cmp) {
    valueOf(left);
    valueOf(right);
    return temporary(binary, binary->getType());
  }
  if (!binary->isAssignmentOp()) {
    const Value a = valueOf(left);
    return arithmetic(op, a, valueOf(right), type, right->getType(), binary->getType());
  }

  const std::size_t accesses = effects_.accesses.size();
  Value value = valueOf(right);
  const Value target = evaluate(left);
  const Expr *outermost = right->IgnoreUnlessSpelledInSource();
  const auto *operation = dyn_cast<BinaryOperator>(outermost);
  if (isa<CallExpr, ConditionalOperator, ExplicitCastExpr>(outermost) ||
      (operation && operation->getOpcode() == BO_Rem))
    for (Access &access : llvm::drop_begin(effects_.accesses, accesses))
      access.folds |= access.address() == target.sym;
  if (isAggregate(type)) {
    copy(target, value, type, left);
    return target;
  }
  if (const auto *compound = dyn_cast<CompoundAssignOperator>(binary)) {
    const QualType working = compound->getComputationLHSType();
    value = arithmetic(BinaryOperator::getOpForCompoundAssignment(op), load(target, type, left), value,
                       working, right->getType(), compound->getComputationResultType());
    if (!type->isPointerType()) value = convert(value.sym, compound->getComputationResultType(), type);
  }
  if (left->refersToBitField()) {
    // It shares its bytes with other members, so the whole of them is read and written.
    touch(Access::Read, {target, type}, left, true);
    touch(Access::Write, {target, type}, left, true);
    if (target.sym.base().kind() != Sym::Local)
      obstacle(Obstacle::Unshareable, left, "it writes a bit-field");
    return binary->isGLValue() ? target : anyValue(type);
  }
  store(target, type, value, left);
  return binary->isGLValue() ? target : value;
}

Value Interpreter::evaluateUnary(const UnaryOperator *unary) {
  const Expr *operand = unary->getSubExpr();
  const QualType type = unary->getType();
  if (unary->isIncrementDecrementOp()) {
    const Value target = evaluate(operand), old = load(target, type, operand);
    const QualType working = context_.isPromotableIntegerType(type) ? context_.IntTy : type;
    Value value =
        arithmetic(unary->isIncrementOp() ? BO_Add : BO_Sub, old, Sym(1), working, context_.IntTy, working);
    if (!type->isPointerType()) value = convert(value.sym, working, type);
    if (operand->refersToBitField() && target.sym.base().kind() != Sym::Local)
      obstacle(Obstacle::Unshareable, operand, "it writes a bit-field");
    store(target, type, operand->refersToBitField() ? anyValue(type) : value, operand);
    if (unary->isGLValue()) return target;
    return operand->refersToBitField() ? anyValue(type) : unary->isPrefix() ? value : old;
  }
  switch (unary->getOpcode()) {
  case UO_AddrOf:
  case UO_Extension: return evaluate(operand);
  case UO_Deref:
  case UO_Plus: return valueOf(operand);
  case UO_Minus: return arithmetic(BO_Sub, Sym(0), valueOf(operand), type, type, type);
  case UO_Not: return arithmetic(BO_Sub, Sym(-1), valueOf(operand), type, type, type);
  case UO_LNot: return negation(condition(operand));
  case UO_Real:
  case UO_Imag:
    if (!unary->isGLValue()) return anyValue(type, valueOf(operand).sym);
    return evaluate(operand) + sizeOf(type) * (unary->getOpcode() == UO_Imag);
  default: obstacle(Obstacle::Opaque, unary, "hpdlc does not follow coroutines"); return anyValue(type);
  }
}

Value Interpreter::evaluateSubscript(const ArraySubscriptExpr *subscript) {
  const Expr *array = subscript->getBase();
  if (!array->getType()->isPointerType()) { // A vector of the compiler's own.
    const Value vector = evaluate(array);
    const Sym lane = valueOf(subscript->getIdx()).sym;
    return subscript->isGLValue() && array->isGLValue() ? vector + lane * sizeOf(subscript->getType())
                                                        : settled();
  }
  const Value first = valueOf(array);
  Sym index = valueOf(subscript->getIdx()).sym;
  const Sym stride = sizeOf(subscript->getType());
  // An index that depends on data still stays inside its dimension; but a[0][k] is a way to flatten an array,
  // and a trailing member of one element is a way to extend a struct.
  const Expr *row = array->IgnoreParenImpCasts();
  const auto *outer = dyn_cast<ArraySubscriptExpr>(row);
  if (index.has(Sym::Uncertain) && row->getType()->isArrayType() && !row->getType()->isIncompleteType() &&
      !(outer && outer->getIdx()->isNullPointerConstant(context_, Expr::NPC_NeverValueDependent))) {
    const Sym last = Sym::apply("div", {sizeOf(row->getType()), stride}) - 1;
    if (last.constant().value_or(1) > 0) index = Sym::apply("max", {0, Sym::apply("min", {index, last})});
  }
  return first + index * stride;
}

Value Interpreter::evaluateConditional(const AbstractConditionalOperator *conditional) {
  if (const auto *elided = dyn_cast<BinaryConditionalOperator>(conditional))
    opaqueValues_[elided->getOpaqueValue()] = evaluate(elided->getCommon());
  const Sym test = condition(conditional->getCond());
  State other = state_;
  other.assume(negation(test));
  state_.assume(test);
  const bool aggregate = conditional->isPRValue() && isAggregate(conditional->getType());
  const Value result = aggregate ? temporary(conditional, conditional->getType()) : Value();
  auto arm = [&](const Expr *value) -> Value {
    if (!state_.running()) return 0;
    if (!aggregate) return evaluate(value);
    initialise(result, conditional->getType(), value);
    return result;
  };
  const Value a = arm(conditional->getTrueExpr());
  std::swap(state_, other);
  const Value b = arm(conditional->getFalseExpr());
  const Value value = !other.running() ? b : !state_.running() ? a : select(test, a, b);
  other.join(state_);
  state_ = std::move(other);
  return value;
}

} // namespace hpdl
