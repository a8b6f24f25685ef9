#include "dependence/Flow.h"

#include "basic/Types.h"

#include <clang/AST/StmtCXX.h>

using namespace clang;

namespace hpdlc {
namespace {

bool is(const Stmt *child, const Expr *part) {
  const auto *expression = dyn_cast_or_null<Expr>(child);
  return expression && expression->IgnoreParens() == part->IgnoreParens();
}

/// For a subscript of an array, a pointer or a standard sequence: the part that is indexed, and the index.
std::pair<const Expr *, const Expr *> subscriptIn(const Stmt *code) {
  if (const auto *element = dyn_cast<ArraySubscriptExpr>(code))
    return {element->getBase(), element->getIdx()};
  const auto *call = dyn_cast<CXXOperatorCallExpr>(code);
  if (call && call->getOperator() == OO_Subscript && call->getNumArgs() == 2 && call->isLValue() &&
      llvm::is_contained({"vector", "array", "span", "unique_ptr", "basic_string"},
                         standardName(call->getArg(0)->getType())))
    return {call->getArg(0), call->getArg(1)};
  return {};
}

/// For an object, or a pointer to one, that a followed value has picked.
const Stmt *followPlace(const Tree &tree, const Expr *place, Reached &reached) {
  const Stmt *parent = tree.parentOf(place);
  if (!parent) return place;
  if (const auto assignment = assignmentIn(parent)) {
    if (assignment->kind != BO_Assign || !is(assignment->target, place) ||
        !tree.isDiscarded(cast<Expr>(parent)))
      return parent;
    reached.placements.insert(parent);
    return nullptr;
  }
  const auto *conversion = dyn_cast<CastExpr>(parent);
  const auto *unary = dyn_cast<UnaryOperator>(parent);
  const auto *binary = dyn_cast<BinaryOperator>(parent);
  const auto *member = dyn_cast<MemberExpr>(parent);
  const bool staysInside = (conversion && conversion->getCastKind() == CK_ArrayToPointerDecay) ||
                           (unary && unary->getOpcode() == UO_Deref) ||
                           (binary && binary->isAdditiveOp() && binary->getType()->isPointerType()) ||
                           (member && isa<FieldDecl>(member->getMemberDecl()) &&
                            !member->getMemberDecl()->getType()->isReferenceType()) ||
                           (isa<ArraySubscriptExpr>(parent) && is(subscriptIn(parent).first, place));
  return staysInside ? followPlace(tree, cast<Expr>(parent), reached) : parent;
}

const Stmt *followVariable(const Tree &tree, const DeclStmt &declarations, const Expr *value,
                           Reached &reached) {
  for (const Decl *decl : declarations.decls()) {
    const auto *variable = dyn_cast<VarDecl>(decl);
    if (!variable || !is(variable->getInit(), value)) continue;
    if (!variable->hasLocalStorage() || !variable->getType()->isArithmeticType()) break;
    for (const Expr *mention : tree.mentionsOf(variable))
      if (const Stmt *stray = tree.isOnlyRead(mention) ? followValue(tree, mention, reached) : mention)
        return stray;
    return nullptr;
  }
  return &declarations;
}

/// Whether the parent is a value that is made from this one, with no other consequence.
bool passesOn(const Stmt *parent, const Expr *value) {
  if (const auto *conversion = dyn_cast<CastExpr>(parent)) return !conversion->getType()->isPointerType();
  if (const auto *unary = dyn_cast<UnaryOperator>(parent))
    return llvm::is_contained({UO_Plus, UO_Minus, UO_Not}, unary->getOpcode());
  if (const auto *binary = dyn_cast<BinaryOperator>(parent))
    return binary->isAdditiveOp() || binary->isBitwiseOp() || binary->isComparisonOp() ||
           binary->isCommaOp() || binary->getOpcode() == BO_Mul ||
           ((binary->isMultiplicativeOp() || binary->isShiftOp()) && is(binary->getLHS(), value));
  if (const auto *choice = dyn_cast<ConditionalOperator>(parent)) return !is(choice->getCond(), value);
  return isa<InitListExpr, CompoundLiteralExpr, MaterializeTemporaryExpr, FullExpr>(parent);
}

} // namespace

Tree::Tree(const Stmt *code) {
  parents_[code] = nullptr;
  add(code, false);
}

void Tree::add(const Stmt *code, bool inLambda) {
  if (const auto *name = dyn_cast<DeclRefExpr>(code)) mentions_.emplace(name->getDecl(), name);
  inLambda |= isa<LambdaExpr>(code);
  for (const Stmt *child : code->children()) {
    if (!child) continue;
    if (!inLambda) parents_[child] = code;
    add(child, inLambda);
  }
}

const Stmt *Tree::parentOf(const Stmt *part) const {
  const Stmt *parent = contains(part) ? parents_.at(part) : nullptr;
  return isa_and_nonnull<ParenExpr>(parent) ? parentOf(parent) : parent;
}

std::vector<const Expr *> Tree::mentionsOf(const VarDecl *variable) const {
  std::vector<const Expr *> found;
  for (const auto &[decl, mention] : llvm::make_range(mentions_.equal_range(variable)))
    found.push_back(mention);
  return found;
}

bool Tree::isOnlyRead(const Expr *object) const {
  const auto *conversion = dyn_cast_or_null<ImplicitCastExpr>(parentOf(object));
  return conversion && conversion->getCastKind() == CK_LValueToRValue;
}

bool Tree::isDiscarded(const Expr *value) const {
  const Stmt *parent = parentOf(value);
  if (!parent) return false;
  if (const auto *comma = dyn_cast<BinaryOperator>(parent); comma && comma->isCommaOp())
    return is(comma->getLHS(), value) || isDiscarded(comma);
  if (const auto *full = dyn_cast<FullExpr>(parent)) return isDiscarded(full);
  if (const auto *conversion = dyn_cast<CastExpr>(parent)) return conversion->getCastKind() == CK_ToVoid;
  if (const auto *branch = dyn_cast<IfStmt>(parent)) return !is(branch->getCond(), value);
  if (const auto *loop = dyn_cast<ForStmt>(parent)) return !is(loop->getCond(), value);
  if (const auto *loop = dyn_cast<WhileStmt>(parent)) return !is(loop->getCond(), value);
  if (const auto *loop = dyn_cast<CXXForRangeStmt>(parent)) return is(loop->getBody(), value);
  return isa<SwitchCase>(parent) ||
         (isa<CompoundStmt>(parent) && !isa_and_nonnull<StmtExpr>(parentOf(parent)));
}

std::optional<Assignment> assignmentIn(const Stmt *code) {
  if (const auto *binary = dyn_cast_or_null<BinaryOperator>(code); binary && binary->isAssignmentOp())
    return Assignment{binary->getLHS()->IgnoreParens(), binary->getRHS()->IgnoreParens(),
                      binary->getOpcode()};
  const auto *call = dyn_cast_or_null<CXXOperatorCallExpr>(code);
  if (call && call->getOperator() == OO_Equal && call->getDirectCallee() &&
      call->getDirectCallee()->isTrivial())
    return Assignment{call->getArg(0)->IgnoreParens(), call->getArg(1)->IgnoreParens(), BO_Assign};
  return std::nullopt;
}

const Stmt *followValue(const Tree &tree, const Expr *value, Reached &reached) {
  const Stmt *parent = tree.parentOf(value);
  if (!parent) return value;
  if (tree.isDiscarded(value)) return nullptr;
  if (const auto *declarations = dyn_cast<DeclStmt>(parent))
    return followVariable(tree, *declarations, value, reached);
  if (const auto assignment = assignmentIn(parent)) {
    if (!is(assignment->value, value) ||
        !llvm::is_contained({BO_Assign, BO_AddAssign, BO_SubAssign, BO_XorAssign}, assignment->kind))
      return parent;
    reached.stores.insert(parent);
    return followValue(tree, cast<Expr>(parent), reached);
  }
  const auto *binary = dyn_cast<BinaryOperator>(parent);
  if (is(subscriptIn(parent).second, value) ||
      (binary && binary->isAdditiveOp() && binary->getType()->isPointerType()))
    return followPlace(tree, cast<Expr>(parent), reached);
  return passesOn(parent, value) ? followValue(tree, cast<Expr>(parent), reached) : parent;
}

const Stmt *sumThatTakes(const Tree &tree, const Expr *integer, std::int64_t bits,
                         const ASTContext &context) {
  const auto *parent = dyn_cast_or_null<Expr>(tree.parentOf(integer));
  const ScalarType type = scalarTypeOf(integer->getType(), context);
  if (!parent || !type.isInteger() || type == ir::Type::Bool || type.bits() < bits) return nullptr;
  if (const auto assignment = assignmentIn(parent))
    return is(assignment->value, integer) &&
                   (assignment->kind == BO_Assign || assignment->kind == BO_AddAssign)
               ? parent
               : nullptr;
  const auto *binary = dyn_cast<BinaryOperator>(parent);
  const bool adds = binary ? binary->getOpcode() == BO_Add ||
                                 (binary->getOpcode() == BO_Sub && is(binary->getLHS(), integer))
                           : isa<CastExpr>(parent);
  return adds ? sumThatTakes(tree, parent, bits, context) : nullptr;
}

} // namespace hpdlc
