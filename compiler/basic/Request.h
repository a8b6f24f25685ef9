// What the driver asks of the translator, and what it gets back. This header is free of Clang's.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

namespace hpdlc {

/// One source file, which with its headers is a translation unit.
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
  /// What OpenMP's pragmas are: another tool's, or directives, whose loops may also run on threads.
  enum class OpenMp { Foreign, OneThread, Threads } openMp = OpenMp::Foreign;

  // The rest is for a unit that was compiled earlier, and is read again at the link.
  std::string folder;
  /// The program's own files as they were then, by their absolute paths.
  std::map<std::string, std::string> files;
  /// The other files that are known not to have changed.
  std::vector<std::string> installed;
  /// The places of the directives that the user has been warned of.
  std::vector<std::string> warned;

  bool isCompiled() const { return !folder.empty(); }
  auto fields() {
    return std::tie(source, parserFlags, explain, printEffects, serialLoops, openMp, folder, files, installed,
                    warned);
  }
};

/// A variable that may change, in code whose source is not at hand. With no key: a symbol that it imports.
struct UnseenVariable {
  /// `key` tells it from others of that name, in any program. `library` is its archive's name, or empty.
  std::string name, key, library;

  auto fields() { return std::tie(name, key, library); }
};

struct ProgramRequest {
  std::vector<TranslateRequest> units;
  /// A link step will look at the unit again, and may then have the bodies of what it calls.
  bool awaitsLink = false;
  /// The units are all the code that can name the program's variables, or derive from its classes.
  bool closed = false;
  /// Symbols whose calls the linker sends elsewhere.
  std::vector<std::string> wrapped;
  /// The program has no `main`, and makes the calls of its remote functions for another.
  bool serves = false;
  /// These two are only for coupled programs. The first has the remote functions that such code defines.
  std::vector<std::string> linked;
  std::vector<UnseenVariable> unseenVariables;

  auto fields() { return std::tie(units, awaitsLink, closed, wrapped, serves, linked, unseenVariables); }
};

/// What became of a directive.
struct Verdict {
  /// FILE:LINE:COLUMN.
  std::string place;
  bool isLoop = false;
  /// Empty if it is shared.
  std::string reason;
  /// The diagnostic, without its place, if it is held back until the link.
  std::string deferred;
  bool isError = false;

  auto fields() { return std::tie(place, isLoop, reason, deferred, isError); }
};

struct Translation {
  /// Unchanged: compile the original, whatever Clang thought of it. Failed: `messages` says why.
  /// Unreadable: Clang rejects the code around the directives, or the translator has failed.
  enum class Outcome { Unchanged, Translated, Failed, Unreadable } outcome = Outcome::Failed;
  /// Compiles from any folder, with the user's flags and the runtime's include path. A header whose usual
  /// name is relative is included as `WORKING-FOLDER/./NAME`: mapping that prefix away restores its
  /// `__FILE__`. The request's `files` are in the text itself. If the file is Unreadable, this has a line
  /// with the place and a line with the reason.
  std::string text;
  /// Diagnostics, ready to be printed.
  std::string messages;
  /// What the interpreter found for each directive, if the request asks for it.
  std::string effects;
  /// A hash of the changes to the source. Empty if there are none.
  std::string digest;
  std::vector<Verdict> verdicts;

  auto fields() { return std::tie(outcome, text, messages, effects, digest, verdicts); }
};

} // namespace hpdlc
