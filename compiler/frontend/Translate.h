// One source file in, one generated source out. This header is free of Clang's.
#pragma once

#include <string>
#include <vector>

namespace hpdl {

struct TranslateRequest {
  /// As the user spelled it.
  std::string source;
  /// Flags for Clang's driver: language, macros, include paths, resource directory, colour. No input or
  /// output.
  std::vector<std::string> parserFlags;
  /// Print a remark for each loop.
  bool explain = false;
  /// How to report [-Whpdl-serial].
  enum class Severity { Ignore, Warning, Error } serialLoops = Severity::Warning;
};

struct Translation {
  /// NoPragmas: compile the original, whatever Clang thought of it. Failed: diagnostics have been printed.
  enum class Outcome { NoPragmas, Translated, Failed } outcome = Outcome::Failed;
  /// Compiles from any folder, with the user's flags and the runtime's include path. A header whose usual
  /// name is relative is included as `WORKING-FOLDER/./NAME`: mapping that prefix away restores its
  /// `__FILE__`.
  std::string text;
};

Translation translate(const TranslateRequest &request);

} // namespace hpdl
