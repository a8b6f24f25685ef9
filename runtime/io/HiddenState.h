// State of the process and the standard libraries that a `single` may change, and that the other ranks then
// need.
#pragma once

namespace hpdl::io {

/// This rank has changed its working folder on its own.
void noteNewFolder();

/// Collective. Hands on the state of rand, drand48 and std::cin, and the working folder.
void shareHiddenState();

} // namespace hpdl::io
