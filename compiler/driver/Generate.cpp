#include "driver/Generate.h"

#include "basic/Reasons.h"
#include "driver/Failure.h"
#include "driver/Preprocess.h"
#include "driver/Translator.h"

#include <llvm/ADT/STLExtras.h>

#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>

namespace hpdlc {
namespace {

/// The serial program is right on any number of ranks, so a file that cannot be translated is compiled as it
/// is.
Generated ignorePragmas(const CommandLine &command, const Argument &source, llvm::StringRef place,
                        llvm::StringRef reason, Scratch &scratch) {
  // If the code is at fault, the compiler will say so.
  if (!compilerAccepts(command, source, scratch)) return {"", true};
  for (const FoundPragma &pragma : preprocess(command, source.language, source.value, scratch).pragmas)
    if (pragma.name == "local" || pragma.name == "proxy")
      throw Failure(place.str() + ": the '" + pragma.name + "' at " + pragma.place +
                    " cannot be left out, and " + reason.str());
  const std::string message = "the directives of this file have no effect: " + reason.str();
  if (!reportSerial(serialSeverity(command), place.str(), message)) throw Stop{1};
  return {.ignoresPragmas = true, .verdicts = {{place.str(), true, message}}};
}

} // namespace

bool hasPragmas(const CommandLine &command, const Argument &source, const std::string &path,
                Scratch &scratch) {
  return scanSource(command, path).pragmas != Pragmas::None &&
         !preprocess(command, source.language, path, scratch).pragmas.empty();
}

bool needsTranslation(const CommandLine &command, const Argument &source, Pragmas guess, Scratch &scratch) {
  const bool isPreprocessed = source.language.ends_with("cpp-output");
  if (guess == Pragmas::None || ((guess == Pragmas::Unknown || isPreprocessed) &&
                                 preprocess(command, source.language, source.value, scratch).pragmas.empty()))
    return false;
  if (isPreprocessed)
    throw Failure(source.value +
                  " is preprocessed and has hpdl pragmas; compile the original source instead");
  return true;
}

Generated store(const Translation &translation, const Argument &source, Scratch &scratch) {
  const bool changed = translation.outcome == Translation::Outcome::Translated;
  return {changed ? scratch.write(llvm::sys::path::filename(source.value).str(), translation.text) : "",
          false, translation.digest, translation.verdicts};
}

std::vector<FoundPragma> missedPragmas(const CommandLine &command, const Argument &source,
                                       const Generated &generated, Scratch &scratch) {
  const bool written = !generated.path.empty();
  CommandLine plain = command;
  std::erase_if(plain.arguments, [](const Argument &option) { return option.name == "--hpdl-openmp"; });
  const std::string text = written ? readFile(generated.path) : "";
  if (text.find("HPDL_CONFIRMS") != std::string::npos) {
    CommandLine confirming = command;
    confirming.arguments.push_back({Role::Parse, "-D", "HPDL_CONFIRMS", {"-DHPDL_CONFIRMS"}, ""});
    Argument copy = source;
    copy.value = generated.path;
    if (!compilerAccepts(confirming, copy, scratch)) return {{source.value, "unconfirmed"}};
  }
  if (written && text.find("HPDL_UNSEEN_BRANCH") == std::string::npos &&
      scanSource(plain, generated.path).pragmas != Pragmas::Likely)
    return {};
  return preprocess(plain, source.language, written ? generated.path : source.value, scratch).pragmas;
}

Generated generate(const CommandLine &command, const Argument &source, bool awaitsLink, Scratch &scratch) {
  const ProgramRequest request = {{requestFor(command, source, scratch)},
                                  awaitsLink,
                                  false,
                                  {},
                                  !awaitsLink && command.has("--hpdl-serve")};
  const Translation translation = runTranslator(request, scratch).front();
  llvm::errs() << translation.effects << translation.messages;
  if (translation.outcome == Translation::Outcome::Failed) throw Stop{1};
  if (const auto [place, reason] = llvm::StringRef(translation.text).split('\n');
      translation.outcome == Translation::Outcome::Unreadable)
    return ignorePragmas(command, source, place, reason, scratch);

  Generated generated = store(translation, source, scratch);
  const std::vector<FoundPragma> missed = missedPragmas(command, source, generated, scratch);
  if (!missed.empty() && missed[0].name == "unconfirmed") {
    const std::string what =
        "it has a size or a constant on which '" + command.compiler.back() + "' disagrees";
    return ignorePragmas(command, source, source.value, Cause(Reason::ClangCannotRead, what).text(), scratch);
  }
  for (const FoundPragma &pragma : missed)
    if (pragma.name != "unseen")
      throw Failure(pragma.place + ": '" + command.compiler.back() +
                    "' reaches this hpdl pragma, but Clang, which " +
                    "translates the file, does not; look for an #if that tests the compiler, or a header "
                    "that needs -I");
  if (!missed.empty())
    return ignorePragmas(command, source, missed[0].place,
                         Cause(Reason::UnseenBranch, command.compiler.back()).text(), scratch);
  return generated;
}

std::string mappedName(const CommandLine &command, const std::string &path) {
  std::string name = path;
  for (const Argument &map : command.options({Role::PrefixMap})) {
    const auto [from, to] = llvm::StringRef(map.value).rsplit('=');
    if (path.starts_with(from)) name = to.str() + path.substr(from.size());
  }
  return name;
}

Words flagsForGenerated(const CommandLine &command, const Argument &source, const Generated &generated) {
  if (generated.ignoresPragmas) return {"-Wno-unknown-pragmas"};
  if (generated.path.empty()) return {};
  // Debug information and __BASE_FILE__ name the original. For the headers beside it, see Translation::text.
  Words flags = {"-ffile-prefix-map=" + generated.path + "=" + mappedName(command, source.value),
                 "-ffile-prefix-map=" + absolute(".") + "/="};
  if (const std::string text = readFile(generated.path);
      llvm::StringRef(text).contains("HPDL_SIMD ") || llvm::StringRef(text).contains("HPDL_IN_LANES("))
    append(flags, {"-fopenmp-simd", "-DHPDL_HAS_SIMD"});
  return flags;
}

} // namespace hpdlc
