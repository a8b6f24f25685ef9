// Checks the lowering's assumptions against the parsed code.
#include "basic/Types.h"
#include "directives/OpenMp.h"

#include <clang/AST/ExprCXX.h>

using namespace clang;

namespace hpdlc {

namespace {

using Shape = OpenMpFindings::Shape;

/// Whether even a constant of this type can be told from its copy.
bool isCopyNoticed(QualType type) {
  const CXXRecordDecl *record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return record && (record->hasMutableFields() || (!isSystem(record) && !record->isTriviallyCopyable()));
}

Shape shapeOf(QualType type, const ASTContext &context) {
  if (type.isConstant(context) && !isCopyNoticed(type))
    return type->isScalarType() ? Shape::Scalar : Shape::Constant;
  if (type->isArrayType())
    return type.isTriviallyCopyableType(context) || !context.getLangOpts().CPlusPlus ? Shape::Array
                                                                                     : Shape::ObjectArray;
  return type->isRecordType() ? Shape::Record : Shape::Scalar;
}

/// Adds the variables of which the code does more than to load and to change the value.
void addExposed(const Stmt *code, std::set<const ValueDecl *> &exposed, bool isPlainUse = false) {
  if (!code || isa<UnaryExprOrTypeTraitExpr>(code)) return;
  if (const auto *name = dyn_cast<DeclRefExpr>(code);
      name && (!isPlainUse || name->refersToEnclosingVariableOrCapture()))
    exposed.insert(name->getDecl());
  const auto *cast = dyn_cast<CastExpr>(code);
  const auto *binary = dyn_cast<BinaryOperator>(code);
  const auto *unary = dyn_cast<UnaryOperator>(code);
  const bool isPlain = cast     ? cast->getCastKind() == CK_LValueToRValue || cast->getCastKind() == CK_ToVoid
                       : binary ? binary->isAssignmentOp()
                       : unary  ? unary->isIncrementDecrementOp()
                                : isPlainUse && isa<ParenExpr>(code);
  for (const Stmt *child : code->children()) addExposed(child, exposed, isPlain);
}

class Reviewer {
public:
  Reviewer(const OpenMpLowering &lowering, const Source &source, OpenMpReview &known, const Stmt *body)
      : lowering_(lowering), source_(source), known_(known) {
    addExposed(body, exposed_);
  }

  /// `isRead` says that only the value of this expression is used.
  void visit(const Stmt *code, bool isRead = false) {
    if (!code || isa<UnaryExprOrTypeTraitExpr>(code)) return;
    if (const auto *declarations = dyn_cast<DeclStmt>(code))
      for (const Decl *decl : declarations->decls())
        if (const auto *alias = dyn_cast<TypedefDecl>(decl)) visitProbe(*alias);
    if (const auto *address = dyn_cast<UnaryOperator>(code); address && address->getOpcode() == UO_AddrOf)
      if (const auto *name = dyn_cast<DeclRefExpr>(address->getSubExpr()->IgnoreParens()))
        pointedTo_.insert(name->getDecl());
    if (const auto *name = dyn_cast<DeclRefExpr>(code);
        name && (!isRead || pointedTo_.contains(name->getDecl())))
      visitChange(*name);
    const auto *cast = dyn_cast<ImplicitCastExpr>(code);
    const bool reads = cast ? cast->getCastKind() == CK_LValueToRValue : isRead && isa<ParenExpr>(code);
    for (const Stmt *child : code->children()) visit(child, reads);
  }

private:
  /// The type is that of a probe.
  bool mayBeReached(QualType type) const {
    const auto *of = type->getAs<TypeOfExprType>();
    const auto *name = of ? dyn_cast<DeclRefExpr>(of->getUnderlyingExpr()->IgnoreParens()) : nullptr;
    const auto *variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    return !variable || !variable->hasLocalStorage() || variable->getType()->isReferenceType() ||
           exposed_.contains(variable);
  }

  void visitProbe(const TypedefDecl &alias) {
    const auto probe = lowering_.probes.find(alias.getNameAsString());
    const QualType type = alias.getUnderlyingType();
    if (probe == lowering_.probes.end() || type->isDependentType()) return;
    const auto &[construct, variable] = probe->second;
    if (mayBeReached(type)) known_[construct].reachable.insert(variable);
    constexpr int roomOnStack = 1 << 20;
    const ASTContext &context = alias.getASTContext();
    if (type->isPointerType() || type->isIncompleteArrayType() ||
        (type->isConstantArrayType() && context.getTypeSizeInChars(type).getQuantity() > roomOnStack))
      known_[construct].sectioned.insert(variable);
    unsigned dimensions = type->isPointerType() ? 1 : 0;
    for (const Type *at = (dimensions > 0 ? type->getPointeeType() : type).getTypePtr(); at->isArrayType();
         at = at->getArrayElementTypeNoTypeQual())
      known_[construct].dimensions[variable] = ++dimensions;
    if (const CXXRecordDecl *record = type->getAsCXXRecordDecl();
        record && !isSystem(record) && !record->isTriviallyCopyable())
      known_[construct].observed.insert(variable);
    if (const CXXRecordDecl *record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
        record && !record->hasTrivialDefaultConstructor())
      known_[construct].constructed.insert(variable);
    // Where a template's instantiations differ, one form has to do for all.
    if (const Shape shape = shapeOf(type, context); shape != Shape::Scalar) {
      Shape &known = known_[construct].shapes.try_emplace(variable, shape).first->second;
      known = std::max(known, shape);
    }
  }

  void visitChange(const DeclRefExpr &name) {
    const auto *variable = dyn_cast<VarDecl>(name.getDecl());
    if (!variable || name.hasQualifier() ||
        (name.getType().isConstQualified() && !isCopyNoticed(name.getType())))
      return;
    const size_t use = source_.indices.lookup(name.getLocation());
    const size_t declaration = source_.indices.lookup(variable->getLocation());
    for (const OpenMpLowering::Capture &capture : lowering_.captures) {
      if (!capture.body.contains(use) || declaration >= capture.body.first ||
          capture.named.contains(variable->getNameAsString()))
        continue;
      if (capture.isSplit) known_[capture.construct].changed.insert(variable->getNameAsString());
      if (declaration >= capture.start || !capture.copiesOthers) continue;
      const bool isLocal = variable->hasLocalStorage();
      if (capture.isTarget ? name.getType()->isScalarType() &&
                                 (isLocal || !lowering_.onDevice.contains(variable->getNameAsString()))
                           : isLocal && declaration >= capture.team.value_or(0))
        known_[capture.construct].implicit.insert(variable->getNameAsString());
    }
  }

  const OpenMpLowering &lowering_;
  const Source &source_;
  OpenMpReview &known_;
  /// The variables that may change under another name, so that even a read needs the copy.
  std::set<const ValueDecl *> pointedTo_, exposed_;
};

} // namespace

void reviewOpenMp(const OpenMpLowering &lowering, const Source &source,
                  ArrayRef<const FunctionDecl *> functions, OpenMpReview &known) {
  if (lowering.probes.empty() && lowering.captures.empty()) return;
  for (const FunctionDecl *function : functions)
    if (!function->isDependentContext())
      Reviewer(lowering, source, known, function->getBody()).visit(function->getBody());
}

} // namespace hpdlc
