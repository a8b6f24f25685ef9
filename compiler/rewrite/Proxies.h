// The wrappers that stand in for proxied functions.
#pragma once

#include "analysis/Proxies.h"
#include "rewrite/Edits.h"

namespace hpdl {

/// Comes before any edit that copies tokens.
void rewriteProxies(const Proxies &proxies, Edits &edits, const clang::ASTContext &context);

} // namespace hpdl
