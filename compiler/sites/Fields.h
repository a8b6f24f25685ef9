// Shortens the footprint of code that spells out every field of a record, as in `m[i][0][0] = ...` up to
// `m[i][4][4] = ...`. The time to plan a loop grows with its lines.
#pragma once

#include "ir/Footprint.h"

#include <cstddef>

namespace hpdlc {

/// Equal for expressions that have the same form.
std::size_t hashOf(const hpdl::ir::Footprint &footprint, hpdl::ir::Expr expr);

/// In a long footprint, makes one line of those that certainly touch adjacent fields of one record.
void joinFields(hpdl::ir::Footprint &footprint);

} // namespace hpdlc
