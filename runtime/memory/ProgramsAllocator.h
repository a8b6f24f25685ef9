// A program may replace operator new, and the runtime's own objects then come from there too.
#pragma once

namespace hpdl::memory {

/// Whether the executable has an operator new that changes its static variables, as one that counts or has a
/// pool does. Those would differ between ranks. This tries it once.
bool programsNewHasState();

} // namespace hpdl::memory
