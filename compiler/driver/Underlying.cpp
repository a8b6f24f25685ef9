#include "driver/Underlying.h"

#include "basic/Identity.h"
#include "driver/Installation.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include <map>

namespace hpdlc {
namespace {

/// The compiler, with the options that choose its headers.
Words withItsHeaders(const CommandLine &command) {
  // It would list these folders too, which are not the system's.
  Words words = std::getenv("CPATH") ? Words{"env", "-u", "CPATH"} : Words{};
  append(words, command.compiler);
  for (const Argument &option : command.options({Role::Relocate, Role::Toolchain, Role::Parse}))
    if (option.role == Role::Parse ? option.name.starts_with("-nostdinc") || option.name == "-stdlib="
                                   : !option.name.starts_with("-iwithprefix"))
      append(words, option.words);
  if (command.hasOpenMp()) words.emplace_back("-fopenmp");
  return words;
}

void readMacros(llvm::StringRef macros, Underlying &compiler) {
  const std::string define = "-D" + std::string(realPrefix);
  compiler.flags.push_back(define);
  for (const llvm::StringRef line : llvm::split(macros, '\n')) {
    const auto [name, value] = line.split(' ').second.split(' ');
    compiler.isClang |= name == "__clang__";
    if (int version = 0; name == "__GNUC__" && !value.getAsInteger(10, version) && version < 12)
      compiler.flags.emplace_back("-DHPDL_BEFORE_GCC_12");
    if (llvm::is_contained(identityMacros, std::string_view(name)))
      compiler.flags.push_back(define + name.str() + "=" + value.str());
    else if (name == "_OPENMP")
      compiler.flags.push_back("-D_OPENMP=" + value.str());
  }
}

/// Left to itself, Clang would take the newest GCC in /usr, and not one from a module or from conda. The text
/// around the list of folders depends on the locale, but each of them is a line that starts with a space.
void readFolders(llvm::StringRef text, Underlying &compiler) {
  using llvm::sys::fs::exists;
  Words flags = {"-nostdinc"};
  bool hasOwnFolder = false;
  for (llvm::StringRef folder : llvm::split(text, '\n')) {
    if (!folder.consume_front(" ") || !llvm::sys::fs::is_directory(folder) ||
        folder.contains("/include-fixed"))
      continue;
    if (!exists(folder + "/iso646.h")) {
      append(flags, {"-isystem", folder.str()});
      continue;
    }
    // Clang cannot read all of GCC's own headers. It gets two, through those in libexec/hpdl/include.
    hasOwnFolder = true;
    append(flags, {"-isystem", clangResourceFolder() + "/include"});
    for (const char *name : {"omp", "quadmath"})
      if (const std::string path = (folder + "/" + name + ".h").str(); !compiler.isClang && exists(path))
        flags.push_back(std::string("-D__hpdl_gcc_") + name + "=\"" + path + '"');
  }
  if (hasOwnFolder) append(compiler.flags, flags);
}

} // namespace

const Underlying &askUnderlying(const CommandLine &command, const Argument &source, Scratch &scratch) {
  Words words = withItsHeaders(command);
  static std::map<std::pair<Words, std::string>, Underlying> known;
  const auto [entry, added] = known.try_emplace({words, source.language});
  Underlying &compiler = entry->second;
  if (!added) return compiler;
  // With a file of its own for dependencies, GCC adds nothing to that of DEPENDENCIES_OUTPUT.
  append(words,
         {"-v", "-MD", "-MF", scratch.path("unused"), "-dM", "-E", "-x", source.language, "/dev/null"});
  const Redirects files = {"", scratch.path("macros"), scratch.path("errors")};
  if (run(words, scratch, files)) return compiler;
  readMacros(readFile(files.output), compiler);
  readFolders(readFile(files.errors), compiler);
  return compiler;
}

} // namespace hpdlc
