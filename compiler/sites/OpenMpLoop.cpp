#include "sites/OpenMpLoop.h"
#include "basic/Types.h"
#include "dependence/Carried.h"
#include "dependence/Leftovers.h"
#include "dependence/Temporaries.h"
#include "effects/Models.h"
#include "program/Linkage.h"
#include "program/Unset.h"
#include "sites/Clauses.h"
#include "sites/ErrnoReads.h"

using namespace clang;

namespace hpdlc {

bool mayBePerThread(const Interpreter &interpreter, const OpenMpOrigin &origin, const Access &access) {
  const Names &names = interpreter.names();
  bool found = interpreter.effects().asksThread;
  const auto visit = [&](Sym atom) {
    // It may have been computed from anything.
    found |= atom.kind() == Sym::Unknown && !atom.has(Sym::Distinct) && !origin.combined;
    if (atom.kind() != Sym::Input && atom.kind() != Sym::Variable) return;
    // A callee's static variable has no name here.
    if (!names.isNamed(atom) && !names.variableAt(atom)) return;
    const Root &root = names.rootOf(atom);
    if (!root.variable) {
      found |= root.name == "this" ? !origin.team : atom.base() != 0 && !origin.combined;
      return;
    }
    // An array that is reduced or `lastprivate` stands for the thread's copy.
    found |= origin.named.contains(root.name) &&
             (atom == access.base || root.variable->getType()->isPointerType());
    // In a `parallel for`, a copy has had no time to get a value of its thread's own, and leads to shared
    // data.
    const bool isCopy = origin.combined && root.variable->hasLocalStorage();
    const bool isItself =
        atom == access.base ? atom.kind() == Sym::Variable : root.variable->getType()->isRecordType();
    if (isCopy && !isItself) return;
    found |=
        interpreter.program().linkage.unitOf(root.variable).pragmas.mayBePerThread(*root.variable, origin);
  };
  access.address().forEachAtom(visit);
  // Under `if (me == 0)`, all memory is one thread's.
  for (const Sym condition : access.path)
    if (condition.kind() != Sym::Runs && !condition.has(Sym::Iterated | Sym::Inner))
      condition.forEachAtom(visit);
  return found;
}

/// A narrow integer may come round to the same value.
static bool isOwnPlace(const Access &write, const std::vector<Iterations> &loops) {
  bool wraps = false;
  write.address().forEachAtom([&](Sym atom) { wraps |= atom.is(Fn::Wrap) && atom.type().bits() < 32; });
  return !wraps && (staysApart(write, loops) || hasOwnRow(write, loops));
}

bool OpenMpLoop::mayBeMet(const Role &role) const {
  const Access &write = role.access;
  return role.mayMeet || llvm::any_of(effects_.accesses, [&](const Access &other) {
           return other.mayOverlap(write) && other.offset != write.offset &&
                  !stayApart({&write, &other}, loops_);
         });
}

static bool isTemporary(const Role &role) {
  return role.kind == Role::Private || role.kind == Role::Unneeded || role.kind == Role::Scratch;
}

/// Whether the program may know which iterations a thread gets.
static bool asksAboutTeam(const Linkage &linkage) {
  return llvm::any_of(linkage.units, [](const Program &unit) {
    return llvm::any_of(unit.calls(), [](const auto &call) {
      const FunctionDecl *callee = call.first->getDirectCallee();
      return callee && llvm::is_contained({"hpdl_omp_get_thread_num", "hpdl_omp_get_num_threads",
                                           "hpdl_omp_get_max_threads", "hpdl_omp_in_parallel"},
                                          nameOf(callee));
    });
  });
}

static bool differsByIteration(const Access &access) {
  bool differs = access.partial && !access.alike;
  for (const Sym value : {access.offset, conjunction(access.path)})
    value.forEachAtom([&](Sym atom) { differs |= atom.has(Sym::Distinct); });
  return differs;
}

bool OpenMpLoop::startsUnset(Sym base) const {
  const Names &names = interpreter_.names();
  const Sym holder = base.kind() == Sym::Load ? base.operands()[0] : base;
  if ((holder.kind() != Sym::Variable && holder.kind() != Sym::Input) ||
      (base.kind() == Sym::Load && holder.kind() == Sym::Input))
    return false;
  const VarDecl *variable = names.rootOf(holder).variable;
  // A program that knows its team can give each thread's first iteration, or another loop, more to set.
  const bool knowsTeam = asksAboutTeam(scope_.program.linkage);
  if (knowsTeam && llvm::any_of(effects_.accesses, [&](const Access &one) {
        return one.base == base && differsByIteration(one);
      }))
    return false;
  // Only under `schedule(static)` is a thread sure to have had iterations before.
  const Users users = llvm::StringRef(origin_.threadClauses).contains("static") ? Users::OneRun
                      : knowsTeam                                               ? Users::OneLoop
                                                                                : Users::AlsoElsewhere;
  return variable && scope_.program.owns(variable) &&
         scope_.program.pragmas.mayBePerThread(*variable, origin_) &&
         isSetOnlyIn(directive_, users, scope_.program.linkage, scope_.models, variable,
                     base.kind() != Sym::Variable);
}

bool OpenMpLoop::reviewTemporary(Role &role, std::vector<Role> &doubts) const {
  const Sym base = role.access.base;
  if (mayCarryValues(effects_.accesses, base)) return false;
  const auto leftovers = leftoversIn(effects_.accesses, base, interpreter_.names().variableAt(base));
  if (leftovers && leftovers->empty()) return true;
  // To read a value that another iteration has left would be a race, or on some thread a read of no value.
  bool isExclusive = false, isPerThread = false;
  for (const Access &access : effects_.accesses) {
    isExclusive |= access.base == base && access.exclusive;
    isPerThread |= access.base == base && mayBePerThread(access);
  }
  role.mayMeet = !origin_.fixesGroups && !isExclusive && (!isPerThread || startsUnset(base));
  if (role.mayMeet) return true;
  if (!leftovers || localScalar(interpreter_, base)) return false;
  for (const Access &bytes : *leftovers)
    doubts.push_back({.access = bytes, .unvouched = true, .mayMeet = true});
  return true;
}

void OpenMpLoop::requireTeam(DirectiveSite &site, const std::vector<Role> &roles) const {
  if (llvm::any_of(roles, [](const Role &role) { return isTemporary(role) && role.mayMeet; }))
    site.switches.push_back({FootprintArgument::Integer, origin_.size + " <= 1"});
}

std::optional<Refusal> OpenMpLoop::review(std::vector<Role> &roles) const {
  if (origin_.asserted) return std::nullopt;
  // The sizes of containers are read without a trace, so no address would show a dependence.
  for (const Access &access : interpreter_.effects().accesses)
    if (access.resize && !access.isCell() && (origin_.fixesGroups || mayBePerThread(access)))
      return Refusal{{Reason::PerThread, scope_.textOf(access.source)}, access.source};
  std::set<Sym> temporaries;
  std::vector<Role> doubts;
  for (Role &role : roles) {
    const Access &write = role.access;
    const auto refusal = [&](Reason reason) {
      return Refusal{{reason, scope_.textOf(write.source)}, write.source};
    };
    role.unvouched = !write.declared && (write.exclusive || origin_.fixesGroups || mayBePerThread(write));
    if (isTemporary(role) && temporaries.insert(write.base).second && !reviewTemporary(role, doubts))
      return refusal(Reason::PerThread);
    if (role.kind != Role::Write && role.kind != Role::Update) continue;
    role.mayMeet = !isOwnPlace(write, loops_);
    if (!role.unvouched || (role.kind == Role::Write && write.rule == ir::Rule::Flag)) continue;

    // The runtime would find these too, but the user is better served by a warning.
    bool isRead = role.kind == Role::Write && write.kind == Access::Update, strays = false;
    for (const Access &other : effects_.accesses) {
      if (!write.mayOverlap(other)) continue;
      isRead |= other.kind == Access::Read;
      strays |= other.offset != write.offset;
    }
    if (write.exclusive && (role.kind == Role::Update ? isRead : strays || role.mayMeet))
      return refusal(Reason::Exclusive);
    const bool moves =
        hasOwnRow(write, loops_) || llvm::any_of(loops_, [&](const Iterations &loop) {
          return withoutWraps(write.offset).coefficientOf(loop.index) != 0 || isPinned(write, loop);
        });
    if (!moves && isRead && mayBePerThread({.base = write.base})) return refusal(Reason::PerThread);
  }
  llvm::append_range(roles, doubts);
  return std::nullopt;
}

void OpenMpLoop::describe(FootprintBuilder &builder, const std::vector<Role> &roles) const {
  if (origin_.asserted) return;
  builder.addTeam(origin_);
  // Reads of what is never out of date are otherwise left out.
  std::set<Sym> written;
  bool throughPointer = false;
  for (const Role &role : roles) {
    if (role.kind == Role::Write || role.kind == Role::Update) written.insert(role.access.base);
    throughPointer |=
        role.access.base.kind() != Sym::Variable && (role.unvouched || role.kind != Role::Write);
  }
  for (Access read : effects_.accesses) {
    if (read.kind != Access::Read || read.type.isPointer() || !builder.isAlwaysCurrent(read.base) ||
        !builder.canName(read.base))
      continue;
    const VarDecl *variable = interpreter_.names().variableAt(read.base);
    read.partial = true;
    if (written.contains(read.base) ||
        (throughPointer && variable && !variable->getType().isConstQualified() &&
         scope_.program.escapes(variable)))
      builder.add(ir::Verb::Read, read);
  }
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

/// For a variable that may start from any value. OpenMP's own operators would not keep a NaN, nor a flag that
/// is neither 0 nor 1. The others are those of <hpdl/generated.h>.
static const char *exactOperatorFor(const Access &update, QualType type) {
  using enum ir::Rule;
  const ir::Rule rule = *update.rule;
  if ((rule == All || rule == Any) && !type->isBooleanType() &&
      (!update.path.empty() || update.partial || !update.isCell()))
    return nullptr;
  const bool isGreatest = rule == Greater || rule == GreaterEqual,
             isLeast = rule == Less || rule == LessEqual;
  if (!type->isFloatingType() || !(isGreatest || isLeast || rule == Fmax || rule == Fmin))
    return operatorFor(rule);
  if (update.type != ir::Type::F32 && update.type != ir::Type::F64) return nullptr;
  return isGreatest     ? "hpdl_greatest"
         : isLeast      ? "hpdl_least"
         : rule == Fmax ? "hpdl_largest"
                        : "hpdl_smallest";
}

std::optional<std::string> OpenMpLoop::clauseFor(const Role &role, const Clauses &clauses) const {
  const Access &access = role.access;
  const VarDecl *variable = copyableAt(access);
  const std::string name = variable ? variable->getNameAsString() : "";
  const bool isScalar = variable && variable->getType()->isScalarType();
  switch (role.kind) {
  case Role::Write:
    return role.unvouched && access.rule != ir::Rule::Flag && mayBeMet(role) ? std::nullopt
                                                                             : std::optional("");
  case Role::Update:
  case Role::Reduce: {
    const bool isDeclared =
        llvm::any_of(clauses.reductions, [&](const Access &clause) { return clause.mayOverlap(access); });
    if (access.rule == ir::Rule::Flag || (isDeclared && !isScalar && !origin_.arrayReductions.empty()))
      return "";
    // Only the rank's first thread would notice a NaN.
    if (access.takesNan) return std::nullopt;
    const char *op = access.rule ? operatorFor(*access.rule) : nullptr;
    const QualType element =
        variable ? scope_.program.context.getBaseElementType(variable->getType()) : QualType();
    if (op && variable && element->isArithmeticType() && (isScalar || mayBePerThread(access)))
      if (const char *exact = isDeclared ? op : exactOperatorFor(access, element))
        return std::string(" reduction(") + exact + " : " + name + ")";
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
  const bool setFirst = isScalar && isSetBeforeRead(effects_.accesses, access.base);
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
  // The runtime takes the errno of the last thread that has set one, which must have the last iterations.
  if (const StringRef dealt = origin_.threadClauses; !dealt.empty() && dealt != " schedule(static)" &&
                                                     isErrnoNamed(interpreter_) &&
                                                     maySetErrno(interpreter_, directive_.body))
    return giveUp({Reason::ThreadsShare, "errno"});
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
  simd &= text.find("firstprivate") == std::string::npos && text.find("(hpdl_") == std::string::npos &&
          origin_.arrayReductions.empty();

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
