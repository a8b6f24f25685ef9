#include "sites/CouplingState.h"

#include "ir/KnownLibraries.h"
#include "program/Reach.h"
#include "sites/RemoteLibraries.h"

#include <llvm/Demangle/Demangle.h>

using namespace clang;
using hpdl::ir::findLibrary, hpdl::ir::KnownLibrary;

namespace hpdlc {
namespace {

/// A name that a unit has in every program into which it is linked. Empty if it has none.
std::string keyOf(const Program &unit) {
  for (const FunctionDecl *function : unit.functions())
    if (!function->isInlined() && !function->isTemplateInstantiation() &&
        !unit.linkage.symbolOf(function).empty())
      return unit.linkage.symbolOf(function);
  return "";
}

} // namespace

std::vector<std::string> stateOf(ArrayRef<const FunctionDecl *> roots, Linkage &linkage,
                                 ArrayRef<UnseenVariable> unseen) {
  const llvm::DenseSet<const VarDecl *> changeable = changeableGlobals(linkage);
  std::set<std::string> words;
  std::set<const KnownLibrary *> used;
  const auto addName = [&](const std::string &name) {
    const KnownLibrary *library = findLibrary(&KnownLibrary::names, name);
    if (library && name.find(' ') == std::string::npos &&
        (used.insert(library).second || hpdl::ir::matchesAny(library->setters, name)))
      words.insert("@" + name);
  };
  std::vector<Reach> reaches{reachOfStatics(linkage)};
  for (const FunctionDecl *root : roots) reaches.push_back(reachOf(*root, linkage));
  for (const Reach &reach : reaches) {
    for (const auto &[function, source] : reach.outside)
      if (function->getIdentifier()) addName(fullName(*function));
    for (const auto &[global, source] : reach.globals) {
      if (global->getType().isConstant(global->getASTContext()) || !global->getIdentifier()) continue;
      if (isOfLibrary(global)) {
        if (changeable.contains(global)) addName(fullName(*global));
        continue;
      }
      std::string key = linkage.symbolOf(global);
      if (key.empty()) key = keyOf(linkage.unitOf(global));
      if (!key.empty())
        words.insert((changeable.contains(global) ? "!" : "") + global->getNameAsString() + "=" + key);
    }
  }
  for (const auto &[name, key, library] : unseen) {
    if (!library.empty() && findLibrary(&KnownLibrary::files, library)) continue;
    if (key.empty())
      addName(StringRef(llvm::demangle(name)).split('(').first.str());
    else
      words.insert(("?" + name).append("=").append(key));
  }
  return {words.begin(), words.end()};
}

} // namespace hpdlc
