#include "effects/Variables.h"

#include "basic/Types.h"
#include "effects/Accesses.h"
#include "effects/Expressions.h"
#include "program/Linkage.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace hpdlc {

using ir::Declaration;

/// The elements of a parameter pack share one name.
static std::string spellingOf(const VarDecl *variable) {
  std::string name = variable->getName().str();
  const auto *owner = dyn_cast<FunctionDecl>(variable->getDeclContext());
  const FunctionDecl *pattern = owner ? owner->getTemplateInstantiationPattern() : nullptr;
  const auto isPack = [&](const ParmVarDecl *one) {
    return one->isParameterPack() && one->getName() == name;
  };
  if (!pattern || !isa<ParmVarDecl>(variable) || llvm::none_of(pattern->parameters(), isPack)) return name;
  const auto *first =
      *llvm::find_if(owner->parameters(), [&](const auto *one) { return one->getName() == name; });
  const unsigned index =
      cast<ParmVarDecl>(variable)->getFunctionScopeIndex() - first->getFunctionScopeIndex();
  return "hpdl::Element<" + std::to_string(index) + ">::of(" + name + "...)";
}

static void learnOuterSizes(Machine &m, QualType type, const std::string &name) {
  if (!type->isVariablyModifiedType()) return;
  if (const VariableArrayType *array = m.context.getAsVariableArrayType(type);
      array && !m.arraySizes.contains(array->getSizeExpr())) {
    // The variables in its declaration may have changed since; sizeof has not.
    const Sym size = Sym::atom(Sym::Input, "bytes", array->getSizeExpr(), 0, false, Sym::ArrayBytes);
    std::string label = name.substr(name.find_first_not_of('*')) + ".bytes";
    m.names.define(size, {{FootprintArgument::Integer, "sizeof(" + name + ")"}, Declaration::Integer, label});
    m.arraySizes[array->getSizeExpr()] = size;
  }
  if (type->isArrayType())
    learnOuterSizes(m, m.context.getAsArrayType(type)->getElementType(), "*" + name);
  else if (type->isPointerType())
    learnOuterSizes(m, type->getPointeeType(), "*" + name);
}

static Root describe(Machine &m, const VarDecl *variable, const Expr *source) {
  Root root{{FootprintArgument::Variable, spellingOf(variable)},
            Declaration::Object,
            variable->getName().str(),
            variable};
  const bool byName = m.frames.size() == 1 && source && !cast<DeclRefExpr>(source)->hasQualifier();
  if (variable->hasGlobalStorage() && variable->getTLSKind() == VarDecl::TLS_None)
    root.declaration = Declaration::Static;
  // A local of a function around this lambda may be spread under that function's own name for it.
  else if (m.program.owns(variable) && m.program.canStaySpread(variable))
    root.declaration = variable->getDeclContext() == m.function() ? Declaration::Stack : Declaration::Pointer;
  if (variable->getType()->isReferenceType() || variable->getType()->isIncompleteType())
    root.declaration = Declaration::Pointer;
  if (root.declaration == Declaration::Pointer)
    root.argument = {FootprintArgument::Pointer, "__builtin_addressof(" + spellingOf(variable) + ")"};
  if (root.declaration == Declaration::Pointer && !m.program.context.getLangOpts().CPlusPlus)
    root.argument.expression = "&" + root.name;

  if (!variable->getIdentifier() || m.frames.front().passed.contains(variable))
    root.declaration.reset();
  else if (variable->isLocalVarDeclOrParm()) {
    if (!byName && !(variable->getDeclContext()->Encloses(m.function()) &&
                     m.program.isOnlyOneNamed(variable, m.function())))
      root.declaration.reset();
  } else if (!byName) {
    const bool hidden =
        variable->isStaticDataMember() &&
        (variable->getAccess() != AS_public || variable->getTemplateSpecializationKind() != TSK_Undeclared);
    const bool visible =
        m.program.owns(variable) && variable->getDeclContext()->getRedeclContext()->isTranslationUnit() &&
        !m.program.context.getLangOpts().CPlusPlus && m.program.isOnlyOneNamed(variable, m.function()) &&
        variable->getPreviousDecl() == nullptr &&
        m.program.context.getSourceManager().isBeforeInTranslationUnit(variable->getLocation(),
                                                                       m.function()->getLocation());
    if (hidden || isa<VarTemplateSpecializationDecl>(variable) ||
        (!visible && root.declaration == Declaration::Pointer))
      root.declaration.reset();
    else if (!visible)
      root.argument.global = variable;
  }
  return root;
}

static Value outerVariable(Machine &m, const VarDecl *named, const Expr *source) {
  // Variables with different names are taken to lie apart.
  const auto hasOtherName = [](const Decl *one) {
    return one->getMostRecentDecl()->hasAttr<AliasAttr>() ||
           one->getMostRecentDecl()->hasAttr<AsmLabelAttr>();
  };
  if (named->hasGlobalStorage() && llvm::any_of(m.program.linkage.declarationsOf(named), hasOtherName))
    m.obstacle(Obstacle::Opaque, source, {Reason::Unfollowed, named->getName()});
  const VarDecl *variable = m.program.linkage.bestDeclaration(named, m.program);
  if (!m.program.owns(variable)) source = nullptr;
  ASTContext &unit = variable->getASTContext();
  const QualType type = variable->getType();
  const VarDecl *definition = nullptr;
  const Expr *init = variable->getAnyInitializer(definition);
  const bool unchanging = neverChanges(type, m.context);

  // Its first use, on whichever rank, runs the initialisers of all such variables in the file.
  if (variable->getTLSKind() == VarDecl::TLS_Dynamic && !variable->isStaticLocal() &&
      (variable->needsDestruction(unit) ||
       (init ? !init->isConstantInitializer(unit, false) : variable->hasExternalStorage())))
    m.obstacle(Obstacle::Opaque, source, {Reason::StaticInitialiser, variable->getName()});

  // Only a `single` ever sets it, so it differs between ranks, and leads to rank 0's own memory.
  if (m.options.onRankZero && type->isPointerType() && m.program.belongsToSingles(variable, true))
    return Sym::atom(Sym::Local, "", variable, 0, true, Sym::RankZero);

  if (unchanging && init && isPlain(type) && !type->isVariablyModifiedType() &&
      forEachScalar(definition->getType(), m.context, Machine::mostScalars, [](auto...) {}) &&
      init->isConstantInitializer(unit, false)) {
    const Sym table = Sym::atom(Sym::Local, "", definition, 0, true, Sym::Constant);
    if (!m.store.isAllocated(table)) {
      const Machine::Snapshot outer = m.snapshot();
      m.state = State();
      m.store.allocate(table, m.context.getTypeSizeInChars(definition->getType()).getQuantity());
      initialise(m, table, definition->getType(), init);
      m.store.freeze(table);
      m.restore(outer);
    }
    return table;
  }

  const Sym address = Sym::atom(Sym::Variable, variable->getName().str(),
                                m.program.linkage.declarationsOf(variable).front(), 0, true);
  const Root &root = m.names.isNamed(address) ? m.names.rootOf(address)
                                              : m.names.define(address, describe(m, variable, source));
  if (!root.declaration && unchanging && isPlain(type)) return settled();
  if (type->isVariablyModifiedType() && root.declaration) learnOuterSizes(m, type, root.name);
  return address;
}

Value addressOf(Machine &m, const ValueDecl *decl, const Expr *source) {
  // The address of a weak symbol is null if nothing defines it.
  if (const auto *function = dyn_cast<FunctionDecl>(decl)) {
    const Sym address = Sym::atom(Sym::Function, "", function, 0, true);
    return function->getMostRecentDecl()->isWeak() && !function->isDefined() ? choice(address, 0) : address;
  }
  if (decl->isWeak() && isa<VarDecl>(decl) && !cast<VarDecl>(decl)->hasDefinition() && !isSystem(decl))
    m.obstacle(Obstacle::Opaque, source, {Reason::Unfollowed, decl->getName()});
  const auto *binding = dyn_cast<BindingDecl>(decl);
  const auto *variable = dyn_cast<VarDecl>(decl);
  if (m.frame().own.contains(decl)) {
    const Value slot = Sym::atom(Sym::Local, "", decl, m.frame().id, true);
    return decl->getType()->isReferenceType() ? peek(m, slot, decl->getType()) : slot;
  }
  const auto *method = dyn_cast<CXXMethodDecl>(m.frame().function);
  if (m.frames.size() > 1 && method && method->getParent()->isLambda()) {
    llvm::DenseMap<const ValueDecl *, FieldDecl *> captures;
    FieldDecl *self = nullptr;
    method->getParent()->getCaptureFields(captures, self);
    if (const FieldDecl *field = captures.lookup(decl)) {
      // A closure that this function made refers to variables that can be named here.
      const Sym closure = m.frame().self.sym;
      const VarDecl *holder = m.names.variableAt(closure);
      const bool madeHere = holder && holder->getDeclContext() == m.function() && holder->getInit() &&
                            isa<LambdaExpr>(holder->getInit()->IgnoreUnlessSpelledInSource());
      if (madeHere && field->getType()->isReferenceType() && variable && !variable->isInitCapture() &&
          m.program.isOnlyOneNamed(variable, m.function()))
        return outerVariable(m, variable, nullptr);
      return member(m, m.frame().self, field);
    }
    // A constant need not be captured.
    if (variable && variable->hasLocalStorage() && !variable->getType()->isReferenceType()) {
      const Value table = outerVariable(m, variable, nullptr);
      return table.sym.kind() == Sym::Local ? table : settled();
    }
  }
  if (binding && m.frame().own.contains(binding->getDecomposedDecl()))
    return evaluate(m, binding->getBinding());
  if (binding && m.frames.size() == 1) {
    const Sym address = Sym::atom(Sym::Input, binding->getName().str(), binding, 0, true);
    m.names.define(address, {{FootprintArgument::Pointer, "__builtin_addressof(" + address.name() + ")"},
                             Declaration::Pointer,
                             address.name()});
    return address;
  }
  if (!variable)
    return isa<EnumConstantDecl, FieldDecl, TemplateParamObjectDecl>(decl) ? settled()
                                                                           : Sym::unknownPointer();
  return outerVariable(m, variable, isa_and_nonnull<DeclRefExpr>(source) ? source : nullptr);
}

Sym loopValue(Machine &m, FootprintArgument::LoopValue which, unsigned depth, QualType type) {
  using Passed = FootprintArgument;
  const std::string name = (which == Passed::First  ? "first"
                            : which == Passed::Step ? "stride"
                                                    : "count") +
                           (depth ? std::to_string(depth) : "");
  const bool object = type->isRecordType(), pointer = type->isPointerType();
  const Sym atom = Sym::atom(object ? Sym::Variable : Sym::Input, name, nullptr, 1, object || pointer);
  const Passed::Kind kind = object ? Passed::Variable : pointer ? Passed::Pointer : Passed::Integer;
  m.names.define(atom, {{kind, "", nullptr, which, depth},
                        object    ? Declaration::Object
                        : pointer ? Declaration::Pointer
                                  : Declaration::Integer,
                        name});
  return atom;
}

void learnSizes(Machine &m, QualType type) {
  if (!type->isVariablyModifiedType() || type->getAs<TypedefType>() || type->getAs<TypeOfExprType>()) return;
  if (type->isPointerType()) return learnSizes(m, type->getPointeeType());
  const ArrayType *array = m.context.getAsArrayType(type);
  if (!array) return;
  learnSizes(m, array->getElementType());
  if (const auto *variable = dyn_cast<VariableArrayType>(array); variable && variable->getSizeExpr())
    m.arraySizes[variable->getSizeExpr()] =
        valueOf(m, variable->getSizeExpr()).sym * sizeOf(m, array->getElementType());
}

Sym sizeOf(Machine &m, QualType type) {
  if (type->isVoidType() || type->isFunctionType()) return 1;
  if (type->isReferenceType()) return m.context.getTypeSizeInChars(m.context.VoidPtrTy).getQuantity();
  if (type->isIncompleteType()) return Sym::unknown();
  if (const VariableArrayType *array = m.context.getAsVariableArrayType(type)) {
    const auto *alias = type->getAs<TypedefType>();
    if (alias && m.frames.size() == 1) learnOuterSizes(m, type, alias->getDecl()->getName().str());
    const auto known = m.arraySizes.find(array->getSizeExpr());
    return known == m.arraySizes.end() ? Sym::unknown() : known->second;
  }
  if (const ConstantArrayType *array = m.context.getAsConstantArrayType(type))
    return sizeOf(m, array->getElementType()) * array->getSExtSize();
  return m.context.getTypeSizeInChars(type).getQuantity();
}

} // namespace hpdlc
