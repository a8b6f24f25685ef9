#include "driver/FftwLink.h"

#include "driver/Installation.h"

#include <algorithm>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

namespace hpdlc {
namespace {

Words wrappedFftwFunctions() {
  Words names = {"destroy_plan", "execute", "forget_wisdom", "cleanup"};
  for (const std::string to : {"", "_to_string", "_to_file", "_to_filename"})
    names.push_back("export_wisdom" + to);
  for (const std::string transform : {"dft", "dft_r2c", "dft_c2r", "r2r"}) {
    names.push_back("execute_" + transform);
    for (const char *rank : {"", "_1d", "_2d", "_3d"}) names.push_back("plan_" + transform + rank);
    for (const char *interface : {"plan_many_", "plan_guru_", "plan_guru64_"})
      names.push_back(interface + transform);
    if (transform != "r2r") append(names, {"plan_guru_split_" + transform, "plan_guru64_split_" + transform});
  }
  return names;
}

/// By -l or by path, also inside -Wl.
bool namesLibrary(const Argument &argument, const std::string &library) {
  if (argument.role == Role::Library && argument.value == library) return true;
  const llvm::Regex spelling("(^|,)-l" + library + "(,|$)|(^|[/:,])lib" + library + "\\.(a|so[.0-9]*)(,|$)");
  return std::ranges::any_of(argument.words, [&](const std::string &word) { return spelling.match(word); });
}

} // namespace

Words wrapFftw(const CommandLine &command) {
  Words words;
  for (const std::string precision : {"", "f", "l"}) {
    const auto names = [&](const Argument &argument) { return namesLibrary(argument, "fftw3" + precision); };
    if (std::ranges::none_of(command.arguments, names)) continue;
    const std::string prefix = "fftw" + precision + "_", wrap = "--wrap=" + prefix;
    for (const std::string &name : wrappedFftwFunctions()) words.push_back(wrap + name);
    // This takes the wrappers from their archive now, wherever on the line their callers come.
    for (const char *name : {"destroy_plan", "execute"})
      words.push_back("--undefined=__wrap_" + prefix + name);
  }
  if (!words.empty()) words.push_back(installed("lib/libhpdl_fftw.a"));
  return words;
}

} // namespace hpdlc
