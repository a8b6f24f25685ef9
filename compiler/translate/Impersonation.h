// Makes the program's own files take the branches of `#if` that the real compiler takes. System headers go on
// seeing Clang, since they would otherwise use what only the real compiler has.
#pragma once

#include <clang/Lex/Preprocessor.h>

namespace hpdlc {

void impersonateRealCompiler(clang::Preprocessor &preprocessor);

} // namespace hpdlc
