// Where the arguments of one served function lie. The blocks last from call to call, so that they keep their
// layouts, and the plans that name them stay in the caches.
#pragma once

#include "coupled/Frame.h"

namespace hpdl::coupled {

class Lodging {
public:
  /// Collective. Finds room for the outline's spans, and sets its pointers.
  const Frame &furnish(Outline outline);
  /// Collective. Until the next call nobody needs the arguments, so code that fetches all spread data need
  /// not fetch them.
  void forgetContents() const;
  /// The address of each argument, and then of the result.
  std::vector<void *> arguments() const;

private:
  void vacate(Int span);

  Frame frame_;
};

} // namespace hpdl::coupled
