// What two programs compare, to be sure that they mean the same function.
#pragma once

#include "program/ProxySignatures.h"

namespace hpdlc {

/// Of its types and its clauses. It does not depend on the language, on `const`, or on the names of
/// parameters and of types.
std::string signatureOf(const Proxy &remote);

/// The declaration with its clauses, for a message.
std::string declarationOf(const Proxy &remote);

} // namespace hpdlc
