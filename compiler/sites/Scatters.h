// Writes whose places data picks. The runtime has to rule out that all iterations pick the same ones.
#pragma once

#include "sites/FootprintBuilder.h"
#include "sites/LoopNest.h"

namespace hpdlc {

/// For each base that is written in such a way: how many writes the first iteration makes there, at most.
std::map<Sym, Sym> findScatters(llvm::ArrayRef<Access> accesses, const LoopNest &nest,
                                const FootprintBuilder &builder);

} // namespace hpdlc
