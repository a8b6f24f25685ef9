// The model of the C++ library's containers.
#include "basic/Types.h"
#include "effects/Accesses.h"
#include "effects/Areas.h"
#include "effects/Variables.h"
#include "models/Callbacks.h"
#include "models/Families.h"
#include "models/NameList.h"
#include "models/Objects.h"

#include <clang/AST/DeclTemplate.h>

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
  // Only contents travel, so a pointer to an element would not follow it into the other container.
  if (m.options.resizesTravel && !isOwn(to) && !isOwn(from) && !to.sym.invariant() && !from.sym.invariant())
    m.obstacle(Obstacle::Unshareable, call.source, {Reason::ContentsCannotTravel, method->getNameAsString()});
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

/// Whether the member is declared with one template parameter as the type of this argument and of the next.
/// That is how the standard writes a range to copy from, as against positions in the container itself.
static bool beginsRange(const Call &call, std::size_t position) {
  const FunctionTemplateDecl *pattern = call.callee->getPrimaryTemplate();
  const ArrayRef<ParmVarDecl *> parameters =
      pattern ? pattern->getTemplatedDecl()->parameters() : ArrayRef<ParmVarDecl *>();
  return position + 1 < std::min(parameters.size(), call.arguments.size()) &&
         parameters[position]->getType()->isTemplateTypeParmType() &&
         call.callee->getASTContext().hasSameType(parameters[position]->getType(),
                                                  parameters[position + 1]->getType());
}

/// The class of the element that the library makes from the arguments of an `emplace`, or null. The program's
/// own constructors are run as callbacks.
static QualType builtElement(const Machine &m, const Call &call) {
  const QualType container = call.object->type;
  const QualType element = templateArgument(container, standardName(container).ends_with("map") ? 1 : 0);
  const RecordDecl *record = element->getAsRecordDecl();
  const bool built = nameOf(call.callee).contains("emplace") && record && isSystem(record) &&
                     !isPlain(element) && !pointerLike(element, m.context);
  return built ? element : QualType();
}

/// As in `rows.emplace_back(first, last)`.
static bool forwardsRange(const Machine &m, const Call &call, std::size_t position) {
  const QualType element = builtElement(m, call);
  const auto isForwarded = [&](std::size_t k) {
    const QualType type = call.arguments[k].type;
    return type->isReferenceType() && pointerLike(type.getNonReferenceType(), m.context) &&
           m.context.hasSameUnqualifiedType(type.getNonReferenceType(),
                                            call.arguments[position].type.getNonReferenceType());
  };
  // The arguments of a map's members may be a hint, a key and a value.
  return !element.isNull() && isContainer(element) && position + 2 == call.arguments.size() &&
         !standardName(call.object->type).ends_with("map") && isForwarded(position) &&
         isForwarded(position + 1);
}

/// Null for a container that has none.
static const CXXRecordDecl *allocatorOf(QualType container) {
  const auto *instance = cast<ClassTemplateSpecializationDecl>(container->getAsRecordDecl());
  const unsigned count = instance->getTemplateArgs().size();
  return count > 1 ? templateArgument(container, count - 1)->getAsCXXRecordDecl() : nullptr;
}

/// Returns whether that has dealt with the next argument too.
static bool passArgument(Machine &m, const Call &call, std::size_t position) {
  const Argument &argument = call.arguments[position];
  const QualType type = argument.type.getNonReferenceType();
  const bool range = beginsRange(call, position) || forwardsRange(m, call, position);
  // A pointer that is passed by reference is an element, or what one is made from.
  if (const auto from = pointee(m, argument);
      from && (!argument.type->isReferenceType() || from->type->isAnyCharacterType() ||
               !builtElement(m, call).isNull())) {
    const Sym size = sizeOf(m, from->type);
    Sym index = pointerLike(type, m.context)->reversed ? Sym::unknown() : m.range(0, Sym::unknown());
    if (range && !pointerLike(type, m.context)->reversed)
      index = m.range(0, Sym::apply(Fn::Div, {distance(pointee(m, call.arguments[position + 1])->address.sym,
                                                       from->address.sym),
                                              size}) -
                             1);
    if (!from->type->isVoidType())
      touchObject(m, {from->address + index * size, from->type}, nameOf(call.callee) == "copy", call);
    return range;
  }
  if (range && type->isRecordType()) {
    // Reading through another kind of iterator may consume a stream, or move from the elements.
    if (listed("istream_iterator istreambuf_iterator move_iterator", standardName(type)) &&
        !(isOwn(argument.value) && !m.store.holdsPointers(argument.value.sym.base())) &&
        !(standardName(type) == "move_iterator" && isPlain(templateArgument(call.object->type, 0))))
      unseen(m, call, {Reason::NoModel, type->getAsRecordDecl()->getQualifiedNameAsString()});
    follow(m, argument.value, type, false, call);
    if (!isView(type) && !isPlain(type)) readAnything(m, call.source);
    return true;
  }
  if (argument.type->isReferenceType() && type->isPointerType()) {
    load(m, argument.value, type, call.source);
  } else if (argument.type->isReferenceType() && standardName(type) != "allocator") {
    const bool takes = listed("swap splice splice_after merge", nameOf(call.callee)) ||
                       (!isPlain(type) && argument.type->isRValueReferenceType());
    touchObject(m, {argument.value, type}, !type.isConstQualified() && takes, call);
  } else if (standardName(type) == "initializer_list" || standardName(type) == "basic_string_view") {
    touchObject(m, {argument.value, type}, false, call);
  } else if (type->isRecordType() && !isPlain(type) && !isOwn(peek(m, argument.value, m.context.VoidPtrTy))) {
    readAnything(m, call.source);
  }
  return false;
}

/// The iterators of maps and sets move with these. They read only links, and stay among the same nodes.
static std::optional<Value> stepInTree(const Call &call) {
  if (!listed("_Rb_tree_increment _Rb_tree_decrement", nameOf(call.callee))) return std::nullopt;
  const Sym node = call.arguments[0].value.sym.base();
  return node == heap() || node == settled() ? node : Sym::unknownPointer();
}

std::optional<Value> callContainer(Machine &m, const Call &call) {
  if (!call.object) return stepInTree(call);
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
      looks && (op == OO_Subscript || name.ends_with("begin") || name.ends_with("end") ||
                listed("front back data c_str at size length empty capacity", name) ||
                // libstdc++ builds those on these.
                listed("_M_data _M_data_ptr _M_range_check _M_is_local _M_local_data", name));
  // What an iteration has put into a container does not replace the room that earlier ones have made.
  if (name == "capacity" && !m.systemCall && call.object->value.sym.invariant() &&
      m.store.history.resized.contains(call.object->value.sym))
    m.obstacle(Obstacle::Unshareable, call.source, {Reason::CarriedValue, excerpt(call.source, m.context)});
  if (indexed && accessor) return std::nullopt;

  const Area self{call.object->value, type};
  const CXXRecordDecl *allocator = allocatorOf(type);
  // Its memory comes through virtual functions, from a resource that has state.
  if (!looks && allocator && allocator->getName() == "polymorphic_allocator")
    return unseen(m, call, {Reason::NoModel, allocator->getQualifiedNameAsString()});
  if (method->isMoveAssignmentOperator()) destroyObject(m, self, call.source);
  // If two allocators differ, the elements are moved one by one.
  if ((!allocator || (allocator->hasDefinition() && allocator->isEmpty())) && exchangeBuffers(m, call))
    return self.address;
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
  for (std::size_t k = 0; k < call.arguments.size(); k++) k += passArgument(m, call, k);
  if (!looks && !call.arguments.empty()) m.log.addRareThrow();
  if (checksPosition(call)) m.log.addLibraryThrow(m.blame(call.source));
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
