// Source files in, generated sources out. This header is free of Clang's.
#pragma once

#include "basic/Request.h"

namespace hpdlc {

/// One for each unit. A unit that cannot be read is left out of the program that the others see.
std::vector<Translation> translate(const ProgramRequest &request);

} // namespace hpdlc
