// The interpreter's rules for library functions whose bodies it does not run.
#include "analysis/Interpreter.h"
#include "analysis/Library.h"
#include "analysis/Types.h"

using namespace clang;

namespace hpdl {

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
    if (word == "s" && element->isIntegerType() && !element->isCharType()) {
      // A wide string, or the target of %n.
      touchBytes(Access::Read, address, Sym::unknown(), true, source);
      if (!element.isConstQualified() && !context_.hasSameType(element, context_.WCharTy))
        touch(Access::Write, {address, element}, source, true);
    } else if (word != "all" && !element->isCharType() && !element->isVoidType() &&
               !element->isIncompleteType())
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

void Interpreter::passVariadicArguments(const Call &call) {
  for (const Frame &caller : llvm::drop_begin(frames_))
    for (const Value &value : llvm::drop_begin(caller.arguments, 1 + caller.function->getNumParams())) {
      touchBytes(Access::Read, value, Sym::unknown(), true, call.source);
      if (nameOf(call.callee).contains("scanf"))
        touchBytes(Access::Write, value, Sym::unknown(), true, call.source);
    }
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
  const std::size_t inputs = library == "std" && !call.object ? inputsOfAlgorithm(name) : 0;
  const bool searches = library == "std" && !call.object && findAlgorithm(name, 2) == "re";
  for (const auto &[position, argument] : llvm::enumerate(call.arguments)) {
    if (isArgumentList(argument.type)) passVariadicArguments(call);
    if (auto element = pointee(argument)) {
      if (element->address.sym == 0) continue;
      const bool writes = !element->type.isConstQualified() && !harmless && !searches && position >= inputs;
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
      if (handle && isView(any.type)) follow(any.address, any.type, writes && assignsThrough(any.type), call);
      // The result points into an algorithm's output, or else into any of the arrays.
      if (!handle && !outside && !call.object)
        into = !into || (inputs > 0 && position == inputs) ? any.address.sym
               : into->base() == base                      ? *into
                                                           : choice(*into, any.address.sym);
      elements.push_back(any);
    } else if (const QualType type = argument.type.getNonReferenceType();
               argument.type->isReferenceType() && !type->isFunctionType()) {
      pass(argument, type, !type.isConstQualified());
      if (!into) into = argument.value.sym;
    } else if (type->isRecordType()) {
      pass(argument, type, false);
    }
  }
  callBackAll(call, elements);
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
