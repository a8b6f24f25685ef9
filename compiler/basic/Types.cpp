#include "basic/Types.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/RecordLayout.h>
#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace hpdlc {

bool isPlain(QualType type) {
  if (const ArrayType *array = type->getAsArrayTypeUnsafe()) return isPlain(array->getElementType());
  const RecordDecl *record = type->getAsRecordDecl();
  if (!record) return type->isArithmeticType() || type->isEnumeralType() || type->isVectorType();
  record = record->getDefinition();
  if (!record) return false;
  if (const auto *cxx = dyn_cast<CXXRecordDecl>(record)) {
    // Pairs, tuples and Eigen's matrices of fixed size have an assignment of their own, but are only their
    // members.
    const bool tuple = (isSystem(cxx) || isEigen(cxx)) && cxx->hasTrivialDestructor();
    if (cxx->isDynamicClass() || !(cxx->isTriviallyCopyable() || tuple)) return false;
    for (const CXXBaseSpecifier &base : cxx->bases())
      if (!isPlain(base.getType())) return false;
  }
  return llvm::all_of(record->fields(), [](const FieldDecl *field) { return isPlain(field->getType()); });
}

bool neverChanges(QualType type, const ASTContext &context) {
  const CXXRecordDecl *record = context.getBaseElementType(type)->getAsCXXRecordDecl();
  return type.isConstant(context) && !type->isReferenceType() &&
         !(record && record->hasDefinition() && record->hasMutableFields());
}

bool isAggregate(QualType type) { return type->isRecordType() || type->isArrayType(); }

ScalarType scalarTypeOf(QualType type, const ASTContext &context) {
  using enum ir::Type;
  if (type->isPointerType() || type->isReferenceType() || type->isNullPtrType()) return ScalarType::pointer();
  if (type->isBooleanType()) return Bool;
  if (type->isIntegralOrEnumerationType()) {
    const bool isUnsigned = type->isUnsignedIntegerOrEnumerationType();
    switch (context.getTypeSize(type)) {
    case 8: return isUnsigned ? U8 : I8;
    case 16: return isUnsigned ? U16 : I16;
    case 32: return isUnsigned ? U32 : I32;
    case 64: return isUnsigned ? U64 : I64;
    default: return {};
    }
  }
  const bool complex = type->isAnyComplexType() || standardName(type) == "complex";
  if (complex)
    type = type->isRecordType() ? templateArgument(type, 0) : type->castAs<ComplexType>()->getElementType();
  if (type->isSpecificBuiltinType(BuiltinType::Float)) return complex ? C32 : F32;
  if (type->isSpecificBuiltinType(BuiltinType::Double)) return complex ? C64 : F64;
  if (type->isSpecificBuiltinType(BuiltinType::LongDouble)) return complex ? C80 : F80;
  return {};
}

ScalarType reducedTypeOf(QualType type, std::optional<ir::Rule> rule, const ASTContext &context) {
  if (type->isSpecificBuiltinType(BuiltinType::Int128)) return ir::Type::I128;
  if (type->isSpecificBuiltinType(BuiltinType::UInt128)) return ir::Type::U128;
  if (type->isFloat128Type() && (rule == ir::Rule::Sum || rule == ir::Rule::Product)) return ir::Type::F128;
  return scalarTypeOf(type, context);
}

/// A library's header that `-I` names is not a system header to the compiler. pkg-config names folders under
/// /usr/include so, and clusters keep FFTW anywhere.
static bool isInstalled(const Decl *decl) {
  const SourceManager &sources = decl->getASTContext().getSourceManager();
  const StringRef path = sources.getFilename(sources.getExpansionLoc(decl->getLocation()));
  return path.starts_with("/usr/include/") || path.ends_with("/fftw3.h");
}

bool isInSystemHeader(const Decl *decl) {
  const SourceManager &sources = decl->getASTContext().getSourceManager();
  return decl->getLocation().isInvalid() ||
         sources.isInSystemHeader(sources.getExpansionLoc(decl->getLocation()));
}

bool isSystem(const Decl *decl) {
  if (const auto *function = dyn_cast<FunctionDecl>(decl)) {
    if (const FunctionDecl *definition = function->getDefinition())
      decl = definition;
    else if (function->getBuiltinID() || isInstalled(function->getFirstDecl()))
      return true;
    else
      decl = function->getFirstDecl();
  }
  return isInSystemHeader(decl);
}

bool isEigen(const Decl *decl) {
  const NamespaceDecl *outermost = nullptr;
  for (const DeclContext *scope = decl->getDeclContext(); scope; scope = scope->getParent())
    if (const auto *space = dyn_cast<NamespaceDecl>(scope)) outermost = space;
  return outermost && outermost->getName() == "Eigen";
}

StringRef standardName(QualType type) {
  const RecordDecl *record = type->getAsRecordDecl();
  return record && record->getIdentifier() && record->isInStdNamespace() ? record->getName() : "";
}

QualType templateArgument(QualType type, unsigned position) {
  const auto *instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsRecordDecl());
  if (!instance || position >= instance->getTemplateArgs().size()) return {};
  const TemplateArgument &argument = instance->getTemplateArgs()[position];
  return argument.getKind() == TemplateArgument::Type ? argument.getAsType() : QualType();
}

bool derivesFromStandard(QualType type, StringRef name) {
  if (standardName(type) == name) return true;
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  return record && record->hasDefinition() &&
         llvm::any_of(record->bases(), [&](const CXXBaseSpecifier &base) {
           return derivesFromStandard(base.getType(), name);
         });
}

StringRef nameOf(const FunctionDecl *function) {
  return function->getIdentifier() ? function->getName() : "";
}

bool isContainer(QualType type) {
  static constexpr StringRef names[] = {"vector",
                                        "basic_string",
                                        "valarray",
                                        "deque",
                                        "list",
                                        "forward_list",
                                        "map",
                                        "multimap",
                                        "set",
                                        "multiset",
                                        "unordered_map",
                                        "unordered_set",
                                        "queue",
                                        "stack",
                                        "priority_queue",
                                        "unordered_multimap",
                                        "unordered_multiset"};
  return llvm::is_contained(names, standardName(type));
}

bool anyMember(const CXXRecordDecl &record, llvm::function_ref<bool(QualType)> test) {
  return llvm::any_of(record.bases(), [&](const CXXBaseSpecifier &base) { return test(base.getType()); }) ||
         llvm::any_of(record.fields(), [&](const FieldDecl *field) { return test(field->getType()); });
}

static bool holdsArray(QualType type) {
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition() || isContainer(type)) return type->isArrayType();
  return anyMember(*record, holdsArray);
}

bool isNeverSpread(QualType container, const ASTContext &context) {
  const StringRef name = standardName(container);
  const bool isMap = name.ends_with("map"), inBlocks = name == "deque" || name == "queue" || name == "stack";
  // A node's links, and its padding.
  std::int64_t bytes = 64;
  bool arrays = false;
  for (unsigned k = 0; k < (isMap ? 2 : 1); k++) {
    const QualType part = templateArgument(container, k);
    const bool isKey = k == 0 && (isMap || name.ends_with("set"));
    if (!isPlain(part) && !(isKey && standardName(part) == "basic_string")) return false;
    bytes += context.getTypeSizeInChars(part).getQuantity();
    arrays |= holdsArray(part);
  }
  return !arrays || (!inBlocks && bytes < worthSpreading);
}

bool isSelfContained(QualType type) {
  if (type.isNull() || isPlain(type)) return true;
  const bool keyed = standardName(type).ends_with("map") || standardName(type) == "pair";
  return (isContainer(type) || keyed) && isSelfContained(templateArgument(type, 0)) &&
         (!keyed || isSelfContained(templateArgument(type, 1)));
}

/// Whether any of the types that a pair, a tuple, an optional or a variant is made of passes the test.
/// Nothing for other classes.
static std::optional<bool> anyPart(QualType type, llvm::function_ref<bool(QualType)> test) {
  if (!llvm::is_contained({"pair", "tuple", "optional", "variant"}, standardName(type))) return std::nullopt;
  const auto passes = [&](const TemplateArgument &part) { return test(part.getAsType()); };
  const auto parts =
      cast<ClassTemplateSpecializationDecl>(type->getAsRecordDecl())->getTemplateArgs().asArray();
  return llvm::any_of(parts[0].getKind() == TemplateArgument::Pack ? parts[0].pack_elements() : parts,
                      passes);
}

bool isPath(QualType type) {
  const RecordDecl *record = type->getAsRecordDecl();
  return record && record->getName() == "path" && isSystem(record) &&
         StringRef(record->getQualifiedNameAsString()).starts_with("std::filesystem::");
}

bool isView(QualType type) {
  const RecordDecl *record = type->getAsRecordDecl();
  if (!record || isSelfContained(type) || isPath(type) || derivesFromStandard(type, "ios_base")) return false;
  // The library compares and copies a pointer among these parts, and follows only one to a string.
  const auto refers = [](QualType part) {
    return part->isReferenceType() || isView(part) ||
           (part->isPointerType() && part->getPointeeType()->isAnyCharacterType());
  };
  if (const std::optional<bool> found = anyPart(type, refers)) return *found;
  for (const DeclContext *scope = record; scope; scope = scope->getParent())
    if (scope->isStdNamespace()) return true;
  return false;
}

bool assignsThrough(QualType type) {
  return type->isReferenceType() || anyPart(type, assignsThrough).value_or(false);
}

bool isArgumentList(QualType type) {
  const RecordDecl *record = type->getPointeeOrArrayElementType()->getAsRecordDecl();
  return record && record->getName().starts_with("__va_list");
}

bool isPolymorphicBase(QualType type) {
  const CXXRecordDecl *record = type.isNull() ? nullptr : type->getAsCXXRecordDecl();
  return record && record->hasDefinition() && !record->isEffectivelyFinal() && !isSystem(record) &&
         record->getDestructor() && record->getDestructor()->isVirtual();
}

std::int64_t fieldOffset(const FieldDecl *field) {
  return static_cast<std::int64_t>(field->getASTContext().getFieldOffset(field) / 8);
}

static bool visitScalars(QualType type, const ASTContext &context, std::int64_t offset,
                         const FieldDecl *member, int &budget, const ScalarVisitor &visit) {
  if (const ConstantArrayType *array = context.getAsConstantArrayType(type)) {
    if (array->getZExtSize() > static_cast<std::uint64_t>(budget) || type->isVariablyModifiedType())
      return false;
    const std::int64_t stride = context.getTypeSizeInChars(array->getElementType()).getQuantity();
    for (std::int64_t k = 0; k < array->getSExtSize(); k++)
      if (!visitScalars(array->getElementType(), context, offset + k * stride, member, budget, visit))
        return false;
    return true;
  }
  if (type->isArrayType() || type->isIncompleteType()) return false;
  const RecordDecl *record = type->getAsRecordDecl();
  if (!record) {
    visit(type, offset, member);
    return --budget >= 0;
  }
  if (const auto *cxx = dyn_cast<CXXRecordDecl>(record)) {
    if (cxx->getNumVBases()) return false;
    for (const CXXBaseSpecifier &base : cxx->bases()) {
      const CharUnits at =
          context.getASTRecordLayout(cxx).getBaseClassOffset(base.getType()->getAsCXXRecordDecl());
      if (!visitScalars(base.getType(), context, offset + at.getQuantity(), member, budget, visit))
        return false;
    }
  }
  return !record->isUnion() && llvm::all_of(record->fields(), [&](const FieldDecl *field) {
    return !field->isBitField() &&
           visitScalars(field->getType(), context, offset + fieldOffset(field), field, budget, visit);
  });
}

bool forEachScalar(QualType type, const ASTContext &context, int limit, const ScalarVisitor &visit) {
  return visitScalars(type, context, 0, nullptr, limit, visit);
}

std::optional<Contiguous> contiguous(QualType type, const ASTContext &context) {
  static constexpr StringRef owners[] = {"vector", "basic_string", "basic_string_view", "valarray",
                                         "span",   "unique_ptr",   "shared_ptr",        "initializer_list"};
  if (!llvm::is_contained(owners, standardName(type))) return std::nullopt;
  QualType element = templateArgument(type, 0);
  if (element.isNull() || (element->isBooleanType() && standardName(type) == "vector")) return std::nullopt;
  if (element->isIncompleteArrayType()) element = element->getAsArrayTypeUnsafe()->getElementType();
  std::optional<Contiguous> found;
  forEachScalar(type, context, 8, [&](QualType scalar, std::int64_t offset, const FieldDecl *field) {
    // The program's own allocator or deleter may hold such a pointer too.
    if (!found && scalar->isPointerType() && isSystem(field) &&
        context.hasSameUnqualifiedType(scalar->getPointeeType(), element))
      found = {element, offset};
  });
  return found;
}

std::optional<PointerLike> pointerLike(QualType type, const ASTContext &context) {
  if (type->isPointerType()) return PointerLike{type->getPointeeType(), false};
  if (standardName(type) == "reverse_iterator") {
    auto forward = pointerLike(templateArgument(type, 0), context);
    if (forward) forward->reversed = !forward->reversed;
    return forward;
  }
  const RecordDecl *record = type->getAsRecordDecl();
  if (!record || !record->getIdentifier() || !isSystem(record)) return std::nullopt;
  if (record->getName() != "__normal_iterator" && record->getName() != "__wrap_iter") return std::nullopt;
  return pointerLike(templateArgument(type, 0), context);
}

std::string spell(const Stmt *code, const ASTContext &context, PrinterHelper *helper) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  PrintingPolicy policy = context.getPrintingPolicy();
  policy.SuppressImplicitBase = true;
  code->printPretty(stream, helper, policy, 0, " ");
  return text;
}

std::string excerpt(const Stmt *code, const ASTContext &context) {
  constexpr std::size_t longest = 60;
  std::string text = code ? spell(code, context) : "";
  std::ranges::replace(text, '\n', ' ');
  if (text.size() <= longest) return text;
  std::size_t end = longest - 3;
  while ((text[end] & 0xc0) == 0x80) end--; // Not in the middle of a UTF-8 character.
  return text.substr(0, end) + "...";
}

bool isDefined(StringRef macro, const ASTContext &context) {
  const auto found = context.Idents.find(macro);
  return found != context.Idents.end() && found->second->hasMacroDefinition();
}

bool isFaulty(const Stmt *code) {
  const auto *expression = dyn_cast_or_null<Expr>(code);
  return expression && expression->containsErrors() &&
         (isa<RecoveryExpr, StmtExpr>(expression) || expression->isTypeDependent() ||
          llvm::any_of(expression->children(), isFaulty));
}

} // namespace hpdlc
