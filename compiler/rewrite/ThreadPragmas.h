// The OpenMP lines that run a chunk of a shared loop on threads, or in vectors.
#pragma once

#include "rewrite/Edits.h"
#include "sites/Facts.h"

namespace hpdlc {

/// Whether the option that `omp simd` needs would also wake pragmas that the serial build ignores.
bool wouldWakePragmas(const Source &source);

/// `sites` has the loop in each instantiation of a template, whose text has to do for all of them.
void startThreads(llvm::ArrayRef<const DirectiveSite *> sites, const DirectiveSite &model,
                  llvm::ArrayRef<TokenRange> headers, Edits &edits);

} // namespace hpdlc
