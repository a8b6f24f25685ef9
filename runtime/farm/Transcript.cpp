#include "farm/Transcript.h"

#include "base/Failure.h"
#include "ticket/Files.h"
#include "ticket/Socket.h"

#include <fcntl.h>
#include <stdio_ext.h>
#include <sys/stat.h>
#include <unistd.h>

namespace hpdl::farm {
namespace {

using ticket::Piece;

std::size_t sizeOf(int fd) {
  struct stat status{};
  return fstat(fd, &status) == 0 ? status.st_size : 0;
}

} // namespace

Transcript::Transcript(const std::string &scratch)
    : paths_{scratch + '/' + ticket::outputFile, scratch + '/' + ticket::errorsFile} {
  for (int fd = STDOUT_FILENO; const std::string &path : paths_) {
    const ticket::Socket file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0600));
    if (!file || dup2(file.fd(), fd++) < 0) fail({}, "cannot write in " + scratch);
  }
}

void Transcript::add(Piece::Kind kind, std::size_t size) {
  if (pieces_.empty() || pieces_.back().kind != kind) pieces_.push_back({kind, 0});
  pieces_.back().size += size;
  covered_[kind == Piece::Errors] += size;
}

/// Any new errors are from the write that came with the last notice, and so are older than any new output.
void Transcript::catchUp() {
  const std::size_t errors = sizeOf(STDERR_FILENO), output = sizeOf(STDOUT_FILENO) + __fpending(stdout);
  if (errors > covered_[1]) add(Piece::Errors, errors - covered_[1]);
  if (output > covered_[0]) add(Piece::Output, output - covered_[0]);
}

void Transcript::before(Piece::Kind kind, std::size_t size) {
  if (kind == Piece::Unbuffered) std::fflush(stdout);
  catchUp();
  if (kind != Piece::Errors) add(kind, size);
}

void Transcript::moveTo(ticket::Outcome &outcome) {
  catchUp();
  for (const int k : {0, 1}) {
    if (std::exchange(covered_[k], 0) == 0) continue;
    (k == 0 ? outcome.output : outcome.errors) = ticket::readFile(paths_[k]).value_or("");
    HPDL_ASSERT(truncate(paths_[k].c_str(), 0) == 0);
  }
  outcome.pieces = std::exchange(pieces_, {});
}

} // namespace hpdl::farm
