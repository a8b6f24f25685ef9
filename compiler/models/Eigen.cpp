// The model of the Eigen library. Accessors, and the functions that build an expression, are simply run. A
// function that computes is taken to touch all that its arguments hold or refer to, and nothing else. Where
// that would not be true, or not precise enough to share a loop, its body is run after all.
#include "basic/Types.h"
#include "effects/Accesses.h"
#include "effects/Updates.h"
#include "effects/Variables.h"
#include "models/CFunction.h"
#include "models/EigenObjects.h"
#include "models/Families.h"
#include "models/NameList.h"

using namespace clang;

namespace hpdlc {
namespace {

/// What the functions that one of Eigen's can reach do, other than through their arguments.
struct Reach {
  /// They run none of the program's code, use none of its variables, and have no hidden state such as rand's.
  bool contained = true;
  /// An assertion may fail.
  bool external = false;
};

Reach findReach(const FunctionDecl *function) {
  Reach reach;
  llvm::DenseSet<const FunctionDecl *> seen;
  std::vector<const Stmt *> work;
  const auto visit = [&](const FunctionDecl *one) {
    if (one->isTrivial() || !seen.insert(one).second) return;
    if (isEigen(one) && one->hasBody()) {
      work.push_back(one->getBody());
      if (const auto *constructor = dyn_cast<CXXConstructorDecl>(one->getDefinition()))
        for (const CXXCtorInitializer *initializer : constructor->inits())
          work.push_back(initializer->getInit());
    } else if (const CFunction *row = findCFunction(*one)) {
      reach.contained &= !row->has(CFunction::HiddenState) && !row->has(CFunction::Global);
      reach.external |= row->has(CFunction::External);
    } else {
      reach.contained &= isLinearAlgebra(*one) ||
                         (isSystem(one) && (one->hasBody() || one->getBuiltinID() || !one->isExternC()));
    }
  };
  for (visit(function); !work.empty();) {
    const Stmt *code = work.back();
    work.pop_back();
    if (!code || isa<UnaryExprOrTypeTraitExpr>(code)) continue;
    const auto *name = dyn_cast<DeclRefExpr>(code);
    const auto *access = dyn_cast<MemberExpr>(code);
    const Decl *named = name ? name->getDecl() : access ? access->getMemberDecl() : nullptr;
    if (const auto *construction = dyn_cast<CXXConstructExpr>(code)) named = construction->getConstructor();
    if (const auto *callee = dyn_cast_or_null<FunctionDecl>(named)) visit(callee);
    if (const auto *variable = dyn_cast_or_null<VarDecl>(named))
      reach.contained &=
          variable->hasLocalStorage() || variable->getType().isConstQualified() || isEigen(variable);
    llvm::append_range(work, code->children());
  }
  return reach;
}

Reach reachOf(Machine &m, const FunctionDecl *function) {
  auto &known = m.program.findings<std::map<const FunctionDecl *, Reach>>();
  const auto found = known.find(function);
  return found != known.end() ? found->second : known[function] = findReach(function);
}

class Computation {
public:
  Computation(Machine &m, const Call &call)
      : m_(m), call_(call), name_(call.callee->getNameAsString()),
        type_(call.object ? derivedTypeOf(*call.object) : QualType()) {}

  /// For `total += e` and `total = total + e`, where the total was made elsewhere.
  std::optional<Value> accumulate() { return addToTotal() ? referent() : std::nullopt; }

  std::optional<Value> summarise() {
    const QualType result = call_.callee->getReturnType();
    if (call_.object && type_.isNull()) return std::nullopt;
    const std::optional<Value> reference = result->isReferenceType() ? referent() : std::nullopt;
    if (!reference && !result->isVoidType() && !ownsAll(result)) return std::nullopt;
    if (!findOperands() || (call_.object && !findTarget()) || !reach()) return std::nullopt;
    const auto mayMove = [&](const EigenPart &part) { return part.writable && part.resizable; };
    if (llvm::any_of(operands_, mayMove) || (llvm::any_of(target_, mayMove) && !keepsSize()))
      return std::nullopt;

    touchAll(operands_);
    if (isa<CXXConstructorDecl>(call_.callee))
      touch(m_, Access::Write, {call_.object->value, type_}, call_.source, false);
    const bool sets = call_.object && isDense(type_) &&
                      listed("operator= setZero setOnes setConstant fill setIdentity setLinSpaced", name_);
    for (const EigenPart &part : target_)
      sets &&part.writable && !isOwn(part.area.address)
          ? touch(m_, Access::Write, part.area, call_.source, false)
          : touchAll(part);
    return reference ? *reference : resultOf(m_, call_, heap());
  }

private:
  /// Logs the updates. If it returns false, what it has logged must be rolled back.
  bool addToTotal() {
    const bool assigns = name_ == "operator=";
    if (!m_.options.findsUpdates || !(assigns || name_ == "operator+=" || name_ == "operator-=") ||
        !call_.object || call_.arguments.size() != 1)
      return false;
    if (isOwn(call_.object->value) && !type_.isNull() && ownsAll(type_)) return false;
    if (!findParts(m_, {call_.object->value, type_}, true, call_.source, target_)) return false;
    const auto total = llvm::find_if(target_, [](const EigenPart &part) { return part.writable; });
    if (llvm::count_if(target_, [](const EigenPart &part) { return part.writable; }) != 1 ||
        !needsUpdate(m_, total->area.address))
      return false;
    const bool whole = isDense(total->area.type);
    const QualType number = whole ? templateArgument(total->area.type, 0) : total->area.type;
    const std::optional<std::int64_t> count = elementsIn(total->area.type);
    if (!count || number.isNull() || !scalarTypeOf(number, m_.context).isNumber() || number->isBooleanType())
      return false;
    if (!(assigns ? findSummands({call_.arguments[0].value, derivedTypeOf(call_.arguments[0])})
                  : findOperands()) ||
        !reach())
      return false;
    touchAll(operands_);
    for (const EigenPart &part : target_)
      if (!part.writable) touch(m_, Access::Read, part.area, call_.source, true);
    // A few numbers are reductions of their own, which travel together.
    constexpr std::int64_t few = 16;
    const EffectLog::Mark mark = m_.log.mark();
    for (std::int64_t k = 0; k < (*count > few ? 1 : *count); k++)
      update(m_,
             {total->area.address + (*count > few ? m_.range(0, *count - 1) : Sym(k)) * sizeOf(m_, number),
              number},
             ir::Rule::Sum, false, call_.source);
    if (!isDense(type_)) m_.log.markPartial(mark);
    return true;
  }

  /// For a number or a matrix of fixed size.
  std::optional<std::int64_t> elementsIn(QualType type) const {
    if (!isDense(type)) return 1;
    const auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(type->getAsRecordDecl());
    if (!instance || !listed("Matrix Array", instance->getName())) return std::nullopt;
    const std::int64_t rows = instance->getTemplateArgs()[1].getAsIntegral().getExtValue(),
                       columns = instance->getTemplateArgs()[2].getAsIntegral().getExtValue();
    return rows > 0 && columns > 0 ? std::optional(rows * columns) : std::nullopt;
  }

  /// Where the reference that a member returns leads: to its object, or to the matrix that `noalias()` stands
  /// for.
  std::optional<Value> referent() {
    const QualType returned = derivedTypeOf({{}, call_.callee->getReturnType()});
    if (!call_.object || returned.isNull() || cast<CXXMethodDecl>(call_.callee)->isConst())
      return std::nullopt;
    if (isEigenKind(type_, "NoAlias"))
      return member(m_, call_.object->value, *type_->getAsRecordDecl()->field_begin());
    const CXXRecordDecl *own = type_->getAsCXXRecordDecl(), *given = returned->getAsCXXRecordDecl();
    return given && (own == given || own->isDerivedFrom(given)) ? std::optional(call_.object->value)
                                                                : std::nullopt;
  }

  /// Some functions change what they take as const, so that it may be a temporary view.
  bool worksInPlace() const { return name_ == "swap" || StringRef(name_).contains_insensitive("inplace"); }

  bool keepsSize() const {
    const auto isNumber = [&](const Argument &one) {
      return one.type.getNonReferenceType()->isArithmeticType();
    };
    if (name_ == "operator*=") return isNumber(call_.arguments[0]);
    return listed("operator+= operator-= operator/= normalize fill", name_) ||
           (listed("setZero setOnes setIdentity", name_) && call_.arguments.empty()) ||
           (name_ == "setConstant" && call_.arguments.size() == 1);
  }

  bool reach() {
    const Reach found = reachOf(m_, call_.callee);
    if (found.contained && found.external) m_.log.addExternal();
    return found.contained;
  }

  bool findOperands() {
    return llvm::all_of(call_.arguments, [&](const Argument &argument) {
      const QualType type = argument.type.getNonReferenceType();
      if (!argument.type->isReferenceType() && type->isPointerType()) {
        // The place of an extreme.
        operands_.push_back({{argument.value, type->getPointeeType()}, true});
        return listed("maxCoeff minCoeff", name_) && type->getPointeeType()->isIntegerType();
      }
      if (!argument.type->isReferenceType() && !type->isRecordType()) return isPlain(type);
      return findParts(m_, {argument.value, derivedTypeOf(argument)},
                       !type.isConstQualified() || worksInPlace(), call_.source, operands_);
    });
  }

  bool findTarget() {
    if (isa<CXXConstructorDecl>(call_.callee))
      return ownsAll(type_) && (isOwn(call_.object->value) || isPlain(type_));
    const bool changes = !cast<CXXMethodDecl>(call_.callee)->isConst() || worksInPlace();
    // A solver that holds a view may come to show another matrix.
    const bool view = isEigenKind(type_, "DenseBase") || isEigenKind(type_, "TriangularBase") ||
                      isEigenKind(type_, "NoAlias");
    return (!changes || view || ownsAll(type_)) && !isa<CXXDestructorDecl>(call_.callee) &&
           findParts(m_, {call_.object->value, type_}, changes, call_.source, target_);
  }

  /// Whether it is `target + a - b` or the like. If so, all but the target become operands.
  bool findSummands(const Area &sum) {
    if (sum.type.isNull()) return false;
    if (sum.address.sym == call_.object->value.sym && m_.context.hasSameUnqualifiedType(sum.type, type_))
      return !operands_.empty();
    if (!isEigenKind(sum.type, "CwiseBinaryOp")) return false;
    const QualType operation = templateArgument(sum.type, 0);
    if (!isEigenKind(operation, "scalar_sum_op") && !isEigenKind(operation, "scalar_difference_op"))
      return false;
    const auto side = [&](int which) {
      const FieldDecl *field = *std::next(sum.type->getAsRecordDecl()->field_begin(), which);
      return Area{member(m_, sum.address, field), field->getType().getNonReferenceType()};
    };
    return findParts(m_, side(1), false, call_.source, operands_) && findSummands(side(0));
  }

  void touchAll(ArrayRef<EigenPart> parts) {
    for (const EigenPart &part : parts) {
      const EffectLog::Mark mark = m_.log.mark();
      touch(m_, Access::Read, part.area, call_.source, true);
      // It is the pointer of one of the code's own matrices, which may be allocated anew.
      if (part.writable && part.area.type->isPointerType())
        m_.store.write(part.area.address, part.area.type, heap());
      else if (part.writable)
        touch(m_, Access::Write, part.area, call_.source, true);
      for (Access &access : m_.log.accessesSince(mark)) access.folds = true;
    }
  }

  Machine &m_;
  const Call &call_;
  const std::string name_;
  const QualType type_;
  std::vector<EigenPart> operands_, target_;
};

/// Eigen aligns its blocks by arithmetic on addresses, which the interpreter does not follow.
std::optional<Value> callAllocator(Machine &m, const Call &call) {
  const StringRef name = nameOf(call.callee);
  if (!listed("aligned_malloc aligned_realloc aligned_free", name)) return std::nullopt;
  if (name != "aligned_malloc" && call.arguments[0].value.sym != 0 && !isOwn(call.arguments[0].value))
    m.obstacle(Obstacle::Unshareable, call.source, Reason::FreesOuterMemory);
  return resultOf(m, call, heap());
}

std::optional<Value> tryShortBody(Machine &m, const Call &call) {
  constexpr int mostCalls = 200;
  const EffectLog::Mark mark = m.log.mark();
  const llvm::SaveAndRestore budget(m.libraryCalls, mostCalls);
  const std::optional<Value> result = trySimpleBody(m, call);
  return llvm::any_of(m.log.obstaclesSince(mark),
                      [](const Obstacle &one) { return one.kind == Obstacle::Opaque; })
             ? std::nullopt
             : result;
}

} // namespace

std::optional<Value> callEigen(Machine &m, const Call &call) {
  if (!isEigen(call.callee) || !call.callee->hasBody()) return std::nullopt;
  if (const auto result = callAllocator(m, call)) return result;
  if (m.frames.size() > 1 && isEigen(m.frame().function)) {
    if (m.simpleOnly) m.tooComplex |= --m.libraryCalls < 0;
    return m.simpleOnly && m.tooComplex ? resultOf(m, call, heap()) : inlineCall(m, call);
  }
  const InUserCode afresh(m);
  const Machine::Snapshot before = m.snapshot();
  if (const auto result = Computation(m, call).accumulate()) return result;
  m.restore(before);
  if (const auto result = tryShortBody(m, call)) return result;
  m.restore(before);
  if (const auto result = Computation(m, call).summarise()) return result;
  m.restore(before);
  // A kernel that takes longer than this is not understood in the end either.
  constexpr std::int64_t mostFuel = 100'000;
  const std::int64_t reserve = std::max<std::int64_t>(m.fuel - mostFuel, 0);
  m.fuel -= reserve;
  const Value result = inlineCall(m, call);
  if (m.fuel > 0) m.fuel += reserve;
  return result;
}

} // namespace hpdlc
