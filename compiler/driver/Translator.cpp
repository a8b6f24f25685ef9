#include "driver/Translator.h"

#include "basic/Identity.h"
#include "basic/Packing.h"
#include "driver/Failure.h"
#include "driver/Installation.h"
#include "driver/Preprocess.h"
#include "driver/Underlying.h"

namespace hpdlc {
namespace {

using Severity = TranslateRequest::Severity;

/// Whether the last of these options is among the first kind.
bool isOn(const CommandLine &command, std::initializer_list<std::string_view> on,
          std::initializer_list<std::string_view> off) {
  for (const Argument &argument : llvm::reverse(command.arguments))
    if (llvm::is_contained(on, argument.words[0]) || llvm::is_contained(off, argument.words[0]))
      return llvm::is_contained(on, argument.words[0]);
  return false;
}

Words parserFlags(const CommandLine &command, const Argument &source) {
  using enum Role;
  // Warnings are the real compiler's business. This also admits old C that GCC accepts, such as implicit int.
  Words flags = {"-x", source.language, "-resource-dir", clangResourceFolder(), "-Wno-everything"};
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
  // These change what the bytes of numbers and of characters mean, or which of two numbers is the greater.
  for (const Argument &option : command.options({Parse, Other}))
    for (const char *start : {"-fsso-struct=", "-fexec-charset=IBM", "-fexec-charset=EBCDIC", "-mfpmath=387",
                              "-mfpmath=both", "-mfpmath=sse,", "-mfpmath=sse+"})
      if (llvm::StringRef(option.words[0]).starts_with_insensitive(start))
        flags.push_back("-DHPDL_UNFOLLOWED=" + option.words[0]);
  // Clang tells only its code generator of these.
  if (isOn(command, {"-fno-strict-aliasing"}, {"-fstrict-aliasing"}))
    flags.emplace_back("-DHPDL_NO_STRICT_ALIASING");
  if (isOn(command, {"-fno-trapping-math", "-funsafe-math-optimizations", "-ffast-math", "-Ofast"},
           {"-ftrapping-math", "-fno-fast-math"}) &&
      !isOn(command, {"-ffinite-math-only", "-ffast-math", "-Ofast"},
            {"-fno-finite-math-only", "-fno-fast-math"}))
    flags.emplace_back("-DHPDL_NO_TRAPPING_MATH");
  append(flags, includeFlags());
  append(flags, {"-isystem", installed("libexec/hpdl/include")});
  return flags;
}

} // namespace

Severity serialSeverity(const CommandLine &command) {
  const Argument *shown = command.last({"-Whpdl-serial", "-Wno-hpdl-serial", "-Werror=hpdl-serial"});
  if (command.has("-w") || (shown && shown->name == "-Wno-hpdl-serial")) return Severity::Ignore;
  const Argument *fatal = command.last({"-Werror=hpdl-serial", "-Wno-error=hpdl-serial"});
  if (!fatal) fatal = command.last({"-Werror", "-Wno-error"});
  return fatal && fatal->name.starts_with("-Werror") ? Severity::Error : Severity::Warning;
}

bool reportSerial(Severity severity, const std::string &place, const std::string &message) {
  if (severity != Severity::Ignore)
    llvm::errs() << place << (severity == Severity::Error ? ": error: " : ": warning: ") << message
                 << " [-Whpdl-serial]\n";
  return severity != Severity::Error;
}

TranslateRequest requestFor(const CommandLine &command, const Argument &source, Scratch &scratch) {
  using enum TranslateRequest::OpenMp;
  TranslateRequest request = {source.value, parserFlags(command, source), command.has("--hpdl-explain"),
                              command.has("--hpdl-effects"), serialSeverity(command)};
  if (command.has("--hpdl-openmp"))
    request.openMp = llvm::is_contained(request.parserFlags, "-DHPDL_THREADS=1") ? Threads : OneThread;
  append(request.parserFlags, askUnderlying(command, source, scratch).flags);
  // Clang ignores GCC's option, but has the same one for OpenCL.
  if (command.has("-fsingle-precision-constant") &&
      !llvm::is_contained(request.parserFlags, "-D" + std::string(realPrefix) + "__clang__=1"))
    append(request.parserFlags, {"-Xclang", "-cl-single-precision-constant"});
  return request;
}

std::vector<Translation> runTranslator(ProgramRequest request, Scratch &scratch) {
  const std::string result = scratch.path("translations");
  if (run({installed("libexec/hpdl/hpdl-translate"), scratch.write("request", pack(request)), result},
          scratch))
    throw Stop{1};
  std::optional<std::vector<Translation>> translations = unpack<std::vector<Translation>>(readFile(result));
  if (!translations || translations->size() != request.units.size())
    throw Failure("hpdl-translate belongs to another version of hpdlc");
  return std::move(*translations);
}

} // namespace hpdlc
