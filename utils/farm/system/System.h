// Failures, time, waiting and facts about this process.
#pragma once

#include "ticket/Socket.h"

#include <chrono>
#include <stdexcept>
#include <string>
#include <vector>

namespace hpdl::farm {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::milliseconds;
using Int = std::int64_t;
using Words = std::vector<std::string>;
/// Owns any descriptor.
using Descriptor = ticket::Socket;

/// Its text is for the user.
struct Failure : std::runtime_error {
  using runtime_error::runtime_error;
};

/// Throws "ACTION: " and the text of errno.
[[noreturn]] void failTo(const std::string &action);
/// Prints "hpdl-farm: MESSAGE" on standard error.
void say(const std::string &message);

inline Milliseconds since(Clock::time_point start) {
  return std::chrono::duration_cast<Milliseconds>(Clock::now() - start);
}

/// The first of the descriptors that can be read or has hung up, or -1 if the time has passed. One that is
/// negative is left out.
int awaitAny(const std::vector<int> &descriptors, Milliseconds timeout);

/// A descriptor that can be read, for good, once SIGTERM, SIGINT or SIGHUP has come. Call it before any
/// thread starts.
Descriptor catchEndingSignals();

std::string hostName();
/// Equal for processes that can see each other by their ids.
const std::string &processSpace();
/// 128 bits, as hexadecimal digits.
std::string randomName();

/// Such as "0.25 s", "42 s", "5 min" or "2.5 h".
std::string textOf(Milliseconds duration);
/// As ticket::printable, but it keeps newlines and tabs.
std::string printableLines(std::string_view bytes);

} // namespace hpdl::farm
