// Takes back what a construct has done outside memory, so that it can run again serially. Files are cut back
// and input is read again. What has gone to the console or a pipe is gone, so the second run skips as much.
#pragma once

#include "io/Ordering.h"

#include <string_view>
#include <sys/types.h>

namespace hpdl::io::rollback {

/// At the start of each construct, once the streams are empty.
void begin(Undoing undoing);
/// Before an iteration reads a clock, which a second run cannot repeat.
void noteClock();
/// From any thread of an iteration that has done something that cannot be taken back.
void noteIrreversible();
/// Before an iteration does such a thing. Where a second run is expected, this asks for that run instead,
/// sets errno and returns false. The call must then fail.
bool allowIrreversible();
/// Before an iteration writes at this offset of a file that was open before. The result is likewise.
bool allowWrite(int fd, off_t offset);
/// On rank 0, for descriptors that cannot seek.
void noteOutput(int fd, std::string_view bytes);
void noteInput(int fd, std::string_view bytes);
void noteUnread(int fd, std::string_view bytes);

/// Collective. Returns false if it cannot be done.
bool carryOut(bool mayStopEarlier);

/// On rank 0, in the second run: the part of these bytes that the first has not written.
std::string_view notYetWritten(int fd, std::string_view bytes);
/// Ends the job if the first run wrote what the second has not.
void finish();

} // namespace hpdl::io::rollback
