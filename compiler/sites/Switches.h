// A switch is a variable that turns a part of a loop's body on, as `timing` does in `if (timing) tick();`. A
// loop that only such a part keeps serial is shared whenever the switch is 0.
#pragma once

#include "dependence/Roles.h"

namespace hpdlc {

using Switches = std::vector<const clang::VarDecl *>;

/// The sets that are worth trying, the smallest first, for a loop that `whole` has run as it stands.
std::vector<Switches> findSwitches(const Interpreter &whole, const Directive &directive);

/// Whether the roles, which `part` has shown with the switches off, hold in a program that also runs the loop
/// with them on. That run must not read what this one takes for dead.
bool holdWhenSwitched(const std::vector<Role> &roles, const Switches &switches, const Interpreter &part,
                      const Interpreter &whole);

/// How generated code passes the value of a switch that the interpreter has met, if it can.
std::optional<FootprintArgument> valueOfSwitch(const Interpreter &interpreter,
                                               const clang::VarDecl *variable);

} // namespace hpdlc
