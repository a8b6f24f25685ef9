#include "program/IndirectCalls.h"
#include "basic/Types.h"
#include "program/Linkage.h"

#include <clang/AST/RecordLayout.h>

using namespace clang;

namespace hpdlc {

/// Each target is interpreted in turn, which has to end somewhere.
constexpr std::size_t mostTargets = 32;

/// Types that are compatible, in any units of C or C++, have the same text.
static std::string outlineOf(QualType type) {
  type = type.getCanonicalType();
  if (type->isPointerType() || type->isReferenceType()) return "*" + outlineOf(type->getPointeeType());
  if (const RecordDecl *record = type->getAsRecordDecl()) return record->getName().str();
  if (type->isIntegralOrEnumerationType()) return "int";
  return type->isBuiltinType() ? type.getUnqualifiedType().getAsString() : "";
}

/// Of a function or a pointer to one. Empty if its parameters are not declared.
static std::string signatureOf(QualType type) {
  const auto *function = (type->isFunctionType() ? type : type->getPointeeType())->getAs<FunctionProtoType>();
  if (!function) return "";
  std::string text = outlineOf(function->getReturnType()) + "(";
  for (const QualType parameter : function->param_types()) text += outlineOf(parameter) + ",";
  return text;
}

void IndirectCalls::note(const CXXMethodDecl &method) {
  if (method.isVirtual() && method.isCanonicalDecl() && !method.isTemplated())
    virtuals_[method.getNameAsString()].push_back(&method);
}

void IndirectCalls::distrust(QualType type) {
  while (type->isArrayType() || (type->isPointerType() && !type->isFunctionPointerType()))
    type = QualType(type->getPointeeOrArrayElementType(), 0);
  if (type->isFunctionPointerType()) distrusted_.insert(signatureOf(type));
}

void IndirectCalls::note(const Expr &expression) {
  const auto *name = dyn_cast<DeclRefExpr>(&expression);
  const auto *member = dyn_cast<MemberExpr>(&expression);
  const ValueDecl *named = name ? name->getDecl() : member ? member->getMemberDecl() : nullptr;
  const auto *call = dyn_cast<CallExpr>(&expression);
  const auto *conversion = dyn_cast_or_null<CXXConversionDecl>(call ? call->getDirectCallee() : nullptr);
  const auto *cast = dyn_cast<CastExpr>(&expression);
  const auto *field = dyn_cast_or_null<FieldDecl>(named);

  if (const auto *function = dyn_cast_or_null<FunctionDecl>(named)) {
    if (!isa<CXXMethodDecl>(function) || function->isStatic())
      addressTaken_[signatureOf(function->getType())].push_back(function);
  } else if (conversion && conversion->getParent()->isLambda() &&
             !conversion->getParent()->isGenericLambda()) {
    addressTaken_[signatureOf(expression.getType())].push_back(
        conversion->getParent()->getLambdaStaticInvoker());
  } else if ((named && isSystem(named)) || (conversion && conversion->getParent()->isLambda()) ||
             (field && field->getParent()->isUnion()) ||
             (cast && llvm::is_contained({CK_IntegralToPointer, CK_LValueBitCast, CK_LValueToRValueBitCast},
                                         cast->getCastKind())) ||
             (cast && cast->getCastKind() == CK_BitCast && expression.getType()->isFunctionPointerType())) {
    distrust(expression.getType());
  } else if (const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
             callee && isSystem(callee) && (!callee->hasBody() || !callee->isTemplateInstantiation())) {
    distrust(expression.getType());
    for (const ParmVarDecl *parameter : callee->parameters())
      if (!parameter->getType()->isFunctionPointerType()) distrust(parameter->getType());
  }
}

bool IndirectCalls::isSame(const FunctionDecl *a, const FunctionDecl *b) {
  return a->getCanonicalDecl() == b->getCanonicalDecl() ||
         (!linkage_.symbolOf(a).empty() && linkage_.symbolOf(a) == linkage_.symbolOf(b));
}

/// `moves` is set if `this` has another value in the overrider.
bool IndirectCalls::overrides(const CXXMethodDecl *method, const CXXMethodDecl *base, bool &moves) {
  if (isSame(method, base)) return true;
  return llvm::any_of(method->overridden_methods(), [&](const CXXMethodDecl *above) {
    if (!overrides(above, base, moves)) return false;
    // A chain of primary bases all start at one address.
    const CXXRecordDecl *record = method->getParent();
    while (record && record->getCanonicalDecl() != above->getParent()->getCanonicalDecl()) {
      const ASTRecordLayout &layout = record->getASTContext().getASTRecordLayout(record);
      record = layout.isPrimaryBaseVirtual() ? nullptr : layout.getPrimaryBase();
    }
    moves |= !record || outlineOf(method->getReturnType()) != outlineOf(above->getReturnType());
    return true;
  });
}

IndirectCalls::Targets IndirectCalls::finish(ArrayRef<const FunctionDecl *> candidates) {
  std::vector<const FunctionDecl *> targets;
  for (const FunctionDecl *candidate : candidates)
    if (llvm::none_of(targets, [&](const FunctionDecl *other) { return isSame(candidate, other); }))
      targets.push_back(linkage_.definitionOf(candidate));
  return targets.empty() || targets.size() > mostTargets ? Targets() : targets;
}

IndirectCalls::Targets IndirectCalls::overridersOf(const CXXMethodDecl &method) {
  if (isSystem(&method) || isa<CXXDestructorDecl>(method) ||
      (!linkage_.isClosed() && method.getParent()->isExternallyVisible()))
    return std::nullopt;
  std::vector<const FunctionDecl *> found;
  for (const CXXMethodDecl *candidate : virtuals_[method.getNameAsString()]) {
    bool moves = false;
    if (candidate->isPureVirtual() || !overrides(candidate, &method, moves)) continue;
    if (moves) return std::nullopt;
    // If nothing has instantiated it, no object has it in its table.
    if (!candidate->isTemplateInstantiation() || linkage_.definitionOf(candidate)->isDefined())
      found.push_back(candidate);
  }
  return finish(found);
}

IndirectCalls::Targets IndirectCalls::throughPointer(QualType pointer) {
  if (!linkage_.isClosed() || !(pointer->isFunctionPointerType() || pointer->isFunctionType()))
    return std::nullopt;
  const std::string signature = signatureOf(pointer);
  // A function or pointer that declares no parameters converts to any other without a cast.
  if (signature.empty() || distrusted_.contains(signature) || addressTaken_.contains("") ||
      distrusted_.contains(""))
    return std::nullopt;
  return finish(addressTaken_[signature]);
}

} // namespace hpdlc
