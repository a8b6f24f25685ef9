#include "farm/Surroundings.h"

#include "platform/FloatingPoint.h"
#include "ticket/Files.h"

#include <algorithm>
#include <array>
#include <clocale>
#include <ext/stdio_filebuf.h>
#include <ext/stdio_sync_filebuf.h>
#include <filesystem>
#include <iostream>
#include <sys/stat.h>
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

/// The rounding, the traps and the treatment of denormal numbers. glibc also stores the flags in a femode_t.
std::string floatingPointModes() {
  const int flags = std::fetestexcept(FE_ALL_EXCEPT);
  femode_t modes{};
  std::feclearexcept(FE_ALL_EXCEPT);
  fegetmode(&modes);
  fesetexcept(flags);
  return {reinterpret_cast<const char *>(&modes), sizeof modes};
}

ticket::Surroundings settingsFor(const Function &function) {
  ticket::Surroundings settings;
  std::error_code ignored;
  settings.folder = std::filesystem::current_path(ignored);
  umask(settings.mask = umask(077));
  settings.floatingPoint = floatingPointModes();
  settings.locale = std::setlocale(LC_ALL, nullptr);
  if (function.usesStreams) settings.formats = streamFormats();
  const auto add = [&](const char *name) {
    const char *value = std::getenv(name);
    settings.environment.push_back(name + (value != nullptr ? '=' + std::string(value) : ""));
  };
  add("TZ");
  std::ranges::for_each(function.environment, add);
  return settings;
}

} // namespace

const char *whyOnlyHere(const Function &function, const call::Parcel &parcel) {
  if (*function.staysFor != '\0') {
    thread_local std::string reason;
    reason = std::string("a worker may lack the state that '") + function.staysFor + "' uses";
    return reason.c_str();
  }
  if (function.symbol == nullptr) return "it uses other files, and hpdlc did not link the program";
  if (std::locale() != std::locale::classic()) return "the program has set a global C++ locale";
  if (function.usesStreams && !std::ranges::all_of(streams(), isOrdinary))
    return "it prints to a standard stream that the program has redirected, or given a locale";
  for (const call::Span global : function.globals)
    for (const auto &[section, target] : parcel.written())
      if (section.begin < global.end && global.begin < section.end)
        return "it writes, through an argument, a global that it also uses by name";
  return nullptr;
}

std::string keyOfSurroundings(const Function &function) {
  ticket::Surroundings summary = settingsFor(function);
  for (const call::Span global : function.globals)
    summary.globals.push_back(ticket::hashOfBytes(global.bytes()));
  return ticket::hashOfBytes(ticket::encode(summary));
}

ticket::Surroundings surroundingsOf(const Function &function) {
  ticket::Surroundings all = settingsFor(function);
  for (const call::Span global : function.globals) all.globals.emplace_back(global.bytes());
  return all;
}

std::string adoptSettings(const ticket::Surroundings &surroundings) {
  // A ticket from a command line has the settings with which the worker started.
  static const auto *const first = new ticket::Surroundings([] {
    ticket::Surroundings settings = settingsFor({});
    settings.formats = streamFormats();
    for (const Function &function : functions())
      for (const std::string &entry : settingsFor(function).environment)
        settings.environment.push_back(entry);
    return settings;
  }());
  const ticket::Surroundings &wanted = surroundings.locale.empty() ? *first : surroundings;
  umask(surroundings.mask);
  const auto modes = Reader(wanted.floatingPoint).get<femode_t>();
  fesetmode(&modes);
  setStreamFormats(wanted.formats);
  for (const std::string &entry : wanted.environment) {
    const std::size_t equals = entry.find('=');
    if (equals == std::string::npos)
      unsetenv(entry.c_str());
    else
      setenv(entry.substr(0, equals).c_str(), entry.c_str() + equals + 1, 1);
  }
  // localtime_r looks at TZ only once.
  static auto *const zone = new std::string;
  if (std::exchange(*zone, wanted.environment.at(0)) != wanted.environment[0]) tzset();
  if (wanted.locale != std::setlocale(LC_ALL, nullptr) && !std::setlocale(LC_ALL, wanted.locale.c_str()))
    return "a worker's host lacks the locale " + wanted.locale;
  return "";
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
