// What coupled programs tell each other of their code at start-up, so that a caller knows when it may go on
// without waiting. A trait says that code may do something, and code that is not seen has them all.
//
//   acts        It uses files or other processes, or a library that may.
//   settles     It changes the working folder, the environment, the umask, the locale or the rounding.
//   random      It uses the C library's random numbers.
//   tokens      It uses strtok.
//   streams     It uses std::cout, std::cerr or std::clog.
//   formats     It also changes the format of some stream.
//   fails       It exits with a constant status other than 0.
//   quits       It exits with any other status.
//   throws      It throws.
//   handlers    It adds exit handlers, or statics whose destructors do more than free memory.
//   borrows     It may keep a pointer to memory that is not its own, or use one that was kept.
//   input       It reads standard input.
//   catches     It has a handler for exceptions.
//   discerns    That may tell a class of its own from the standard base of that.
//   constructs  It has code that runs before or after `main`.
//   ranks       Some of that has a priority.
// For a served function:
//   apart       It has keep(), so no library has state that it shares with another program.
//   aware       It declares its own accesses, so data may be open when it starts.
//   decomposes  Once for each `decompose` with which it starts.
// For a calling program:
//   waits       It looks at errno after a served call or at the floating-point flags, or it raises a signal.
#pragma once

#include "sites/Leading.h"

namespace hpdlc {

class Models;

std::vector<std::string> traitsOf(const clang::FunctionDecl &definition, Linkage &linkage,
                                  const Models &models);
/// `served` is null for a served program.
std::vector<std::string> traitsOfProgram(Linkage &linkage, const Models &models, const Leading *served);

} // namespace hpdlc
