// The model of a C++ function that touches only what it is given: any part of each array, and each object
// whole.
#include "basic/Types.h"
#include "effects/Accesses.h"
#include "effects/Updates.h"
#include "effects/Variables.h"
#include "models/AlgorithmTable.h"
#include "models/Callbacks.h"
#include "models/CxxTable.h"
#include "models/Families.h"
#include "models/NameList.h"
#include "models/Objects.h"

using namespace clang;

namespace hpdlc {

namespace {

/// Whether the object is the code's own, and holds a pointer to memory that is not.
bool viewsOuterMemory(Machine &m, const Value &object, QualType type) {
  if (!isOwn(object) || isPlain(type) || isContainer(type) || !m.store.holdsPointers(object.sym.base()))
    return false;
  bool outside = false;
  return !forEachScalar(type, m.context, 16, [&](QualType scalar, std::int64_t at, const FieldDecl *) {
    if (!scalarTypeOf(scalar, m.context).isPointer()) return;
    const Value target = peek(m, object + at, scalar);
    outside |= target.sym != 0 && (!isOwn(target) || m.store.holdsPointers(target.sym.base()));
  }) || outside;
}

/// The operators of strings are free functions.
bool isStringOperator(const Call &call) {
  return call.callee->isInStdNamespace() && call.callee->isOverloadedOperator() &&
         llvm::any_of(call.arguments, [](const Argument &one) {
           return standardName(one.type.getNonReferenceType()) == "basic_string";
         });
}

class SelfContainedCall {
public:
  /// The first `inputs` arguments are only read through.
  SelfContainedCall(Machine &m, const Call &call, std::size_t inputs) : m_(m), call_(call), inputs_(inputs) {}

  /// An iterator of another kind than a pointer, or a pointer to objects that hold pointers, may lead
  /// anywhere.
  bool applies() const {
    return llvm::all_of(llvm::enumerate(call_.arguments), [&](const auto &entry) {
      const Argument &argument = entry.value();
      const QualType type = argument.type.getNonReferenceType();
      if (const auto element = pointee(m_, argument))
        return element->address.sym == 0 || element->type->isVoidType() || isSelfContained(element->type) ||
               (isOwn(element->address) && (element->address.sym.base() == heap() ||
                                            !m_.store.holdsPointers(element->address.sym.base())));
      const CXXRecordDecl *record = type->getAsCXXRecordDecl();
      return !record || !isSystem(record) || standardName(type) == "basic_string_view" ||
             !viewsOuterMemory(m_, argument.value, type);
    });
  }

  Value run() {
    if (call_.object) passObject(*call_.object, cast<CXXMethodDecl>(call_.callee)->isConst());
    for (const auto &[position, argument] : llvm::enumerate(call_.arguments)) {
      const QualType type = argument.type.getNonReferenceType();
      if (const auto element = pointee(m_, argument)) {
        passArray(*element, position);
      } else if (argument.type->isReferenceType() && !type->isFunctionType()) {
        touchObject(m_, {argument.value, type}, !type.isConstQualified(), call_);
        mayReturn(argument.value.sym);
      } else if (type->isRecordType()) {
        touchObject(m_, {argument.value, type}, false, call_);
      }
      // A key may lead to other memory than the elements do.
      if (type->isRecordType() && !isSelfContained(type)) elements_.push_back({argument.value, type});
    }
    callBackAll(m_, call_, elements_);
    const QualType made =
        isa<CXXConstructorDecl>(call_.callee) ? call_.object->type : call_.callee->getReturnType();
    const bool keepsPointers = !isSelfContained(made) && !isPath(made) &&
                               !derivesFromStandard(made, "exception") && mayLeadOutside();
    if (isa<CXXConstructorDecl>(call_.callee) && keepsPointers)
      m_.store.notePointersIn(call_.object->value.sym.base());
    if (made->isRecordType() && !pointerLike(made, m_.context))
      return resultOf(m_, call_, keepsPointers ? Sym::unknownPointer() : heap());
    return resultOf(m_, call_, into_.value_or(heap()));
  }

private:
  bool mayLeadOutside() const {
    const auto leads = [&](const Argument &one) {
      const QualType type = one.type.getNonReferenceType();
      const auto element = pointee(m_, one);
      return element ? element->address.sym != 0 && !isOwn(element->address)
                     : type->isRecordType() && !isSelfContained(type) &&
                           (!isOwn(one.value) || m_.store.holdsPointers(one.value.sym.base()));
    };
    return llvm::any_of(call_.arguments, leads) || (call_.object && leads(*call_.object));
  }

  void mayReturn(Sym address) {
    into_ = !into_                                                          ? address
            : into_->base() == address.base() && into_->has(Sym::Uncertain) ? *into_
                                                                            : choice(*into_, address);
  }

  /// Drawing a number leaves a distribution's parameters alone. Most distributions have nothing else.
  void passDistribution(const Area &distribution) {
    const RecordDecl *record = distribution.type->getAsRecordDecl();
    // A normal distribution makes two numbers at once, and keeps the second. After `reset` it has none.
    bool keeps = true;
    for (const FieldDecl *field : record->fields())
      if (field->getName() == "_M_saved_available")
        keeps = needsUpdate(m_, member(m_, distribution.address, field)) || !m_.options.findsUpdates;
    for (const FieldDecl *field : record->fields()) {
      const Area part{member(m_, distribution.address, field), field->getType()};
      if (standardName(part.type).ends_with("_distribution"))
        passDistribution(part);
      else if (field->getName() == "_M_saved" && !keeps)
        touch(m_, Access::Write, part, call_.source, true);
      else
        touchObject(m_, part, field->getName() != "_M_param", call_);
    }
  }

  void passObject(const Argument &object, bool isConst) {
    const StringRef kind = standardName(object.type);
    if (kind.ends_with("_distribution") && call_.callee->getOverloadedOperator() == OO_Call &&
        !isOwn(object.value)) {
      const EffectLog::Mark mark = m_.log.mark();
      passDistribution({object.value, object.type});
      // What it keeps may never be used, so that is no certain dependence.
      for (Access &access : m_.log.accessesSince(mark)) access.folds = true;
      return;
    }
    if (kind.ends_with("_engine") && nameOf(call_.callee) == "seed")
      return touch(m_, Access::Write, {object.value, object.type}, call_.source, false);
    const bool leadsOutside = viewsOuterMemory(m_, object.value, object.type);
    touchObject(m_, {object.value, object.type}, !isConst, call_);
    if (isOwn(object.value) && !isConst) m_.store.forget({object.value.sym}, sizeOf(m_, object.type));
    const bool inside = isPlain(object.type) || (isOwn(object.value) && !leadsOutside);
    mayReturn(inside                ? object.value.sym + Sym::unknown()
              : isPath(object.type) ? settled()
                                    : Sym::unknownPointer());
  }

  void passArray(const Area &element, std::size_t position) {
    if (element.address.sym == 0) return;
    const Area any{element.address + Sym::unknown(element.address.sym) * sizeOf(m_, element.type),
                   element.type->isVoidType() ? QualType(m_.context.CharTy) : element.type};
    const Sym base = element.address.sym.base();
    const VarDecl *variable = m_.names.variableAt(base);
    const bool whole = variable && !variable->getType()->isArrayType() && isPlain(variable->getType());
    const bool movesFrom =
        !isPlain(any.type) && listed("move move_backward uninitialized_move", nameOf(call_.callee));
    const bool writes = !element.type.isConstQualified() && (position >= inputs_ || movesFrom);
    if (isSelfContained(any.type)) {
      touchObject(m_, whole ? Area{base, variable->getType()} : any, writes, call_);
    } else {
      // The elements are the code's own. Pointers among them are only compared and copied, unless they are
      // views.
      if (isView(any.type)) follow(m_, any.address, any.type, writes && assignsThrough(any.type), call_);
      if (writes) m_.store.forget({base}, Sym::unknown());
      if (writes) m_.sequencing.note(m_.state, any.address.sym, true);
    }
    // An algorithm's result points into its output.
    if (inputs_ > 0 && position == inputs_ && pointerLike(call_.callee->getReturnType(), m_.context))
      into_.reset();
    mayReturn(any.address.sym);
    elements_.push_back(any);
  }

  Machine &m_;
  const Call &call_;
  const std::size_t inputs_;
  std::optional<Sym> into_;
  std::vector<Area> elements_;
};

} // namespace

bool onlyOwnsMemory(QualType type) {
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  return record && findCxxFunction(*record);
}

std::optional<Value> callSelfContained(Machine &m, const Call &call) {
  const CxxFunction *row = findCxxFunction(*call.callee);
  const auto inputs =
      !call.object && call.callee->isInStdNamespace() ? inputsOfAlgorithm(nameOf(call.callee)) : std::nullopt;
  if (!row && !inputs && !isStringOperator(call)) return std::nullopt;
  SelfContainedCall model(m, call, inputs.value_or(0));
  if (!model.applies()) return std::nullopt;
  // Only what surrounds this call knows what it is for.
  m.tooComplex |= m.simpleOnly;
  if (row && (row->flags & CxxFunction::External)) m.log.addExternal();
  // std::terminate runs the program's handler.
  if (call.callee->isNoReturn()) m.log.addNeedForClosedData(call.source);
  if (((row && (row->flags & CxxFunction::Throws)) || checksPosition(call)) &&
      !call.callee->getType()->castAs<FunctionProtoType>()->isNothrow())
    m.log.addLibraryThrow(m.blame(call.source));
  return model.run();
}

} // namespace hpdlc
