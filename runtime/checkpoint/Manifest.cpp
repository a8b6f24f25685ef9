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
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OpenFile, path, position)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Manifest, identity, loop, step, sizes, links, random, outputs, open)

std::string Manifest::toJson() const { return nlohmann::json(*this).dump(); }

Manifest Manifest::fromJson(const std::string &text) { return nlohmann::json::parse(text).get<Manifest>(); }

} // namespace hpdl::checkpoint
