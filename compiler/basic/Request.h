// What the driver asks of the translator. This header is free of Clang's.
#pragma once

#include <string>
#include <vector>

namespace hpdlc {

struct TranslateRequest {
  /// As the user spelled it.
  std::string source;
  /// Flags for Clang's driver: language, macros, include paths, resource directory, colour. No input or
  /// output.
  std::vector<std::string> parserFlags;
  /// Print a remark for each loop.
  bool explain = false;
  /// List the effects of each directive.
  bool printEffects = false;
  /// How to report [-Whpdl-serial].
  enum class Severity { Ignore, Warning, Error } serialLoops = Severity::Warning;
};

} // namespace hpdlc
