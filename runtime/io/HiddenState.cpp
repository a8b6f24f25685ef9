#include "io/HiddenState.h"

#include "io/Descriptors.h"
#include "io/Ordering.h"
#include "io/Places.h"
#include "io/Rollback.h"
#include "platform/Generators.h"

#include <clocale>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <sys/stat.h>
#include <unistd.h>

namespace hpdl::io {
namespace {

enum class Setting { Folder, Variable, Umask, Locale };

/// With the name of a variable, or the number of a category of the locale.
using Key = std::pair<Setting, std::string>;
/// For each, the chunk that has changed it last.
[[gnu::init_priority(101)]] std::map<Key, std::int64_t> changed;
std::int64_t chunk = 0;

void noteChange(Call call, Setting setting, std::string_view name = {}) {
  if (call.role != Role::Apart || !inConstruct()) return;
  rollback::noteIrreversible();
  if (inLocalBlock()) return;
  const ContextScope scope(Context::Runtime);
  const std::scoped_lock lock(journal().mutex());
  changed[{setting, std::string(name)}] = chunk;
}

std::optional<std::string> valueOf(Setting setting, const std::string &name) {
  switch (setting) {
  case Setting::Folder: {
    std::error_code ignored;
    return std::filesystem::current_path(ignored);
  }
  case Setting::Variable: {
    const char *value = std::getenv(name.c_str());
    return value ? std::optional<std::string>(value) : std::nullopt;
  }
  case Setting::Umask: {
    const mode_t mask = umask(0);
    umask(mask);
    return std::to_string(mask);
  }
  case Setting::Locale: return std::setlocale(std::stoi(name), nullptr);
  }
  return std::nullopt;
}

bool change(Setting setting, const std::string &name, const char *value) {
  switch (setting) {
  case Setting::Folder: return chdir(value) == 0;
  case Setting::Variable: return (value ? setenv(name.c_str(), value, 1) : unsetenv(name.c_str())) == 0;
  case Setting::Umask: umask(std::stoi(value)); return true;
  case Setting::Locale: return std::setlocale(std::stoi(name), value) != nullptr;
  }
  return false;
}

void writeSettings(Writer &out) {
  out.put(changed.size());
  for (const auto &[key, when] : changed) {
    const auto &[setting, name] = key;
    const std::optional<std::string> value = valueOf(setting, name);
    out.put(when);
    out.put(setting);
    out.putBytes(name);
    out.put(value.has_value());
    out.putBytes(value.value_or(""));
  }
}

/// Takes those that are later than this rank's.
void readSettings(Reader &in) {
  for (auto count = in.get<std::size_t>(); count > 0; count--) {
    const auto when = in.get<std::int64_t>();
    const auto setting = in.get<Setting>();
    const std::string name(in.getBytes());
    const bool isSet = in.get<bool>();
    const std::string value(in.getBytes());
    std::int64_t &latest = changed.try_emplace({setting, name}, -1).first->second;
    if (when <= latest) continue;
    latest = when;
    if (!change(setting, name, isSet ? value.c_str() : nullptr) && setting != Setting::Variable)
      fail(constructPlace(),
           "rank " + std::to_string(communicator().rank()) + " cannot follow another into " + value);
  }
}

} // namespace

void forgetHiddenChanges() { changed.clear(); }

void dateHiddenChanges(std::int64_t iteration) { chunk = iteration; }

bool hasHiddenChanges() { return !changed.empty(); }

void uniteHiddenChanges() {
  Writer out;
  writeSettings(out);
  for (const std::vector<std::byte> &bytes : communicator().allgather(std::as_bytes(std::span(out.bytes)))) {
    Reader in({reinterpret_cast<const char *>(bytes.data()), bytes.size()});
    readSettings(in);
  }
}

void writeHiddenState(Writer &out) {
  out.put(platform::randomState());
  out.put(platform::congruence());
  writeSettings(out);
}

void readHiddenState(Reader &in) {
  const auto random = in.get<platform::RandomState>();
  platform::setRandomState(random, in.get<platform::Congruence>());
  readSettings(in);
}

HPDL_INTERPOSE(int, chdir, (const char *path)) {
  const Call call = HPDL_CALL;
  fetch(path);
  noteChange(call, Setting::Folder);
  return together(call, [&] { return original()(path); });
}

HPDL_INTERPOSE(int, fchdir, (int fd)) {
  const Call call = HPDL_CALL;
  noteChange(call, Setting::Folder);
  return together(call, [&] { return original()(fd); });
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists.
#define HPDL_SETTING(Result, name, parameters, arguments, ...)                                               \
  HPDL_INTERPOSE(Result, name, parameters) {                                                                 \
    const Result result = original() arguments;                                                              \
    noteChange(HPDL_CALL, __VA_ARGS__);                                                                      \
    return result;                                                                                           \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
HPDL_SETTING(int, setenv, (const char *name, const char *value, int replace), (name, value, replace),
             Setting::Variable, result == 0 ? name : "")
HPDL_SETTING(int, unsetenv, (const char *name), (name), Setting::Variable, result == 0 ? name : "")
HPDL_SETTING(int, putenv, (char *text), (text), Setting::Variable, {text, std::strcspn(text, "=")})
HPDL_SETTING(mode_t, umask, (mode_t mask), (mask), Setting::Umask)
// clang-format on

HPDL_INTERPOSE(char *, setlocale, (int category, const char *name)) {
  char *const result = original()(category, name);
  for (int part = LC_CTYPE; name && result && part <= LC_IDENTIFICATION; part++)
    if (part != LC_ALL && (category == LC_ALL || category == part))
      noteChange(HPDL_CALL, Setting::Locale, std::to_string(part));
  return result;
}

HPDL_INTERPOSE(char *, strtok, (char *text, const char *separators)) {
  if (HPDL_CALL.role != Role::Private) {
    if (text == nullptr && lostTokens != nullptr)
      fail({}, std::string("strtok goes on in a text ") + lostTokens + "; use strtok_r");
    lostTokens = nullptr;
    tokenisedTexts += text != nullptr ? 1 : 0;
  }
  return original()(text, separators);
}

} // namespace hpdl::io
