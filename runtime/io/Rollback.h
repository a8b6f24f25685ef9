// Takes back what a construct has done outside memory, so that it can run again serially. Files are cut back
// and input is read again. What has gone to the console or a pipe is gone, so the second run skips as many
// bytes.
#pragma once

#include <string_view>

namespace hpdl::io::rollback {

/// What an iteration has done directly, past the journal.
enum Action : unsigned char {
  /// It has created or written a file. A second run does that again, unless it stops earlier.
  ChangedFiles = 1,
  /// It has read or looked up a file, which a second run might find changed.
  ReadFiles = 2,
  /// It has started a child, or closed, renamed or removed something.
  Irreversible = 4,
};

/// At the start of each construct, once the streams are empty. Nothing is kept unless it is `wanted`.
void begin(bool wanted);
/// From any thread of an iteration.
void note(Action action);
/// On rank 0, for descriptors that cannot seek.
void noteOutput(int fd, std::string_view bytes);
void noteInput(int fd, std::string_view bytes);
void noteUnread(int fd, std::string_view bytes);

/// Collective. Returns false, having changed nothing, if it cannot be done.
bool carryOut(bool mayStopEarlier);

/// On rank 0, in the second run: the part of these bytes that the first has not written.
std::string_view notYetWritten(int fd, std::string_view bytes);
/// Ends the job if the first run wrote what the second has not.
void finish();

} // namespace hpdl::io::rollback
