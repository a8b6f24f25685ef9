// The model of the C++ library's streams.
#include "basic/Types.h"
#include "effects/Accesses.h"
#include "effects/Variables.h"
#include "models/AlgorithmTable.h"
#include "models/Families.h"
#include "models/Objects.h"

using namespace clang;

namespace hpdlc {

/// Whether a manipulator or a member of a stream changes how later values are printed.
static bool changesFormat(StringRef name) {
  return listed(
      "setprecision setfill setbase setiosflags resetiosflags fixed scientific hexfloat defaultfloat "
      "hex oct dec left right internal boolalpha noboolalpha showpos noshowpos showpoint noshowpoint "
      "showbase noshowbase uppercase nouppercase precision setf unsetf flags fill imbue",
      name);
}

std::optional<Value> callStream(Machine &m, const Call &call) {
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
  if (shared || standardName(declared).contains("fstream")) m.log.addExternal();

  bool formats = changesFormat(name) && !call.arguments.empty();
  for (const Argument &argument : llvm::drop_begin(call.arguments, call.object ? 0 : 1)) {
    if (argument.value.sym.kind() == Sym::Function) {
      const auto *manipulator = static_cast<const FunctionDecl *>(argument.value.sym.key());
      if (!isSystem(manipulator)) invoke(m, {manipulator, std::nullopt, {*stream}, call.source});
      formats |= changesFormat(nameOf(manipulator));
    } else if (argument.type->isReferenceType()) {
      const QualType held = argument.type->getPointeeType();
      touchObject(m, {argument.value, held}, !held.isConstQualified(), call);
    } else if (argument.type->isPointerType() && argument.type->getPointeeType()->isAnyCharacterType()) {
      const bool counted = (name == "write" || name == "read") && call.arguments.size() == 2;
      touchBytes(m, argument.type->getPointeeType().isConstQualified() ? Access::Read : Access::Write,
                 argument.value,
                 counted ? call.arguments[1].value.sym * sizeOf(m, argument.type->getPointeeType())
                         : Sym::unknown(),
                 true, call.source);
    }
    if (const QualType given = argument.type.getNonReferenceType(); isView(given) && !isContainer(given))
      follow(m, argument.value, given, op == OO_GreaterGreater, call);
    const StringRef manipulator = standardName(argument.type);
    formats |= manipulator.starts_with("_Set") && manipulator != "_Setw";
  }
  const auto *method = dyn_cast<CXXMethodDecl>(call.callee);
  const bool prints = op == OO_LessLess || name == "put" || name == "write" || name == "flush" ||
                      name == "width" || changesFormat(name);
  if (shared && !(method && method->isConst())) {
    const Sym address = stream->value.sym;
    if (inMemory || name == "open" || name == "close")
      m.obstacle(Obstacle::Unshareable, call.source, Reason::ChangesOuterStream, address);
    else if (!prints)
      m.obstacle(Obstacle::HiddenState, call.source, Reason::ReadsSharedStream, address);
    else if (formats)
      m.obstacle(Obstacle::Unshareable, call.source, Reason::ChangesFormat, address);
  }
  return call.callee->getReturnType()->isReferenceType() ? stream->value : resultOf(m, call, heap());
}

} // namespace hpdlc
