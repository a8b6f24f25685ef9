#include "farm/Surroundings.h"

#include "io/Watcher.h"
#include "platform/FloatingPoint.h"
#include "platform/Generators.h"
#include "ticket/Files.h"

#include <algorithm>
#include <array>
#include <clocale>
#include <ext/stdio_filebuf.h>
#include <ext/stdio_sync_filebuf.h>
#include <filesystem>
#include <iostream>
#include <map>
#include <set>
#include <sys/stat.h>
#include <unistd.h>
#include <utility>

namespace hpdl::farm {
namespace {

struct Stream {
  std::ostream &stream;
  std::FILE *file;
};

std::array<Stream, 3> streams() { return {{{std::cout, stdout}, {std::cerr, stderr}, {std::clog, stderr}}}; }

bool isOrdinary(const Stream &one) {
  auto *synchronised = dynamic_cast<__gnu_cxx::stdio_sync_filebuf<char> *>(one.stream.rdbuf());
  auto *buffered = dynamic_cast<__gnu_cxx::stdio_filebuf<char> *>(one.stream.rdbuf());
  const std::FILE *file = synchronised ? synchronised->file() : buffered ? buffered->file() : nullptr;
  return file == one.file && one.stream.good() && one.stream.getloc() == std::locale::classic();
}

/// The entries that the process started with, which stay where they are.
std::vector<const char *> *firstEnvironment = nullptr;

std::span<char *> environment() {
  std::size_t count = 0;
  while (environ != nullptr && environ[count] != nullptr) count++;
  return {environ, count};
}

std::string nameIn(std::string_view entry) { return std::string(entry.substr(0, entry.find('='))); }

/// The names of the variables that have been set or removed since.
std::set<std::string> changedVariables() {
  std::set<std::string> names;
  const std::span<char *> now = environment();
  if (std::ranges::equal(now, *firstEnvironment)) return names;
  for (const char *entry : now)
    if (std::ranges::count(*firstEnvironment, entry) == 0) names.insert(nameIn(entry));
  for (const char *entry : *firstEnvironment)
    if (std::ranges::count(now, entry) == 0) names.insert(nameIn(entry));
  // The launcher's and MPI's own.
  std::erase_if(names, [](std::string_view name) { return isOfHost(name); });
  return names;
}

void adoptEnvironment(const std::vector<std::string> &entries) {
  // What the worker had, for each variable that a ticket has set.
  static auto *const own = new std::map<std::string, std::string>;
  std::map<std::string, std::string> wanted = *own;
  for (const std::string &entry : entries) {
    const std::string name = nameIn(entry);
    const char *value = std::getenv(name.c_str());
    own->try_emplace(name, value != nullptr ? name + '=' + value : name);
    wanted[name] = entry;
  }
  for (const auto &[name, entry] : wanted)
    if (entry == name)
      unsetenv(name.c_str());
    else
      setenv(name.c_str(), entry.c_str() + name.size() + 1, 1);
  // localtime_r looks at TZ only once.
  static auto *const zone = new std::string("TZ?");
  if (std::exchange(*zone, wanted["TZ"]) != wanted["TZ"]) tzset();
}

/// A smaller difference between two readings of a clock's origin says nothing.
constexpr std::int64_t clockSlack = 50'000'000;

std::int64_t timeOfDay() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  return now.tv_sec * 1'000'000'000 + now.tv_nsec;
}

/// Each host's steady clocks have their own origin, but all hosts agree on the time of day.
void addIdentity(ticket::Surroundings &surroundings) {
  static auto *const known = new std::vector<std::int64_t>;
  std::vector<std::int64_t> leads = io::steadyClocks();
  for (const std::int64_t day = timeOfDay(); std::int64_t &lead : leads) lead -= day;
  if (known->empty() || std::abs(known->front() - leads.front()) > clockSlack) *known = leads;
  surroundings.clocks = *known;
  surroundings.identity.assign(reinterpret_cast<const char *>(&programsIdentity()), sizeof(io::Identity));
}

void adoptClocks(std::vector<std::int64_t> values) {
  io::continueClocks({});
  for (const std::int64_t day = timeOfDay(); std::int64_t &value : values) value += day;
  if (!values.empty() && std::abs(values.front() - io::steadyClocks().front()) > 2 * clockSlack)
    io::continueClocks(values);
}

ticket::Surroundings settingsFor(const Function &function) {
  ticket::Surroundings settings;
  std::error_code ignored;
  settings.folder = std::filesystem::current_path(ignored);
  umask(settings.mask = umask(077));
  const femode_t modes = platform::floatingPointModes();
  settings.floatingPoint.assign(reinterpret_cast<const char *>(&modes), sizeof modes);
  settings.locale = std::setlocale(LC_ALL, nullptr);
  if (function.usesStreams) settings.formats = streamFormats();
  const auto add = [&](const char *name) {
    const char *value = std::getenv(name);
    settings.environment.push_back(name + (value != nullptr ? '=' + std::string(value) : ""));
  };
  add("TZ");
  std::ranges::for_each(function.environment, add);
  for (const std::string &name : changedVariables()) add(name.c_str());
  return settings;
}

} // namespace

bool isOfHost(std::string_view variable) {
  constexpr std::string_view prefixes[] = {"HPDL_", "OMPI_", "OPAL_",  "ORTE_",
                                           "PMI",   "PRTE_", "TMPDIR", "XDG_"};
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return variable.starts_with(prefix); });
}

void noteFirstEnvironment() {
  const std::span<char *> entries = environment();
  firstEnvironment = new std::vector<const char *>(entries.begin(), entries.end());
}

const io::Identity &programsIdentity() {
  static io::Identity identity;
  if (identity.process != 0) return identity;
  identity.parent = getppid();
  uname(&identity.host);
  for (int fd = 0; bool &isTerminal : identity.isTerminal) isTerminal = isatty(fd++) != 0;
  const ContextScope scope(Context::Replicated);
  identity.process = getpid();
  return identity;
}

std::string whyOnlyHere(const Function &function, const call::Parcel &parcel) {
  if (function.unfit != nullptr) return std::string("it ") + function.unfit;
  if (*function.staysFor != '\0')
    return std::string("a worker may lack the state that '") + function.staysFor + "' uses";
  if (function.symbol == nullptr) return "it uses other files, and hpdlc did not link the program";
  if (std::locale() != std::locale::classic()) return "the program has set a global C++ locale";
  if (function.usesStreams && !std::ranges::all_of(streams(), isOrdinary))
    return "it prints to a standard stream that the program has redirected, or given a locale";
  for (const call::Span global : function.globals)
    for (const auto &[section, target] : parcel.written())
      if (section.begin < global.end && global.begin < section.end)
        return "it writes, through an argument, a global that it also uses by name";
  return "";
}

SurroundingsKeys keysOfSurroundings(const Function &function) {
  ticket::Surroundings summary = settingsFor(function);
  for (const call::Span global : function.globals)
    summary.globals.push_back(ticket::hashOfBytes(global.bytes()));
  const std::string lasting = ticket::hashOfBytes(ticket::encode(summary));
  addIdentity(summary);
  return {lasting, ticket::hashOfBytes(ticket::encode(summary))};
}

ticket::Surroundings surroundingsOf(const Function &function) {
  ticket::Surroundings all = settingsFor(function);
  for (const call::Span global : function.globals) all.globals.emplace_back(global.bytes());
  addIdentity(all);
  return all;
}

std::string adoptSettings(const ticket::Surroundings &surroundings) {
  // A ticket from a command line has the settings with which the worker started.
  static const auto *const first = new ticket::Surroundings([] {
    ticket::Surroundings settings = settingsFor({});
    settings.formats = streamFormats();
    return settings;
  }());
  const ticket::Surroundings &wanted = surroundings.locale.empty() ? *first : surroundings;
  umask(surroundings.mask);
  const auto modes = Reader(wanted.floatingPoint).get<femode_t>();
  fesetmode(&modes);
  setStreamFormats(wanted.formats);
  adoptEnvironment(wanted.environment);
  adoptClocks(wanted.clocks);
  if (wanted.locale != std::setlocale(LC_ALL, nullptr) && !std::setlocale(LC_ALL, wanted.locale.c_str()))
    return "a worker's host lacks the locale " + wanted.locale;
  return "";
}

std::string stateOfProcess() {
  const platform::RandomState random = platform::randomState();
  return ticket::encode(settingsFor({})) + (std::locale() == std::locale::classic() ? "" : "locale") +
         (std::ranges::all_of(streams(), isOrdinary) ? "" : "streams") +
         std::string(reinterpret_cast<const char *>(random.data()), sizeof random);
}

bool adoptGlobals(const Function &function, const ticket::Surroundings &surroundings) {
  bool differed = false;
  for (std::size_t k = 0; k < surroundings.globals.size(); k++) {
    const std::string &bytes = surroundings.globals[k];
    // One that is constant may lie in read-only memory.
    if (function.globals.at(k).bytes() == bytes) continue;
    bytes.copy(function.globals[k].start(), function.globals[k].size());
    differed = true;
  }
  return differed;
}

std::string streamFormats() {
  Writer out;
  for (const auto &[stream, file] : streams())
    for (const std::int64_t value : {std::int64_t{stream.flags()}, std::int64_t{stream.precision()},
                                     std::int64_t{stream.width()}, std::int64_t{stream.fill()}})
      out.putSmall(value);
  return std::move(out.bytes);
}

void setStreamFormats(const std::string &formats) {
  if (formats.empty()) return;
  Reader in(formats);
  for (const auto &[stream, file] : streams()) {
    stream.flags(static_cast<std::ios::fmtflags>(in.getSmall()));
    stream.precision(in.getSmall());
    stream.width(in.getSmall());
    stream.fill(static_cast<char>(in.getSmall()));
  }
}

void flushStreams() {
  for (const auto &[stream, file] : streams()) stream.flush();
}

bool streamsAreUnsynchronised() {
  return dynamic_cast<__gnu_cxx::stdio_filebuf<char> *>(std::cout.rdbuf()) != nullptr;
}

} // namespace hpdl::farm
