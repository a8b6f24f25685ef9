// Finds FFTW's plans for whole arrays. The runtime shares those by itself.
#pragma once

#include "sites/Scope.h"

namespace hpdlc {

/// Remarks on each planner call in the code that has several dimensions or a batch, and constant flags.
void explainTransforms(const Scope &scope, const clang::Stmt *code);

/// Whether the unit makes a plan whose transform may leave an array split by columns.
bool mayTranspose(const Program &program);

} // namespace hpdlc
