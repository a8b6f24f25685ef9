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

  Roots *list = this;
  for (Part &root : ir::parseSavedParts(in)) {
    if (root.kind == Part::Data) {
      usesHandles |= root.type.empty() && root.name == "handles";
      if (root.type == "unhashed") unhashed = root.name;
      if (root.type.empty() && root.name == "inputs") list = &inputs;
      continue;
    }
    const Address start = addressOf(va_arg(values, void *));
    list->arguments.push_back({start, root.kind == Part::Value ? start : start + va_arg(values, long)});
    list->roots.push_back(std::move(root));
  }
}

} // namespace hpdl::checkpoint
