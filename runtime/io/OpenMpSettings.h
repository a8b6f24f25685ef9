// What a region or a task sets with OpenMP's routines lasts only until its end. One that has been lowered
// runs in the task around it, so its settings have to be taken back.
#pragma once

namespace hpdl::io {

/// These nest, on each thread. They do nothing unless the program asks for a setting somewhere.
void saveOpenMpSettings();
void restoreOpenMpSettings();

} // namespace hpdl::io
