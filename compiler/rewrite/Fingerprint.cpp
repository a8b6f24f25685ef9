// Computes from Clang's types what <hpdl/fingerprint.hpp> computes from the real compiler's. If the two ever
// differ, no case of a dispatch matches and the code runs serially.
#include "rewrite/Dispatch.h"
#include "rewrite/Edits.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace hpdlc {
namespace {

using namespace clang;

enum Code : uint64_t { Const = 1, Volatile, Pointer = 4, LValue, RValue, Array, Function, Value, List, Name };

uint64_t mix(uint64_t hash, uint64_t value) {
  hash = (hash * 31 + value) * 0x9e3779b97f4a7c15U;
  return hash ^ (hash >> 29);
}

uint64_t mixText(uint64_t hash, StringRef text) {
  for (const unsigned char character : text) hash = mix(hash, character);
  return hash;
}

struct Arguments {
  std::vector<std::string> names;
  std::vector<TemplateArgument> values;
};

void addParameters(const TemplateParameterList &parameters, ArrayRef<TemplateArgument> values,
                   Arguments &all) {
  for (const auto [parameter, value] : llvm::zip(parameters, values)) {
    const auto *constant = dyn_cast<NonTypeTemplateParmDecl>(parameter);
    const bool usable =
        constant ? constant->getType()->isIntegralOrEnumerationType() : isa<TemplateTypeParmDecl>(parameter);
    if (!usable || parameter->isImplicit() || !parameter->getIdentifier()) continue;
    const std::string name = parameter->getNameAsString();
    all.names.push_back((constant ? "HPDL_VALUE(" + name + ")" : name) +
                        (parameter->isParameterPack() ? "..." : ""));
    all.values.push_back(value);
  }
}

/// The types that `auto` stands for have no names, but the parameters do.
void addAutoParameters(const FunctionDecl &pattern, const FunctionDecl &instance, Arguments &all) {
  for (const ParmVarDecl *parameter : pattern.parameters()) {
    if (!parameter->getIdentifier()) continue;
    all.names.push_back("decltype(" + parameter->getNameAsString() +
                        (parameter->isParameterPack() ? ")..." : ")"));
    for (const ParmVarDecl *actual : instance.parameters())
      if (actual->getName() == parameter->getName()) all.values.emplace_back(actual->getType());
  }
}

/// The template parameters that code in `scope` can name, with their values, innermost first.
Arguments argumentsIn(const DeclContext *scope) {
  Arguments all;
  // A member that is defined outside its class template has its own names for the class's parameters.
  std::vector<const TemplateParameterList *> renamed;
  const auto noteRenamed = [&](const auto &pattern) {
    if (!renamed.empty()) return;
    for (unsigned i = 0; i < pattern.getNumTemplateParameterLists(); i++)
      if (pattern.getTemplateParameterList(i)->size() > 0)
        renamed.push_back(pattern.getTemplateParameterList(i));
  };
  while (scope) {
    const DeclContext *outer = scope->getParent();
    if (const auto *function = dyn_cast<FunctionDecl>(scope)) {
      const FunctionDecl *pattern = function->getTemplateInstantiationPattern();
      const FunctionTemplateDecl *generic = pattern ? pattern->getDescribedFunctionTemplate() : nullptr;
      if (generic && function->getTemplateSpecializationArgs()) {
        const TemplateParameterList &parameters = *generic->getTemplateParameters();
        addParameters(parameters, function->getTemplateSpecializationArgs()->asArray(), all);
        if (llvm::any_of(parameters, [](const NamedDecl *parameter) { return parameter->isImplicit(); }))
          addAutoParameters(*pattern, *function, all);
      }
      if (pattern) noteRenamed(*pattern);
      if (pattern && pattern->getFriendObjectKind()) outer = function->getLexicalParent();
    } else if (const auto *record = dyn_cast<CXXRecordDecl>(scope);
               record && record->getTemplateInstantiationPattern()) {
      const CXXRecordDecl *pattern = record->getTemplateInstantiationPattern();
      const TemplateParameterList *parameters = pattern->getDescribedTemplateParams();
      if (const auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(record); instance && parameters) {
        if (!renamed.empty()) {
          parameters = renamed.back();
          renamed.pop_back();
        }
        addParameters(*parameters, instance->getTemplateInstantiationArgs().asArray(), all);
      }
      noteRenamed(*pattern);
    }
    scope = outer;
  }
  return all;
}

std::vector<TemplateArgument> flattened(ArrayRef<TemplateArgument> arguments) {
  std::vector<TemplateArgument> flat;
  for (const TemplateArgument &argument : arguments)
    llvm::append_range(flat,
                       argument.getKind() == TemplateArgument::Pack ? argument.pack_elements() : argument);
  return flat;
}

/// The header can take apart a specialization with only types, or with at most one type and then integers.
bool canTakeApart(ArrayRef<TemplateArgument> arguments, const ASTContext &context) {
  const auto isType = [](const TemplateArgument &argument) {
    return argument.getKind() == TemplateArgument::Type;
  };
  if (llvm::all_of(arguments, isType)) return true;
  const auto allAre = [&](QualType type) {
    return llvm::all_of(arguments.drop_front(isType(arguments[0])), [&](const TemplateArgument &argument) {
      return argument.getKind() == TemplateArgument::Integral &&
             context.hasSameType(argument.getIntegralType(), type);
    });
  };
  return allAre(context.IntTy) || allAre(context.UnsignedIntTy) || allAre(context.UnsignedLongTy);
}

struct Hasher {
  ASTContext &context;
  bool withInlineNamespaces;
  /// Gives the tag of a lambda.
  std::function<uint64_t(const CXXRecordDecl &, const Arguments &)> tag;

  uint64_t list(ArrayRef<TemplateArgument> arguments) const {
    uint64_t hash = List;
    for (const TemplateArgument &argument : flattened(arguments)) {
      if (argument.getKind() == TemplateArgument::Type) hash = mix(hash, type(argument.getAsType()));
      if (argument.getKind() == TemplateArgument::Integral)
        hash = mix(hash, mix(Value, argument.getAsIntegral().extOrTrunc(64).getZExtValue()));
    }
    return hash;
  }

  /// Of the identifiers in the qualified name, from the innermost function or unnamed scope on.
  uint64_t name(const DeclContext *scope) const {
    if (scope->isTranslationUnit() || scope->isFunctionOrMethod()) return Name;
    const auto *named = dyn_cast<NamedDecl>(scope);
    if (const auto *tagged = dyn_cast<TagDecl>(scope); tagged && tagged->getTypedefNameForAnonDecl())
      named = tagged->getTypedefNameForAnonDecl();
    if (!named || (scope->isInlineNamespace() && !withInlineNamespaces)) return name(scope->getParent());
    return named->getIdentifier() ? mixText(name(scope->getParent()), named->getName()) : Name;
  }

  uint64_t record(const TagDecl &declaration) const {
    const auto *closure = dyn_cast<CXXRecordDecl>(&declaration);
    if (closure && closure->isLambda() &&
        !context.getSourceManager().isInSystemHeader(closure->getLocation())) {
      const Arguments outer = argumentsIn(closure->getParent());
      return mix(tag(*closure, outer), list(outer.values));
    }
    const auto *instance = dyn_cast<ClassTemplateSpecializationDecl>(&declaration);
    if (!instance || !canTakeApart(flattened(instance->getTemplateArgs().asArray()), context))
      return name(&declaration);
    return mix(name(&declaration), list(instance->getTemplateArgs().asArray()));
  }

  uint64_t type(QualType whole) const {
    Qualifiers qualifiers;
    const QualType bare = context.getUnqualifiedArrayType(whole.getCanonicalType(), qualifiers);
    if (qualifiers.hasConst() || qualifiers.hasVolatile())
      return mix(qualifiers.hasConst() * Const + qualifiers.hasVolatile() * Volatile, type(bare));
    if (bare->isPointerType()) return mix(Pointer, type(bare->getPointeeType()));
    if (bare->isReferenceType())
      return mix(bare->isLValueReferenceType() ? LValue : RValue, type(bare->getPointeeType()));
    if (const ConstantArrayType *array = context.getAsConstantArrayType(bare))
      return mix(mix(Array, array->getZExtSize()), type(array->getElementType()));
    if (const ArrayType *array = context.getAsArrayType(bare))
      return mix(Array, type(array->getElementType()));
    if (const auto *function = bare->getAs<FunctionProtoType>()) {
      std::vector<TemplateArgument> parts = {function->getReturnType()};
      llvm::append_range(parts, function->param_types());
      return mix(Function, list(parts));
    }
    if (const TagDecl *declaration = bare->getAsTagDecl()) return record(*declaration);
    return mixText(Name, bare.getAsString(context.getPrintingPolicy()));
  }
};

} // namespace

Fingerprint Fingerprints::of(const FunctionDecl &function) {
  ASTContext &context = function.getASTContext();
  const SourceManager &files = context.getSourceManager();
  // A tag depends only on where the lambda is written, because other files may tag the same lambda of a
  // header.
  const auto tag = [&](const CXXRecordDecl &closure, const Arguments &outer) {
    const SourceLocation start = closure.getLocation(), place = files.getExpansionLoc(start);
    uint64_t number = mixText(Name, llvm::sys::path::filename(files.getFilename(place)));
    number = mix(mix(number, files.getFileOffset(place)), files.getFileOffset(files.getSpellingLoc(start)));
    const TokenRange range = edits.rangeOf({start, closure.getLambdaCallOperator()->getEndLoc()});
    if (!llvm::is_contained(tagged, range.first)) {
      tagged.push_back(range.first);
      std::vector<std::string> arguments = {"0x" + llvm::utohexstr(number, true) + "ul"};
      llvm::append_range(arguments, outer.names);
      edits.wrap(range, Edits::Expression, "(true ? ",
                 " : hpdl::Tag<" + llvm::join(arguments, ", ") + ">())");
    }
    return number;
  };
  const Arguments arguments = argumentsIn(&function);
  return {llvm::join(arguments.names, ", "),
          {Hasher{context, true, tag}.list(arguments.values),
           Hasher{context, false, tag}.list(arguments.values)}};
}

} // namespace hpdlc
