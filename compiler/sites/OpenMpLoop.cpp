#include "sites/OpenMpLoop.h"
#include "basic/Types.h"
#include "program/Linkage.h"
#include "sites/Clauses.h"

using namespace clang;

namespace hpdlc {

bool OpenMpLoop::mayBePerThread(const Access &access) const {
  bool found = effects_.asksThread;
  access.address().forEachAtom([&](Sym atom) {
    if ((atom.kind() != Sym::Input && atom.kind() != Sym::Variable) || !interpreter_.names().isNamed(atom))
      return;
    const Root &root = interpreter_.names().rootOf(atom);
    if (!root.variable) {
      found |= root.name == "this" && !origin_.team;
      return;
    }
    // In a `parallel for`, a copy has had no time to get a value of its thread's own, and leads to shared
    // data.
    const bool isCopy = origin_.combined && root.variable->hasLocalStorage();
    const bool isItself =
        atom == access.base ? atom.kind() == Sym::Variable : root.variable->getType()->isRecordType();
    if (isCopy && !isItself) return;
    found |= scope_.program.linkage.unitOf(root.variable).pragmas.mayBePerThread(*root.variable, origin_);
  });
  return found;
}

/// Whether it may be memory that has just been made.
static bool mayBeNew(const Expr *value) {
  if (!value) return false;
  const auto *call = dyn_cast<CallExpr>(value->IgnoreParenCasts());
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  return isa<CXXNewExpr>(value->IgnoreParenCasts()) ||
         (callee && (nameOf(callee).contains("alloc") || !isa<CXXMethodDecl>(callee)));
}

static bool getsNewMemory(const VarDecl *variable, const Stmt *code) {
  if (!code) return false;
  if (const auto *assignment = dyn_cast<BinaryOperator>(code);
      assignment && assignment->getOpcode() == BO_Assign)
    if (const auto *name = dyn_cast<DeclRefExpr>(assignment->getLHS()->IgnoreParens());
        name && name->getDecl() == variable && mayBeNew(assignment->getRHS()))
      return true;
  return llvm::any_of(code->children(), [&](const Stmt *child) { return getsNewMemory(variable, child); });
}

/// Whether the memory at the base was made for the variable that leads to it, so that a thread with its own
/// variable has its own memory.
static bool isOwned(const Names &names, Sym base) {
  const Sym holder = base.kind() == Sym::Load ? base.operands()[0] : base;
  const VarDecl *variable = (holder.kind() == Sym::Variable || holder.kind() == Sym::Input)
                                ? names.rootOf(holder).variable
                                : nullptr;
  if (!variable || variable->getType()->isReferenceType()) return false;
  const auto *function = dyn_cast<FunctionDecl>(variable->getDeclContext());
  return base.kind() == Sym::Variable || variable->hasGlobalStorage() || isContainer(variable->getType()) ||
         mayBeNew(variable->getInit()) || (function && getsNewMemory(variable, function->getBody()));
}

bool OpenMpLoop::readsOthersInOwnMemory(const Access &write) const {
  const Sym holder = write.base.kind() == Sym::Load ? write.base.operands()[0] : write.base;
  const bool readsOthers = llvm::any_of(effects_.accesses, [&](const Access &read) {
    return read.kind != Access::Write && read.mayOverlap(write) && read.offset != write.offset &&
           !stayApart({&write, &read}, loops_);
  });
  if (!readsOthers || effects_.asksThread) return readsOthers;
  if (!isOwned(interpreter_.names(), write.base)) return false;
  const VarDecl &variable = *interpreter_.names().rootOf(holder).variable;
  const bool isCopy = origin_.combined && variable.hasLocalStorage() && variable.getType()->isPointerType();
  return !isCopy && scope_.program.linkage.unitOf(&variable).pragmas.mayBePerThread(variable, origin_);
}

std::optional<Refusal> OpenMpLoop::review(std::vector<Role> &roles) const {
  if (origin_.asserted) return std::nullopt;
  for (Role &role : roles) {
    const Access &write = role.access;
    // A private variable that one iteration sets up for the rest, as in `if (i == first) sum = 0`.
    const auto readsOldValue = [&](const Access &read) {
      return read.kind != Access::Write && read.mayOverlap(write) && read.written < Written::Usually &&
             read.path != write.path;
    };
    if ((role.kind == Role::Private || role.kind == Role::Unneeded) && write.isCell() &&
        isPinned(write, loops_[0]) && llvm::any_of(effects_.accesses, readsOldValue))
      return Refusal{{Reason::PerThread, scope_.textOf(write.source)}, write.source};
    if (role.kind != Role::Write && role.kind != Role::Update) continue;
    bool isRead = role.kind == Role::Write && write.kind == Access::Update, strays = false;
    for (const Access &other : effects_.accesses) {
      // Another pointer that is used under the same lock may lead into the same array.
      strays |= other.exclusive && other.base != write.base && other.type == write.type && !other.isCell() &&
                (other.base.kind() != Sym::Variable || write.base.kind() != Sym::Variable);
      if (!write.mayOverlap(other)) continue;
      isRead |= other.kind == Access::Read;
      strays |= other.offset != write.offset;
    }
    const auto refusal = [&](Reason reason) {
      return Refusal{{reason, scope_.textOf(write.source)}, write.source};
    };
    const bool isFlag = write.rule == ir::Rule::Flag && role.kind == Role::Write;
    if (write.exclusive && !isFlag &&
        (role.kind == Role::Update ? isRead : strays || !staysApart(write, loops_)))
      return refusal(Reason::Exclusive);

    const bool moves =
        hasOwnRow(write, loops_) || llvm::any_of(loops_, [&](const Iterations &loop) {
          return withoutWraps(write.offset).coefficientOf(loop.index) != 0 || isPinned(write, loop);
        });
    if (moves && readsOthersInOwnMemory(write)) return refusal(Reason::PerThread);
    if (moves || isFlag || write.declared || !mayBePerThread(write)) continue;
    if (isRead) return refusal(Reason::PerThread);
    if (role.kind == Role::Write) role.readModifyWrite = role.access.partial = true;
  }
  return std::nullopt;
}

bool OpenMpLoop::showsRace(const Refusal &refusal) const {
  return refusal.cause.reason == Reason::Dependence && origin_.condition.empty() &&
         effects_.obstacles.empty() && llvm::none_of(effects_.accesses, [&](const Access &access) {
           return access.exclusive || (access.source == refusal.other && mayBePerThread(access));
         });
}

void OpenMpLoop::reportRaces(const std::vector<Role> &roles) const {
  for (const Role &role : roles) {
    const Access &write = role.access;
    const VarDecl *variable = interpreter_.names().variableAt(write.base);
    if (role.kind == Role::Write || role.kind == Role::Update || write.exclusive || mayBePerThread(write) ||
        !origin_.condition.empty() || (variable && origin_.named.contains(variable->getNameAsString())) ||
        write.source == nullptr)
      continue;
    scope_.warn(write.source, "data race: the threads of this OpenMP loop all write '" +
                                  scope_.textOf(write.source) +
                                  "', which no clause makes private or a reduction");
  }
}

const VarDecl *OpenMpLoop::copyableAt(const Access &access) const {
  const bool isElement = access.base.kind() == Sym::Load;
  const VarDecl *variable =
      interpreter_.names().variableAt(isElement ? access.base.operands()[0] : access.base);
  if (!variable || !variable->hasLocalStorage() || variable->getDeclContext() != scope_.function ||
      variable->getType()->isReferenceType() || scope_.program.escapesOutsideDirectives(variable))
    return nullptr;
  const QualType type = variable->getType();
  const bool isVector = standardName(type) == "vector" && isPlain(templateArgument(type, 0));
  return (isElement ? isVector : type->isScalarType() || isPlain(type)) ? variable : nullptr;
}

static const char *operatorFor(ir::Rule rule) {
  switch (rule) {
  case ir::Rule::Sum: return "+";
  case ir::Rule::Product: return "*";
  case ir::Rule::And: return "&";
  case ir::Rule::Or: return "|";
  case ir::Rule::Xor: return "^";
  case ir::Rule::All: return "&&";
  case ir::Rule::Any: return "||";
  case ir::Rule::Greater:
  case ir::Rule::GreaterEqual:
  case ir::Rule::Fmax: return "max";
  case ir::Rule::Less:
  case ir::Rule::LessEqual:
  case ir::Rule::Fmin: return "min";
  default: return nullptr;
  }
}

std::optional<std::string> OpenMpLoop::clauseFor(const Role &role, const Clauses &clauses) const {
  const Access &access = role.access;
  const VarDecl *variable = copyableAt(access);
  const std::string name = variable ? variable->getNameAsString() : "";
  const bool isScalar = variable && variable->getType()->isScalarType();
  switch (role.kind) {
  case Role::Write: return role.readModifyWrite && mayBePerThread(access) ? std::nullopt : std::optional("");
  case Role::Update:
  case Role::Reduce: {
    const bool isDeclared =
        llvm::any_of(clauses.reductions, [&](const Access &clause) { return clause.mayOverlap(access); });
    if (access.rule == ir::Rule::Flag || (isDeclared && !isScalar && !origin_.arrayReductions.empty()))
      return "";
    const char *op = access.rule ? operatorFor(*access.rule) : nullptr;
    const QualType element =
        variable ? scope_.program.context.getBaseElementType(variable->getType()) : QualType();
    if (op && variable && element->isArithmeticType() && (isScalar || mayBePerThread(access)))
      return std::string(" reduction(") + op + " : " + name + ")";
    if (access.exclusive ? op && access.exclusive == OpenMpBlock::Locked
                         : role.kind == Role::Update && !mayBePerThread(access))
      return "";
    return std::nullopt;
  }
  case Role::With: return std::nullopt;
  case Role::Scratch:
    return isScalar && role.always ? std::optional(" lastprivate(" + name + ")") : std::nullopt;
  default: break;
  }
  if (!variable) return std::nullopt;
  const bool setFirst =
      isScalar && llvm::all_of(effects_.accesses, [&](const Access &other) {
        return other.base != access.base || other.kind == Access::Write || other.written == Written::Yes;
      });
  const bool isDeclared =
      llvm::any_of(clauses.privates, [&](const Access &clause) { return clause.address() == access.base; });
  return (setFirst || (isDeclared && !variable->getType()->isRecordType()) ? " private(" : " firstprivate(") +
         name + ")";
}

void OpenMpLoop::planThreads(DirectiveSite &site, const std::vector<Role> &roles, const Clauses &clauses,
                             ArrayRef<Sym> variables) const {
  const bool threads = scope_.request.openMp == TranslateRequest::OpenMp::Threads;
  if (isChecked(scope_.program.context) || (!threads && !origin_.simd)) return;
  const auto giveUp = [&](const Cause &cause) {
    if (threads) scope_.remark(directive_.location, "each rank runs its part on one thread: " + cause.text());
  };
  if (effects_.external()) return giveUp(Reason::ThreadsAct);
  if (llvm::any_of(interpreter_.effects().accesses, [](const Access &one) { return one.resize.has_value(); }))
    return giveUp(Reason::ThreadsResize);
  bool simd = origin_.simd;
  for (const Access &access : effects_.accesses) {
    const VarDecl *variable = interpreter_.names().variableAt(access.base);
    if (variable && variable->getTLSKind() != VarDecl::TLS_None)
      return giveUp({Reason::ThreadsShare, variable->getName()});
    simd &= !access.exclusive;
  }

  // One variable may have several roles, which have to agree.
  std::map<std::string, std::string> byName;
  std::string text = origin_.arrayReductions;
  for (const Role &role : roles) {
    const std::optional<std::string> clause = clauseFor(role, clauses);
    const std::string name = interpreter_.names().labelOf(role.access.base);
    const auto [known, added] = byName.emplace(name, clause.value_or(""));
    if (!clause || known->second != *clause)
      return giveUp({Reason::ThreadsShare, role.access.source ? scope_.textOf(role.access.source) : name});
    if (added) text += *clause;
  }
  simd &= text.find("firstprivate") == std::string::npos && origin_.arrayReductions.empty();

  if (simd) site.simd = "simd" + origin_.simdClauses + text;
  if (!threads) return;
  // The innermost loop stays whole, for the vectoriser.
  const std::size_t depth = variables.size();
  site.threads = origin_.threadClauses;
  if (depth > 2) site.threads += " collapse(" + std::to_string(depth - 1) + ")";
  if (const VarDecl *inner = depth > 1 ? interpreter_.names().variableAt(variables.back()) : nullptr;
      inner && !scope_.program.isDeclaredIn(inner, directive_))
    site.threads += " private(" + inner->getNameAsString() + ")";
  if (simd && depth <= 1)
    site.threads = "parallel for " + std::exchange(site.simd, "") + site.threads;
  else
    site.threads = "parallel for" + text + site.threads;
}

} // namespace hpdlc
