#include "observe/Profile.h"

#include "transport/World.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <unordered_map>

namespace hpdl::observe {
namespace {

using Json = nlohmann::ordered_json;
using Key = std::tuple<std::string, int, std::string>;

constexpr int formatVersion = 1;

/// A file's name need not be UTF-8.
std::string textOf(const Json &json) { return json.dump(1, ' ', false, Json::error_handler_t::replace); }

class Profile final : public Observer {
public:
  explicit Profile(std::filesystem::path file) : file_(std::move(file)) {}

  void entered(const Site &site) override { ++totals_[&site].calls; }
  void ran(const Site &site, std::int64_t iterations) override { totals_[&site].iterations += iterations; }
  void received(const Site &site, std::int64_t bytes) override { totals_[&site].bytes += bytes; }

  void finish() override {
    Json mine = Json::array();
    for (const auto &[site, totals] : totals_)
      mine.push_back(
          {site->place.file, site->place.line, site->kind, totals.calls, totals.iterations, totals.bytes});
    const std::string text = textOf(mine);
    const auto all = world::gather(std::as_bytes(std::span(text)), 0);
    if (world::rank() != 0) return;

    std::ofstream out(file_);
    out << textOf({{"version", formatVersion}, {"ranks", all.size()}, {"sites", merged(all)}}) << '\n';
    out.close();
    if (!out)
      std::fprintf(stderr, "hpdl: cannot write the profile %s: %s\n", file_.c_str(), std::strerror(errno));
  }

private:
  struct Totals {
    std::int64_t calls = 0, iterations = 0, bytes = 0;
  };

  static Json merged(const std::vector<std::vector<std::byte>> &all) {
    std::map<Key, std::vector<Totals>> byRank;
    for (std::size_t rank = 0; rank < all.size(); ++rank)
      for (const Json &row : Json::parse(
               std::string_view(reinterpret_cast<const char *>(all[rank].data()), all[rank].size()))) {
        const Key key{row[0].get<std::string>(), row[1].get<int>(), row[2].get<std::string>()};
        byRank.try_emplace(key, all.size()).first->second[rank] = {row[3], row[4], row[5]};
      }
    Json sites = Json::array();
    for (const auto &[key, ranks] : byRank) {
      std::int64_t calls = 0, bytes = 0;
      std::vector<std::int64_t> iterations;
      for (const Totals &totals : ranks) {
        calls = std::max(calls, totals.calls);
        bytes += totals.bytes;
        iterations.push_back(totals.iterations);
      }
      const auto &[file, line, kind] = key;
      sites.push_back({{"file", file},
                       {"line", line},
                       {"kind", kind},
                       {"calls", calls},
                       {"iterations", iterations},
                       {"bytes", bytes}});
    }
    return sites;
  }

  std::filesystem::path file_;
  std::unordered_map<const Site *, Totals> totals_;
};

} // namespace

std::unique_ptr<Observer> makeProfile(const std::filesystem::path &file) {
  return std::make_unique<Profile>(file);
}

} // namespace hpdl::observe
