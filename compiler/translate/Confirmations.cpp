#include "translate/Confirmations.h"

#include "basic/AnyClang.h"
#include "basic/Types.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringExtras.h>

using namespace clang;

namespace hpdlc {
namespace {

bool asksCompiler(const Source &source, const SourceManager &files) {
  const auto asks = [&](FileID file) {
    if (file.isInvalid() || files.isInSystemHeader(files.getLocForStartOfFile(file))) return false;
    return llvm::any_of(std::array{"__has_builtin", "__has_attribute", "__has_cpp_attribute",
                                   "__has_c_attribute", "__has_feature", "__has_extension", "__GCC_",
                                   "__SIZEOF_FLOAT", "GCC target"},
                        [&](StringRef question) { return files.getBufferData(file).contains(question); });
  };
  return asks(files.getMainFileID()) ||
         llvm::any_of(source.inclusions, [&](const Inclusion &inclusion) { return asks(inclusion.entered); });
}

class Confirmations {
public:
  explicit Confirmations(const ASTContext &context) : context_(context) {}

  /// Those that stand for a number or a built-in type somewhere in the code, and not only in an `#if`.
  void addMacros(const Source &source, const Preprocessor &preprocessor) {
    const SourceManager &files = context_.getSourceManager();
    std::set<StringRef> names;
    for (const Token &token : source.tokens) {
      SourceLocation at = token.getLocation();
      if (!at.isMacroID() || (token.isNot(tok::numeric_constant) && !isTypeWord(token))) continue;
      while (files.isMacroArgExpansion(at)) at = files.getImmediateSpellingLoc(at);
      if (at.isMacroID() && !files.isInSystemMacro(at))
        names.insert(Lexer::getImmediateMacroName(at, files, context_.getLangOpts()));
    }
    for (const StringRef name : names) {
      const MacroInfo *macro = preprocessor.getMacroInfo(preprocessor.getIdentifierInfo(name));
      if (!macro || !macro->isObjectLike() || macro->tokens_empty() || name.starts_with("__")) continue;
      std::string body;
      for (const Token &token : macro->tokens()) body += preprocessor.getSpelling(token) + " ";
      const auto isOfInteger = [&](const Token &token) {
        return token.is(tok::numeric_constant)
                   ? preprocessor.getSpelling(token).find_first_of(".eE") == std::string::npos
                   : token.isOneOf(tok::l_paren, tok::r_paren, tok::plus, tok::minus, tok::star,
                                   tok::lessless);
      };
      if (llvm::all_of(macro->tokens(), isOfInteger)) add("(" + name.str() + ")", "(" + body + ")");
      if (llvm::all_of(macro->tokens(), isTypeWord))
        add("sizeof(" + name.str() + ")", "sizeof(" + body + ")");
    }
  }

  /// Those that the code uses, and that have a name at the end of the file.
  void addDeclarations(const DeclContext &scope, const std::string &prefix) {
    for (const Decl *decl : scope.decls()) {
      if (isSystem(decl) || decl->isImplicit() || decl->isTemplated() || decl->isInvalidDecl() ||
          decl->getAccess() == AS_private || decl->getAccess() == AS_protected ||
          isa<ClassTemplateSpecializationDecl, VarTemplateSpecializationDecl>(decl) || decl->isOutOfLine())
        continue;
      const auto *named = dyn_cast<NamedDecl>(decl);
      const std::string name = named && named->getIdentifier() ? prefix + named->getName().str() : "";
      if (const auto *record = dyn_cast<RecordDecl>(decl)) {
        addRecord(*record, name, prefix);
      } else if (isa<NamespaceDecl, LinkageSpecDecl, EnumDecl>(decl)) {
        const bool qualifies = !name.empty() && context_.getLangOpts().CPlusPlus;
        addDeclarations(*cast<DeclContext>(decl), qualifies ? name + "::" : prefix);
      } else if (!name.empty() && decl->isReferenced()) {
        addValue(*named, name);
      }
    }
  }

  std::string text;

private:
  static bool isTypeWord(const Token &token) {
    return token.isOneOf(tok::kw_char, tok::kw_short, tok::kw_int, tok::kw_long, tok::kw_unsigned,
                         tok::kw_signed, tok::kw_float, tok::kw_double);
  }

  void add(const std::string &expression, const std::string &value) {
    text += (context_.getLangOpts().CPlusPlus ? "static_assert(" : "__extension__ _Static_assert(") +
            expression + " == " + value + ", \"\");\n";
  }

  void addSize(const std::string &name, QualType type) {
    if (type->isObjectType() && !type->isIncompleteType() && !type->isUndeducedType())
      add("sizeof(" + name + ")", std::to_string(context_.getTypeSizeInChars(type).getQuantity()));
  }

  void addRecord(const RecordDecl &record, std::string name, const std::string &prefix) {
    if (!record.isThisDeclarationADefinition()) return;
    if (!name.empty() && context_.getLangOpts().CPlusPlus) addDeclarations(record, name + "::");
    if (!name.empty()) name = (record.isUnion() ? "union " : "struct ") + name;
    if (const TypedefNameDecl *alias = record.getTypedefNameForAnonDecl())
      name = prefix + alias->getName().str();
    if (name.empty() || llvm::none_of(record.fields(), std::mem_fn(&Decl::isReferenced))) return;
    addSize(name, declaredType(&record));
    if (!declaredType(&record)->isStandardLayoutType()) return;
    for (const FieldDecl *field : record.fields())
      if (field->getIdentifier() && field->isReferenced() && !field->isBitField() &&
          field->getAccess() != AS_private && field->getAccess() != AS_protected)
        add("__builtin_offsetof(" + name + ", " + field->getName().str() + ")",
            std::to_string(fieldOffset(field)));
  }

  void addValue(const NamedDecl &decl, const std::string &name) {
    const auto addInteger = [&](const llvm::APSInt &value) {
      add("(unsigned long)" + name, std::to_string(value.extOrTrunc(64).getZExtValue()) + "UL");
    };
    if (const auto *alias = dyn_cast<TypedefNameDecl>(&decl)) addSize(name, alias->getUnderlyingType());
    if (const auto *constant = dyn_cast<EnumConstantDecl>(&decl)) addInteger(constant->getInitVal());
    const auto *variable = dyn_cast<VarDecl>(&decl);
    if (variable) addSize(name, variable->getType());
    if (variable && variable->isUsableInConstantExpressions(context_) && variable->getInit())
      if (const APValue *value = variable->evaluateValue(); value && value->isInt())
        addInteger(value->getInt());
  }

  const ASTContext &context_;
};

} // namespace

std::string confirmationsFor(const Source &source, const ASTContext &context,
                             const Preprocessor &preprocessor) {
  if (!asksCompiler(source, context.getSourceManager())) return "";
  Confirmations confirmations(context);
  confirmations.addMacros(source, preprocessor);
  confirmations.addDeclarations(*context.getTranslationUnitDecl(), "");
  return "#ifdef HPDL_CONFIRMS\n" + confirmations.text + "#endif\n";
}

std::optional<std::string> findDisputed(const Source &source, const ASTContext &context) {
  const SourceManager &files = context.getSourceManager();
  for (const Token &token : source.tokens) {
    SourceLocation at = token.getLocation();
    if (token.isNot(tok::numeric_constant) || !at.isMacroID() ||
        files.isInSystemHeader(files.getExpansionLoc(at)))
      continue;
    while (files.isMacroArgExpansion(at)) at = files.getImmediateSpellingLoc(at);
    // Clang places the answer to such a question at its closing parenthesis.
    if (at.isMacroID() && Lexer::getImmediateMacroName(at, files, context.getLangOpts()) == ")")
      return "a test such as '__has_builtin' outside an #if";
  }
  for (const Type *type : context.getTypes()) {
    const auto *atomic = dyn_cast<AtomicType>(type);
    const auto *enumeration = dyn_cast<EnumType>(type);
    // Clang rounds up the size of the first, and GCC ignores the alignment of the second.
    if (!type->isDependentType() && !type->isIncompleteType() &&
        ((atomic && context.getTypeSize(type) != context.getTypeSize(atomic->getValueType())) ||
         (enumeration && enumeration->getDecl()->hasAttr<AlignedAttr>())))
      return "'" + QualType(type, 0).getAsString() + "'";
  }
  return std::nullopt;
}

} // namespace hpdlc
