// The interpreter's view of variables: whose they are, and how generated code can name them.
#include "analysis/Interpreter.h"
#include "analysis/Types.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace hpdl {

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

Root Interpreter::describe(const VarDecl *variable, const Expr *source) const {
  Root root{
      {Footprint::Argument::Variable, spellingOf(variable)}, "object", variable->getName().str(), variable};
  const bool byName = frames_.size() == 1 && source && !cast<DeclRefExpr>(source)->hasQualifier();
  if (variable->hasGlobalStorage() && variable->getTLSKind() == VarDecl::TLS_None) root.verb = "static";
  // A local of a function around this lambda may be spread under that function's own name for it.
  else if (program_.canStaySpread(variable))
    root.verb = variable->getDeclContext() == function() ? "stack" : "pointer";
  if (variable->getType()->isReferenceType() || variable->getType()->isIncompleteType())
    root.verb = "pointer";
  if (root.verb == "pointer")
    root.argument = {Footprint::Argument::Pointer, "__builtin_addressof(" + spellingOf(variable) + ")"};
  if (root.verb == "pointer" && !context_.getLangOpts().CPlusPlus) root.argument.expression = "&" + root.name;

  if (!variable->getIdentifier() || frames_.front().passed.contains(variable))
    root.verb.clear();
  else if (variable->isLocalVarDeclOrParm()) {
    if (!byName &&
        !(variable->getDeclContext()->Encloses(function()) && program_.isOnlyOneNamed(variable, function())))
      root.verb.clear();
  } else if (!byName) {
    const bool hidden =
        variable->isStaticDataMember() &&
        (variable->getAccess() != AS_public || variable->getTemplateSpecializationKind() != TSK_Undeclared);
    const bool visible = variable->getDeclContext()->getRedeclContext()->isTranslationUnit() &&
                         !context_.getLangOpts().CPlusPlus && program_.isOnlyOneNamed(variable, function()) &&
                         variable->getPreviousDecl() == nullptr &&
                         context_.getSourceManager().isBeforeInTranslationUnit(variable->getLocation(),
                                                                               function()->getLocation());
    if (hidden || isa<VarTemplateSpecializationDecl>(variable) || (!visible && root.verb == "pointer"))
      root.verb.clear();
    else if (!visible)
      root.argument.global = variable;
  }
  return root;
}

Value Interpreter::outerVariable(const VarDecl *variable, const Expr *source) {
  const QualType type = variable->getType();
  const VarDecl *definition = nullptr;
  const Expr *init = variable->getAnyInitializer(definition);
  const bool unchanging = type.isConstant(context_) && !type->isReferenceType() &&
                          !(type->getAsCXXRecordDecl() && type->getAsCXXRecordDecl()->hasMutableFields());

  // Only a `single` ever sets it, so it differs between ranks, and leads to rank 0's own memory.
  if (mode_ == Single && type->isPointerType() && program_.belongsToSingles(variable, true))
    return Sym::atom(Sym::Local, "single", variable, 0, true);

  if (unchanging && init && isPlain(type) && !type->isVariablyModifiedType() &&
      forEachScalar(definition->getType(), context_, mostScalars, [](auto...) {}) &&
      init->isConstantInitializer(context_, false)) {
    const Sym table = Sym::atom(Sym::Local, "constant", definition, 0, true);
    if (localSizes_.emplace(table, context_.getTypeSizeInChars(definition->getType()).getQuantity()).second) {
      const State outer = std::exchange(state_, State());
      const std::size_t accesses = effects_.accesses.size();
      initialise(table, definition->getType(), init);
      for (const auto &[cell, entry] : state_.entries)
        if (cell.base == table && (entry.value.sym.invariant() || entry.value.sym.name() == "real"))
          constants_.emplace(cell, entry);
      effects_.accesses.resize(accesses);
      state_ = outer;
    }
    return table;
  }

  const Sym address =
      Sym::atom(Sym::Variable, variable->getName().str(), variable->getCanonicalDecl(), 0, true);
  const auto known = roots_.find(address);
  if (known == roots_.end() || known->second.verb.empty()) roots_[address] = describe(variable, source);
  if (roots_[address].verb.empty() && unchanging && isPlain(type)) return settled();
  if (type->isVariablyModifiedType() && !roots_[address].verb.empty())
    learnOuterSizes(type, roots_[address].name);
  return address;
}

Value Interpreter::addressOf(const ValueDecl *decl, const Expr *source) {
  if (const auto *function = dyn_cast<FunctionDecl>(decl))
    return Sym::atom(Sym::Function, "", function, 0, true);
  const auto *binding = dyn_cast<BindingDecl>(decl);
  const auto *variable = dyn_cast<VarDecl>(decl);
  if (frame().own.contains(decl)) {
    const Value slot = Sym::atom(Sym::Local, "", decl, frame().id, true);
    return decl->getType()->isReferenceType() ? peek(slot, decl->getType()) : slot;
  }
  const auto *method = dyn_cast<CXXMethodDecl>(frame().function);
  if (frames_.size() > 1 && method && method->getParent()->isLambda()) {
    llvm::DenseMap<const ValueDecl *, FieldDecl *> captures;
    FieldDecl *self = nullptr;
    method->getParent()->getCaptureFields(captures, self);
    if (const FieldDecl *field = captures.lookup(decl)) {
      // A closure that this function made refers to variables that can be named here.
      const Sym closure = frame().self.sym;
      const VarDecl *holder = closure.kind() == Sym::Variable ? roots_.at(closure).variable : nullptr;
      const bool madeHere = holder && holder->getDeclContext() == function() && holder->getInit() &&
                            isa<LambdaExpr>(holder->getInit()->IgnoreUnlessSpelledInSource());
      if (madeHere && field->getType()->isReferenceType() && variable && !variable->isInitCapture() &&
          program_.isOnlyOneNamed(variable, function()))
        return outerVariable(variable, nullptr);
      return member(frame().self, field);
    }
    // A constant need not be captured.
    if (variable && variable->hasLocalStorage() && !variable->getType()->isReferenceType()) {
      const Value table = outerVariable(variable, nullptr);
      return table.sym.kind() == Sym::Local ? table : settled();
    }
  }
  if (binding && frame().own.contains(binding->getDecomposedDecl())) return evaluate(binding->getBinding());
  if (binding && frames_.size() == 1) {
    const Sym address = Sym::atom(Sym::Input, binding->getName().str(), binding, 0, true);
    roots_[address] = {{Footprint::Argument::Pointer, "__builtin_addressof(" + address.name() + ")"},
                       "pointer",
                       address.name()};
    return address;
  }
  if (!variable)
    return isa<EnumConstantDecl, FieldDecl, TemplateParamObjectDecl>(decl) ? settled()
                                                                           : Sym::unknownPointer();
  return outerVariable(variable, isa_and_nonnull<DeclRefExpr>(source) ? source : nullptr);
}

Sym Interpreter::loopValue(Footprint::Argument::LoopValue which, unsigned depth, QualType type) {
  using Passed = Footprint::Argument;
  const std::string name =
      (which == Passed::First ? "first" : "stride") + (depth ? std::to_string(depth) : "");
  const bool object = type->isRecordType(), pointer = type->isPointerType();
  const Sym atom = Sym::atom(object ? Sym::Variable : Sym::Input, name, nullptr, 1, object || pointer);
  const Passed::Kind kind = object ? Passed::Variable : pointer ? Passed::Pointer : Passed::Integer;
  roots_[atom] = {{kind, "", nullptr, which, depth}, object ? "object" : pointer ? "pointer" : "int", name};
  return atom;
}

void Interpreter::learnOuterSizes(QualType type, const std::string &name) {
  if (!type->isVariablyModifiedType()) return;
  if (const VariableArrayType *array = context_.getAsVariableArrayType(type);
      array && !arraySizes_.contains(array->getSizeExpr())) {
    // The variables in its declaration may have changed since; sizeof has not.
    const Sym size = Sym::atom(Sym::Input, "bytes", array->getSizeExpr(), 0, false);
    std::string label = name.substr(name.find_first_not_of('*')) + ".bytes";
    roots_[size] = {{Footprint::Argument::Integer, "sizeof(" + name + ")"}, "int", label};
    arraySizes_[array->getSizeExpr()] = size;
  }
  if (type->isArrayType())
    learnOuterSizes(context_.getAsArrayType(type)->getElementType(), "*" + name);
  else if (type->isPointerType())
    learnOuterSizes(type->getPointeeType(), "*" + name);
}

void Interpreter::learnSizes(QualType type) {
  if (!type->isVariablyModifiedType() || type->getAs<TypedefType>() || type->getAs<TypeOfExprType>()) return;
  if (type->isPointerType()) return learnSizes(type->getPointeeType());
  const ArrayType *array = context_.getAsArrayType(type);
  if (!array) return;
  learnSizes(array->getElementType());
  if (const auto *variable = dyn_cast<VariableArrayType>(array); variable && variable->getSizeExpr())
    arraySizes_[variable->getSizeExpr()] =
        valueOf(variable->getSizeExpr()).sym * sizeOf(array->getElementType());
}

Sym Interpreter::sizeOf(QualType type) {
  if (type->isVoidType() || type->isFunctionType()) return 1;
  if (type->isReferenceType()) return context_.getTypeSizeInChars(context_.VoidPtrTy).getQuantity();
  if (type->isIncompleteType()) return Sym::unknown();
  if (const VariableArrayType *array = context_.getAsVariableArrayType(type)) {
    const auto *alias = type->getAs<TypedefType>();
    if (alias && frames_.size() == 1) learnOuterSizes(type, alias->getDecl()->getName().str());
    const auto known = arraySizes_.find(array->getSizeExpr());
    return known == arraySizes_.end() ? Sym::unknown() : known->second;
  }
  if (const ConstantArrayType *array = context_.getAsConstantArrayType(type))
    return sizeOf(array->getElementType()) * array->getSExtSize();
  return context_.getTypeSizeInChars(type).getQuantity();
}

std::string Interpreter::labelOf(Sym atom) const {
  if (const auto root = roots_.find(atom); root != roots_.end()) return root->second.name;
  if (atom.operands().empty()) return "";
  const auto member = members_.find(atom);
  const std::string owner = labelOf(atom.operands()[0]);
  return member == members_.end() ? owner : owner == "this" ? member->second : owner + "." + member->second;
}

} // namespace hpdl
