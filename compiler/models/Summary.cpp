// The model of last resort for a library function.
#include "basic/Types.h"
#include "effects/Accesses.h"
#include "effects/Variables.h"
#include "models/AlgorithmTable.h"
#include "models/Callbacks.h"
#include "models/Families.h"
#include "models/Objects.h"

using namespace clang;

namespace hpdlc {

/// The call takes a va_list, which may hold whatever was passed to the variadic functions that led to it.
static void passVariadicArguments(Machine &m, const Call &call) {
  for (const Frame &caller : llvm::drop_begin(m.frames))
    for (const Value &value : llvm::drop_begin(caller.arguments, 1 + caller.function->getNumParams())) {
      touchBytes(m, Access::Read, value, Sym::unknown(), true, call.source);
      if (nameOf(call.callee).contains("scanf"))
        touchBytes(m, Access::Write, value, Sym::unknown(), true, call.source);
    }
}

Value summarise(Machine &m, const Call &call) {
  const FunctionDecl *callee = call.callee;
  const std::string name = callee->getNameAsString();
  // Only what surrounds this call knows what it is for.
  if (m.systemCall && !callee->hasAttr<ConstAttr>()) m.tooComplex = true;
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
      m.obstacle(Obstacle::Opaque, call.source, {Reason::Unfollowed, name});
      return resultOf(m, call, Sym::unknownPointer());
    }
  // It may keep pointers from earlier calls, which only closing the data allows for.
  if (outside && !harmless) m.log.addNeedForClosedData(call.source);
  if (outside && !harmless) m.log.addExternal();
  if (library == "std" && (name.starts_with("sto") || name == "rethrow_exception"))
    m.log.addLibraryThrow(m.blame(call.source));

  std::optional<Sym> into;
  std::vector<Area> elements;
  auto pass = [&](const Argument &argument, QualType type, bool writes) {
    if (isOwn(argument.value) && !isPlain(type) && !isContainer(type) &&
        m.store.holdsPointers(argument.value.sym.base())) {
      // A view of the iteration's own, over memory that may be shared.
      std::vector<Value> pointers;
      for (const auto &[cell, entry] : m.state.entries)
        if (cell.base == argument.value.sym.base() && entry.value.sym.base() != 0 && !isOwn(entry.value))
          pointers.push_back(entry.value);
      const bool callable = type->getAsCXXRecordDecl() && !isSystem(type->getAsCXXRecordDecl());
      if (!callable && !pointerLike(type, m.context) &&
          llvm::any_of(pointers, [](const Value &one) { return one.sym.base().kind() != Sym::Settled; }))
        m.obstacle(Obstacle::Opaque, call.source, {Reason::UnknownUseOfView, name, type.getAsString()});
    }
    if (!pointerLike(type, m.context)) touchObject(m, {argument.value, type}, writes, call);
  };
  if (call.object) {
    const auto *method = cast<CXXMethodDecl>(callee);
    pass(*call.object, call.object->type, !method->isConst());
    if (isOwn(call.object->value) && !method->isConst())
      m.store.forget({call.object->value.sym}, sizeOf(m, call.object->type));
    into = isPlain(call.object->type) || isOwn(call.object->value) ? call.object->value.sym : settled();
  }
  const std::size_t inputs = library == "std" && !call.object ? inputsOfAlgorithm(name) : 0;
  const bool searches = library == "std" && !call.object &&
                        findAlgorithm(name, 2).equals({IteratorRole::Input, IteratorRole::End});
  for (const auto &[position, argument] : llvm::enumerate(call.arguments)) {
    if (isArgumentList(argument.type)) passVariadicArguments(m, call);
    if (auto element = pointee(m, argument)) {
      if (element->address.sym == 0) continue;
      const bool writes = !element->type.isConstQualified() && !harmless && !searches && position >= inputs;
      const bool handle =
          element->type->isIncompleteType() ? !element->type->isVoidType() : !isSelfContained(element->type);
      const Sym anywhere = Sym::unknown(element->address.sym);
      const Area any{element->address + anywhere * sizeOf(m, element->type),
                     element->type->isVoidType() ? QualType(m.context.CharTy) : element->type};
      const Sym base = element->address.sym.base();
      const VarDecl *variable = m.names.variableAt(base);
      if (handle && (!isOwn(element->address) || (base != heap() && m.store.holdsPointers(base))))
        m.obstacle(Obstacle::Unseen, call.source, {Reason::OuterHandle, name});
      else if (!handle)
        touchObject(m,
                    variable && !variable->getType()->isArrayType() && isPlain(variable->getType())
                        ? Area{base, variable->getType()}
                        : any,
                    writes, call);
      else if (writes)
        m.store.forget({base}, Sym::unknown());
      if (handle && isView(any.type))
        follow(m, any.address, any.type, writes && assignsThrough(any.type), call);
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
  callBackAll(m, call, elements);
  // An object that is built from pointers may keep them.
  if (isa<CXXConstructorDecl>(callee) && !isPlain(call.object->type) &&
      llvm::any_of(elements, [](const Area &one) {
        return !isOwn(one.address) && one.address.sym.base().kind() != Sym::Settled;
      }))
    m.store.notePointersIn(call.object->value.sym.base());
  const bool returnsObject =
      callee->getReturnType()->isRecordType() && !pointerLike(callee->getReturnType(), m.context);
  return resultOf(m, call, into && !(returnsObject && isOwn(*into)) ? *into : heap());
}

} // namespace hpdlc
