#include "workspace/Workspace.h"

#include "ticket/Records.h"

#include <thread>

namespace hpdl::farm {
namespace {

constexpr Milliseconds defaultLease = 20s;

/// Times are in milliseconds. Any change needs a new ticket::formatVersion.
constexpr const char *schema[] = {"CREATE TABLE workspace (version BIGINT NOT NULL, lease BIGINT NOT NULL)",

                                  R"(CREATE TABLE workers (
  id {id},
  name TEXT NOT NULL,
  state TEXT NOT NULL,                 -- live, left, or lost with its lease
  host TEXT NOT NULL,
  space TEXT NOT NULL,                 -- equal for processes that can see each other
  process BIGINT NOT NULL,
  build TEXT NOT NULL,
  functions TEXT NOT NULL DEFAULT '',  -- with a space between them
  ranks BIGINT NOT NULL DEFAULT 1,
  run TEXT NOT NULL,                   -- of the program for which alone it works, if any
  leads BIGINT NOT NULL,               -- 1 for that program's agent, until the program has finished
  dismissed BIGINT NOT NULL DEFAULT 0,
  joined BIGINT NOT NULL,
  seen BIGINT NOT NULL))",
                                  "CREATE INDEX live_workers ON workers (id) WHERE state = 'live'",

                                  R"(CREATE TABLE tickets (
  id {id},
  state TEXT NOT NULL DEFAULT 'queued',  -- queued, running, done, failed or cancelled
  queue TEXT NOT NULL,                   -- 'build HASH', 'function NAME' or 'worker NAME'
  turn BIGINT NOT NULL,                  -- 0 if somebody waits for it, and 1 if it is only foreseen
  run TEXT NOT NULL,                     -- of a program; empty for a command line
  number BIGINT NOT NULL,                -- in that run
  key TEXT NOT NULL,                     -- equal for equal calls
  function TEXT NOT NULL,
  label TEXT NOT NULL,
  surroundings TEXT NOT NULL,
  lease BIGINT NOT NULL DEFAULT 0,       -- grows with each change of state
  worker BIGINT,
  crashes BIGINT NOT NULL DEFAULT 0,
  losses BIGINT NOT NULL DEFAULT 0,
  submitted BIGINT NOT NULL,
  started BIGINT,
  finished BIGINT,
  problem TEXT NOT NULL DEFAULT '',
  result {blob},
  log {blob},
  inputs {blob},
  arguments {blob},                      -- these three are dropped when the run has finished
  outcome {blob}))",
                                  "CREATE UNIQUE INDEX runs ON tickets (run, number) WHERE run <> ''",
                                  "CREATE INDEX queues ON tickets (queue, turn, id) WHERE state = 'queued'",
                                  "CREATE INDEX own_queues ON tickets (run, turn, id) WHERE state = 'queued'",
                                  "CREATE INDEX held ON tickets (worker) WHERE state = 'running'",
                                  "CREATE INDEX history ON tickets (finished) WHERE finished IS NOT NULL",

                                  R"(CREATE TABLE surroundings (
  run TEXT NOT NULL,
  key TEXT NOT NULL,
  bytes {blob} NOT NULL,
  PRIMARY KEY (key, run)))"};

std::unique_ptr<Database> open(const Address &address, Opening opening) {
  return address.isUrl ? openPostgres(address, opening) : openSqlite(address.secret, opening);
}

} // namespace

void Workspace::create(const Address &address, std::optional<Milliseconds> lease) {
  const std::unique_ptr<Database> database = open(address, Opening::Create);
  database->transact([&] {
    if (database->hasTables()) return;
    for (const char *statement : schema) database->run(statement);
    database->run("INSERT INTO workspace VALUES (?1, ?2)", {ticket::formatVersion, defaultLease.count()});
  });
  Workspace made(address);
  if (!lease || *lease == made.lease()) return;
  // They would go on at the pace of the old one.
  if (!made->run("SELECT 1 FROM workers WHERE state = 'live' AND seen > {now} - ?1", {made.lease().count()})
           .empty())
    throw Failure("the lease cannot be changed while the workspace has workers");
  made->run("UPDATE workspace SET lease = ?1", {lease->count()});
}

Workspace::Workspace(Address address) : address_(std::move(address)) { database(); }

void Workspace::listen(Bell bell) { database().listen(*(bell_ = bell)); }

void Workspace::relax() {
  isRelaxed_ = true;
  database().relax();
}

Database &Workspace::database() {
  if (database_) return *database_;
  std::unique_ptr<Database> fresh = open(address_, Opening::Existing);
  if (!fresh->hasTables())
    throw Failure("there is no workspace in " + address_.shown + "; make one with 'hpdl-farm create'");
  const Int version = fresh->run("SELECT version FROM workspace").at(0)[0].number;
  if (version != ticket::formatVersion)
    throw Failure("the workspace " + address_.shown + " has format " + std::to_string(version) +
                  ", and this hpdl-farm knows only format " + std::to_string(ticket::formatVersion));
  lease_ = Milliseconds(fresh->run("SELECT lease FROM workspace").at(0)[0].number);
  if (bell_) fresh->listen(*bell_);
  if (isRelaxed_) fresh->relax();
  database_ = std::move(fresh);
  return *database_;
}

void Workspace::persist(const std::function<void()> &attempt) {
  std::optional<Clock::time_point> lost;
  for (Milliseconds pause = 10ms;; pause = std::min({2 * pause, beat(), 1000ms})) {
    try {
      return attempt();
    } catch (const Unavailable &error) {
      database_.reset();
      if (!lost) lost = Clock::now();
      if (!isPatient || !isPatient(since(*lost), error.what())) throw OutOfReach(error.what());
      std::this_thread::sleep_for(pause);
    }
  }
}

} // namespace hpdl::farm
