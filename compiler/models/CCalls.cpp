// Applies the row of a C function to a call.
#include "basic/Types.h"
#include "effects/Accesses.h"
#include "effects/Prefixes.h"
#include "effects/Variables.h"
#include "models/CFunction.h"
#include "models/Callbacks.h"
#include "models/Families.h"
#include "program/Linkage.h"

#include <llvm/ADT/StringExtras.h>

using namespace clang;

namespace hpdlc {

namespace {

const Expr *sourceOf(const Argument &argument, const Call &call) {
  return argument.expression ? argument.expression : call.source;
}

/// What the caller's pointer points to, before it became a `void *`.
QualType heldBy(const Expr *source) {
  const QualType written = source->IgnoreParenCasts()->getType();
  return written->isPointerType() ? written->getPointeeType() : written;
}

/// In C, wchar_t is only a name for an integer type.
bool isText(QualType element) {
  for (const auto *name = element->getAs<TypedefType>(); name; name = name->desugar()->getAs<TypedefType>())
    if (name->getDecl()->getName() == "wchar_t") return true;
  return element->isAnyCharacterType() || element->isVoidType();
}

/// Whether a string literal in the code has this conversion of printf's.
bool hasConversion(const Stmt *code, char conversion) {
  if (!code) return false;
  // A library's own variadic function passes its format to no other call of the program's.
  const auto *call = dyn_cast<CallExpr>(code);
  const FunctionDecl *callee = call ? call->getDirectCallee() : nullptr;
  if (callee && callee->isVariadic() && isSystem(callee) && callee->getNumParams() > 0 &&
      call->getNumArgs() >= callee->getNumParams())
    return llvm::any_of(llvm::drop_begin(call->arguments(), callee->getNumParams()),
                        [&](const Expr *argument) { return hasConversion(argument, conversion); });
  const auto *literal = dyn_cast<StringLiteral>(code);
  if (!literal)
    return llvm::any_of(code->children(), [&](const Stmt *part) { return hasConversion(part, conversion); });
  return llvm::any_of(llvm::drop_begin(llvm::split(literal->getBytes(), '%')), [&](StringRef rest) {
    return rest.ltrim("0123456789$#-.*hljztLq").starts_with(conversion);
  });
}

/// The access stays inside the array that the source names, if it names one.
void touchArray(Machine &m, Access::Kind kind, const Value &address, const Expr *source) {
  const Expr *array = source->IgnoreParenCasts();
  const QualType written = array->getType();
  // Old code ends a struct with `char name[1]`, and allocates more.
  if (written->isArrayType() && !written->isIncompleteType() &&
      !array->isFlexibleArrayMemberLike(m.context,
                                        LangOptions::StrictFlexArraysLevelKind::OneZeroOrIncomplete))
    touchBytes(m, kind, address + m.range(0, sizeOf(m, written) - 1), 1, true, source);
  else
    touchBytes(m, kind, address, Sym::unknown(), true, source);
}

void readText(Machine &m, const Value &address, const Expr *source) {
  readingText(m, address.sym, [&] { touchArray(m, Access::Read, address, source); });
}

/// A library does not know where rows end, so only a whole variable bounds what it touches.
void touchAnyPart(Machine &m, Access::Kind kind, const Value &address, const Expr *source) {
  const VarDecl *variable = m.names.variableAt(address.sym.base());
  if (variable && !variable->getType()->isArrayType() && isPlain(variable->getType()))
    return touch(m, kind, {address.sym.base(), variable->getType()}, source, true);
  const QualType held = m.context.getBaseElementType(heldBy(source));
  const QualType element = scalarTypeOf(held, m.context).isNumber() ? held : QualType(m.context.CharTy);
  touch(m, kind, {address + Sym::unknown(address.sym) * sizeOf(m, element), element}, source, true);
  if (kind != Access::Read && isOwn(address)) m.store.forget({address.sym}, Sym::unknown());
}

/// Whether the integer came from a call in this code, or is a constant of the library, such as
/// H5T_NATIVE_DOUBLE.
bool isOwnHandle(Machine &m, Sym value) {
  if (value.is(Fn::Wrap)) return isOwnHandle(m, value.operands()[0]);
  if (value.is(Fn::Select)) return isOwnHandle(m, value.operands()[1]) && isOwnHandle(m, value.operands()[2]);
  const VarDecl *global = value.kind() == Sym::Load ? m.names.variableAt(value.operands()[0]) : nullptr;
  const bool predefined = global && !global->hasDefinition() && global->getName().starts_with("H5") &&
                          global->getName().ends_with("_g");
  return value.is(Sym::Handle) || value.constant().value_or(1) <= 0 || predefined;
}

class Application {
public:
  Application(Machine &m, const Call &call, const CFunction &function)
      : m_(m), call_(call), function_(function) {}

  /// Whether the arguments are such as the row can speak for.
  bool applies() const {
    return function_.result.position < std::max<int>(call_.arguments.size(), 1) &&
           llvm::all_of(
               llvm::enumerate(call_.arguments),
               [&](const auto &entry) {
                 const Argument &argument = entry.value();
                 if (!argument.type->isPointerType() || argument.value.sym == 0) return true;
                 switch (function_.useOf(entry.index()).kind) {
                 // A library may give numbers such as -1 a meaning of their own.
                 case Use::Untouched:
                   return !argument.type->isFunctionPointerType() || isNumber(sourceOf(argument, call_));
                 case Use::Null: return false;
                 case Use::Own: return isOwn(argument.value) && !leadsOutside(argument);
                 case Use::MakesHandle: return isOwn(argument.value);
                 case Use::ReadsArray:
                 case Use::UpdatesArray:
                 case Use::AsDeclared: {
                   const QualType held = heldBy(sourceOf(argument, call_));
                   return held->isVoidType() || isPlain(held);
                 }
                 default: return true;
                 }
               });
  }

  Value run() {
    const EffectLog::Mark mark = m_.log.mark();
    // Reads come first, so that memmove within a temporary is not taken to have set what it reads.
    for (const bool reading : {true, false})
      for (std::size_t k = 0; k < call_.arguments.size(); k++)
        if (const Use::Kind kind = function_.useOf(k).kind;
            reading == (kind == Use::ReadsBytes || kind == Use::ReadsString || kind == Use::Printed))
          pass(k);
    if (function_.has(CFunction::Copies))
      m_.log.markCopy(mark, sourceOf(call_.arguments[1], call_), {{valueAt(1).sym, valueAt(0).sym}});
    if (printsErrno()) m_.log.addNeedForClosedData(call_.source);
    if (function_.has(CFunction::External)) m_.log.addExternal();
    if (function_.has(CFunction::HiddenState)) block(Obstacle::HiddenState, Reason::HiddenState);
    if (function_.has(CFunction::Restarts) && !m_.log.obstaclesSince(mark).empty()) m_.log.addRestart();
    if (function_.has(CFunction::Global)) block(Obstacle::Unshareable, Reason::ChangesProcess);
    if (function_.has(CFunction::NamesErrno) || printsErrno()) m_.log.addUseOfErrno();
    if (function_.has(CFunction::Closed)) m_.log.addNeedForClosedData(call_.source);
    if (function_.has(CFunction::SetsSignOfGamma)) setSignOfGamma();
    return result();
  }

private:
  void block(Obstacle::Kind kind, Reason reason) {
    m_.obstacle(kind, call_.source, {reason, nameOf(call_.callee)});
  }
  const Value &valueAt(int position) const { return call_.arguments[position].value; }

  bool isVariable(Sym address) const {
    const VarDecl *variable = m_.names.variableAt(address);
    return address.base().kind() == Sym::Local || (variable && !variable->getType()->isArrayType());
  }

  static bool isNumber(const Expr *source) { return source->IgnoreParenCasts()->getType()->isIntegerType(); }

  /// For a pointer to the code's own memory.
  bool leadsOutside(const Argument &argument) const {
    const QualType element = argument.type->getPointeeType();
    if (element->isPointerType()) {
      const Value held = peek(m_, argument.value, element);
      return held.sym != 0 && !isOwn(held);
    }
    return !isPlain(element) && m_.store.holdsPointers(argument.value.sym.base());
  }

  /// Whatever the code knew of this memory of its own, and of what a pointer there leads to, is gone.
  void scramble(const Value &address, QualType element) {
    if (!element->isPointerType()) return m_.store.forget({address.sym}, Sym::unknown());
    if (const Sym held = peek(m_, address, element).sym; held != 0) m_.store.forget({held}, Sym::unknown());
    m_.store.write(address, element, heap());
  }

  void setSignOfGamma() {
    for (const NamedDecl *found :
         m_.context.getTranslationUnitDecl()->lookup(&m_.context.Idents.get("signgam")))
      if (const auto *sign = dyn_cast<VarDecl>(found); sign && !m_.program.namesOf(sign).empty())
        store(m_, addressOf(m_, sign, nullptr), sign->getType(), Sym::unknown(), call_.source);
  }

  Value result() {
    const QualType type = call_.callee->getReturnType();
    switch (function_.result.kind) {
    case Result::Number: break;
    case Result::New: return type->isIntegerType() ? Sym::handle() : heap();
    case Result::Private: return heap();
    case Result::Argument: return valueAt(function_.result.position);
    case Result::Into: {
      const Sym array = valueAt(function_.result.position).sym;
      if (array.base() == 0) return Sym::unknownPointer();
      const Sym found = array + Sym::unknown(valueAt(0).sym);
      // The address of a variable is the only one that is known not to be null.
      return truth(found).constant() ? select(Sym::unknown(), found, Sym(0)) : found;
    }
    case Result::Magnitude:
      if (!valueAt(0).sym.isReal()) return Sym::apply(Fn::Max, {valueAt(0).sym, valueAt(0).sym * -1});
    }
    return resultOf(m_, call_, Sym::unknownPointer());
  }

  void touchCounted(const Use &use, const Value &address, const Expr *source) {
    Sym size = valueAt(use.size).sym * (use.count < 0 ? Sym(1) : valueAt(use.count).sym);
    // SIZE_MAX stands for no limit.
    if (size.constant().value_or(0) < 0) size = Sym::unknown();
    const bool writes = use.kind != Use::ReadsBytes && use.kind != Use::MayReadBytes,
               reads = !writes || use.kind == Use::UpdatesBytes;
    const EffectLog::Mark mark = m_.log.mark();
    if (reads) touchBytes(m_, Access::Read, address, size, use.kind == Use::MayReadBytes, source);
    if (writes) touchBytes(m_, Access::Write, address, size, use.kind != Use::WritesBytes, source);
    const bool pointers = !heldBy(source)->isVoidType() && !isPlain(heldBy(source));
    for (Access &access : m_.log.accessesSince(mark))
      access.cannotTravel = pointers || (writes && copiesPointers());
    if (writes && !function_.has(CFunction::Clears) && (pointers || mayCopyPointers(address)))
      m_.store.notePointersIn(address.sym.base());
  }

  /// As `memcpy(bytes, &pointer, 8)` does.
  bool copiesPointers() const {
    if (function_.useOf(1).kind != Use::ReadsBytes) return false;
    const QualType held = heldBy(sourceOf(call_.arguments[1], call_));
    if (!held->isVoidType()) return !isPlain(held);
    const Sym from = valueAt(1).sym.base();
    return from.kind() == Sym::Local && llvm::any_of(m_.state.entries, [&](const auto &entry) {
             return entry.first.base == from && entry.second.value.sym.base() != 0;
           });
  }

  /// Generic code copies objects of any type through `void *` or `char *`.
  bool mayCopyPointers(const Value &target) const {
    if (function_.useOf(1).kind != Use::ReadsBytes) return false;
    const QualType to = heldBy(sourceOf(call_.arguments[0], call_)),
                   from = heldBy(sourceOf(call_.arguments[1], call_));
    const auto mayHold = [&](QualType held) {
      return !isPlain(held) || m_.context.getBaseElementType(held)->isCharType();
    };
    // Text is copied often, and one mark stands for the whole heap.
    return mayHold(to) && mayHold(from) && !(isPlain(to) && isPlain(from) && target.sym.base() == heap());
  }

  bool prints() const {
    const Use::Kind last = function_.uses.back().kind;
    return last == Use::PrintedList || (last == Use::Printed && call_.callee->isVariadic());
  }

  bool printsErrno() const { return prints() && formatMayHave('m'); }

  /// Of printf's conversions, `%n` writes through its argument, and `%m` looks at `errno`. A literal that is
  /// not written in the call may be any of those in the program's functions, and other text may be anything.
  bool formatMayHave(char conversion) const {
    if (const StringLiteral *literal = literalFormat()) return hasConversion(literal, conversion);
    if (!format() || format()->value.sym != settled()) return true;
    return llvm::any_of(m_.program.linkage.units, [&](const Program &unit) {
      return llvm::any_of(unit.functions(), [&](const FunctionDecl *function) {
        return hasConversion(function->getBody(), conversion);
      });
    });
  }

  const Argument *format() const {
    const std::size_t after = call_.callee->getNumParams() - !call_.callee->isVariadic();
    return after - 1 < call_.arguments.size() ? &call_.arguments[after - 1] : nullptr;
  }

  const StringLiteral *literalFormat() const {
    const Expr *text = format() ? format()->expression : nullptr;
    return text ? dyn_cast<StringLiteral>(text->IgnoreParenImpCasts()) : nullptr;
  }

  /// A va_list may hold whatever was passed to the variadic functions that led here.
  void touchList(bool writes, const Expr *source) {
    if (m_.function()->isVariadic() || llvm::any_of(m_.function()->parameters(), [](const ParmVarDecl *one) {
          return isArgumentList(one->getType());
        }))
      touchBytes(m_, writes ? Access::Write : Access::Read, Sym::unknownPointer(), 1, true, source);
    for (const Frame &caller : llvm::drop_begin(m_.frames))
      for (const Value &value : llvm::drop_begin(caller.arguments, 1 + caller.function->getNumParams()))
        touchBytes(m_, writes ? Access::Write : Access::Read, value, Sym::unknown(), true, source);
  }

  void compare(const Argument &callable, const Use &use) {
    const Area any{valueAt(use.size - 1).sym +
                       m_.range(0, valueAt(use.size).sym - 1) * valueAt(use.count).sym,
                   m_.context.VoidTy};
    // bsearch also passes its key.
    const Area key{valueAt(0), m_.context.VoidTy};
    callBack(m_, callable, use.size > 1 ? std::vector{key, any} : std::vector{any}, call_.source);
  }

  void pass(std::size_t position) {
    const Argument &argument = call_.arguments[position];
    const Use &use = function_.useOf(position);
    const Value address = argument.value;
    if (use.kind == Use::Handle && !(argument.type->isPointerType() ? isOwn(address) || address.sym == 0
                                                                    : isOwnHandle(m_, address.sym))) {
      // A call changes only what its first handle stands for.
      useOuterHandle(m_, call_, position == 0 ? &argument : nullptr);
    }
    if (!argument.type->isPointerType() || address.sym == 0) return;
    const Expr *source = sourceOf(argument, call_);
    const QualType element = argument.type->getPointeeType();
    const bool text = isText(element);
    switch (use.kind) {
    case Use::Untouched:
    case Use::Null:
    case Use::Handle:
    case Use::PrintsToFile: return;
    case Use::Frees:
    case Use::Closes:
      if (!isOwn(address)) block(Obstacle::Unshareable, Reason::ReleasesOuterResource);
      return;
    case Use::MovesInFile:
      if (isOwn(address)) return;
      // It may come from fmemopen, and so read an array.
      m_.log.addNeedForClosedData(call_.source);
      // The iteration itself may have opened it.
      if (m_.options.findsUpdates && address.sym.base().kind() == Sym::Unknown)
        return block(Obstacle::Unshareable, Reason::UnfollowedCall);
      return m_.obstacle(Obstacle::HiddenState, call_.source,
                         {Reason::MovesInSharedFile, nameOf(call_.callee)}, address.sym);
    case Use::Own: return scramble(address, element);
    case Use::MakesHandle:
      return m_.store.write(address, element, element->isPointerType() ? heap() : Sym::handle());
    case Use::OwnPath:
      // Iterations that take turns with one file rely on its lock, and on seeing what the others wrote.
      if (m_.options.findsUpdates && !isOwn(address) && !address.sym.has(Sym::Distinct) &&
          !(function_.has(CFunction::ReadsIfModeIsZero) && valueAt(1).sym == 0))
        block(Obstacle::Unshareable, Reason::OpensSharedFile);
      [[fallthrough]];
    case Use::ReadsString: return readText(m_, address, source);
    case Use::UpdatesString: readText(m_, address, source); [[fallthrough]];
    case Use::WritesString:
      return writingText(m_, address.sym, use.kind == Use::WritesString,
                         [&] { touchArray(m_, Access::Write, address, source); });
    case Use::Printed:
      if (m_.context.getBaseElementType(element)->isIntegerType() || text) readText(m_, address, source);
      if (element->isIntegerType() && (!text || element->isSpecificBuiltinType(BuiltinType::SChar)) &&
          !element.isConstQualified() && (!literalFormat() || formatMayHave('n')))
        touch(m_, Access::Write, {address, element}, source, true);
      return;
    case Use::Scanned:
      return text ? touchArray(m_, Access::Write, address, source)
                  : touch(m_, Access::Write, {address, element}, source, true);
    case Use::PrintedList:
      touchList(false, source);
      if (!formatMayHave('n')) return;
      [[fallthrough]];
    case Use::ScannedList: return touchList(true, source);
    case Use::ReadsElement: return touch(m_, Access::Read, {address, element}, source, false);
    case Use::WritesElement:
      if (function_.has(CFunction::MayFail) && !isVariable(address.sym))
        return touch(m_, Access::Write, {address, element}, source, true);
      return element->isVoidType() ? touchAnyPart(m_, Access::Write, address, source)
                                   : touch(m_, Access::Write, {address, element}, source, false);
    case Use::MayWriteElement:
      if (element->isScalarType()) touch(m_, Access::Read, {address, element}, source, false);
      return touch(m_, Access::Write, {address, element}, source, true);
    case Use::EndPointer: return store(m_, address, element, valueAt(0) + Sym::unknown(), source);
    case Use::ComparesElements: return compare(argument, use);
    case Use::ReadsArray:
    case Use::UpdatesArray:
    case Use::AsDeclared:
      touchAnyPart(m_, Access::Read, address, source);
      if (use.kind == Use::UpdatesArray || (use.kind == Use::AsDeclared && !element.isConstQualified()))
        touchAnyPart(m_, Access::Write, address, source);
      return;
    case Use::ReadsBytes:
    case Use::MayReadBytes:
    case Use::WritesBytes:
    case Use::UpdatesBytes: return touchCounted(use, address, source);
    case Use::MayWriteBytes:
      if (!prints()) return touchCounted(use, address, source);
      // snprintf ends its text, if it has any room.
      return writingText(m_, address.sym, valueAt(use.size).sym.constant() > 0,
                         [&] { touchCounted(use, address, source); });
    }
  }

  Machine &m_;
  const Call &call_;
  const CFunction &function_;
};

} // namespace

void useOuterHandle(Machine &m, const Call &call, const Argument *changed) {
  Obstacle obstacle{Obstacle::Unshareable, m.blame(call.source), {Reason::OuterHandle, nameOf(call.callee)}};
  if (changed)
    obstacle.exposed = {{changed->value.sym, changed->type->getPointeeType(), changed->expression}};
  if (m.state.running()) m.log.add(std::move(obstacle));
  // Earlier calls may have given it buffers and callbacks.
  m.log.addNeedForClosedData(call.source);
}

void readString(Machine &m, const Call &call, std::size_t position) {
  const Argument &argument = call.arguments[position];
  if (argument.type->isPointerType() && argument.value.sym != 0)
    readText(m, argument.value, sourceOf(argument, call));
}

std::optional<Value> callC(Machine &m, const Call &call) {
  const CFunction *function = findCFunction(*call.callee);
  if (!function) return std::nullopt;
  Application application(m, call, *function);
  return application.applies() ? std::optional(application.run()) : std::nullopt;
}

} // namespace hpdlc
