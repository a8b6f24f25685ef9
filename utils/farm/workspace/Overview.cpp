#include "workspace/Overview.h"

#include "ticket/Records.h"
#include "ticket/Text.h"

#include <sstream>

namespace hpdl::farm {
namespace {

struct Field {
  const char *name;
  enum Kind { Number, Text, Flag, List } kind = Number;
};
using enum Field::Kind;

Json objectsOf(const Rows &rows, std::initializer_list<Field> fields) {
  Json objects = Json::array();
  for (const Row &row : rows) {
    Json &object = objects.emplace_back();
    for (auto cell = row.begin(); const auto &[name, kind] : fields) {
      const auto &[number, text] = *cell++;
      std::istringstream words(kind == List ? text : "");
      object[name] = kind == Number ? Json(number)
                     : kind == Flag ? Json(number != 0)
                     : kind == Text ? Json(text)
                                    : Json(Words(std::istream_iterator<std::string>(words), {}));
    }
  }
  return objects;
}

/// One whose lease has run out counts as lost, though nobody may have been there to record that.
Json workersSince(Database &database, Int time) {
  return objectsOf(
      database.run(
          "SELECT id, name, CASE WHEN state = 'live' AND seen < {now} - (SELECT lease FROM workspace) "
          "THEN 'lost' ELSE state END, host, process, ranks, build, functions, run <> '', dismissed, "
          "joined, seen FROM workers WHERE state = 'live' OR seen >= ?1 ORDER BY id",
          {time}),
      {{"id"},
       {"name", Text},
       {"state", Text},
       {"host", Text},
       {"process"},
       {"ranks"},
       {"build", Text},
       {"functions", List},
       {"of_program", Flag},
       {"dismissed", Flag},
       {"joined"},
       {"seen"}});
}

Json ticketsWhere(Database &database, const std::string &condition) {
  return objectsOf(database.run("SELECT id, label, state, problem, worker, (SELECT name FROM workers WHERE "
                                "workers.id = worker), submitted, started, finished, arguments IS NOT NULL "
                                "FROM tickets WHERE " +
                                condition),
                   {{"id"},
                    {"label", Text},
                    {"state", Text},
                    {"problem", Text},
                    {"worker"},
                    {"worker_name", Text},
                    {"submitted"},
                    {"started"},
                    {"finished"},
                    {"can_retry", Flag}});
}

Json queuesOf(Database &database, const Json &workers) {
  Json queues = objectsOf(
      database.run(
          "SELECT queue, count(*), min(function) FROM tickets WHERE state = 'queued' GROUP BY queue"),
      {{"name", Text}, {"tickets"}, {"function", Text}});
  for (Json &queue : queues) {
    const std::string name = queue["name"], rest = name.substr(name.find(' ') + 1);
    queue["workers"] = std::ranges::count_if(workers, [&](const Json &worker) {
      if (worker["state"] != "live") return false;
      if (name.starts_with("build ")) return worker["build"] == rest;
      return !worker["of_program"].get<bool>() &&
             (name.starts_with("worker ") ? worker["name"] == rest
                                          : std::ranges::count(worker["functions"].get<Words>(), rest) > 0);
    });
  }
  return queues;
}

} // namespace

Json overviewOf(Workspace &workspace) {
  Database &database = workspace.database();
  const Int now = database.run("SELECT {now}").at(0)[0].number, minute = Milliseconds(1min).count();
  Json overview{{"workspace", ticket::printable(workspace.address().shown)},
                {"format", ticket::formatVersion},
                {"now", now}};
  Json counts{{"queued", 0}, {"running", 0}, {"done", 0}, {"failed", 0}, {"cancelled", 0}};
  for (const Row &row : database.run("SELECT state, count(*) FROM tickets GROUP BY state"))
    counts[row[0].text] = row[1].number;
  overview["tickets"] = counts;

  const Row lately =
      database
          .run("SELECT count(*), min(started) FROM tickets WHERE finished > ?1 AND state = 'done'",
               {now - minute})
          .at(0);
  const double rate = 1000.0 * static_cast<double>(lately[0].number) /
                      static_cast<double>(std::clamp<Int>(now - lately[1].number, 1000, minute));
  const double left = counts["queued"].get<double>() + counts["running"].get<double>();
  overview["per_second"] = rate;
  overview["seconds_left"] = rate > 0 && left > 0 ? Json(left / rate) : Json();

  overview["workers"] = workersSince(database, INT64_MAX);
  overview["queues"] = queuesOf(database, overview["workers"]);
  overview["running"] = ticketsWhere(database, "state = 'running' ORDER BY id");
  overview["queued"] = ticketsWhere(database, "id {among}(SELECT id FROM tickets WHERE state = 'queued' "
                                              "ORDER BY turn, id LIMIT 20) ORDER BY turn, id");
  overview["failures"] = ticketsWhere(database, "state IN ('failed', 'cancelled') AND finished IS NOT NULL "
                                                "ORDER BY state DESC, finished DESC LIMIT 20");
  return overview;
}

void addHistory(Database &database, Milliseconds span, Json &overview) {
  constexpr Int steps = 60;
  const Int step = span.count() / steps, now = overview["now"], first = now / step - steps;
  overview["workers"] = workersSince(database, now - span.count());
  overview["timeline"] = objectsOf(
      database.run("SELECT id, label, state, worker, started, finished FROM tickets WHERE finished > ?1 "
                   "AND started IS NOT NULL ORDER BY finished DESC LIMIT 2000",
                   {now - span.count()}),
      {{"id"}, {"label", Text}, {"state", Text}, {"worker"}, {"started"}, {"finished"}});
  // The step that is not over yet is left out.
  std::vector<double> rates(steps);
  for (const Row &row : database.run("SELECT finished / ?1, count(*) FROM tickets WHERE finished >= ?2 "
                                     "AND finished < ?3 AND state = 'done' GROUP BY 1",
                                     {step, first * step, (first + steps) * step}))
    rates.at(row[0].number - first) = 1000.0 * static_cast<double>(row[1].number) / static_cast<double>(step);
  overview["rates"] = rates;
}

} // namespace hpdl::farm
