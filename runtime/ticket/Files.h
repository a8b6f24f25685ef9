// The files of a ticket: noticing that an input has changed, and carrying out changes.
#pragma once

#include "ticket/Records.h"

#include <optional>

namespace hpdl::ticket {

/// 128 bits, as hexadecimal digits. Keys that are stored depend on it.
std::string hashOfBytes(std::string_view bytes);
/// Empty if it cannot be read.
std::string hashOfFile(const std::string &path);

/// Nothing if it cannot be read.
std::optional<std::string> readFile(const std::string &path, std::size_t from = 0);

/// How the file is now.
Input examine(Input::Aspect aspect, const std::string &path);
/// The first of them that is no longer as it was, or null.
const Input *firstChanged(const Inputs &inputs);

/// NAME=HASH, since the value may be a secret; or only the name of one that is not set.
std::string describeVariable(const std::string &name);

/// Returns what went wrong, if anything.
std::string carryOut(const std::vector<Change> &changes);

} // namespace hpdl::ticket
