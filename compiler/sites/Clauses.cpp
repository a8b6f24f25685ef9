#include "sites/Clauses.h"

#include "basic/Types.h"

using namespace clang;

namespace hpdlc {

bool isChecked(const ASTContext &context) { return context.Idents.get("HPDL_CHECK").hasMacroDefinition(); }

/// The variables that the code does more with than read their values.
static void findExposed(const Stmt *code, std::vector<const VarDecl *> &found) {
  const auto *cast = dyn_cast_or_null<ImplicitCastExpr>(code);
  if (!code || (cast && cast->getCastKind() == CK_LValueToRValue && isa<DeclRefExpr>(cast->getSubExpr())))
    return;
  if (const auto *name = dyn_cast<DeclRefExpr>(code); name && isa<VarDecl>(name->getDecl()))
    found.push_back(llvm::cast<VarDecl>(name->getDecl()));
  for (const Stmt *child : code->children()) findExposed(child, found);
}

void offerClauses(Scope &scope, Interpreter &interpreter, const Directive &directive,
                  FootprintBuilder &builder, ArrayRef<Sym> omitted) {
  const auto isLocal = [&](Sym base) {
    const VarDecl *variable = interpreter.names().variableAt(base);
    return variable && variable->hasLocalStorage() && !variable->getType()->isArrayType();
  };
  if (!isChecked(scope.program.context) || !directive.writes || !llvm::all_of(omitted, isLocal)) return;
  builder.footprint().clauses = true;
  // The runtime takes what it does not know of the stack for the iteration's own.
  std::vector<const VarDecl *> exposed;
  findExposed(directive.body, exposed);
  const SourceManager &sources = scope.program.context.getSourceManager();
  for (const VarDecl *variable : exposed) {
    if (!variable->hasLocalStorage() || variable->getType().isConstQualified() ||
        !sources.isBeforeInTranslationUnit(variable->getLocation(), directive.body->getBeginLoc()))
      continue;
    const Sym address = interpreter.addressOf(variable).sym;
    if (address.kind() == Sym::Variable && builder.canName(address) && !llvm::is_contained(omitted, address))
      builder.expression(address);
  }
}

} // namespace hpdlc
