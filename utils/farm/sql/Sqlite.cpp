// A workspace in a folder. SQLite's write-ahead log needs shared memory, and so serves only one host.
#include "sql/Database.h"
#include "ticket/Files.h"

#include <fcntl.h>
#include <filesystem>
#include <map>
#include <set>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

namespace hpdl::farm {
namespace {

void makeFolder(const std::string &folder) {
  if (std::filesystem::exists(folder + "/host")) return;
  if (mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST) failTo("make the folder " + folder);
  if (!std::filesystem::is_directory(folder) || !std::filesystem::is_empty(folder))
    throw Failure(folder + " is in use for something else; name a new or an empty folder");
  if (chmod(folder.c_str(), 0700) != 0) failTo("make " + folder + " private");
  // SQLite gives its other files the mode of this one.
  const std::string problem =
      ticket::carryOut({{ticket::Change::Append, folder + "/workspace.db", "", 0600},
                        {ticket::Change::Write, folder + "/host", hostName() + '\n', 0600}});
  if (!problem.empty()) throw Failure(problem);
}

/// It comes before the database is opened, since even that can damage it from another host.
void checkFolder(const std::string &folder) {
  struct stat status{};
  const bool exists = stat(folder.c_str(), &status) == 0;
  if (exists && status.st_uid != geteuid()) throw Failure(folder + " belongs to another user");
  std::optional<std::string> host = ticket::readFile(folder + "/host");
  if (!host) throw Failure("there is no workspace in " + folder + "; make one with 'hpdl-farm create'");
  if ((status.st_mode & 077U) != 0)
    throw Failure("other users may enter the workspace " + folder + "; close it with 'chmod 700'");
  host->erase(host->find_last_not_of(" \r\n") + 1);
  if (*host != hostName())
    throw Failure("the workspace " + folder + " is an SQLite database of the host " + *host +
                  ", and cannot be used from " + hostName() +
                  " as well; for several hosts, use a postgresql:// workspace");
}

/// A writer holds the lock for well under a millisecond, and SQLite's own handler would sleep for up to 100.
int waitForLock(void *, int attempts) {
  usleep(std::min(100 * (attempts + 1), 2000));
  return attempts < 5000;
}

class Sqlite final : public Database {
public:
  Sqlite(std::string folder, Opening opening) : folder_(std::move(folder)) {
    sqlite3 *opened = nullptr;
    const int code =
        sqlite3_open_v2((folder_ + "/workspace.db").c_str(), &opened, SQLITE_OPEN_READWRITE, nullptr);
    connection_.reset(opened);
    check(code);
    sqlite3_busy_handler(opened, waitForLock, nullptr);
    if (opening == Opening::Create) run("PRAGMA journal_mode = WAL");
    run("PRAGMA synchronous = FULL");
    run("PRAGMA journal_size_limit = 16000000");
  }

  Rows run(const std::string &text, Parameters parameters = {}) override {
    const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_reset)> statement(prepared(text), sqlite3_reset);
    for (int index = 1; const Parameter &parameter : parameters)
      check(bind(statement.get(), index++, parameter));
    Rows rows;
    int code = 0;
    while ((code = sqlite3_step(statement.get())) == SQLITE_ROW) {
      Row &row = rows.emplace_back(sqlite3_column_count(statement.get()));
      for (int column = 0; Cell & cell : row) read(statement.get(), column++, cell);
    }
    check(code);
    return rows;
  }

  void ring(Bell bell) override { rung_.insert(bell); }

  /// A bell is a named pipe. When a writer opens and closes it, all who had it open see it hang up.
  void listen(Bell bell) override {
    mkfifo(pathOf(bell).c_str(), 0600);
    ear_ = Descriptor(open(pathOf(bell).c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    if (!ear_) failTo("open " + pathOf(bell));
    heard_ = bell;
  }

  void await(std::vector<int> others, Milliseconds timeout) override {
    others.push_back(ear_.fd());
    if (awaitAny(others, timeout) == ear_.fd() && ear_) listen(heard_);
  }

  bool hasTables() override { return !run("SELECT 1 FROM sqlite_master WHERE name = 'workspace'").empty(); }

private:
  /// A pragma may act when it is compiled, so it is not kept among the statements.
  void waitForDisk(bool waits) override {
    check(sqlite3_exec(connection_.get(), waits ? "PRAGMA synchronous = FULL" : "PRAGMA synchronous = NORMAL",
                       nullptr, nullptr, nullptr));
  }

  void begin() override {
    int hasMoved = 0;
    sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &hasMoved);
    if (hasMoved != 0) throw Failure("the workspace " + folder_ + " has been removed");
    run("BEGIN IMMEDIATE");
  }

  void commit() override {
    run("COMMIT");
    for (const Bell bell : std::exchange(rung_, {}))
      const Descriptor writer(open(pathOf(bell).c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC));
  }

  void rollBack() override {
    rung_.clear();
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
  }

  std::string pathOf(Bell bell) const { return folder_ + '/' + bellNames[static_cast<int>(bell)]; }

  void check(int code) const {
    if (code == SQLITE_OK || code == SQLITE_DONE) return;
    const std::string message = folder_ + ": " + sqlite3_errmsg(connection_.get());
    if (code == SQLITE_BUSY || code == SQLITE_FULL || code == SQLITE_IOERR || code == SQLITE_PROTOCOL)
      throw Unavailable(message);
    throw Failure(message);
  }

  sqlite3_stmt *prepared(const std::string &text) {
    if (const auto known = statements_.find(text); known != statements_.end()) return known->second.get();
    const std::string own =
        translate(text, {{"{now}", "CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER)"},
                         {"{up}", "0"},
                         {"{among}", "IN "},
                         {"{lock}", ""},
                         {"{blob}", "BLOB"},
                         {"{id}", "INTEGER PRIMARY KEY AUTOINCREMENT"}});
    sqlite3_stmt *statement = nullptr;
    check(sqlite3_prepare_v2(connection_.get(), own.c_str(), -1, &statement, nullptr));
    statements_.try_emplace(text, statement, sqlite3_finalize);
    return statement;
  }

  static int bind(sqlite3_stmt *statement, int index, const Parameter &parameter) {
    if (const Int *number = std::get_if<Int>(&parameter))
      return sqlite3_bind_int64(statement, index, *number);
    const Blob *blob = std::get_if<Blob>(&parameter);
    const std::string_view bytes = blob != nullptr ? blob->bytes : std::get<std::string_view>(parameter);
    // A null pointer would stand for NULL.
    const char *start = bytes.empty() ? "" : bytes.data();
    return blob != nullptr
               ? sqlite3_bind_blob64(statement, index, start, bytes.size(), SQLITE_STATIC)
               : sqlite3_bind_text64(statement, index, start, bytes.size(), SQLITE_STATIC, SQLITE_UTF8);
  }

  static void read(sqlite3_stmt *statement, int column, Cell &cell) {
    if (sqlite3_column_type(statement, column) == SQLITE_INTEGER)
      cell.number = sqlite3_column_int64(statement, column);
    else if (const void *start = sqlite3_column_blob(statement, column))
      cell.text.assign(static_cast<const char *>(start), sqlite3_column_bytes(statement, column));
  }

  const std::string folder_;
  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> connection_{nullptr, sqlite3_close};
  std::map<std::string, std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>> statements_;
  std::set<Bell> rung_;
  Descriptor ear_;
  Bell heard_ = Bell::Work;
};

} // namespace

std::unique_ptr<Database> openSqlite(const std::string &folder, Opening opening) {
  if (opening == Opening::Create) makeFolder(folder);
  checkFolder(folder);
  return std::make_unique<Sqlite>(folder, opening);
}

} // namespace hpdl::farm
