#include "sites/LoopNest.h"

#include "basic/Types.h"
#include "directives/LoopForm.h"

using namespace clang;

namespace hpdlc {

const Stmt *soleStatement(const Stmt *code) {
  for (;;) {
    if (const auto *attributed = dyn_cast<AttributedStmt>(code))
      code = attributed->getSubStmt();
    else if (const auto *block = dyn_cast<CompoundStmt>(code); block && block->size() == 1)
      code = block->body_front();
    else
      return code;
  }
}

namespace {

bool canJump(QualType iterator) {
  const CXXRecordDecl *record = iterator->getAsCXXRecordDecl();
  return !record || llvm::any_of(record->methods(), [](const CXXMethodDecl *method) {
    return method->getOverloadedOperator() == OO_PlusEqual;
  });
}

Refusal unfollowed(QualType iterator, const Stmt *source) {
  // The iterators of libstdc++'s lists, sets and maps.
  static constexpr StringRef linked[] = {
      "_List_iterator",    "_List_const_iterator",    "_Fwd_list_iterator", "_Fwd_list_const_iterator",
      "_Rb_tree_iterator", "_Rb_tree_const_iterator", "_Node_iterator",     "_Node_const_iterator"};
  const RecordDecl *record = iterator->getAsRecordDecl();
  const bool isLinked =
      record && record->getIdentifier() && isSystem(record) && llvm::is_contained(linked, record->getName());
  return {isLinked ? Reason::NoRandomAccess : Reason::UnevenIterator, source};
}

void addLabels(const Stmt *code, std::set<const LabelDecl *> &labels) {
  if (!code) return;
  if (const auto *label = dyn_cast<LabelStmt>(code)) labels.insert(label->getDecl());
  for (const Stmt *child : code->children()) addLabels(child, labels);
}

/// Whether code outside the loop names one of these labels.
bool jumpsInto(const Stmt *code, const Stmt *loop, const std::set<const LabelDecl *> &labels) {
  if (!code || code == loop || labels.empty()) return false;
  const auto *jump = dyn_cast<GotoStmt>(code);
  const auto *address = dyn_cast<AddrLabelExpr>(code);
  return (jump && labels.contains(jump->getLabel())) || (address && labels.contains(address->getLabel())) ||
         llvm::any_of(code->children(), [&](const Stmt *child) { return jumpsInto(child, loop, labels); });
}

} // namespace

std::optional<Refusal> LoopNest::enter(unsigned depth, const Stmt *second) {
  body = directive_.body;
  // After a jump into the loop, its variable has not started where the header says.
  std::set<const LabelDecl *> labels;
  addLabels(body, labels);
  if (jumpsInto(scope_.function->getBody(), body, labels)) return Refusal{Reason::UnsteadyBound, body};
  for (unsigned level = 0; level < depth; level++) {
    if (level == 1 && second) body = second;
    const auto *counted = dyn_cast<ForStmt>(soleStatement(body));
    const auto *over = dyn_cast<CXXForRangeStmt>(soleStatement(body));
    if (!counted && !(over && depth == 1)) return Refusal{Reason::NotRectangular};
    if (auto refusal = counted ? enterCounted(*counted, level) : enterRange(*over)) return refusal;
    body = counted ? counted->getBody() : over->getBody();
  }
  if (depth > 1 && !increments.empty()) return Refusal{Reason::NotRectangular};
  return std::nullopt;
}

void LoopNest::runIteration() {
  interpreter_.runIteration(body);
  for (const Expr *increment : increments) interpreter_.run(increment);
}

std::optional<Refusal> LoopNest::enterCounted(const ForStmt &loop, unsigned level) {
  const auto form = countedLoop(loop, scope_.program.context);
  if (const auto *uncounted = std::get_if<NotCounted>(&form))
    return Refusal{{Reason::NotCounted, uncounted->reason}, &loop};
  const CountedLoop &counted = std::get<CountedLoop>(form);
  const QualType type = counted.variable->getType();
  llvm::append_range(increments, counted.others);
  llvm::append_range(header,
                     std::initializer_list<const Stmt *>{loop.getInit(), counted.bound, counted.step});

  // The header runs once, as replicated code; here it only shows what the loop relies on.
  Interpreter once = scope_.interpreter(Options::replicated());
  once.run(loop.getInit());
  const Value variable = once.addressOf(counted.variable);
  const Sym start = isAggregate(type) ? Sym::unknown() : once.load(variable, type, counted.bound).sym;
  const std::size_t fromBound = once.effects().accesses.size();
  const Sym bound = once.valueOf(counted.bound).sym;
  const Sym stride = (counted.step ? once.valueOf(counted.step).sym : Sym(1)) * (counted.subtracts ? -1 : 1);
  for (const Access &access : llvm::drop_begin(once.effects().accesses, level ? 0 : fromBound)) {
    const bool own = access.base == variable.sym;
    if (level && own) continue;
    if (access.kind != Access::Read || own) return Refusal{Reason::BoundChanges, counted.bound};
    if (llvm::is_contained(variables, access.base)) return Refusal{Reason::NotRectangular};
    // Without an assertion, a bound that is an element of an array may change through an alias.
    const VarDecl *holder = once.names().variableAt(access.base);
    const bool element =
        !access.field && !access.type.isPointer() && !(holder && holder->getType()->isScalarType());
    if (!directive_.marker && (element || !access.isCell())) return Refusal{Reason::NotProved};
    if (access.isCell()) fixed.push_back(access);
    boundReads.emplace_back(access, holder);
  }
  const bool isOpaque = !once.effects().obstacles.empty() || once.effects().external() ||
                        once.effects().directiveCalls || once.effects().needsClosedData;
  hasOpaqueHeader |= isOpaque;
  if ((level || !directive_.marker) && (isOpaque || !type->isIntegerType()))
    return Refusal{level ? Reason::NotRectangular : Reason::NotProved};
  // Nobody has said that the variable does not jump over its bound, or go down by a huge step, and come
  // round.
  const ASTContext &context = scope_.program.context;
  const QualType ofStep = counted.step ? counted.step->IgnoreParenImpCasts()->getType() : type;
  const bool mayComeRound = context.isPromotableIntegerType(type) ||
                            (context.hasSameUnqualifiedType(ofStep, context.UnsignedIntTy) &&
                             stride.constant().value_or(INT64_MAX) > INT32_MAX);
  if ((!directive_.marker || directive_.ordered) && mayComeRound &&
      std::abs(stride.constant().value_or(0)) != 1)
    return Refusal{{Reason::NotCounted, "its variable may wrap around"}, &loop};
  for (const Obstacle &obstacle : once.effects().obstacles)
    if (obstacle.kind == Obstacle::HiddenState && !loop.getInit())
      return Refusal{{Reason::NotIndependent, obstacle.cause.text()}, obstacle.source};

  const Sym step = stride.constant() ? stride
                                     : interpreter_.loopValue(FootprintArgument::Step, level,
                                                              scope_.program.context.LongTy);
  const Sym index = Sym::atom(Sym::Index, counted.variable->getName().str(), nullptr, level, false);
  Sym count = Sym::unknown();
  if (type->isIntegerType()) {
    const std::int64_t by = stride.constant().value_or(0), size = std::abs(by);
    const bool inclusive = counted.comparison == BO_LE || counted.comparison == BO_GE;
    if (by) count = Sym::apply(Fn::Div, {(bound - start) * (by > 0 ? 1 : -1) + size - !inclusive, size});
    starts.push_back(start.constant() ? start
                                      : interpreter_.loopValue(FootprintArgument::First, level, type));
    starts.back() = starts.back() - counted.stepsInTest;
    interpreter_.bind(counted.variable, index);
  } else {
    const auto element = elementAt(type, index);
    if (!element) return unfollowed(type, &loop);
    starts.emplace_back(0);
    interpreter_.bind(counted.variable, *element);
  }
  variables.push_back(interpreter_.addressOf(counted.variable).sym);
  loops.push_back({index, step, count});
  return std::nullopt;
}

std::optional<Refusal> LoopNest::enterRange(const CXXForRangeStmt &loop) {
  llvm::append_range(header, std::initializer_list<const Stmt *>{loop.getInit(), loop.getRangeStmt(),
                                                                 loop.getBeginStmt(), loop.getEndStmt()});
  const QualType type = cast<VarDecl>(loop.getBeginStmt()->getSingleDecl())->getType();
  const Sym index = Sym::atom(Sym::Index, loop.getLoopVariable()->getName().str(), nullptr, 0, false);
  if (!canJump(type) ||
      !interpreter_.bindElement(loop, interpreter_.loopValue(FootprintArgument::First, 0, type), index))
    return unfollowed(type, loop.getRangeInit());
  starts.emplace_back(0);
  loops.push_back({index, 1, Sym::unknown()});

  return std::nullopt;
}

/// Where a pointer or an iterator points when it has moved by `index` from the start.
std::optional<Value> LoopNest::elementAt(QualType type, Sym index) {
  const auto like = pointerLike(type, scope_.program.context);
  if (!like) return std::nullopt;
  const Sym first = interpreter_.loopValue(FootprintArgument::First, 0, type);
  return (type->isPointerType() ? first : Sym::load(first, 0, ScalarType::pointer())) +
         index * interpreter_.sizeOf(like->element) * (like->reversed ? -1 : 1);
}

} // namespace hpdlc
