#include "workspace/Run.h"

#include "ticket/Files.h"

namespace hpdl::farm {

// Statements say `run <> ''` so that they may use the index `runs`.

std::vector<Run::LeftOver> Run::findLeftOvers() {
  std::vector<LeftOver> found;
  for (const Row &other : workspace_->run(
           "SELECT id, run FROM workers WHERE leads = 1 AND build = ?1 AND run <> ?2 ORDER BY id DESC",
           {leader_.build, leader_.run}))
    for (Row &row : workspace_->run("SELECT id, key FROM tickets WHERE run = ?1 AND run <> '' "
                                    "AND state NOT IN ('failed', 'cancelled') ORDER BY number",
                                    {other[1].text}))
      found.push_back({row[0].number, other[0].number, std::move(row[1].text)});
  return found;
}

bool Run::takeOver(Database &database, const Call &call) {
  const Rows rows = database.run(
      "SELECT state, inputs FROM tickets WHERE id = ?1 AND arguments IS NOT NULL {lock}", {call.leftOver});
  if (rows.empty()) return false;
  const std::string &state = rows[0][0].text;
  const auto inputs = ticket::decode<ticket::Inputs>(rows[0][1].text);
  const bool holds = state == "done" ? inputs.areAll && ticket::firstChanged(inputs) == nullptr
                                     : state == "queued" || state == "running";
  if (!holds) {
    database.run("DELETE FROM tickets WHERE id = ?1", {call.leftOver});
    return false;
  }
  database.run(
      "UPDATE tickets SET run = ?2, number = ?3, turn = ?4, surroundings = ?5 WHERE id = ?1 AND NOT EXISTS "
      "(SELECT 1 FROM tickets WHERE run = ?2 AND run <> '' AND number = ?3)",
      {call.leftOver, leader_.run, call.number, !call.isDue, call.request.surroundingsKey});
  return true;
}

void Run::put(const std::vector<Call> &calls) {
  Database &database = workspace_.database();
  const std::string queue = "build " + leader_.build;
  database.transact([&] {
    for (const Call &call : calls) {
      const ticket::Request &request = call.request;
      if (!request.surroundings.empty())
        database.run("INSERT INTO surroundings VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING",
                     {leader_.run, request.surroundingsKey, Blob{request.surroundings}});
      if (call.leftOver != 0 && takeOver(database, call)) continue;
      database.run(
          "INSERT INTO tickets (queue, turn, run, number, key, function, label, surroundings, submitted, "
          "arguments) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, {now}, ?9) ON CONFLICT DO NOTHING",
          {queue, !call.isDue, leader_.run, call.number, request.key, request.function, request.label,
           request.surroundingsKey, Blob{request.arguments}});
    }
    database.ring(Bell::Work);
  });
}

void Run::withdraw(const std::vector<Int> &numbers) {
  Database &database = workspace_.database();
  database.transact([&] {
    for (const Int number : numbers)
      database.run("DELETE FROM tickets WHERE run = ?1 AND run <> '' AND number = ?2", {leader_.run, number});
    database.ring(Bell::Work);
  });
}

std::string Run::stateOf(Int number) {
  const Rows rows = workspace_->run("SELECT state FROM tickets WHERE run = ?1 AND run <> '' AND number = ?2",
                                    {leader_.run, number});
  return rows.empty() ? "gone" : rows[0][0].text;
}

std::vector<Run::Answer> Run::answersFrom(Int number) {
  constexpr Int window = 256, small = 16 << 10;
  std::vector<Answer> answers;
  // One that has failed may yet be retried.
  for (Row &row : workspace_->run(
           "SELECT number, id, state, problem, outcome, inputs FROM tickets WHERE run = ?1 AND run <> '' "
           "AND number BETWEEN ?2 AND ?3 AND state NOT IN ('queued', 'running') "
           "AND (number = ?2 OR (state = 'done' AND length(outcome) < ?4)) ORDER BY number",
           {leader_.run, number, number + window, small}))
    answers.push_back({row[0].number, row[1].number, std::move(row[2].text), std::move(row[3].text),
                       std::move(row[4].text), std::move(row[5].text)});
  return answers;
}

void Run::repeatOutdated(Int after) {
  Database &database = workspace_.database();
  Rows done =
      database.run("SELECT id, lease, inputs FROM tickets WHERE run = ?1 AND run <> '' AND number > ?2 "
                   "AND state = 'done'",
                   {leader_.run, after});
  std::erase_if(done, [](const Row &row) {
    return ticket::firstChanged(ticket::decode<ticket::Inputs>(row[2].text)) == nullptr;
  });
  database.transact([&] {
    for (const Row &row : done)
      database.run("UPDATE tickets SET state = 'queued', lease = lease + 1, finished = NULL, outcome = NULL "
                   "WHERE id = ?1 AND lease = ?2",
                   {row[0].number, row[1].number});
    database.ring(Bell::Work);
  });
}

std::pair<Int, Int> Run::countOutstanding() {
  const Row counts =
      workspace_
          ->run("SELECT (SELECT count(*) FROM tickets WHERE state = 'queued' AND run = ?1), count(*), "
                "count(DISTINCT worker) FROM tickets WHERE state = 'running' AND run = ?1",
                {leader_.run})
          .at(0);
  return {counts[0].number + counts[1].number, counts[2].number};
}

void Run::abandon() {
  workspace_->transact(
      [&] { workspace_->run("DELETE FROM tickets WHERE state = 'queued' AND run = ?1", {leader_.run}); });
}

void Run::finish() {
  Database &database = workspace_.database();
  database.transact([&] {
    database.run("UPDATE workers SET leads = 0 WHERE id = ?1", {leader_.id});
    database.run("DELETE FROM tickets WHERE run = ?1 AND run <> '' AND state IN ('queued', 'running')",
                 {leader_.run});
    database.run(
        "UPDATE tickets SET arguments = NULL, outcome = NULL, inputs = NULL WHERE run = ?1 AND run <> ''",
        {leader_.run});
    database.run("DELETE FROM surroundings WHERE run = ?1", {leader_.run});
    database.ring(Bell::Work);
  });
}

} // namespace hpdl::farm
