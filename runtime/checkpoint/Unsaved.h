// State that no save holds. Code before the loop sets it up again, so it is lost only if a step changes it.
#pragma once

#include "checkpoint/OpenFiles.h"

namespace hpdl::checkpoint {

class Unsaved {
public:
  /// As it is now.
  explicit Unsaved(const OpenFiles &open);

  /// Words for a part that is still there and has changed, or nothing.
  std::string changeSince(const Unsaved &earlier) const;

private:
  template <class Char> void add(const std::basic_ios<Char> &stream);

  /// By the words for a part, and by what tells it from others of its kind.
  std::map<std::pair<std::string, std::intptr_t>, std::string> parts_;
};

} // namespace hpdl::checkpoint
