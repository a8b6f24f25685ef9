// Clang instantiates a class template only where code needs its members. What travels in a remote call must
// be known in full, even in a file that makes no call.
#pragma once

#include "directives/Records.h"

namespace clang {
class Sema;
} // namespace clang

namespace hpdlc {

/// Instantiates the classes that the parameters and results of remote functions lead to.
void completeRemoteTypes(const Records &records, clang::Sema &sema);

} // namespace hpdlc
