// A write to a place that iterations share is taken to be alike in all of them if it depends only on fixed
// elements. That needs an assertion of independence, unless no other name lets the loop change those
// elements.
#pragma once

#include "dependence/Roles.h"

namespace hpdlc {

/// The loads of fixed elements that decide whether the write happens, where it goes, and what it stores in a
/// shared place.
std::vector<Sym> cellsThatSteer(const Access &write);

/// A write with a lasting value that such a load steers, where one of `changes` may be an alias of its
/// element; or null.
const Access *findSteeredByAlias(const Interpreter &interpreter, llvm::ArrayRef<Access> accesses,
                                 const std::vector<Role> &roles, const std::vector<Role> &changes);

} // namespace hpdlc
