// At -O2, GCC vectorises a loop only if the number of its iterations is a constant, which that of a chunk is
// not. Generated code makes up for that with `omp simd`, where that asserts nothing that has not been proved.
#pragma once

#include "dependence/Roles.h"
#include "sites/LoopNest.h"

namespace hpdlc {

/// How far an access moves with the index, if that is 0 or its own width.
std::optional<std::int64_t> rateOf(const Access &access, Sym index);

/// Whether the innermost loop of the nest has a constant length, and its iterations can run in lockstep even
/// when the loop is not shared.
bool fitsVectors(const Interpreter &interpreter, const Directive &directive, const LoopNest &nest,
                 const std::vector<Role> &roles);

} // namespace hpdlc
