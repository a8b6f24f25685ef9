// The interpreter's rule for loops. It finds which values a loop carries, then which of them advance by a
// fixed step, and last runs the body once with those as ranges. One rule thus covers counted loops, while
// loops, iterators and running offsets.
#pragma once

#include "effects/Machine.h"

namespace hpdlc {

void runLoop(Machine &m, const clang::Stmt *statement);
void repeat(Machine &m, const std::function<Sym()> &test, const std::function<void()> &body,
            const std::function<void()> &advance);
/// `make` sets up all the elements of the array at once. If it changes anything else, it is run as a loop.
void forAllElements(Machine &m, const Value &array, const std::function<void()> &make);

} // namespace hpdlc
