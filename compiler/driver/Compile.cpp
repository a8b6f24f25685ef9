#include "driver/Compile.h"

#include "driver/Check.h"
#include "driver/Failure.h"
#include "driver/Generate.h"
#include "driver/Installation.h"
#include "driver/Link.h"
#include "driver/LinkStep.h"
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

/// ccache takes the output of -E for the identity of a compilation, and -E leaves macros in pragmas
/// other than OpenMP's unexpanded. With their definitions in the output, a change to one is noticed.
bool needsDefinitions(CommandLine command, Scratch &scratch) {
  if (command.last({"-M", "-MM", "-dM", "-dD", "-dN", "-dU"})) return false;
  std::erase_if(command.arguments, [](const Argument &option) { return option.name == "--hpdl-openmp"; });
  return llvm::any_of(command.arguments, [&](const Argument &input) {
    return input.isSource() && !isStream(input) && hasPragmas(command, input, input.value, scratch);
  });
}

/// ccache knows hpdlc, but not the compiler underneath, which the environment chooses. It takes what the
/// preprocessor says on standard error for part of the identity too, and does not show it.
void describeCompilerToCcache(const CommandLine &command, Words &added) {
  // ccache sets this for the commands that it runs. A user may have set it too, but gives no such output.
  const Argument *output = command.last({"-o"});
  if (!std::getenv("CCACHE_DISABLE") || !output || !llvm::StringRef(output->value).contains("cpp_stdout"))
    return;
  const std::string path = findProgram(command.compiler[0]);
  llvm::sys::fs::file_status status;
  if (llvm::sys::fs::status(path, status)) return;
  llvm::errs() << path << ' ' << status.getSize() << ' '
               << llvm::sys::toTimeT(status.getLastModificationTime());
  for (const std::string &word : llvm::drop_begin(command.compiler)) llvm::errs() << ' ' << word;
  append(added, {"-include", installed("include/hpdl/ccache.h")});
}

/// The command for the underlying compiler.
Words assemble(const CommandLine &command, const Replacements &replaced, Words added, Scratch &scratch) {
  const auto hasIncludes = [&](const Argument &input) {
    return input.language == "c" || input.language == "c++" || input.isHeader() ||
           (command.has(Role::Preprocess) && input.value == "-");
  };
  if (llvm::any_of(command.arguments, hasIncludes)) append(added, includeFlags());
  if (llvm::any_of(command.arguments, hasIncludes)) append(added, instrumentationFlags(command, scratch));
  const LinkFlags link = linkFlags(command);
  Words words = command.compiler;
  append(words, link.before);
  for (const Argument &argument : command.arguments)
    if (argument.role != Role::Own)
      append(words, replaced.contains(&argument) ? replaced.at(&argument) : argument.words);
  append(words, added);
  append(words, link.after);
  return words;
}

void omit(const CommandLine &command, Role role, Replacements &replaced) {
  for (const Argument &argument : command.arguments)
    if (argument.role == role) replaced[&argument] = {};
}

/// Links the program as it stands, to learn what the linker takes from archives. If that fails, so will the
/// real link, which gives the message.
std::string traceLink(const CommandLine &command, Replacements replaced, const std::string &input,
                      Scratch &scratch) {
  omit(command, Role::Output, replaced);
  omit(command, Role::Depfile, replaced);
  const Redirects files = {input, scratch.path("trace"), scratch.path("errors")};
  run(assemble(command, replaced, {"-w", "-Wl,--trace,--trace", "-o", scratch.path("program")}, scratch),
      scratch, files);
  return readFile(files.output);
}

} // namespace

int compile(const CommandLine &command, Scratch &scratch) {
  const bool onlyPreprocess = command.has(Role::Preprocess);
  Replacements streams;
  Redirects redirects;
  std::vector<const Argument *> sources;
  for (const Argument &source : command.arguments) {
    if (onlyPreprocess || !source.isSource()) continue;
    if (!isStream(source))
      sources.push_back(&source);
    else if (source.value == "-")
      redirects.input = copyStream(command, source, scratch);
    else
      streams[&source] = {copyStream(command, source, scratch)};
  }

  LinkStep step;
  std::map<const Argument *, EmbeddedSource> embedded;
  if (linksProgram(command)) {
    step = runLinkStep(
        command, sources, [&] { return traceLink(command, streams, redirects.input, scratch); }, scratch);
  } else {
    for (const Argument *source : sources) {
      const Scan scan = scanSource(command, source->value);
      std::optional<EmbeddedSource> copy = collectSource(command, *source, scan, scratch);
      Generated &generated = step.generated[source];
      if (needsTranslation(command, *source, scan.pragmas, scratch))
        generated = generate(command, *source, copy.has_value(), scratch);
      if (!copy) continue;
      if (generated.ignoresPragmas) copy->files.clear();
      std::tie(copy->digest, copy->verdicts) = std::tie(generated.digest, generated.verdicts);
      embedded[source] = std::move(*copy);
    }
  }

  step.replaced.merge(streams);
  bool translated = false;
  for (const auto &[source, generated] : step.generated) {
    append(step.added, flagsForGenerated(command, *source, generated));
    if (!generated.path.empty()) step.replaced[source] = {generated.path};
    translated |= !generated.path.empty();
  }
  if (translated) writeDepfiles(command, scratch);
  if (translated) omit(command, Role::Depfile, step.replaced);
  if (onlyPreprocess && needsDefinitions(command, scratch)) step.added.emplace_back("-dD");
  if (onlyPreprocess) describeCompilerToCcache(command, step.added);
  const int status = run(assemble(command, step.replaced, step.added, scratch), scratch, redirects);
  if (status != 0) return status;
  for (auto &[source, copy] : embedded) embed(copy, command, *source);
  step.depfile.nameOriginals();
  return 0;
}

void emit(const CommandLine &command, Scratch &scratch) {
  std::string text;
  if (llvm::none_of(command.arguments, std::mem_fn(&Argument::isSource)))
    throw Failure("--hpdl-emit needs a C or C++ source");
  for (const Argument &source : command.arguments) {
    if (!source.isSource()) continue;
    std::string path;
    if (isStream(source))
      path = copyStream(command, source, scratch);
    else if (needsTranslation(command, source, scanSource(command, source.value).pragmas, scratch))
      path = generate(command, source, false, scratch).path;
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
