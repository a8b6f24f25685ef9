#include "dependence/Hints.h"

#include "basic/Types.h"
#include "dependence/Temporaries.h"

using namespace clang;

namespace hpdlc {

namespace {

/// Source text for an object, valid at the directive.
struct Spelling {
  std::string text;
  QualType type;
  /// The variable that it starts from.
  const VarDecl *variable;
  /// `text` is a pointer to the object.
  bool indirect = false;
};

bool isVisible(const Interpreter &interpreter, const VarDecl &variable) {
  const ASTContext &context = interpreter.program().context;
  const bool global = variable.getDeclContext()->getRedeclContext()->isTranslationUnit();
  if (!interpreter.program().owns(&variable)) return false;
  return variable.isLocalVarDeclOrParm() ||
         (global && interpreter.program().isOnlyOneNamed(&variable, interpreter.function()) &&
          context.getSourceManager().isBeforeInTranslationUnit(variable.getFirstDecl()->getLocation(),
                                                               interpreter.function()->getLocation()));
}

/// The innermost member, of the program's own structs, that holds the byte at this offset.
std::optional<Spelling> memberAt(const Interpreter &interpreter, Spelling object, std::int64_t offset) {
  const RecordDecl *record = object.type->getAsRecordDecl();
  if (!record || isSystem(record)) return object;
  const auto *method = dyn_cast<CXXMethodDecl>(interpreter.function()->getNonClosureContext());
  for (const FieldDecl *field : record->fields()) {
    const std::int64_t start = fieldOffset(field);
    if (field->getType()->isIncompleteType() || offset < start ||
        offset >= start + interpreter.program().context.getTypeSizeInChars(field->getType()).getQuantity())
      continue;
    const bool accessible = field->getAccess() == AS_public || field->getAccess() == AS_none ||
                            (method && method->getParent() == record);
    if (!field->getIdentifier() || !accessible || field->getType()->isReferenceType()) break;
    return memberAt(interpreter,
                    {object.text + (object.indirect ? "->" : ".") + field->getName().str(), field->getType(),
                     object.variable},
                    offset - start);
  }
  return std::nullopt;
}

/// The variable or member that is at this address, or else the array or pointer whose elements are.
std::optional<Spelling> spellingOf(const Interpreter &interpreter, Sym address) {
  const Sym base = address.base();
  std::optional<Spelling> holder;
  if (base.kind() == Sym::Load && base.invariant()) {
    holder = spellingOf(interpreter, base.operands()[0] + base.operands()[1]);
  } else if ((base.kind() == Sym::Variable || base.kind() == Sym::Input) &&
             interpreter.names().isNamed(base)) {
    const Root &root = interpreter.names().rootOf(base);
    const auto *method = dyn_cast<CXXMethodDecl>(interpreter.function()->getNonClosureContext());
    if (root.variable && isVisible(interpreter, *root.variable))
      holder = {root.name, root.variable->getType().getNonReferenceType(), root.variable};
    if (root.name == "this" && method) holder = {"this", method->getThisType(), nullptr};
  }
  if (!holder) return std::nullopt;
  std::int64_t offset = 0;
  for (const Sym::Term &term : address.offset().terms())
    if (term.factors.empty()) offset = term.coefficient;
  if (base.kind() == Sym::Variable) return memberAt(interpreter, *holder, offset);
  const QualType target = holder->type->getPointeeType();
  const bool oneStruct = !target.isNull() && target->isRecordType() && !isPlain(target);
  return oneStruct ? memberAt(interpreter, {holder->text, target, holder->variable, true}, offset) : holder;
}

bool hasElements(QualType type) { return type->isPointerType() || type->isArrayType(); }

std::optional<std::string> sectionOf(const Interpreter &interpreter, const Exposed &exposed) {
  const ASTContext &context = interpreter.program().context;
  const bool resizable = standardName(exposed.type) == "vector" && isPlain(templateArgument(exposed.type, 0));
  if (!exposed.type->isVoidType() && !isPlain(exposed.type) && !resizable) return std::nullopt;
  if (!exposed.expression) {
    const auto whole = spellingOf(interpreter, exposed.address);
    return whole && !whole->indirect ? std::optional(whole->text + (hasElements(whole->type) ? "[:]" : ""))
                                     : std::nullopt;
  }
  const Expr *written = exposed.expression->IgnoreParenImpCasts();
  if (const auto *address = dyn_cast<UnaryOperator>(written);
      address && address->getOpcode() == UO_AddrOf &&
      isa<DeclRefExpr, MemberExpr>(address->getSubExpr()->IgnoreParens()))
    written = address->getSubExpr();
  if (written->HasSideEffects(context, false) || written->getType()->isVoidPointerType()) return std::nullopt;
  std::string text = spell(written, context);
  if (!hasElements(written->getType())) return text;
  return (isa<DeclRefExpr, MemberExpr, ArraySubscriptExpr>(written) ? text : "(" + text + ")") + "[:]";
}

bool isStream(QualType type) {
  const RecordDecl *record = type->getAsRecordDecl();
  return record && (record->getName() == "_IO_FILE" || derivesFromStandard(type, "basic_ostream"));
}

} // namespace

Hint suggestPrivate(const Interpreter &interpreter, const Directive &directive, const Access &write) {
  const auto spelling = spellingOf(interpreter, write.address());
  if (!spelling || spelling->indirect) return {};
  Program &program = interpreter.program();
  const bool used = localScalar(interpreter, write.base)
                        ? program.isLiveAfter(spelling->variable, directive, interpreter.function())
                        : spelling->variable && program.isUsedAfter(spelling->variable, directive);
  return used ? Hint() : Hint("private", {spelling->text});
}

Hint suggestSections(const Interpreter &interpreter, const std::string &clause, const Obstacle &call) {
  if (call.cause.reason == Reason::NoModel || call.cause.reason == Reason::StreamBuffer) return {};
  std::vector<std::string> sections;
  for (const Exposed &exposed : call.exposed) {
    if (isStream(exposed.type)) continue;
    const auto section = sectionOf(interpreter, exposed);
    if (!section) return {};
    if (!llvm::is_contained(sections, *section)) sections.push_back(*section);
  }
  return {clause, sections};
}

Refusal refusalForUnseen(const Interpreter &interpreter, const Obstacle &call) {
  const Hint hint = suggestSections(interpreter, "writes", call);
  const Reason reason = call.cause.reason == Reason::NoModel ? Reason::LibraryMayWrite
                        : hint.empty()                       ? Reason::UndescribedCall
                                                             : Reason::MayWriteAnything;
  return {{reason, call.cause.text()}, call.source, nullptr, hint};
}

} // namespace hpdlc
