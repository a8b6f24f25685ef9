// What a submitting program starts, to use the workspace for it. runtime/farm/Agent.h is the other side, and
// is at standard input.
#pragma once

#include "workspace/Members.h"

namespace hpdl::farm {

/// Both work on the tickets of `member.run` with this executable, until the program ends. The agent, which
/// rank 0 starts, also puts the tickets out and fetches their results.
void beAgent(const std::string &workspace, Member member, const std::string &executable);
void beAssistant(const std::string &workspace, Member member, const std::string &executable);

} // namespace hpdl::farm
