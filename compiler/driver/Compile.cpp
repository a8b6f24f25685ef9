#include "driver/Compile.h"

#include "driver/Check.h"
#include "driver/Failure.h"
#include "driver/Generate.h"
#include "driver/Installation.h"
#include "driver/Link.h"
#include "driver/Preprocess.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/raw_ostream.h>

#include <map>

namespace hpdlc {
namespace {

/// Such a source can be read only once.
bool isStream(const Argument &source) {
  return source.value == "-" ||
         llvm::sys::fs::get_file_type(source.value) == llvm::sys::fs::file_type::fifo_file;
}

std::string copyStream(const CommandLine &command, const Argument &source, Scratch &scratch) {
  const std::string text = readFile(source.value);
  std::string copy = scratch.write("stream", text);
  // Quoted includes in standard input start from the working folder.
  CommandLine fromHere = command;
  fromHere.arguments.push_back({Role::IncludeFolder, "-iquote", ".", {"-iquote", "."}, ""});
  if (hasPragmas(fromHere, source, copy, scratch))
    throw Failure("a source with hpdl pragmas cannot come from a pipe or standard input; name its file");
  return copy;
}

/// Makes debug information and __BASE_FILE__ name the original, as the user's own maps would have it.
std::string prefixMap(const CommandLine &command, const std::string &generated, const std::string &original) {
  std::string name = original;
  for (const Argument &map : command.options({Role::PrefixMap})) {
    const auto [from, to] = llvm::StringRef(map.value).rsplit('=');
    if (original.starts_with(from)) name = to.str() + original.substr(from.size());
  }
  return "-ffile-prefix-map=" + generated + "=" + name;
}

/// ccache takes the output of -E for the identity of a compilation, and -E leaves macros in pragmas
/// unexpanded. With their definitions in the output, a change to one is noticed.
bool needsDefinitions(const CommandLine &command, Scratch &scratch) {
  if (command.last({"-M", "-MM", "-dM", "-dD", "-dN", "-dU"})) return false;
  return llvm::any_of(command.arguments, [&](const Argument &input) {
    return input.isSource() && !isStream(input) && hasPragmas(command, input, input.value, scratch);
  });
}

} // namespace

int compile(const CommandLine &command, Scratch &scratch) {
  const LinkFlags link = linkFlags(command);
  const bool onlyPreprocess = command.has(Role::Preprocess);
  std::map<const Argument *, std::string> replaced;
  Words added;
  Redirects redirects;
  bool translated = false;
  for (const Argument &source : command.arguments) {
    if (onlyPreprocess || !source.isSource()) continue;
    if (isStream(source)) {
      (source.value == "-" ? redirects.input : replaced[&source]) = copyStream(command, source, scratch);
      continue;
    }
    const Generated generated = generate(command, source, scratch);
    if (generated.ignoresPragmas) added.push_back("-Wno-unknown-pragmas");
    if (generated.path.empty()) continue;
    replaced[&source] = generated.path;
    added.push_back(prefixMap(command, generated.path, source.value));
    translated = true;
  }
  if (translated) writeDepfiles(command, scratch);
  // Generated sources reach the headers beside them through this prefix: see Translation::text.
  if (llvm::SmallString<128> folder; translated && !llvm::sys::fs::current_path(folder))
    added.push_back(("-ffile-prefix-map=" + folder + "/./=").str());
  if (onlyPreprocess && needsDefinitions(command, scratch)) added.push_back("-dD");
  const auto hasIncludes = [&](const Argument &input) {
    return input.language == "c" || input.language == "c++" || input.isHeader() ||
           (onlyPreprocess && input.value == "-");
  };
  if (llvm::any_of(command.arguments, hasIncludes)) append(added, includeFlags());
  if (llvm::any_of(command.arguments, hasIncludes)) append(added, instrumentationFlags(command, scratch));

  Words words = command.compiler;
  append(words, link.before);
  for (const Argument &argument : command.arguments) {
    if (argument.role == Role::Own || (translated && argument.role == Role::Depfile)) continue;
    append(words, replaced.contains(&argument) ? Words{replaced[&argument]} : argument.words);
  }
  append(words, added);
  append(words, link.after);
  return run(words, scratch, redirects);
}

void emit(const CommandLine &command, Scratch &scratch) {
  std::string text;
  if (llvm::none_of(command.arguments, std::mem_fn(&Argument::isSource)))
    throw Failure("--hpdl-emit needs a C or C++ source");
  for (const Argument &source : command.arguments) {
    if (!source.isSource()) continue;
    const std::string path =
        isStream(source) ? copyStream(command, source, scratch) : generate(command, source, scratch).path;
    text += readFile(path.empty() ? source.value : path);
  }
  const Argument *output = command.last({"-o", "--output"});
  llvm::Error error = llvm::writeToOutput(output ? output->value : "-", [&](llvm::raw_ostream &stream) {
    stream << text;
    return llvm::Error::success();
  });
  if (error) throw Failure(llvm::toString(std::move(error)));
}

} // namespace hpdlc
