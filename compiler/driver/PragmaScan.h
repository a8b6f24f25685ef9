// Rules out pragmas without starting a process, which is what keeps files that have none quick to compile.
#pragma once

#include "driver/CommandLine.h"

#include <map>
#include <set>

namespace hpdlc {

enum class Pragmas {
  None,    ///< No file that the source could include has the word "hpdl" in it.
  Unknown, ///< Only the preprocessor can tell.
  Likely,  ///< Some line reads as an hpdl pragma, though an #if or a comment may hide it.
};

struct Scan {
  /// With --hpdl-openmp, OpenMP's count too.
  Pragmas pragmas = Pragmas::None;
  /// The text of each file that was read, by the path that led to it.
  std::map<std::string, std::string> files;
  /// In one of the program's own files, a macro names a header.
  bool hasComputedIncludes = false;
};

/// Follows every #include, whatever the conditions around it, into every folder that has such a file.
Scan scanSource(const CommandLine &command, const std::string &source);

/// Whether the path leads into a folder in which the system keeps its headers or libraries.
bool isSystemPath(std::string_view path);

struct FoundPragma {
  /// FILE:LINE, and the word after `hpdl`, in lower case. For one of OpenMP's, the name is "omp".
  std::string place, name;
};

struct Preprocessed {
  std::vector<FoundPragma> pragmas;
  /// Those that are no system headers.
  std::set<std::string> files;
};

Preprocessed readPreprocessed(std::string_view text, bool withOpenMp);

} // namespace hpdlc
