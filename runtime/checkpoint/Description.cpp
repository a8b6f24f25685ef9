#include "checkpoint/Description.h"

#include "evaluate/Memory.h"

#include <set>
#include <sstream>

namespace hpdl::checkpoint {

Description::Description(const char *text, std::va_list values) {
  static auto &files = *new std::set<std::string>;
  std::istringstream in(text);
  std::string word;
  in >> word >> place.line >> std::ws;
  std::getline(in, word);
  place.file = files.insert(word).first->c_str();

  roots = ir::parseSavedParts(in);
  for (const Part &root : roots) {
    const Address start = addressOf(va_arg(values, void *));
    arguments.push_back({start, root.kind == Part::Value ? start : start + va_arg(values, long)});
  }
}

} // namespace hpdl::checkpoint
