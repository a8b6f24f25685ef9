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
    if (long number = 0;
        std::sscanf(path.filename().c_str(), "save-%18ld", &number) == 1 && path.filename() == nameOf(number))
      saves[number] = path;
  return saves;
}

} // namespace

Folder::Folder(fs::path path) : path_(std::move(path)), lock_(path_) {
  for (const fs::path &file : fs::directory_iterator(path_))
    if (file.filename().string().starts_with("saving") && file.extension() == ".tmp") fs::remove(file);
  if (!fs::exists(path_ / "finished")) return;
  for (const std::string &save : saves()) fs::remove(save);
  fs::remove_all(path_ / "hpdl-files");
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
  std::string path = path_ / nameOf(old.empty() ? 1 : old.rbegin()->first + 1);
  fs::rename(draft, path);
  sync();
  for (const auto &[number, save] : old)
    if (save != previous) fs::remove(save);
  return path;
}

void Folder::markFinished() const {
  if (const int error = File(path_ / "finished", O_WRONLY | O_CREAT).error())
    printMessage({}, "cannot mark the run as finished: " + std::string(std::strerror(error)) + "; remove " +
                         path_.string());
  sync();
}

void Folder::sync() const { File(path_, O_RDONLY).sync(); }

} // namespace hpdl::checkpoint
