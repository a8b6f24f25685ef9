// An iteration holds the server from its first proxied call to its last. All of this runs in
// Context::Runtime.
#pragma once

#include "hpdl/runtime.h"

#include <optional>

namespace hpdl::proxy {

/// A construct that may have effects starts. `loop` is the number on its footprint's `proxy` line.
void beginConstruct(std::optional<long> loop);
/// Every rank has finished it.
void endConstruct();
bool isInConstruct();

/// Cuts a new chunk down to its first iteration, if iterations may call.
void narrow(hpdl_loop &loop);
/// Ends this rank's turn, and moves on to the next iteration of the chunk, if it has one.
bool advance(hpdl_loop &loop);

/// This rank is about to make a call in its turn.
void takeTurn();
void endTurn();

} // namespace hpdl::proxy
