// What hosts see of each other's changes to an open file. Call these in Context::Runtime.
#pragma once

namespace hpdl::platform {

/// False for a regular file, unless its file system is known to show a write to all hosts at once.
bool isCoherent(int fd);

/// Sends what this host has written to the server. Returns false, with errno set, if some of it is lost.
bool writeBack(int fd);

/// Drops what this host has cached, if another has changed the file.
void revalidate(int fd);

} // namespace hpdl::platform
