// A workspace in the schema `hpdl_farm` of a PostgreSQL database. A new schema is closed to all other roles.
#include "sql/Database.h"

#include <algorithm>
#include <endian.h>
#include <libpq-fe.h>
#include <map>

namespace hpdl::farm {
namespace {

// From the catalogue pg_type.
constexpr Oid boolType = 16, byteaType = 17, int8Type = 20, int4Type = 23, textType = 25;

/// These hold unless the URL has its own. They notice within 20 seconds that the server has been cut off.
constexpr std::pair<const char *, const char *> defaults[] = {
    {"connect_timeout", "10"},       {"keepalives_idle", "10"},
    {"keepalives_interval", "3"},    {"keepalives_count", "3"},
    {"tcp_user_timeout", "20000"},   {"fallback_application_name", "hpdl-farm"},
    {"client_encoding", "SQL_ASCII"}};

/// A queue fills and empties faster than its statistics follow, so the planner is kept to the indexes, which
/// suit every statement. A client that has been cut off must not keep its locks, or its connection.
constexpr const char *sessionSettings =
    "SET search_path = hpdl_farm; SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off;"
    "SET plan_cache_mode = force_generic_plan; SET default_transaction_isolation = 'read committed';"
    "SET idle_in_transaction_session_timeout = '30s'; SET tcp_keepalives_idle = 10;"
    "SET tcp_keepalives_interval = 3; SET tcp_keepalives_count = 3; SET tcp_user_timeout = 20000";

/// The classes of SQLSTATE for connections, timeouts of transactions, deadlocks, resources and shutdowns.
constexpr std::string_view passingErrors[] = {"08", "25", "40", "53", "57"};

using Result = std::unique_ptr<PGresult, decltype(&PQclear)>;

class Postgres final : public Database {
public:
  Postgres(const Address &address, Opening opening) : shown_(address.shown) {
    std::vector<const char *> names, values;
    for (const auto &[name, value] : defaults) {
      names.push_back(name);
      values.push_back(value);
    }
    names.insert(names.end(), {"dbname", nullptr});
    values.insert(values.end(), {address.secret.c_str(), nullptr});
    connection_.reset(PQconnectdbParams(names.data(), values.data(), 1));
    if (PQstatus(connection_.get()) != CONNECTION_OK) throw Unavailable(lastError());
    PQsetNoticeProcessor(connection_.get(), [](void *, const char *) {}, nullptr);
    execute(sessionSettings);
    if (opening == Opening::Create) execute("CREATE SCHEMA IF NOT EXISTS hpdl_farm");
  }

  Rows run(const std::string &text, Parameters parameters = {}) override {
    std::vector<Oid> types;
    std::vector<const char *> starts;
    std::vector<int> sizes;
    std::vector<std::uint64_t> numbers;
    numbers.reserve(parameters.size());
    for (const Parameter &parameter : parameters) {
      const Int *number = std::get_if<Int>(&parameter);
      const Blob *blob = std::get_if<Blob>(&parameter);
      const std::string_view bytes =
          number != nullptr
              ? std::string_view(reinterpret_cast<char *>(&numbers.emplace_back(htobe64(*number))), 8)
          : blob != nullptr ? blob->bytes
                            : std::get<std::string_view>(parameter);
      types.push_back(number != nullptr ? int8Type : blob != nullptr ? byteaType : textType);
      starts.push_back(bytes.empty() ? "" : bytes.data());
      sizes.push_back(static_cast<int>(bytes.size()));
    }
    constexpr int binary = 1;
    const std::vector<int> formats(types.size(), binary);
    return rowsOf(
        *checked(PQexecPrepared(connection_.get(), prepared(text, types), static_cast<int>(types.size()),
                                starts.data(), sizes.data(), formats.data(), binary)));
  }

  void ring(Bell bell) override { execute(std::string("NOTIFY ") + bellNames[static_cast<int>(bell)]); }
  void listen(Bell bell) override { execute(std::string("LISTEN ") + bellNames[static_cast<int>(bell)]); }

  void await(std::vector<int> others, Milliseconds timeout) override {
    others.push_back(PQsocket(connection_.get()));
    if (!hasRung_) awaitAny(others, timeout);
    if (PQconsumeInput(connection_.get()) == 0) throw Unavailable(lastError());
    takeNotifications();
    hasRung_ = false;
  }

  bool hasTables() override {
    const Rows owners = run("SELECT pg_has_role(tableowner, 'USAGE') FROM pg_tables "
                            "WHERE schemaname = 'hpdl_farm' AND tablename = 'workspace'");
    if (!owners.empty() && owners[0][0].number == 0) throw Failure(shown_ + " belongs to another user");
    return !owners.empty();
  }

private:
  void waitForDisk(bool waits) override {
    execute(waits ? "RESET synchronous_commit" : "SET synchronous_commit = off");
  }
  void begin() override { execute("BEGIN"); }
  void commit() override { execute("COMMIT"); }
  void rollBack() override { PQclear(PQexec(connection_.get(), "ROLLBACK")); }

  void execute(const std::string &text) { checked(PQexec(connection_.get(), text.c_str())); }

  std::string lastError() const {
    const std::string message = PQerrorMessage(connection_.get());
    return shown_ + ": " + message.substr(0, message.find('\n'));
  }

  /// They arrive with any result.
  void takeNotifications() {
    while (PGnotify *notification = PQnotifies(connection_.get())) {
      PQfreemem(notification);
      hasRung_ = true;
    }
  }

  Result checked(PGresult *given) {
    Result result(given, PQclear);
    takeNotifications();
    if (PQresultStatus(given) == PGRES_COMMAND_OK || PQresultStatus(given) == PGRES_TUPLES_OK) return result;
    const char *state = PQresultErrorField(given, PG_DIAG_SQLSTATE);
    if (state == nullptr || PQstatus(connection_.get()) != CONNECTION_OK ||
        std::ranges::count(passingErrors, std::string_view(state, 2)) > 0)
      throw Unavailable(lastError());
    throw Failure(lastError());
  }

  const char *prepared(const std::string &text, const std::vector<Oid> &types) {
    if (const auto known = names_.find(text); known != names_.end()) return known->second.c_str();
    std::string own =
        translate(text, {{"?", "$"},
                         {"{now}", "(date_part('epoch', clock_timestamp()) * 1000)::bigint"},
                         {"{up}", "(date_part('epoch', pg_postmaster_start_time()) * 1000)::bigint"},
                         {"{lock}", "FOR UPDATE SKIP LOCKED"},
                         {"{blob}", "BYTEA"},
                         {"{id}", "BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY"}});
    for (std::size_t at = 0; (at = own.find("{among}")) != std::string::npos;) {
      std::size_t end = own.find('(', at);
      for (int depth = 1; depth > 0; depth += own[end] == '(' ? 1 : -1)
        end = own.find_first_of("()", end + 1);
      own.insert(end, ")").replace(at, std::string_view("{among}").size(), "= ANY(ARRAY");
    }
    const std::string name = std::to_string(names_.size());
    checked(PQprepare(connection_.get(), name.c_str(), own.c_str(), static_cast<int>(types.size()),
                      types.data()));
    return (names_[text] = name).c_str();
  }

  static Rows rowsOf(const PGresult &result) {
    Rows rows(PQntuples(&result), Row(PQnfields(&result)));
    for (int row = 0; row < std::ssize(rows); row++)
      for (int column = 0; column < std::ssize(rows[row]); column++) {
        const std::string_view bytes(PQgetvalue(&result, row, column), PQgetlength(&result, row, column));
        Cell &cell = rows[row][column];
        const Oid type = PQftype(&result, column);
        if (type != int8Type && type != int4Type && type != boolType) {
          cell.text = bytes;
          continue;
        }
        std::uint64_t bits = !bytes.empty() && (bytes[0] & 0x80) != 0 ? ~std::uint64_t{0} : 0;
        for (const unsigned char byte : bytes) bits = bits << 8U | byte;
        cell.number = static_cast<Int>(bits);
      }
    return rows;
  }

  const std::string shown_;
  std::unique_ptr<PGconn, decltype(&PQfinish)> connection_{nullptr, PQfinish};
  std::map<std::string, std::string> names_;
  bool hasRung_ = false;
};

} // namespace

std::string withoutPassword(const std::string &url) {
  // libpq's own messages quote the URL. It would take a part of such a password for the host or the database.
  const std::string_view rest = std::string_view(url).substr(url.find("//") + 2);
  const std::size_t last = rest.rfind('@');
  const bool isAmbiguous = last != std::string_view::npos && rest.find_first_of("@/") != last;
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(
      isAmbiguous ? nullptr : PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
  if (!options)
    throw Failure(
        "the workspace's URL is not of the form postgresql://USER:PASSWORD@HOST:PORT/DATABASE?NAME=VALUE; "
        "within those parts, write @ as %40, / as %2F and % as %25");
  const auto part = [&](const char *before, std::string_view name, const char *after) -> std::string {
    for (const PQconninfoOption *option = options.get(); option->keyword != nullptr; option++)
      if (option->keyword == name && option->val != nullptr) return before + std::string(option->val) + after;
    return "";
  };
  return "postgresql://" + part("", "user", "@") + part("", "host", "") + part(":", "port", "") +
         part("/", "dbname", "");
}

std::unique_ptr<Database> openPostgres(const Address &address, Opening opening) {
  return std::make_unique<Postgres>(address, opening);
}

} // namespace hpdl::farm
