// The variables from which a time loop reaches memory, each with its tree of parts.
#pragma once

#include "program/Linkage.h"
#include "sites/Scope.h"
#include "sites/StatePart.h"

#include <clang/Basic/SourceManager.h>

namespace hpdlc {

class StateTree {
public:
  struct Variable {
    Sym address;
    FootprintArgument argument;
    StatePart part;
    /// It is passed even if nothing in it changes, so that the runtime knows its extent.
    bool pointedTo = false;
  };

  /// `refuse` hears of whatever the directive at the top of `body` cannot name or follow.
  StateTree(Scope &scope, Interpreter &interpreter, const clang::Stmt *body,
            std::function<void(const Cause &)> refuse)
      : scope_(scope), context_(scope.program.linkage.contextForTypes(scope.program)),
        interpreter_(interpreter), body_(body), refuse_(std::move(refuse)) {}

  /// Saves must not depend on the order in which the analysis came across things.
  std::list<Variable> &variables() {
    variables_.sort([](const Variable &a, const Variable &b) { return a.part.name < b.part.name; });
    return variables_;
  }

  void cannotSave(const StatePart *part) const {
    if (part)
      refuse_({Reason::UnsavedType, part->name, part->type.getAsString(context_.getPrintingPolicy())});
  }

  Variable *variableAt(Sym address) {
    for (Variable &variable : variables_)
      if (variable.address == address) return &variable;
    const Root &root = interpreter_.names().rootOf(address);
    const clang::VarDecl *declaration = root.variable;
    const clang::SourceManager &files = scope_.program.context.getSourceManager();
    if (!root.declaration ||
        (declaration && scope_.program.owns(declaration) &&
         files.isPointWithin(declaration->getLocation(), body_->getBeginLoc(), body_->getEndLoc()))) {
      refuse_({Reason::UnsavedName, root.name});
      return nullptr;
    }
    const bool self = root.name == "this";
    const auto *method = llvm::dyn_cast<clang::CXXMethodDecl>(scope_.function->getNonClosureContext());
    clang::QualType type = declaration ? declaration->getType()
                           : self      ? method->getFunctionObjectParameterType()
                                       : static_cast<const clang::BindingDecl *>(address.key())->getType();
    type = type.getNonReferenceType();
    if (type->isIncompleteType()) {
      refuse_({Reason::UnsavedSize, root.name});
      return nullptr;
    }
    FootprintArgument argument = root.argument;
    if (argument.kind != FootprintArgument::Variable)
      argument = {FootprintArgument::Variable, self ? "*this" : root.name};
    return &variables_.emplace_back(Variable{address, argument, {context_, type, root.name}});
  }

  /// Whether the atom is the address of an object that has a name, and not the value of a pointer.
  bool isNamed(Sym base) const {
    return base.kind() == Sym::Variable ||
           (base.kind() == Sym::Input && !interpreter_.names().rootOf(base).variable);
  }

  /// Visits the pointers and containers that the atom may have come from.
  void findHolders(Sym base, StatePart::Visitor visit) {
    const auto holders = [&](StatePart &part) {
      if (part.holdsElements()) visit(part);
      if (part.kind == StatePart::Other) cannotSave(&part);
    };
    if (base.kind() == Sym::Load) find(base.operands()[0] + base.operands()[1], 1, holders);
    if (base.kind() == Sym::Input)
      find(interpreter_.addressOf(interpreter_.names().rootOf(base).variable).sym, 1, holders);
  }

  void find(Sym address, std::int64_t width, StatePart::Visitor visit) {
    const Sym base = address.base();
    const Reach reach = reachOf(address.offset(), width);
    if (base.is(Fn::Select)) {
      for (const int arm : {1, 2}) find(address - base + base.operands()[arm], width, visit);
    } else if (!isNamed(base)) {
      findHolders(base, [&](StatePart &holder) { holder.findBeyond(reach, visit); });
    } else if (Variable *variable = variableAt(base)) {
      variable->part.find(reach, visit);
    }
  }

private:
  static Reach reachOf(Sym offset, std::int64_t width) {
    Reach reach{0, 0, width};
    for (const Sym::Term &term : offset.terms())
      if (term.factors.empty())
        reach.first = term.coefficient;
      else
        reach.period = std::gcd(reach.period, term.coefficient);
    return reach;
  }

  Scope &scope_;
  clang::ASTContext &context_;
  Interpreter &interpreter_;
  const clang::Stmt *body_;
  std::function<void(const Cause &)> refuse_;
  std::list<Variable> variables_;
};

} // namespace hpdlc
