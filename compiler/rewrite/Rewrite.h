// Turns the facts of one unit into the source that the real compiler gets.
#pragma once

#include "directives/Records.h"
#include "rewrite/Output.h"
#include "rewrite/RuntimeCalls.h"

namespace hpdlc {

/// Adds to `exports` what the unit needs from others. Its own exports are not in the result yet.
Changes rewrite(const Facts &facts, const Records &records, const Source &source, clang::ASTContext &context,
                const TranslateRequest &request, Exports &exports);

} // namespace hpdlc
