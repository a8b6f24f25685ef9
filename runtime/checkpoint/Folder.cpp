#include "checkpoint/Folder.h"

#include <cerrno>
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

Folder::Folder(fs::path path) : path_(std::move(path)) {
  std::error_code error;
  fs::create_directories(path_, error);
  const File &lock = lock_.emplace(path_ / "lock", O_RDWR | O_CREAT);
  if (lock.error() != 0)
    throw Refusal("cannot keep checkpoints in " + path_.string() + ": " +
                  (error ? error.message() : std::strerror(lock.error())));
  // This kind of lock ends with the process, and its children do not inherit it.
  struct flock whole{};
  whole.l_type = F_WRLCK;
  if (fcntl(lock.fd(), F_SETLK, &whole) != 0)
    throw Refusal(errno == EAGAIN || errno == EACCES
                      ? "another job is using " + path_.string() + "; give each job a folder of its own"
                      : "cannot lock " + path_.string() + ": " + std::strerror(errno));
  fs::remove(draft(path_));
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

std::string Folder::publish(const std::string &previous) const {
  const std::map<long, std::string> old = numbered(path_);
  std::string path = path_ / nameOf(old.empty() ? 1 : old.rbegin()->first + 1);
  fs::rename(draft(path_), path);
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
