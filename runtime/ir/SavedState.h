// What a time loop changes, and a checkpoint therefore saves: a tree of parts for each variable.
#pragma once

#include "ir/Footprint.h"

#include <iosfwd>

namespace hpdl::ir {

struct SavedPart {
  enum Kind { Variable, Value, Section, Data, Array, Pointer, Moving, Vector, Resized, String, Plan, Stream };
  Kind kind = Data;
  Int offset = 0, size = 0, stride = 0;
  /// What saves call the plain data that it is or leads to. Empty if `parts` describe each element instead.
  std::string type;
  std::string name;
  std::vector<SavedPart> parts;
  bool operator==(const SavedPart &) const = default;
};

/// A line for each part: DEPTH KIND OFFSET SIZE STRIDE TYPE NAME, with `-` for an empty type.
std::vector<std::string> printLines(const std::vector<SavedPart> &roots);
std::vector<SavedPart> parseSavedParts(std::istream &lines);

} // namespace hpdl::ir
