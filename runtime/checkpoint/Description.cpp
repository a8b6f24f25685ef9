#include "checkpoint/Description.h"

#include "evaluate/Memory.h"

#include <set>
#include <sstream>

namespace hpdl::checkpoint {

Description::Description(const char *text, std::va_list values) {
  constexpr std::string_view kinds[] = {"variable", "value",  "section", "data",   "array", "pointer",
                                        "moving",   "vector", "resized", "string", "plan",  "stream"};
  static auto &files = *new std::set<std::string>;
  std::istringstream in(text);
  std::string word;
  in >> word >> place.line >> std::ws;
  std::getline(in, word);
  place.file = files.insert(word).first->c_str();

  Part part;
  for (int depth = 0;
       in >> depth >> word >> part.offset >> part.size >> part.stride >> part.type >> part.name;) {
    part.kind = static_cast<Part::Kind>(std::ranges::find(kinds, word) - kinds);
    if (part.type == "-") part.type.clear();
    std::vector<Part> *siblings = &roots;
    while (depth-- > 0) siblings = &siblings->back().parts;
    siblings->push_back(part);
  }
  for (const Part &root : roots) {
    const Address start = addressOf(va_arg(values, void *));
    arguments.push_back({start, root.kind == Part::Value ? start : start + va_arg(values, long)});
  }
}

} // namespace hpdl::checkpoint
