#include "driver/Generate.h"

#include "Config.h"
#include "driver/Failure.h"
#include "driver/Installation.h"
#include "driver/PragmaScan.h"
#include "driver/Preprocess.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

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
  append(flags, {"-idirafter", installed("libexec/hpdl/include")});
  return flags;
}

/// Gives false if Clang met no pragma. TranslatorMain.cpp is the other end.
bool runTranslator(const CommandLine &command, const Argument &source, const std::string &output,
                   Scratch &scratch) {
  Words words = {installed("libexec/hpdl/hpdl-translate"),
                 source.value,
                 output,
                 serialSeverity(command),
                 command.has("--hpdl-explain") ? "explain" : "quiet",
                 command.has("--hpdl-effects") ? "effects" : "quiet"};
  append(words, parserFlags(command, source));
  if (run(words, scratch)) throw Stop{1};
  return llvm::sys::fs::exists(output);
}

} // namespace

bool hasPragmas(const CommandLine &command, const Argument &source, const std::string &path,
                Scratch &scratch) {
  return scanForPragmas(command, path) != Pragmas::None &&
         !preprocessForPragma(command, source.language, path, scratch).empty();
}

std::string generate(const CommandLine &command, const Argument &source, Scratch &scratch) {
  const Pragmas guess = scanForPragmas(command, source.value);
  if (guess == Pragmas::None) return "";
  const auto pragmaIn = [&](const std::string &path) {
    return preprocessForPragma(command, source.language, path, scratch);
  };
  const bool isPreprocessed = source.language.ends_with("cpp-output");
  if ((guess == Pragmas::Unknown || isPreprocessed) && pragmaIn(source.value).empty()) return "";
  if (isPreprocessed)
    throw Failure(source.value +
                  " is preprocessed and has hpdl pragmas; compile the original source instead");

  std::string output = scratch.path(llvm::sys::path::filename(source.value).str());
  const bool translated = runTranslator(command, source, output, scratch);

  // The two compilers predefine different macros, so the real one may reach a pragma that Clang skipped.
  std::string missed;
  if (!translated)
    missed = pragmaIn(source.value);
  else if (scanForPragmas(command, output) == Pragmas::Likely)
    missed = pragmaIn(output);
  if (!missed.empty())
    throw Failure(
        missed + ": '" + command.compiler.back() + "' reaches this hpdl pragma, but Clang, which " +
        "translates the file, does not; look for an #if that tests the compiler, or a header that " +
        "needs -I");
  return translated ? output : "";
}

} // namespace hpdlc
