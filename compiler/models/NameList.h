// Lists of names as the tables write them: with spaces between the names, and with braces for alternatives as
// in a shell. "sin{,f,l} abs" is four names.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <string>
#include <vector>

namespace hpdlc {

std::vector<std::string> expandNames(llvm::StringRef list);
/// For a list without braces.
bool listed(llvm::StringRef list, llvm::StringRef name);

} // namespace hpdlc
