#include "sites/CouplingSignature.h"

#include "basic/Types.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

using namespace clang;

namespace hpdlc {
namespace {

class Layouts {
public:
  explicit Layouts(const ASTContext &context) : context_(context) {}

  /// A pointer comes with what it leads to, but only so far, since records may lead back to themselves.
  std::string of(QualType type, int depth = 0) const {
    constexpr int deepest = 6;
    if (type->isVoidType() || type->isFunctionType() || depth > deepest) return "?";
    if (const QualType target = type->getPointeeType(); !target.isNull())
      return (type->isPointerType() ? "*" : "&") + of(target, depth + 1);
    if (const ArrayType *array = context_.getAsArrayType(type)) {
      const auto *fixed = dyn_cast<ConstantArrayType>(array);
      return "[" + (fixed ? std::to_string(fixed->getZExtSize()) : "") + "]" +
             of(array->getElementType(), depth);
    }
    if (type->isIncompleteType()) return "?";
    const std::string size = std::to_string(context_.getTypeSize(type));
    if (isContainer(type))
      return standardName(type).str() + "<" + of(templateArgument(type, 0), depth + 1) + ">";
    if (scalarTypeOf(type, context_).isComplex()) return "c" + size;
    const RecordDecl *record = type->getAsRecordDecl();
    // A library's own records, such as FILE, only travel as plain bytes.
    if (record && isSystem(record) && !record->isInStdNamespace()) return "r" + size;
    if (record) return "{" + membersOf(*record->getDefinition(), depth) + size + "}";
    // C and C++ give an enumeration different signs.
    return (type->isRealFloatingType()                                 ? "f"
            : type->isBooleanType()                                    ? "b"
            : type->isUnsignedIntegerType() && !type->isEnumeralType() ? "u"
                                                                       : "i") +
           size;
  }

private:
  std::string membersOf(const RecordDecl &record, int depth) const {
    std::string text;
    if (const auto *type = dyn_cast<CXXRecordDecl>(&record))
      for (const CXXBaseSpecifier &base : type->bases()) text += of(base.getType(), depth) + " ";
    for (const FieldDecl *field : record.fields())
      text += std::to_string(context_.getFieldOffset(field)) + ":" +
              of(field->getType(), depth + (field->getType()->isPointerType() ? 2 : 0)) + " ";
    return text;
  }

  const ASTContext &context_;
};

/// Prints parameters by their positions, and constants by their values.
class Anonymous final : public PrinterHelper {
public:
  explicit Anonymous(const ASTContext &context) : context_(context) {}

  bool handledStmt(Stmt *code, raw_ostream &out) override {
    const auto *value = dyn_cast<Expr>(code);
    if (Expr::EvalResult constant; value && value->isPRValue() &&
                                   value->getType()->isIntegralOrEnumerationType() &&
                                   value->EvaluateAsInt(constant, context_)) {
      out << constant.Val.getInt().getExtValue();
      return true;
    }
    // Casts and parentheses are spelled differently in the two languages.
    if (value && value->IgnoreParenCasts() != value) {
      const bool groups = isa<BinaryOperator, ConditionalOperator>(value->IgnoreParenCasts()) &&
                          !isa<ImplicitCastExpr>(value);
      out << (groups ? "(" : "") << spell(value->IgnoreParenCasts(), context_, this) << (groups ? ")" : "");
      return true;
    }
    const auto *name = dyn_cast<DeclRefExpr>(code);
    const auto *parameter = name ? dyn_cast<ParmVarDecl>(name->getDecl()) : nullptr;
    if (parameter) out << "$" << parameter->getFunctionScopeIndex();
    return parameter != nullptr;
  }

private:
  const ASTContext &context_;
};

template <class Print> std::vector<std::string> clausesOf(const Directive &directive, Print print) {
  std::vector<std::string> clauses;
  for (const auto &[word, clause] :
       {std::pair("reads", &directive.reads), std::pair("writes", &directive.writes)})
    for (const Section &section : clause->value_or(std::vector<Section>())) {
      std::string text = std::string(word) + "(" + print(section.base);
      for (const SectionRange &range : section.ranges)
        text += "[" + (range.start ? print(range.start) : "0") + (range.subscript ? "" : ":") +
                (range.length ? print(range.length) : "") + "]";
      clauses.push_back(text + ")");
    }
  return clauses;
}

} // namespace

std::string signatureOf(const Proxy &remote) {
  const ASTContext &context = remote.function->getASTContext();
  Anonymous printer(context);
  std::vector<std::string> parts =
      clausesOf(*remote.directive, [&](const Expr *one) { return spell(one, context, &printer); });
  llvm::sort(parts);
  const Layouts layouts(context);
  parts.push_back(layouts.of(remote.function->getReturnType()));
  for (const ParmVarDecl *parameter : remote.marker->parameters())
    parts.push_back(layouts.of(parameter->getType()));
  return llvm::utohexstr(llvm::xxh3_64bits(llvm::join(parts, ";")));
}

std::string declarationOf(const Proxy &remote) {
  const ASTContext &context = remote.function->getASTContext();
  std::vector<std::string> parameters;
  for (const ParmVarDecl *parameter : remote.marker->parameters()) {
    llvm::raw_string_ostream stream(parameters.emplace_back());
    parameter->getType().print(stream, context.getPrintingPolicy(), parameter->getName());
  }
  std::vector<std::string> words = clausesOf(
      *remote.directive, [&](const Expr *one) { return spell(one->IgnoreParenImpCasts(), context); });
  words.insert(words.begin(), remote.function->getReturnType().getAsString(context.getPrintingPolicy()) +
                                  " " + remote.function->getNameAsString() + "(" +
                                  llvm::join(parameters, ", ") + ")");
  return llvm::join(words, " ");
}

} // namespace hpdlc
