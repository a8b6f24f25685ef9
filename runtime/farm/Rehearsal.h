// To have a loop's tickets out together, a copy of the process runs each of the coming iterations as far as
// its call. It can change nothing outside itself, and each real call is looked up by its bytes. So a wrong
// forecast costs time, and never the answer.
#pragma once

#include "call/Parcel.h"
#include "ticket/Records.h"

#include <optional>

namespace hpdl::farm {

/// For the handler that runs in the child of any fork.
inline constinit bool isForkingRehearsal = false;

/// Before each call. Returns how many its iteration has made before it, which is 0 outside a loop.
int countCall(const call::Parcel &parcel);

/// After several calls in a row that no worker could make, the program makes the rest of that function's
/// calls in this loop, and withdraws their tickets.
void noteServed(int function, int position, bool wasServed);
bool isWorthSending(int function);

/// Whether to rehearse, if the call at this position has not been foreseen.
bool mayRehearse(int position);
/// Foresees the call at this position of each iteration that is still to come. In Context::Runtime.
void rehearse(int position);
/// Once rehearsals for this position have been given up: what is known of the cause. Otherwise nothing.
std::optional<std::string> whyUnforeseeable(int position);

/// In the copy.
bool isRehearsal();
/// Returns the outcome of an earlier call of the iteration, and otherwise goes on with the next iteration.
ticket::Outcome rehearseCall(ticket::Request request);
[[noreturn]] void skipIteration();

} // namespace hpdl::farm
