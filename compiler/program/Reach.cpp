#include "program/Reach.h"

#include "basic/Types.h"

#include <clang/AST/DeclTemplate.h>

using namespace clang;

namespace hpdlc {
namespace {

/// The children, and what runs with the code though it is written elsewhere. The body of a lambda is not.
llvm::SmallVector<const Stmt *> partsOf(const Stmt &code) {
  if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(&code)) return {argument->getExpr()};
  if (const auto *member = dyn_cast<CXXDefaultInitExpr>(&code)) return {member->getExpr()};
  if (const auto *lambda = dyn_cast<LambdaExpr>(&code))
    return {lambda->capture_init_begin(), lambda->capture_init_end()};
  llvm::SmallVector<const Stmt *> parts;
  for (const Stmt *child : code.children()) parts.push_back(child);
  if (const auto *list = dyn_cast<InitListExpr>(&code)) parts.push_back(list->getArrayFiller());
  return parts;
}

llvm::SmallVector<const Stmt *> codeOf(const FunctionDecl &definition) {
  llvm::SmallVector<const Stmt *> code;
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&definition))
    for (const CXXCtorInitializer *initializer : constructor->inits()) code.push_back(initializer->getInit());
  code.push_back(definition.getBody());
  return code;
}

const ValueDecl *namedBy(const Stmt &code) {
  if (const auto *member = dyn_cast<MemberExpr>(&code)) return member->getMemberDecl();
  const auto *name = dyn_cast<DeclRefExpr>(&code);
  return name && name->isNonOdrUse() != NOUR_Unevaluated ? name->getDecl() : nullptr;
}

/// Null if it is no global.
const VarDecl *globalFor(const ValueDecl *named, Linkage &linkage) {
  if (const auto *binding = dyn_cast_or_null<BindingDecl>(named)) named = binding->getDecomposedDecl();
  const auto *variable = dyn_cast_or_null<VarDecl>(named);
  if (!variable || !variable->hasGlobalStorage()) return nullptr;
  const auto declarations = linkage.declarationsOf(variable);
  for (const Decl *first : declarations) {
    if (const VarDecl *definition = cast<VarDecl>(first)->getDefinition()) return definition;
    for (const VarDecl *other : cast<VarDecl>(first)->redecls())
      if (const VarDecl *tentative = other->getActingDefinition()) return tentative;
  }
  return cast<VarDecl>(declarations.front());
}

class Walk {
public:
  explicit Walk(Linkage &linkage) : linkage_(linkage) {}

  Reach from(const FunctionDecl &root) {
    addFunction(&root, {});
    return finish();
  }

  Reach fromStatics() {
    for (const Program &unit : linkage_.units) addStatics(*unit.context.getTranslationUnitDecl());
    return finish();
  }

private:
  struct Item {
    const Stmt *code = nullptr, *blame = nullptr;
    bool isOwn = true;
  };

  Reach finish() {
    while (!work_.empty()) {
      const Item item = work_.back();
      work_.pop_back();
      visit(item);
    }
    return std::move(reach_);
  }

  void addStatics(const DeclContext &scope) {
    for (const Decl *decl : scope.decls()) {
      if (isInSystemHeader(decl)) continue;
      if (const auto *variable = dyn_cast<VarDecl>(decl); variable && !variable->isTemplated() &&
                                                          variable->getASTContext().getLangOpts().CPlusPlus &&
                                                          !variable->hasConstantInitialization())
        work_.push_back({variable->getInit()});
      if (decl->hasAttr<ConstructorAttr>() || decl->hasAttr<DestructorAttr>())
        addFunction(dyn_cast<FunctionDecl>(decl), {});
      if (isa<NamespaceDecl, LinkageSpecDecl, RecordDecl>(decl)) addStatics(*cast<DeclContext>(decl));
    }
  }

  void addFunction(const FunctionDecl *named, Item by) {
    if (!named) return;
    const FunctionDecl *function = linkage_.definitionOf(named), *definition = function->getDefinition();
    const bool isLibrary = isOfLibrary(function);
    if (isLibrary ? by.isOwn : !definition) reach_.outside.insert({function->getCanonicalDecl(), by.blame});
    // Only through a template can a library name the program's functions.
    if (!definition || (isLibrary && !definition->isTemplateInstantiation() && !definition->isImplicit()) ||
        !entered_.insert(definition).second)
      return;
    if (!isLibrary) reach_.functions.insert({definition, by.blame});
    const Item inside{nullptr, by.blame, !isLibrary};
    const auto parts = codeOf(*definition);
    for (const Stmt *code : llvm::reverse(parts)) work_.push_back({code, by.blame, !isLibrary});
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(definition))
      for (const CXXMethodDecl *method : constructor->getParent()->methods())
        if (method->isVirtual() && !method->isPureVirtual()) addFunction(method, inside);
    if (const auto *destructor = dyn_cast<CXXDestructorDecl>(definition))
      anyMember(*destructor->getParent(), [&](QualType member) {
        addDestructor(member, inside);
        return false;
      });
  }

  void addDestructor(QualType type, Item by) {
    const CXXRecordDecl *record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    if (record && record->hasDefinition() && !record->hasTrivialDestructor())
      addFunction(record->getDestructor(), by);
  }

  void addGlobal(const VarDecl *global, Item by) {
    const bool isLibrary = isOfLibrary(global);
    if ((isLibrary && !by.isOwn) || !reach_.globals.insert({global, by.blame}).second) return;
    if (!isLibrary && !isPlain(global->getType())) work_.push_back({global->getAnyInitializer(), by.blame});
  }

  void addDeclared(const Decl *decl, Item by) {
    if (const auto *cleanup = decl->getAttr<CleanupAttr>()) addFunction(cleanup->getFunctionDecl(), by);
    if (const auto *whole = dyn_cast<DecompositionDecl>(decl))
      for (const BindingDecl *binding : whole->bindings())
        if (const VarDecl *holder = binding->getHoldingVar())
          work_.push_back({holder->getInit(), by.blame, by.isOwn});
  }

  void visit(Item item) {
    const Stmt *code = item.code;
    if (!code) return;
    if (item.isOwn && code->getBeginLoc().isValid()) item.blame = code;
    if (const auto *call = dyn_cast<CallExpr>(code); call && item.isOwn) reach_.calls.push_back(call);
    const ValueDecl *named = namedBy(*code);
    if (const auto *function = dyn_cast_or_null<FunctionDecl>(named); function && !function->isPureVirtual())
      addFunction(function, item);
    if (const VarDecl *global = globalFor(named, linkage_)) addGlobal(global, item);
    if (const auto *made = dyn_cast<CXXConstructExpr>(code)) addFunction(made->getConstructor(), item);
    if (const auto *made = dyn_cast<CXXInheritedCtorInitExpr>(code))
      addFunction(made->getConstructor(), item);
    if (isa<CXXConstructExpr, InitListExpr>(code) && !cast<Expr>(code)->getType().isNull())
      addDestructor(cast<Expr>(code)->getType(), item);
    if (const auto *declarations = dyn_cast<DeclStmt>(code))
      for (const Decl *decl : declarations->decls()) addDeclared(decl, item);
    if (const auto *lambda = dyn_cast<LambdaExpr>(code)) {
      if (!lambda->isGenericLambda()) addFunction(lambda->getCallOperator(), item);
      if (lambda->isGenericLambda())
        for (const FunctionDecl *instance : lambda->getDependentCallOperator()->specializations())
          if (instance->hasBody()) addFunction(instance, item);
    }
    const auto parts = partsOf(*code);
    for (const Stmt *part : llvm::reverse(parts)) work_.push_back({part, item.blame, item.isOwn});
  }

  Linkage &linkage_;
  Reach reach_;
  llvm::DenseSet<const FunctionDecl *> entered_;
  std::vector<Item> work_;
};

class Changes {
public:
  explicit Changes(Linkage &linkage) : linkage_(linkage) {}

  /// With `onlyRead`, nothing is written through the lvalue or the pointer that the code gives.
  void visit(const Stmt *code, bool onlyRead) {
    if (!code) return;
    if (const VarDecl *global = globalFor(namedBy(*code), linkage_); global && !onlyRead)
      found.insert(global);
    const auto *unary = dyn_cast<UnaryOperator>(code);
    const auto *binary = dyn_cast<BinaryOperator>(code);
    if (const auto *cast = dyn_cast<CastExpr>(code)) {
      const QualType type = cast->getType(), target = cast->isGLValue() ? type : type->getPointeeType();
      onlyRead |= cast->getCastKind() == CK_LValueToRValue || (!target.isNull() && target.isConstQualified());
    } else if (!isa<ParenExpr, ArraySubscriptExpr, MemberExpr, ConditionalOperator>(code) &&
               !(unary && (unary->getOpcode() == UO_AddrOf || unary->getOpcode() == UO_Deref)) &&
               !(binary && binary->isAdditiveOp())) {
      onlyRead = false;
    }
    for (const Stmt *part : partsOf(*code)) visit(part, onlyRead);
  }

  void visitInitialisers(const DeclContext &scope) {
    for (const Decl *decl : scope.decls()) {
      if (isInSystemHeader(decl)) continue;
      if (const auto *variable = dyn_cast<VarDecl>(decl); variable && !variable->isTemplated())
        visit(variable->getInit(), false);
      if (isa<NamespaceDecl, LinkageSpecDecl, RecordDecl>(decl)) visitInitialisers(*cast<DeclContext>(decl));
    }
  }

  llvm::DenseSet<const VarDecl *> found;

private:
  Linkage &linkage_;
};

} // namespace

bool isOfLibrary(const Decl *decl) {
  if (isSystem(decl) || isEigen(decl)) return true;
  // pkg-config names folders under /usr/include with -I, so that they are not the system's to the compiler.
  const SourceManager &files = decl->getASTContext().getSourceManager();
  return files.getFilename(files.getExpansionLoc(decl->getLocation())).starts_with("/usr/include/");
}

Reach reachOf(const FunctionDecl &function, Linkage &linkage) { return Walk(linkage).from(function); }

Reach reachOfStatics(Linkage &linkage) { return Walk(linkage).fromStatics(); }

llvm::DenseSet<const VarDecl *> changeableGlobals(Linkage &linkage) {
  Changes changes(linkage);
  for (const Program &unit : linkage.units) {
    changes.visitInitialisers(*unit.context.getTranslationUnitDecl());
    for (const FunctionDecl *function : unit.functions())
      for (const Stmt *code : codeOf(*function)) changes.visit(code, false);
  }
  return std::move(changes.found);
}

} // namespace hpdlc
