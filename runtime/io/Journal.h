// What iterations do to the console, to shared files and to the process. Rank 0 carries it out in iteration
// order, as early as it can tell that nothing comes before.
#pragma once

#include "base/Place.h"

#include <cstdint>
#include <map>
#include <mutex>
#include <string_view>
#include <sys/types.h>

namespace hpdl::serial {

/// How an iteration ended the program.
struct Ending {
  enum Kind { None, Exit, QuickExit, ImmediateExit, Signal };
  Kind kind = None;
  /// The status or the signal.
  int code = 0;
  int rank = 0;
};

/// What every rank must learn about a descriptor that a construct used.
struct FileChange {
  int id = 0;
  /// Its streams have read or sought, so that what they hold is out of date.
  bool moved = false;
  bool closed = false;
  int indicators = 0, lateError = 0;
  off_t position = 0;
};

} // namespace hpdl::serial

/// Everything here is called in Context::Runtime.
namespace hpdl::serial::journal {

/// The threads of an iteration all write to the journal.
std::recursive_mutex &mutex();

/// While the journal is open, `attend` is called after each write.
void open(Place place, bool single, void (*attend)());
bool isOpen();
bool isSingle();
/// This is rank 0, and all iterations before its current chunk are done and written.
bool isLive();
Place place();

void beginChunk(std::int64_t first, std::int64_t count);
/// This rank runs no more iterations.
void endChunks();

void write(int fd, std::string_view bytes, off_t offset);
void move(int fd, off_t position, int indicators);
void close(int fd);
void end(Ending ending);

/// Sends or carries out what has gathered.
void exchange();
/// Some time has passed since the last exchange.
bool isDue();

/// The earliest ending, once this rank has heard of it. The iterations that remain do not matter then.
Ending ending();

/// Whether this rank knows of anything that makes `finish` necessary.
bool isEventful();
/// Collective, after endChunks. Rank 0 returns when it has carried out everything.
void finish();
/// On rank 0, by id.
std::map<int, FileChange> &changes();
void shut();

} // namespace hpdl::serial::journal
