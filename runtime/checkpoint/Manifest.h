// All that a save holds besides the program's plain data.
#pragma once

#include "geometry/Region.h"

#include <string>

namespace hpdl::checkpoint {

/// What a run must have in common with the one whose save it resumes.
struct Identity {
  std::string program, source;
  std::vector<std::string> arguments;
};

struct OutputFile {
  std::string path;
  /// Negative if it did not exist.
  Int length = -1;
  /// The program is going to add to what it holds.
  bool continues = false;
};

struct OpenFile {
  std::string path;
  Int position = 0;
};

struct Manifest {
  Identity identity;
  /// How many time loops the program had entered, and how many steps of the last one it had finished.
  Int loop = 0, step = 0;
  std::vector<std::pair<std::string, Int>> sizes;
  std::vector<Int> links;
  std::vector<std::uint32_t> random;
  std::vector<OutputFile> outputs;
  std::vector<OpenFile> open;

  std::string toJson() const;
  static Manifest fromJson(const std::string &text);
};

} // namespace hpdl::checkpoint
