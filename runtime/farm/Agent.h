// The agent is `hpdl-farm`, started by a submitting program to use the workspace for it. So no database's
// library, lock or thread is ever in the program's process. All of this runs in Context::Runtime.
#pragma once

#include "ticket/Records.h"

namespace hpdl::farm {

/// Collective. Rank 0 gets the agent, and each rank a worker for the program's own tickets.
void startAgent(const std::string &workspace);
/// Waits until they have left the workspace.
void dismissAgent();

// On rank 0.
void tellAgent(const ticket::Request &request);
/// The bytes of a Reply.
std::string askAgent(const ticket::Request &request);

/// Whether the agent has these surroundings in this slot. A request that carries them puts them there.
bool agentHolds(int slot, const std::string &surroundingsKey);
void noteSent(const ticket::Request &request);

} // namespace hpdl::farm
