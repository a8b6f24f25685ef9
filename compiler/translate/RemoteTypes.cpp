#include "translate/RemoteTypes.h"

#include "basic/Types.h"

#include <clang/Sema/Sema.h>

using namespace clang;

namespace hpdlc {
namespace {

class Completion {
public:
  Completion(const Records &records, Sema &sema) : records_(records), sema_(sema) {}

  /// A marker comes after its function.
  void addFunctions(const DeclContext &scope) {
    for (const Decl *decl : scope.decls()) {
      if (isInSystemHeader(decl)) continue;
      if (isa<NamespaceDecl, LinkageSpecDecl>(decl)) addFunctions(*cast<DeclContext>(decl));
      const auto *function = dyn_cast<FunctionDecl>(decl);
      if (!function || function->isImplicit()) continue;
      const FunctionDecl *marked = std::exchange(previous_, function);
      const auto *body = dyn_cast_or_null<CompoundStmt>(function->getBody());
      const Directive *directive = body ? records_.directiveAt(body->body_front()) : nullptr;
      if (!marked || !directive || !directive->remote) continue;
      addType(marked->getReturnType(), marked->getLocation());
      for (const ParmVarDecl *parameter : marked->parameters())
        addType(parameter->getType(), parameter->getLocation());
    }
  }

private:
  void addType(QualType type, SourceLocation place) {
    if (type.isNull() || type->isDependentType()) return;
    const Type *element = type->getBaseElementTypeUnsafe();
    if (const QualType target = element->getPointeeType(); !target.isNull()) return addType(target, place);
    const CXXRecordDecl *record = element->getAsCXXRecordDecl();
    if (!record || !known_.insert(record->getCanonicalDecl()).second ||
        !sema_.isCompleteType(place, QualType(element, 0)))
      return;
    if (isContainer(type)) return addType(templateArgument(type, 0), place);
    if (isSystem(record) && standardName(type) != "pair" && standardName(type) != "array") return;
    anyMember(*record->getDefinition(), [&](QualType member) { return addType(member, place), false; });
  }

  const Records &records_;
  Sema &sema_;
  const FunctionDecl *previous_ = nullptr;
  llvm::DenseSet<const Decl *> known_;
};

} // namespace

void completeRemoteTypes(const Records &records, Sema &sema) {
  if (sema.getLangOpts().CPlusPlus)
    Completion(records, sema).addFunctions(*sema.getASTContext().getTranslationUnitDecl());
}

} // namespace hpdlc
