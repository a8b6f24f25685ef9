#include "driver/Preprocess.h"

#include "driver/Failure.h"
#include "driver/Installation.h"
#include "driver/Underlying.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace hpdlc {
namespace {

/// The compiler with the user's options, less those that say what to read and what to write.
Words preprocessor(const CommandLine &command) {
  using enum Role;
  Words words = command.compiler;
  for (const Argument &argument : command.arguments)
    if (!llvm::is_contained({Input, Library, Output, Language, Stage, Preprocess, Depfile, Own},
                            argument.role) &&
        argument.name != "-P")
      append(words, argument.words);
  append(words, includeFlags());
  words.push_back("-w"); // The compilation gives the warnings.
  return words;
}

std::string withSuffix(llvm::StringRef path, llvm::StringRef suffix) {
  llvm::SmallString<128> changed = path;
  llvm::sys::path::replace_extension(changed, suffix);
  return changed.str().str();
}

/// Turns -MD or -MMD into a run of its own, which has to be told the names that -o implied. Empty without
/// them.
Words depfileFlags(const CommandLine &command, const Argument &source, Scratch &scratch) {
  std::string mode;
  Words flags;
  bool hasFile = false, hasTarget = false;
  for (const Argument &option : command.options({Role::Depfile})) {
    if (option.name == "-MD" || option.name == "-MMD")
      mode = option.name == "-MD" ? "-M" : "-MM";
    else if (option.name != "-Wp,")
      append(flags, option.words);
    hasFile |= option.name == "-MF";
    hasTarget |= option.name == "-MT" || option.name == "-MQ";
  }
  if (mode.empty()) return {};
  const Argument *output = command.last({"-o", "--output"});
  const std::string target =
      output ? output->value : withSuffix(llvm::sys::path::filename(source.value), "o");
  if (!hasFile) append(flags, {"-MF", withSuffix(target, "d")});
  // GCC's driver does not look into -Wp, so its preprocessor never hears of the output.
  if (!command.last({"-MD", "-MMD"}) && !askUnderlying(command, source, scratch).isClang) hasTarget = true;
  if (!hasTarget) append(flags, {"-MQ", target});
  flags.push_back(mode);
  return flags;
}

} // namespace

Preprocessed preprocess(const CommandLine &command, const std::string &language, const std::string &path,
                        Scratch &scratch) {
  const bool withOpenMp = command.has("--hpdl-openmp");
  if (language.ends_with("cpp-output")) return readPreprocessed(readFile(path), false);
  Words words = preprocessor(command);
  append(words, {"-E", "-x", language, path});
  const Redirects files = {"", scratch.path("preprocessed"), scratch.path("errors")};
  // If this fails, so will the compilation, and that gives the message.
  run(words, scratch, files);
  return readPreprocessed(readFile(files.output), withOpenMp);
}

bool compilerAccepts(const CommandLine &command, const Argument &source, Scratch &scratch) {
  Words words = preprocessor(command);
  append(words, {"-MD", "-MF", scratch.path("unused"), "-fsyntax-only", "-x", source.language, source.value});
  return run(words, scratch, {"", "", scratch.path("errors")}) == 0;
}

void writeDepfiles(const CommandLine &command, Scratch &scratch) {
  const bool byVariable = std::getenv("DEPENDENCIES_OUTPUT") || std::getenv("SUNPRO_DEPENDENCIES");
  for (const Argument &input : command.arguments) {
    if (!input.isSource() && !input.value.ends_with(".S")) continue;
    Words flags = depfileFlags(command, input, scratch);
    if (flags.empty() && byVariable) flags = {"-E", "-o", "/dev/null"};
    if (flags.empty()) continue;
    Words words = preprocessor(command);
    append(words, flags);
    append(words, {"-x", input.language.empty() ? "none" : input.language, input.value});
    if (const int status = run(words, scratch)) throw Stop{status};
  }
  unsetenv("DEPENDENCIES_OUTPUT");
  unsetenv("SUNPRO_DEPENDENCIES");
}

} // namespace hpdlc
