// The memory that a clause or a `decompose` names.
#pragma once

#include "effects/Machine.h"

namespace hpdlc {

Area areaOf(Machine &m, const clang::Expr *expression);
/// With `whole`, what the section leaves of an array stands for all its elements.
Area areaOf(Machine &m, const Section &section, bool whole = true);
/// The first element of an array, of what a pointer points to, or of a container.
std::optional<Area> firstElement(Machine &m, const Area &array, const clang::Expr *source);
/// How many elements it has; unknown for a pointer.
Sym lengthOf(Machine &m, const Area &array, const clang::Expr *source);
/// What a class's operator() or operator[] gives for these indices.
std::optional<Area> subscript(Machine &m, const Area &object, const std::vector<Sym> &indices,
                              const clang::Expr *source);
/// Logs the `reads` and `writes` clauses as accesses, before the code runs.
void declareClauses(Machine &m, const Directive &directive);

} // namespace hpdlc
