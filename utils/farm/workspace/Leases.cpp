#include "workspace/Leases.h"

#include "ticket/Files.h"
#include "ticket/Text.h"

#include <algorithm>

namespace hpdl::farm {
namespace {

using ticket::Outcome;

constexpr Int mostCrashes = 3;

std::vector<Claimed> claimFrom(Database &database, Int worker, const std::string &column,
                               const std::string &value, Int most) {
  std::vector<Claimed> claimed;
  for (Row &row :
       database.run("UPDATE tickets SET state = 'running', lease = lease + 1, worker = ?1, "
                    "started = {now} WHERE id {among}("
                    "SELECT id FROM tickets WHERE state = 'queued' AND " +
                        column +
                        " = ?2 ORDER BY turn, id LIMIT ?3 {lock}) "
                        "RETURNING id, lease, run, function, arguments, surroundings, crashes, problem",
                    {worker, value, most}))
    claimed.push_back({{row[0].number, row[1].number},
                       row[2].text,
                       row[3].text,
                       std::move(row[4].text),
                       row[5].text,
                       row[6].number,
                       row[7].text});
  std::ranges::sort(claimed, {}, &Claimed::lease);
  return claimed;
}

/// The first ticket's id, or 0. It takes no lock, so idle workers do not hold up the others.
Int headOf(Database &database, const std::string &column, const std::string &value) {
  const Rows head = database.run("SELECT id FROM tickets WHERE state = 'queued' AND " + column +
                                     " = ?1 ORDER BY turn, id LIMIT 1",
                                 {value});
  return head.empty() ? 0 : head[0][0].number;
}

/// The end of what the call has printed.
std::string logOf(const Outcome &outcome) {
  constexpr std::size_t most = std::size_t{32} << 10;
  std::string log;
  for (const std::string *text : {&outcome.output, &outcome.errors})
    log += text->size() <= most ? *text : "...\n" + text->substr(text->size() - most);
  return log;
}

/// Empty if the ticket is done.
std::string problemOf(const Finished &finished) {
  const Outcome &outcome = finished.report.outcome;
  if (outcome.kind == Outcome::Crashed)
    return finished.ticket.begun.empty()
               ? "it has crashed " + std::to_string(mostCrashes) + " times, and " + outcome.problem
               : "it has acted directly, and then " + outcome.problem;
  if (outcome.kind == Outcome::Exited && outcome.status != 0 && finished.ticket.run.empty())
    return "it exits with status " + std::to_string(outcome.status);
  return outcome.problem;
}

/// Of a ticket from a command line: the files that it has read and then changed.
ticket::Inputs updatedBy(const ticket::Report &report) {
  ticket::Inputs updated = report.inputs;
  std::erase_if(updated.files, [&](const ticket::Input &input) {
    return std::ranges::none_of(report.outcome.changes, [&](const ticket::Change &change) {
      return change.path == input.path && change.kind != ticket::Change::MakeFolder;
    });
  });
  return updated;
}

/// Whether it would do no harm to run it again after its files have been written.
bool isRepeatable(const ticket::Report &report) {
  return updatedBy(report).files.empty() &&
         std::ranges::count(report.outcome.changes, ticket::Change::Append, &ticket::Change::kind) == 0;
}

/// Whether another ticket has changed a file that this one updates. They take turns from here to the commit.
bool isOvertaken(Database &database, const Finished &finished) {
  if (!finished.ticket.run.empty() || finished.isCarriedOut || isRepeatable(finished.report)) return false;
  database.run("UPDATE workspace SET lease = lease");
  return ticket::firstChanged(updatedBy(finished.report)) != nullptr;
}

void finish(Database &database, Finished &finished) {
  const auto &[id, lease] = finished.ticket.lease;
  const Outcome &outcome = finished.report.outcome;
  const bool isTyped = finished.ticket.run.empty(), hasCrashed = outcome.kind == Outcome::Crashed;
  const std::string problem = ticket::printable(problemOf(finished));
  // For one from a command line, this worker is the last to need the files.
  const std::string stored =
      isTyped ? ticket::encode(
                    Outcome{.output = outcome.output, .errors = outcome.errors, .pieces = outcome.pieces})
              : ticket::encode(outcome);
  const Rows held =
      database.run("UPDATE tickets SET state = ?3, lease = lease + 1, started = {now} - ?4, "
                   "finished = {now} - ?5, problem = ?6, result = ?7, log = ?8, inputs = ?9, outcome = ?10, "
                   "crashes = crashes + ?11 WHERE id = ?1 AND lease = ?2 RETURNING id",
                   {id, lease, problem.empty() ? "done" : "failed", since(finished.started).count(),
                    since(finished.ended).count(), problem, Blob{outcome.text}, Blob{logOf(outcome)},
                    Blob{ticket::encode(finished.report.inputs)}, Blob{stored}, hasCrashed});
  if (!isTyped || held.empty() || std::exchange(finished.isCarriedOut, true)) return;
  // The row is locked until the commit, so the lease cannot be lost in between.
  if (const std::string trouble = ticket::carryOut(outcome.changes); !trouble.empty()) {
    finished.report.outcome.problem = "its worker " + trouble;
    database.run("UPDATE tickets SET state = 'failed', problem = ?2 WHERE id = ?1",
                 {id, ticket::printable(outcome.problem)});
  }
}

} // namespace

bool isDismissed(Database &database, Int worker) {
  return !database.run("SELECT 1 FROM workers WHERE id = ?1 AND dismissed = 1", {worker}).empty();
}

std::vector<Claimed> claim(Database &database, const Member &member, Int most) {
  if (!member.run.empty())
    return headOf(database, "run", member.run) == 0 ? std::vector<Claimed>()
                                                    : claimFrom(database, member.id, "run", member.run, most);
  std::vector<std::tuple<int, Int, std::string>> heads;
  const auto consider = [&](int rank, const std::string &queue) {
    if (const Int head = headOf(database, "queue", queue); head != 0) heads.emplace_back(rank, head, queue);
  };
  consider(0, "worker " + member.name);
  for (const std::string &function : member.functions) consider(1, "function " + function);
  consider(2, "build " + member.build);
  std::ranges::sort(heads);
  // A ticket from a command line may read what the one before it writes, so that is delivered first.
  for (const auto &[rank, head, queue] : heads)
    if (auto claimed = claimFrom(database, member.id, "queue", queue, rank == 2 ? most : 1); !claimed.empty())
      return claimed;
  return {};
}

std::string surroundingsOf(Database &database, const Claimed &ticket) {
  // Another run may have taken the ticket over, so any copy will do.
  Rows rows = database.run("SELECT bytes FROM surroundings WHERE key = ?1 LIMIT 1", {ticket.surroundingsKey});
  return rows.empty() ? "" : std::move(rows[0][0].text);
}

std::vector<Lease> leasesOf(Database &database, Int worker) {
  std::vector<Lease> leases;
  for (const Row &row :
       database.run("SELECT id, lease FROM tickets WHERE state = 'running' AND worker = ?1", {worker}))
    leases.push_back({row[0].number, row[1].number});
  return leases;
}

void giveBack(Database &database, const std::vector<Lease> &leases) {
  if (leases.empty()) return;
  database.transact([&] {
    for (const auto &[id, lease] : leases)
      database.run("UPDATE tickets SET state = 'queued', lease = lease + 1 WHERE id = ?1 AND lease = ?2",
                   {id, lease});
    database.ring(Bell::Work);
  });
}

bool noteBeginning(Database &database, const Lease &lease, const std::string &problem) {
  Rows held;
  database.transactSecurely([&] {
    held = database.run("UPDATE tickets SET problem = ?3 WHERE id = ?1 AND lease = ?2 RETURNING id",
                        {lease.ticket, lease.number,
                         ticket::printable(problem) + "; look at what it has done, and then retry it"});
  });
  return !held.empty();
}

void deliver(Database &database, std::vector<Finished> &tickets) {
  if (tickets.empty()) return;
  const auto isTyped = [](const Finished &finished) { return finished.ticket.run.empty(); };
  for (const Finished &finished : tickets)
    if (isTyped(finished) && !isRepeatable(finished.report))
      noteBeginning(database, finished.ticket.lease, "its worker was lost while it wrote the files");
  const auto finishAll = [&] {
    for (Finished &finished : tickets) {
      const Outcome &outcome = finished.report.outcome;
      const bool hasCrashed = outcome.kind == Outcome::Crashed;
      if (hasCrashed ? finished.ticket.crashes + 1 >= mostCrashes || !finished.ticket.begun.empty()
                     : !isOvertaken(database, finished)) {
        finish(database, finished);
        continue;
      }
      database.run(
          "UPDATE tickets SET state = 'queued', lease = lease + 1, crashes = crashes + ?4, log = ?3, "
          "problem = '' WHERE id = ?1 AND lease = ?2",
          {finished.ticket.lease.ticket, finished.ticket.lease.number, Blob{logOf(outcome)}, hasCrashed});
      database.ring(Bell::Work);
    }
    database.ring(Bell::Results);
  };
  // Nobody would ask again for a ticket from a command line.
  if (std::ranges::any_of(tickets, isTyped))
    database.transactSecurely(finishAll);
  else
    database.transact(finishAll);
}

} // namespace hpdl::farm
