#include "commands/CommandLine.h"

#include <algorithm>
#include <charconv>

namespace hpdl::farm {

// No message quotes a word, since one in the wrong place may be a URL with a password.

CommandLine::CommandLine(std::string_view usage, const Words &words) {
  const bool hasTail = usage.find("FUNCTION") != usage.npos || usage.find("PROGRAM") != usage.npos;
  bool takesOptions = true;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (!takesOptions || !word->starts_with("--")) {
      operands.push_back(*word);
      takesOptions &= !hasTail || operands.size() < 2;
      continue;
    }
    takesOptions = *word != "--";
    if (!takesOptions) continue;
    const std::string name = word->substr(0, word->find('='));
    const std::size_t at = usage.find(name);
    const std::string_view after = at == usage.npos ? "" : usage.substr(at + name.size());
    if (after.empty() || std::isalpha(after[0]) != 0) throw Misuse("there is no option " + name);
    const bool takesValue = after.size() > 1 && after[0] == ' ' && std::isupper(after[1]) != 0;
    const bool isJoined = name != *word;
    if (!takesValue && isJoined) throw Misuse(name + " takes no value");
    if (takesValue && !isJoined && word + 1 == words.end()) throw Misuse(name + " needs a value");
    options_[name].push_back(!takesValue ? "" : isJoined ? word->substr(name.size() + 1) : *++word);
  }
  if (operands.empty()) throw Misuse("the workspace is missing");
  workspace = operands[0];
  operands.erase(operands.begin());
  if (workspace != "-") return;
  const char *setting = std::getenv("HPDL_FARM");
  if (setting == nullptr || *setting == '\0')
    throw Misuse("the workspace '-' stands for HPDL_FARM, which is not set");
  workspace = setting;
}

Int numberIn(const std::string &word, const std::string &what, Int least, Int most) {
  Int number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (error != std::errc() || end != word.data() + word.size() || number < least || number > most)
    throw Misuse(what + " must be a whole number from " + std::to_string(least) +
                 (most == INT64_MAX ? " up" : " to " + std::to_string(most)));
  return number;
}

std::string checkedName(const std::string &word, const std::string &what) {
  const auto isAllowed = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '.' || letter == '-';
  };
  if (word.empty() || word.size() > 200 || word[0] == '-' || word[0] == '.' ||
      !std::ranges::all_of(word, isAllowed))
    throw Misuse(
        what + " must be made of letters, digits, '_', '.' and '-', and start with neither of the last two");
  return word;
}

} // namespace hpdl::farm
