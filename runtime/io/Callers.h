// Code in the process that is not the program's, and whose calls differ from rank to rank.
#pragma once

#include <string_view>

namespace hpdl::io {

void findPrivateCode();

/// `caller` is the return address of the covered call that is running, or null.
bool isPrivateCall(const void *caller, std::string_view call);

} // namespace hpdl::io
