// One source file in, one generated source out. This header is free of Clang's.
#pragma once

#include "basic/Request.h"

namespace hpdlc {

struct Translation {
  /// NoPragmas: compile the original, whatever Clang thought of it. Failed: `messages` says why.
  enum class Outcome { NoPragmas, Translated, Failed } outcome = Outcome::Failed;
  /// Compiles from any folder, with the user's flags and the runtime's include path. A header whose usual
  /// name is relative is included as `WORKING-FOLDER/./NAME`: mapping that prefix away restores its
  /// `__FILE__`.
  std::string text;
  /// Diagnostics, ready to be printed.
  std::string messages;
  /// What the interpreter found for each directive, if the request asks for it.
  std::string effects;
};

Translation translate(const TranslateRequest &request);

} // namespace hpdlc
