// Whether the runtime may take a pointer to the start of an allocation for one into that allocation.
#pragma once

#include "effects/Interpreter.h"
#include "program/Shifts.h"

namespace hpdlc {

/// For all the pointers on the way to this address that are used with a varying offset.
Shifts shiftsOn(const Interpreter &interpreter, Sym address);

} // namespace hpdlc
