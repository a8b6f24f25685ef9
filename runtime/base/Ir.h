// The runtime speaks of footprints throughout, so their names need no prefix in it.
#pragma once

#include "ir/Footprint.h"

namespace hpdl {
using namespace ir;
} // namespace hpdl
