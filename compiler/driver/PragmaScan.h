// Rules out pragmas without starting a process, which is what keeps files that have none quick to compile.
#pragma once

#include "driver/CommandLine.h"

namespace hpdlc {

enum class Pragmas {
  None,    ///< No file that the source could include has the word "hpdl" in it.
  Unknown, ///< Only the preprocessor can tell.
  Likely,  ///< Some line reads as an hpdl pragma, though an #if or a comment may hide it.
};

/// Follows every #include, whatever the conditions around it, into every folder that has such a file.
Pragmas scanForPragmas(const CommandLine &command, const std::string &source);

struct FoundPragma {
  /// FILE:LINE, and the word after `hpdl`, in lower case.
  std::string place, name;
};

std::vector<FoundPragma> findPragmas(std::string_view preprocessed);

} // namespace hpdlc
