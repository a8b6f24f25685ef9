// What a call is given besides its arguments: the globals that it reads, and settings of the process.
#pragma once

#include "farm/Functions.h"
#include "io/Detour.h"
#include "ticket/Records.h"

namespace hpdl::farm {

/// Before the program's constructors run. What they or `main` change in the environment travels.
void noteFirstEnvironment();
/// Whether a variable of the environment belongs to a host or a launcher, and so may differ in a worker.
bool isOfHost(std::string_view variable);
/// On rank 0, in Context::Runtime.
const io::Identity &programsIdentity();

/// Why no other process could make the call as this one would; empty if one could.
std::string whyOnlyHere(const Function &function, const call::Parcel &parcel);

/// Hashes of what `surroundingsOf` would give, which copy no global.
struct SurroundingsKeys {
  /// Without what differs from run to run, and with it.
  std::string lasting, whole;
};
SurroundingsKeys keysOfSurroundings(const Function &function);
ticket::Surroundings surroundingsOf(const Function &function);

/// Gives this process those settings, but for the folder. Returns why it cannot, if so.
std::string adoptSettings(const ticket::Surroundings &surroundings);
/// It differs if a call has changed a setting, or has used the C library's random numbers.
std::string stateOfProcess();
/// Returns whether any was different.
bool adoptGlobals(const Function &function, const ticket::Surroundings &surroundings);

/// How std::cout, std::cerr and std::clog format values.
std::string streamFormats();
void setStreamFormats(const std::string &formats);
void flushStreams();
/// Whether they have buffers of their own, apart from those of stdio.
bool streamsAreUnsynchronised();

} // namespace hpdl::farm
