// The model of the C++ library's streams.
#include "basic/Types.h"
#include "effects/Accesses.h"
#include "effects/Prefixes.h"
#include "effects/Variables.h"
#include "models/Families.h"
#include "models/NameList.h"
#include "models/Objects.h"

using namespace clang;

namespace hpdlc {

namespace {

/// What a call, or a manipulator that it is given, does to the stream.
enum class Action { Looks, Flushes, Prints, SetsWidth, Reads, SetsFormat, Changes };

Action actionOf(StringRef name) {
  static constexpr std::pair<StringRef, Action> actions[] = {
      {"flush endl ends put write", Action::Flushes},
      {"operator<<", Action::Prints},
      {"width _Setw", Action::SetsWidth},
      {"operator>> get getline read readsome ignore peek unget putback seekg tellg sync ws", Action::Reads},
      {"_Setprecision _Setfill _Setbase _Setiosflags _Resetiosflags fixed scientific hexfloat "
       "defaultfloat hex oct dec left right internal boolalpha noboolalpha showpos noshowpos "
       "showpoint noshowpoint showbase noshowbase uppercase nouppercase precision setf unsetf flags "
       "fill imbue copyfmt unitbuf nounitbuf skipws noskipws",
       Action::SetsFormat},
  };
  for (const auto &[names, action] : actions)
    if (listed(names, name)) return action;
  return Action::Changes;
}

/// What the first link of a chain such as `out << a << b` says the stream is. Null for a later link.
QualType declaredType(const Argument &stream) {
  const Expr *named = stream.expression ? stream.expression->IgnoreParenImpCasts() : nullptr;
  if (const auto *link = dyn_cast_or_null<CXXOperatorCallExpr>(named);
      link && link->getOperator() == OO_LessLess)
    return {};
  const QualType type = named ? named->getType() : stream.type.getNonReferenceType();
  return type->isPointerType() ? type->getPointeeType() : type;
}

bool isOnFile(QualType stream) {
  return listed("basic_fstream basic_ifstream basic_ofstream", standardName(stream));
}

bool isInMemory(QualType stream) {
  return listed("basic_stringstream basic_istringstream basic_ostringstream", standardName(stream));
}

/// As std::cout is.
bool isStandardStream(Machine &m, Sym address) {
  const VarDecl *variable = m.names.variableAt(address.base());
  return variable && variable->isInStdNamespace();
}

/// Whether the stream may be on a buffer that reads the program's arrays.
bool mayHaveAnyBuffer(Machine &m, QualType declared, Sym address) {
  return !declared.isNull() && !isInMemory(declared) && !isOnFile(declared) && !isStandardStream(m, address);
}

/// Returns what the argument adds to the action of `<<` or `>>`, if it is a manipulator.
std::optional<Action> passArgument(Machine &m, const Call &call, const Argument &stream,
                                   const Argument &argument) {
  const QualType type = argument.type.getNonReferenceType();
  if (type->isFunctionPointerType()) {
    const auto *manipulator = argument.value.sym.kind() == Sym::Function
                                  ? static_cast<const FunctionDecl *>(argument.value.sym.key())
                                  : nullptr;
    if (manipulator && manipulator->isInStdNamespace()) return actionOf(nameOf(manipulator));
    manipulator ? invoke(m, {manipulator, std::nullopt, {stream}, call.source})
                : unseen(m, call, Reason::CallThroughPointer);
    return Action::Looks;
  }
  if (const Action action = actionOf(standardName(type));
      action == Action::SetsWidth || action == Action::SetsFormat)
    return action;
  if (derivesFromStandard(type, "ios_base")) {
    // It is swapped, or moved from.
    if (!type.isConstQualified() && !isOwn(argument.value))
      m.obstacle(Obstacle::Unshareable, call.source, Reason::ChangesOuterStream, argument.value.sym);
  } else if (argument.type->isReferenceType()) {
    touchObject(m, {argument.value, type}, !type.isConstQualified(), call);
  } else if (type->isPointerType() && type->getPointeeType()->isAnyCharacterType()) {
    const bool counted = listed("write read", nameOf(call.callee)) && call.arguments.size() == 2;
    readingText(m, counted ? Sym(0) : argument.value.sym, [&] {
      touchBytes(m, type->getPointeeType().isConstQualified() ? Access::Read : Access::Write, argument.value,
                 counted ? call.arguments[1].value.sym * sizeOf(m, type->getPointeeType()) : Sym::unknown(),
                 true, call.source);
    });
  } else if (type->isPointerType() && !type->isVoidPointerType() && argument.value.sym != 0 &&
             !(argument.value.sym == heap() && call.callee->getOverloadedOperator() != OO_None)) {
    // Another stream, or a buffer whose members are virtual.
    unseen(m, call, Reason::StreamBuffer);
  }
  if (isView(type) && !isContainer(type))
    follow(m, argument.value, type, call.callee->getOverloadedOperator() == OO_GreaterGreater, call);
  return std::nullopt;
}

bool isNarrow(const Argument &stream) {
  const QualType character = templateArgument(stream.type.getNonReferenceType(), 0);
  return !character.isNull() && character->isCharType();
}

void actOnOuterStream(Machine &m, const Call &call, const Argument &stream, Action action) {
  const Sym address = stream.value.sym;
  const QualType declared = declaredType(stream);
  const bool narrow = isNarrow(stream);
  if (!declared.isNull() && isInMemory(declared) && action != Action::Looks) action = Action::Changes;
  switch (action) {
  case Action::Looks: return;
  case Action::Reads:
    if (nameOf(call.callee) == "seekg") m.log.addRestart();
    return m.obstacle(Obstacle::HiddenState, call.source, Reason::ReadsSharedStream, address);
  case Action::SetsFormat:
    return m.obstacle(Obstacle::Unshareable, call.source, Reason::ChangesFormat, address);
  case Action::Changes:
    return m.obstacle(Obstacle::Unshareable, call.source, Reason::ChangesOuterStream, address);
  case Action::SetsWidth:
    m.state.dirty.insert({widthOf(address.base()), nullptr});
    if (nameOf(call.callee) != "width") break;
    // This member gets a virtual base of the stream, from which the runtime could not find the stream.
    if (!isStandardStream(m, address))
      return m.obstacle(Obstacle::Unshareable, call.source, Reason::ChangesFormat, address);
    if (m.state.running()) m.log.add(Printing{address, m.blame(call.source)});
    return;
  case Action::Prints: m.state.dirty.erase({widthOf(address.base()), nullptr}); break;
  case Action::Flushes: break;
  }
  // One file among several is what its type says. Any other stream is looked at before the code runs.
  if (declared.isNull() || (standardName(declared) == "basic_ofstream" && !address.invariant())) return;
  if (narrow && m.state.running())
    m.log.add(Printing{address, m.blame(call.source), mayHaveAnyBuffer(m, declared, address)});
  if (!narrow) m.obstacle(Obstacle::Unshareable, call.source, Reason::ChangesOuterStream, address);
}

} // namespace

std::optional<Value> callStream(Machine &m, const Call &call) {
  const auto *method = dyn_cast<CXXMethodDecl>(call.callee);
  const Argument *stream = call.object              ? &*call.object
                           : call.arguments.empty() ? nullptr
                                                    : &call.arguments[0];
  if (!stream || !derivesFromStandard(stream->type.getNonReferenceType(), "ios_base") ||
      !(method ? method->getParent()->isInStdNamespace() : call.callee->isInStdNamespace()))
    return std::nullopt;
  // The operators for a temporary stream only call others, which may be the program's.
  if (!method && call.callee->isOverloadedOperator() && stream->type->isRValueReferenceType())
    return std::nullopt;
  const bool outer = !isOwn(stream->value);
  const QualType declared = declaredType(*stream);
  if (outer || (!declared.isNull() && isOnFile(declared))) m.log.addExternal();

  if (nameOf(call.callee) == "exceptions" && !call.arguments.empty())
    m.log.addLibraryThrow(m.blame(call.source));

  Action action = method && method->isConst() ? Action::Looks : actionOf(call.callee->getNameAsString());
  for (const Argument &argument : llvm::drop_begin(call.arguments, call.object ? 0 : 1))
    if (const auto added = passArgument(m, call, *stream, argument); added && action != Action::Reads)
      action = *added;
  if (outer) actOnOuterStream(m, call, *stream, action);
  const bool isChecked =
      m.options.checksStreams && isNarrow(*stream) && (action == Action::Prints || action == Action::Flushes);
  if (outer && !isChecked && mayHaveAnyBuffer(m, declared, stream->value.sym))
    m.log.addNeedForClosedData(call.source);
  const QualType result = call.callee->getReturnType();
  if (result->isReferenceType()) return stream->value;
  return resultOf(m, call, outer && result->isPointerType() ? settled() : heap());
}

} // namespace hpdlc
