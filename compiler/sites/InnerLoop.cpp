#include "sites/InnerLoop.h"

#include "basic/Types.h"
#include "dependence/Temporaries.h"
#include "sites/Clauses.h"

using namespace clang;

namespace hpdlc {
namespace {

bool hasLoop(const Stmt *code) {
  return code && (isa<ForStmt, CXXForRangeStmt, WhileStmt>(code) || llvm::any_of(code->children(), hasLoop));
}

bool hasRange(const ir::Footprint &footprint, ir::Expr expr) {
  if (expr == ir::noExpr) return false;
  const ir::Node &node = footprint.nodes[expr];
  return node.op == ir::Op::Range || hasRange(footprint, node.a) || hasRange(footprint, node.b);
}

} // namespace

bool mayCollapse(const Scope &scope, const Directive &directive) {
  const auto *outer = dyn_cast<ForStmt>(soleStatement(directive.body));
  const auto *inner = outer ? dyn_cast<ForStmt>(soleStatement(outer->getBody())) : nullptr;
  // The instantiations of a template must agree on how many loops they share.
  return inner && directive.collapse == 1 && directive.schedule == Directive::Unspecified &&
         !directive.writes && !directive.reads &&
         !(directive.openMp && (directive.openMp->ordered || directive.openMp->simd)) &&
         !scope.function->isTemplateInstantiation() && !isChecked(scope.program.context) &&
         !scope.program.pragmas.isThreaded(inner);
}

bool sweepsPlanes(const Directive &directive) {
  const Stmt *code = directive.body;
  for (int level = 0; level < 3; level++) {
    const auto *loop = dyn_cast<ForStmt>(soleStatement(code));
    if (!loop) return false;
    code = loop->getBody();
  }
  return !hasLoop(code);
}

bool fitsStrips(const ir::Footprint &footprint) {
  // Of more, the runtime would check the collapse for each rank in turn.
  constexpr std::size_t mostLines = 32;
  return footprint.accesses.size() <= mostLines && footprint.limits.empty() && !footprint.shifts &&
         llvm::all_of(footprint.accesses, [&](const ir::Access &access) {
           // Where the third loop only sums, as in a product of matrices, the compiler vectorises the second.
           if (access.verb == ir::Verb::Write || access.verb == ir::Verb::Update)
             return hasRange(footprint, access.offset);
           return access.verb == ir::Verb::Read &&
                  (access.must || footprint.nodes[access.offset].op == ir::Op::Number);
         });
}

bool proveInnerLoop(const Interpreter &interpreter, const Directive &directive, const Effects &effects,
                    const LoopNest &nest, std::vector<Role> &roles) {
  if (effects.external() || effects.readsAnything || !effects.obstacles.empty()) return false;
  // A write through a pointer might change an element that bounds the inner loop.
  for (const auto &[read, holder] : nest.boundReads)
    if (!read.isCell() ||
        !(read.field || read.type.isPointer() || (holder && holder->getType()->isScalarType())))
      return false;

  // The runtime is not told of reads of small arrays, and so could not see a pointer lead into one.
  std::vector<const LambdaExpr *> unused;
  const FootprintBuilder builder(interpreter, effects.accesses, unused);
  for (const Access &access : effects.accesses)
    if (const VarDecl *variable = interpreter.names().variableAt(access.base);
        variable && builder.isAlwaysCurrent(access.base) && variable->getType()->isArrayType() &&
        !variable->getType().isConstant(variable->getASTContext()) && interpreter.program().escapes(variable))
      return false;

  for (Role &role : roles) {
    std::vector<const Access *> uses;
    for (const Access &access : effects.accesses)
      if (access.base == role.access.base) uses.push_back(&access);
    if (uses.empty()) continue;
    const auto isUpdate = [](const Access *use) { return use->kind == Access::Update; };
    if (localScalar(interpreter, role.access.base)) {
      if (role.kind == Role::Reduce ? !llvm::all_of(uses, isUpdate)
                                    : !isSetBeforeRead(effects.accesses, role.access.base) ||
                                          !isDeadAfter(interpreter, directive, role.access))
        return false;
    } else if ((role.kind == Role::Write || role.kind == Role::Update) && stayApart(uses, nest.loops)) {
      role.unvouched = true;
    } else {
      return false;
    }
  }
  return true;
}

} // namespace hpdlc
