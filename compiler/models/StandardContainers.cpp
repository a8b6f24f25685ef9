// The model of the C++ library's containers.
#include "basic/Types.h"
#include "effects/Accesses.h"
#include "effects/Areas.h"
#include "effects/Variables.h"
#include "models/AlgorithmTable.h"
#include "models/Callbacks.h"
#include "models/Families.h"
#include "models/Objects.h"

using namespace clang;

namespace hpdlc {

/// Swapping or moving a vector moves its pointers, and leaves the elements where they are.
static bool exchangeBuffers(Machine &m, const Call &call) {
  const auto *method = cast<CXXMethodDecl>(call.callee);
  const auto *constructor = dyn_cast<CXXConstructorDecl>(method);
  const QualType type = call.object->type;
  const bool swaps = nameOf(method) == "swap";
  if (!(swaps || method->isMoveAssignmentOperator() || (constructor && constructor->isMoveConstructor())) ||
      !contiguous(type, m.context) || standardName(type) == "basic_string" || !isSelfContained(type))
    return false;
  const Value to = call.object->value, from = call.arguments[0].value;
  if (!m.options.followsMoves && !(isOwn(to) && isOwn(from))) return false;
  return forEachScalar(type, m.context, 8, [&](QualType scalar, std::int64_t offset, const FieldDecl *) {
    const Value old = swaps ? load(m, to + offset, scalar, call.source) : Value();
    store(m, to + offset, scalar, load(m, from + offset, scalar, call.source), call.source);
    store(m, from + offset, scalar, isOwn(from) && !swaps && scalar->isPointerType() ? Value(heap()) : old,
          call.source);
  });
}

/// Whether a member that is not const leaves the container as it is.
static bool onlyLooks(StringRef member) {
  return listed("begin end rbegin rend front back data at find lower_bound upper_bound equal_range top",
                member);
}

std::optional<Value> callContainer(Machine &m, const Call &call) {
  if (!call.object) return std::nullopt;
  const QualType type = call.object->type;
  const auto *method = cast<CXXMethodDecl>(call.callee);
  const OverloadedOperatorKind op = method->getOverloadedOperator();
  const StringRef name = nameOf(method);
  if (standardName(type) == "_Bit_reference" && !method->isConst() && !isa<CXXConstructorDecl>(method)) {
    // Neighbouring elements of a vector<bool> share a byte.
    const Value word = peek(m, call.object->value, m.context.VoidPtrTy);
    Access access = accessTo(m, Access::Write, m.context.UnsignedLongTy);
    access.cannotTravel = access.partial = true;
    record(m, access, word, call.source);
    return call.object->value;
  }
  if (standardName(type) == "function" && op == OO_Call) return unseen(m, call, Reason::CallThroughFunction);
  if (!isContainer(type)) return std::nullopt;
  const bool indexed = contiguous(type, m.context) || standardName(type) == "vector";
  const bool looks =
      method->isConst() || onlyLooks(name) || (op == OO_Subscript && !standardName(type).ends_with("map"));
  const bool accessor =
      looks &&
      (op == OO_Subscript || name.ends_with("begin") || name.ends_with("end") ||
       llvm::is_contained({"front", "back", "data", "c_str", "at", "size", "length", "empty"}, name));
  if (indexed && accessor) return std::nullopt;

  const Area self{call.object->value, type};
  if (exchangeBuffers(m, call)) return self.address;
  if (!isa<CXXConstructorDecl>(method) || !isOwn(self.address))
    touchObject(m, self, !looks, call);
  else
    m.store.forget({self.address.sym}, sizeOf(m, type));
  if (!isSelfContained(type) && !looks) m.store.notePointersIn(heap());
  std::vector<Area> elements;
  if (const auto held = firstElement(m, self, call.source))
    elements.push_back({held->address + Sym::unknown() * sizeOf(m, held->type), held->type});
  for (const Argument &argument : call.arguments)
    if (argument.type->isReferenceType())
      elements.push_back({argument.value, argument.type->getPointeeType()});
  callBackAll(m, call, elements);
  for (std::size_t k = 0; k < call.arguments.size(); k++) {
    const Argument &argument = call.arguments[k];
    const auto from = pointee(m, argument),
               to = k + 1 < call.arguments.size() ? pointee(m, call.arguments[k + 1]) : std::nullopt;
    if (from) {
      const Sym size = sizeOf(m, from->type);
      const Sym count =
          to ? Sym::apply(Fn::Div, {distance(to->address.sym, from->address.sym), size}) : Sym::unknown();
      const bool forward = !pointerLike(argument.type.getNonReferenceType(), m.context)->reversed;
      touchObject(m, {from->address + (forward ? m.range(0, count - 1) : Sym::unknown()) * size, from->type},
                  false, call);
      k += to && forward;
    } else if (argument.type->isReferenceType() &&
               !standardName(argument.type->getPointeeType()).starts_with("allocator")) {
      const QualType held = argument.type->getPointeeType();
      touchObject(m, {argument.value, held},
                  !held.isConstQualified() &&
                      (name == "swap" || (isContainer(held) && argument.type->isRValueReferenceType())),
                  call);
    } else if (standardName(argument.type) == "initializer_list" || argument.type->isRecordType()) {
      if (!isPlain(argument.type) && standardName(argument.type) != "initializer_list" &&
          !isOwn(peek(m, argument.value, m.context.VoidPtrTy)))
        readAnything(m, call.source);
    }
  }
  if (name == "at") m.log.addLibraryThrow(m.blame(call.source));
  if (method->getReturnType()->isReferenceType() &&
      m.context.hasSameUnqualifiedType(method->getReturnType()->getPointeeType(), type))
    return self.address;
  const auto first = firstElement(m, self, call.source);
  return resultOf(m, call,
                  first                 ? first->address.sym + Sym::unknown()
                  : isOwn(self.address) ? heap()
                                        : settled());
}

} // namespace hpdlc
