// The policy for a `checkpoint`: it describes what its time loop changes.
#include "basic/Diagnostics.h"
#include "dependence/Hints.h"
#include "dependence/Temporaries.h"
#include "sites/LibraryState.h"
#include "sites/Policies.h"
#include "sites/StateTree.h"
#include "sites/UntracedReads.h"

#include <clang/AST/ParentMap.h>

using namespace clang;

namespace hpdlc {
namespace {

/// The allocations that a pointer may lead into.
std::vector<Sym> basesOf(Sym pointer) {
  const Sym base = pointer.base();
  if (!base.is(Fn::Select)) return base == 0 ? std::vector<Sym>() : std::vector{base};
  std::vector<Sym> bases = basesOf(base.operands()[1]);
  llvm::append_range(bases, basesOf(base.operands()[2]));
  return bases;
}

/// A later run has no such memory, or has it where the runtime cannot find it.
bool isBeyondNaming(Sym base) {
  return base.kind() == Sym::Local || base.kind() == Sym::Settled || base.kind() == Sym::Function;
}

/// Whether the code has an assignment of null to this expression.
bool clears(const Stmt *code, const Expr *target) {
  if (!code) return false;
  if (const auto *assignment = dyn_cast<BinaryOperator>(code);
      assignment && assignment->getOpcode() == BO_Assign && assignment->getLHS()->IgnoreParens() == target) {
    const Expr *value = assignment->getRHS()->IgnoreParenCasts();
    const auto *number = dyn_cast<IntegerLiteral>(value);
    return isa<CXXNullPtrLiteralExpr, GNUNullExpr>(value) || (number && number->getValue() == 0);
  }
  return llvm::any_of(code->children(), [&](const Stmt *part) { return clears(part, target); });
}

/// Giving something back matters only if the loop goes on to use a new one, which is refused for itself.
bool onlyReleases(const Obstacle &obstacle) {
  return isa_and_nonnull<CXXDeleteExpr>(obstacle.source) ||
         obstacle.cause.reason == Reason::ReleasesOuterResource;
}

bool readsStandardInput(const Stmt *code) {
  if (!code) return false;
  if (const auto *name = dyn_cast<DeclRefExpr>(code); name && name->getDecl()->getIdentifier())
    return isSystem(name->getDecl()) &&
           llvm::is_contained({"stdin", "cin", "scanf", "getchar"}, name->getDecl()->getName());
  return llvm::any_of(code->children(), readsStandardInput);
}

class LoopState {
public:
  LoopState(Scope &scope, const Directive &directive)
      : scope_(scope), context_(scope.program.linkage.contextForTypes(scope.program)), directive_(directive),
        parents_(scope.function->getBody()),
        interpreter_(
            scope.interpreter({.keepsPointerOrigins = true, .staysInFile = directive.describesCalls()})) {}

  DirectiveSite analyse() {
    DirectiveSite site;
    site.directive = &directive_;
    if (!runStep()) return site;
    scope_.list(directive_, interpreter_.effects());
    tree_.emplace(scope_, interpreter_, body_, [&](const Cause &cause) { refuse(culprit_, cause); });
    findTemporaries();
    const Effects &effects = interpreter_.effects();
    for (const Obstacle &obstacle : effects.obstacles) consider(obstacle);
    for (const Access &access : effects.accesses)
      if (access.kind != Access::Read) change(access);
    for (const auto &[cell, entry] : State(interpreter_.state()).entries)
      followPointer(cell, entry.value.sym);
    site.every = directive_.every ? spell(directive_.every, context_) : "HPDL_ANY_STEP";
    if (directive_.keep)
      for (const Section &section : *directive_.keep) keep(section);
    addLocalArrays();
    describe();
    if (usesHandles_) saved_.push_back({.kind = ir::SavedPart::Data, .name = "handles"});
    describeInputs();
    site.translated = !refused_;
    site.saved = std::move(saved_);
    site.footprint.arguments = std::move(arguments_);
    return site;
  }

private:
  using Variable = StateTree::Variable;

  void refuse(const Stmt *culprit, const Cause &cause, const Hint &clause = {}) {
    refused_ = true;
    scope_.refuse(directive_, {cause, culprit, nullptr, clause});
  }

  /// The clause may have been written for something else.
  void trustKeep(const std::string &reason) {
    scope_.warn(culprit_ ? culprit_ : directive_.marker, reason + ", so 'keep' must name what this changes");
  }

  bool runStep() {
    const auto *body = dyn_cast_or_null<CompoundStmt>(parents_.getParent(directive_.marker));
    const Stmt *loop = body ? parents_.getParent(body) : nullptr;
    const auto doesNothing = [&](const Stmt *statement) {
      const Directive *other = scope_.program.pragmas.directiveAt(statement);
      return other ? other->kind == Directive::Decompose
                   : isa<DeclStmt>(statement) && statement->children().empty();
    };
    const auto *counted = dyn_cast_or_null<ForStmt>(loop);
    const auto *open = dyn_cast_or_null<WhileStmt>(loop);
    if (isa_and_nonnull<CXXForRangeStmt>(loop) || (counted && counted->getConditionVariable()) ||
        (open && open->getConditionVariable()))
      refuse(nullptr, Reason::UncountedSteps);
    else if (!isa_and_nonnull<ForStmt, WhileStmt, DoStmt>(loop) ||
             !std::all_of(body->body_begin(), llvm::find(body->body(), directive_.marker), doesNothing))
      refuse(nullptr, Reason::CheckpointPlace);
    if (refused_) return false;
    body_ = body;
    interpreter_.runIteration(body);
    if (counted) interpreter_.run(counted->getInc());
    interpreter_.run(counted ? counted->getCond() : open ? open->getCond() : cast<DoStmt>(loop)->getCond());
    return true;
  }

  /// Variables whose values at the top of a step do not matter.
  void findTemporaries() {
    const std::vector<Access> &accesses = interpreter_.effects().accesses;
    const State &state = interpreter_.state();
    std::set<Sym> seen;
    for (const Access &write : accesses) {
      if (write.kind == Access::Read || write.base.kind() != Sym::Variable || !seen.insert(write.base).second)
        continue;
      if (const VarDecl *scalar = localScalar(interpreter_, write.base)) {
        if (!scope_.program.isLiveAfter(scalar, directive_, scope_.function)) temporaries_.insert(write.base);
        continue;
      }
      const VarDecl *variable = interpreter_.names().rootOf(write.base).variable;
      const auto last = state.entries.find({write.base, 0});
      const auto carried = [&](const Access &read) {
        return read.kind != Access::Write && read.base == write.base && read.written != Written::Yes;
      };
      const auto isLost = [](Sym base) { return isBeyondNaming(base) || base.kind() == Sym::Unknown; };
      if (variable && variable->getType()->isPointerType() && last != state.entries.end() &&
          llvm::any_of(basesOf(last->second.value.sym), isLost) &&
          state.written(last->first, write.width) == Written::Yes && llvm::none_of(accesses, carried))
        temporaries_.insert(write.base);
    }
  }

  /// `mark` says whether the part is one that the code could mean.
  void markAt(Sym address, std::int64_t width, llvm::function_ref<bool(StatePart &)> mark) {
    bool found = false;
    tree_->find(address, width, [&](StatePart &part) { found |= mark(part); });
    if (found || refused_) return;
    const std::string reason = Cause(Reason::UnknownObject, scope_.textOf(culprit_)).text();
    if (directive_.keep) return trustKeep(reason);
    refuse(culprit_, {Reason::NeedsKeep, reason});
  }

  bool changeAll(StatePart &part) {
    tree_->cannotSave(part.changeAll());
    return true;
  }

  void change(const Access &access) {
    culprit_ = access.source;
    if (temporaries_.contains(access.base)) return;
    if (access.base.is(Fn::FftSource) || access.base.is(Fn::FftTarget))
      return tree_->findHolders(access.base.operands()[0], [](StatePart &plan) { plan.executed = true; });
    markAt(access.address(), access.width, [&](StatePart &part) {
      if (part.kind == StatePart::Plain) return !access.type.isPointer() && (part.changed = true);
      return (access.cannotTravel || part.kind == StatePart::Other) && changeAll(part);
    });
  }

  bool isClearedAtLast(Cell cell) const {
    const Expr *last = nullptr;
    for (const Access &access : interpreter_.effects().accesses)
      if (access.kind == Access::Write && access.address() == cell.base + cell.offset) last = access.source;
    return last && (clears(body_, last->IgnoreParens()) ||
                    llvm::any_of(interpreter_.callees(), [&](const FunctionDecl *callee) {
                      return clears(callee->getBody(), last->IgnoreParens());
                    }));
  }

  /// Makes sure that the runtime knows whatever the step leaves in a pointer.
  void followPointer(Cell cell, Sym value) {
    if (cell.base.kind() == Sym::Local || temporaries_.contains(cell.base) || value.base() == 0) return;
    const std::vector<Access> &accesses = interpreter_.effects().accesses;
    const auto write = llvm::find_if(accesses, [&](const Access &access) {
      return access.kind == Access::Write && access.address() == cell.base + cell.offset;
    });
    culprit_ = write == accesses.end() ? nullptr : write->source;
    tree_->find(cell.base + cell.offset, 1, [&](StatePart &pointer) {
      if (pointer.kind != StatePart::Pointer || !pointer.changed) return;
      const bool writable = !pointer.element().type.isConstQualified() && !pointer.isHandle();
      for (const Sym base : basesOf(value))
        if (isBeyondNaming(base)) {
          // A work array is given back before the step ends. The runtime checks that it has been.
          if (!isClearedAtLast(cell)) refuse(culprit_, {Reason::UnsavedPointer, pointer.name});
        } else if (!tree_->isNamed(base)) {
          tree_->findHolders(base, [&](StatePart &source) {
            source.copied = source.many = true;
            if (writable && source.element().kind == StatePart::Plain) source.element().changed = true;
            if (writable && pointer.element().kind == StatePart::Record) changeAll(source.element());
          });
        } else if (Variable *variable = tree_->variableAt(base)) {
          variable->pointedTo = true;
          if (writable) changeAll(variable->part);
        }
    });
  }

  void resize(const Obstacle &obstacle) {
    // No container is smaller than this, and a valarray has its pointer in the second word.
    constexpr std::int64_t smallest = 16;
    markAt(obstacle.address, smallest, [&](StatePart &part) {
      if (part.kind == StatePart::Vector && !part.isResizable()) tree_->cannotSave(&part);
      return changeAll(part);
    });
  }

  /// Returns false if the library is given an object with pointers that the program has made.
  bool changeExposed(const Obstacle &call) {
    for (const Exposed &exposed : call.exposed) {
      const RecordDecl *record = exposed.type->getAsRecordDecl();
      const bool plain = exposed.type->isVoidType() || isPlain(exposed.type);
      // A pointer of unknown origin and of the library's own type is what an earlier call has returned.
      if (exposed.address.base().kind() == Sym::Unknown &&
          (exposed.type->isVoidType() || (record && isSystem(record))))
        continue;
      if (!plain) return false;
      markAt(exposed.address + Sym::unknown() * interpreter_.sizeOf(exposed.type),
             interpreter_.sizeOf(exposed.type).constant().value_or(1),
             [&](StatePart &part) { return part.kind == StatePart::Plain && (part.changed = true); });
    }
    return true;
  }

  /// Whether the handle has the value that it had at the top of the step.
  bool comesFromOutside(Sym handle) const {
    if (handle.is(Fn::Wrap)) return comesFromOutside(handle.operands()[0]);
    const auto maySetIt = [&](const Obstacle &call) {
      return call.kind == Obstacle::Unseen &&
             (call.cause.reason != Reason::NoModel || llvm::any_of(call.exposed, [&](const Exposed &exposed) {
                return exposed.address.base() == handle.operands()[0];
              }));
    };
    return handle.kind() == Sym::Input ||
           (handle.kind() == Sym::Load && llvm::none_of(interpreter_.effects().obstacles, maySetIt));
  }

  void useHandle(const std::string &function, const Exposed &handle) {
    using libraryState::Change;
    const Change change = libraryState::changeBy(function, handle.type);
    if (change == Change::Generator) return saveGenerator(handle);
    if (change == Change::Nothing) return;
    usesHandles_ |= change != Change::Perhaps;
    if (change == Change::Opens || !comesFromOutside(handle.address)) return;
    const std::string name = scope_.textOf(handle.expression ? handle.expression : culprit_);
    if (change == Change::Perhaps && directive_.keep)
      scope_.warn(culprit_, "what '" + function + "' changes behind the handle '" + name + "' is not saved");
    else
      refuse(culprit_, {Reason::UnsavedLibraryState, function, name});
  }

  void saveGenerator(const Exposed &generator) {
    const auto fields = generator.type->getAsRecordDecl()->fields();
    const FieldDecl *state =
        *llvm::find_if(fields, [](const auto *one) { return one->getName() == "state"; });
    markAt(generator.address + fieldOffset(state), 1, [](StatePart &part) {
      return part.kind == StatePart::Pointer && (part.many = part.element().changed = true);
    });
  }

  /// Returns false if the call needs what any unseen one does.
  bool callWithoutModel(const Obstacle &call) {
    const std::string &function = call.cause.words[0];
    usesHandles_ |= libraryState::isOfFileFormat(function);
    if (listed("atexit at_quick_exit on_exit", function)) {
      refused_ = true;
      reportError(scope_.program.context.getDiagnostics(), directive_.location,
                  "'checkpoint' cannot save the handler that a step gives to '" + function +
                      "'; do that before the loop");
      return true;
    }
    for (const Exposed &exposed : call.exposed)
      if (libraryState::isGenerator(exposed.type) && exposed.address.base().kind() != Sym::Unknown)
        saveGenerator(exposed);
      else if (libraryState::isCompressedFile(exposed.type))
        useHandle(function, exposed);
    if (!changeExposed(call)) return false;
    if (!directive_.keep && !libraryState::keepsNone(function))
      refuse(culprit_, {Reason::NeedsKeep, "'" + function + "' may keep state inside its library"},
             Hint("keep", {}));
    return true;
  }

  void consider(const Obstacle &obstacle) {
    culprit_ = obstacle.source;
    if (obstacle.kind == Obstacle::Jump || onlyReleases(obstacle)) return;
    if (obstacle.cause.reason == Reason::OuterHandle) {
      for (const Exposed &handle : obstacle.exposed) useHandle(obstacle.cause.words[0], handle);
      return;
    }
    if (obstacle.cause.reason == Reason::NoModel && callWithoutModel(obstacle)) return;
    if (obstacle.kind == Obstacle::Resizes) return resize(obstacle);
    if (obstacle.kind == Obstacle::HiddenState) {
      if (readsStandardInput(obstacle.source)) refuse(obstacle.source, Reason::UnsavedInput);
    } else if (obstacle.kind == Obstacle::Unshareable && obstacle.address != 0) {
      markAt(obstacle.address, 1, [&](StatePart &stream) { return changeAll(stream); });
    } else if (directive_.keep && obstacle.kind != Obstacle::Unseen) {
      trustKeep(obstacle.cause.text());
    } else if (!directive_.keep) {
      refuse(obstacle.source, {Reason::NeedsKeep, obstacle.cause.text()},
             obstacle.kind == Obstacle::Unseen ? suggestSections(interpreter_, "keep", obstacle) : Hint());
    }
  }

  void keep(const Section &section) {
    culprit_ = section.base;
    const Area area = interpreter_.locate(section.base);
    const SectionRange *range = section.ranges.empty() ? nullptr : section.ranges.data();
    if (range && (range->length || range->subscript) && area.type->isPointerType()) {
      const std::string base = "(" + spell(section.base, context_) + ")";
      const auto text = [&](const Expr *value, const char *otherwise) {
        return value ? "(" + spell(value, context_) + ")" : otherwise;
      };
      saved_.push_back({.kind = ir::SavedPart::Section, .name = "-"});
      arguments_.push_back({FootprintArgument::Pointer, base + " + " + text(range->start, "0")});
      arguments_.push_back({FootprintArgument::Integer, text(range->length, "1") + " * sizeof *" + base});
    }
    bool found = false;
    const std::int64_t size = interpreter_.sizeOf(area.type).constant().value_or(1);
    tree_->find(area.address.sym, size, [&](StatePart &part) {
      found = changeAll(part);
      if (part.type == area.type && part.kind == StatePart::Pointer && part.isHandle())
        refuse(culprit_, {Reason::UnsavedHandle, part.name});
    });
    if (!found && !refused_ && !area.type.isConstant(context_))
      refuse(section.base, Reason::KeepNeedsVariable);
  }

  /// Pointers may lead into these, and the runtime has no other way to learn their sizes.
  void addLocalArrays() {
    bool needed = false;
    for (Variable &variable : tree_->variables())
      variable.part.forEach([&](StatePart &part) {
        needed |= part.kind == StatePart::Pointer && (part.many || part.executed);
      });
    for (const Stmt *inner = body_, *outer; needed && (outer = parents_.getParent(inner)); inner = outer)
      for (const Stmt *statement : outer->children()) {
        if (statement == inner) break;
        const auto *declarations = dyn_cast_or_null<DeclStmt>(statement);
        if (!declarations) continue;
        for (const Decl *decl : declarations->decls()) {
          const auto *array = dyn_cast<VarDecl>(decl);
          if (!array || !array->getIdentifier() || !isAggregate(array->getType()) ||
              !scope_.program.escapes(array) || !scope_.program.isOnlyOneNamed(array, scope_.function))
            continue;
          if (const Sym address = interpreter_.addressOf(array).sym; address.kind() == Sym::Variable)
            if (Variable *variable = tree_->variableAt(address)) variable->pointedTo = true;
        }
      }
  }

  void describe() {
    std::string names;
    for (Variable &variable : tree_->variables()) {
      std::vector<ir::SavedPart> parts;
      variable.part.describe(0, parts);
      if (parts.empty() && !variable.pointedTo) continue;
      if (!parts.empty()) names += (names.empty() ? "" : ", ") + variable.part.name;
      // Taking the address of a local scalar would slow the loops that use it.
      const VarDecl *scalar = localScalar(interpreter_, variable.address);
      if (scalar && scalar->getDeclContext() == scope_.function)
        variable.argument.kind = variable.part.changed ? FootprintArgument::Copy : FootprintArgument::Pointer;
      saved_.push_back({.kind = variable.argument.kind == FootprintArgument::Pointer
                                    ? ir::SavedPart::Value
                                    : ir::SavedPart::Variable,
                        .type = variable.part.kind == StatePart::Plain ? "bytes" : "",
                        .name = variable.part.name,
                        .parts = std::move(parts)});
      arguments_.push_back(variable.argument);
      variable.part.forEach([&](StatePart &part) { pinClosure(part); });
    }
    if (!refused_) scope_.remark(directive_.location, "saves " + (names.empty() ? "only files" : names));
  }

  bool isSameInEveryRun(const VarDecl &variable) const {
    return variable.getType().isConstant(context_) && variable.hasInit() &&
           !variable.getInit()->isValueDependent() &&
           variable.getInit()->isConstantInitializer(context_, variable.getType()->isReferenceType());
  }

  /// What the loop reads must be the same in a run that resumes. Of what cannot be named or followed, the
  /// runtime gets only a name.
  void describeInputs() {
    const Stmt *untraced = firstUntracedRead(interpreter_, body_, context_);
    std::string unhashed = untraced ? excerpt(untraced, scope_.program.linkage.unitOf(untraced).context) : "";
    bool mayDiffer = false;
    const auto leaveOut = [&](const std::string &name) {
      if (unhashed.empty() && mayDiffer) unhashed = name;
    };
    StateTree inputs(scope_, interpreter_, body_, [&](const Cause &cause) { leaveOut(cause.words[0]); });
    for (const Access &access : interpreter_.effects().accesses) {
      if (access.kind != Access::Read || temporaries_.contains(access.base) || access.type.isPointer())
        continue;
      const VarDecl *variable = interpreter_.names().variableAt(access.base);
      mayDiffer = !variable || !(isSystem(variable) || isSameInEveryRun(*variable));
      inputs.find(access.address(), access.width, [&](StatePart &part) {
        part.changed |= part.kind == StatePart::Plain;
        if (part.kind == StatePart::Other) leaveOut(part.name);
      });
    }
    if (!unhashed.empty())
      saved_.push_back({.kind = ir::SavedPart::Data, .type = "unhashed", .name = unhashed});
    saved_.push_back({.kind = ir::SavedPart::Data, .name = "inputs"});
    for (Variable &variable : inputs.variables()) {
      const VarDecl *declaration = interpreter_.names().rootOf(variable.address).variable;
      if (declaration && (isSystem(declaration) || declaration->isConstexpr() ||
                          (declaration->isStaticDataMember() && !declaration->hasDefinition())))
        continue;
      ir::SavedPart root{.kind = ir::SavedPart::Variable, .name = variable.part.name};
      variable.part.describe(0, root.parts);
      const VarDecl *scalar = localScalar(interpreter_, variable.address);
      if (root.parts.empty() || (scalar && !passByValue(*scalar, root, variable.argument))) continue;
      variable.part.forEach([&](StatePart &part) { pinClosure(part); });
      saved_.push_back(std::move(root));
      arguments_.push_back(variable.argument);
    }
  }

  /// Returns false if it does not fit in a word.
  bool passByValue(const VarDecl &scalar, ir::SavedPart &root, FootprintArgument &argument) const {
    const ScalarType type = scalarTypeOf(scalar.getType(), context_);
    root.kind = ir::SavedPart::Value;
    argument.kind = type.isPointer() ? FootprintArgument::Pointer : FootprintArgument::Integer;
    if (type.isPointer()) return true;
    if (type.isFloating()) argument.expression = "HPDL_BITS(" + argument.expression + ")";
    root.parts[0].size = sizeof(long);
    // It may hold leftovers.
    if (!scalar.hasInit() && !isa<ParmVarDecl>(scalar)) root.parts[0].type = "bytes";
    return type.isInteger() || (type.isFloating() && !type.isComplex());
  }

  void pinClosure(const StatePart &part) {
    const CXXRecordDecl *closure = part.type->getAsCXXRecordDecl();
    if (!closure || !closure->isLambda() || part.kind == StatePart::Plain) return;
    if (const LambdaExpr *lambda = scope_.program.pinnable(closure)) scope_.pinned.push_back(lambda);
  }

  Scope &scope_;
  ASTContext &context_;
  const Directive &directive_;
  const ParentMap parents_;
  Interpreter interpreter_;
  const Stmt *body_ = nullptr, *culprit_ = nullptr;
  std::set<Sym> temporaries_;
  std::optional<StateTree> tree_;
  std::vector<ir::SavedPart> saved_;
  std::vector<FootprintArgument> arguments_;
  bool refused_ = false;
  /// A library may write a file through a handle whose origin is not known.
  bool usesHandles_ = false;
};

} // namespace

DirectiveSite analyseCheckpoint(Scope &scope, const Directive &directive) {
  return LoopState(scope, directive).analyse();
}

} // namespace hpdlc
