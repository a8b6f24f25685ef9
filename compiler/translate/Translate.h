// One source file in, one generated source out. This header is free of Clang's.
#pragma once

#include "basic/Request.h"

namespace hpdlc {

struct Translation {
  /// NoPragmas: compile the original, whatever Clang thought of it. Failed: `messages` says why.
  /// Unreadable: Clang rejects the code around the directives, or the translator has failed.
  enum class Outcome { NoPragmas, Translated, Failed, Unreadable } outcome = Outcome::Failed;
  /// Compiles from any folder, with the user's flags and the runtime's include path. A header whose usual
  /// name is relative is included as `WORKING-FOLDER/./NAME`: mapping that prefix away restores its
  /// `__FILE__`. If the file is Unreadable, this has a line with the place and a line with the reason.
  std::string text;
  /// Diagnostics, ready to be printed.
  std::string messages;
  /// What the interpreter found for each directive, if the request asks for it.
  std::string effects;
};

Translation translate(const TranslateRequest &request);

} // namespace hpdlc
