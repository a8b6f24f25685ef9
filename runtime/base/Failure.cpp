#include "base/Failure.h"

#include "base/Context.h"
#include "base/Messages.h"

#include <unistd.h>

namespace hpdl {

void printMessage(Place place, const std::string &message) {
  const KeepErrno error;
  const ContextScope scope(Context::Runtime);
  const std::string line = (place.line != 0 ? place.text() + ": " : "") + "hpdl: " + message + '\n';
  [[maybe_unused]] const ssize_t written = write(messageDescriptor, line.data(), line.size());
}

void fail(Place place, const std::string &message) {
  setContext(Context::Runtime);
  printMessage(place, message);
  _exit(1);
}

void failInternally(const char *condition, std::source_location where) {
  setContext(Context::Runtime);
  const std::string path = where.file_name();
  fail({}, "internal error: '" + std::string(condition) + "' does not hold at " +
               path.substr(path.rfind('/') + 1) + ':' + std::to_string(where.line()) +
               "; this is a fault of hpdl, and not of the program");
}

} // namespace hpdl
