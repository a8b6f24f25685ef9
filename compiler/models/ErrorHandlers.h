// The program's own functions that a numerical library calls when it finds an error.
#pragma once

#include "effects/Calls.h"

namespace hpdlc {

enum class NumericalLibrary { LinearAlgebra, Gsl };

/// Whether it is known which functions those are. Otherwise no model describes a call.
bool knowsErrorHandlers(Machine &m, NumericalLibrary library);

/// Logs that the call may report errors: in print, by ending the program, or to those functions. Then runs
/// `work`, which logs what the call does if all goes well.
void mayReportErrors(Machine &m, const Call &call, NumericalLibrary library, llvm::function_ref<void()> work);

} // namespace hpdlc
