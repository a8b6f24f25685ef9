// One connection to SQLite or to PostgreSQL. Users' text only ever travels as a parameter.
#pragma once

#include "system/System.h"

#include <memory>
#include <variant>

namespace hpdl::farm {

/// The same request may succeed later, on a new connection. If it was a commit, it may have succeeded
/// already.
struct Unavailable : Failure {
  using Failure::Failure;
};

struct Blob {
  std::string_view bytes;
};
/// Text must be valid UTF-8.
using Parameter = std::variant<Int, std::string_view, Blob>;
using Parameters = std::initializer_list<Parameter>;

/// NULL has neither member set.
struct Cell {
  Int number = 0;
  std::string text;
};
using Row = std::vector<Cell>;
using Rows = std::vector<Row>;

/// Work wakes the workers, and Results those who wait for a ticket.
enum class Bell { Work, Results };
constexpr const char *bellNames[] = {"hpdl_farm_work", "hpdl_farm_results"};

/// Statements are in the SQL that both databases share. They write parameters as ?1, ?2 and so on, and use
/// these words for what differs:
///
///     {now}         milliseconds since 1970, by the database's clock
///     {up}          the same for when the database last started
///     {among}(...)  as IN, for a subquery that is to be run first
///     {lock}        ends a SELECT: locks its rows, and passes over those that others have locked
///     {blob} {id}   the types of bytes and of a key that is never used twice
class Database {
public:
  virtual ~Database() = default;

  virtual Rows run(const std::string &statement, Parameters parameters = {}) = 0;

  /// Runs `body` as one transaction that writes.
  template <class Body> void transact(Body body) {
    begin();
    try {
      body();
    } catch (...) {
      rollBack();
      throw;
    }
    commit();
  }

  /// In a transaction. It sounds when that commits.
  virtual void ring(Bell bell) = 0;
  /// From now on `await` hears this bell.
  virtual void listen(Bell bell) = 0;
  /// Returns when the bell has sounded since the last call, when `other` can be read, after the time, or at
  /// times for no reason.
  virtual void await(std::vector<int> others, Milliseconds timeout) = 0;

  /// Whether it has the tables of a workspace.
  virtual bool hasTables() = 0;
  /// From now on commits do not wait for the disk. The last ones may be lost with PostgreSQL's server, or
  /// when SQLite's host loses power.
  void relax() {
    isRelaxed_ = true;
    waitForDisk(false);
  }
  /// As `transact`, but the commit waits for the disk, though the connection is relaxed.
  template <class Body> void transactSecurely(Body body) {
    waitForDisk(true);
    transact(body);
    waitForDisk(!isRelaxed_);
  }

protected:
  using Dialect = std::initializer_list<std::pair<std::string_view, std::string_view>>;
  static std::string translate(std::string statement, Dialect dialect);

  virtual void begin() = 0;
  virtual void commit() = 0;
  /// Never throws.
  virtual void rollBack() = 0;
  /// Outside transactions.
  virtual void waitForDisk(bool waits) = 0;

private:
  bool isRelaxed_ = false;
};

/// What the user has named as a workspace: a folder, or a postgresql:// URL.
struct Address {
  /// Throws if it is neither.
  explicit Address(const std::string &name);

  bool isUrl;
  /// An absolute path, or the URL with any password.
  std::string secret;
  /// For messages.
  std::string shown;
};

enum class Opening { Existing, Create };
std::unique_ptr<Database> openSqlite(const std::string &folder, Opening opening);
std::unique_ptr<Database> openPostgres(const Address &address, Opening opening);
/// Throws if libpq cannot read the URL.
std::string withoutPassword(const std::string &url);

} // namespace hpdl::farm
