// What a call is given besides its arguments: the globals that it reads, and settings of the process.
#pragma once

#include "farm/Functions.h"
#include "ticket/Records.h"

namespace hpdl::farm {

/// Why no other process could make the call as this one would, or null.
const char *whyOnlyHere(const Function &function, const call::Parcel &parcel);

/// A hash of what `surroundingsOf` would give, which copies no global.
std::string keyOfSurroundings(const Function &function);
ticket::Surroundings surroundingsOf(const Function &function);

/// Gives this process those settings, but for the folder. Returns why it cannot, if so.
std::string adoptSettings(const ticket::Surroundings &surroundings);
/// Returns whether any was different.
bool adoptGlobals(const Function &function, const ticket::Surroundings &surroundings);

/// How std::cout, std::cerr and std::clog format values.
std::string streamFormats();
void setStreamFormats(const std::string &formats);
void flushStreams();
/// Whether they have buffers of their own, apart from those of stdio.
bool streamsAreUnsynchronised();

} // namespace hpdl::farm
