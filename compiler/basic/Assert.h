// Assertions that stay on in every build. `assert` would also turn on those in Clang's headers, whose library
// was built without them.
#pragma once

#include <llvm/Support/ErrorHandling.h>

#define HPDLC_ASSERT(condition)                                                                              \
  ((condition) ? void()                                                                                      \
               : llvm::report_fatal_error("hpdlc's own assertion fails in " __FILE__ ": " #condition))
