// Finds the work arrays of OpenMP's threads that nothing but worksharing loops ever sets.
#pragma once

#include "program/Program.h"

namespace hpdlc {

/// Whether the loop may run several times in one life of the variable.
bool mayRunAgain(const Directive &loop, const clang::VarDecl *variable);

/// Whether the directive, which stands in this function, runs at most once in the whole program.
bool runsOnce(const Directive &directive, const clang::FunctionDecl *function, Linkage &linkage);

/// Who may use the array: one run of a loop, all its runs, or also the worksharing loops of other functions.
enum class Users { OneRun, OneLoop, AlsoElsewhere };

/// Whether the local variable, or with `pointee` the memory that it points to, is made without a value and
/// has only those users.
bool isSetOnlyIn(const Directive &loop, Users users, Linkage &linkage, const Allocators &allocators,
                 const clang::VarDecl *variable, bool pointee);

} // namespace hpdlc
