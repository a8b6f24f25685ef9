// Turns facts into the text of the generated source. It decides nothing.
#pragma once

#include "basic/Request.h"
#include "directives/Records.h"

namespace hpdlc {

struct Facts;

/// Reports through the context's diagnostics what cannot be written.
std::string rewrite(const Facts &facts, const Records &records, const Source &source,
                    clang::ASTContext &context, const TranslateRequest &request);

} // namespace hpdlc
