// Code in the process that is not the program's, and whose calls differ from rank to rank.
#pragma once

namespace hpdl::serial {

void findPrivateCode();

/// `caller` is the return address of the covered call that is running, or null.
bool isPrivateCode(const void *caller);

} // namespace hpdl::serial
