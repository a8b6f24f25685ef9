// The workers of a workspace: joining, signs of life, and what becomes of those that show none.
#pragma once

#include "workspace/Workspace.h"

namespace hpdl::farm {

struct Member {
  std::string name, build;
  Words functions;
  int ranks = 1;
  /// If set, it works only on the tickets of this run of a program.
  std::string run;
  /// It stands for that run itself.
  bool leads = false;
  Int id = 0;
};

/// Sets its id. Throws if another worker has its name.
void join(Workspace &workspace, Member &member);
/// Records what its program now is.
void describe(Database &database, const Member &member);
/// Renews its lease, also after that was lost.
void showLife(Database &database, Int worker);
/// Its tickets go back to their queues.
void leave(Database &database, Int worker);

/// Waits, for two beats or so, to learn whether the worker is alive.
bool provesAlive(Workspace &workspace, Int worker);
/// Takes the tickets from the workers whose leases have run out, and from those of this host that have died.
void expelTheLost(Workspace &workspace);
/// Forgets the tickets and workers that have been finished for a week.
void forgetTheOld(Database &database);

/// Tells the worker with this name, or all if it is empty, to leave after the ticket in hand. Returns how
/// many.
Int dismiss(Database &database, const std::string &name);

} // namespace hpdl::farm
