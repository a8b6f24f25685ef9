// It follows values through variables, members, parameters and results, in no order. A table of pointers is
// one place with its entries.
#include "program/Shifts.h"

#include "basic/Types.h"
#include "program/Linkage.h"

using namespace clang;

namespace hpdlc {
namespace {

/// A variable or a function; or else the name of a member, which each unit declares for itself.
using Place = std::pair<const Decl *, StringRef>;

/// What a pointer may be the start of.
enum Starts : unsigned { None = 0, Variable = 1, Block = 2 };

/// A pointer, and the integers that are added to it or, with a sign of -1, taken from it.
struct Sum {
  const Expr *pointer;
  std::vector<std::pair<const Expr *, int>> terms = {};

  void add(const Expr *integer, int sign) {
    integer = integer->IgnoreParenCasts();
    const auto *binary = dyn_cast<BinaryOperator>(integer);
    const auto *unary = dyn_cast<UnaryOperator>(integer);
    if (binary && binary->isAdditiveOp() && binary->getLHS()->getType()->isIntegerType()) {
      add(binary->getLHS(), sign);
      add(binary->getRHS(), binary->getOpcode() == BO_Sub ? -sign : sign);
    } else if (unary && unary->getOpcode() == UO_Minus) {
      add(unary->getSubExpr(), -sign);
    } else {
      terms.emplace_back(integer, sign);
    }
  }
};

Sum sumIn(const Expr *value) {
  value = value->IgnoreParenCasts();
  const auto *binary = dyn_cast<BinaryOperator>(value);
  const auto *unary = dyn_cast<UnaryOperator>(value);
  const Expr *pointer = nullptr, *integer = nullptr;
  if (binary && binary->isAdditiveOp() && binary->getType()->isPointerType()) {
    std::tie(pointer, integer) = std::pair(binary->getLHS(), binary->getRHS());
    if (integer->getType()->isPointerType()) std::swap(pointer, integer);
  } else if (const auto *element = unary && unary->getOpcode() == UO_AddrOf
                                       ? dyn_cast<ArraySubscriptExpr>(unary->getSubExpr()->IgnoreParens())
                                       : nullptr) {
    std::tie(pointer, integer) = std::pair(element->getBase(), element->getIdx());
  }
  if (!pointer) return {value};
  Sum sum = sumIn(pointer);
  sum.add(integer, binary && binary->getOpcode() == BO_Sub ? -1 : 1);
  return sum;
}

class Finder {
public:
  Finder(Linkage &linkage, const Allocators &allocators) : linkage_(linkage), allocators_(allocators) {}

  Shifts find() {
    for (Program &unit : linkage_.units) {
      context_ = &unit.context;
      collectIn(*context_->getTranslationUnitDecl());
      for (const FunctionDecl *function : unit.functions()) {
        if (const auto *constructor = dyn_cast<CXXConstructorDecl>(function))
          for (const CXXCtorInitializer *initializer : constructor->inits()) {
            keep(placeOf(initializer->getAnyMember()), initializer->getInit());
            collect(initializer->getInit(), function);
          }
        collect(function->getBody(), function);
      }
    }
    unsigned shifted = 0;
    for (const auto &[sum, type] : kept_) {
      if (endsSmallArray(sum)) shifted |= Variable;
      const auto least = leastOf(sum);
      const std::int64_t beyond = least ? -*least - type->getPointeeType()->isScalarType() : 0;
      if (std::set<Place> seen; beyond > 0) shifted |= startsOf(sum.pointer, beyond, seen);
    }
    return {(shifted & Variable) != 0, (shifted & Block) != 0};
  }

private:
  static constexpr std::int64_t far = std::int64_t{1} << 40;
  /// Through how many variables an integer is followed.
  static constexpr int deepest = 4;

  Place placeOf(const ValueDecl *decl) {
    if (!decl) return {};
    if (isa<FieldDecl>(decl)) return {nullptr, decl->getName()};
    const auto *variable = dyn_cast<VarDecl>(decl);
    const bool isOwn =
        isSystem(decl) || !isa<VarDecl, FunctionDecl>(decl) || (variable && variable->hasLocalStorage());
    return {isOwn ? decl : linkage_.declarationsOf(decl)[0], ""};
  }

  Place placeOf(const Expr *value) {
    value = value->IgnoreParenCasts();
    if (const auto *name = dyn_cast<DeclRefExpr>(value)) return placeOf(name->getDecl());
    if (const auto *member = dyn_cast<MemberExpr>(value)) return placeOf(member->getMemberDecl());
    if (const auto *element = dyn_cast<ArraySubscriptExpr>(value)) return placeOf(element->getBase());
    if (const auto *unary = dyn_cast<UnaryOperator>(value); unary && unary->getOpcode() == UO_Deref)
      return placeOf(unary->getSubExpr());
    const auto *call = dyn_cast<CallExpr>(value);
    if (!call || !call->getDirectCallee()) return {};
    return isa<CXXOperatorCallExpr>(call) && isSystem(call->getDirectCallee())
               ? placeOf(call->getArg(0))
               : placeOf(call->getDirectCallee());
  }

  /// The value outlives its expression.
  void keep(Place place, const Expr *value) {
    if (!value || value->getType().isNull()) return;
    const Expr *bare = value->IgnoreParenCasts();
    if (const auto *choice = dyn_cast<ConditionalOperator>(bare)) {
      keep(place, choice->getTrueExpr());
      keep(place, choice->getFalseExpr());
    } else if (const auto *list = dyn_cast<InitListExpr>(bare)) {
      for (const Expr *part : list->inits()) keep(place, part);
    } else if (value->getType()->isScalarType()) {
      if (place != Place()) values_[place].push_back(bare);
      if (Sum sum = sumIn(bare); !sum.terms.empty()) kept_.emplace_back(std::move(sum), bare->getType());
    }
  }

  void collectIn(const DeclContext &scope) {
    for (const Decl *decl : scope.decls()) {
      if (isSystem(decl) || decl->isTemplated()) continue;
      if (const auto *variable = dyn_cast<VarDecl>(decl)) keep(placeOf(variable), variable->getInit());
      if (const auto *field = dyn_cast<FieldDecl>(decl)) keep(placeOf(field), field->getInClassInitializer());
      if (isa<NamespaceDecl, LinkageSpecDecl, RecordDecl>(decl)) collectIn(*cast<DeclContext>(decl));
    }
  }

  void collectCall(const FunctionDecl *callee, ArrayRef<const Expr *> arguments) {
    if (callee) callee = linkage_.definitionOf(callee);
    if (callee && isSystem(callee)) return;
    if (callee) callee = callee->getDefinition();
    for (const auto &[k, argument] : llvm::enumerate(arguments))
      keep(callee && k < callee->getNumParams() ? placeOf(callee->getParamDecl(k)) : Place(), argument);
  }

  void collectChange(const BinaryOperator &change) {
    const Place place = placeOf(change.getLHS());
    if (change.getOpcode() == BO_Assign) return keep(place, change.getRHS());
    if (!change.getType()->isPointerType()) return (void)counters_.insert(place);
    Sum sum{change.getLHS()};
    sum.add(change.getRHS(), change.getOpcode() == BO_SubAssign ? -1 : 1);
    if (change.getOpcode() == BO_AddAssign && sum.terms.size() == 1 && sum.terms[0].second > 0 &&
        !change.getRHS()->isIntegerConstantExpr(*context_))
      counters_.insert(place);
    kept_.emplace_back(std::move(sum), change.getType());
  }

  void collect(const Stmt *code, const FunctionDecl *function) {
    if (!code || isa<LambdaExpr>(code)) return;
    if (const auto *declarations = dyn_cast<DeclStmt>(code))
      for (const Decl *decl : declarations->decls())
        if (const auto *variable = dyn_cast<VarDecl>(decl)) keep(placeOf(variable), variable->getInit());
    if (const auto *result = dyn_cast<ReturnStmt>(code)) keep(placeOf(function), result->getRetValue());
    if (const auto *change = dyn_cast<BinaryOperator>(code); change && change->isAssignmentOp())
      collectChange(*change);
    if (const auto *unary = dyn_cast<UnaryOperator>(code); unary && unary->isIncrementOp())
      counters_.insert(placeOf(unary->getSubExpr()));
    if (const auto *call = dyn_cast<CallExpr>(code)) {
      const bool hasObject =
          isa<CXXOperatorCallExpr>(call) && isa_and_nonnull<CXXMethodDecl>(call->getCalleeDecl());
      collectCall(call->getDirectCallee(),
                  ArrayRef(call->getArgs(), call->getNumArgs()).drop_front(hasObject));
    }
    if (const auto *made = dyn_cast<CXXConstructExpr>(code))
      collectCall(made->getConstructor(), ArrayRef(made->getArgs(), made->getNumArgs()));
    for (const Stmt *child : code->children()) collect(child, function);
  }

  /// The greatest value of an integer that only ever holds constants, or else `far`.
  std::int64_t mostOf(const Expr *integer, const ASTContext &context, int depth = 0) {
    if (Expr::EvalResult value; !integer->isValueDependent() && integer->EvaluateAsInt(value, context))
      return std::clamp(value.Val.getInt().trySExtValue().value_or(far), -far, far);
    const auto *name = dyn_cast<DeclRefExpr>(integer);
    const auto *variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    if (!variable || depth == deepest || !variable->getType()->isIntegerType() ||
        counters_.contains(placeOf(variable)) || linkage_.unitOf(variable).escapes(variable))
      return far;
    std::int64_t most = 0;
    for (const Expr *value : values_[placeOf(variable)])
      most = std::max(most, mostOf(value, linkage_.unitOf(value).context, depth + 1));
    return most;
  }

  /// Nothing if it adds a variable, which is how a program gets into the middle of an array.
  std::optional<std::int64_t> leastOf(const Sum &sum) {
    std::int64_t least = 0;
    for (const auto &[term, sign] : sum.terms) {
      const ASTContext &context = linkage_.unitOf(term).context;
      if (sign < 0 || (!term->isValueDependent() && term->isEvaluatable(context)))
        least += sign * mostOf(term, context);
      else if (const std::int64_t held = leastHeldIn(placeOf(term)); held < 0)
        least += held;
      else
        return std::nullopt;
    }
    return least;
  }

  /// Below 0 after code such as `offset = 1 - first`, but not for a subscript that starts as -1.
  std::int64_t leastHeldIn(Place place) {
    const auto [known, isNew] = leastHeld_.emplace(place, 0);
    if (!isNew || counters_.contains(place)) return known->second;
    std::int64_t least = 0;
    for (const Expr *value : values_[place]) {
      Sum sum{nullptr};
      sum.add(value, 1);
      const auto one = leastOf(sum);
      if (!one) return 0;
      least = std::min(least, *one);
    }
    return known->second = std::max(least, -far);
  }

  bool endsSmallArray(const Sum &sum) {
    const auto *name = dyn_cast<DeclRefExpr>(sum.pointer);
    const auto *array = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
    if (!array || !array->hasLocalStorage() || sum.terms.size() != 1 || sum.terms[0].second < 0) return false;
    const ASTContext &context = array->getASTContext();
    const ConstantArrayType *type = context.getAsConstantArrayType(array->getType());
    return type && !type->getElementType()->isCharType() &&
           context.getTypeSizeInChars(type).getQuantity() < worthSpreading &&
           mostOf(sum.terms[0].first, context) == type->getSize().getSExtValue();
  }

  /// What the pointer may lie less than `reach` elements into.
  unsigned startsOf(const Expr *value, std::int64_t reach, std::set<Place> &seen) {
    const Sum sum = sumIn(value);
    reach -= std::max<std::int64_t>(leastOf(sum).value_or(reach), 0);
    if (reach <= 0) return 0;
    value = sum.pointer;
    const auto *call = dyn_cast<CallExpr>(value);
    const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
    if (isa<CXXNewExpr>(value) || (callee && allocators_.allocates(*callee))) return Block;
    // As in `v.data()` and `&v[0]`.
    const auto *address = dyn_cast<UnaryOperator>(value);
    if ((callee && isSystem(callee) && llvm::is_contained({"data", "get"}, nameOf(callee))) ||
        (address && isa<CXXOperatorCallExpr>(address->getSubExpr()->IgnoreParens())))
      return Variable | Block;
    const Place place = placeOf(value);
    const auto *variable = dyn_cast_or_null<VarDecl>(place.first);
    if (value->getType()->isArrayType() && (!variable || variable->getType()->isArrayType()))
      return variable ? Variable : Variable | Block;
    if (counters_.contains(place) || !seen.insert(place).second) return 0;
    // It is set in a way that is not followed, as by posix_memalign, or by a caller that no unit has.
    const bool isUnknown = llvm::all_of(values_[place], [&](const Expr *one) {
      return isa<IntegerLiteral, CXXNullPtrLiteralExpr, GNUNullExpr>(one) ||
             placeOf(sumIn(one).pointer) == place;
    });
    if (isUnknown) return !variable ? None : isa<ParmVarDecl>(variable) ? Variable : Block;
    unsigned starts = 0;
    for (const Expr *one : values_[place]) starts |= startsOf(one, reach, seen);
    return starts;
  }

  Linkage &linkage_;
  const Allocators &allocators_;
  const ASTContext *context_ = nullptr;
  std::map<Place, std::vector<const Expr *>> values_;
  std::map<Place, std::int64_t> leastHeld_;
  /// Integers that change by themselves, and pointers that walk through their arrays.
  std::set<Place> counters_;
  /// Each with the type of its result.
  std::vector<std::pair<Sum, QualType>> kept_;
};

} // namespace

Shifts shiftsIn(Linkage &linkage, const Allocators &allocators) {
  auto &known = linkage.units.front().findings<std::optional<Shifts>>();
  if (!known) known = Finder(linkage, allocators).find();
  return *known;
}

} // namespace hpdlc
