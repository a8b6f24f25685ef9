// The roles of the writes in an `ordered` loop, of which the user has asserted nothing.
#pragma once

#include "dependence/Roles.h"

namespace hpdlc {

/// Writes of elements may meet those of other iterations. Every other role is proved, unless a clause gives
/// it. An update of an element becomes a read and a write in `accesses`.
std::variant<std::vector<Role>, Refusal>
assignOrderedRoles(const Interpreter &interpreter, std::vector<Access> &accesses, const Directive &directive,
                   const Clauses &clauses, const std::vector<Iterations> &loops);

/// How many inner loops are around both.
std::size_t sharedLoops(const Access &a, const Access &b);
/// Whether the conditions of `sure` hold wherever those of `access` do.
bool happensWith(const Access &sure, const Access &access);
/// The least offset, and the end of the greatest, if they are those at the ends of its inner loops.
std::optional<std::pair<Sym, Sym>> extentOf(Sym offset, std::int64_t width);

} // namespace hpdlc
