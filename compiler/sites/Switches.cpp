#include "sites/Switches.h"

#include "basic/Types.h"

using namespace clang;

namespace hpdlc {
namespace {

constexpr std::size_t mostSwitches = 4;

/// Adds the variables that make the test fail when they are 0.
void addTested(const Expr *test, llvm::SetVector<const VarDecl *> &found) {
  test = test->IgnoreParenImpCasts();
  if (const auto *name = dyn_cast<DeclRefExpr>(test); name && isa<VarDecl>(name->getDecl()))
    found.insert(cast<VarDecl>(name->getDecl())->getCanonicalDecl());
  const auto *binary = dyn_cast<BinaryOperator>(test);
  if (!binary) return;
  if (binary->isLogicalOp()) {
    addTested(binary->getLHS(), found);
    return addTested(binary->getRHS(), found);
  }
  const Expr *right = binary->getRHS()->IgnoreParenCasts();
  const auto *literal = dyn_cast<IntegerLiteral>(right);
  if (!literal && !isa<CXXNullPtrLiteralExpr, GNUNullExpr>(right)) return;
  const BinaryOperatorKind op = binary->getOpcode();
  if (op == BO_GT || op == BO_And ||
      (!literal || literal->getValue() == 0 ? op == BO_NE : op == BO_GE || op == BO_EQ))
    addTested(binary->getLHS(), found);
}

void addAllTested(const Stmt *code, llvm::SetVector<const VarDecl *> &found) {
  if (!code) return;
  if (const auto *branch = dyn_cast<IfStmt>(code); branch && branch->getCond() && !branch->getElse())
    addTested(branch->getCond(), found);
  for (const Stmt *child : code->children()) addAllTested(child, found);
}

const Access *accessTo(const Interpreter &interpreter, const VarDecl *variable, bool changes) {
  for (const Access &access : interpreter.effects().accesses)
    if (const VarDecl *at = interpreter.names().variableAt(access.base);
        at && at->getCanonicalDecl() == variable && (access.kind != Access::Read) == changes)
      return &access;
  return nullptr;
}

/// What the code does at this base, apart from reading what it has just set, and under how many conditions.
auto usesOf(const Interpreter &interpreter, Sym base) {
  std::vector<std::tuple<const Expr *, Access::Kind, std::size_t, Sym>> uses;
  for (const Access &access : interpreter.effects().accesses)
    if (access.base == base && (access.kind != Access::Read || access.written != Written::Yes))
      uses.emplace_back(access.source, access.kind, access.path.size(),
                        access.offset.has(Sym::Uncertain | Sym::Inner) ? Sym(0) : access.offset);
  return uses;
}

} // namespace

std::optional<FootprintArgument> valueOfSwitch(const Interpreter &interpreter, const VarDecl *variable) {
  const Access *read = accessTo(interpreter, variable, false);
  if (!read || !interpreter.names().isNamed(read->base)) return std::nullopt;
  FootprintArgument value = interpreter.names().rootOf(read->base).argument;
  if (value.kind != FootprintArgument::Variable) return std::nullopt;
  value.kind = variable->getType()->isPointerType() ? FootprintArgument::Pointer : FootprintArgument::Integer;
  return value;
}

std::vector<Switches> findSwitches(const Interpreter &whole, const Directive &directive) {
  llvm::SetVector<const VarDecl *> tested;
  addAllTested(directive.body, tested);
  for (const FunctionDecl *callee : whole.callees())
    if (!isSystem(callee)) addAllTested(callee->getBody(), tested);
  Switches all;
  for (const VarDecl *variable : tested) {
    const QualType type = variable->getType();
    const bool fits = type->isPointerType() || (type->isIntegralOrEnumerationType() &&
                                                whole.program().context.getTypeSize(type) <= 64);
    if (fits && !type.isVolatileQualified() && !whole.program().isDeclaredIn(variable, directive) &&
        valueOfSwitch(whole, variable) && !accessTo(whole, variable, true))
      all.push_back(variable);
  }
  // The order of the callees follows their addresses.
  llvm::sort(all, [&](const VarDecl *a, const VarDecl *b) {
    return accessTo(whole, a, false) < accessTo(whole, b, false);
  });
  all.resize(std::min(all.size(), mostSwitches));
  std::vector<Switches> sets;
  for (const VarDecl *variable : all) sets.push_back({variable});
  for (std::size_t second = 1; second < all.size(); second++)
    for (std::size_t first = 0; first < second; first++) sets.push_back({all[first], all[second]});
  if (all.size() > 2) sets.push_back(all);
  return sets;
}

bool holdWhenSwitched(const std::vector<Role> &roles, const Switches &switches, const Interpreter &part,
                      const Interpreter &whole) {
  const auto isTemporary = [](const Role &role) {
    return role.kind == Role::Private || role.kind == Role::Unneeded;
  };
  // If they turn off all that the loop does, they are on whenever it matters.
  if (llvm::all_of(roles, isTemporary) ||
      llvm::any_of(switches, [&](const VarDecl *one) { return accessTo(part, one, true); }))
    return false;
  const bool readsUnseen = whole.effects().hasUnknownCode() || whole.effects().readsAnything;
  std::set<Sym> seen;
  return llvm::all_of(roles, [&](const Role &role) {
    const Sym base = role.access.base;
    if (!isTemporary(role) || !seen.insert(base).second) return true;
    const VarDecl *variable = part.names().variableAt(base);
    const bool isHidden = variable && variable->hasLocalStorage() && !part.program().escapes(variable);
    return (isHidden || !readsUnseen) && usesOf(part, base) == usesOf(whole, base);
  });
}

} // namespace hpdlc
