// The interpreter's rules for library functions whose bodies it does not run.
#include "analysis/Interpreter.h"
#include "analysis/Library.h"
#include "analysis/Types.h"

#include <clang/AST/DeclTemplate.h>

using namespace clang;

namespace hpdl {
namespace {

StringRef nameOf(const FunctionDecl *function) {
  return function->getIdentifier() ? function->getName() : "";
}

bool isOwn(const Value &address) { return address.sym.base().kind() == Sym::Local; }

/// A standard class that keeps its elements elsewhere, and may allocate.
bool isContainer(QualType type) {
  static constexpr StringRef names[] = {"vector", "basic_string", "valarray",      "deque",
                                        "list",   "forward_list", "map",           "multimap",
                                        "set",    "multiset",     "unordered_map", "unordered_set",
                                        "queue",  "stack",        "priority_queue"};
  return llvm::is_contained(names, standardName(type));
}

/// Whether a copy of the object shares nothing with the original.
bool isSelfContained(QualType type) {
  if (type.isNull() || isPlain(type)) return true;
  const bool keyed = standardName(type).ends_with("map") || standardName(type) == "pair";
  return (isContainer(type) || keyed) && isSelfContained(templateArgument(type, 0)) &&
         (!keyed || isSelfContained(templateArgument(type, 1)));
}

} // namespace

void Interpreter::passToLibrary(const Call &call, std::size_t position, StringRef word) {
  const Argument &argument = call.arguments[position];
  if (!argument.type->isPointerType() || word == "." || argument.value.sym == 0) return;
  const Value address = argument.value;
  const Expr *source = argument.expression ? argument.expression : call.source;
  const QualType written = source->IgnoreParenCasts()->getType();
  const QualType element = argument.type->getPointeeType();
  const std::string quoted = "'" + nameOf(call.callee).str() + "'";
  if (word == "free" || word == "close") {
    if (!isOwn(address))
      obstacle(Obstacle::Unshareable, call.source, quoted + " gives back what was made elsewhere");
  } else if (word == "in") {
    if (!isOwn(address))
      obstacle(Obstacle::HiddenState, call.source, quoted + " moves through a file that iterations share");
  } else if (word == "get" || word == "set") {
    touch(word == "get" ? Access::Read : Access::Write, {address, element}, source, false);
    if (word == "set" && element->isPointerType() && isOwn(address))
      poke(address, element, call.arguments[0].value + Sym::unknown());
  } else if (word == "call") {
    const Area any{call.arguments[0].value +
                       range(0, call.arguments[1].value.sym - 1) * call.arguments[2].value.sym,
                   context_.VoidTy};
    callBack(argument, {any, any}, call.source);
  } else if (word == "s" || word == "S" || word == "all") {
    // A string stays inside the array that holds it; scanf also takes the addresses of numbers.
    const Access::Kind kind = word == "s" ? Access::Read : Access::Write;
    if (word == "all") touchBytes(Access::Read, address, Sym::unknown(), true, source);
    if (word != "all" && !element->isCharType() && !element->isVoidType() && !element->isIncompleteType())
      touch(kind, {address, element}, source, true);
    else if (written->isArrayType() && !written->isIncompleteType())
      touchBytes(kind, address + range(0, sizeOf(written) - 1), 1, true, source);
    else
      touchBytes(kind, address, Sym::unknown(), true, source);
  } else if (word != "out") {
    Sym size = call.arguments[word[1] - '0'].value.sym;
    if (word.size() > 2) size = size * call.arguments[word[3] - '0'].value.sym;
    const QualType held = written->isPointerType() ? written->getPointeeType() : written;
    const std::size_t accesses = effects_.accesses.size();
    if (nameOf(call.callee) == "qsort") touchBytes(Access::Read, address, size, false, source);
    touchBytes(word[0] == 'r' ? Access::Read : Access::Write, address, size, word[0] == 'W', source);
    const bool pointers = !held->isVoidType() && !isPlain(held);
    for (Access &access : llvm::drop_begin(effects_.accesses, accesses)) access.cannotTravel = pointers;
    if (pointers && word[0] != 'r' && !nameOf(call.callee).ends_with("memset"))
      holdsPointers_.insert(address.sym.base());
  }
}

Value Interpreter::callLibrary(const Call &call, const LibraryFunction &function) {
  SmallVector<StringRef> words;
  StringRef(function.arguments).split(words, ' ');
  // Reads come first, so that memmove within a temporary is not taken to have set what it reads.
  for (bool reading : {true, false})
    for (std::size_t k = 0; k < call.arguments.size(); k++) {
      const StringRef word = words[std::min(k, words.size() - 1)];
      if (reading == (word[0] == 'r' || word == "s")) passToLibrary(call, k, word);
    }
  const std::string name = nameOf(call.callee).str();
  effects_.external |= function.has(LibraryFunction::External);
  if (function.has(LibraryFunction::HiddenState))
    obstacle(Obstacle::HiddenState, call.source, "each call of '" + name + "' depends on the one before");
  if (function.has(LibraryFunction::Global))
    obstacle(Obstacle::Unshareable, call.source, "'" + name + "' changes the whole process");
  if (function.has(LibraryFunction::Exits) && mode_ == Replicated)
    obstacle(Obstacle::Opaque, call.source, "exit handlers run");

  const Value first = call.arguments.empty() ? Value() : call.arguments[0].value;
  if (name.ends_with("abs") && call.callee->getReturnType()->isIntegerType() && first.sym.name() != "real")
    return Sym::apply("max", {first.sym, first.sym * -1});
  if (name.ends_with("expect") ||
      (function.has(LibraryFunction::First) && call.callee->getReturnType()->isPointerType()))
    return first;
  const bool into = !function.has(LibraryFunction::Allocates) && first.sym.base() != 0 && name != "getenv";
  return resultOf(call, into ? first.sym + Sym::unknown() : heap());
}

bool Interpreter::callTransform(const Call &call) {
  StringRef name = nameOf(call.callee);
  if (!name.consume_front("fftw_") && !name.consume_front("fftwf_") && !name.consume_front("fftwl_"))
    return false;
  const bool ownArrays = name == "execute";
  if (!ownArrays && !(name.starts_with("execute_") && call.arguments.size() == 3)) return false;
  const Sym plan = call.arguments[0].value.sym;
  if (plan.kind() != Sym::Input && plan.kind() != Sym::Load) {
    // The planner, if this code called it, was taken to touch all of its arrays.
    if (plan.base().kind() != Sym::Local) return false;
    for (const Argument &array : llvm::drop_begin(call.arguments))
      touchBytes(Access::Write, array.value, Sym::unknown(), true, call.source);
    return true;
  }
  const Value in = ownArrays ? Sym::apply("fft_source", {plan}) : call.arguments[1].value;
  const Value out = ownArrays ? Sym::apply("fft_target", {plan}) : call.arguments[2].value;
  Access access;
  access.type = "f64";
  record(access, in + Sym::apply("fft_in", {plan}), call.source);
  access.kind = Access::Write;
  record(access, out + Sym::apply("fft_out", {plan}), call.source);
  record(access, in + Sym::apply("fft_spoilt", {plan}), call.source);
  return true;
}

std::optional<Area> Interpreter::pointee(const Argument &argument) {
  const QualType type = argument.type.getNonReferenceType();
  const auto like = pointerLike(type, context_);
  if (!like || like->element->isFunctionType()) return std::nullopt;
  const bool held = argument.type->isReferenceType() || type->isRecordType();
  return Area{held ? peek(argument.value, context_.VoidPtrTy) : argument.value, like->element};
}

void Interpreter::callBack(const Argument &callable, const std::vector<Area> &elements, const Expr *source) {
  const QualType type = callable.type.getNonReferenceType();
  std::vector<const FunctionDecl *> bodies;
  if (const CXXRecordDecl *record = type->getAsCXXRecordDecl()) {
    if (standardName(type) == "function")
      unseen({nullptr, callable, {}, source}, "it calls through a std::function");
    for (const Decl *member : record->decls()) {
      if (const auto *generic = dyn_cast<FunctionTemplateDecl>(member))
        bodies.insert(bodies.end(), generic->spec_begin(), generic->spec_end());
      else if (const auto *method = dyn_cast<CXXMethodDecl>(member))
        bodies.push_back(method);
    }
    std::erase_if(bodies, [](const FunctionDecl *one) {
      return one->getOverloadedOperator() != OO_Call || isSystem(one) || !one->isUsed();
    });
  } else if (type->isFunctionType() || type->isFunctionPointerType()) {
    const Sym target = type->isPointerType() && callable.type->isReferenceType()
                           ? peek(callable.value, type).sym
                           : callable.value.sym;
    if (target.kind() == Sym::Function)
      bodies.push_back(static_cast<const FunctionDecl *>(target.key()));
    else if (target != 0)
      unseen({nullptr, std::nullopt, {}, source}, "it calls through a pointer");
  }
  for (const FunctionDecl *body : bodies) {
    const auto callOnce = [&] {
      Call call{body, std::nullopt, {}, source};
      if (isa<CXXMethodDecl>(body)) call.object = Argument{callable.value, type};
      for (const ParmVarDecl *parameter : body->parameters()) {
        const QualType wanted = parameter->getType();
        // Any element of the right type may be passed, or else a temporary.
        std::optional<Value> value;
        for (const Area &element : elements)
          if (element.type->isVoidType() ||
              context_.hasSameUnqualifiedType(element.type, wanted.getNonReferenceType()))
            value = value ? select(Sym::unknown(), *value, element.address) : element.address;
        const bool byAddress =
            wanted->isReferenceType() || wanted->isRecordType() || (value && elements[0].type->isVoidType());
        if (!value && byAddress)
          value = isSelfContained(wanted.getNonReferenceType()) ? heap() : Sym::unknownPointer();
        call.arguments.push_back({byAddress ? *value
                                  : value   ? peek(*value, wanted)
                                            : anyValue(wanted),
                                  wanted});
      }
      invoke(call);
    };
    const Expr *outer = std::exchange(systemCall_, nullptr);
    repeat([] { return truth(Sym::unknown()); }, callOnce, [] {});
    systemCall_ = outer;
  }
}

std::optional<Value> Interpreter::callAlgorithm(const Call &call) {
  const std::string_view roles =
      call.object || !call.callee->isInStdNamespace() ? "" : findAlgorithm(nameOf(call.callee));
  std::vector<Area> iterators;
  for (const Argument &argument : call.arguments)
    if (auto element = pointee(argument);
        element && isPlain(element->type) &&
        !pointerLike(argument.type.getNonReferenceType(), context_)->reversed)
      iterators.push_back(*element);
  if (roles.empty() || iterators.size() != roles.size()) return std::nullopt;
  const Sym size = sizeOf(iterators[0].type);
  const Sym count =
      Sym::apply("div", {distance(iterators[roles.find('e')].address.sym, iterators[0].address.sym), size});
  const Sym position = range(0, count - 1);
  const StringRef name = nameOf(call.callee);
  const bool fills =
      name == "fill" || name == "iota" || name == "generate" || name == "copy" || name == "transform";
  std::vector<Area> elements;
  for (std::size_t k = 0; k < roles.size(); k++) {
    if (roles[k] == 'e' || roles[k] == '.') continue;
    const Area element{iterators[k].address + position * sizeOf(iterators[k].type), iterators[k].type};
    const bool writes = (roles[k] == 'w' || roles[k] == 'W') && name != "for_each";
    if (!writes || !fills) touch(Access::Read, element, call.source, true);
    if (writes) touch(Access::Write, element, call.source, !fills);
    elements.push_back(element);
  }
  for (const Argument &argument : call.arguments) {
    if (pointee(argument)) continue;
    if (argument.type->isReferenceType() && !argument.type->getPointeeType()->isFunctionType())
      touchObject({argument.value, argument.type->getPointeeType()},
                  !argument.type->getPointeeType().isConstQualified(), call);
    callBack(argument, elements, call.source);
  }
  const Area &last = roles.back() == 'W' ? iterators.back() : iterators[0];
  return resultOf(call,
                  last.address.sym +
                      Sym::apply("max", {0, Sym::apply("min", {Sym::unknown(), count})}) * sizeOf(last.type));
}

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
    } else if (argument.type->isPointerType() && argument.type->getPointeeType()->isCharType()) {
      const bool counted = (name == "write" || name == "read") && call.arguments.size() == 2;
      touchBytes(argument.type->getPointeeType().isConstQualified() ? Access::Read : Access::Write,
                 argument.value, counted ? call.arguments[1].value.sym : Sym::unknown(), true, call.source);
    }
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
    else if (formats && mode_ == Iteration)
      obstacle(Obstacle::Unshareable, call.source,
               "it changes the format of a shared stream; do that before the loop");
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
  if (derivesFromStandard(type, "ios_base") ||
      (type->getAsCXXRecordDecl() && type->getAsCXXRecordDecl()->isLambda()))
    return;
  const auto first =
      depth < 4 && !type->isVoidPointerType() ? firstElement(object, call.source) : std::nullopt;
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
  } else if (!isOwn(object.address) &&
             !(isPlain(templateArgument(type, 0)) && isSelfContained(type) &&
               (!standardName(type).ends_with("map") || isPlain(templateArgument(type, 1))))) {
    record(accessTo(Access::Read, context_.CharTy), Sym::unknownPointer(), call.source);
  }
  if (!writes || !isContainer(type)) return;
  if (!isOwn(object.address)) {
    const auto contents = contiguous(type, context_);
    obstacle(Obstacle::Resize, call.source, call.callee->getNameAsString(), object.address.sym);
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
  if (mode_ != Replicated && !(isOwn(to) && isOwn(from))) return false;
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
  const bool shallow = !isSelfContained(type);
  if (shallow && !looks) {
    // Its elements have constructors of the user's, or point to other memory.
    const CXXRecordDecl *element = templateArgument(type, 0)->getAsCXXRecordDecl();
    if (element && !isSystem(element) && !element->isTriviallyCopyable() && !element->isAggregate())
      obstacle(Obstacle::Opaque, call.source,
               "hpdlc does not follow the elements of '" + type.getAsString() + "'");
    holdsPointers_.insert(heap());
  }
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
      callBack(argument, {}, call.source);
      if (!isPlain(argument.type) && standardName(argument.type) != "initializer_list" &&
          !isOwn(peek(argument.value, context_.VoidPtrTy)))
        record(accessTo(Access::Read, context_.CharTy), Sym::unknownPointer(), call.source);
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

Value Interpreter::summarise(const Call &call) {
  const FunctionDecl *callee = call.callee;
  const std::string name = callee->getNameAsString();
  // Only what surrounds this call knows what it is for.
  if (systemCall_ && !callee->hasAttr<ConstAttr>()) tooComplex_ = true;
  const DeclContext *space = callee->getDeclContext()->getEnclosingNamespaceContext();
  while (!space->isTranslationUnit() &&
         !space->getParent()->getEnclosingNamespaceContext()->isTranslationUnit())
    space = space->getParent()->getEnclosingNamespaceContext();
  const StringRef library = space->isTranslationUnit() ? "" : cast<NamespaceDecl>(space)->getName();
  const std::string qualified = callee->getQualifiedNameAsString();
  const bool outside =
      (library != "std" && library != "__gnu_cxx") || StringRef(qualified).contains("filesystem");
  const bool harmless = callee->hasAttr<ConstAttr>() || callee->hasAttr<PureAttr>();
  for (StringRef word :
       {"thread", "async", "random_device", "call_once", "atomic", "longjmp", "setjmp", "fork"})
    if (StringRef(qualified).contains(word)) {
      obstacle(Obstacle::Opaque, call.source, "hpdlc does not follow '" + name + "'");
      return resultOf(call, Sym::unknownPointer());
    }
  // It may keep pointers from earlier calls, which only closing the data allows for.
  if (outside && !harmless && mode_ == Replicated) return unseen(call, "hpdlc does not know '" + name + "'");
  effects_.external |= outside && !harmless;
  if (library == "std" && (name.starts_with("sto") || name == "rethrow_exception"))
    std::tie(effects_.external, effects_.mayThrow) = std::pair(true, blame(call.source));

  std::optional<Sym> into;
  std::vector<Area> elements;
  auto pass = [&](const Argument &argument, QualType type, bool writes) {
    if (isOwn(argument.value) && !isPlain(type) && !isContainer(type) &&
        holdsPointers_.contains(argument.value.sym.base())) {
      // A view of the iteration's own, over memory that may be shared.
      std::vector<Value> pointers;
      for (const auto &[cell, entry] : state_.entries)
        if (cell.base == argument.value.sym.base() && entry.value.sym.base() != 0 && !isOwn(entry.value))
          pointers.push_back(entry.value);
      const bool callable = type->getAsCXXRecordDecl() && !isSystem(type->getAsCXXRecordDecl());
      if (!callable && !pointerLike(type, context_) &&
          llvm::any_of(pointers, [](const Value &one) { return one.sym.base().kind() != Sym::Settled; }))
        obstacle(Obstacle::Opaque, call.source,
                 "hpdlc does not know what '" + name + "' does with a '" + type.getAsString() + "'");
    }
    if (!pointerLike(type, context_)) touchObject({argument.value, type}, writes, call);
  };
  if (call.object) {
    const auto *method = cast<CXXMethodDecl>(callee);
    pass(*call.object, call.object->type, !method->isConst());
    if (isOwn(call.object->value) && !method->isConst())
      forget({call.object->value.sym}, sizeOf(call.object->type));
    into = isPlain(call.object->type) || isOwn(call.object->value) ? call.object->value.sym : settled();
  }
  for (const Argument &argument : call.arguments) {
    if (auto element = pointee(argument)) {
      if (element->address.sym == 0) continue;
      const bool writes = !element->type.isConstQualified() && !harmless;
      const bool handle =
          element->type->isIncompleteType() ? !element->type->isVoidType() : !isSelfContained(element->type);
      const Sym anywhere = Sym::unknown(element->address.sym);
      const Area any{element->address + anywhere * sizeOf(element->type),
                     element->type->isVoidType() ? QualType(context_.CharTy) : element->type};
      const Sym base = element->address.sym.base();
      const VarDecl *variable = base.kind() == Sym::Variable ? roots_.at(base).variable : nullptr;
      if (handle && (!isOwn(element->address) || (base != heap() && holdsPointers_.contains(base))))
        obstacle(Obstacle::Unseen, call.source, "it hands '" + name + "' a handle that was made elsewhere");
      else if (!handle)
        touchObject(variable && !variable->getType()->isArrayType() && isPlain(variable->getType())
                        ? Area{base, variable->getType()}
                        : any,
                    writes, call);
      else if (writes)
        forget({base}, Sym::unknown());
      if (!into && !handle && !outside) into = any.address.sym;
      elements.push_back(any);
    } else if (const QualType type = argument.type.getNonReferenceType();
               argument.type->isReferenceType() && !type->isFunctionType()) {
      pass(argument, type, !type.isConstQualified());
      if (!into) into = argument.value.sym;
    } else if (type->isRecordType()) {
      pass(argument, type, false);
    }
  }
  for (const Argument &argument : call.arguments) callBack(argument, elements, call.source);
  // An object that is built from pointers may keep them.
  if (isa<CXXConstructorDecl>(callee) && !isPlain(call.object->type) &&
      llvm::any_of(elements, [](const Area &one) {
        return !isOwn(one.address) && one.address.sym.base().kind() != Sym::Settled;
      }))
    holdsPointers_.insert(call.object->value.sym.base());
  const bool returnsObject =
      callee->getReturnType()->isRecordType() && !pointerLike(callee->getReturnType(), context_);
  return resultOf(call, into && !(returnsObject && isOwn(*into)) ? *into : heap());
}

} // namespace hpdl
