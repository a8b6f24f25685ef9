// The interpreter's rules for expressions other than calls.
#include "analysis/Interpreter.h"
#include "analysis/Types.h"

#include <clang/AST/RecordLayout.h>

using namespace clang;

namespace hpdl {

static Sym fromInteger(const llvm::APSInt &value) {
  if (value.getBitWidth() > 64) return Sym::unknown();
  return value.isSigned() ? value.getSExtValue() : static_cast<std::int64_t>(value.getZExtValue());
}

static std::optional<Sym> constantOf(const Expr *expression, const ASTContext &context) {
  Expr::EvalResult result;
  if (!expression->getType()->isIntegralOrEnumerationType() || expression->isValueDependent() ||
      !expression->EvaluateAsInt(result, context))
    return std::nullopt;
  return fromInteger(result.Val.getInt());
}

Value Interpreter::valueOf(const Expr *expression) {
  const QualType type = expression->getType();
  if (!expression->isGLValue() || isAggregate(type) || type->isFunctionType() || type->isVoidType())
    return evaluate(expression);
  if (type.isConstQualified() && isa<DeclRefExpr, MemberExpr>(expression->IgnoreParens()))
    if (auto constant = constantOf(expression, context_)) return *constant;
  const Value value = load(evaluate(expression), type, expression);
  return expression->refersToBitField() ? anyValue(type, value.sym) : value;
}

Sym Interpreter::condition(const Expr *expression) {
  const Sym value = valueOf(expression).sym;
  return truth(value.name() == "real" || value.name() == "pointer" ? Sym::unknown(value) : value);
}

Value Interpreter::evaluate(const Expr *expression) {
  if (--fuel_ == 0)
    effects_.obstacles.push_back({Obstacle::Opaque, expression, "it is too large to analyse"});
  if (fuel_ <= 0) return expression->isGLValue() ? Value(settled()) : anyValue(expression->getType());
  const Value value = evaluateOnce(expression);
  if (mode_ == Single && frames_.size() == 1 && expression->isLValue() && value.sym.invariant() &&
      isa<DeclRefExpr, MemberExpr>(expression) && !expression->HasSideEffects(context_) &&
      contiguous(expression->getType(), context_)) {
    bool nameable = true;
    const std::function<void(const Stmt *)> check = [&](const Stmt *part) {
      if (const auto *name = dyn_cast<DeclRefExpr>(part)) nameable &= !frame().own.contains(name->getDecl());
      for (const Stmt *child : part->children()) check(child);
    };
    check(expression);
    if (nameable) containers_.emplace(value.sym, expression);
  }
  return value;
}

Value Interpreter::evaluateOnce(const Expr *expression) {
  const QualType type = expression->getType();
  if (const auto *conversion = dyn_cast<CastExpr>(expression)) return evaluateCast(conversion);
  if (const auto *binary = dyn_cast<BinaryOperator>(expression)) return evaluateBinary(binary);
  if (const auto *call = dyn_cast<CallExpr>(expression)) return evaluateCall(call);
  if (const auto *full = dyn_cast<FullExpr>(expression)) return evaluate(full->getSubExpr());
  switch (expression->getStmtClass()) {
  case Stmt::DeclRefExprClass: {
    const ValueDecl *decl = cast<DeclRefExpr>(expression)->getDecl();
    if (const auto *enumerator = dyn_cast<EnumConstantDecl>(decl))
      return fromInteger(enumerator->getInitVal());
    return addressOf(decl, expression);
  }
  case Stmt::MemberExprClass: {
    const auto *access = cast<MemberExpr>(expression);
    const Value object = access->isArrow() ? valueOf(access->getBase()) : evaluate(access->getBase());
    if (const auto *field = dyn_cast<FieldDecl>(access->getMemberDecl())) return member(object, field);
    if (const auto *enumerator = dyn_cast<EnumConstantDecl>(access->getMemberDecl()))
      return fromInteger(enumerator->getInitVal());
    return addressOf(access->getMemberDecl(), nullptr);
  }
  case Stmt::CXXThisExprClass: {
    if (initialising_) return *initialising_;
    const auto *method = dyn_cast<CXXMethodDecl>(frame().function);
    if (frames_.size() == 1 || !method || !method->getParent()->isLambda()) return frame().self;
    llvm::DenseMap<const ValueDecl *, FieldDecl *> captures;
    FieldDecl *self = nullptr;
    method->getParent()->getCaptureFields(captures, self);
    if (!self) return Sym::unknownPointer();
    return self->getType()->isPointerType() ? peek(member(frame().self, self), type)
                                            : member(frame().self, self);
  }
  case Stmt::ParenExprClass: return evaluate(cast<ParenExpr>(expression)->getSubExpr());
  case Stmt::UnaryOperatorClass: return evaluateUnary(cast<UnaryOperator>(expression));
  case Stmt::ArraySubscriptExprClass: return evaluateSubscript(cast<ArraySubscriptExpr>(expression));
  case Stmt::ConditionalOperatorClass:
  case Stmt::BinaryConditionalOperatorClass:
    return evaluateConditional(cast<AbstractConditionalOperator>(expression));
  case Stmt::OpaqueValueExprClass: return opaqueValues_.lookup(cast<OpaqueValueExpr>(expression));
  case Stmt::ArrayInitIndexExprClass: return arrayInitIndex_;
  case Stmt::GenericSelectionExprClass:
    return evaluate(cast<GenericSelectionExpr>(expression)->getResultExpr());
  case Stmt::ChooseExprClass: return evaluate(cast<ChooseExpr>(expression)->getChosenSubExpr());
  case Stmt::CXXDefaultArgExprClass: return evaluate(cast<CXXDefaultArgExpr>(expression)->getExpr());
  case Stmt::CXXDefaultInitExprClass: return evaluate(cast<CXXDefaultInitExpr>(expression)->getExpr());
  case Stmt::CXXRewrittenBinaryOperatorClass:
    return evaluate(cast<CXXRewrittenBinaryOperator>(expression)->getSemanticForm());
  case Stmt::SubstNonTypeTemplateParmExprClass:
    return evaluate(cast<SubstNonTypeTemplateParmExpr>(expression)->getReplacement());
  case Stmt::CXXBindTemporaryExprClass: {
    const Value object = evaluate(cast<CXXBindTemporaryExpr>(expression)->getSubExpr());
    destroy(object, type, expression);
    return object;
  }
  case Stmt::MaterializeTemporaryExprClass:
  case Stmt::CompoundLiteralExprClass: {
    const Value object = temporary(expression, type);
    initialise(object, type, cast<Expr>(*expression->child_begin()));
    return expression->isGLValue() || isAggregate(type) ? object : peek(object, type);
  }
  case Stmt::InitListExprClass:
    if (!isAggregate(type) || expression->isGLValue()) {
      Value last = 0;
      for (const Expr *part : cast<InitListExpr>(expression)->inits()) last = evaluate(part);
      return last;
    }
    [[fallthrough]];
  case Stmt::CXXConstructExprClass:
  case Stmt::CXXTemporaryObjectExprClass:
  case Stmt::CXXStdInitializerListExprClass:
  case Stmt::LambdaExprClass: {
    const Value object = temporary(expression, type);
    initialise(object, type, expression);
    return object;
  }
  case Stmt::StmtExprClass: {
    const CompoundStmt *block = cast<StmtExpr>(expression)->getSubStmt();
    const auto *last = block->body_empty() ? nullptr : dyn_cast<Expr>(block->body_back());
    if (!last || type->isVoidType()) {
      run(block);
      return 0;
    }
    for (const Stmt *statement : llvm::drop_end(block->body())) run(statement);
    return evaluate(last);
  }
  case Stmt::UnaryExprOrTypeTraitExprClass: {
    const auto *trait = cast<UnaryExprOrTypeTraitExpr>(expression);
    if (auto constant = constantOf(expression, context_)) return *constant;
    if (trait->isArgumentType()) {
      learnSizes(trait->getArgumentType());
    } else {
      const Snapshot before = snapshot();
      evaluate(trait->getArgumentExpr());
      restore(before);
    }
    return sizeOf(trait->getTypeOfArgument());
  }
  case Stmt::CXXNewExprClass: return evaluateNew(cast<CXXNewExpr>(expression));
  case Stmt::CXXDeleteExprClass: {
    const auto *deletion = cast<CXXDeleteExpr>(expression);
    const Value object = valueOf(deletion->getArgument());
    destroy(object + (deletion->isArrayForm() ? Sym::unknown() : Sym(0)), deletion->getDestroyedType(),
            expression);
    if (object.sym.base().kind() != Sym::Local)
      obstacle(Obstacle::Unshareable, expression, "it frees memory that was allocated elsewhere");
    return 0;
  }
  case Stmt::CXXThrowExprClass:
    if (const Expr *thrown = cast<CXXThrowExpr>(expression)->getSubExpr()) evaluate(thrown);
    if (state_.running()) (systemCall_ ? effects_.mayThrow : effects_.throws) = blame(expression);
    effects_.external |= state_.running();
    state_.flow = State::Ended;
    return 0;
  case Stmt::StringLiteralClass:
  case Stmt::PredefinedExprClass:
  case Stmt::CXXTypeidExprClass: return settled();
  case Stmt::CXXNullPtrLiteralExprClass:
  case Stmt::GNUNullExprClass:
  case Stmt::CXXPseudoDestructorExprClass: return 0;
  case Stmt::FloatingLiteralClass:
  case Stmt::ImaginaryLiteralClass: return Sym::real();
  case Stmt::CXXScalarValueInitExprClass:
  case Stmt::ImplicitValueInitExprClass:
    if (isAggregate(type)) return temporary(expression, type);
    return type->isFloatingType() ? Sym::real() : Sym(0);
  case Stmt::SourceLocExprClass: return type->isPointerType() ? settled() : Sym::unknown();
  case Stmt::VAArgExprClass: return isAggregate(type) ? Value(settled()) : anyValue(type);
  default: break;
  }
  if (auto constant = constantOf(expression, context_)) return *constant;
  obstacle(Obstacle::Opaque, expression, "hpdlc does not follow '" + excerpt(expression, context_) + "'");
  return expression->isGLValue() || isAggregate(type) ? Value(settled()) : anyValue(type);
}

void Interpreter::initialiseList(const Value &address, QualType type, const InitListExpr *list) {
  if (list->isTransparent() || list->isStringLiteralInit())
    return initialise(address, type, list->getInit(0));
  if (const ArrayType *array = context_.getAsArrayType(type)) {
    const QualType element = array->getElementType();
    std::int64_t position = 0;
    for (const Expr *part : list->inits()) initialise(address + sizeOf(element) * position++, element, part);
    const std::int64_t count = Sym::apply("div", {sizeOf(type), sizeOf(element)}).constant().value_or(0);
    if (!list->hasArrayFiller()) return;
    if (count - position > 64)
      return initialise(address + sizeOf(element) * range(position, count - 1), element,
                        list->getArrayFiller());
    for (; position < count; position++)
      initialise(address + sizeOf(element) * position, element, list->getArrayFiller());
    return;
  }
  const RecordDecl *record = type->getAsRecordDecl();
  unsigned position = 0;
  auto next = [&](Value part, QualType partType) {
    if (position >= list->getNumInits()) return;
    const Expr *value = list->getInit(position++);
    const auto outer = std::exchange(initialising_, isa<CXXDefaultInitExpr>(value) ? address : initialising_);
    initialise(part, partType, value);
    initialising_ = outer;
  };
  if (const auto *cxx = dyn_cast<CXXRecordDecl>(record))
    for (const CXXBaseSpecifier &base : cxx->bases())
      next(address + context_.getASTRecordLayout(cxx)
                         .getBaseClassOffset(base.getType()->getAsCXXRecordDecl())
                         .getQuantity(),
           base.getType());
  for (const FieldDecl *field : record->fields()) {
    if (field->isUnnamedBitField() || (record->isUnion() && field != list->getInitializedFieldInUnion()))
      continue;
    Value part = address + fieldOffset(field);
    part.field = record->isUnion() ? nullptr : field;
    next(part, field->getType());
    if (field->isBitField()) forget({part.sym}, sizeOf(field->getType()));
  }
}

void Interpreter::initialise(const Value &address, QualType type, const Expr *value) {
  if (type->isReferenceType()) return poke(address, type, evaluate(value));
  if (!isAggregate(type)) return store(address, type, valueOf(value), value);
  const auto *conversion = dyn_cast<CastExpr>(value);
  if (const auto *full = dyn_cast<FullExpr>(value)) return initialise(address, type, full->getSubExpr());
  if (conversion && value->isPRValue() &&
      (conversion->getCastKind() == CK_NoOp || conversion->getCastKind() == CK_ConstructorConversion))
    return initialise(address, type, conversion->getSubExpr());
  if (const auto *bound = dyn_cast<CXXBindTemporaryExpr>(value)) {
    initialise(address, type, bound->getSubExpr());
    return destroy(address, type, value);
  }
  if (const auto *construction = dyn_cast<CXXConstructExpr>(value)) return construct(address, construction);
  if (const auto *list = dyn_cast<InitListExpr>(value)) return initialiseList(address, type, list);
  if (const auto *lambda = dyn_cast<LambdaExpr>(value)) {
    for (const auto &[field, capture] :
         llvm::zip(lambda->getLambdaClass()->fields(), lambda->capture_inits()))
      if (capture) initialise(address + fieldOffset(field), field->getType(), capture);
    return;
  }
  if (const auto *list = dyn_cast<CXXStdInitializerListExpr>(value)) {
    const Value backing = evaluate(list->getSubExpr());
    const std::int64_t count = context_.getAsConstantArrayType(list->getSubExpr()->getType())->getSExtSize();
    forEachScalar(type, context_, 2, [&](QualType scalar, std::int64_t offset, const FieldDecl *) {
      poke(address + offset, scalar, scalar->isPointerType() ? backing : Value(count));
    });
    return;
  }
  if (const auto *loop = dyn_cast<ArrayInitLoopExpr>(value)) {
    const QualType element = context_.getAsArrayType(type)->getElementType();
    opaqueValues_[loop->getCommonExpr()] = evaluate(loop->getCommonExpr()->getSourceExpr());
    arrayInitIndex_ = range(0, loop->getArraySize().getSExtValue() - 1);
    return initialise(address + arrayInitIndex_ * sizeOf(element), element, loop->getSubExpr());
  }
  if (isa<ImplicitValueInitExpr, StringLiteral>(value))
    return touch(Access::Write, {address, type}, value, false);
  copy(address, evaluate(value), type, value);
}

Sym Interpreter::convert(Sym value, QualType from, QualType to) {
  const std::string source = scalarName(from, context_), target = scalarName(to, context_);
  if (!isIntegerName(target)) return Sym::real(value);
  if (!isIntegerName(source)) return Sym::unknown(value);
  if (target == "bool") return truth(value);
  if (source == "bool" || source == target || target.ends_with("64")) return value;
  const bool wider = context_.getTypeSize(to) > context_.getTypeSize(from);
  return wider && (source[0] == 'u' || target[0] == 'i') ? value : Sym::apply("wrap_" + target, {value});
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
      !(outer && constantOf(outer->getIdx(), context_) == Sym(0))) {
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

Value Interpreter::evaluateNew(const CXXNewExpr *creation) {
  Value object = heap();
  if (const auto count = creation->getArraySize(); count && *count) valueOf(*count);
  for (const Expr *argument : creation->placement_arguments())
    if (const Value place = evaluate(argument); argument->getType()->isPointerType()) object = place;
  if (creation->getOperatorNew() && !isSystem(creation->getOperatorNew()))
    obstacle(Obstacle::Opaque, creation, "it calls the program's own operator new");
  if (const Expr *value = creation->getInitializer()) initialise(object, value->getType(), value);
  return object;
}

} // namespace hpdl
