#include "driver/Options.h"

#include <vector>

namespace hpdlc {
namespace {

struct Group {
  Role role;
  Arity arity;
  std::vector<std::string_view> names;
};

std::vector<Option> makeTable() {
  using enum Role;
  using enum Arity;
  const std::vector<Group> groups = {
      {Own, Joined, {"--hpdl-"}},
      {Own, Either, {"--hpdl-cc"}},
      {Own, Flag, {"--hpdl-check", "--hpdl-effects", "--hpdl-emit", "--hpdl-explain"}},
      {Own, Flag, {"--hpdl-openmp", "--hpdl-no-embed", "--hpdl-serve"}},
      {Own, Flag, {"-Whpdl-serial", "-Wno-hpdl-serial", "-Werror=hpdl-serial", "-Wno-error=hpdl-serial"}},
      // The runtime loads the shared library anyway, and could not follow the streams of a second one.
      {Own, Flag, {"-static-libstdc++"}},
      {Output, Either, {"-o", "--output"}},
      {Language, Either, {"-x", "--language"}},
      {Library, Either, {"-l"}},
      {Stage, Flag, {"-c", "-S", "-fsyntax-only", "--compile", "--assemble", "--analyze"}},
      {Preprocess, Flag, {"-E", "-M", "-MM", "--preprocess"}},
      {Depfile, Flag, {"-MD", "-MMD", "-MP"}},
      {Depfile, Either, {"-MF", "-MT", "-MQ"}},
      {IncludeFolder, Either, {"-I", "-iquote", "-isystem", "-idirafter", "--include-directory"}},
      {IncludeFile, Either, {"-include", "-imacros", "--include"}},
      {Relocate, Either, {"--sysroot", "-isysroot", "-iprefix", "-iwithprefix", "-iwithprefixbefore"}},
      {Relocate, Joined, {"--gcc-toolchain=", "--gcc-install-dir=", "--target="}},
      {Relocate, Separate, {"-target"}},
      {Toolchain, Either, {"-B", "-specs", "--specs", "--config", "-imultilib", "-wrapper"}},
      {Forward, Joined, {"-Wp,"}},
      {Forward, Separate, {"-Xpreprocessor", "-Xclang"}},
      {PrefixMap, Joined, {"-ffile-prefix-map=", "-fdebug-prefix-map="}},
      {Parse, Either, {"-D", "-U", "--define-macro", "--undefine-macro", "--std"}},
      {Parse, Joined, {"-std=", "-stdlib=", "-O", "-m", "-fsanitize=", "-fno-sanitize="}},
      {Parse, Joined, {"-fpack-struct", "-ftemplate-depth", "-fconstexpr-depth=", "-fopenmp", "-fno-openmp"}},
      {Parse, Flag, {"-ansi", "-pthread", "-undef", "-trigraphs", "-nostdinc", "-nostdinc++"}},
      {Parse, Flag, {"-fPIC", "-fpic", "-fPIE", "-fpie", "-fno-pic", "-fno-pie", "-ffreestanding"}},
      {Parse, Flag, {"-ffast-math", "-fno-fast-math", "-ffinite-math-only", "-fno-finite-math-only"}},
      {Parse, Flag, {"-fmath-errno", "-fno-math-errno", "-fwrapv", "-fgnu89-inline", "-fms-extensions"}},
      {Parse, Flag, {"-fno-elide-constructors", "-fno-wrapv", "-fstrict-overflow", "-fno-strict-overflow"}},
      {Parse, Flag, {"-fsigned-char", "-funsigned-char", "-fno-signed-char", "-fno-unsigned-char"}},
      {Parse, Flag, {"-ftrapv", "-fno-trapv"}},
      {Parse, Flag, {"-fshort-enums", "-fno-short-enums", "-fshort-wchar", "-fchar8_t", "-fno-char8_t"}},
      {Parse, Flag, {"-fexceptions", "-fno-exceptions", "-frtti", "-fno-rtti", "-fno-operator-names"}},
      {Parse, Flag, {"-fno-access-control", "-fpermissive", "-fcolor-diagnostics", "-fno-color-diagnostics"}},
      {Parse, Joined, {"-fdiagnostics-color", "-fno-diagnostics-color"}},
      {SideFile,
       Flag,
       {"--coverage", "-coverage", "-ftest-coverage", "-gsplit-dwarf", "-fmodules", "-fmodules-ts"}},
      {SideFile, Joined, {"-fprofile-", "-fauto-profile", "-fplugin", "-gsplit-dwarf="}},
      {SideFile, Separate, {"-include-pch"}},
      // Listed so that their values are not taken for inputs.
      {Other, Either, {"-L", "-T", "-MJ", "--param"}},
      {Other, Separate, {"-A", "-e", "-u", "-z", "-Xlinker", "-Xassembler", "-Xanalyzer", "-mllvm"}},
      {Other, Separate, {"-aux-info", "-dumpbase", "-dumpbase-ext", "-dumpdir", "-rpath"}},
      {Other, Separate, {"--serialize-diagnostics", "-resource-dir", "--entry", "--library-directory"}},
  };
  std::vector<Option> table;
  for (const Group &group : groups)
    for (std::string_view name : group.names) table.push_back({name, group.arity, group.role});
  return table;
}

} // namespace

const Option *findOption(std::string_view word) {
  static const std::vector<Option> table = makeTable();
  const Option *best = nullptr;
  for (const Option &option : table) {
    const bool joins = option.arity == Arity::Joined || option.arity == Arity::Either;
    const bool fits = joins ? word.starts_with(option.name) : word == option.name;
    if (fits && (!best || option.name.size() > best->name.size())) best = &option;
  }
  return best;
}

} // namespace hpdlc
