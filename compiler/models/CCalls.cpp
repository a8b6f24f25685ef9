// Applies a row of the table of C functions to a call.
#include "basic/Types.h"
#include "effects/Accesses.h"
#include "effects/Variables.h"
#include "models/CLibrary.h"
#include "models/Callbacks.h"
#include "models/Families.h"

using namespace clang;

namespace hpdlc {

namespace {

const Expr *sourceOf(const Argument &argument, const Call &call) {
  return argument.expression ? argument.expression : call.source;
}

/// A string stays inside the array that holds it. scanf also takes the addresses of numbers.
void touchString(Machine &m, Access::Kind kind, const Argument &argument, const Expr *source) {
  const Value address = argument.value;
  const QualType written = source->IgnoreParenCasts()->getType(), element = argument.type->getPointeeType();
  if (kind == Access::Read && element->isIntegerType() && !element->isCharType()) {
    // A wide string, or the target of %n.
    touchBytes(m, Access::Read, address, Sym::unknown(), true, source);
    if (!element.isConstQualified() && !m.context.hasSameType(element, m.context.WCharTy))
      touch(m, Access::Write, {address, element}, source, true);
  } else if (!element->isCharType() && !element->isVoidType() && !element->isIncompleteType()) {
    touch(m, kind, {address, element}, source, true);
  } else if (written->isArrayType() && !written->isIncompleteType()) {
    touchBytes(m, kind, address + m.range(0, sizeOf(m, written) - 1), 1, true, source);
  } else {
    touchBytes(m, kind, address, Sym::unknown(), true, source);
  }
}

void touchCounted(Machine &m, const Call &call, const CFunction &function, const Use &use,
                  const Value &address, const Expr *source) {
  Sym size = call.arguments[use.size].value.sym;
  if (use.count >= 0) size = size * call.arguments[use.count].value.sym;
  const QualType written = source->IgnoreParenCasts()->getType();
  const QualType held = written->isPointerType() ? written->getPointeeType() : written;
  const bool reads = use.kind == Use::ReadsBytes || use.kind == Use::UpdatesBytes,
             writes = use.kind != Use::ReadsBytes;
  const EffectLog::Mark mark = m.log.mark();
  if (reads) touchBytes(m, Access::Read, address, size, false, source);
  if (writes) touchBytes(m, Access::Write, address, size, use.kind != Use::WritesBytes, source);
  const bool pointers = !held->isVoidType() && !isPlain(held);
  for (Access &access : m.log.accessesSince(mark)) access.cannotTravel = pointers;
  if (pointers && writes && !function.has(CFunction::Clears)) m.store.notePointersIn(address.sym.base());
}

void pass(Machine &m, const Call &call, const CFunction &function, std::size_t position) {
  const Argument &argument = call.arguments[position];
  if (!argument.type->isPointerType() || argument.value.sym == 0) return;
  const Use &use = function.useOf(position);
  const Value address = argument.value;
  const Expr *source = sourceOf(argument, call);
  const QualType element = argument.type->getPointeeType();
  switch (use.kind) {
  case Use::Untouched:
  case Use::PrintsToFile: return;
  case Use::Frees:
  case Use::Closes:
    if (!isOwn(address))
      m.obstacle(Obstacle::Unshareable, call.source, {Reason::ReleasesOuterResource, nameOf(call.callee)});
    return;
  case Use::MovesInFile:
    if (!isOwn(address))
      m.obstacle(Obstacle::HiddenState, call.source, {Reason::MovesInSharedFile, nameOf(call.callee)});
    return;
  case Use::ReadsElement: return touch(m, Access::Read, {address, element}, source, false);
  case Use::WritesElement:
    touch(m, Access::Write, {address, element}, source, false);
    if (element->isPointerType() && isOwn(address))
      m.store.write(address, element, call.arguments[0].value + Sym::unknown());
    return;
  case Use::ComparesElements: {
    const Area any{call.arguments[0].value +
                       m.range(0, call.arguments[1].value.sym - 1) * call.arguments[2].value.sym,
                   m.context.VoidTy};
    callBack(m, argument, {any, any}, call.source);
    return;
  }
  case Use::ReadsString: return touchString(m, Access::Read, argument, source);
  case Use::WritesString: return touchString(m, Access::Write, argument, source);
  case Use::UpdatesArray: {
    touchBytes(m, Access::Read, address, Sym::unknown(), true, source);
    return touchString(m, Access::Write, {address, m.context.VoidPtrTy}, source);
  }
  case Use::ReadsBytes:
  case Use::WritesBytes:
  case Use::MayWriteBytes:
  case Use::UpdatesBytes: return touchCounted(m, call, function, use, address, source);
  }
}

} // namespace

void readString(Machine &m, const Call &call, std::size_t position) {
  const Argument &argument = call.arguments[position];
  if (argument.type->isPointerType() && argument.value.sym != 0)
    touchString(m, Access::Read, argument, sourceOf(argument, call));
}

std::optional<Value> callC(Machine &m, const Call &call) {
  const CFunction *function = findCFunction(*call.callee);
  if (!function) return std::nullopt;
  // Reads come first, so that memmove within a temporary is not taken to have set what it reads.
  for (const bool reading : {true, false})
    for (std::size_t k = 0; k < call.arguments.size(); k++)
      if (const Use::Kind kind = function->useOf(k).kind;
          reading == (kind == Use::ReadsBytes || kind == Use::ReadsString))
        pass(m, call, *function, k);
  const StringRef name = nameOf(call.callee);
  if (function->has(CFunction::External)) m.log.addExternal();
  if (function->has(CFunction::HiddenState))
    m.obstacle(Obstacle::HiddenState, call.source, {Reason::HiddenState, name});
  if (function->has(CFunction::Global))
    m.obstacle(Obstacle::Unshareable, call.source, {Reason::ChangesProcess, name});
  if (function->has(CFunction::Exits)) m.log.addNeedForClosedData(call.source);

  const Value first = call.arguments.empty() ? Value() : call.arguments[0].value;
  const QualType result = call.callee->getReturnType();
  if (function->has(CFunction::ReturnsMagnitude) && result->isIntegerType() && !first.sym.isReal())
    return Sym::apply(Fn::Max, {first.sym, first.sym * -1});
  if (function->has(CFunction::ReturnsFirst) &&
      (result->isPointerType() || function->uses[0].kind == Use::Untouched))
    return first;
  const bool into = !function->has(CFunction::Allocates) && !function->has(CFunction::ReturnsOwnString) &&
                    first.sym.base() != 0;
  return resultOf(m, call, into ? first.sym + Sym::unknown() : heap());
}

} // namespace hpdlc
