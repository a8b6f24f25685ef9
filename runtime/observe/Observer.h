// What the runtime tells those who watch it.
#pragma once

#include "process/Context.h"

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

namespace hpdl::observe {

/// A place that runs iterations or moves data. It lives as long as the process.
struct Site {
  Place place;
  std::string_view kind;
};

class Observer {
public:
  virtual ~Observer() = default;

  virtual void entered(const Site &site) = 0;
  virtual void ran(const Site &site, std::int64_t iterations) = 0;
  /// Array and reduction data from other ranks.
  virtual void received(const Site &site, std::int64_t bytes) = 0;
  /// Collective, at the end of the program.
  virtual void finish() = 0;
};

/// Those that the environment asks for.
const std::vector<std::unique_ptr<Observer>> &observers();

template <class... Parameters, class... Arguments>
void tell(void (Observer::*event)(Parameters...), const Arguments &...arguments) {
  for (const auto &observer : observers()) ((*observer).*event)(arguments...);
}

/// The one site for this place and kind. `kind` is a literal.
const Site &siteAt(Place place, std::string_view kind);

} // namespace hpdl::observe
