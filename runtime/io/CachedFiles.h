// NFS promises only that a host which opens a file sees what another has written and closed or synced. Each
// host caches the rest, and may write back whole pages, with its stale copy of their other bytes. So while a
// file is shared, only rank 0's host writes it. Rank 0 syncs it before iterations run, and the other hosts
// open it again before they read.
#pragma once

#include <sys/types.h>

namespace hpdl::io::cached {

/// Collective, at start-up.
void start();

/// Whether the job has several hosts, and nothing says that this file's system keeps their caches coherent.
bool mayBeStale(int fd);

/// On rank 0, before the others open this file again.
void publish(ino_t identity);
/// Collective, before iterations run.
void beginConstruct();
/// On rank 0, after other ranks have written to files directly.
void refreshAll();

// These are for an iteration, and any descriptor that ranks share.

/// Before it uses its own copy.
void refresh(int fd);
/// Whether it must leave its writes to rank 0.
bool writesThroughRoot(int fd);
/// What it reads next may depend on writes that rank 0 has made in this construct.
void noteOrderedUse(int fd);
bool readsThroughRoot(int fd);
/// After it may have changed its own copy. Returns false, with errno set, if the change is lost.
bool syncDirectWrite(int fd);
bool anyDirectWrites();

} // namespace hpdl::io::cached
