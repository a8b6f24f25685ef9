#include "sites/Searches.h"

using namespace clang;

namespace hpdlc {
namespace {

bool declaresOnlyVariables(const Stmt *code) {
  if (const auto *declarations = dyn_cast_or_null<DeclStmt>(code))
    for (const Decl *decl : declarations->decls())
      if (const auto *variable = dyn_cast<VarDecl>(decl);
          !variable || !variable->hasLocalStorage() || isa<DecompositionDecl>(variable))
        return false;
  return !code || llvm::all_of(code->children(), declaresOnlyVariables);
}

bool isNeverNegative(Sym value, const LoopNest &nest) {
  value = withoutWraps(value);
  const auto rises = [](Sym first, Sym step) {
    return first.constant().value_or(-1) >= 0 && step.constant().value_or(0) > 0;
  };
  if (value.kind() == Sym::Range) return rises(value.operands()[0], value.operands()[2]);
  return value == nest.loops[0].index && rises(nest.starts[0], nest.loops[0].step);
}

} // namespace

bool canRepeatKeys(const Directive &directive, const FunctionDecl *function) {
  // In another instantiation of a template, the key need not be a number.
  for (const DeclContext *scope = function; scope; scope = scope->getParent())
    if (const auto *around = dyn_cast<FunctionDecl>(scope); around && around->isTemplateInstantiation())
      return false;
  return directive.marker && declaresOnlyVariables(directive.body);
}

std::optional<Refusal> checkSearches(const Effects &effects, const LoopNest &nest) {
  for (const Search &search : effects.searches) {
    const auto changes = [&](const Access &read) {
      return llvm::is_contained(nest.variables, read.base) ||
             llvm::any_of(effects.accesses, [&](const Access &write) {
               return write.kind != Access::Read && write.mayOverlap(read);
             });
    };
    if (llvm::any_of(search.reads, changes) || (search.found && !isNeverNegative(*search.found, nest)))
      return Refusal{{Reason::OrderedResult, search.places[0]->getName()}, search.key};
  }
  return std::nullopt;
}

} // namespace hpdlc
