#include "driver/Check.h"

#include "driver/Failure.h"
#include "driver/Installation.h"

namespace hpdlc {
namespace {

constexpr const char *wrappedFunctions[] = {"memcpy", "memmove", "memset", "strcpy", "sprintf", "snprintf"};

bool isClang(const CommandLine &command, Scratch &scratch) {
  Words words = command.compiler;
  append(words, {"-E", "-dM", "-x", "c", "/dev/null"});
  const std::string macros = scratch.path("macros");
  if (const int status = run(words, scratch, {"", macros, ""})) throw Stop{status};
  return readFile(macros).find("__clang__") != std::string::npos;
}

} // namespace

Words instrumentationFlags(const CommandLine &command, Scratch &scratch) {
  if (!command.has("--hpdl-check")) return {};
  for (const Argument &option : command.options({Role::Parse}))
    if (option.name == "-fsanitize=")
      throw Failure("--hpdl-check cannot be combined with '" + option.words[0] + "'; build once with each");

  // Expanded or fortified, these functions would escape both the instrumentation and the wrappers.
  Words flags = {"-fno-lto", "-U_FORTIFY_SOURCE"};
  for (const std::string name : wrappedFunctions) flags.push_back("-fno-builtin-" + name);
  // Footprints take the addresses of scalars.
  flags.emplace_back("-Dregister=");
  if (isClang(command, scratch)) {
    // Clang's ThreadSanitizer overlooks local arrays, so it takes only the copies. Nothing takes wide
    // vectors.
    append(flags,
           {"-fsanitize=thread", "-fno-sanitize-link-runtime", "-fno-sanitize-thread-atomics",
            "-fno-sanitize-thread-func-entry-exit", "-fno-sanitize-thread-memory-access",
            "-fsanitize-coverage=func,trace-loads,trace-stores", "-fno-vectorize", "-fno-slp-vectorize"});
    // These make loads and stores that the source does not.
    for (const char *option : {"-disable-licm-promotion", "-simplifycfg-hoist-cond-stores=false",
                               "-simplifycfg-merge-cond-stores=false"})
      append(flags, {"-mllvm", option});
    flags.insert(flags.begin(), "--start-no-unused-arguments");
    flags.emplace_back("--end-no-unused-arguments");
    return flags;
  }
  // Given to GCC's driver, the option would link the sanitizer's library.
  flags.push_back("-specs=" + scratch.write("check.specs", "*cc1_options:\n+ -fsanitize=thread\n\n"));
  append(flags, {"--param=tsan-instrument-func-entry-exit=0", "-Wno-tsan", "-U__SANITIZE_THREAD__"});
  // These passes make loads and stores that the source does not.
  append(flags, {"-fno-tree-loop-im", "-fno-hoist-adjacent-loads", "-fno-tree-cselim",
                 "-fno-allow-store-data-races"});
  return flags;
}

Words checkerLibrary(const CommandLine &command) {
  if (!command.has("--hpdl-check")) return {};
  // Exported variables have names in reports.
  Words words = {"--push-state", "--whole-archive", installed("lib/libhpdl_check.a"), "--pop-state",
                 "--export-dynamic"};
  for (const std::string name : wrappedFunctions) words.push_back("--wrap=" + name);
  return words;
}

} // namespace hpdlc
