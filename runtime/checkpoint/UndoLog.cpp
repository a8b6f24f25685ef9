#include "checkpoint/UndoLog.h"

#include <cstring>
#include <fcntl.h>
#include <fstream>
#include <ranges>
#include <sys/stat.h>
#include <unistd.h>

namespace hpdl::checkpoint {
namespace {

namespace fs = std::filesystem;
using Record = UndoLog::Record;

constexpr Int blockSize = Int{1} << 20, nanoseconds = 1'000'000'000;

void require(int error, const std::string &path) {
  if (error != 0) throw Refusal(path + ": " + std::strerror(error));
}

void finish(File &file, const std::string &path) {
  file.sync();
  file.close();
  require(file.error(), path);
}

/// As many of the bytes as the file has.
void copy(const std::string &path, Run bytes, File &to, Int offset) {
  File from(path, O_RDONLY);
  bytes.end = std::min(bytes.end, from.size());
  std::vector<char> buffer(std::min(blockSize, bytes.size()));
  for (Int done = 0; done < bytes.size() && to.error() == 0; done += blockSize) {
    const Int size = std::min(blockSize, bytes.size() - done);
    from.read(buffer.data(), size, bytes.begin + done);
    to.write(buffer.data(), size, offset + done);
  }
  require(from.error(), path);
}

void copyFile(const std::string &from, const std::string &to, Int length) {
  File file(to, O_WRONLY | O_CREAT | O_TRUNC);
  if (fs::exists(from)) copy(from, {0, length}, file, 0);
  finish(file, to);
}

Record observe(const fs::path &path) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0) return {};
  Record record{
      .kind = Record::Other, .mode = status.st_mode & 07777, .owner = status.st_uid, .group = status.st_gid};
  if (S_ISDIR(status.st_mode)) record.kind = Record::Folder;
  if (S_ISLNK(status.st_mode)) {
    record.kind = Record::Link;
    record.target = fs::read_symlink(path);
  }
  if (S_ISREG(status.st_mode)) {
    record.kind = Record::Regular;
    record.length = lengthOf(path);
    record.changed = status.st_mtim.tv_sec * nanoseconds + status.st_mtim.tv_nsec;
  }
  return record;
}

void restoreStatus(const std::string &path, const Record &record) {
  const Record now = observe(path);
  // The records of format 1 have none.
  if (now.kind != record.kind || record.kind == Record::Absent ||
      (record.mode == 0 && record.changed == 0 && record.owner < 0))
    return;
  const auto check = [&](int result) { require(result != 0 ? errno : 0, path); };
  const bool hasOtherOwner = record.owner >= 0 && (now.owner != record.owner || now.group != record.group);
  // A copy of another user's file cannot be given back, and only its owner may set a time.
  if (hasOtherOwner && lchown(path.c_str(), record.owner, record.group) != 0 && errno != EPERM) check(-1);
  if (record.kind != Record::Link && (hasOtherOwner || now.mode != record.mode))
    check(chmod(path.c_str(), record.mode));
  const timespec times[] = {{0, UTIME_OMIT}, {record.changed / nanoseconds, record.changed % nanoseconds}};
  if (now.changed != record.changed) utimensat(AT_FDCWD, path.c_str(), times, 0);
}

std::optional<Record> readRecord(const fs::path &entry) {
  std::ifstream in(entry);
  Record record;
  char kind = 0;
  in >> kind >> record.length >> record.mode >> record.changed;
  if (in.get() == ' ') (in >> record.owner >> record.group).ignore();
  std::getline(std::getline(in, record.name, '\0'), record.target, '\0');
  record.kind = static_cast<Record::Kind>(kind);
  return in.good() ? std::optional(record) : std::nullopt;
}

} // namespace

UndoLog::UndoLog(fs::path home, fs::path folder) : home_(std::move(home)), folder_(std::move(folder)) {}

std::string UndoLog::entryOf(const std::string &name) const {
  return folder_ / std::to_string(checksum(name.data(), std::ssize(name)));
}

/// An entry appears complete or not at all, and never replaces another. `fill` may return false to give up.
void UndoLog::publish(const std::string &entry, const std::function<bool(File &)> &fill,
                      bool mustLast) const {
  if (fs::create_directories(folder_)) File(folder_.parent_path(), O_RDONLY).sync();
  const std::string draft = folder_ / (uniqueWord() + ".tmp");
  File file(draft, O_WRONLY | O_CREAT);
  const bool isWanted = fill(file);
  if (mustLast) file.sync();
  file.close();
  // Some file systems have no hard links.
  if (isWanted && file.error() == 0 && link(draft.c_str(), entry.c_str()) != 0 && errno != EEXIST &&
      !fs::exists(entry))
    fs::rename(draft, entry);
  unlink(draft.c_str());
  require(file.error(), folder_);
  if (mustLast) File(folder_, O_RDONLY).sync();
}

void UndoLog::add(const Record &record, bool mustLast) const {
  const std::string text = std::string{record.kind, ' '} + std::to_string(record.length) + ' ' +
                           std::to_string(record.mode) + ' ' + std::to_string(record.changed) + ' ' +
                           std::to_string(record.owner) + ' ' + std::to_string(record.group) + '\n' +
                           record.name + '\0' + record.target + '\0';
  const auto fill = [&](File &file) {
    file.write(text.data(), std::ssize(text), 0);
    return true;
  };
  publish(entryOf(record.name), fill, mustLast);
}

std::optional<Record> UndoLog::find(const std::string &name) const { return readRecord(entryOf(name)); }

void UndoLog::remember(const std::string &key, const std::string &text) const {
  publish(entryOf(key) + ".note", [&](File &file) {
    file.write(text.data(), std::ssize(text), 0);
    return true;
  });
}

std::optional<std::string> UndoLog::recall(const std::string &key) const {
  std::ifstream in(entryOf(key) + ".note");
  std::string text;
  return std::getline(in, text, '\0') ? std::optional(text) : std::nullopt;
}

UndoLog::Known &UndoLog::known(const std::string &name, Opening opening) {
  if (const auto entry = known_.find(name); entry != known_.end()) return entry->second;
  Record record = observe(home_ / name);
  record.name = name;
  if (opening == Opening::GivesUpContents) record.length = 0;
  // A program may make thousands of these in a step. If a power cut loses the record, it makes the file anew.
  add(record, opening == Opening::Other || record.kind != Record::Absent);
  record = find(name).value_or(record);
  return known_[name] = {.record = record, .isWhole = record.kind != Record::Regular || record.length == 0};
}

bool UndoLog::hasWhole(const std::string &name) const {
  // Opening the folder makes NFS forget which names it has not found there.
  const File folder(folder_, O_RDONLY);
  return fs::exists(entryOf(name) + ".all");
}

void UndoLog::keep(const std::string &name, Run bytes) {
  Known &file = known(name);
  bytes.end = std::min(bytes.end, file.record.length);
  if (file.isWhole || bytes.empty()) return;
  // Each block costs a wait for the disk.
  if (4 * (std::ssize(file.blocks) * blockSize + std::max(bytes.size(), blockSize)) > file.record.length)
    return keepAll(name);
  for (Int block = bytes.begin / blockSize; block * blockSize < bytes.end; ++block)
    if (!file.blocks.contains(block)) {
      publish(entryOf(name) + ".blocks/" + std::to_string(block), [&](File &to) {
        fs::create_directory(entryOf(name) + ".blocks");
        copy(home_ / name, {block * blockSize, (block + 1) * blockSize}, to, 0);
        // A rank that has kept it all changes it without keeping blocks.
        return !hasWhole(name);
      });
      File(entryOf(name) + ".blocks", O_RDONLY).sync();
      file.blocks.insert(block);
    }
}

void UndoLog::keepAll(const std::string &name, bool isRemoved) {
  Known &file = known(name);
  const std::string path = home_ / name, entry = entryOf(name) + ".all";
  if (file.isWhole || lengthOf(path) < 0) return;
  if (isRemoved && fs::hard_link_count(path) == 1 && link(path.c_str(), entry.c_str()) == 0)
    File(folder_, O_RDONLY).sync();
  else if (!hasWhole(name))
    publish(entry, [&](File &to) {
      copy(path, {0, file.record.length}, to, 0);
      return true;
    });
  file.isWhole = true;
}

/// The blocks are older than the whole, and the record is older than the blocks.
void UndoLog::patch(const Record &record, bool mayGrow) const {
  const std::string path = home_ / record.name, blocks = entryOf(record.name) + ".blocks";
  const bool hasBlocks = fs::exists(blocks);
  if (!mayGrow && !hasBlocks && lengthOf(path) <= record.length) return;
  fs::permissions(path, fs::perms::owner_write, fs::perm_options::add);
  File file(path, O_WRONLY);
  for (const fs::path &block : hasBlocks ? fs::directory_iterator(blocks) : fs::directory_iterator())
    copy(block, {0, blockSize}, file, std::stoll(block.filename()) * blockSize);
  fs::resize_file(path, record.length);
  finish(file, path);
}

void UndoLog::restore(const Record &record) const {
  const std::string path = home_ / record.name, whole = entryOf(record.name) + ".all";
  const bool hasWhole = fs::exists(whole), isMissing = !fs::exists(fs::symlink_status(path));
  if (record.kind == Record::Folder && isMissing) mkdir(path.c_str(), S_IRWXU);
  if (record.kind == Record::Link && isMissing) fs::create_symlink(record.target, path);
  if (record.kind != Record::Regular) return;
  if (hasWhole || record.length == 0) fs::create_directories(fs::path(path).parent_path());
  if (hasWhole ? rename(whole.c_str(), path.c_str()) != 0 : isMissing && record.length == 0)
    copyFile(whole, path, record.length);
  // If the user has removed it, the run is refused only if it needs it.
  if (lengthOf(path) >= 0) patch(record, hasWhole);
}

std::map<std::string, Record> UndoLog::records() const {
  std::map<std::string, Record> records;
  for (const fs::path &entry : fs::directory_iterator(folder_))
    if (const auto record = entry.has_extension() ? std::nullopt : readRecord(entry))
      records[home_ / record->name] = *record;
  return records;
}

void UndoLog::restoreStatuses() const {
  if (!fs::exists(folder_)) return;
  const std::map<std::string, Record> all = records();
  for (const auto &[path, record] : std::views::reverse(all)) restoreStatus(path, record);
  discardFolder(folder_);
}

void UndoLog::rollBack() const {
  if (!fs::exists(folder_)) return;
  const std::map<std::string, Record> records = this->records();
  // The program may have locked a folder or a file.
  for (const auto &[path, record] : records)
    if (const Record now = observe(path);
        now.mode != record.mode && (now.kind == Record::Folder || now.kind == Record::Regular))
      chmod(path.c_str(), now.mode | (now.kind == Record::Folder ? S_IRWXU : S_IRUSR));
  std::set<fs::path> parents;
  for (const auto &[path, record] : std::views::reverse(records)) {
    // A folder stays if someone else has put something in it.
    if (const Record now = observe(path); now.kind != record.kind || now.target != record.target)
      std::remove(path.c_str());
    parents.insert(fs::path(path).parent_path());
  }
  for (const auto &[path, record] : records) restore(record);
  for (const fs::path &parent : parents) File(parent, O_RDONLY).sync();
  restoreStatuses();
}

void UndoLog::recreate(const std::string &name, const fs::path &present) const {
  const std::optional<Record> record = find(name);
  if (record && record->kind == Record::Link) fs::create_symlink(record->target, home_ / name);
  if (!record || record->kind != Record::Regular) return;
  const std::string whole = entryOf(name) + ".all";
  fs::create_directories((home_ / name).parent_path());
  copyFile(fs::exists(whole) ? whole : present.string(), home_ / name, record->length);
  patch(*record, true);
  restoreStatus(home_ / name, *record);
}

} // namespace hpdl::checkpoint
