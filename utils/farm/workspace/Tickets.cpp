#include "workspace/Tickets.h"

#include "ticket/Files.h"
#include "ticket/Text.h"

#include <filesystem>
#include <sys/stat.h>

namespace hpdl::farm {
namespace {

Int change(Database &database, std::optional<Int> id, const std::string &statement, const std::string &rule) {
  Rows changed;
  database.transact([&] {
    changed = id ? database.run(statement + " AND id = ?1 RETURNING id", {*id})
                 : database.run(statement + " RETURNING id");
    database.ring(Bell::Work);
    database.ring(Bell::Results);
  });
  if (id && changed.empty())
    throw Failure("ticket " + std::to_string(*id) + " is in the state '" + findTicket(database, *id).state +
                  "'; " + rule);
  return std::ssize(changed);
}

} // namespace

Int submit(Database &database, const std::string &worker, const std::string &function,
           const Words &arguments) {
  ticket::Surroundings surroundings{.folder = std::filesystem::current_path()};
  umask(surroundings.mask = umask(077));
  const std::string bytes = ticket::encode(surroundings), key = ticket::hashOfBytes(bytes);
  Int id = 0;
  database.transact([&] {
    database.run("INSERT INTO surroundings VALUES ('', ?1, ?2) ON CONFLICT DO NOTHING", {key, Blob{bytes}});
    id = database
             .run("INSERT INTO tickets (queue, turn, run, number, key, function, label, surroundings, "
                  "submitted, "
                  "arguments) VALUES (?1, 0, '', 0, '', ?2, ?3, ?4, {now}, ?5) RETURNING id",
                  {worker.empty() ? "function " + function : "worker " + worker, function,
                   ticket::labelOf(function, arguments), key,
                   Blob{ticket::encode(ticket::Arguments{.words = arguments})}})
             .at(0)[0]
             .number;
    database.ring(Bell::Work);
  });
  return id;
}

bool isServed(Database &database, const std::string &worker, const std::string &function) {
  for (const Row &row : database.run("SELECT name, functions FROM workers WHERE state = 'live' AND run = ''"))
    if (worker.empty() ? (' ' + row[1].text + ' ').find(' ' + function + ' ') != std::string::npos
                       : row[0].text == worker)
      return true;
  return false;
}

Ticket findTicket(Database &database, Int id) {
  const Rows rows = database.run("SELECT state, label, problem, result, log, CASE WHEN run = '' THEN outcome "
                                 "END FROM tickets WHERE id = ?1",
                                 {id});
  if (rows.empty()) throw Failure("there is no ticket " + std::to_string(id));
  const Row &row = rows[0];
  return {row[0].text, row[1].text, row[2].text,
          row[3].text, row[4].text, ticket::decode<ticket::Outcome>(row[5].text)};
}

Int retry(Database &database, std::optional<Int> id) {
  return change(
      database, id,
      "UPDATE tickets SET state = 'queued', lease = lease + 1, crashes = 0, losses = 0, problem = '', "
      "finished = NULL, outcome = NULL WHERE state IN ('failed', 'cancelled') AND arguments IS NOT NULL",
      "only one that has failed or been cancelled can be retried, and not once its program has finished");
}

Int cancel(Database &database, std::optional<Int> id) {
  return change(database, id,
                "UPDATE tickets SET state = 'cancelled', lease = lease + 1, finished = {now}, "
                "started = CASE WHEN state = 'running' THEN started END WHERE state IN ('queued', 'running')",
                "only one that is queued or running can be cancelled");
}

} // namespace hpdl::farm
