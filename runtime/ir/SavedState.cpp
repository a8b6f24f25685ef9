#include "ir/SavedState.h"

#include "ir/Vocabulary.h"

#include <sstream>

namespace hpdl::ir {
namespace {

constexpr auto partNames = std::to_array<Word>({"variable", "value", "section", "data", "array", "pointer",
                                                "moving", "vector", "resized", "string", "plan", "stream"});

void print(const std::vector<SavedPart> &parts, int depth, std::vector<std::string> &lines) {
  for (const SavedPart &part : parts) {
    std::ostringstream line;
    line << depth << ' ' << partNames[part.kind] << ' ' << part.offset << ' ' << part.size << ' '
         << part.stride << ' ' << (part.type.empty() ? "-" : part.type) << ' ' << part.name;
    lines.push_back(line.str());
    print(part.parts, depth + 1, lines);
  }
}

} // namespace

std::vector<std::string> printLines(const std::vector<SavedPart> &roots) {
  std::vector<std::string> lines;
  print(roots, 0, lines);
  return lines;
}

std::vector<SavedPart> parseSavedParts(std::istream &lines) {
  std::vector<SavedPart> roots;
  SavedPart part;
  std::string word;
  for (int depth = 0;
       lines >> depth >> word >> part.offset >> part.size >> part.stride >> part.type >> part.name;) {
    part.kind = lookUp<SavedPart::Kind>(partNames, word).value();
    if (part.type == "-") part.type.clear();
    std::vector<SavedPart> *siblings = &roots;
    while (depth-- > 0) siblings = &siblings->back().parts;
    siblings->push_back(part);
  }
  return roots;
}

} // namespace hpdl::ir
