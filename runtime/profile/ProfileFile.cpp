// Names travel up the tree. Rank 0 then receives only numbers, which it needs since the file has each rank's.
#include "platform/Process.h"
#include "profile/Measures.h"
#include "profile/Observers.h"
#include "profile/SiteKey.h"
#include "profile/Unifier.h"

#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>

namespace hpdl::observe {
namespace {

using Json = nlohmann::ordered_json;
using Totals = SiteMeasures::Totals;

constexpr int formatVersion = 1;

constexpr std::pair<const char *, Ticks Totals::*> times[] = {{"compute", &Totals::compute},
                                                              {"transfer", &Totals::transfer},
                                                              {"wait", &Totals::wait},
                                                              {"planning", &Totals::planning}};

struct RankRow {
  double elapsed;
  std::int64_t peakMemory;
};
struct SiteRow {
  std::int64_t site;
  Totals totals;
  double secondsPerTick;
};
struct ArrayRow {
  std::int64_t site, name, size, merged;
  Volume received;
};
struct PairRow {
  std::int64_t sender;
  Volume received;
};

/// Collective. On rank 0, each row with the rank that it came from.
template <class Row>
std::vector<std::pair<std::size_t, Row>> gathered(Communicator &comm, const std::vector<Row> &mine) {
  std::vector<std::pair<std::size_t, Row>> rows;
  const auto all = comm.gather(std::as_bytes(std::span(mine)), 0);
  for (std::size_t rank = 0; rank < all.size(); ++rank)
    for (std::size_t at = 0; at < all[rank].size(); at += sizeof(Row))
      std::memcpy(&rows.emplace_back(rank, Row{}).second, &all[rank][at], sizeof(Row));
  return rows;
}

/// Another thread's wait can take a time below zero.
double secondsOf(Ticks time, double secondsPerTick) {
  return std::round(std::max<Ticks>(time, 0) * secondsPerTick * 1e9) / 1e9;
}

struct MergedSite {
  std::vector<SiteRow> byRank;
  /// By the number of the name, and whether it was merged.
  std::map<std::pair<std::int64_t, bool>, SiteMeasures::Array> arrays;
};

Json describe(const SiteKey &key, const MergedSite &merged, const std::vector<std::string> &names) {
  std::int64_t calls = 0;
  Volume volume;
  std::vector<std::int64_t> iterations;
  for (const auto &[number, totals, tick] : merged.byRank) {
    calls = std::max(calls, totals.calls);
    volume.add(totals.bytes, totals.messages);
    iterations.push_back(totals.iterations);
  }
  Json site = {
      {"file", key.file},         {"line", key.line},      {"kind", key.kind},           {"calls", calls},
      {"iterations", iterations}, {"bytes", volume.bytes}, {"messages", volume.messages}};
  for (const auto &[name, time] : times)
    for (const SiteRow &row : merged.byRank)
      site[name].push_back(secondsOf(row.totals.*time, row.secondsPerTick));
  Json &arrays = site["arrays"] = Json::array();
  for (const auto &[which, array] : merged.arrays)
    arrays.push_back({{"name", names[which.first]},
                      {"merged", which.second},
                      {"size", array.name.size},
                      {"bytes", array.received.bytes},
                      {"messages", array.received.messages}});
  return site;
}

/// Collective.
Json describeSites(Communicator &comm, const Measures &measures) {
  const std::vector<SiteMeasures> &mine = measures.sites;
  std::vector<std::string> siteKeys, nameKeys;
  for (const SiteMeasures &site : mine) {
    siteKeys.push_back(SiteKey(*site.site).text());
    for (const SiteMeasures::Array &array : site.arrays) nameKeys.push_back(*array.name.text);
  }
  const Unified sites = unify(comm, std::move(siteKeys)), names = unify(comm, std::move(nameKeys));

  std::vector<SiteRow> siteRows;
  std::vector<ArrayRow> arrayRows;
  for (const SiteMeasures &site : mine) {
    const std::int64_t number = sites.numbers[siteRows.size()];
    siteRows.push_back({number, site.totals, measures.secondsPerTick});
    for (const auto &[name, received] : site.arrays)
      arrayRows.push_back({number, names.numbers[arrayRows.size()], name.size, name.merged, received});
  }
  std::vector<MergedSite> merged(sites.keys.size(), {std::vector<SiteRow>(comm.size()), {}});
  for (const auto &[rank, row] : gathered(comm, siteRows)) merged[row.site].byRank[rank] = row;
  for (const auto &[rank, row] : gathered(comm, arrayRows)) {
    auto &[name, received] = merged[row.site].arrays[{row.name, row.merged != 0}];
    name.size = std::max(name.size, row.size);
    received.add(row.received.bytes, row.received.messages);
  }
  Json all = Json::array();
  for (std::size_t k = 0; k < merged.size(); ++k)
    all.push_back(describe(SiteKey(sites.keys[k]), merged[k], names.keys));
  return all;
}

} // namespace

void writeProfile(Communicator &comm, const Measures &measures, const std::filesystem::path &file) {
  Json profile = {
      {"version", formatVersion}, {"ranks", comm.size()}, {"program", platform::invocationName()}};
  for (const auto &[rank, row] : gathered<RankRow>(
           comm, {{secondsOf(measures.elapsed, measures.secondsPerTick), platform::peakMemory()}})) {
    profile["elapsed"].push_back(row.elapsed);
    profile["peak_memory"].push_back(row.peakMemory);
  }
  profile["sites"] = describeSites(comm, measures);
  std::vector<PairRow> pairs;
  for (int sender = 0; sender < comm.size(); ++sender)
    if (measures.received[sender].messages > 0) pairs.push_back({sender, measures.received[sender]});
  Json &traffic = profile["traffic"] = Json::array();
  for (const auto &[rank, row] : gathered(comm, pairs))
    traffic.push_back({row.sender, rank, row.received.bytes, row.received.messages});
  if (!comm.isRoot()) return;

  for (const std::string &served : servedProfiles()) profile["served"].push_back(Json::parse(served));
  // A file's name need not be UTF-8.
  const std::string text = profile.dump(-1, ' ', false, Json::error_handler_t::replace);
  if (isServed) return servedProfiles().push_back(text);
  std::ofstream out(file);
  out << text << '\n';
  out.close();
  if (!out)
    std::fprintf(stderr, "hpdl: cannot write the profile %s: %s\n", file.c_str(), std::strerror(errno));
}

} // namespace hpdl::observe
