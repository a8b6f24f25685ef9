// The calling program's end of a job of coupled programs.
#pragma once

#include "base/Context.h"
#include "coupled/Arguments.h"

namespace hpdl::coupled::caller {

/// At start-up, if the job has served programs.
void start();
/// When the program's constructors register a function. Ends a job that has no served programs.
void noteFunction(int function);

/// In Context::Runtime. `from` is the context of the code that makes the call.
void beginCall(int function, Context from);
Arguments &arguments();
/// In the context of that code. May throw what the function has thrown.
void *finishCall(Int resultSize, const char *resultShape);

void continueAlone(bool endsMpi);
void dismissServers();

} // namespace hpdl::coupled::caller
