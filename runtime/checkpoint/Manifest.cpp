#include "checkpoint/Manifest.h"

#include <nlohmann/json.hpp>

namespace nlohmann {

/// Paths and arguments are bytes, and JSON has only text. A string that is not UTF-8 becomes a list of
/// numbers.
template <> struct adl_serializer<std::string> {
  // NOLINTNEXTLINE(readability-identifier-naming): the library's name.
  static void to_json(json &to, const std::string &from) {
    to = json::value_t::string;
    to.get_ref<std::string &>() = from;
    if (to.dump(-1, ' ', false, json::error_handler_t::ignore) !=
        to.dump(-1, ' ', false, json::error_handler_t::replace))
      to = std::vector<unsigned char>(from.begin(), from.end());
  }
  // NOLINTNEXTLINE(readability-identifier-naming): the library's name.
  static void from_json(const json &from, std::string &to) {
    to = from.is_string() ? from.get_ref<const std::string &>() : "";
    if (from.is_array())
      for (const json &byte : from) to += static_cast<char>(byte.get<int>());
  }
};

} // namespace nlohmann

namespace hpdl::checkpoint {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Identity, program, source, arguments)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OutputFile, path, length, continues)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(OpenFile, path, position, appends, indicators)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Digest, bytes, hash, exact)

/// The keys of a JSON object must be text, so each map is a list of pairs.
template <class Map> using Pairs = std::vector<std::pair<std::string, typename Map::mapped_type>>;

template <class Visit> static void forEachMap(auto &prelude, Visit visit) {
  visit("units", prelude.units);
  visit("files", prelude.files);
  visit("readings", prelude.readings);
  visit("origins", prelude.origins);
  visit("values", prelude.values);
}

// NOLINTNEXTLINE(readability-identifier-naming): the library's name.
static void to_json(nlohmann::json &to, const Prelude &from) {
  forEachMap(from, [&]<class Map>(const char *key, const Map &map) {
    to[key] = Pairs<Map>(map.begin(), map.end());
  });
}

// NOLINTNEXTLINE(readability-identifier-naming): the library's name.
static void from_json(const nlohmann::json &from, Prelude &to) {
  forEachMap(to, [&]<class Map>(const char *key, Map &map) {
    for (const auto &pair : from.at(key).get<Pairs<Map>>()) map.insert(pair);
  });
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Manifest, identity, loop, step, sizes, links, random, outputs,
                                                open, prelude, process, clocks, settings, error, formats,
                                                lacks)

std::string Manifest::toJson() const { return nlohmann::json(*this).dump(); }

Manifest Manifest::fromJson(const std::string &text) { return nlohmann::json::parse(text).get<Manifest>(); }

} // namespace hpdl::checkpoint
