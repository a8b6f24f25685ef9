// The model of the GNU Scientific Library. A function's row describes its arrays of numbers, and the type of
// each other parameter says which kind of object it is.
#include "basic/AnyClang.h"
#include "basic/Types.h"
#include "effects/Accesses.h"
#include "effects/InnerLoops.h"
#include "models/ErrorHandlers.h"
#include "models/Families.h"
#include "models/GslArrays.h"
#include "models/GslTable.h"
#include "models/NameList.h"
#include "models/Signature.h"

using namespace clang;

namespace hpdlc {
namespace {

enum class Kind {
  Unknown,
  /// A number, a null pointer, or one of the library's descriptions of a method.
  Inert,
  Numbers,
  Array,
  Callbacks,
  /// A workspace, a generator or a solver.
  State,
  /// State that is only read.
  Table,
  /// It remembers where the last search in a table ended, which changes no result.
  Accelerator,
};

bool usesMembers(const Stmt *code, const RecordDecl *record) {
  const auto *access = dyn_cast_or_null<MemberExpr>(code);
  return code &&
         ((access && access->getMemberDecl()->getDeclContext() == record) ||
          llvm::any_of(code->children(), [&](const Stmt *child) { return usesMembers(child, record); }));
}

class GslCall {
public:
  GslCall(Machine &m, const Call &call, const GslFunction &function)
      : m_(m), call_(call), function_(function), parameters_(parseSignature(function.signature)) {
    for (std::size_t k = 0; k < call.arguments.size(); k++) kinds_.push_back(kindAt(k));
  }

  bool applies() const {
    const QualType result = call_.callee->getReturnType();
    const StringRef name = nameOf(call_.callee);
    const bool makes = name.ends_with("alloc") || name.ends_with("_new") || name.ends_with("_clone") ||
                       name.ends_with("_preproc");
    // What a `single` keeps for the next is not known to that one.
    const bool forgotten = function_.has(GslFunction::CallsKept) && isOwn(call_.arguments[0].value) &&
                           (m_.options.onRankZero || m_.store.history.callbacks.empty());
    return parameters_.size() <= kinds_.size() && !llvm::is_contained(kinds_, Kind::Unknown) && !forgotten &&
           (result->isPointerType() ? makes : result->isVoidType() || isPlain(result));
  }

  Value run() {
    if (nameOf(call_.callee).ends_with("_free")) {
      if (kinds_[0] != Kind::Inert && !isOwn(call_.arguments[0].value)) releaseOuter();
      return {};
    }
    BoundCall bound(m_, call_, parameters_);
    bound.define("dimension", dimension());
    std::vector<std::pair<Parameter::Role, Area>> results;
    for (const auto &[position, argument] : llvm::enumerate(call_.arguments)) {
      const QualType held = argument.type->getPointeeType();
      Parameter::Role role = position < parameters_.size() ? parameters_[position].role : Parameter::Plain;
      const bool described = role != Parameter::Plain;
      if (kinds_[position] == Kind::State && !isOwn(argument.value)) useOuterHandle(m_, call_, &argument);
      if (kinds_[position] == Kind::Callbacks && function_.has(GslFunction::KeepsCallbacks))
        m_.store.history.callbacks.emplace(argument.value.sym, held->getAsRecordDecl());
      if (kinds_[position] != Kind::Numbers && kinds_[position] != Kind::Array) continue;
      const bool array = kinds_[position] == Kind::Array;
      if (!described)
        role = held.isConstQualified() ? Parameter::In : array ? Parameter::InOut : Parameter::Out;
      const Area area = array       ? elementsOfGslArray(m_, {argument.value, held}, call_.source)
                        : described ? bound.elements(position, held)
                                    : Area{argument.value, held};
      if (role == Parameter::Out || role == Parameter::Sets)
        results.emplace_back(role, area);
      else
        touchElements(m_, role, area, call_.source);
    }
    callBack();
    for (const auto &[role, area] : results) touchElements(m_, role, area, call_.source);
    return resultOf(m_, call_, heap());
  }

private:
  Kind kindAt(std::size_t position) const {
    const Argument &argument = call_.arguments[position];
    if (!argument.type->isPointerType()) return isPlain(argument.type) ? Kind::Inert : Kind::Unknown;
    if (argument.value.sym == 0) return Kind::Inert;
    const QualType held = argument.type->getPointeeType();
    if (held->isArithmeticType()) {
      const bool described = position < parameters_.size() && parameters_[position].role != Parameter::Plain;
      const bool result = function_.has(GslFunction::Results) && !held.isConstQualified() &&
                          position < call_.callee->getNumParams() &&
                          call_.callee->getParamDecl(position)->getOriginalType()->isPointerType();
      return described || result ? Kind::Numbers : Kind::Unknown;
    }
    const StringRef name = gslName(held);
    if (name.empty()) return Kind::Unknown;
    if (isGslArray(held)) return Kind::Array;
    const RecordDecl *record = held->getAsRecordDecl();
    if (fieldNamed(*record, "params") && record->field_begin()->getType()->isFunctionPointerType())
      return Kind::Callbacks;
    const Sym::Kind base = argument.value.sym.base().kind();
    if (name.ends_with("_type"))
      return base == Sym::Variable || base == Sym::Local ? Kind::Unknown : Kind::Inert;
    if (name == "gsl_interp_accel") {
      const auto looks = [&](const FunctionDecl *function) {
        return usesMembers(function->getBody(), record);
      };
      return isOwn(argument.value) || llvm::any_of(m_.program.functions(), looks) ? Kind::State
                                                                                  : Kind::Accelerator;
    }
    // The functions that fill an array of these are named so.
    if (name.starts_with("gsl_sf_result") || name.starts_with("gsl_complex"))
      return nameOf(call_.callee).contains("array") ? Kind::Unknown : Kind::Numbers;
    const bool table =
        name.ends_with("_wavetable") ||
        listed("gsl_spline gsl_interp gsl_cheb_series gsl_ran_discrete_t gsl_integration_glfixed_table",
               name);
    return table && held.isConstQualified() ? Kind::Table : Kind::State;
  }

  void releaseOuter() {
    m_.obstacle(Obstacle::Unshareable, call_.source, {Reason::ReleasesOuterResource, nameOf(call_.callee)});
    // Earlier calls may have given it arrays and callbacks.
    m_.log.addNeedForClosedData(call_.source);
  }

  /// Of the system of differential equations, if the code has only one.
  Sym dimension() {
    const auto &kept = m_.store.history.callbacks;
    const FieldDecl *field = kept.size() == 1 ? fieldNamed(*kept.begin()->second, "dimension") : nullptr;
    if (!field || !function_.has(GslFunction::CallsKept) || !isOwn(call_.arguments[0].value))
      return Sym::unknown();
    return load(m_, member(m_, kept.begin()->first, field), field->getType(), call_.source).sym;
  }

  /// Each function in such a struct gets numbers, arrays of the library's, and the struct's `params`.
  void callOnce(const Value &callbacks, const RecordDecl &record) {
    touch(m_, Access::Read, {callbacks, declaredType(&record)}, call_.source, true);
    for (const FieldDecl *field : record.fields()) {
      const Sym target = field->getType()->isFunctionPointerType()
                             ? peek(m_, member(m_, callbacks, field), field->getType()).sym
                             : Sym(0);
      if (target == 0) continue;
      Call inner{target.kind() == Sym::Function ? static_cast<const FunctionDecl *>(target.key()) : nullptr,
                 std::nullopt,
                 {},
                 call_.source};
      for (const QualType type :
           field->getType()->getPointeeType()->castAs<FunctionProtoType>()->param_types())
        inner.arguments.push_back({type->isVoidPointerType()
                                       ? peek(m_, member(m_, callbacks, fieldNamed(record, "params")), type)
                                   : type->isPointerType() ? Value(heap())
                                                           : m_.store.anyValue(type),
                                   type});
      State skipped = m_.state;
      m_.state.assume(truth(Sym::unknown()));
      inner.callee ? invoke(m_, inner) : unseen(m_, inner, Reason::CallThroughPointer);
      m_.state.join(skipped);
    }
  }

  void callBack() {
    auto all = function_.has(GslFunction::CallsKept) ? m_.store.history.callbacks
                                                     : decltype(m_.store.history.callbacks)();
    for (const auto &[argument, kind] : llvm::zip(call_.arguments, kinds_))
      if (kind == Kind::Callbacks)
        all.emplace(argument.value.sym, argument.type->getPointeeType()->getAsRecordDecl());
    if (all.empty()) return;
    const InUserCode inUserCode(m_);
    repeat(
        m_, [] { return truth(Sym::unknown()); },
        [&] {
          for (const auto &[address, record] : all) callOnce(address, *record);
        },
        [] {});
  }

  Machine &m_;
  const Call &call_;
  const GslFunction &function_;
  std::vector<Parameter> parameters_;
  std::vector<Kind> kinds_;
};

} // namespace

bool isGsl(const FunctionDecl &function) { return findGslFunction(function); }

std::optional<Value> callGsl(Machine &m, const Call &call) {
  const GslFunction *function = findGslFunction(*call.callee);
  if (!function || !knowsErrorHandlers(m, NumericalLibrary::Gsl)) return std::nullopt;
  std::optional<Value> result;
  mayReportErrors(m, call, NumericalLibrary::Gsl, [&] {
    result = callGslAccessor(m, call);
    if (GslCall model(m, call, *function); !result && model.applies()) result = model.run();
  });
  return result;
}

} // namespace hpdlc
