// What can be proved about the addresses that different iterations use.
#pragma once

#include "effects/Effects.h"

#include <array>

namespace hpdlc {

/// One of the shared loops: `index` takes `count` values, `step` apart.
struct Iterations {
  Sym index, step, count;
};

/// If `other`, in some iteration, certainly meets what `write` wrote that many iterations earlier (negative:
/// later).
std::optional<std::int64_t> certainDistance(const Access &write, const Access &other, const Iterations &loop);

/// Equal for two accesses that have a certain distance. Nothing if the access has none to any other.
std::optional<std::array<Sym, 3>> orbitOf(const Access &access, const Iterations &loop);

/// Whether no two iterations can use the same bytes through this access.
bool staysApart(const Access &access, const std::vector<Iterations> &loops);

/// The same for several accesses together. They must lie at constant distances from each other.
bool stayApart(llvm::ArrayRef<const Access *> accesses, const std::vector<Iterations> &loops);

/// The same, if the entries of the table of rows that it goes through are all different.
bool hasOwnRow(const Access &access, const std::vector<Iterations> &loops);

/// Whether only one iteration gets to the access, as under `if (i == 0)`.
bool isPinned(const Access &access, const Iterations &loop);

/// Whether every iteration makes the same ones of these writes, taken together.
bool areUniform(const std::vector<const Access *> &writes);

/// Whether data decides where it leads, over more than a few elements.
bool isUnbounded(Sym offset);

} // namespace hpdlc
