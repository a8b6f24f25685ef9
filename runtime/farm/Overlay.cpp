#include "farm/Overlay.h"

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

/// Has the descriptor lead to the real file from now on.
void moveTo(const std::string &path, int fd) {
  const int real = ::open(path.c_str(), fcntl(fd, F_GETFL) | O_CLOEXEC);
  lseek(real, lseek(fd, 0, SEEK_CUR), SEEK_SET);
  dup3(real, fd, (fcntl(fd, F_GETFD) & FD_CLOEXEC) != 0 ? O_CLOEXEC : 0);
  close(real);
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

Overlay::~Overlay() {
  for (const auto &name : names_)
    if (name->starts_with(rules_.scratch + '/')) ::remove(name->c_str());
}

const char *Overlay::keep(std::string name) {
  return names_.emplace_back(std::make_unique<std::string>(std::move(name)))->c_str();
}

std::string Overlay::absolute(int folder, const char *path) const {
  if (*path == '/') return path;
  return (folder == AT_FDCWD ? rules_.folder : platform::pathOf(folder)) + '/' + path;
}

void Overlay::note(Input::Aspect aspect, const std::string &name) {
  if (isDirect_) return;
  if (const auto [entry, isNew] = inputs_.try_emplace({name, aspect}); isNew)
    entry->second = ticket::examine(aspect, name);
}

Overlay::Entry *Overlay::find(const std::string &key) {
  const auto found = entries_.find(key);
  return found == entries_.end() ? nullptr : &found->second;
}

Overlay::Entry &Overlay::add(const std::string &key, const std::string &name) {
  return entries_[key] = {name, keep(rules_.scratch + "/file" + std::to_string(names_.size()))};
}

void Overlay::fill(const Entry &entry, const std::string &bytes, unsigned mode) {
  const std::string problem = ticket::carryOut({{Change::Write, entry.standIn, bytes, mode & 0777U}});
  if (!problem.empty()) rules_.handBack("a worker " + problem);
}

/// The call is about to see more of the file than what it has appended.
void Overlay::makeWhole(const std::string &key, Entry &entry) {
  if (!entry.appendsAfter) return;
  if (rules_.onlyAppends || isDirect_ || statusOf(key).st_size > mostCopied) return actDirectly();
  note(Input::Contents, entry.name);
  fill(entry,
       ticket::readFile(key).value_or("") + ticket::readFile(entry.standIn, *entry.appendsAfter).value_or(""),
       statusOf(entry.standIn).st_mode);
  entry.appendsAfter.reset();
}

bool Overlay::mayCreate(const std::string &name) {
  const std::string parent = fs::path(withoutLastSlashes(name)).parent_path();
  if (const Entry *made = find(keyOf(parent, true))) return S_ISDIR(statusOf(made->standIn).st_mode);
  note(Input::Type, parent);
  return S_ISDIR(statusOf(parent).st_mode) && access(parent.c_str(), W_OK | X_OK) == 0;
}

void Overlay::route(const PathUse &use, bool mayCapture) {
  switch (use.kind) {
  case PathUse::Measure: return measure(use.folder);
  case PathUse::Communicate: hasOtherInputs_ = true; return;
  case PathUse::StartProgram:
  case PathUse::Other: return actDirectly();
  default: break;
  }
  if (*use.path == nullptr || **use.path == '\0') return;
  const std::string name = absolute(use.folder, *use.path);
  if (isSpecial(name)) return;
  if (!rules_.isInFolder) *use.path = keep(name);
  if (!writes(use)) return read(use, name);
  if (mayCapture && (onlyAppends(use) || !(rules_.onlyAppends || isDirect_))) {
    const bool isDone = use.kind == PathUse::Open         ? open(use, name)
                        : use.kind == PathUse::MakeFolder ? makeFolder(use, name)
                        : use.kind == PathUse::Remove     ? remove(use, name)
                                                          : rename(use, name);
    if (!isDone) actDirectly();
  } else if (find(keyOf(name, true)) != nullptr || use.kind == PathUse::Rename) {
    actDirectly();
  } else {
    isDirect_ = true;
  }
}

void Overlay::read(const PathUse &use, const std::string &name) {
  const bool opens = use.kind == PathUse::Open || use.kind == PathUse::List;
  if (!entries_.empty()) {
    const std::string key = keyOf(name, true);
    if (Entry *entry = find(key); entry != nullptr && use.kind != PathUse::Test) makeWhole(key, *entry);
    const Entry *entry = find(key);
    const auto inside = entries_.lower_bound(key + '/');
    const bool holdsEntries = inside != entries_.end() && inside->first.starts_with(key + '/');
    const bool isFolder = entry != nullptr && S_ISDIR(statusOf(entry->standIn).st_mode);
    if ((opens && (holdsEntries || isFolder)) || (entry != nullptr && use.kind == PathUse::Resolve))
      return actDirectly();
    if (entry != nullptr) {
      *use.path = entry->standIn;
      return;
    }
  }
  const unsigned mode = statusOf(name).st_mode;
  hasOtherInputs_ |= opens && mode != 0 && !S_ISREG(mode) && !S_ISDIR(mode);
  note(opens ? Input::Contents : use.kind == PathUse::Test ? Input::Type : Input::Status, name);
}

bool Overlay::open(const PathUse &use, const std::string &name) {
  const std::string key = keyOf(name, true);
  if (Entry *entry = find(key)) {
    if (!onlyAppends(use)) makeWhole(key, *entry);
    if (const Entry *still = find(key)) *use.path = still->standIn;
    return true;
  }
  const struct stat real = statusOf(name);
  const bool exists = real.st_mode != 0;
  if (exists ? !S_ISREG(real.st_mode) && !S_ISDIR(real.st_mode) : statusOf(name, false).st_mode != 0)
    return false;
  const bool fails =
      exists ? S_ISDIR(real.st_mode) || (use.flags & O_EXCL) != 0 || access(name.c_str(), W_OK) != 0
             : (use.flags & O_CREAT) == 0 || name.back() == '/' || !mayCreate(name);
  if (fails || (use.flags & (O_CREAT | O_EXCL)) != O_CREAT) note(Input::Type, name);
  if (fails) return true;
  const bool keepsContents = (use.flags & O_TRUNC) == 0 && !onlyAppends(use);
  if (keepsContents && real.st_size > mostCopied) return false;
  if (keepsContents) note(Input::Contents, name);
  Entry &entry = add(key, name);
  if (exists) fill(entry, keepsContents ? ticket::readFile(name).value_or("") : "", real.st_mode);
  if (onlyAppends(use)) {
    entry.appendsAfter = real.st_size;
    if (exists && truncate(entry.standIn, real.st_size) != 0)
      rules_.handBack("a worker's scratch folder is full");
  }
  *use.path = entry.standIn;
  return true;
}

bool Overlay::makeFolder(const PathUse &use, const std::string &name) {
  const std::string key = keyOf(name, false);
  if (const Entry *entry = find(key)) {
    if (entry->replaces) return false;
    *use.path = entry->standIn;
    return true;
  }
  note(Input::Type, name);
  if (statusOf(name, false).st_mode == 0 && mayCreate(name)) *use.path = add(key, name).standIn;
  return true;
}

bool Overlay::remove(const PathUse &use, const std::string &name) {
  const std::string key = keyOf(name, false);
  Entry *entry = find(key);
  const unsigned mode = statusOf(entry != nullptr ? entry->standIn : name, false).st_mode;
  if (mode != 0 && !S_ISREG(mode)) return false;
  if (entry == nullptr) {
    note(Input::Type, name);
    if (mode == 0 || !mayCreate(name)) return true;
    fill(*(entry = &add(key, name)), "", mode);
  }
  *entry = {.name = name, .standIn = entry->standIn, .replaces = true};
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

void Overlay::measure(int fd) {
  for (const auto &[key, entry] : entries_)
    if (entry.appendsAfter && platform::pathOf(fd) == entry.standIn)
      inputs_[{entry.name, Input::Size}] = {Input::Size, entry.name, std::to_string(*entry.appendsAfter), ""};
}

void Overlay::actDirectly() {
  if (!rules_.isInFolder) rules_.handBack("a worker's host lacks the folder " + rules_.folder);
  for (const auto &[key, entry] : entries_)
    if (entry.appendsAfter && rules_.isOrdered && !isDirect_)
      rules_.handBack("it appends to " + key + ", and then starts a program or acts on files directly");
  flush();
  isDirect_ = true;
}

std::vector<Change> Overlay::changes() const {
  std::vector<Change> all;
  for (const auto &[key, entry] : entries_) {
    const unsigned mode = statusOf(entry.standIn).st_mode;
    if (mode == 0 && !entry.replaces) continue;
    const Change::Kind kind = mode == 0            ? Change::Remove
                              : S_ISDIR(mode)      ? Change::MakeFolder
                              : entry.appendsAfter ? Change::Append
                              : entry.replaces     ? Change::Replace
                                                   : Change::Write;
    all.push_back({kind, entry.name, "", mode & 07777U});
    if (!S_ISREG(mode)) continue;
    if ((mode & S_IRUSR) == 0) chmod(entry.standIn, mode | S_IRUSR);
    auto bytes = ticket::readFile(entry.standIn, entry.appendsAfter.value_or(0));
    if (!bytes) rules_.handBack("a worker cannot read its scratch folder");
    all.back().bytes = std::move(*bytes);
  }
  return all;
}

void Overlay::flush() {
  if (entries_.empty()) return;
  if (const std::string problem = ticket::carryOut(changes()); !problem.empty())
    rules_.handBack("a worker " + problem);
  for (const int fd : platform::openDescriptors())
    for (const std::string path = platform::pathOf(fd); const auto &[key, entry] : entries_)
      if (path == entry.standIn) moveTo(key, fd);
  entries_.clear();
}

std::vector<Change> Overlay::takeChanges() {
  std::size_t bytes = 0;
  for (const auto &[key, entry] : entries_)
    bytes += std::max<off_t>(
        statusOf(entry.standIn).st_size - static_cast<off_t>(entry.appendsAfter.value_or(0)), 0);
  if (!entries_.empty() && bytes > ticket::mostBytes / 2) actDirectly();
  return changes();
}

ticket::Inputs Overlay::inputs() const {
  ticket::Inputs inputs{!isDirect_ && !hasOtherInputs_, {}};
  // What it has read may be what it has since changed.
  if (isDirect_) return inputs;
  for (const auto &[key, input] : inputs_) inputs.files.push_back(input);
  return inputs;
}

} // namespace hpdl::farm
