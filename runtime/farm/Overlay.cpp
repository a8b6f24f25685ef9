#include "farm/Overlay.h"

#include "farm/OpenFiles.h"
#include "platform/Process.h"
#include "ticket/Files.h"

#include <algorithm>
#include <filesystem>
#include <sys/stat.h>
#include <unistd.h>

namespace hpdl::farm {
namespace {

namespace fs = std::filesystem;
using io::PathUse;
using ticket::Change;
using ticket::Input;

/// A larger file that is changed in place is not copied first.
constexpr off_t mostCopied = off_t{64} << 20;

/// Its mode is 0 if nothing is there.
struct stat statusOf(const std::string &path, bool followsLink = true) {
  struct stat status{};
  if ((followsLink ? stat(path.c_str(), &status) : lstat(path.c_str(), &status)) != 0) status = {};
  return status;
}

std::string withoutLastSlashes(std::string name) {
  while (name.size() > 1 && name.back() == '/') name.pop_back();
  return name;
}

std::string keyOf(const std::string &name, bool followsLink) {
  const fs::path path = withoutLastSlashes(name);
  std::error_code error;
  const fs::path key = followsLink ? fs::weakly_canonical(path, error)
                                   : fs::weakly_canonical(path.parent_path(), error) / path.filename();
  return error ? name : key.string();
}

std::string fingerprintOf(const std::string &path) {
  const timespec time = statusOf(path).st_mtim;
  return ticket::hashOfFile(path) + std::to_string(time.tv_sec) + '.' + std::to_string(time.tv_nsec);
}

} // namespace

bool Overlay::writes(const PathUse &use) {
  if (use.kind != PathUse::Open)
    return use.kind == PathUse::MakeFolder || use.kind == PathUse::Remove || use.kind == PathUse::Rename;
  return (use.flags & O_TMPFILE) != O_TMPFILE && (use.flags & (O_ACCMODE | O_CREAT | O_TRUNC)) != O_RDONLY;
}

bool Overlay::onlyAppends(const PathUse &use) {
  return use.kind == PathUse::Open &&
         (use.flags & (O_ACCMODE | O_APPEND | O_TRUNC | O_EXCL)) == (O_WRONLY | O_APPEND);
}

bool Overlay::isSpecial(std::string_view path) {
  return (path.starts_with("/dev/") && !path.starts_with("/dev/shm/")) || path.starts_with("/proc/") ||
         path.starts_with("/sys/");
}

bool Overlay::isHarmless(const PathUse &use, std::string_view path) {
  constexpr std::string_view devices[] = {"/dev/null", "/dev/zero", "/dev/random", "/dev/urandom"};
  constexpr std::string_view views[] = {
      "/sys/",           "/proc/cpuinfo",  "/proc/meminfo",   "/proc/filesystems", "/proc/mounts",
      "/proc/self/auxv", "/proc/self/exe", "/proc/self/maps", "/proc/sys/crypto/", "/proc/sys/vm/"};
  if (use.kind == PathUse::Open && std::ranges::count(devices, path) != 0) return true;
  return !writes(use) &&
         std::ranges::any_of(views, [&](std::string_view view) { return path.starts_with(view); });
}

Overlay::~Overlay() {
  for (const std::string &name : names_)
    if (name.starts_with(rules_.scratch + '/')) ::remove(name.c_str());
}

const char *Overlay::keep(std::string name) { return names_.emplace_back(std::move(name)).c_str(); }

std::string Overlay::absolute(int folder, const char *path) const {
  if (*path == '/') return path;
  return (folder == AT_FDCWD ? rules_.folder : platform::pathOf(folder)) + '/' + path;
}

void Overlay::note(Input::Aspect aspect, const std::string &name) {
  if (const auto [entry, isNew] = inputs_.try_emplace({name, aspect}); isNew)
    entry->second = ticket::examine(aspect, name);
}

Overlay::Entry *Overlay::find(const std::string &key) {
  const auto found = entries_.find(key);
  return found == entries_.end() ? nullptr : &found->second;
}

Overlay::Entry &Overlay::add(const std::string &key, const std::string &name) {
  if (access(rules_.scratch.c_str(), W_OK) != 0)
    rules_.handBack("a worker's rank on another host writes " + name);
  return entries_[key] = {name, keep(rules_.scratch + "/file" + std::to_string(rules_.rank) + '-' +
                                     std::to_string(names_.size()))};
}

void Overlay::fill(const Entry &entry, const std::string &bytes, unsigned mode) {
  const std::string problem = ticket::carryOut({{Change::Write, entry.standIn, bytes, mode & 0777U}});
  if (!problem.empty()) rules_.handBack("a worker " + problem);
}

/// The call is about to see more of the file than what it has appended.
bool Overlay::makeWhole(const std::string &key, Entry &entry) {
  if (!entry.appendsAfter) return true;
  if (statusOf(key).st_size > mostCopied) return false;
  note(Input::Contents, entry.name);
  fill(entry,
       ticket::readFile(key).value_or("") + ticket::readFile(entry.standIn, *entry.appendsAfter).value_or(""),
       statusOf(entry.standIn).st_mode);
  entry.appendsAfter.reset();
  return true;
}

bool Overlay::mayCreate(const std::string &name) {
  const std::string parent = fs::path(withoutLastSlashes(name)).parent_path();
  if (const Entry *made = find(keyOf(parent, true))) return S_ISDIR(statusOf(made->standIn).st_mode);
  note(Input::Type, parent);
  return S_ISDIR(statusOf(parent).st_mode) && access(parent.c_str(), W_OK | X_OK) == 0;
}

bool Overlay::refuse(const PathUse &use, const std::string &name, bool isTaken) {
  *use.path = isTaken ? "/" : "";
  struct stat status{};
  const bool creates =
      use.kind == PathUse::MakeFolder || (use.kind == PathUse::Open && (use.flags & O_CREAT) != 0);
  const std::string missing = creates ? fs::path(withoutLastSlashes(name)).parent_path().string() : name;
  return isTaken || (stat(missing.c_str(), &status) != 0 && errno == ENOENT);
}

void Overlay::route(const char *call, const PathUse &use) {
  if (use.kind == PathUse::Measure) {
    if (!measure(use.folder)) rules_.handBack(std::string("it calls ") + call + " for a standard stream");
    return;
  }
  if (use.kind == PathUse::Other || use.kind == PathUse::StartProgram || use.kind == PathUse::Communicate)
    return rules_.handBack(std::string("it calls ") + call + ", which cannot be recorded");
  if (*use.path == nullptr || **use.path == '\0') return;
  const std::string name = absolute(use.folder, *use.path);
  if (isHarmless(use, name)) return;
  if (!rules_.isInFolder) *use.path = keep(name);
  const bool isDone = isSpecial(name)                   ? false
                      : !writes(use)                    ? read(use, name)
                      : use.kind == PathUse::Open       ? open(use, name)
                      : use.kind == PathUse::MakeFolder ? makeFolder(use, name)
                      : use.kind == PathUse::Remove     ? remove(use, name)
                                                        : rename(use, name);
  if (!isDone)
    rules_.handBack(std::string("it calls ") + call + " for " + name + ", which cannot be recorded");
}

bool Overlay::read(const PathUse &use, const std::string &name) {
  const bool opens = use.kind == PathUse::Open || use.kind == PathUse::List;
  if (!entries_.empty()) {
    const std::string key = keyOf(name, true);
    const auto inside = entries_.lower_bound(key + '/');
    if (opens && inside != entries_.end() && inside->first.starts_with(key + '/')) return false;
    if (Entry *entry = find(key)) {
      // The call may be asking about the link itself.
      if (!opens && S_ISLNK(statusOf(name, false).st_mode)) return false;
      *use.path = entry->standIn;
      return use.kind != PathUse::Resolve && !(opens && S_ISDIR(statusOf(entry->standIn).st_mode)) &&
             (use.kind == PathUse::Test || makeWhole(key, *entry));
    }
  }
  note(opens ? Input::Contents : use.kind == PathUse::Test ? Input::Type : Input::Status, name);
  // What is read from a pipe or a device is gone.
  const unsigned mode = opens ? statusOf(name).st_mode : 0;
  return mode == 0 || S_ISREG(mode) || S_ISDIR(mode);
}

bool Overlay::open(const PathUse &use, const std::string &name) {
  const std::string key = keyOf(name, true);
  if (Entry *entry = find(key)) {
    *use.path = entry->standIn;
    return onlyAppends(use) || makeWhole(key, *entry);
  }
  // The program may be changing the file, so it is noted before it is looked at.
  const bool keepsContents = (use.flags & O_TRUNC) == 0 && !onlyAppends(use);
  if ((use.flags & (O_CREAT | O_EXCL)) != O_CREAT) note(Input::Type, name);
  if (keepsContents) note(Input::Contents, name);
  const struct stat real = statusOf(name);
  const bool exists = real.st_mode != 0;
  if (exists && (use.flags & (O_CREAT | O_EXCL)) == (O_CREAT | O_EXCL)) return refuse(use, name, true);
  if (exists ? !S_ISREG(real.st_mode) || access(name.c_str(), W_OK) != 0
             : statusOf(name, false).st_mode != 0 || name.back() == '/')
    return false;
  if (!exists && ((use.flags & O_CREAT) == 0 || !mayCreate(name))) return refuse(use, name, false);
  if (keepsContents && real.st_size > mostCopied) return false;
  // Its other names, and the descriptors that lead to it, would not show the change.
  if (exists && (real.st_nlink > 1 || isOpenHere(name))) return false;
  Entry &entry = add(key, name);
  if (exists) fill(entry, keepsContents ? ticket::readFile(name).value_or("") : "", real.st_mode);
  if (exists && keepsContents) {
    const timespec times[] = {real.st_atim, real.st_mtim};
    if (utimensat(AT_FDCWD, entry.standIn, times, 0) == 0) entry.asCopied = fingerprintOf(entry.standIn);
  }
  if (onlyAppends(use)) entry.appendsAfter = real.st_size;
  *use.path = entry.standIn;
  return !exists || !entry.appendsAfter || truncate(entry.standIn, real.st_size) == 0;
}

bool Overlay::makeFolder(const PathUse &use, const std::string &name) {
  const std::string key = keyOf(name, false);
  if (const Entry *entry = find(key)) {
    *use.path = entry->standIn;
    return !entry->replaces;
  }
  note(Input::Type, name);
  const bool exists = statusOf(name, false).st_mode != 0;
  if (exists || !mayCreate(name)) return refuse(use, name, exists);
  *use.path = add(key, name).standIn;
  return true;
}

bool Overlay::remove(const PathUse &use, const std::string &name) {
  const std::string key = keyOf(name, false);
  Entry *entry = find(key);
  if (entry == nullptr) note(Input::Type, name);
  const unsigned mode = statusOf(entry != nullptr ? entry->standIn : name, false).st_mode;
  if (mode == 0) return refuse(use, name, false);
  if (entry != nullptr && S_ISDIR(mode)) {
    // The call has made the folder, and so all that has ever been in it.
    const auto first = entries_.lower_bound(key + '/'), last = entries_.lower_bound(key + char{'/' + 1});
    if (std::any_of(first, last, [](const auto &one) { return statusOf(one.second.standIn).st_mode != 0; }))
      return false;
    entries_.erase(first, last);
  } else if (!S_ISREG(mode) || (use.flags & AT_REMOVEDIR) != 0 || (entry == nullptr && !mayCreate(name))) {
    return false;
  } else {
    if (entry == nullptr) fill(*(entry = &add(key, name)), "", mode);
    *entry = {.name = name, .standIn = entry->standIn, .replaces = true};
  }
  *use.path = entry->standIn;
  return true;
}

bool Overlay::rename(const PathUse &use, const std::string &name) {
  Entry *from = find(keyOf(name, false));
  if (from == nullptr || from->appendsAfter || !S_ISREG(statusOf(from->standIn).st_mode) ||
      *use.target == nullptr || **use.target == '\0')
    return false;
  const std::string target = absolute(use.folder, *use.target), key = keyOf(target, false);
  Entry *to = find(key);
  const unsigned mode = statusOf(to != nullptr ? to->standIn : key, false).st_mode;
  if ((mode != 0 && !S_ISREG(mode)) || !mayCreate(target)) return false;
  if (to == nullptr) to = &add(key, target);
  *to = {.name = target, .standIn = to->standIn, .replaces = true};
  *from = {.name = name, .standIn = from->standIn, .replaces = true};
  *use.path = from->standIn;
  *use.target = to->standIn;
  return true;
}

bool Overlay::measure(int fd) {
  for (const auto &[key, entry] : entries_)
    if (entry.appendsAfter && platform::pathOf(fd) == entry.standIn)
      inputs_[{entry.name, Input::Size}] = {Input::Size, entry.name, std::to_string(*entry.appendsAfter), ""};
  return fd < 0 || fd > STDERR_FILENO;
}

std::vector<Change> Overlay::changes() const {
  std::vector<Change> all;
  std::size_t size = 0;
  for (const auto &[key, entry] : entries_) {
    const struct stat status = statusOf(entry.standIn);
    const unsigned mode = status.st_mode;
    if (mode == 0 && !entry.replaces) continue;
    // A file that was only opened keeps its time.
    if (!entry.asCopied.empty() && entry.asCopied == fingerprintOf(entry.standIn)) continue;
    const Change::Kind kind = mode == 0            ? Change::Remove
                              : S_ISDIR(mode)      ? Change::MakeFolder
                              : entry.appendsAfter ? Change::Append
                              : entry.replaces     ? Change::Replace
                                                   : Change::Write;
    all.push_back({kind, entry.name, "", mode & 07777U});
    if (!S_ISREG(mode)) continue;
    // This also stands for one that has been cut below what it had.
    size += std::min(status.st_size - entry.appendsAfter.value_or(0), ticket::mostBytes);
    if (size > ticket::mostBytes / 2) rules_.handBack("it writes more than can be recorded");
    if ((mode & S_IRUSR) == 0) chmod(entry.standIn, mode | S_IRUSR);
    auto bytes = ticket::readFile(entry.standIn, entry.appendsAfter.value_or(0));
    if (!bytes) rules_.handBack("a worker cannot read its scratch folder");
    all.back().bytes = std::move(*bytes);
  }
  return all;
}

std::vector<Input> Overlay::inputs() const {
  std::vector<Input> all;
  all.reserve(inputs_.size());
  for (const auto &[key, input] : inputs_) all.push_back(input);
  return all;
}

std::string Overlay::firstClash(const std::vector<ticket::Report> &reports) {
  // A change to a file shows in the list of its folder.
  std::multimap<fs::path, const ticket::Report *> changed, listed;
  for (const ticket::Report &report : reports)
    for (const Change &change : report.outcome.changes)
      listed.emplace(changed.emplace(keyOf(change.path, true), &report)->first.parent_path(), &report);
  if (changed.empty()) return "";
  for (const ticket::Report &report : reports) {
    const auto isOthers = [&](const auto &paths, const fs::path &path) {
      const auto [first, last] = paths.equal_range(path);
      return std::any_of(first, last, [&](const auto &entry) { return entry.second != &report; });
    };
    const auto clashes = [&](fs::path path) {
      for (; path.has_relative_path(); path = path.parent_path())
        if (isOthers(changed, path)) return true;
      return false;
    };
    for (const Change &change : report.outcome.changes)
      if (clashes(keyOf(change.path, true))) return change.path;
    for (const Input &input : report.inputs.files)
      if (const fs::path key = keyOf(input.path, true);
          clashes(key) || (input.aspect == Input::Contents && isOthers(listed, key)))
        return input.path;
  }
  return "";
}

} // namespace hpdl::farm
