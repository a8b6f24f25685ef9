#include "sites/Leading.h"

using namespace clang;

namespace hpdlc {

Leading::Leading(Linkage &linkage, llvm::function_ref<bool(const FunctionDecl &)> isWanted)
    : linkage_(linkage) {
  std::vector<std::pair<const FunctionDecl *, const FunctionDecl *>> edges;
  for (const Program &unit : linkage.units)
    for (const auto &[call, caller] : unit.calls())
      for (const FunctionDecl *callee :
           linkage.targetsOf(*call).value_or(std::vector<const FunctionDecl *>())) {
        edges.emplace_back(caller->getCanonicalDecl(), callee->getCanonicalDecl());
        if (isWanted(*callee)) ends_[callee->getCanonicalDecl()] = callee;
      }
  for (bool grew = !ends_.empty(); std::exchange(grew, false);)
    for (const auto &[caller, callee] : edges)
      if (const FunctionDecl *end = ends_.lookup(callee)) grew |= ends_.try_emplace(caller, end).second;
}

Leading::Found Leading::firstIn(const Stmt *code) const {
  if (!code) return {};
  if (const auto *call = dyn_cast<CallExpr>(code))
    for (const FunctionDecl *callee : linkage_.targetsOf(*call).value_or(std::vector<const FunctionDecl *>()))
      if (const FunctionDecl *end = ends_.lookup(callee->getCanonicalDecl())) return {call, end};
  for (const Stmt *child : code->children())
    if (const Found found = firstIn(child); found.call) return found;
  return {};
}

} // namespace hpdlc
