// What Linux and the C library tell about this process. Call these in Context::Runtime, unless they say
// otherwise: most read /proc, and each rank needs its own answer.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <sys/types.h>
#include <sys/uio.h>
#include <vector>

namespace hpdl::platform {

/// In any context.
bool isFirstThread();
/// There the first thread is one of a team, and its share of the work may differ between ranks.
bool isInOpenMpRegion();
/// 0 if it is not known.
long threadCount();
/// In any context. Whether the address lies in the frame of one of the first thread's running functions.
bool isInACallersFrame(const void *address);
/// In any context. False in a coroutine, and in a handler on an alternate stack.
bool isOnFirstStack();
/// Sends the signal to the calling thread each time it has computed for so long. The timer counts the
/// thread's CPU time, so it does not cut system calls short.
bool signalWhileComputing(int number, std::int64_t periodInNanoseconds);
/// From its handler: the next one comes as soon as the kernel's clock allows.
void signalAgainSoon();

/// The most memory, in bytes, that has been resident.
std::int64_t peakMemory();

bool underDebugger();
bool underValgrind();

std::string executablePath();
/// In any context. The name by which the program was started.
const char *invocationName();
/// For the program, and the C library's messages. `invocationName` stays as it is.
void showInvocationName(const char *name);
/// The program's name as it was typed, and then its arguments.
std::vector<std::string> commandLine();

std::vector<int> openDescriptors();
/// Where the file is now, or a description such as `pipe:[4711]`. Empty if `fd` is not open.
std::string pathOf(int fd);
std::string pathOf(int fd, pid_t process);

/// Whether a file with this inode is mapped. The device cannot be compared, since an overlay file system
/// shows another one for a mapping than for its file.
bool isMapped(ino_t inode);

/// Whether this descriptor is a terminal in the launcher. Empty if no ancestor is a launcher that is known.
std::optional<bool> launcherHasTerminal(int fd);
/// Undoes the launcher's binding of this thread to a few cores.
void useLaunchersCores();

/// These ignore the protection of pages, as a debugger does. A hardened kernel refuses that.
bool readProtected(const void *from, void *to, std::int64_t size);
bool writeProtected(const void *from, void *to, std::int64_t size);
/// In any context. Returns false if the bytes cannot be read.
bool readWithoutFaulting(const void *from, void *to, std::size_t size);
/// Copies from another process on this machine. Returns whether it copied everything.
bool readProcess(pid_t process, std::span<const iovec> to, std::span<const iovec> from);
/// In any context. Not the one that the program sees, which is rank 0's.
pid_t ownProcessId();

/// How many more memory mappings the kernel lets this process have. Slow.
std::int64_t spareMappings();

} // namespace hpdl::platform
