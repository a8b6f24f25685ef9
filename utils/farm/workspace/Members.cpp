#include "workspace/Members.h"

#include <csignal>
#include <thread>
#include <unistd.h>

namespace hpdl::farm {
namespace {

/// A ticket that takes down whole hosts must not go round for ever. Most losses are not the ticket's fault.
constexpr Int mostLosses = 10;

bool hasDied(const Cell &space, const Cell &process) {
  return space.text == processSpace() && kill(static_cast<pid_t>(process.number), 0) != 0 && errno == ESRCH;
}

/// A ticket whose row is locked stays, for the next call.
void freeOrphans(Database &database, Int loss) {
  const Rows freed = database.run(
      "UPDATE tickets SET state = 'queued', lease = lease + 1, losses = losses + ?1 WHERE id {among}("
      "SELECT id FROM tickets WHERE state = 'running' AND "
      "NOT EXISTS (SELECT 1 FROM workers WHERE workers.id = worker AND workers.state = 'live') {lock}) "
      "RETURNING id, losses",
      {loss});
  for (const Row &ticket : freed) {
    if (ticket[1].number < mostLosses) continue;
    database.run("UPDATE tickets SET state = 'failed', finished = {now}, problem = ?2 WHERE id = ?1",
                 {ticket[0].number, "its worker has been lost " + std::to_string(mostLosses) + " times"});
    database.ring(Bell::Results);
  }
  if (!freed.empty()) database.ring(Bell::Work);
}

std::string functionsOf(const Member &member) {
  std::string text;
  for (const std::string &function : member.functions) text += (text.empty() ? "" : " ") + function;
  return text;
}

} // namespace

void join(Workspace &workspace, Member &member) {
  if (member.run.empty())
    for (const Row &other :
         workspace->run("SELECT id, host FROM workers WHERE state = 'live' AND name = ?1", {member.name}))
      if (provesAlive(workspace, other[0].number))
        throw Failure("a worker on " + other[1].text + " already has the name " + member.name);
  member.id =
      workspace
          ->run("INSERT INTO workers (name, state, host, space, process, build, functions, ranks, run, "
                "leads, joined, seen) VALUES (?1, 'live', ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, {now}, {now}) "
                "RETURNING id",
                {member.name, hostName(), processSpace(), getpid(), member.build, functionsOf(member),
                 member.ranks, member.run, member.leads})
          .at(0)[0]
          .number;
}

void describe(Database &database, const Member &member) {
  database.run("UPDATE workers SET build = ?2, functions = ?3, ranks = ?4 WHERE id = ?1",
               {member.id, member.build, functionsOf(member), member.ranks});
}

void showLife(Database &database, Int worker) {
  database.transact([&] {
    if (database.run("UPDATE workers SET state = 'live', seen = {now} WHERE id = ?1 RETURNING id", {worker})
            .empty())
      throw Failure("the workspace has forgotten this worker");
  });
}

void leave(Database &database, Int worker) {
  database.transact([&] {
    database.run("UPDATE workers SET state = 'left', seen = {now} WHERE id = ?1", {worker});
    freeOrphans(database, 0);
  });
}

bool provesAlive(Workspace &workspace, Int worker) {
  const Milliseconds silence = 2 * workspace.beat() + 200ms;
  for (std::optional<Int> first;; std::this_thread::sleep_for(20ms)) {
    const Rows rows = workspace->run(
        "SELECT seen, {now} - seen, space, process FROM workers WHERE id = ?1 AND state = 'live'", {worker});
    if (rows.empty() || rows[0][1].number > silence.count() || hasDied(rows[0][2], rows[0][3])) return false;
    if (first && rows[0][0].number != *first) return true;
    first = rows[0][0].number;
  }
}

void expelTheLost(Workspace &workspace) {
  Database &database = workspace.database();
  // Nobody could show a sign of life while the database was down.
  const Rows suspects =
      database.run("SELECT id, seen, seen < {now} - ?1 AND {up} < {now} - ?1, space, process FROM workers "
                   "WHERE state = 'live' AND (seen < {now} - ?1 OR space = ?2)",
                   {workspace.lease().count(), processSpace()});
  for (const Row &worker : suspects)
    if (worker[2].number != 0 || hasDied(worker[3], worker[4]))
      database.run("UPDATE workers SET state = 'lost' WHERE id {among}("
                   "SELECT id FROM workers WHERE id = ?1 AND seen = ?2 AND state = 'live' {lock})",
                   {worker[0].number, worker[1].number});
  const Rows orphans = database.run(
      "SELECT 1 FROM tickets WHERE state = 'running' AND "
      "NOT EXISTS (SELECT 1 FROM workers WHERE workers.id = worker AND workers.state = 'live') LIMIT 1");
  if (!orphans.empty()) database.transact([&] { freeOrphans(database, 1); });
}

void forgetTheOld(Database &database) {
  constexpr Int week = Milliseconds(7 * 24h).count();
  database.transact([&] {
    database.run(
        "DELETE FROM tickets WHERE id {among}(SELECT id FROM tickets WHERE finished < (SELECT {now} - ?1) "
        "AND run NOT IN (SELECT run FROM workers WHERE state = 'live' AND leads = 1) LIMIT 100000 {lock})",
        {week});
    database.run("DELETE FROM workers WHERE state <> 'live' AND seen < {now} - ?1", {week});
    database.run("DELETE FROM surroundings WHERE run <> '' AND run NOT IN (SELECT run FROM workers)");
  });
}

Int dismiss(Database &database, const std::string &name) {
  Int count = 0;
  database.transact([&] {
    // One that is cut off learns of it when it comes back.
    for (const Row &worker :
         database.run("UPDATE workers SET dismissed = 1 WHERE state <> 'left' AND run = '' "
                      "AND (?1 = '' OR name = ?1) RETURNING state",
                      {name}))
      count += worker[0].text == "live";
    database.ring(Bell::Work);
  });
  return count;
}

} // namespace hpdl::farm
