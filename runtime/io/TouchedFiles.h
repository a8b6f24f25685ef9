// Which files iterations have made, changed and read directly, past the journal. That decides whether a
// construct can run again: what was made is removed, and what was changed is put back or changed again.
#pragma once

#include <span>
#include <sys/types.h>

namespace hpdl::io::touched {

/// At the start of each construct. Nothing is kept unless it is `wanted`. Where a second run is
/// `expected`, a file's old contents are kept before it is opened for a change.
void begin(bool wanted, bool expected);

// These are for any thread of an iteration. Files go by inode alone, since the number of a device differs
// between nodes.

/// Before a call of openat with these arguments. mkdir counts as O_CREAT | O_EXCL. The result is as that
/// of rollback::allowIrreversible.
bool allowOpening(int folder, const char *path, int flags);
/// A `device` of 0 says that the file was open before the construct.
void noteChange(ino_t inode, dev_t device = 0);
void noteRead(ino_t inode);
/// It has asked for something like the size of a file, which might be any.
void noteLookup();

/// Collective, after an iteration of rank `ender` has ended the program. Removes what only later ones made.
void removeLater(int ender);

/// Collective. Removes what the construct has made. Returns false if a second run could see what the first
/// has left, or if it `mayStopEarlier` and so leave a change standing. The files that the journal has
/// `writtenInOrder` hold only what comes before that stop.
bool takeBack(bool mayStopEarlier, std::span<const ino_t> writtenInOrder);

} // namespace hpdl::io::touched
