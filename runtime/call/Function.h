// A function whose calls may be made in another process.
#pragma once

#include "base/Place.h"

#include <cstddef>

namespace hpdl::call {

/// The members are the arguments of hpdl_proxy_add.
struct Function {
  void (*serve)(void **);
  const char *name;
  Place place;
  int resultKind;
  std::size_t resultSize;
};

} // namespace hpdl::call
