// Turns facts into the text of the generated source. It decides nothing.
#pragma once

#include "directives/Records.h"
#include "frontend/Translate.h"

namespace hpdl {

struct Facts;

/// Reports through the context's diagnostics what cannot be written.
Translation rewrite(const Facts &facts, const Records &records, const Source &source,
                    clang::ASTContext &context, const TranslateRequest &request);

} // namespace hpdl
