// The interpreter's rules for the C++ library's streams and containers.
#include "analysis/Interpreter.h"
#include "analysis/Library.h"
#include "analysis/Types.h"

using namespace clang;

namespace hpdl {

std::optional<Value> Interpreter::callStream(const Call &call) {
  const Argument *stream = call.object              ? &*call.object
                           : call.arguments.empty() ? nullptr
                                                    : &call.arguments[0];
  const QualType type = stream ? stream->type.getNonReferenceType() : QualType();
  if (!stream || !derivesFromStandard(type, "ios_base")) return std::nullopt;
  const StringRef name = nameOf(call.callee);
  const OverloadedOperatorKind op = call.callee->getOverloadedOperator();
  const bool shared = !isOwn(stream->value);
  const QualType declared = stream->expression ? stream->expression->IgnoreParenImpCasts()->getType() : type;
  // In a chain only the first link says what kind of stream it is.
  const bool inMemory = standardName(declared).contains("string");
  effects_.external |= shared || standardName(declared).contains("fstream");

  bool formats = changesFormat(name) && !call.arguments.empty();
  for (const Argument &argument : llvm::drop_begin(call.arguments, call.object ? 0 : 1)) {
    if (argument.value.sym.kind() == Sym::Function) {
      const auto *manipulator = static_cast<const FunctionDecl *>(argument.value.sym.key());
      if (!isSystem(manipulator)) invoke({manipulator, std::nullopt, {*stream}, call.source});
      formats |= changesFormat(nameOf(manipulator));
    } else if (argument.type->isReferenceType()) {
      const QualType held = argument.type->getPointeeType();
      touchObject({argument.value, held}, !held.isConstQualified(), call);
    } else if (argument.type->isPointerType() && argument.type->getPointeeType()->isAnyCharacterType()) {
      const bool counted = (name == "write" || name == "read") && call.arguments.size() == 2;
      touchBytes(
          argument.type->getPointeeType().isConstQualified() ? Access::Read : Access::Write, argument.value,
          counted ? call.arguments[1].value.sym * sizeOf(argument.type->getPointeeType()) : Sym::unknown(),
          true, call.source);
    }
    if (const QualType given = argument.type.getNonReferenceType(); isView(given) && !isContainer(given))
      follow(argument.value, given, op == OO_GreaterGreater, call);
    const StringRef manipulator = standardName(argument.type);
    formats |= manipulator.starts_with("_Set") && manipulator != "_Setw";
  }
  const auto *method = dyn_cast<CXXMethodDecl>(call.callee);
  const bool prints = op == OO_LessLess || name == "put" || name == "write" || name == "flush" ||
                      name == "width" || changesFormat(name);
  if (shared && !(method && method->isConst())) {
    if (inMemory || name == "open" || name == "close")
      obstacle(Obstacle::Unshareable, call.source, "it changes a stream that was made elsewhere",
               stream->value.sym);
    else if (!prints && mode_ == Single && stream->value.sym.base().name() != "cin")
      obstacle(Obstacle::Unshareable, call.source, "it reads a stream that was opened elsewhere",
               stream->value.sym);
    else if (!prints)
      obstacle(Obstacle::HiddenState, call.source, "it reads a stream that iterations share");
    else if (formats && (mode_ == Iteration || mode_ == Checkpoint))
      obstacle(Obstacle::Unshareable, call.source,
               "it changes the format of a shared stream; do that before the loop", stream->value.sym);
  }
  return call.callee->getReturnType()->isReferenceType() ? stream->value : resultOf(call, heap());
}

void Interpreter::touchObject(const Area &object, bool writes, const Call &call, int depth) {
  const QualType type = object.type;
  if (isPlain(type)) {
    // Extracting from a stream sets a number without looking at it.
    const bool sets = writes && call.callee->getOverloadedOperator() == OO_GreaterGreater;
    if (!sets) touch(Access::Read, object, call.source, true);
    if (writes) touch(Access::Write, object, call.source, true);
    return;
  }
  if (derivesFromStandard(type, "ios_base") || (isPath(type) && !writes) ||
      (type->getAsCXXRecordDecl() && type->getAsCXXRecordDecl()->isLambda()))
    return;
  const auto first =
      depth < 4 && !type->isVoidPointerType() ? firstElement(object, call.source) : std::nullopt;
  if (!first && !isContainer(type)) follow(object.address, type, false, call);
  if (first && !first->type->isFunctionType()) {
    touchObject(
        {first->address + range(0, lengthOf(object, call.source) - 1) * sizeOf(first->type), first->type},
        writes && !first->type.isConstQualified() && !isContainer(type), call, depth + 1);
  } else if (!isContainer(type) && depth < 4 && type->isRecordType() && !type->isIncompleteType() &&
             !(type->getAsCXXRecordDecl() && type->getAsCXXRecordDecl()->getNumBases())) {
    for (const FieldDecl *field : type->getAsRecordDecl()->fields())
      if (!field->getType()->isPointerType() && !field->getType()->isReferenceType())
        touchObject({member(object.address, field), field->getType()}, writes, call, depth + 1);
    if (writes && !isOwn(object.address))
      obstacle(Obstacle::Unshareable, call.source, "it changes an object that holds pointers");
  } else if (!isOwn(object.address) && !isContainer(type)) {
    obstacle(Obstacle::Unseen, call.source,
             "it hands '" + call.callee->getNameAsString() + "' an object that was made elsewhere");
  } else if (!isOwn(object.address) && !isNeverSpread(type, context_)) {
    readAnything(call.source);
  }
  if (!writes || !isContainer(type)) return;
  if (!isOwn(object.address)) {
    const auto contents = contiguous(type, context_);
    obstacle(Obstacle::Resize, call.source, call.callee->getNameAsString(), object.address.sym);
    if (resize(object, call.callee->getNameAsString(), call.source)) return;
    // What it holds from here on is new, and reaches other ranks only with the container.
    if (contents && mode_ == Single && object.address.sym.invariant()) {
      state_.clobber(object.address.sym.base(), nullptr);
      poke(object.address + contents->pointerOffset, context_.VoidPtrTy, heap());
      return;
    }
  }
  forget({object.address.sym}, sizeOf(type));
}

/// Swapping or moving a vector moves its pointers, and leaves the elements where they are.
bool Interpreter::exchangeBuffers(const Call &call) {
  const auto *method = cast<CXXMethodDecl>(call.callee);
  const auto *constructor = dyn_cast<CXXConstructorDecl>(method);
  const QualType type = call.object->type;
  const bool swaps = nameOf(method) == "swap";
  if (!(swaps || method->isMoveAssignmentOperator() || (constructor && constructor->isMoveConstructor())) ||
      !contiguous(type, context_) || standardName(type) == "basic_string" || !isSelfContained(type))
    return false;
  const Value to = call.object->value, from = call.arguments[0].value;
  if (mode_ != Replicated && mode_ != TimeStep && !(isOwn(to) && isOwn(from))) return false;
  return forEachScalar(type, context_, 8, [&](QualType scalar, std::int64_t offset, const FieldDecl *) {
    const Value old = swaps ? load(to + offset, scalar, call.source) : Value();
    store(to + offset, scalar, load(from + offset, scalar, call.source), call.source);
    store(from + offset, scalar, isOwn(from) && !swaps && scalar->isPointerType() ? Value(heap()) : old,
          call.source);
  });
}

std::optional<Value> Interpreter::callContainer(const Call &call) {
  if (!call.object) return std::nullopt;
  const QualType type = call.object->type;
  const auto *method = cast<CXXMethodDecl>(call.callee);
  const OverloadedOperatorKind op = method->getOverloadedOperator();
  const StringRef name = nameOf(method);
  if (standardName(type) == "_Bit_reference" && !method->isConst() && !isa<CXXConstructorDecl>(method)) {
    // Neighbouring elements of a vector<bool> share a byte.
    const Value word = peek(call.object->value, context_.VoidPtrTy);
    Access access = accessTo(Access::Write, context_.UnsignedLongTy);
    access.cannotTravel = access.partial = true;
    record(access, word, call.source);
    return call.object->value;
  }
  if (standardName(type) == "function" && op == OO_Call)
    return unseen(call, "it calls through a std::function");
  if (!isContainer(type)) return std::nullopt;
  const bool indexed = contiguous(type, context_) || standardName(type) == "vector";
  const bool looks =
      method->isConst() || onlyLooks(name) || (op == OO_Subscript && !standardName(type).ends_with("map"));
  const bool accessor =
      looks &&
      (op == OO_Subscript || name.ends_with("begin") || name.ends_with("end") ||
       llvm::is_contained({"front", "back", "data", "c_str", "at", "size", "length", "empty"}, name));
  if (indexed && accessor) return std::nullopt;

  const Area self{call.object->value, type};
  if (exchangeBuffers(call)) return self.address;
  if (!isa<CXXConstructorDecl>(method) || !isOwn(self.address))
    touchObject(self, !looks, call);
  else
    forget({self.address.sym}, sizeOf(type));
  if (!isSelfContained(type) && !looks) holdsPointers_.insert(heap());
  std::vector<Area> elements;
  if (const auto held = firstElement(self, call.source))
    elements.push_back({held->address + Sym::unknown() * sizeOf(held->type), held->type});
  for (const Argument &argument : call.arguments)
    if (argument.type->isReferenceType())
      elements.push_back({argument.value, argument.type->getPointeeType()});
  callBackAll(call, elements);
  for (std::size_t k = 0; k < call.arguments.size(); k++) {
    const Argument &argument = call.arguments[k];
    const auto from = pointee(argument),
               to = k + 1 < call.arguments.size() ? pointee(call.arguments[k + 1]) : std::nullopt;
    if (from) {
      const Sym size = sizeOf(from->type);
      const Sym count =
          to ? Sym::apply("div", {distance(to->address.sym, from->address.sym), size}) : Sym::unknown();
      const bool forward = !pointerLike(argument.type.getNonReferenceType(), context_)->reversed;
      touchObject({from->address + (forward ? range(0, count - 1) : Sym::unknown()) * size, from->type},
                  false, call);
      k += to && forward;
    } else if (argument.type->isReferenceType() &&
               !standardName(argument.type->getPointeeType()).starts_with("allocator")) {
      const QualType held = argument.type->getPointeeType();
      touchObject({argument.value, held},
                  !held.isConstQualified() &&
                      (name == "swap" || (isContainer(held) && argument.type->isRValueReferenceType())),
                  call);
    } else if (standardName(argument.type) == "initializer_list" || argument.type->isRecordType()) {
      if (!isPlain(argument.type) && standardName(argument.type) != "initializer_list" &&
          !isOwn(peek(argument.value, context_.VoidPtrTy)))
        readAnything(call.source);
    }
  }
  if (name == "at") std::tie(effects_.external, effects_.mayThrow) = std::pair(true, blame(call.source));
  if (method->getReturnType()->isReferenceType() &&
      context_.hasSameUnqualifiedType(method->getReturnType()->getPointeeType(), type))
    return self.address;
  const auto first = firstElement(self, call.source);
  return resultOf(call, first                 ? first->address.sym + Sym::unknown()
                        : isOwn(self.address) ? heap()
                                              : settled());
}

} // namespace hpdl
