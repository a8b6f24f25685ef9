#include "sql/Database.h"

#include <filesystem>

namespace hpdl::farm {

std::string Database::translate(std::string statement, Dialect dialect) {
  for (const auto &[word, meaning] : dialect)
    for (std::size_t at = 0; (at = statement.find(word, at)) != std::string::npos; at += meaning.size())
      statement.replace(at, word.size(), meaning);
  return statement;
}

Address::Address(const std::string &name)
    : isUrl(name.starts_with("postgresql://") || name.starts_with("postgres://")) {
  // A URL with a slip in it must not be shown as a folder's name.
  const bool isGarbled = name.find("password=") != std::string::npos ||
                         (name.find(":/") != std::string::npos && name.find(":/") < name.find('/')) ||
                         (name.find(':') < name.find('@') && name.find('@') != std::string::npos &&
                          !std::filesystem::is_directory(name));
  if (name.empty() || (!isUrl && isGarbled))
    throw Failure("a workspace must be a folder, or a URL that starts with postgresql://");
  secret = isUrl ? name : std::filesystem::absolute(name).string();
  shown = isUrl ? withoutPassword(name) : name;
}

} // namespace hpdl::farm
