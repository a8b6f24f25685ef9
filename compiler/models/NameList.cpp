#include "models/NameList.h"

#include <llvm/ADT/StringExtras.h>

namespace hpdlc {

static void expand(const std::string &done, llvm::StringRef rest, std::vector<std::string> &names) {
  const auto [before, group] = rest.split('{');
  if (group.empty()) return names.push_back(done + rest.str());
  const auto [choices, after] = group.split('}');
  for (const llvm::StringRef choice : llvm::split(choices, ','))
    expand(done + before.str() + choice.str(), after, names);
}

std::vector<std::string> expandNames(llvm::StringRef list) {
  llvm::SmallVector<llvm::StringRef> words;
  llvm::SplitString(list, words);
  std::vector<std::string> names;
  for (const llvm::StringRef word : words) expand("", word, names);
  return names;
}

bool listed(llvm::StringRef list, llvm::StringRef name) {
  return !name.empty() && llvm::is_contained(llvm::split(list, ' '), name);
}

} // namespace hpdlc
