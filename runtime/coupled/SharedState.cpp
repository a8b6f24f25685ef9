#include "coupled/SharedState.h"

#include "ir/KnownLibraries.h"
#include "platform/Objects.h"

#include <cxxabi.h>
#include <memory>
#include <set>

namespace hpdl::coupled {
namespace {

using ir::KnownLibrary, ir::matchesAny;

/// What the C library keeps from call to call, by its manual, and what Settings.cpp does not pass on.
constexpr KnownLibrary partsOfC[] = {
    {"", "hcreate hsearch hdestroy", "*"},
    {"", "[gs]etpwent getpwent_r endpwent", "*"},
    {"", "[gs]etgrent getgrent_r endgrent", "*"},
    {"", "[gs]etspent getspent_r endspent", "*"},
    {"", "[gs]ethostent [gs]etnetent [gs]etprotoent [gs]etservent [gs]etnetgrent", "*"},
    {"", "[gs]etutent [gs]etutxent getut*id getut*line putut*line utmp*name", "*"},
    {"", "[gs]etfsent [gs]etttyent [gs]etusershell", "*"},
    {"", "re_comp re_exec re_set_syntax re_compile_pattern", "re_comp re_set_syntax"},
    {"", "openlog closelog setlogmask *syslog __*syslog_chk", "openlog closelog setlogmask"},
    {"", "*textdomain* *gettext", "*textdomain*"},
    {"", "register_printf_* *printf __*printf_chk", "register_*"},
    {"", "error error_at_line error_*", "error_message_count error_one_per_line error_print_progname"},
    {"", "*signgam lgamma lgamma[fl] gamma gamma[fl]", "*signgam"},
    // Whatever it loads may be loaded by another program too.
    {"", "dlopen dlmopen", "*"},
};

const KnownLibrary *partOfC(const std::string &name) {
  const auto *part =
      std::ranges::find_if(partsOfC, [&](const KnownLibrary &one) { return matchesAny(one.names, name); });
  return part != std::end(partsOfC) ? part : nullptr;
}

const KnownLibrary *familyOf(const std::string &name) {
  const KnownLibrary *library = ir::findLibrary(&KnownLibrary::names, name);
  return library != nullptr ? library : partOfC(name);
}

/// Without its parameters.
std::string demangled(const std::string &symbol) {
  const std::unique_ptr<char, void (*)(void *)> text(
      symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr) : nullptr,
      std::free);
  const std::string name = text ? text.get() : symbol;
  return name.substr(0, name.find_first_of("(< "));
}

/// The words of one program, by what they say.
struct Uses {
  explicit Uses(const Catalogue &catalogue) {
    for (const std::string_view word : wordsOf(catalogue.state)) {
      const std::string rest(word.substr(1));
      if (word[0] == '+') {
        libraries.insert(rest);
      } else if (word[0] != '@') {
        const bool isMarked = word[0] == '!' || word[0] == '?';
        variables[std::string(isMarked ? rest : word)] += isMarked ? word[0] : ' ';
      } else if (const KnownLibrary *family = familyOf(rest)) {
        families.insert(family);
        if (matchesAny(family->setters, rest)) setters[family] = rest;
      }
    }
  }

  /// With their marks.
  std::map<std::string, std::string> variables;
  std::set<std::string> libraries;
  std::set<const KnownLibrary *> families;
  /// One for each family that it sets up.
  std::map<const KnownLibrary *, std::string> setters;
};

std::string sharedVariable(const Uses &a, const Uses &b, char mark) {
  for (const auto &[variable, marks] : a.variables)
    if (const auto other = b.variables.find(variable);
        other != b.variables.end() && (marks + other->second).find(mark) != std::string::npos)
      return variable.starts_with("...")
                 ? "the variables of " + variable.substr(variable.find('=') + 1)
                 : "a variable '" + demangled(variable.substr(0, variable.find('='))) + "'";
  return "";
}

std::string sharedLibrary(const Uses &a, const Uses &b) {
  for (const std::string &library : a.libraries)
    if (b.libraries.contains(library)) return "whatever " + library + " keeps from call to call";
  for (const auto &[setting, other] : {std::pair(&a, &b), std::pair(&b, &a)})
    for (const auto &[family, setter] : setting->setters)
      if (other->families.contains(family) || (family == partOfC("dlopen") && !other->libraries.empty()))
        return "what '" + setter + "' sets up";
  return sharedVariable(a, b, '?');
}

std::string conflictOf(const Catalogue &first, const Catalogue &served, bool firstIsServed) {
  const auto isApart = [](const Catalogue &one) {
    return std::ranges::all_of(one.functions, [](const Function &each) { return each.traits.has("apart"); });
  };
  const std::string both =
      first.program + " and " + served.program + ", which serves '" + served.functions.front().name + "', ";
  const Uses a(first), b(served);
  if (const std::string what = sharedVariable(a, b, '!'); !what.empty())
    return both + "each have " + what +
           ", which would be one if they were linked together; use it in one of them, and pass its value";
  if (served.traits.has("ranks") && first.traits.has("constructs"))
    return both + "both have constructors or destructors, and cannot run them by priority; take the "
                  "priorities out of the served program";
  const std::string what = isApart(served) && (!firstIsServed || isApart(first)) ? "" : sharedLibrary(a, b);
  return what.empty() ? ""
                      : both + "each have their own copy of " + what +
                            "; if neither depends on what the other leaves there, add 'keep()' to each "
                            "'remote' of the served program";
}

} // namespace

std::string stateInLibraries() {
  const std::vector<platform::LoadedObject> objects = platform::loadedObjects();
  std::vector<const platform::LoadedObject *> used{&objects.front()};
  std::set<const KnownLibrary *> families;
  std::string words;
  for (std::size_t next = 0; next < used.size(); next++) {
    const std::vector<std::string> imports = platform::importsOf(*used[next]);
    for (const std::string &symbol : imports) {
      const std::string name = demangled(symbol);
      // For the executable's other names the compiler speaks, since those of FFTW are not all the program's.
      const KnownLibrary *family = familyOf(name);
      if (next == 0 && family != partOfC(name)) continue;
      if (family != nullptr && (families.insert(family).second || matchesAny(family->setters, name)))
        words += " @" + name;
    }
    for (const platform::LoadedObject &object : objects) {
      const auto needs = [&](const platform::LoadedObject *one) {
        return one->symbolNames.find(std::string(object.name) + '\0') != std::string_view::npos;
      };
      if (object.isSystemLibrary() || std::ranges::count(used, &object) > 0 ||
          std::ranges::none_of(used, needs) ||
          ir::findLibrary(&KnownLibrary::files, std::string(object.name)) != nullptr ||
          !platform::definesAny(object, imports))
        continue;
      used.push_back(&object);
      words.append(" +").append(object.name);
    }
  }
  return words;
}

std::string findSharedState(const Catalogue &caller, const std::vector<Catalogue> &servers) {
  for (auto served = servers.begin(); served != servers.end(); ++served) {
    std::string conflict = conflictOf(caller, *served, false);
    for (auto other = servers.begin(); conflict.empty() && other != served; ++other)
      conflict = conflictOf(*other, *served, true);
    if (!conflict.empty()) return conflict;
  }
  return "";
}

} // namespace hpdl::coupled
