#include "sites/KeptPointers.h"

#include "basic/Types.h"
#include "program/Reach.h"

#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace hpdlc {
namespace {

/// The C library's functions whose results lead into their first arguments.
constexpr StringRef finders[] = {"memchr", "memrchr", "strchr",  "strrchr", "strstr", "strpbrk",
                                 "strtok", "memcpy",  "memmove", "memset",  "strcpy", "strcat"};

bool mayHoldAddress(QualType type) {
  if (type.isNull() || type->isVoidType() || isSelfContained(type)) return false;
  const CXXRecordDecl *record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  return !record || !record->hasDefinition() || isSystem(record) || anyMember(*record, mayHoldAddress);
}

std::vector<const FunctionDecl *> definitionsOf(const CallExpr &call, Linkage &linkage) {
  std::vector<const FunctionDecl *> all;
  for (const FunctionDecl *target : linkage.targetsOf(call).value_or(std::vector<const FunctionDecl *>()))
    if (const FunctionDecl *definition = target->getDefinition()) all.push_back(definition);
  return all;
}

/// The object of a member function comes first.
std::vector<const Expr *> operandsOf(const CallExpr &call) {
  std::vector<const Expr *> operands(call.arg_begin(), call.arg_end());
  if (const auto *member = dyn_cast<CXXMemberCallExpr>(&call))
    operands.insert(operands.begin(), member->getImplicitObjectArgument());
  return operands;
}

/// The target and the value.
std::optional<std::pair<const Expr *, const Expr *>> asAssignment(const Stmt *code) {
  if (const auto *plain = dyn_cast<BinaryOperator>(code); plain && plain->getOpcode() == BO_Assign)
    return std::pair(plain->getLHS(), plain->getRHS());
  if (const auto *call = dyn_cast<CXXOperatorCallExpr>(code); call && call->getOperator() == OO_Equal)
    return std::pair(call->getArg(0), call->getArg(1));
  return std::nullopt;
}

/// The same for the declarations of all units.
const ValueDecl *namedBy(const Stmt *code, Linkage &linkage) {
  if (const auto *member = dyn_cast<MemberExpr>(code)) return member->getMemberDecl();
  const auto *name = dyn_cast<DeclRefExpr>(code);
  const auto *variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  if (variable && variable->hasGlobalStorage())
    return cast<VarDecl>(linkage.declarationsOf(variable).front());
  return name ? name->getDecl() : nullptr;
}

/// Each unit has its own declaration of a member.
bool isSame(const ValueDecl *a, const ValueDecl *b) {
  return a == b || (isa_and_nonnull<FieldDecl>(a) && isa_and_nonnull<FieldDecl>(b) &&
                    &a->getASTContext() != &b->getASTContext() &&
                    a->getQualifiedNameAsString() == b->getQualifiedNameAsString());
}

/// What is known of a value, or of an object and its contents.
struct Ties {
  /// It lies in the argument, or leads there.
  bool isTied = false;
  /// The member of the program's through which it does, if any.
  const FieldDecl *slot = nullptr;
  /// The variable that it lies in, or behind. A function stands for its own `this`.
  const ValueDecl *owner = nullptr;

  /// Returns whether that is news.
  bool add(const Ties &other) {
    const Ties before = *this;
    *this = {isTied || other.isTied, slot ? slot : other.slot, owner ? owner : other.owner};
    return *this != before;
  }
  Ties unowned() const { return {isTied, slot}; }
  auto operator<=>(const Ties &) const = default;
};

/// Follows the pointers into one argument. The order of statements counts for nothing.
class Flow {
public:
  Flow(const FunctionDecl &definition, const ParmVarDecl &parameter, Linkage &linkage)
      : parameter_(parameter), linkage_(linkage) {
    std::vector<Ties> operands(definition.getNumParams());
    operands[parameter.getFunctionScopeIndex()].isTied = true;
    enter(definition, operands);
  }

  std::vector<KeptPointer> kept;

private:
  struct Frame {
    const FunctionDecl *function = nullptr;
    /// What each variable holds, and what has been stored in it or behind it.
    std::map<const ValueDecl *, Ties> variables = {}, stored = {};
    Ties result = {};
    bool hasGrown = false;
  };

  static std::vector<const ValueDecl *> parametersOf(const FunctionDecl &function) {
    std::vector<const ValueDecl *> all(function.param_begin(), function.param_end());
    if (const auto *method = dyn_cast<CXXMethodDecl>(&function); method && method->isInstance())
      all.insert(all.begin(), method);
    return all;
  }

  const Frame &enter(const FunctionDecl &definition, std::vector<Ties> operands) {
    for (Ties &operand : operands) operand = operand.unowned();
    const auto [entry, isNew] = frames_.try_emplace({&definition, operands}, Frame{&definition});
    if (!isNew) return entry->second;
    const llvm::SaveAndRestore inner(frame_, &entry->second);
    for (const auto &[parameter, operand] : llvm::zip(parametersOf(definition), operands))
      frame_->variables[parameter] = operand;
    do {
      if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&definition))
        for (const CXXCtorInitializer *part : constructor->inits())
          store({.owner = constructor}, through(part->getAnyMember(), evaluate(part->getInit())));
      evaluate(definition.getBody());
    } while (std::exchange(frame_->hasGrown, false));
    return entry->second;
  }

  static Ties through(const ValueDecl *member, Ties value) {
    const auto *field = dyn_cast_or_null<FieldDecl>(member);
    if (value.isTied && field && !isOfLibrary(field) && !value.slot) value.slot = field;
    return value;
  }

  void store(const Ties &target, const Ties &value) {
    if (!value.isTied || !target.owner) return;
    if (const auto *global = dyn_cast<VarDecl>(target.owner); global && global->hasGlobalStorage())
      kept.push_back({&parameter_, global, value.slot ? cast<ValueDecl>(value.slot) : global, place_});
    frame_->hasGrown |= frame_->variables[target.owner].add(value.unowned());
    frame_->stored[target.owner].add(value.unowned());
  }

  /// A local pointer or reference then stands for what it leads to.
  void set(const VarDecl &variable, const Ties &value) {
    if (variable.hasGlobalStorage()) return store({.owner = &variable}, value);
    const bool refers = !variable.getType()->getPointeeType().isNull();
    frame_->hasGrown |= frame_->variables[&variable].add(refers ? value : value.unowned());
  }

  Ties read(const ValueDecl *variable) {
    Ties ties = frame_->variables[variable];
    ties.add({.owner = variable});
    ties.add(frame_->variables[ties.owner]);
    return ties;
  }

  Ties assign(const Expr *target, const Ties &value) {
    const ValueDecl *named = namedBy(target->IgnoreParens(), linkage_);
    const auto *variable = dyn_cast_or_null<VarDecl>(named);
    if (variable && variable->getType()->isPointerType())
      set(*variable, value);
    else if (const Ties place = evaluate(target); mayHoldAddress(target->getType()))
      store(place, through(named, value));
    return value;
  }

  /// The result, and what the function stores behind its operands.
  Ties apply(const FunctionDecl &definition, const std::vector<Ties> &operands) {
    const Frame &callee = enter(definition, operands);
    Ties result = callee.result;
    const auto *global = dyn_cast_or_null<VarDecl>(result.owner);
    if (!global || !global->hasGlobalStorage()) result.owner = nullptr;
    for (const auto &[parameter, operand] : llvm::zip(parametersOf(definition), operands)) {
      if (callee.result.owner == parameter) result.owner = operand.owner;
      const auto found = callee.stored.find(parameter);
      if (found == callee.stored.end()) continue;
      if (parameter == &definition && isa<CXXConstructorDecl>(definition)) result.add(found->second);
      if (parameter == &definition || !parameter->getType()->getPointeeType().isNull())
        store(operand, found->second);
    }
    return result;
  }

  static bool isEntered(const FunctionDecl &definition, ArrayRef<Ties> operands) {
    if (!definition.hasBody() || definition.isTrivial()) return false;
    if (!isOfLibrary(&definition)) return true;
    const auto *method = dyn_cast<CXXMethodDecl>(&definition);
    return !isEigen(&definition) && llvm::any_of(operands, std::mem_fn(&Ties::isTied)) &&
           !(method && method->isInstance() && !mayHoldAddress(method->getFunctionObjectParameterType()));
  }

  Ties evaluateCall(const CallExpr &call) {
    std::vector<Ties> operands;
    for (const Expr *operand : operandsOf(call)) operands.push_back(evaluate(operand));
    Ties result;
    bool isSeen = false;
    for (const FunctionDecl *definition : definitionsOf(call, linkage_))
      if (isEntered(*definition, operands)) {
        isSeen = true;
        result.add(apply(*definition, operands));
      }
    const FunctionDecl *callee = call.getDirectCallee();
    if (!callee || operands.empty() || (isSeen && !isOfLibrary(callee))) return result;
    if (const auto parts = asAssignment(&call); parts && callee->isTrivial())
      return assign(parts->first, operands[1]);
    if (isSeen)
      return result.add({.owner = isa<CXXMethodDecl>(callee) ? operands[0].owner : nullptr}), result;
    // The elements of a container, or what std::move gives.
    const bool isPart = isOfLibrary(callee) && (isa<CXXMethodDecl>(callee) || callee->isInStdNamespace());
    return isPart || llvm::is_contained(finders, nameOf(callee)) ? operands[0] : Ties();
  }

  Ties construct(const CXXConstructExpr &made) {
    std::vector<Ties> operands(1);
    for (const Expr *operand : made.arguments()) operands.push_back(evaluate(operand));
    const FunctionDecl *definition = linkage_.definitionOf(made.getConstructor())->getDefinition();
    if (definition && isEntered(*definition, operands)) return apply(*definition, operands);
    return made.getConstructor()->isCopyOrMoveConstructor() ? operands[1].unowned() : Ties();
  }

  Ties inherit(const CXXInheritedCtorInitExpr &made) {
    std::vector<Ties> operands(1);
    for (const ParmVarDecl *parameter : frame_->function->parameters()) operands.push_back(read(parameter));
    const FunctionDecl *definition = made.getConstructor()->getDefinition();
    return definition ? apply(*definition, operands) : Ties();
  }

  Ties evaluateList(const InitListExpr &list) {
    std::vector<const FieldDecl *> fields;
    if (const RecordDecl *record = list.getType().isNull() ? nullptr : list.getType()->getAsRecordDecl())
      llvm::append_range(fields, record->fields());
    Ties all;
    for (const auto &[k, part] : llvm::enumerate(list.inits()))
      all.add(through(fields.size() == list.getNumInits() ? fields[k] : nullptr, evaluate(part)));
    return all;
  }

  Ties evaluateMember(const MemberExpr &member) {
    const Ties object = evaluate(member.getBase());
    const auto *field = dyn_cast<FieldDecl>(member.getMemberDecl());
    if (!field) return isa<VarDecl>(member.getMemberDecl()) ? read(member.getMemberDecl()) : object;
    const bool isSibling = object.slot && !isSame(field, object.slot) &&
                           field->getParent()->getName() == object.slot->getParent()->getName();
    return isSibling ? Ties{.owner = object.owner} : object;
  }

  Ties evaluateParts(const Stmt &code) {
    if (const auto *declarations = dyn_cast<DeclStmt>(&code)) {
      for (const Decl *decl : declarations->decls())
        if (const auto *variable = dyn_cast<VarDecl>(decl)) set(*variable, evaluate(variable->getInit()));
      return {};
    }
    if (const auto *exit = dyn_cast<ReturnStmt>(&code)) frame_->result.add(evaluate(exit->getRetValue()));
    if (isa<ReturnStmt, UnaryExprOrTypeTraitExpr>(code)) return {};
    if (isa<DeclRefExpr>(code)) return read(namedBy(&code, linkage_));
    if (isa<CXXThisExpr>(code)) return read(frame_->function);
    if (const auto *member = dyn_cast<MemberExpr>(&code)) return evaluateMember(*member);
    if (const auto *call = dyn_cast<CallExpr>(&code)) return evaluateCall(*call);
    if (const auto *made = dyn_cast<CXXConstructExpr>(&code)) return construct(*made);
    if (const auto *made = dyn_cast<CXXInheritedCtorInitExpr>(&code)) return inherit(*made);
    if (const auto *list = dyn_cast<InitListExpr>(&code)) return evaluateList(*list);
    if (const auto parts = asAssignment(&code)) return assign(parts->first, evaluate(parts->second));
    if (const auto *made = dyn_cast<CXXNewExpr>(&code)) {
      const Ties value = evaluate(made->getInitializer()).unowned();
      if (made->getNumPlacementArgs() > 0) store(evaluate(made->getPlacementArg(0)), value);
      return value;
    }
    Ties all;
    for (const Stmt *child : code.children()) all.add(evaluate(child));
    return all;
  }

  Ties evaluate(const Stmt *code) {
    if (!code) return {};
    const llvm::SaveAndRestore place(place_, isOfLibrary(frame_->function) ? place_ : code);
    const Ties ties = evaluateParts(*code);
    const auto *value = dyn_cast<Expr>(code);
    return value && (value->isGLValue() || mayHoldAddress(value->getType())) ? ties : Ties();
  }

  const ParmVarDecl &parameter_;
  Linkage &linkage_;
  std::map<std::pair<const FunctionDecl *, std::vector<Ties>>, Frame> frames_;
  Frame *frame_ = nullptr;
  /// The innermost code of the program's own.
  const Stmt *place_ = nullptr;
};

/// Whether code may read a kept pointer before it is sure to have replaced it.
class FirstUse {
public:
  enum Use { None, Sets, Reads };

  FirstUse(const KeptPointer &kept, Linkage &linkage) : kept_(kept), linkage_(linkage) {}

  Use in(const FunctionDecl *function) {
    const FunctionDecl *definition = linkage_.definitionOf(function)->getDefinition();
    if (!definition || isOfLibrary(definition)) return None;
    if (const auto [known, isNew] = functions_.try_emplace(definition, None); !isNew) return known->second;
    return functions_[definition] = in(definition->getBody());
  }

private:
  static Use perhaps(Use use) { return use == Reads ? Reads : None; }

  Use inAssignment(const Expr *target, const Expr *value) {
    if (const Use use = in(value)) return use;
    const ValueDecl *named = namedBy(target->IgnoreParens(), linkage_);
    return named == kept_.global || isSame(named, kept_.slot) ? Sets : in(target);
  }

  Use in(const Stmt *code) {
    if (!code || isa<UnaryExprOrTypeTraitExpr>(code)) return None;
    if (const auto parts = asAssignment(code)) return inAssignment(parts->first, parts->second);
    const ValueDecl *named = namedBy(code, linkage_);
    if (isSame(named, kept_.slot)) return Reads;
    const auto *call = dyn_cast<CallExpr>(code);
    const auto *binary = dyn_cast<BinaryOperator>(code);
    const bool isStraight = isa<CompoundStmt, DeclStmt, ReturnStmt, Expr>(code) &&
                            !isa<AbstractConditionalOperator, LambdaExpr>(code) &&
                            !(binary && binary->isLogicalOp());
    for (const Stmt *child : code->children())
      if (const Use use = isStraight ? in(child) : perhaps(in(child))) return use;
    if (const auto *made = dyn_cast<CXXConstructExpr>(code)) return in(made->getConstructor());
    // Any function that is named may be called.
    if (const auto *function = dyn_cast_or_null<FunctionDecl>(named)) return perhaps(in(function));
    const auto targets = call ? definitionsOf(*call, linkage_) : std::vector<const FunctionDecl *>();
    if (targets.size() == 1) return in(targets[0]);
    return llvm::any_of(targets, [&](const FunctionDecl *one) { return in(one) == Reads; }) ? Reads : None;
  }

  const KeptPointer &kept_;
  Linkage &linkage_;
  std::map<const FunctionDecl *, Use> functions_;
};

} // namespace

std::optional<KeptPointer> findKeptPointer(const FunctionDecl &definition,
                                           ArrayRef<const FunctionDecl *> served, Linkage &linkage) {
  for (const ParmVarDecl *parameter : definition.parameters()) {
    if (!parameter->getType()->isReferenceType() && !mayHoldAddress(parameter->getType())) continue;
    std::set<std::pair<const VarDecl *, const ValueDecl *>> known;
    for (const KeptPointer &kept : Flow(definition, *parameter, linkage).kept) {
      if (!known.emplace(kept.global, kept.slot).second) continue;
      FirstUse first(kept, linkage);
      if (llvm::any_of(served, [&](const FunctionDecl *one) { return first.in(one) == FirstUse::Reads; }))
        return kept;
    }
  }
  return std::nullopt;
}

} // namespace hpdlc
