// The words that follow a command's name.
#pragma once

#include "system/System.h"

#include <map>
#include <optional>

namespace hpdl::farm {

/// The command was not typed as its usage says.
struct Misuse : Failure {
  using Failure::Failure;
};

class CommandLine {
public:
  /// An option is known if `usage` has it, and takes a value if a word in capitals follows it there. Options
  /// end at `--`, and at a FUNCTION or a PROGRAM.
  CommandLine(std::string_view usage, const Words &words);

  bool has(const std::string &option) const { return options_.contains(option); }
  /// The last, or empty.
  std::string value(const std::string &option) const { return has(option) ? options_.at(option).back() : ""; }
  Words values(const std::string &option) const { return has(option) ? options_.at(option) : Words(); }

  /// `-` has been replaced by HPDL_FARM.
  std::string workspace;
  Words operands;

private:
  std::map<std::string, Words> options_;
};

/// Throws unless it is a whole number in this range. `what` names it in the message.
Int numberIn(const std::string &word, const std::string &what, Int least, Int most);
/// Throws unless it has only letters, digits, `_`, `.` and `-`, and starts with neither of the last two.
std::string checkedName(const std::string &word, const std::string &what);

} // namespace hpdl::farm
