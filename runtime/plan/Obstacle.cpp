#include "plan/Obstacle.h"

namespace hpdl {
namespace {

constexpr struct {
  std::string_view name, text;
} reasons[] = {{"None", ""},
#define HPDL_ROW(name, text) {#name, text},
               HPDL_REASONS(HPDL_ROW)
#undef HPDL_ROW
};

} // namespace

std::string_view Obstacle::name() const { return reasons[static_cast<int>(reason)].name; }

std::string Obstacle::text() const {
  std::string text;
  std::string_view rest = reasons[static_cast<int>(reason)].text;
  for (const std::string *next = &culprit; rest.find("{}") != std::string_view::npos; next = &secondCulprit) {
    text.append(rest.substr(0, rest.find("{}"))).append(*next);
    rest.remove_prefix(rest.find("{}") + 2);
  }
  return text.append(rest);
}

} // namespace hpdl
