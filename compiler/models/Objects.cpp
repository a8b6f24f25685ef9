#include "models/Objects.h"

#include "basic/Types.h"
#include "effects/Accesses.h"
#include "effects/Areas.h"
#include "effects/InnerLoops.h"
#include "effects/Lifetimes.h"
#include "effects/Variables.h"
#include "models/Families.h"
#include "models/NameList.h"

#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace hpdlc {

static Resize resizeBy(const FunctionDecl *function) {
  static constexpr std::pair<StringRef, Resize::Kind> kinds[] = {
      {"clear assign operator=", Resize::Replaces},
      {"resize", Resize::SetsSize},
      {"swap operator[]", Resize::Refills},
      {"push_back emplace_back push_front pop_back insert emplace erase append push operator+=",
       Resize::Grows},
  };
  const std::string name = function->getNameAsString();
  for (const auto &[names, kind] : kinds)
    if (listed(names, name)) return {kind, name};
  return {Resize::Other, name};
}

std::optional<Area> pointee(Machine &m, const Argument &argument) {
  const QualType type = argument.type.getNonReferenceType();
  const auto like = pointerLike(type, m.context);
  if (!like || like->element->isFunctionType()) return std::nullopt;
  const bool held = argument.type->isReferenceType() || type->isRecordType();
  return Area{held ? peek(m, argument.value, m.context.VoidPtrTy) : argument.value, like->element};
}

bool checksPosition(const Call &call) {
  if (!call.object) return false;
  const StringRef name = nameOf(call.callee);
  if (name == "at") return true;
  const auto isInteger = [](const Argument &one) { return one.type->isIntegerType(); };
  if (!listed("basic_string basic_string_view", standardName(call.object->type))) return false;
  if (listed("substr erase insert replace compare copy", name))
    return llvm::any_of(call.arguments, isInteger);
  // These take a part of another string.
  return (listed("assign append", name) || isa<CXXConstructorDecl>(call.callee)) &&
         call.arguments.size() > 1 && call.arguments[0].type->isReferenceType() &&
         isInteger(call.arguments[1]);
}

void touchObject(Machine &m, const Area &object, bool writes, const Call &call, int depth) {
  const QualType type = object.type;
  if (isPlain(type)) {
    // Extracting from a stream sets a number without looking at it.
    const bool sets = writes && call.callee->getOverloadedOperator() == OO_GreaterGreater;
    if (!sets) touch(m, Access::Read, object, call.source, true);
    if (writes) touch(m, Access::Write, object, call.source, true);
    return;
  }
  if (derivesFromStandard(type, "ios_base") || (isPath(type) && !writes) ||
      (type->getAsCXXRecordDecl() && type->getAsCXXRecordDecl()->isLambda()))
    return;
  const auto first =
      depth < 4 && !type->isVoidPointerType() ? firstElement(m, object, call.source) : std::nullopt;
  if (!first && !isContainer(type)) follow(m, object.address, type, false, call);
  if (first && !first->type->isFunctionType()) {
    touchObject(m,
                {first->address + m.range(0, lengthOf(m, object, call.source) - 1) * sizeOf(m, first->type),
                 first->type},
                writes && !first->type.isConstQualified() && !isContainer(type), call, depth + 1);
    // A smart pointer or a view may be made to point elsewhere.
    if (writes && !isContainer(type) && !isOwn(object.address) && contiguous(type, m.context))
      m.obstacle(Obstacle::Unshareable, call.source, Reason::ChangesPointers);
  } else if (!isContainer(type) && depth < 4 && type->isRecordType() && !type->isIncompleteType() &&
             !(type->getAsCXXRecordDecl() && type->getAsCXXRecordDecl()->getNumBases())) {
    for (const FieldDecl *field : type->getAsRecordDecl()->fields())
      if (!field->getType()->isPointerType() && !field->getType()->isReferenceType())
        touchObject(m, {member(m, object.address, field), field->getType()}, writes, call, depth + 1);
    if (writes && !isOwn(object.address))
      m.obstacle(Obstacle::Unshareable, call.source, Reason::ChangesPointers);
  } else if (!isOwn(object.address) && !isContainer(type)) {
    m.obstacle(Obstacle::Unseen, call.source, {Reason::OuterObject, call.callee->getNameAsString()});
  } else if (!isOwn(object.address) && (contiguous(type, m.context) || !isNeverSpread(type, m.context))) {
    readAnything(m, call.source);
  }
  if (!writes || !isContainer(type)) return;
  if (!isOwn(object.address)) {
    const auto contents = contiguous(type, m.context);
    const Resize how = resizeBy(call.callee);
    if (m.state.running())
      m.log.add({Obstacle::Resizes,
                 m.blame(call.source),
                 {Reason::MayReallocate, how.function},
                 object.address.sym,
                 how.kind});
    if (resize(m, object, how, call.source)) return;
    // What it holds from here on is new, and reaches other ranks only with the container.
    if (contents && m.options.onRankZero && object.address.sym.invariant()) {
      m.state.clobber(object.address.sym.base(), nullptr);
      m.store.write(object.address + contents->pointerOffset, m.context.VoidPtrTy, heap());
      return;
    }
  }
  m.store.forget({object.address.sym}, sizeOf(m, type));
}

void follow(Machine &m, const Value &value, QualType type, bool mayWrite, const Call &call) {
  const auto refuseWrites = [&] { m.obstacle(Obstacle::Opaque, call.source, Reason::WriteThroughView); };
  if (type->isPointerType() || type->isReferenceType()) {
    const QualType target = type->getPointeeType();
    if (value.sym.base() == 0 || derivesFromStandard(target, "ios_base")) return;
    if (target->isFunctionType())
      return m.obstacle(Obstacle::Opaque, call.source, Reason::CallThroughPointer);
    if (isOwn(value)) {
      if ((target->isPointerType() || isView(target)) && m.store.holdsPointers(value.sym.base()))
        readAnything(m, call.source);
      return;
    }
    if (mayWrite && !target.isConstQualified()) refuseWrites();
    if (type->isReferenceType() && isSelfContained(target))
      touchObject(m, {value, target}, false, call);
    else if (isPlain(target))
      touch(m, Access::Read, {value + Sym::unknown(value.sym) * sizeOf(m, target), target}, call.source,
            true);
    else
      readAnything(m, call.source);
  } else if (isView(type)) {
    const bool known =
        forEachScalar(type, m.context, 16, [&](QualType scalar, std::int64_t at, const FieldDecl *) {
          if (scalarTypeOf(scalar, m.context).isPointer())
            follow(m, peek(m, value + at, scalar), scalar, mayWrite, call);
        });
    if (known || (isOwn(value) && !m.store.holdsPointers(value.sym.base()))) return;
    readAnything(m, call.source);
    if (mayWrite) refuseWrites();
  }
}

bool destroyObject(Machine &m, const Area &object, const Expr *source) {
  const auto &[address, type] = object;
  const StringRef name = standardName(type);
  if (!name.empty() && derivesFromStandard(type, "basic_ios")) {
    if (!listed("basic_stringstream basic_istringstream basic_ostringstream", name)) m.log.addExternal();
    return true;
  }
  if (listed("thread jthread future", name)) {
    m.obstacle(Obstacle::Opaque, source, Reason::WaitsForThread);
    return true;
  }
  const bool smart = listed("unique_ptr shared_ptr", name);
  if (!smart && !isContainer(type)) return onlyOwnsMemory(type);
  // A container destroys what it holds.
  const auto held = firstElement(m, object, source);
  for (unsigned k = 0; k < 2; k++) {
    const QualType element = templateArgument(type, k);
    if (element.isNull()) continue;
    if (smart && (k == 0 ? isPolymorphicBase(element) : standardName(element) != "default_delete")) {
      m.obstacle(Obstacle::Unseen, source, Reason::Deleter);
    } else if (m.context.getBaseElementType(element)->isRecordType() &&
               standardName(element) != "allocator" && m.loopDepth < 16) {
      const llvm::SaveAndRestore deeper(m.loopDepth, m.loopDepth + 1);
      const Value any =
          held ? held->address + Sym::unknown() : Value(isOwn(address) ? heap() : Sym::unknownPointer());
      m.loops.resize(m.loopDepth);
      forAllElements(m, any, [&] { destroy(m, any, element, source); });
    }
  }
  return true;
}

} // namespace hpdlc
