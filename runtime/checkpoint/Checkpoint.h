// What the start and the end of the program tell this folder.
#pragma once

namespace hpdl::checkpoint {

/// Whether the program has the directive, and HPDL_CHECKPOINT names a folder; or hpdl-run has started it.
bool wanted();
/// Collective, before the program's own code runs.
void start();
/// On rank 0, before the others leave the job for good.
void noteAlone();
/// Collective, after the program's exit handlers.
void finish();

} // namespace hpdl::checkpoint
