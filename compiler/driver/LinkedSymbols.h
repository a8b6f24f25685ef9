// What the files that a link takes define, where hpdlc has no source of them.
#pragma once

#include "basic/Request.h"

#include <llvm/ADT/StringRef.h>

#include <set>

namespace hpdlc {

struct LinkedSymbols {
  /// From what the linker's --trace prints. `seen` has the objects whose sources the translator has read.
  LinkedSymbols(llvm::StringRef trace, const std::set<std::string> &seen);

  /// The C library's are left out: a program that declares one of those itself means its own.
  std::set<std::string> definitions;
  /// Of objects, and of the members of archives.
  std::vector<UnseenVariable> variables;
};

} // namespace hpdlc
