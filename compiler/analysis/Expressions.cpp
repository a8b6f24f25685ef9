// The interpreter's rules for names, literals and initialisers.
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
    if (isPolymorphicBase(deletion->getDestroyedType()))
      obstacle(Obstacle::Unseen, expression, "its destructor is virtual");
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
  tooComplex_ |= systemCall_ != nullptr;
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
