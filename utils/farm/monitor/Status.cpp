#include "monitor/Status.h"

#include "workspace/Overview.h"

namespace hpdl::farm {
namespace {

/// Nothing if it has only its heading.
std::string tableOf(const std::vector<Words> &rows) {
  if (rows.size() < 2) return "";
  std::vector<std::size_t> widths(rows[0].size());
  for (const Words &row : rows)
    for (std::size_t k = 0; k < row.size(); k++) widths[k] = std::max(widths[k], row[k].size());
  std::string text = "\n";
  for (const Words &row : rows)
    for (std::size_t k = 0; k < row.size(); k++)
      text += row[k] + (k + 1 < row.size() ? std::string(widths[k] + 2 - row[k].size(), ' ') : "\n");
  return text;
}

std::string activityOf(const Json &worker, const Json &overview) {
  const auto ago = [&](const Json &time) {
    return textOf(Milliseconds(overview["now"].get<Int>() - time.get<Int>()));
  };
  if (worker["state"] != "live") return "lost " + ago(worker["seen"]) + " ago";
  const std::string stopping = worker["dismissed"] ? "stopping; " : "";
  for (const Json &ticket : overview["running"])
    if (ticket["worker"] == worker["id"])
      return stopping + "ticket " + ticket["id"].dump() + ", " + ticket["label"].get<std::string>() +
             ", for " + ago(ticket["started"]);
  return stopping + "idle";
}

} // namespace

std::string statusText(Workspace &workspace) {
  const Json overview = overviewOf(workspace);
  std::string text = overview["workspace"].get<std::string>() + ":";
  for (const auto &[state, count] : overview["tickets"].items())
    text += (state == "queued" ? " " : ", ") + count.dump() + ' ' + state;
  text += '\n';
  if (const Json &left = overview["seconds_left"]; !left.is_null()) {
    char rate[32];
    std::snprintf(rate, sizeof rate, "%.2f", overview["per_second"].get<double>());
    text += rate + (" tickets a second, " +
                    textOf(Milliseconds(static_cast<Int>(1000 * left.get<double>()))) + " left\n");
  }
  std::vector<Words> workers{{"WORKER", "HOST", "RANKS", "BUILD", "NOW"}},
      queues{{"QUEUE", "TICKETS", "WORKERS"}}, failures{{"TICKET", "CALL", "PROBLEM"}};
  for (const Json &worker : overview["workers"])
    workers.push_back({worker["name"], worker["host"], worker["ranks"].dump(),
                       worker["build"].get<std::string>().substr(0, 8), activityOf(worker, overview)});
  for (const Json &queue : overview["queues"]) {
    const std::string name = queue["name"];
    queues.push_back({name.starts_with("build ") ? name.substr(0, 14) : name, queue["tickets"].dump(),
                      queue["workers"] == 0 ? "none" : queue["workers"].dump()});
  }
  for (const Json &ticket : overview["failures"])
    if (ticket["state"] == "failed")
      failures.push_back({ticket["id"].dump(), ticket["label"], ticket["problem"]});
  return text + (workers.size() < 2 ? "There are no workers.\n" : tableOf(workers)) + tableOf(queues) +
         tableOf(failures);
}

std::string statusJson(Workspace &workspace, std::optional<Milliseconds> span) {
  Json overview = overviewOf(workspace);
  if (span) addHistory(workspace.database(), *span, overview);
  return overview.dump(span ? -1 : 2, ' ', false, Json::error_handler_t::replace) + '\n';
}

} // namespace hpdl::farm
