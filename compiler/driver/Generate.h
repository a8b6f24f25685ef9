// Decides whether a source has pragmas, and has it translated on its own.
#pragma once

#include "basic/Request.h"
#include "driver/PragmaScan.h"
#include "driver/Process.h"

namespace hpdlc {

/// Whether the underlying compiler would meet a directive in `path`, which holds the text of `source`.
bool hasPragmas(const CommandLine &command, const Argument &source, const std::string &path,
                Scratch &scratch);

/// The same, but it takes a likely pragma for a real one, which the translator will sort out.
bool needsTranslation(const CommandLine &command, const Argument &source, Pragmas guess, Scratch &scratch);

struct Generated {
  /// Empty if the original is to be compiled. It has the file name of the original, so that the compiler
  /// derives the same names for its outputs.
  std::string path;
  /// The original has directives, which could not be translated. They run serially, and the user has been
  /// warned.
  bool ignoresPragmas = false;
  /// As in Translation.
  std::string digest;
  std::vector<Verdict> verdicts;
};

Generated generate(const CommandLine &command, const Argument &source, bool awaitsLink, Scratch &scratch);

/// Puts the text where the compiler can read it.
Generated store(const Translation &translation, const Argument &source, Scratch &scratch);

/// The two compilers do not predefine all macros alike, so the real one may reach code that Clang skipped.
/// That is a pragma named "unseen". One named "unconfirmed" says that they differ on a size or a constant.
std::vector<FoundPragma> missedPragmas(const CommandLine &command, const Argument &source,
                                       const Generated &generated, Scratch &scratch);

/// The path as the user's prefix maps would have it.
std::string mappedName(const CommandLine &command, const std::string &path);

/// What the compiler needs besides the user's options.
Words flagsForGenerated(const CommandLine &command, const Argument &source, const Generated &generated);

} // namespace hpdlc
