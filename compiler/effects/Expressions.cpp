#include "effects/Expressions.h"

#include "basic/Types.h"
#include "effects/Accesses.h"
#include "effects/Calls.h"
#include "effects/InnerLoops.h"
#include "effects/Lifetimes.h"
#include "effects/Operators.h"
#include "effects/Statements.h"
#include "effects/Variables.h"

#include <clang/AST/RecordLayout.h>

using namespace clang;

namespace hpdlc {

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

/// Clang has rejected the expression, though the real compiler accepts it.
static Value evaluateFaulty(Machine &m, const Expr *expression) {
  m.obstacle(Obstacle::Opaque, expression, {Reason::Unfollowed, excerpt(expression, m.context)});
  return Sym::unknownPointer();
}

Value valueOf(Machine &m, const Expr *expression) {
  const QualType type = expression->getType();
  if (!expression->isGLValue() || isAggregate(type) || type->isFunctionType() || type->isVoidType())
    return evaluate(m, expression);
  if (type.isConstQualified() && isa<DeclRefExpr, MemberExpr>(expression->IgnoreParens()))
    if (auto constant = constantOf(expression, m.frame().function->getASTContext())) return *constant;
  const Value address = evaluate(m, expression);
  if (!expression->refersToBitField()) return load(m, address, type, expression);
  touchBitField(m, Access::Read, address, expression);
  return m.store.anyValue(type, isOwn(address) ? peek(m, address, type).sym : address.sym);
}

Sym condition(Machine &m, const Expr *expression) {
  const Sym value = valueOf(m, expression).sym;
  return truth(value.isReal() || value == Sym::unknownPointer() ? Sym::unknown(value) : value);
}

static Value evaluateNew(Machine &m, const CXXNewExpr *creation) {
  Value object = heap();
  const Expr *count = creation->getArraySize().value_or(nullptr);
  if (count) valueOf(m, count);
  if (creation->getNumPlacementArgs() == 0) m.log.addRareThrow();
  for (const Expr *argument : creation->placement_arguments())
    if (const Value place = evaluate(m, argument); argument->getType()->isPointerType()) object = place;
  if (creation->getOperatorNew() && !isSystem(creation->getOperatorNew()))
    m.obstacle(Obstacle::Opaque, creation, Reason::OwnOperatorNew);
  const Expr *value = creation->getInitializer();
  if (value) initialise(m, object, value->getType(), value);
  // The type of the list says nothing of the elements beyond it.
  if (const auto *list = dyn_cast_or_null<InitListExpr>(value);
      list && count && list->hasArrayFiller() && !count->isIntegerConstantExpr(m.context))
    repeat(
        m, [] { return truth(Sym::unknown()); },
        [&] {
          const QualType element = creation->getAllocatedType();
          initialise(m, object + Sym::unknown(object.sym) * sizeOf(m, element), element,
                     list->getArrayFiller());
        },
        [] {});
  return object;
}

static Value evaluateOnce(Machine &m, const Expr *expression) {
  const QualType type = expression->getType();
  if (const auto *conversion = dyn_cast<CastExpr>(expression)) return evaluateCast(m, conversion);
  if (const auto *binary = dyn_cast<BinaryOperator>(expression)) return evaluateBinary(m, binary);
  if (const auto *call = dyn_cast<CallExpr>(expression)) return evaluateCall(m, call);
  if (const auto *full = dyn_cast<FullExpr>(expression)) {
    Value value;
    runFullExpression(m, [&] { value = evaluate(m, full->getSubExpr()); });
    return value;
  }
  switch (expression->getStmtClass()) {
  case Stmt::DeclRefExprClass: {
    const ValueDecl *decl = cast<DeclRefExpr>(expression)->getDecl();
    if (const auto *enumerator = dyn_cast<EnumConstantDecl>(decl))
      return fromInteger(enumerator->getInitVal());
    return addressOf(m, decl, expression);
  }
  case Stmt::MemberExprClass: {
    const auto *access = cast<MemberExpr>(expression);
    const Value object = access->isArrow() ? valueOf(m, access->getBase()) : evaluate(m, access->getBase());
    if (const auto *field = dyn_cast<FieldDecl>(access->getMemberDecl())) return member(m, object, field);
    if (const auto *enumerator = dyn_cast<EnumConstantDecl>(access->getMemberDecl()))
      return fromInteger(enumerator->getInitVal());
    return addressOf(m, access->getMemberDecl(), nullptr);
  }
  case Stmt::CXXThisExprClass: {
    if (m.initialising) return *m.initialising;
    const auto *method = dyn_cast<CXXMethodDecl>(m.frame().function);
    if (m.frames.size() == 1 || !method || !method->getParent()->isLambda()) return m.frame().self;
    llvm::DenseMap<const ValueDecl *, FieldDecl *> captures;
    FieldDecl *self = nullptr;
    method->getParent()->getCaptureFields(captures, self);
    if (!self) return Sym::unknownPointer();
    return self->getType()->isPointerType() ? peek(m, member(m, m.frame().self, self), type)
                                            : member(m, m.frame().self, self);
  }
  case Stmt::IntegerLiteralClass:
    return fromInteger(
        llvm::APSInt(cast<IntegerLiteral>(expression)->getValue(), type->isUnsignedIntegerType()));
  case Stmt::ParenExprClass: return evaluate(m, cast<ParenExpr>(expression)->getSubExpr());
  case Stmt::UnaryOperatorClass: return evaluateUnary(m, cast<UnaryOperator>(expression));
  case Stmt::ArraySubscriptExprClass: return evaluateSubscript(m, cast<ArraySubscriptExpr>(expression));
  case Stmt::ConditionalOperatorClass:
  case Stmt::BinaryConditionalOperatorClass:
    return evaluateConditional(m, cast<AbstractConditionalOperator>(expression));
  case Stmt::OpaqueValueExprClass: return m.opaqueValues.lookup(cast<OpaqueValueExpr>(expression));
  case Stmt::ArrayInitIndexExprClass: return m.arrayInitIndex;
  case Stmt::GenericSelectionExprClass:
    return evaluate(m, cast<GenericSelectionExpr>(expression)->getResultExpr());
  case Stmt::ChooseExprClass: return evaluate(m, cast<ChooseExpr>(expression)->getChosenSubExpr());
  case Stmt::CXXDefaultArgExprClass: return evaluate(m, cast<CXXDefaultArgExpr>(expression)->getExpr());
  case Stmt::CXXDefaultInitExprClass: return evaluate(m, cast<CXXDefaultInitExpr>(expression)->getExpr());
  case Stmt::CXXRewrittenBinaryOperatorClass:
    return evaluate(m, cast<CXXRewrittenBinaryOperator>(expression)->getSemanticForm());
  case Stmt::SubstNonTypeTemplateParmExprClass:
    return evaluate(m, cast<SubstNonTypeTemplateParmExpr>(expression)->getReplacement());
  case Stmt::CXXBindTemporaryExprClass: {
    const Value object = evaluate(m, cast<CXXBindTemporaryExpr>(expression)->getSubExpr());
    beginLifetime(m, {object, type}, expression, Lifetime::EndOfExpression);
    return object;
  }
  case Stmt::MaterializeTemporaryExprClass:
  case Stmt::CompoundLiteralExprClass: {
    const Value object = temporary(m, expression, type);
    initialise(m, object, type, cast<Expr>(*expression->child_begin()));
    const auto *made = dyn_cast<MaterializeTemporaryExpr>(expression);
    beginLifetime(m, {object, type}, expression,
                  made && made->getExtendingDecl() ? Lifetime::EndOfScope : Lifetime::EndOfExpression);
    return expression->isGLValue() || isAggregate(type) ? object : peek(m, object, type);
  }
  case Stmt::InitListExprClass:
    if (!isAggregate(type) || expression->isGLValue()) {
      Value last = 0;
      for (const Expr *part : cast<InitListExpr>(expression)->inits()) last = evaluate(m, part);
      return last;
    }
    [[fallthrough]];
  case Stmt::CXXConstructExprClass:
  case Stmt::CXXTemporaryObjectExprClass:
  case Stmt::CXXStdInitializerListExprClass:
  case Stmt::LambdaExprClass: {
    const Value object = temporary(m, expression, type);
    initialise(m, object, type, expression);
    return object;
  }
  case Stmt::StmtExprClass: {
    const CompoundStmt *block = cast<StmtExpr>(expression)->getSubStmt();
    const auto *last = block->body_empty() ? nullptr : dyn_cast<Expr>(block->body_back());
    if (!last || type->isVoidType()) {
      run(m, block);
      return 0;
    }
    Value value;
    runScope(m, [&] {
      for (const Stmt *statement : llvm::drop_end(block->body())) run(m, statement);
      value = evaluate(m, last);
    });
    return value;
  }
  case Stmt::UnaryExprOrTypeTraitExprClass: {
    const auto *trait = cast<UnaryExprOrTypeTraitExpr>(expression);
    if (auto constant = constantOf(expression, m.frame().function->getASTContext())) return *constant;
    if (trait->isArgumentType()) {
      learnSizes(m, trait->getArgumentType());
    } else {
      evaluate(m, trait->getArgumentExpr());
    }
    return sizeOf(m, trait->getTypeOfArgument());
  }
  case Stmt::CXXNewExprClass: return evaluateNew(m, cast<CXXNewExpr>(expression));
  case Stmt::CXXDeleteExprClass: {
    const auto *deletion = cast<CXXDeleteExpr>(expression);
    const Value object = valueOf(m, deletion->getArgument());
    if (isPolymorphicBase(deletion->getDestroyedType()))
      m.obstacle(Obstacle::Unseen, expression, Reason::VirtualDestructor);
    if (deletion->isArrayForm())
      forAllElements(m, object,
                     [&] { destroy(m, object + Sym::unknown(), deletion->getDestroyedType(), expression); });
    else
      destroy(m, object, deletion->getDestroyedType(), expression);
    if (const FunctionDecl *own = deletion->getOperatorDelete(); own && !isSystem(own))
      m.obstacle(Obstacle::Opaque, expression, {Reason::UnfollowedCall, own->getNameAsString()});
    if (object.sym.base().kind() != Sym::Local)
      m.obstacle(Obstacle::Unshareable, expression, Reason::FreesOuterMemory);
    return 0;
  }
  case Stmt::CXXThrowExprClass:
    if (const Expr *thrown = cast<CXXThrowExpr>(expression)->getSubExpr()) {
      const Value object = evaluate(m, thrown);
      // A handler finds the exception on the heap.
      if (isAggregate(thrown->getType()) ? !isOwn(object) || m.store.holdsPointers(object.sym.base())
                                         : object.sym.base() != 0)
        m.store.notePointersIn(heap());
      // The destructor really runs at the end of the handler.
      const EffectLog::Mark mark = m.log.mark();
      destroy(m, object, thrown->getType(), thrown);
      if (llvm::any_of(m.log.accessesSince(mark), std::mem_fn(&Access::altersLoads)))
        m.obstacle(Obstacle::Opaque, expression, {Reason::Unfollowed, excerpt(expression, m.context)});
    }
    if (m.state.running()) m.systemCall ? m.log.addLibraryThrow(m.systemCall) : m.log.addThrow(expression);
    m.state.flow = State::Ended;
    return 0;
  case Stmt::StringLiteralClass:
  case Stmt::PredefinedExprClass: return settled();
  case Stmt::CXXTypeidExprClass:
    if (const auto *query = cast<CXXTypeidExpr>(expression); query->isPotentiallyEvaluated()) {
      evaluate(m, query->getExprOperand());
      m.log.addRareThrow();
    }
    return settled();
  case Stmt::CXXNullPtrLiteralExprClass:
  case Stmt::GNUNullExprClass: return 0;
  case Stmt::CXXPseudoDestructorExprClass:
    evaluate(m, cast<CXXPseudoDestructorExpr>(expression)->getBase());
    return 0;
  case Stmt::FloatingLiteralClass:
  case Stmt::ImaginaryLiteralClass: return Sym::real();
  case Stmt::CXXScalarValueInitExprClass:
  case Stmt::ImplicitValueInitExprClass:
    if (isAggregate(type)) return temporary(m, expression, type);
    return type->isFloatingType() ? Sym::real() : Sym(0);
  case Stmt::ShuffleVectorExprClass:
  case Stmt::ConvertVectorExprClass:
    for (const Stmt *operand : expression->children()) valueOf(m, cast<Expr>(operand));
    return Sym::real();
  case Stmt::SourceLocExprClass: return type->isPointerType() ? settled() : Sym::unknown();
  case Stmt::VAArgExprClass:
    evaluate(m, cast<VAArgExpr>(expression)->getSubExpr());
    return isAggregate(type) ? Value(settled()) : m.store.anyValue(type);
  default: break;
  }
  if (auto constant = constantOf(expression, m.frame().function->getASTContext())) return *constant;
  m.tooComplex |= m.simpleOnly;
  m.obstacle(Obstacle::Opaque, expression, {Reason::Unfollowed, excerpt(expression, m.context)});
  return expression->isGLValue() || isAggregate(type) ? Value(settled()) : m.store.anyValue(type);
}

bool namesNothingOwn(Machine &m, const Stmt *code) {
  const auto *name = dyn_cast_or_null<DeclRefExpr>(code);
  return !code ||
         (!(name && m.frame().own.contains(name->getDecl())) &&
          llvm::all_of(code->children(), [&](const Stmt *child) { return namesNothingOwn(m, child); }));
}

Value evaluate(Machine &m, const Expr *expression) {
  if (isFaulty(expression)) return evaluateFaulty(m, expression);
  if (--m.fuel == 0) m.log.giveUp({Obstacle::Opaque, expression, Reason::TooLarge});
  if (m.fuel <= 0)
    return expression->isGLValue() ? Value(settled()) : m.store.anyValue(expression->getType());
  if (const auto other = m.substitutes.find(expression); other != m.substitutes.end()) return other->second;
  const Operand operand(m, expression);
  const Value value = evaluateOnce(m, expression);
  if (m.frames.size() == 1 && isa<DeclRefExpr, MemberExpr>(expression) && expression->isLValue() &&
      value.sym.invariant() && contiguous(expression->getType(), m.context) &&
      !expression->HasSideEffects(m.context) && namesNothingOwn(m, expression))
    m.names.addContainer(value.sym, expression);
  return value;
}

static void initialiseList(Machine &m, const Value &address, QualType type, const InitListExpr *list) {
  if (list->isTransparent() || list->isStringLiteralInit())
    return initialise(m, address, type, list->getInit(0));
  // In `[0 ... 2] = f()`, GCC makes one call and Clang three.
  if (list->hadArrayRangeDesignator())
    m.obstacle(Obstacle::Opaque, list, {Reason::Unfollowed, excerpt(list, m.context)});
  if (const ArrayType *array = m.context.getAsArrayType(type)) {
    const QualType element = array->getElementType();
    std::int64_t position = 0;
    for (const Expr *part : list->inits())
      initialise(m, address + sizeOf(m, element) * position++, element, part);
    const std::int64_t count =
        Sym::apply(Fn::Div, {sizeOf(m, type), sizeOf(m, element)}).constant().value_or(0);
    if (!list->hasArrayFiller()) return;
    if (count - position > 64)
      return forAllElements(m, address, [&] {
        initialise(m, address + sizeOf(m, element) * m.range(position, count - 1), element,
                   list->getArrayFiller());
      });
    for (; position < count; position++)
      initialise(m, address + sizeOf(m, element) * position, element, list->getArrayFiller());
    return;
  }
  const RecordDecl *record = type->getAsRecordDecl();
  unsigned position = 0;
  auto next = [&](Value part, QualType partType) {
    if (position >= list->getNumInits()) return;
    const Expr *value = list->getInit(position++);
    const auto outer =
        std::exchange(m.initialising, isa<CXXDefaultInitExpr>(value) ? address : m.initialising);
    initialise(m, part, partType, value);
    m.initialising = outer;
  };
  if (const auto *cxx = dyn_cast<CXXRecordDecl>(record))
    for (const CXXBaseSpecifier &base : cxx->bases())
      next(address + m.context.getASTRecordLayout(cxx)
                         .getBaseClassOffset(base.getType()->getAsCXXRecordDecl())
                         .getQuantity(),
           base.getType());
  for (const FieldDecl *field : record->fields()) {
    if (field->isUnnamedBitField() || (record->isUnion() && field != list->getInitializedFieldInUnion()))
      continue;
    Value part = address + fieldOffset(field);
    part.field = record->isUnion() ? nullptr : field;
    next(part, field->getType());
    if (field->isBitField()) m.store.forget({part.sym}, sizeOf(m, field->getType()));
  }
}

void initialise(Machine &m, const Value &address, QualType type, const Expr *value) {
  // In C++, Clang takes no two pointers to variable-length arrays for the same type. GCC does.
  if (const auto *recovery = dyn_cast<RecoveryExpr>(value);
      recovery && recovery->subExpressions().size() == 1 && type->isPointerType() &&
      type->isVariablyModifiedType())
    if (const auto *conversion = dyn_cast<ExplicitCastExpr>(recovery->subExpressions()[0]);
        conversion && conversion->getType()->isPointerType() &&
        conversion->getType()->isVariablyModifiedType())
      value = conversion;
  if (isFaulty(value)) return void(evaluateFaulty(m, value));
  if (type->isReferenceType()) return m.store.write(address, type, evaluate(m, value));
  if (!isAggregate(type)) return store(m, address, type, valueOf(m, value), value);
  const auto *conversion = dyn_cast<CastExpr>(value);
  if (const auto *full = dyn_cast<FullExpr>(value))
    return runFullExpression(m, [&] { initialise(m, address, type, full->getSubExpr()); });
  if (conversion && value->isPRValue() &&
      (conversion->getCastKind() == CK_NoOp || conversion->getCastKind() == CK_ConstructorConversion))
    return initialise(m, address, type, conversion->getSubExpr());
  if (const auto *bound = dyn_cast<CXXBindTemporaryExpr>(value))
    return initialise(m, address, type, bound->getSubExpr());
  if (const auto *construction = dyn_cast<CXXConstructExpr>(value))
    return construct(m, address, construction);
  if (const auto *list = dyn_cast<InitListExpr>(value)) return initialiseList(m, address, type, list);
  if (const auto *lambda = dyn_cast<LambdaExpr>(value)) {
    for (const auto &[field, capture] :
         llvm::zip(lambda->getLambdaClass()->fields(), lambda->capture_inits()))
      if (capture) initialise(m, address + fieldOffset(field), field->getType(), capture);
    return;
  }
  if (const auto *list = dyn_cast<CXXStdInitializerListExpr>(value)) {
    const Value backing = evaluate(m, list->getSubExpr());
    const std::int64_t count = m.context.getAsConstantArrayType(list->getSubExpr()->getType())->getSExtSize();
    forEachScalar(type, m.context, 2, [&](QualType scalar, std::int64_t offset, const FieldDecl *) {
      m.store.write(address + offset, scalar, scalar->isPointerType() ? backing : Value(count));
    });
    return;
  }
  if (const auto *loop = dyn_cast<ArrayInitLoopExpr>(value)) {
    const QualType element = m.context.getAsArrayType(type)->getElementType();
    m.opaqueValues[loop->getCommonExpr()] = evaluate(m, loop->getCommonExpr()->getSourceExpr());
    m.arrayInitIndex = m.range(0, loop->getArraySize().getSExtValue() - 1);
    const Value any = address + m.arrayInitIndex * sizeOf(m, element);
    return forAllElements(m, address, [&] { initialise(m, any, element, loop->getSubExpr()); });
  }
  if (isa<ImplicitValueInitExpr, StringLiteral>(value))
    return touch(m, Access::Write, {address, type}, value, false);
  (value->isPRValue() ? relocate : copy)(m, address, evaluate(m, value), type, value);
}

} // namespace hpdlc
