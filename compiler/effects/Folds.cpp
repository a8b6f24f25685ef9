#include "effects/Folds.h"

#include <clang/Basic/Builtins.h>
#include <llvm/Support/SaveAndRestore.h>

#include <deque>
#include <map>

using namespace clang;

namespace hpdlc {
namespace {

using ir::Rule;

constexpr int mostMembers = 128, mostSteps = 20'000, deepestCalls = 12;

/// The old value of the target's scalar at `origin`, perhaps combined with other values by one rule.
struct Part {
  std::int64_t origin;
  QualType type;
  std::optional<Rule> rule;
  bool inverted = false;
};
/// By byte offset. What is not listed does not depend on the old value.
using Parts = std::map<std::int64_t, Part>;

struct Object {
  Parts parts;
  /// Code that is not followed has had its address, so it must never hold a part.
  bool exposed = false;
};

/// Without an object, it is memory that is not followed.
struct Place {
  Object *object = nullptr;
  std::int64_t offset = 0;
};

struct Frame {
  /// Where variables are, and where the pointers among them lead.
  llvm::DenseMap<const Decl *, Place> places, pointers;
  /// The integers that are known. They may only be read.
  llvm::DenseMap<const Decl *, std::int64_t> numbers;
  Place self, result;
  bool returnsReference = false, returned = false;
};

class Follower {
public:
  Follower(const SelfAssignment &assignment, Parts old, const ASTContext &context)
      : assignment_(assignment), context_(context), target_(objectWith(std::move(old))) {}

  /// What the target holds afterwards.
  std::optional<Parts> follow() {
    Frame outermost;
    frame_ = &outermost;
    run(assignment_.statement);
    return failed_ ? std::nullopt : std::optional(target_.object->parts);
  }

private:
  Place objectWith(Parts parts) { return {&objects_.emplace_back(Object{std::move(parts)})}; }
  bool isTarget(const Stmt *code) const {
    return depth_ == 0 && llvm::is_contained(assignment_.mentions, code);
  }
  bool goesOn() {
    failed_ |= ++steps_ > mostSteps;
    return !failed_;
  }
  std::int64_t sizeOf(QualType type) const { return context_.getTypeSizeInChars(type).getQuantity(); }
  static Place moved(Place place, std::int64_t bytes) { return {place.object, place.offset + bytes}; }

  void expose(Place place) {
    if (!place.object) return;
    failed_ |= !place.object->parts.empty();
    place.object->exposed = true;
  }

  Parts read(Place from, QualType type) const {
    Parts parts;
    if (from.object)
      for (const auto &[at, part] : from.object->parts)
        if (at >= from.offset && at < from.offset + sizeOf(type)) parts.emplace(at - from.offset, part);
    return parts;
  }

  void write(Place to, QualType type, const Parts &parts) {
    const Parts old = read(to, type);
    failed_ |= !parts.empty() && (!to.object || to.object->exposed);
    failed_ |= skipping_ && !(parts.empty() && old.empty());
    if (failed_ || !to.object) return;
    for (const auto &[at, part] : old) to.object->parts.erase(to.offset + at);
    for (const auto &[at, part] : parts) to.object->parts.emplace(to.offset + at, part);
  }

  /// For code that may run any number of times, and must have nothing to do with the old value.
  void skip(const Stmt *code) {
    if (!code || !goesOn()) return;
    const llvm::SaveAndRestore skipping(skipping_, true);
    const auto *conversion = dyn_cast<CastExpr>(code);
    if (conversion && conversion->getCastKind() == CK_LValueToRValue &&
        !conversion->getType()->isPointerType()) {
      const bool depends = !value(conversion).empty();
      failed_ |= depends;
      return;
    }
    failed_ |= isTarget(code) || isa<ReturnStmt, BreakStmt, ContinueStmt, GotoStmt, CXXDefaultInitExpr>(code);
    if (isa<CXXThisExpr>(code)) expose(frame_->self);
    if (const auto *name = dyn_cast<DeclRefExpr>(code)) {
      expose(frame_->places.lookup(name->getDecl()));
      expose(frame_->pointers.lookup(name->getDecl()));
      failed_ |= frame_->numbers.contains(name->getDecl());
    }
    for (const Stmt *child : code->children()) skip(child);
  }

  std::optional<std::int64_t> number(const Expr *expression) const {
    expression = expression->IgnoreParenImpCasts();
    if (const auto *name = dyn_cast<DeclRefExpr>(expression);
        name && frame_->numbers.contains(name->getDecl()))
      return frame_->numbers.lookup(name->getDecl());
    Expr::EvalResult result;
    if (!expression->getType()->isIntegralOrEnumerationType() || !expression->EvaluateAsInt(result, context_))
      return std::nullopt;
    return result.Val.getInt().tryExtValue();
  }

  /// Where a pointer leads.
  Place pointee(const Expr *pointer) {
    pointer = pointer->IgnoreParens();
    if (isa<CXXThisExpr>(pointer)) return frame_->self;
    if (const auto *address = dyn_cast<UnaryOperator>(pointer); address && address->getOpcode() == UO_AddrOf)
      return place(address->getSubExpr());
    if (const auto *conversion = dyn_cast<CastExpr>(pointer)) {
      const Expr *operand = conversion->getSubExpr()->IgnoreParens();
      const auto *name = dyn_cast<DeclRefExpr>(operand);
      if (conversion->getCastKind() == CK_NoOp) return pointee(operand);
      if (conversion->getCastKind() == CK_ArrayToPointerDecay) return place(operand);
      if (name && conversion->getCastKind() == CK_LValueToRValue &&
          frame_->pointers.contains(name->getDecl()))
        return frame_->pointers.lookup(name->getDecl());
    }
    skip(pointer);
    return {};
  }

  /// Where an lvalue or an aggregate is.
  Place place(const Expr *expression) {
    if (!goesOn()) return {};
    if (isTarget(expression)) return target_;
    if (const Expr *inner = unwrapped(expression)) return place(inner);
    if (isa<MaterializeTemporaryExpr, CompoundLiteralExpr>(expression) || expression->isPRValue()) {
      Parts parts = value(expression->isPRValue() ? expression : cast<Expr>(*expression->child_begin()));
      return parts.empty() ? Place() : objectWith(std::move(parts));
    }
    if (const auto *name = dyn_cast<DeclRefExpr>(expression);
        name && frame_->places.contains(name->getDecl()))
      return frame_->places.lookup(name->getDecl());
    if (const auto *member = dyn_cast<MemberExpr>(expression)) {
      const auto *field = dyn_cast<FieldDecl>(member->getMemberDecl());
      if (field && !field->isBitField() && !field->getParent()->isUnion() &&
          !field->getType()->isReferenceType())
        return moved(member->isArrow() ? pointee(member->getBase()) : place(member->getBase()),
                     fieldOffset(field));
    } else if (const auto *element = dyn_cast<ArraySubscriptExpr>(expression)) {
      const auto index = number(element->getIdx());
      if (index && element->getBase()->getType()->isPointerType() &&
          !element->getType()->isVariablyModifiedType())
        return moved(pointee(element->getBase()), *index * sizeOf(element->getType()));
    } else if (const auto *unary = dyn_cast<UnaryOperator>(expression)) {
      if (unary->getOpcode() == UO_Deref) return pointee(unary->getSubExpr());
    } else if (const auto *binary = dyn_cast<BinaryOperator>(expression)) {
      if (binary->isAssignmentOp()) return assign(*binary);
    } else if (const auto *called = dyn_cast<CallExpr>(expression)) {
      return call(*called);
    }
    skip(expression);
    return {};
  }

  /// What stands inside an expression that does nothing, or null.
  static const Expr *unwrapped(const Expr *expression) {
    const auto *conversion = dyn_cast<CastExpr>(expression);
    const bool idle = conversion ? conversion->getCastKind() == CK_NoOp ||
                                       conversion->getCastKind() == CK_ConstructorConversion
                                 : isa<ParenExpr, FullExpr>(expression);
    return idle ? cast<Expr>(*expression->child_begin()) : nullptr;
  }

  Place assign(const BinaryOperator &assignment) {
    const QualType type = assignment.getLHS()->getType();
    Parts parts = value(assignment.getRHS());
    const Place to = place(assignment.getLHS());
    if (assignment.isCompoundAssignmentOp()) {
      const QualType working = cast<CompoundAssignOperator>(assignment).getComputationResultType();
      parts = converted(combine(BinaryOperator::getOpForCompoundAssignment(assignment.getOpcode()),
                                converted(read(to, type), working), parts),
                        type);
    }
    write(to, type, parts);
    return to;
  }

  /// A part may be held in any type of its own kind that is wide enough.
  Parts converted(Parts parts, QualType type) {
    for (const auto &[at, part] : parts)
      failed_ |= !type->isArithmeticType() || type->isBooleanType() ||
                 type->isIntegerType() != part.type->isIntegerType() ||
                 type->isAnyComplexType() != part.type->isAnyComplexType() ||
                 sizeOf(type) < sizeOf(part.type);
    return parts;
  }

  Parts withRule(Parts parts, std::optional<Rule> rule, bool inverted = false) {
    for (auto &[at, part] : parts) {
      failed_ |= !rule || (part.rule && part.rule != rule);
      part.rule = rule;
      part.inverted |= inverted;
    }
    return parts;
  }

  Parts combine(BinaryOperatorKind op, const Parts &left, const Parts &right) {
    failed_ |= !right.empty() && (!left.empty() || op == BO_Sub || op == BO_Div);
    failed_ |= op == BO_Div && !left.empty() && left.begin()->second.type->isIntegerType();
    return withRule(left.empty() ? right : left, ruleOf(op));
  }

  /// For `fmax(a, b)`, `std::min(a, b)` and `a > b ? a : b`.
  std::optional<Parts> extreme(const Expr *expression) {
    if (!isa<CallExpr, ConditionalOperator>(expression) || !expression->getType()->isRealType())
      return std::nullopt;
    for (const Stmt *child : llvm::drop_begin(expression->children())) {
      const Expr *operand = bare(cast<Expr>(child));
      const auto found = extremumIn(expression, operand, context_);
      const Parts parts = found ? value(operand) : Parts();
      if (parts.empty()) continue;
      failed_ |= !context_.hasSameUnqualifiedType(operand->getType(), parts.begin()->second.type);
      for (const Expr *other : found->operands) {
        const bool depends = !value(other).empty();
        failed_ |= depends || (found->repeats && other->HasSideEffects(context_));
      }
      return withRule(converted(parts, expression->getType()), found->rule, found->inverted);
    }
    return std::nullopt;
  }

  Parts value(const Expr *expression) {
    if (!goesOn() || (isa<DeclRefExpr>(expression) && number(expression))) return {};
    const QualType type = expression->getType();
    if (isTarget(expression)) return read(target_, type);
    if (const Expr *inner = unwrapped(expression)) return value(inner);
    if (const auto parts = extreme(expression)) return *parts;
    if (expression->isGLValue()) return read(place(expression), type);
    if (const auto *conversion = dyn_cast<CastExpr>(expression)) {
      if (conversion->getCastKind() == CK_LValueToRValue) return value(conversion->getSubExpr());
      if (conversion->getSubExpr()->isPRValue()) return converted(value(conversion->getSubExpr()), type);
    } else if (const auto *binary = dyn_cast<BinaryOperator>(expression)) {
      if (binary->isAssignmentOp()) return read(assign(*binary), type);
      if (ruleOf(binary->getOpcode()) && !binary->isLogicalOp() && type->isArithmeticType()) {
        const Parts left = value(binary->getLHS());
        return combine(binary->getOpcode(), left, value(binary->getRHS()));
      }
    } else if (const auto *member = dyn_cast<MemberExpr>(expression);
               member && isa<FieldDecl>(member->getMemberDecl()) && !member->refersToBitField()) {
      // In C, a member of a value is a value.
      const auto *field = cast<FieldDecl>(member->getMemberDecl());
      failed_ |= field->getParent()->isUnion();
      return read(moved(place(member->getBase()), fieldOffset(field)), type);
    } else if (const auto *called = dyn_cast<CallExpr>(expression)) {
      return read(call(*called), type);
    } else if (const auto *made = dyn_cast<CXXConstructExpr>(expression)) {
      return read(enter(made->getConstructor(), objectWith({}), {made->getArgs(), made->getNumArgs()}), type);
    } else if (const auto *list = dyn_cast<InitListExpr>(expression)) {
      return listed(*list);
    } else if (const auto *literal = dyn_cast<CompoundLiteralExpr>(expression)) {
      return value(literal->getInitializer());
    }
    skip(expression);
    return {};
  }

  Parts listed(const InitListExpr &list) {
    const QualType type = list.getType();
    if (list.getNumInits() == 1 && (list.isTransparent() || !isAggregate(type)))
      return value(list.getInit(0));
    std::vector<std::int64_t> offsets;
    const RecordDecl *record = type->getAsRecordDecl();
    const auto *derived = type->getAsCXXRecordDecl();
    if (type->isArrayType())
      for (unsigned k = 0; k < list.getNumInits(); k++)
        offsets.push_back(k * sizeOf(list.getInit(k)->getType()));
    else if (record && !record->isUnion() && !(derived && derived->getNumBases()))
      for (const FieldDecl *field : record->fields())
        if (!field->isBitField() && !field->getType()->isReferenceType())
          offsets.push_back(fieldOffset(field));
    Parts parts;
    if (offsets.size() != list.getNumInits() ||
        (record && std::ssize(offsets) != std::distance(record->field_begin(), record->field_end()))) {
      skip(&list);
      return parts;
    }
    for (const auto &[offset, init] : llvm::zip(offsets, list.inits()))
      for (const auto &[at, part] : value(init)) parts.emplace(offset + at, part);
    return parts;
  }

  /// Gives what the call returns or refers to.
  Place call(const CallExpr &expression) {
    const FunctionDecl *callee = expression.getDirectCallee();
    const auto *method = dyn_cast_or_null<CXXMethodDecl>(callee);
    ArrayRef<const Expr *> arguments(expression.getArgs(), expression.getNumArgs());
    if (!callee) {
      skip(&expression);
      return {};
    }
    if (callee->getBuiltinID() == Builtin::BImove || callee->getBuiltinID() == Builtin::BIforward)
      return place(arguments[0]);
    const Expr *object = nullptr;
    if (const auto *member = dyn_cast<CXXMemberCallExpr>(&expression)) {
      object = member->getImplicitObjectArgument();
    } else if (method && isa<CXXOperatorCallExpr>(expression)) {
      object = arguments.front();
      arguments = arguments.drop_front();
    }
    return enter(callee,
                 !object                              ? Place()
                 : object->getType()->isPointerType() ? pointee(object)
                                                      : place(object),
                 arguments);
  }

  /// Makes a variable in the frame, from an expression of the current one.
  void bind(Frame &frame, const VarDecl *variable, const Expr *initial) {
    const QualType type = variable->getType();
    if (type->isReferenceType())
      frame.places[variable] = place(initial);
    else if (type->isPointerType())
      frame.pointers[variable] = initial ? pointee(initial) : Place();
    else
      frame.places[variable] = objectWith(initial ? value(initial) : Parts());
    // No destructor is followed, and it could look at anything that the object holds.
    if (variable->needsDestruction(context_) || variable->hasAttr<CleanupAttr>())
      expose(frame.places[variable]);
  }

  Place enter(const FunctionDecl *callee, Place self, ArrayRef<const Expr *> arguments) {
    const auto *method = dyn_cast<CXXMethodDecl>(callee);
    if (method && method->isTrivial()) {
      if (!arguments.empty()) write(self, arguments[0]->getType(), value(arguments[0]));
      return self;
    }
    const FunctionDecl *function = callee->getDefinition();
    const bool followable = function && isa_and_nonnull<CompoundStmt>(function->getBody()) &&
                            !function->hasAttr<WeakAttr>() && !(method && method->isVirtual()) &&
                            arguments.size() == function->getNumParams() && depth_ < deepestCalls;
    if (!followable) {
      expose(self);
      for (const Expr *argument : arguments) skip(argument);
      return {};
    }
    Frame inner;
    inner.self = self;
    inner.returnsReference = function->getReturnType()->isReferenceType();
    for (const auto &[parameter, argument] : llvm::zip(function->parameters(), arguments))
      if (const auto known = parameter->getType()->isIntegerType() ? number(argument) : std::nullopt)
        inner.numbers[parameter] = *known;
      else
        bind(inner, parameter, argument);
    std::vector<Place> given{self};
    for (const auto *variables : {&inner.places, &inner.pointers})
      llvm::append_range(given, llvm::make_second_range(*variables));
    const auto matters = [&](Place one) {
      return one.object && (inner.returnsReference || !one.object->parts.empty());
    };
    if (llvm::none_of(given, matters)) {
      llvm::for_each(given, [&](Place one) { expose(one); });
      return {};
    }
    const llvm::SaveAndRestore outer(frame_, &inner);
    const llvm::SaveAndRestore deeper(depth_, depth_ + 1);
    const auto *constructor = dyn_cast<CXXConstructorDecl>(function);
    if (constructor) construct(*constructor);
    run(function->getBody());
    return constructor ? self : inner.result;
  }

  void construct(const CXXConstructorDecl &constructor) {
    failed_ |= !constructor.getParent()->hasTrivialDestructor();
    for (const CXXCtorInitializer *initializer : constructor.inits()) {
      const FieldDecl *field = initializer->getMember();
      const Expr *initial = initializer->getInit();
      if (const auto *usual = dyn_cast<CXXDefaultInitExpr>(initial)) initial = usual->getExpr();
      if (field && !field->isBitField() && !field->getType()->isReferenceType() &&
          !field->getParent()->isUnion())
        write(moved(frame_->self, fieldOffset(field)), field->getType(), value(initial));
      else
        skip(initial);
    }
  }

  /// Runs `for (int k = a; k < b; k++)` if its ends are known.
  bool unroll(const ForStmt &loop) {
    const auto *declaration = dyn_cast_or_null<DeclStmt>(loop.getInit());
    const auto *counter = declaration && declaration->isSingleDecl()
                              ? dyn_cast<VarDecl>(declaration->getSingleDecl())
                              : nullptr;
    const auto *test = dyn_cast_or_null<BinaryOperator>(loop.getCond());
    const auto *step = dyn_cast_or_null<UnaryOperator>(loop.getInc());
    const auto isCounter = [&](const Expr *part) {
      const auto *name = dyn_cast<DeclRefExpr>(part->IgnoreParenImpCasts());
      return name && name->getDecl() == counter;
    };
    if (!counter || !counter->getInit() || !test || test->getOpcode() != BO_LT ||
        !isCounter(test->getLHS()) || !step || !step->isIncrementOp() || !isCounter(step->getSubExpr()))
      return false;
    const auto first = number(counter->getInit()), end = number(test->getRHS());
    if (!first || !end || *first < 0) return false;
    for (std::int64_t k = *first; k < *end && goesOn(); k++) {
      frame_->numbers[counter] = k;
      run(loop.getBody());
    }
    return true;
  }

  void run(const Stmt *code) {
    if (!code || frame_->returned || !goesOn()) return;
    if (const auto *comma = dyn_cast<BinaryOperator>(code);
        isa<CompoundStmt>(code) || (comma && comma->isCommaOp())) {
      for (const Stmt *statement : code->children()) run(statement);
    } else if (const auto *expression = dyn_cast<Expr>(code)) {
      expression->isGLValue() ? void(place(expression)) : void(value(expression));
    } else if (const auto *declarations = dyn_cast<DeclStmt>(code)) {
      for (const Decl *decl : declarations->decls())
        if (const auto *variable = dyn_cast<VarDecl>(decl))
          variable->hasLocalStorage() && !isa<DecompositionDecl>(variable) &&
                  !variable->getType()->isVariablyModifiedType()
              ? bind(*frame_, variable, variable->getInit())
              : skip(code);
    } else if (const auto *result = dyn_cast<ReturnStmt>(code)) {
      if (const Expr *returned = result->getRetValue())
        frame_->result = frame_->returnsReference ? place(returned) : objectWith(value(returned));
      frame_->returned = true;
    } else if (!isa<ForStmt>(code) || !unroll(*cast<ForStmt>(code))) {
      skip(code);
    }
  }

  const SelfAssignment &assignment_;
  const ASTContext &context_;
  std::deque<Object> objects_;
  const Place target_;
  Frame *frame_ = nullptr;
  int steps_ = 0, depth_ = 0;
  bool failed_ = false, skipping_ = false;
};

} // namespace

std::vector<FoldedMember> foldedMembers(const SelfAssignment &assignment, const ASTContext &context) {
  Parts old;
  std::map<std::int64_t, const FieldDecl *> fields;
  if (!forEachScalar(assignment.target->getType(), context, mostMembers,
                     [&](QualType type, std::int64_t at, const FieldDecl *field) {
                       old[at] = {at, type.getUnqualifiedType()};
                       fields[at] = field;
                     }))
    return {};
  const std::optional<Parts> parts = Follower(assignment, old, context).follow();
  if (!parts || parts->size() != old.size()) return {};
  std::vector<FoldedMember> members;
  for (const auto &[at, part] : *parts) {
    if (part.origin != at) return {};
    if (!part.rule) continue;
    if (!reducedTypeOf(part.type, part.rule, context).isNumber()) return {};
    members.push_back({at, part.type, fields[at], *part.rule, part.inverted});
  }
  return members;
}

} // namespace hpdlc
