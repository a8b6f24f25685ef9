#include "sites/ProxiedCalls.h"

#include "basic/Types.h"
#include "program/Linkage.h"

#include <clang/AST/StmtCXX.h>
#include <llvm/Support/DJB.h>

using namespace clang;

namespace hpdlc {
namespace {

/// Follows the last statement that may call into blocks, branches, and functions that nothing else calls.
class LastCalls {
public:
  LastCalls(const Interpreter &iteration, unsigned loop, bool seesAllCallers)
      : program_(iteration.program()), models_(iteration.models()), loop_(loop),
        seesAllCallers_(seesAllCallers) {}

  void search(const Stmt *code, const FunctionDecl *function) {
    // The text of a template stands for instantiations that may call differently.
    if (!code || function->isTemplateInstantiation() || program_.pragmas.directiveAt(code)) return;
    if (const auto *block = dyn_cast<CompoundStmt>(code)) return searchBlock(*block, function);
    if (const auto *branch = dyn_cast<IfStmt>(code)) {
      if (branch->getInit() || branch->getConditionVariable()) return;
      for (const Stmt *arm : {branch->getThen(), branch->getElse()}) search(arm, function);
      return;
    }
    std::vector<const Stmt *> calling;
    if (!isa<DeclStmt, ReturnStmt, CastExpr, ParenExpr, BinaryOperator, CallExpr>(code)) return;
    for (const Stmt *child : code->children())
      if (child && mayCall(child, function)) calling.push_back(child);
    const auto *call = dyn_cast<CallExpr>(code);
    if (!call && calling.size() == 1) search(calling[0], function);
    if (const FunctionDecl *callee = call && calling.empty() ? onlyCallerOf(*call) : nullptr)
      search(callee->getBody(), callee);
  }

private:
  template <class Run> bool mayCall(const FunctionDecl *function, Run run) const {
    Interpreter interpreter(program_, models_, function, Options::iteration());
    run(interpreter);
    return interpreter.effects().proxied || interpreter.effects().hasUnknownCode();
  }

  bool mayCall(const Stmt *code, const FunctionDecl *function) const {
    return mayCall(function, [&](Interpreter &interpreter) { interpreter.runIteration(code); });
  }

  bool destructorMayCall(const Stmt *code, const FunctionDecl *function) const {
    const auto *declarations = dyn_cast<DeclStmt>(code->stripLabelLikeStatements());
    return declarations && mayCall(function, [&](Interpreter &interpreter) {
             for (const Decl *decl : declarations->decls())
               if (const auto *variable = dyn_cast<VarDecl>(decl))
                 interpreter.destroy(settled(), variable->getType().getNonReferenceType(),
                                     variable->getInit());
           });
  }

  /// The definition that this call alone enters, or null.
  const FunctionDecl *onlyCallerOf(const CallExpr &call) const {
    const FunctionDecl *callee = call.getDirectCallee() ? call.getDirectCallee()->getDefinition() : nullptr;
    const bool ordinary = callee && !isa<CXXMethodDecl>(callee) && !isSystem(callee) &&
                          !callee->isConstexpr() && !program_.proxies.find(callee) &&
                          program_.linkage.declarationsOf(callee).size() == 1;
    return ordinary && seesAllCallers_ && program_.namesOf(callee).size() == 1 ? callee : nullptr;
  }

  void searchBlock(const CompoundStmt &block, const FunctionDecl *function) {
    if (llvm::any_of(block.body(), [&](const Stmt *one) { return destructorMayCall(one, function); })) return;
    for (const Stmt *statement : llvm::reverse(block.body())) {
      if (!mayCall(statement, function)) continue;
      if (statement != block.body_back()) program_.proxies.lastCalls.push_back({statement, loop_});
      return search(statement, function);
    }
  }

  Program &program_;
  const Models &models_;
  unsigned loop_;
  bool seesAllCallers_;
};

} // namespace

std::optional<long> planProxiedCalls(const Interpreter &iteration, const Directive &directive) {
  Program &program = iteration.program();
  const bool unseen = iteration.effects().hasUnknownCode();
  // Threads cannot make proxied calls, and would have nothing to share in a chunk of one iteration.
  if (!iteration.effects().proxied && (!unseen || program.pragmas.isThreaded(directive.body)))
    return std::nullopt;
  // A recursive function runs the same loop again, serially, in the middle of an iteration.
  if (!iteration.effects().proxied || iteration.callees().contains(iteration.function())) return 0;
  const unsigned loop =
      (llvm::djbHash(directive.location.printToString(program.context.getSourceManager())) >> 1) | 1;
  LastCalls last(iteration, loop, !unseen);
  if (const auto *counted = dyn_cast<ForStmt>(directive.body))
    last.search(counted->getBody(), iteration.function());
  if (const auto *range = dyn_cast<CXXForRangeStmt>(directive.body))
    last.search(range->getBody(), iteration.function());
  return loop;
}

} // namespace hpdlc
