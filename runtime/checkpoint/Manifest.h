// All that a save holds besides the program's plain data.
#pragma once

#include "geometry/Region.h"

#include <map>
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
  /// Whether it is open for appending, or -1 if that is not known; and the indicators of its FILE.
  int appends = -1, indicators = 0;
};

struct Digest {
  Int bytes = 0;
  std::uint64_t hash = 0;
  /// Two runs that are given the same are sure to have the same bytes.
  bool exact = true;
};

/// What the code before the loop was given, and what it made of that. It is empty in format 1.
struct Prelude {
  /// The names of the source files, by their hashes.
  std::map<std::string, std::string> units;
  /// What each file held that the program has read and not written, in the loop too.
  std::map<std::string, std::string> files;
  /// The results of each call that reads a clock or a source of randomness, end to end.
  std::map<std::string, std::string> readings;
  /// Hashes of whatever else values may come from, such as variables of the environment.
  std::map<std::string, std::uint64_t> origins;
  /// Of all that the loop reads or changes, before its first step.
  std::map<std::string, Digest> values;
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
  Prelude prelude = {};
  /// The process id that the program sees, and the steady clocks at the save.
  Int process = 0;
  std::vector<Int> clocks = {};
  /// The settings of the process that the steps have changed.
  std::vector<std::pair<std::string, std::string>> settings = {};
  /// `errno`, or -1 if that is not known.
  int error = -1;
  /// What io::Formats writes.
  std::string formats = {};
  /// A part of the state that could not be saved, or nothing.
  std::string lacks = {};

  std::string toJson() const;
  static Manifest fromJson(const std::string &text);
};

} // namespace hpdl::checkpoint
