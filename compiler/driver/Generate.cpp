#include "driver/Generate.h"

#include "Config.h"
#include "basic/Reasons.h"
#include "driver/Failure.h"
#include "driver/Installation.h"
#include "driver/PragmaScan.h"
#include "driver/Preprocess.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

namespace hpdlc {
namespace {

const char *serialSeverity(const CommandLine &command) {
  const Argument *shown = command.last({"-Whpdl-serial", "-Wno-hpdl-serial", "-Werror=hpdl-serial"});
  if (command.has("-w") || (shown && shown->name == "-Wno-hpdl-serial")) return "ignore";
  const Argument *fatal = command.last({"-Werror=hpdl-serial", "-Wno-error=hpdl-serial"});
  if (!fatal) fatal = command.last({"-Werror", "-Wno-error"});
  return fatal && fatal->name.starts_with("-Werror") ? "error" : "warning";
}

Words parserFlags(const CommandLine &command, const Argument &source) {
  using enum Role;
  // Warnings are the real compiler's business. This also admits old C that GCC accepts, such as implicit int.
  Words flags = {"-x", source.language, "-resource-dir", HPDL_CLANG_RESOURCE_FOLDER, "-Wno-everything"};
  for (const Argument &option : command.options({Parse, IncludeFolder, IncludeFile, Relocate})) {
    // One command may hold both C and C++, with a standard for one of them.
    const bool isStandard = option.name == "-std=" || option.name == "--std";
    if (isStandard && llvm::StringRef(option.value).contains("++") != (source.language == "c++")) continue;
    // Clang's driver would swap the file for a precompiled header next to it, which is another compiler's.
    if (option.role == IncludeFile)
      append(flags,
             {"-Xclang", option.name == "-imacros" ? "-imacros" : "-include", "-Xclang", option.value});
    else
      append(flags, option.words);
  }
  append(flags, includeFlags());
  append(flags, {"-isystem", installed("libexec/hpdl/include")});
  return flags;
}

/// TranslatorMain.cpp is the other end.
int runTranslator(const CommandLine &command, const Argument &source, const std::string &output,
                  Scratch &scratch) {
  Words words = {installed("libexec/hpdl/hpdl-translate"),
                 source.value,
                 output,
                 serialSeverity(command),
                 command.has("--hpdl-explain") ? "explain" : "quiet",
                 command.has("--hpdl-effects") ? "effects" : "quiet"};
  append(words, parserFlags(command, source));
  append(words, identityFlags(command, source, scratch));
  return run(words, scratch);
}

/// The serial program is right on any number of ranks, so a file that cannot be translated is compiled as it
/// is.
Generated ignorePragmas(const CommandLine &command, const Argument &source, llvm::StringRef place,
                        llvm::StringRef reason, Scratch &scratch) {
  // If the code is at fault, the compiler will say so.
  if (!compilerAccepts(command, source, scratch)) return {"", true};
  for (const FoundPragma &pragma : preprocessForPragmas(command, source.language, source.value, scratch))
    if (pragma.name == "local" || pragma.name == "proxy")
      throw Failure(place.str() + ": the '" + pragma.name + "' at " + pragma.place +
                    " cannot be left out, and " + reason.str());
  const llvm::StringRef severity = serialSeverity(command);
  if (severity != "ignore")
    llvm::errs() << place << ": " << severity << ": the directives of this file have no effect: " << reason
                 << " [-Whpdl-serial]\n";
  if (severity == "error") throw Stop{1};
  return {"", true};
}

} // namespace

bool hasPragmas(const CommandLine &command, const Argument &source, const std::string &path,
                Scratch &scratch) {
  return scanForPragmas(command, path) != Pragmas::None &&
         !preprocessForPragmas(command, source.language, path, scratch).empty();
}

Generated generate(const CommandLine &command, const Argument &source, Scratch &scratch) {
  const Pragmas guess = scanForPragmas(command, source.value);
  if (guess == Pragmas::None) return {};
  const auto pragmasIn = [&](const std::string &path) {
    return preprocessForPragmas(command, source.language, path, scratch);
  };
  const bool isPreprocessed = source.language.ends_with("cpp-output");
  if ((guess == Pragmas::Unknown || isPreprocessed) && pragmasIn(source.value).empty()) return {};
  if (isPreprocessed)
    throw Failure(source.value +
                  " is preprocessed and has hpdl pragmas; compile the original source instead");

  const std::string output = scratch.path(llvm::sys::path::filename(source.value).str());
  const int status = runTranslator(command, source, output, scratch);
  if (status != 0 && status != 2) throw Stop{1};
  const bool written = llvm::sys::fs::exists(output);
  const std::string text = written ? readFile(output) : "";
  if (const auto [place, reason] = llvm::StringRef(text).split('\n'); status == 2)
    return ignorePragmas(command, source, place, reason, scratch);

  // The two compilers do not predefine all macros alike, so the real one may reach code that Clang skipped.
  std::vector<FoundPragma> missed;
  if (!written || llvm::StringRef(text).contains("HPDL_UNSEEN_BRANCH") ||
      scanForPragmas(command, output) == Pragmas::Likely)
    missed = pragmasIn(written ? output : source.value);
  for (const FoundPragma &pragma : missed)
    if (pragma.name != "unseen")
      throw Failure(pragma.place + ": '" + command.compiler.back() +
                    "' reaches this hpdl pragma, but Clang, which " +
                    "translates the file, does not; look for an #if that tests the compiler, or a header "
                    "that needs -I");
  if (!missed.empty())
    return ignorePragmas(command, source, missed[0].place,
                         Cause(Reason::UnseenBranch, command.compiler.back()).text(), scratch);
  return {written ? output : ""};
}

} // namespace hpdlc
