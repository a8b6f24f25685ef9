#include "sites/Clauses.h"

#include "basic/Types.h"
#include "effects/Models.h"

using namespace clang;

namespace hpdlc {

/// A model blames its accesses on the call, or on an argument that is a pointer.
static void findLibraryCalls(const Stmt *code, const Models &models, llvm::DenseSet<const Expr *> &found) {
  if (!code) return;
  const auto *call = dyn_cast<CallExpr>(code);
  if (const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
      callee && (isSystem(callee) || models.knows(*callee)) && !call->isGLValue()) {
    found.insert(call);
    for (const Expr *argument : call->arguments())
      if (argument->isPRValue() && argument->getType()->isPointerType()) found.insert(argument);
  }
  for (const Stmt *child : code->children()) findLibraryCalls(child, models, found);
}

void narrowLibraryCalls(const Interpreter &interpreter, const Directive &directive,
                        ArrayRef<Obstacle> obstacles, std::vector<Access> &accesses) {
  std::set<Sym> named, written;
  for (const Access &access : accesses) {
    if (access.declared) named.insert(access.base);
    if (access.declared && access.kind == Access::Write) written.insert(access.base);
  }
  if (named.empty() ||
      llvm::is_contained(llvm::map_range(obstacles, std::mem_fn(&Obstacle::kind)), Obstacle::Unseen))
    return;
  llvm::DenseSet<const Expr *> calls;
  findLibraryCalls(directive.body, interpreter.models(), calls);
  for (const FunctionDecl *callee : interpreter.callees())
    if (!isSystem(callee)) findLibraryCalls(callee->getBody(), interpreter.models(), calls);
  std::erase_if(accesses, [&](const Access &access) {
    if (access.declared || access.resize || !access.offset.has(Sym::Uncertain) ||
        !calls.contains(access.source))
      return false;
    return access.kind == Access::Read
               ? directive.reads && named.contains(access.base)
               : access.kind == Access::Write && !access.cannotTravel && written.contains(access.base);
  });
}

bool isChecked(const ASTContext &context) { return isDefined("HPDL_CHECK", context); }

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

std::optional<Refusal> readClauses(const Scope &scope, Interpreter &interpreter, const Directive &directive,
                                   Clauses &clauses) {
  const ASTContext &context = scope.program.context;
  auto accessOf = [&](const Section &section, const Area &area) {
    Access access;
    access.kind = Access::Update;
    access.base = area.address.sym.base();
    access.offset = area.address.sym.offset();
    access.width = interpreter.sizeOf(area.type).constant().value_or(1);
    access.type = scalarTypeOf(area.type, context);
    access.field = access.type.isNone() ? Member() : area.address.field;
    access.amidPointers = area.address.amidPointers;
    access.source = section.base;
    access.partial = true;
    return access;
  };
  for (const Section &section : directive.privates) {
    // For a pointer, both it and what it points to.
    const Area area = interpreter.locate(section);
    clauses.privates.push_back(accessOf(section, area));
    // An unseen call may be the only code that sets it.
    if (directive.writes && isPlain(area.type))
      interpreter.aside([&] { interpreter.overwrite(area, section.base); });
    if (section.ranges.empty())
      clauses.privates.push_back(accessOf(section, interpreter.locate(section.base)));
  }
  using enum ir::Rule;
  static constexpr ir::Rule rules[] = {Sum, Product, Less, Greater, And, Or, Xor, All, Any};
  for (const Reduction &reduction : directive.reductions) {
    const Area area = interpreter.locate(reduction.target);
    Access access = accessOf(reduction.target, area);
    access.rule = rules[reduction.op];
    access.type = reducedTypeOf(area.type, access.rule, context);
    // The clause does not say what the code does with a NaN.
    access.takesNan = access.type.isFloating() && (access.rule == Less || access.rule == Greater);
    const bool bitwise = reduction.op >= Reduction::And && reduction.op <= Reduction::Xor;
    if (!access.type.isNumber() || (bitwise && access.type.isFloating()) ||
        (access.type.isComplex() && reduction.op > Reduction::Product))
      return Refusal{{Reason::ReductionType, scope.textOf(reduction.target.base)}, reduction.target.base};
    if (access.base.kind() == Sym::Local || access.base == 0)
      return Refusal{Reason::ReductionOfConstant, reduction.target.base};
    clauses.reductions.push_back(access);
  }
  interpreter.declareClauses(directive);
  return std::nullopt;
}

} // namespace hpdlc
