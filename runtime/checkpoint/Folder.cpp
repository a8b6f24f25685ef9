#include "checkpoint/Folder.h"

#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <map>

namespace hpdl::checkpoint {
namespace {

namespace fs = std::filesystem;

std::string nameOf(long number) {
  char name[32];
  std::snprintf(name, sizeof name, "save-%06ld.h5", number);
  return name;
}

std::map<long, std::string> numbered(const fs::path &folder) {
  std::map<long, std::string> saves;
  for (const fs::path &path : fs::directory_iterator(folder))
    if (const long number = numberOf(path); path.filename() == nameOf(number)) saves[number] = path;
  return saves;
}

} // namespace

long numberOf(const fs::path &save) {
  long number = 0;
  return std::sscanf(save.filename().c_str(), "save-%18ld", &number) == 1 ? number : 0;
}

Folder::Folder(fs::path path, bool isLockedAlready) : path_(std::move(path)) {
  if (!isLockedAlready) lock_.emplace(path_);
  for (const fs::path &file : fs::directory_iterator(path_))
    if (const std::string name = file.filename();
        (name.starts_with("saving") || name.starts_with("discarded-")) && name.ends_with(".tmp"))
      fs::remove_all(file);
  if (!fs::exists(path_ / "finished")) return;
  for (const std::string &save : saves()) fs::remove(save);
  discardFolder(path_ / "hpdl-files");
  sync();
  fs::remove(path_ / "finished");
}

std::vector<std::string> Folder::saves() const {
  std::vector<std::string> paths;
  for (const auto &[number, path] : numbered(path_)) paths.insert(paths.begin(), path);
  return paths;
}

std::string Folder::newDraft() const { return path_ / ("saving-" + uniqueWord() + ".tmp"); }

std::string Folder::publish(const std::string &draft, const std::string &previous) const {
  const std::map<long, std::string> old = numbered(path_);
  std::string path = path_ / nameOf(numberOf(previous) + 1);
  fs::rename(draft, path);
  sync();
  // The save counts from now on, so nothing may fail.
  for (const auto &[number, save] : old)
    if (save != previous) std::remove(save.c_str());
  return path;
}

void Folder::removeAfter(const std::string &save) const {
  for (const auto &[number, path] : numbered(path_))
    if (number > numberOf(save)) fs::remove(path);
  sync();
}

void Folder::markFinished() const {
  if (const int error = File(path_ / "finished", O_WRONLY | O_CREAT).error())
    printMessage({}, "cannot mark the run as finished: " + std::string(std::strerror(error)) + "; remove " +
                         path_.string());
  sync();
}

void Folder::sync() const { File(path_, O_RDONLY).sync(); }

} // namespace hpdl::checkpoint
