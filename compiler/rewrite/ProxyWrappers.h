// The wrappers that stand in for proxied functions.
#pragma once

#include "program/ProxySignatures.h"
#include "rewrite/Edits.h"

namespace hpdlc {

/// Comes before any edit that copies tokens.
void rewriteProxies(const Proxies &proxies, Edits &edits, const clang::ASTContext &context);

} // namespace hpdlc
