// Footprints rest on sizes and constants as Clang has found them. The real compiler can confirm those.
#pragma once

#include "directives/Source.h"

#include <clang/AST/ASTContext.h>

namespace hpdlc {

/// Static assertions for the end of the file, which count only if HPDL_CONFIRMS is defined. There are none
/// unless the program's files ask the compiler something that the two may answer differently.
std::string confirmationsFor(const Source &source, const clang::ASTContext &context,
                             const clang::Preprocessor &preprocessor);

/// Words for something that GCC may see differently, and that no assertion would show; or nothing.
std::optional<std::string> findDisputed(const Source &source, const clang::ASTContext &context);

} // namespace hpdlc
