// The arithmetic of the rules, on elements that need not be aligned.
#pragma once

#include "base/Ir.h"
#include "geometry/Region.h"

#include <cstddef>

namespace hpdl {

/// The rules of `if (e > m) m = e` and its like.
inline bool isComparison(Rule rule) { return rule >= Rule::Greater && rule <= Rule::LessEqual; }
inline bool lastOfEqualsWins(Rule rule) {
  return rule == Rule::GreaterEqual || rule == Rule::LessEqual || rule == Rule::LastIndex;
}
/// Whether it matters which iteration has set the result.
inline bool isOrdered(Rule rule) { return isComparison(rule) || rule == Rule::LastIndex; }

/// Whether a part of the work has to start from the identity, because the starting value may count only once.
bool needsIdentity(Rule rule);
void storeIdentity(Rule rule, Type type, std::byte *element);

/// Folds the result of later iterations into `element`.
void combine(Rule rule, Type type, std::byte *element, const std::byte *later);
/// The same for iterations that started from `twin`, as those that made `element` did.
void combineChange(Rule rule, Type type, std::byte *element, const std::byte *later, const std::byte *twin);

/// Whether `a` is strictly better than `b` for a comparison.
bool beats(Rule rule, Type type, const std::byte *a, const std::byte *b);
/// Whether it is the limit of its type that every other value beats.
bool isWorst(Rule rule, Type type, const std::byte *element);
/// Moves to the next worse value. Returns false if there is none.
bool worsen(Rule rule, Type type, std::byte *element);
/// Stores `index`, or a NaN in a floating type.
void storeNonIndex(Type type, std::byte *element, Int index);
/// Compares bits, leaving out the padding of a long double.
bool sameValue(Type type, const std::byte *a, const std::byte *b);

} // namespace hpdl
