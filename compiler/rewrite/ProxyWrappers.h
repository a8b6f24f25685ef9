// The wrappers that stand in for proxied and remote functions.
#pragma once

#include "program/ProxySignatures.h"
#include "rewrite/Edits.h"
#include "rewrite/RuntimeCalls.h"

namespace hpdlc {

/// Comes before any edit that copies tokens.
void rewriteProxies(const Proxies &proxies, Edits &edits, RuntimeCalls &calls,
                    const clang::ASTContext &context);

} // namespace hpdlc
