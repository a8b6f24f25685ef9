// HPDL_TRACE: an OTF2 archive. The writer is a module of its own, so that other runs do not need OTF2.
#pragma once

#include "base/Observer.h"
#include "comm/Communicator.h"
#include "profile/Unifier.h"

#include <filesystem>

namespace hpdl::observe {

/// Collective.
std::unique_ptr<Observer> makeTrace(Communicator &comm, const std::filesystem::path &folder);

/// What the module needs of the runtime, whose symbols are hidden.
struct TraceHost {
  int rank, size;
  TreeNode node;
  Time (*now)();
  std::function<Unified(std::vector<std::string> keys)> unify;
  /// Does not return.
  void (*fail)(Place place, const std::string &message);
};

/// The module's one entry point. Collective.
extern "C" [[gnu::visibility("default")]] Observer *hpdl_open_trace(const TraceHost &host,
                                                                    const char *folder);

} // namespace hpdl::observe
