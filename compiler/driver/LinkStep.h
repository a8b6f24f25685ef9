// Translates the whole program at the link, with the body of every function that hpdlc has compiled at hand.
#pragma once

#include "driver/LinkInputs.h"

#include <functional>

namespace hpdlc {

struct LinkStep {
  /// For each source of the command that is a file.
  std::map<const Argument *, Generated> generated;
  /// For the objects and archives.
  Replacements replaced;
  /// What the link needs besides.
  Words added;
  LinkDepfile depfile;
};

/// `trace` links the program as it stands, and gives what the linker's --trace prints.
LinkStep runLinkStep(const CommandLine &command, const std::vector<const Argument *> &sources,
                     const std::function<std::string()> &trace, Scratch &scratch);

} // namespace hpdlc
