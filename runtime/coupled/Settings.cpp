#include "coupled/Settings.h"

#include "coupled/Catalogue.h"
#include "farm/Surroundings.h"
#include "io/Descriptors.h"
#include "io/Detour.h"
#include "io/Places.h"
#include "io/Stream.h"
#include "io/Watcher.h"
#include "platform/FloatingPoint.h"
#include "platform/Generators.h"
#include "platform/Process.h"

#include <clocale>
#include <csignal>
#include <filesystem>
#include <iostream>
#include <set>
#include <sys/stat.h>
#include <unistd.h>

namespace hpdl::coupled {
namespace {

std::array<std::ostream *, 3> streams() { return {&std::cout, &std::cerr, &std::clog}; }

template <class... Values> std::string bytesOf(const Values &...values) {
  Writer out;
  (out.put(values), ...);
  return std::move(out.bytes);
}

/// These differ between the processes of one job, and lead MPI and hpdl to their launcher.
bool isLaunchers(std::string_view entry) {
  constexpr std::string_view starts[] = {"HPDL_", "OMPI_", "OPAL_", "ORTE_",  "PMI",   "PRTE_",
                                         "MPI",   "HYDRA", "HYDI_", "I_MPI_", "SLURM", "UCX_"};
  return std::ranges::any_of(starts, [&](std::string_view start) { return entry.starts_with(start); });
}

std::string environment() {
  Writer out;
  for (char **entry = environ; entry != nullptr && *entry != nullptr; ++entry)
    if (!isLaunchers(*entry)) out.putBytes(*entry);
  return std::move(out.bytes);
}

std::map<std::string, std::string> variablesIn(std::string_view entries) {
  std::map<std::string, std::string> variables;
  for (Reader in(entries); !in.atEnd();)
    if (const std::string_view entry = in.getBytes(); entry.find('=') != std::string_view::npos)
      variables.emplace(entry.substr(0, entry.find('=')), entry.substr(entry.find('=') + 1));
  return variables;
}

bool setEnvironment(const std::string &entries) {
  auto had = variablesIn(environment());
  for (const auto &[name, value] : variablesIn(entries))
    if (const auto old = had.extract(name); !old || old.mapped() != value)
      setenv(name.c_str(), value.c_str(), 1);
  for (const auto &[name, value] : had) unsetenv(name.c_str());
  tzset();
  return true;
}

/// glibc also stores the flags in a femode_t.
std::string floatingPointModes() {
  const int flags = std::fetestexcept(FE_ALL_EXCEPT);
  femode_t modes{};
  std::feclearexcept(FE_ALL_EXCEPT);
  fegetmode(&modes);
  fesetexcept(flags);
  return bytesOf(modes);
}

std::string locales() {
  std::vector<std::string> names{std::locale().name()};
  for (const std::ostream *stream : streams()) names.push_back(stream->getloc().name());
  names.emplace_back(std::setlocale(LC_ALL, nullptr));
  return encode(names);
}

/// A locale that the program has put together has no name, and cannot be made here.
bool setLocales(const std::string &encoded) {
  if (encoded == locales()) return true;
  const auto names = decode<std::vector<std::string>>(encoded);
  try {
    std::locale::global(std::locale(names[0]));
    for (auto name = names.begin(); std::ostream * stream : streams())
      if (*++name != "*" || catalogue().traits.has("streams")) stream->imbue(std::locale(*name));
  } catch (const std::runtime_error &) {
    return false;
  }
  return std::setlocale(LC_ALL, names.back().c_str()) != nullptr;
}

/// These end a process that does not handle or ignore them.
constexpr int outsideSignals[] = {SIGHUP, SIGINT, SIGTERM, SIGPIPE, SIGXCPU};

void ignoreUnlessOwn(int number, siginfo_t *info, void * /*stopped*/) {
  // The kernel sends SIGPIPE in the process's own name.
  if (number != SIGPIPE && (info->si_code == SI_USER || info->si_code == SI_TKILL) &&
      info->si_pid == platform::ownProcessId())
    fail({}, "a served program has raised a signal that only its caller could handle");
}

/// A letter for each of `outsideSignals`.
std::string survivedSignals() {
  std::string flags;
  for (const int number : outsideSignals) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    flags += action.sa_handler == SIG_DFL ? 'n' : 'y';
  }
  return flags;
}

bool surviveSignals(const std::string &flags) {
  const std::string own = survivedSignals();
  for (std::size_t k = 0; k < flags.size(); k++)
    if (flags[k] != own[k]) leaveToCaller(outsideSignals[k], flags[k] == 'y');
  return true;
}

/// A served program gives its caller's answers to who and where it is.
class CallersIdentity final : public io::Detour {
public:
  explicit CallersIdentity(const io::Identity &identity) : identity_(identity) {}

  void route(io::Call /*call*/, const io::PathUse & /*use*/) override {}
  const io::Identity *identityFor(io::Call call) override {
    return call.role != io::Role::Private && context() != Context::OtherThread ? &identity_ : nullptr;
  }

private:
  io::Identity identity_;
};

bool adoptIdentity(const std::string &bytes) {
  const auto identity = Reader(bytes).get<io::Identity>();
  io::showProcessId(identity.process);
  io::detour = new CallersIdentity(identity);
  return true;
}

struct Row {
  const char *name;
  std::string (*get)();
  bool (*set)(const std::string &);
};

constexpr Row table[] = {
    {"working folder",
     [] {
       std::error_code ignored;
       return std::filesystem::current_path(ignored).string();
     },
     [](const std::string &folder) { return chdir(folder.c_str()) == 0; }},
    {"environment", environment, setEnvironment},
    {"umask",
     [] {
       const mode_t mask = umask(077);
       umask(mask);
       return bytesOf(mask);
     },
     [](const std::string &mask) { return umask(Reader(mask).get<mode_t>()), true; }},
    {"identity", [] { return bytesOf(farm::programsIdentity()); }, adoptIdentity},
    {"name", [] { return std::string(program_invocation_name); },
     [](const std::string &name) { return platform::showInvocationName(name.c_str()), true; }},
    {"place in strtok's text", [] { return bytesOf(io::tokenisedTexts); },
     [](const std::string &bytes) {
       const auto count = Reader(bytes).get<std::int64_t>();
       if (std::exchange(io::tokenisedTexts, count) != count)
         io::lostTokens = "that a coupled program has given it";
       return true;
     }},
    {"signal handlers", survivedSignals, surviveSignals},
    {"locale", locales, setLocales},
    {"floating-point modes", floatingPointModes,
     [](const std::string &bytes) {
       const auto modes = Reader(bytes).get<femode_t>();
       return fesetmode(&modes) == 0;
     }},
    {"random numbers", [] { return bytesOf(platform::randomState(), platform::congruence()); },
     [](const std::string &bytes) {
       Reader in(bytes);
       const auto state = in.get<platform::RandomState>();
       return platform::setRandomState(state, in.get<platform::Congruence>()), true;
     }},
    {"stream formats", farm::streamFormats,
     [](const std::string &formats) { return farm::setStreamFormats(formats), true; }},
};

} // namespace

std::vector<Setting> Settings::changes() {
  known_.resize(std::size(table));
  std::vector<Setting> found;
  for (int number = 0; number < std::ssize(table); number++)
    if (std::string value = table[number].get(); value != known_[number])
      found.push_back({number, known_[number] = std::move(value)});
  return found;
}

void Settings::adopt(const std::vector<Setting> &changes) {
  known_.resize(std::size(table));
  for (const auto &[number, value] : changes) {
    if (!table[number].set(value))
      fail({}, std::string("one program has changed its ") + table[number].name +
                   ", and the program that is coupled to it cannot do the same");
    known_[number] = table[number].get();
  }
}

void leaveToCaller(int signal, bool isLeft) {
  // A handler, unlike SIG_IGN, is not passed on to the programs that this one starts.
  struct sigaction action{};
  if (isLeft) action.sa_sigaction = ignoreUnlessOwn;
  action.sa_flags = SA_RESTART | SA_SIGINFO;
  HPDL_ORIGINAL(sigaction)(signal, &action, nullptr);
}

void flushConsole() {
  std::vector<io::Stream> all;
  io::Stream::findAll(all);
  const ContextScope scope(Context::Replicated);
  for (io::Stream &stream : all)
    if (stream.hasOutput() && (stream.fd() == STDOUT_FILENO || stream.fd() == STDERR_FILENO)) stream.flush();
}

std::vector<int> StreamCapture::redirections() {
  std::vector<int> firsts;
  const auto all = streams();
  for (std::ostream *stream : all) {
    const int own = stream == &std::cout ? STDOUT_FILENO : STDERR_FILENO;
    const auto first =
        std::ranges::find(all, stream->rdbuf(), [](std::ostream *one) { return one->rdbuf(); });
    const bool isOrdinary =
        stream->rdbuf() != nullptr && stream->good() && platform::descriptorBehind(stream->rdbuf()) == own;
    firsts.push_back(isOrdinary ? -1 : static_cast<int>(first - all.begin()));
  }
  return std::ranges::max(firsts) < 0 ? std::vector<int>() : firsts;
}

void StreamCapture::print(const std::vector<std::string> &texts) {
  for (std::size_t k = 0; k < texts.size(); k++)
    if (!texts[k].empty()) streams()[k]->write(texts[k].data(), std::ssize(texts[k]));
}

StreamCapture::StreamCapture(const std::vector<int> &redirections) {
  for (std::size_t k = 0; k < redirections.size(); k++)
    if (redirections[k] >= 0) originals_[k] = streams()[k]->rdbuf(&buffers_[redirections[k]]);
}

StreamCapture::~StreamCapture() {
  for (std::size_t k = 0; k < originals_.size(); k++)
    if (originals_[k] != nullptr) streams()[k]->rdbuf(originals_[k]);
}

std::vector<std::string> StreamCapture::texts() const {
  return {buffers_[0].str(), buffers_[1].str(), buffers_[2].str()};
}

} // namespace hpdl::coupled
