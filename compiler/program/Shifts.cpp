// Pointers flow between places, in no order. Whatever is not followed may be any pointer.
#include "program/Shifts.h"

#include "basic/Types.h"
#include "program/Linkage.h"
#include "program/PointerSum.h"

using namespace clang;

namespace hpdlc {
namespace {

/// A variable; or a function, for its result, or with the number of a parameter. Or else the name of a
/// member, which each unit declares for itself; or a `*` and a type, for all the pointers of that type that
/// have no name.
using Place = std::pair<const Decl *, std::string>;

/// The kinds of pointer that a place may hold. Each has a bit for variables, and the next for heap blocks.
enum Kinds : unsigned {
  InVariable = 1,
  InBlock = 2,
  Inside = InVariable | InBlock,
  Near = Inside << 2,
  Shifted = Inside << 4,
};

/// A pointer that only ever goes on by `++` walks through its array, and stops at the end.
enum class Move { None, ByOne, Walk, Far };

unsigned moved(unsigned kinds, Move move) {
  if (move == Move::None) return kinds;
  // The end of a variable may be the start of the next, but that of a block is not.
  if (move == Move::Walk) return kinds | (moved(kinds, Move::Far) & moved(InVariable, Move::Far));
  return ((kinds & Inside) << (move == Move::ByOne ? 2 : 4)) | ((kinds & Near) << 2) | (kinds & Shifted);
}

bool isPointer(const Expr *value) {
  return value && !value->getType().isNull() && value->getType()->isPointerType();
}

Place unnamed(QualType pointer) {
  const Type *element = pointer->getPointeeType()->getBaseElementTypeUnsafe();
  if (const RecordDecl *record = element->getAsRecordDecl()) return {nullptr, "*" + record->getName().str()};
  if (element->isPointerType()) return {nullptr, "*" + unnamed(QualType(element, 0)).second};
  return {nullptr, "*" + QualType(element->getCanonicalTypeUnqualified()).getAsString()};
}

/// The place of the entries, if the pointer leads to a table of pointers.
std::optional<Place> entriesOf(QualType pointer) {
  const Type *entry = pointer->getPointeeType()->getBaseElementTypeUnsafe();
  return entry->isPointerType() ? std::optional(unnamed(QualType(entry, 0))) : std::nullopt;
}

/// The library makes all the pointers into such a container.
bool ownsElements(const RecordDecl *record) {
  return llvm::is_contained(
      {"vector", "_Vector_impl_data", "basic_string", "_Alloc_hider", "valarray", "array", "DenseStorage"},
      record->getName());
}

class Flows {
public:
  Flows(Linkage &linkage, const Allocators &allocators) : linkage_(linkage), allocators_(allocators) {
    bool hasMain = false;
    for (Program &unit : linkage.units) {
      for (const NamedDecl *decl : unit.externals()) visitDeclaration(decl);
      for (const FunctionDecl *function : unit.functions()) {
        hasMain |= function->isMain();
        visitFunction(function);
      }
    }
    hasStrangers_ = !linkage.isClosed() && (hasStrangers_ || !hasMain);
    for (const auto &[place, value] : stores_) trace(value, place, Move::None);
    for (const auto &[source, targets] : targets_) grown_.push_back(source);
    while (!grown_.empty()) {
      const Place source = grown_.pop_back_val();
      for (const auto &[target, move] : targets_[source]) add(target, moved(kindsAt(source), move));
    }
  }

  unsigned kindsOf(const ValueDecl *holder, QualType type) {
    return kindsAt(holder ? placeOf(holder) : unnamed(type));
  }

private:
  /// The least and the greatest value.
  using Span = std::optional<std::pair<std::int64_t, std::int64_t>>;

  static Place unknown() { return {nullptr, "?"}; }
  static Place inside() { return {nullptr, "&"}; }

  unsigned kindsAt(const Place &place) {
    if (place == inside()) return Inside;
    if (place == unknown() || strangersCanSet(place)) return Shifted;
    // A member that nothing names as a target has got its value as the bytes of another.
    if (!place.first && place.second[0] != '*' && !assigned_.contains(place)) return Shifted;
    // A library may have set it, as posix_memalign does.
    return kinds_[place] | (place.first ? 0U : Inside);
  }

  bool strangersCanSet(const Place &place) const {
    const auto *named = cast_or_null<NamedDecl>(place.first);
    return hasStrangers_ &&
           (!named || (named->hasExternalFormalLinkage() && (isa<VarDecl>(named) || !place.second.empty())));
  }

  void add(const Place &place, unsigned kinds) {
    unsigned &known = kinds_[place];
    if ((kinds & ~known) != 0) grown_.push_back(place);
    known |= kinds;
  }

  void join(const Place &from, const Place &to, Move move = Move::None) {
    targets_[from].emplace(to, move);
    assigned_.insert(to);
  }

  void merge(const Place &a, const Place &b) {
    join(a, b);
    join(b, a);
  }

  Place placeOf(const ValueDecl *decl) {
    const QualType type = decl->getType().getNonReferenceType();
    if (const auto *field = dyn_cast<FieldDecl>(decl); field && type->isPointerType()) {
      const RecordDecl *record = field->getParent();
      if (record->isUnion()) return unknown();
      if (isSystem(field) && ownsElements(record)) return inside();
      // Those of unique_ptr, tuple, shared_ptr and pair.
      if (isSystem(field) && !llvm::is_contained({"_Head_base", "__shared_ptr", "pair"}, record->getName()))
        return unknown();
      if (isSystem(field) || !field->getIdentifier()) return unnamed(type);
      return decl->getType()->isReferenceType() ? unnamed(type) : Place(nullptr, field->getName().str());
    }
    if (const auto *binding = dyn_cast<BindingDecl>(decl))
      return binding->getBinding() ? placeOf(binding->getBinding()) : unknown();
    if (decl->getType()->isReferenceType() && type->isPointerType()) return unnamed(type);
    const auto *variable = dyn_cast<VarDecl>(decl);
    if (variable ? variable->isExceptionVariable() : !isa<FunctionDecl>(decl)) return unknown();
    // The linker may keep any unit's copy of an inline function.
    if (const auto *parameter = dyn_cast<ParmVarDecl>(decl);
        parameter && isa<FunctionDecl>(decl->getDeclContext()))
      return {linkage_.declarationsOf(cast<FunctionDecl>(decl->getDeclContext()))[0],
              std::to_string(parameter->getFunctionScopeIndex())};
    if (variable && variable->hasLocalStorage()) return {decl, ""};
    return isSystem(decl) ? unknown() : Place(linkage_.declarationsOf(decl)[0], "");
  }

  Place placeOf(const Expr *lvalue) {
    lvalue = lvalue->IgnoreParens();
    if (const auto *name = dyn_cast<DeclRefExpr>(lvalue)) return placeOf(name->getDecl());
    if (const auto *member = dyn_cast<MemberExpr>(lvalue)) return placeOf(member->getMemberDecl());
    if (const auto *change = dyn_cast<BinaryOperator>(lvalue); change && change->isAssignmentOp())
      return placeOf(change->getLHS());
    if (const auto *step = dyn_cast<UnaryOperator>(lvalue); step && step->isIncrementDecrementOp())
      return placeOf(step->getSubExpr());
    return isPointer(lvalue) && !isa<ExplicitCastExpr>(lvalue) ? unnamed(lvalue->getType()) : unknown();
  }

  /// The definition in any unit, or null.
  const FunctionDecl *bodyOf(const FunctionDecl *function) {
    return isSystem(function) ? nullptr : linkage_.definitionOf(function)->getDefinition();
  }

  // The first pass finds what is stored where.

  void store(const Place &place, const Expr *value) {
    if (!isPointer(value)) return;
    stores_.emplace_back(place, value);
    assigned_.insert(place);
  }

  /// A null value stands for any.
  void store(const ValueDecl *holder, const Expr *value) {
    if (isa<VarDecl>(holder) && holder->getType()->isIntegerType())
      integers_[placeOf(holder)].push_back(value);
    if (!holder->getType()->isPointerType()) return;
    if (value)
      store(placeOf(holder), value);
    else
      join(unknown(), placeOf(holder));
  }

  void visitDeclaration(const Decl *decl) {
    const auto *variable = dyn_cast<VarDecl>(decl);
    const auto *function = dyn_cast<FunctionDecl>(decl);
    if ((!variable && !function) || !seen_.insert(decl->getCanonicalDecl()).second || isSystem(decl) ||
        decl->isTemplated())
      return;
    if (function) hasStrangers_ |= function->isUsed() && !function->isTrivial() && !bodyOf(function);
    if (!variable || isa<ParmVarDecl>(variable)) return;
    hasStrangers_ |= variable->isUsed() &&
                     llvm::none_of(linkage_.declarationsOf(variable),
                                   [](const Decl *one) { return cast<VarDecl>(one)->hasDefinition(); });
    if (const Expr *value = variable->getAnyInitializer()) {
      store(variable, value);
      visit(value, nullptr);
    }
  }

  void visitFunction(const FunctionDecl *function) {
    const auto *method = dyn_cast<CXXMethodDecl>(function);
    const auto *constructor = dyn_cast<CXXConstructorDecl>(function);
    // Templates of libraries call these, and virtual calls reach them.
    if (constructor || function->isOverloadedOperator() || (method && method->isVirtual())) {
      for (const ParmVarDecl *parameter : function->parameters())
        if (parameter->getType()->isPointerType())
          join(unnamed(parameter->getType()), placeOf(parameter));
        else
          store(parameter, nullptr);
      if (function->getReturnType()->isPointerType())
        join(placeOf(function), unnamed(function->getReturnType()));
    }
    if (constructor)
      for (const CXXCtorInitializer *initializer : constructor->inits()) {
        if (initializer->getAnyMember()) store(initializer->getAnyMember(), initializer->getInit());
        visit(initializer->getInit(), function);
      }
    visit(function->getBody(), function);
  }

  void visitCall(const FunctionDecl *callee, ArrayRef<const Expr *> arguments, const FunctionDecl *caller) {
    if (const auto *constructor = dyn_cast_or_null<CXXConstructorDecl>(callee);
        constructor && constructor->isInheritingConstructor())
      callee = constructor->getInheritedConstructor().getConstructor();
    if (callee) visitDeclaration(callee);
    const FunctionDecl *body = callee ? bodyOf(callee) : nullptr;
    const auto *method = dyn_cast_or_null<CXXMethodDecl>(callee);
    if (callee && isSystem(callee) && nameOf(callee) == "advance" && !arguments.empty() &&
        isPointer(arguments[0]))
      join(unknown(), placeOf(arguments[0]));
    for (const auto &[k, argument] : llvm::enumerate(arguments)) {
      if (body && k < body->getNumParams()) store(body->getParamDecl(k), argument);
      if (method && (!body || method->isVirtual()) && isPointer(argument) && argument->isPRValue())
        store(unnamed(argument->getType()), argument);
      // What `free` or `memcpy` takes for bytes keeps its type.
      const bool takesBytes = callee && !method && isSystem(callee) && isPointer(argument);
      const auto *conversion = takesBytes ? dyn_cast<CastExpr>(argument->IgnoreParens()) : nullptr;
      visit(conversion && conversion->getCastKind() == CK_BitCast ? conversion->getSubExpr() : argument,
            caller);
    }
  }

  /// Of something that is only loaded or assigned, so that no other way leads to it.
  void visitParts(const Expr *lvalue, const FunctionDecl *function) {
    lvalue = lvalue->IgnoreParens();
    if (const auto *name = dyn_cast<DeclRefExpr>(lvalue)) return visitDeclaration(name->getDecl());
    const auto *member = dyn_cast<MemberExpr>(lvalue);
    if (member) visitDeclaration(member->getMemberDecl());
    visit(member ? member->getBase() : lvalue, function);
  }

  /// A move of None stands for a plain assignment.
  void visitChange(const Expr *target, const Expr *value, Move move, const FunctionDecl *function) {
    const bool replaces = move == Move::None;
    const auto *name = dyn_cast<DeclRefExpr>(target->IgnoreParens());
    if (name && target->getType()->isIntegerType()) store(name->getDecl(), replaces ? value : nullptr);
    if (isPointer(target) && replaces) store(placeOf(target), value);
    if (isPointer(target) && !replaces) join(placeOf(target), placeOf(target), move);
    visitParts(target, function);
    visit(value, function);
  }

  void visitCast(const CastExpr &cast) {
    const Expr *operand = cast.getSubExpr();
    if (cast.getCastKind() == CK_LValueBitCast && isPointer(operand))
      join(unknown(), unnamed(operand->getType()));
    if (cast.getCastKind() != CK_BitCast || !isPointer(&cast) || !isPointer(operand)) return;
    const auto *call = dyn_cast<CallExpr>(operand->IgnoreParenCasts());
    if (call && call->getDirectCallee() && allocators_.allocates(*call->getDirectCallee())) return;
    const auto from = entriesOf(operand->getType()), to = entriesOf(cast.getType());
    const Place any{nullptr, "*void"};
    if (from != to) merge(from.value_or(any), to.value_or(any));
    // A struct of pointers may be taken for a table of them.
    if (const RecordDecl *record = operand->getType()->getPointeeType()->getAsRecordDecl(); record && to)
      for (const FieldDecl *field : record->fields())
        if (field->getType()->isPointerType()) join(*to, placeOf(field));
  }

  /// A value in braces may be for any member of its type.
  void visitList(QualType type, ArrayRef<Expr *> values) {
    const RecordDecl *record = type->getAsRecordDecl();
    for (const Expr *value : values) {
      if (!isPointer(value) || type->isPointerType()) continue;
      if (!record) store(unnamed(value->getType()), value);
      if (record)
        for (const FieldDecl *field : record->fields())
          if (field->getType()->isPointerType() && unnamed(field->getType()) == unnamed(value->getType()))
            store(field, value);
    }
  }

  void visit(const Stmt *code, const FunctionDecl *function) {
    if (!code || isa<UnaryExprOrTypeTraitExpr>(code)) return;
    if (const Directive *directive = linkage_.directiveAt(code)) return visit(directive->body, function);
    const auto *value = dyn_cast<Expr>(code);
    if (value && value->getType().isNull()) return;
    if (const auto *change = dyn_cast<BinaryOperator>(code); change && change->isAssignmentOp())
      return visitChange(change->getLHS(), change->getRHS(),
                         change->isCompoundAssignmentOp() ? Move::Far : Move::None, function);
    if (const auto *step = dyn_cast<UnaryOperator>(code); step && step->isIncrementDecrementOp())
      return visitChange(step->getSubExpr(), nullptr, step->isIncrementOp() ? Move::Walk : Move::Far,
                         function);
    if (const auto *cast = dyn_cast<CastExpr>(code)) {
      if (cast->getCastKind() == CK_LValueToRValue) return visitParts(cast->getSubExpr(), function);
      visitCast(*cast);
    }
    if (const auto *call = dyn_cast<CallExpr>(code)) {
      const FunctionDecl *callee = call->getDirectCallee();
      const bool hasObject = isa<CXXOperatorCallExpr>(call) && isa_and_nonnull<CXXMethodDecl>(callee);
      if (hasObject) visit(call->getArg(0), function);
      if (!callee || isa<CXXMemberCallExpr>(call)) visit(call->getCallee(), function);
      return visitCall(callee, ArrayRef(call->getArgs(), call->getNumArgs()).drop_front(hasObject), function);
    }
    if (const auto *made = dyn_cast<CXXConstructExpr>(code))
      return visitCall(made->getConstructor(), ArrayRef(made->getArgs(), made->getNumArgs()), function);
    if (const auto *declarations = dyn_cast<DeclStmt>(code)) {
      for (const Decl *decl : declarations->decls()) visitDeclaration(decl);
      return;
    }
    if (const auto *lambda = dyn_cast<LambdaExpr>(code)) {
      for (const Expr *capture : lambda->capture_inits()) {
        if (isPointer(capture)) store(unnamed(capture->getType()), capture);
        visit(capture, function);
      }
      return;
    }
    if (const auto *result = dyn_cast<ReturnStmt>(code); result && function)
      store(placeOf(function), result->getRetValue());
    if (const auto *list = dyn_cast<InitListExpr>(code)) visitList(list->getType(), list->inits());
    if (const auto *list = dyn_cast<CXXParenListInitExpr>(code))
      visitList(list->getType(), list->getInitExprs());
    if (const auto *fallback = dyn_cast<CXXDefaultArgExpr>(code)) visit(fallback->getExpr(), function);
    if (const auto *fallback = dyn_cast<CXXDefaultInitExpr>(code)) visit(fallback->getExpr(), function);
    // These put a pointer where it has no name.
    if (isa<MaterializeTemporaryExpr, CompoundLiteralExpr, CXXNewExpr, AtomicExpr>(code))
      for (const Stmt *child : code->children())
        if (const auto *part = dyn_cast_or_null<Expr>(child); isPointer(part))
          store(unnamed(part->getType()), part);
    if (isa<DeclRefExpr, MemberExpr>(code)) return visitEscape(*value, function);
    for (const Stmt *child : code->children()) visit(child, function);
  }

  /// A name that is neither loaded, assigned nor called.
  void visitEscape(const Expr &name, const FunctionDecl *function) {
    visitParts(&name, function);
    if (isPointer(&name) && name.isGLValue()) merge(placeOf(&name), unnamed(name.getType()));
    const auto *reference = dyn_cast<DeclRefExpr>(&name);
    if (!reference) return;
    if (name.getType()->isIntegerType()) store(reference->getDecl(), nullptr);
    const auto *target = dyn_cast<FunctionDecl>(reference->getDecl());
    if (const FunctionDecl *body = target ? bodyOf(target) : nullptr)
      for (const ParmVarDecl *parameter : body->parameters()) store(parameter, nullptr);
  }

  // The second pass finds where those values come from.

  Span spanOf(const Expr *integer, int depth = 0) {
    constexpr int deepest = 4;
    if (!integer || integer->isValueDependent() || depth > deepest) return std::nullopt;
    integer = integer->IgnoreParenImpCasts();
    if (const auto *literal = dyn_cast<IntegerLiteral>(integer); literal && literal->getValue().ult(INT_MAX))
      return std::pair(literal->getValue().getZExtValue(), literal->getValue().getZExtValue());
    const auto *name = dyn_cast<DeclRefExpr>(integer);
    const auto *variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    if (!variable || !variable->hasLocalStorage() || strangersCanSet(placeOf(variable))) return std::nullopt;
    Span all;
    for (const Expr *value : integers_[placeOf(variable)]) {
      const Span one = spanOf(value, depth + 1);
      if (!one) return std::nullopt;
      all = all ? std::pair(std::min(all->first, one->first), std::max(all->second, one->second)) : one;
    }
    return all;
  }

  Move moveOf(const PointerSum &sum) {
    std::int64_t least = 0, most = 0;
    for (const auto &[term, sign] : sum.terms) {
      const Span span = spanOf(term);
      if (!span) return Move::Far;
      least += sign > 0 ? span->first : -span->second;
      most += sign > 0 ? span->second : -span->first;
    }
    if (least == 0 && most == 0) return Move::None;
    return least >= -1 && most <= 1 && sum.stepsByScalars ? Move::ByOne : Move::Far;
  }

  /// The value is the address of this object.
  void traceObject(const Expr *object, const Place &to, Move move) {
    const auto *name = dyn_cast<DeclRefExpr>(object);
    const auto *subscript = dyn_cast<CXXOperatorCallExpr>(object);
    const FunctionDecl *callee = isa<CallExpr>(object) ? cast<CallExpr>(object)->getDirectCallee() : nullptr;
    const bool isFirst = subscript && subscript->getOperator() == OO_Subscript &&
                         subscript->getNumArgs() == 2 && spanOf(subscript->getArg(1)) == Span({0, 0});
    if (name && !name->getDecl()->getType()->isReferenceType()) return add(to, moved(InVariable, move));
    if (const auto *member = dyn_cast<MemberExpr>(object);
        member && !isa<VarDecl>(member->getMemberDecl()) &&
        !member->getMemberDecl()->getType()->isReferenceType())
      return member->isArrow() ? trace(member->getBase(), to, move)
                               : traceObject(member->getBase()->IgnoreParenImpCasts(), to, move);
    const bool isInside = isa<StringLiteral, CompoundLiteralExpr>(object) ||
                          (callee && isSystem(callee) && (isFirst || nameOf(callee) == "front"));
    join(isInside ? inside() : unknown(), to, move);
  }

  void traceResult(const CallExpr &call, const Place &to, Move move) {
    const FunctionDecl *callee = call.getDirectCallee();
    const auto *method = dyn_cast_or_null<CXXMethodDecl>(callee);
    if (!callee) return join(unknown(), to);
    const StringRef name = nameOf(callee);
    if (method && method->isVirtual()) join(unnamed(call.getType()), to, move);
    if (bodyOf(callee)) return join(placeOf(bodyOf(callee)), to, move);
    if (allocators_.allocates(*callee)) return add(to, moved(name == "alloca" ? InVariable : InBlock, move));
    if (name == "__builtin_assume_aligned") return trace(call.getArg(0), to, move);
    if (method && method->isPureVirtual()) return;
    if (!method || !isSystem(method)) return join(unknown(), to);
    const bool isStart =
        llvm::is_contained({"data", "c_str", "begin"}, name) && ownsElements(method->getParent());
    join(isStart                              ? inside()
         : name == "get" || name == "release" ? unnamed(call.getType())
                                              : unknown(),
         to, move);
  }

  void trace(const Expr *value, const Place &to, Move move) {
    const PointerSum sum = sumIn(value);
    if (const Move own = moveOf(sum); own != Move::None) move = move == Move::None ? own : Move::Far;
    value = sum.pointer;
    const auto *cast = dyn_cast<CastExpr>(value);
    const auto *binary = dyn_cast<BinaryOperator>(value);
    const auto *unary = dyn_cast<UnaryOperator>(value);
    const auto *list = dyn_cast<InitListExpr>(value);
    if (sum.isObject) return traceObject(value, to, move);
    if (value->isGLValue() || (binary && binary->isAssignmentOp()) ||
        (unary && unary->isIncrementDecrementOp()))
      return join(placeOf(value), to, move);
    if (cast && cast->getCastKind() == CK_LValueToRValue) return join(placeOf(cast->getSubExpr()), to, move);
    if ((cast && cast->getCastKind() == CK_NullToPointer) || (list && list->getNumInits() == 0) ||
        isa<ImplicitValueInitExpr, CXXScalarValueInitExpr>(value))
      return;
    if (cast && isPointer(cast->getSubExpr())) return trace(cast->getSubExpr(), to, move);
    if (list) return trace(list->getInit(0), to, move);
    if (const auto *full = dyn_cast<FullExpr>(value)) return trace(full->getSubExpr(), to, move);
    if (const auto *given = dyn_cast<CXXDefaultArgExpr>(value)) return trace(given->getExpr(), to, move);
    if (const auto *given = dyn_cast<CXXDefaultInitExpr>(value)) return trace(given->getExpr(), to, move);
    if (const auto *call = dyn_cast<CallExpr>(value)) return traceResult(*call, to, move);
    if (const auto *choice = dyn_cast<ConditionalOperator>(value)) {
      for (const Expr *arm : {choice->getTrueExpr(), choice->getFalseExpr()})
        if (isPointer(arm)) trace(arm, to, move);
      return;
    }
    const auto *made = dyn_cast<CXXNewExpr>(value);
    if (made && llvm::none_of(made->placement_arguments(), isPointer)) return add(to, moved(InBlock, move));
    join(isa<CXXThisExpr>(value) ? inside() : unknown(), to, move);
  }

  Linkage &linkage_;
  const Allocators &allocators_;
  /// Code that no unit has may set whatever it can name or reach.
  bool hasStrangers_ = false;
  llvm::DenseSet<const Decl *> seen_;
  std::vector<std::pair<Place, const Expr *>> stores_;
  std::map<Place, std::vector<const Expr *>> integers_;
  std::map<Place, std::set<std::pair<Place, Move>>> targets_;
  std::set<Place> assigned_;
  std::map<Place, unsigned> kinds_;
  llvm::SmallVector<Place> grown_;
};

} // namespace

Shifts shiftsOf(Linkage &linkage, const Allocators &allocators, const ValueDecl *holder, QualType type) {
  auto &flows = linkage.units.front().findings<std::optional<Flows>>();
  if (!flows) flows.emplace(linkage, allocators);
  const unsigned kinds = flows->kindsOf(holder, type);
  return {(kinds & moved(InVariable, Move::Far)) != 0, (kinds & moved(InBlock, Move::Far)) != 0};
}

} // namespace hpdlc
