// Which code can see the value that a directive leaves in a variable.
#include "basic/Types.h"
#include "program/Linkage.h"

#include <clang/AST/Attr.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Analysis/CFG.h>
#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace hpdlc {

using Variables = llvm::DenseSet<const Decl *>;

static void addNamed(const Stmt *code, Variables &found) {
  if (!code) return;
  if (const auto *name = dyn_cast<DeclRefExpr>(code)) found.insert(name->getDecl());
  for (const Stmt *child : code->children()) addNamed(child, found);
}

static void addSizes(QualType type, Variables &found) {
  for (; !type.isNull() && type->isVariablyModifiedType() && (type->isArrayType() || type->isPointerType());
       type = type->isArrayType() ? type->getAsArrayTypeUnsafe()->getElementType() : type->getPointeeType())
    if (const auto *array = dyn_cast_or_null<VariableArrayType>(type->getAsArrayTypeUnsafe()))
      addNamed(array->getSizeExpr(), found);
}

/// Adds the variables that are read where no reference is recorded: in types, and in the operands of
/// directives.
static void addHiddenReads(const Stmt *code, const Pragmas &pragmas, Variables &found) {
  if (!code) return;
  if (const Directive *directive = pragmas.directiveAt(code)) {
    addNamed(directive->chunk, found);
    addNamed(directive->every, found);
    if (directive->kind != Directive::Independent && directive->kind != Directive::Tasks)
      addNamed(cast<IfStmt>(code)->getThen(), found);
    return addHiddenReads(directive->body, pragmas, found);
  }
  if (isa<ExplicitCastExpr, CompoundLiteralExpr>(code)) addSizes(cast<Expr>(code)->getType(), found);
  if (const auto *declarations = dyn_cast<DeclStmt>(code))
    for (const Decl *decl : declarations->decls()) {
      if (const auto *alias = dyn_cast<TypedefNameDecl>(decl)) addSizes(alias->getUnderlyingType(), found);
      if (const auto *variable = dyn_cast<VarDecl>(decl); variable && variable->getType()->isPointerType())
        addSizes(variable->getType(), found);
    }
  for (const Stmt *child : code->children()) addHiddenReads(child, pragmas, found);
}

bool Program::isLiveAfter(const VarDecl *variable, const Directive &directive, const FunctionDecl *function) {
  // A volatile variable keeps its value across a longjmp, which the graph does not show.
  if (escapes(variable) || !variable->hasLocalStorage() || variable->getDeclContext() != function ||
      variable->isInitCapture() || (usesLongjmp_ && variable->getType().isVolatileQualified()))
    return true;
  const auto [hidden, added] = findings<std::map<const FunctionDecl *, Variables>>().try_emplace(function);
  if (added) addHiddenReads(function->getBody(), pragmas, hidden->second);
  // The loop's own header reads before the iterations, and so in its next run.
  Variables header;
  if (const auto *loop = dyn_cast_or_null<ForStmt>(directive.body)) addNamed(loop->getInit(), header);
  if (const auto *loop = dyn_cast_or_null<CXXForRangeStmt>(directive.body)) {
    addNamed(loop->getInit(), header);
    addNamed(loop->getRangeInit(), header);
  }
  if (variable->hasAttr<CleanupAttr>() || hidden->second.contains(variable) || header.contains(variable))
    return true;
  if (llvm::all_of(references(variable), [&](const Reference &use) { return use.directive == &directive; }))
    return false;
  Flow &flow = flows_[function];
  if (!flow.graph) {
    CFG::BuildOptions options;
    options.setAllAlwaysAdd().AddEHEdges = hasHandlers_;
    options.PruneTriviallyFalseEdges = false;
    flow.graph = CFG::buildCFG(function, function->getBody(), &context, options);
    if (!flow.graph) return true;
    for (const CFGBlock *block : *flow.graph) flow.blockEndingIn[block->getTerminatorStmt()] = block;
  }
  const CFGBlock *start = flow.blockEndingIn.lookup(directive.marker ? directive.marker : directive.body);
  if (!start) return true;
  // The directive's own references neither read an old value nor are sure to replace it.
  auto useOf = [&](const Stmt *code) -> std::optional<Reference::Use> {
    const auto *name = dyn_cast<DeclRefExpr>(code);
    const auto found = name && name->getDecl() == variable ? referenceAt_.find(name) : referenceAt_.end();
    if (found == referenceAt_.end() || found->second.directive == &directive) return std::nullopt;
    return found->second.use;
  };
  auto replaces = [](Reference::Use use) {
    return use == Reference::Overwrite || use == Reference::Allocate;
  };
  std::vector<const CFGBlock *> work(start->succ_begin(), start->succ_end());
  llvm::DenseSet<const CFGBlock *> seen;
  while (!work.empty()) {
    const CFGBlock *block = work.back();
    work.pop_back();
    if (!block || !seen.insert(block).second) continue;
    bool replaced = false;
    for (const CFGElement &element : *block) {
      const auto code = element.getAs<CFGStmt>();
      if (!code || replaced) continue;
      if (auto use = useOf(code->getStmt()); use && !replaces(*use)) return true;
      // The graph has edges to handlers only from calls and from `throw`.
      if (isa<CXXConstructExpr, CXXNewExpr, CXXDynamicCastExpr, CXXTypeidExpr>(code->getStmt()))
        work.insert(work.end(), flow.graph->try_blocks_begin(), flow.graph->try_blocks_end());
      if (const auto *assignment = dyn_cast<BinaryOperator>(code->getStmt());
          assignment && assignment->isAssignmentOp())
        replaced = useOf(assignment->getLHS()->IgnoreParens()).has_value();
    }
    if (!replaced) work.insert(work.end(), block->succ_begin(), block->succ_end());
  }
  return false;
}

bool Program::isUsedAfter(const VarDecl *variable, const Directive &directive) const {
  const SourceManager &files = context.getSourceManager();
  return llvm::any_of(allReferences(variable), [&](const Reference &use) {
    const bool reads =
        use.use != Reference::Release && use.use != Reference::Allocate && use.use != Reference::Overwrite;
    return reads && !use.directive &&
           (!owns(use.expression->getDecl()) ||
            files.isBeforeInTranslationUnit(directive.body->getEndLoc(), use.expression->getLocation()));
  });
}

bool Program::isInReplicatedSingle(const VarDecl *variable) const {
  return llvm::any_of(references(variable),
                      [&](const Reference &use) { return replicatedSingles.contains(use.directive); });
}

bool Program::belongsToSingles(const VarDecl *variable, bool fresh) const {
  if (!owns(variable) || isInReplicatedSingle(variable) || variable->getType()->isReferenceType() ||
      othersCanName(variable) || linkage.declarationsOf(variable).size() > 1)
    return false;
  if (fresh && (isa<ParmVarDecl>(variable) || escapes(variable) ||
                (variable->getInit() && !isa<IntegerLiteral, CXXNullPtrLiteralExpr, GNUNullExpr>(
                                            variable->getInit()->IgnoreParenCasts()))))
    return false;
  return llvm::all_of(references(variable), [&](const Reference &use) {
    return use.directive && use.directive->kind == Directive::Single &&
           !(fresh && use.use == Reference::Overwrite);
  });
}

} // namespace hpdlc
