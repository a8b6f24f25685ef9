// The program's remote functions, and the build that they belong to.
#pragma once

#include "call/Function.h"
#include "call/Parcel.h"

#include <deque>
#include <vector>

namespace hpdl::farm {

struct Function : call::Function {
  /// The rest is as in <hpdl/remote.h>. Without a symbol the compiler has not seen all that it uses.
  const char *symbol = nullptr, *setByProgram = "", *staysFor = "", *unfit = nullptr;
  std::vector<std::string> types = {};
  bool usesStreams = false, setsUp = false;
  std::vector<call::Span> globals = {};
  std::vector<const char *> environment = {};
};

/// By number. The numbers are the same in each run of one build.
std::deque<Function> &functions();
/// How many of them a worker has too.
inline constinit std::size_t functionsInBuild = 0;

/// A hash of the executable and of the program's own shared libraries. The first call must come before MPI
/// starts, since that loads more libraries.
const std::string &build();

} // namespace hpdl::farm
