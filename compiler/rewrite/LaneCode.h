// The copy of an inner loop that keeps its reductions in the lanes of vectors.
#pragma once

#include "rewrite/Edits.h"
#include "sites/Facts.h"

namespace hpdlc {

/// Puts it before the user's loop, to run in its place if `allowed` is true. Returns false if the text cannot
/// be copied.
bool copyIntoLanes(const Lanes &lanes, const std::string &allowed, const clang::ASTContext &context,
                   Edits &edits);

} // namespace hpdlc
