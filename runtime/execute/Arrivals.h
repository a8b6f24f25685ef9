// A served function may start with `decompose` directives for its arguments. Those then arrive after the
// directives, and so go straight to their homes.
#pragma once

namespace hpdl::arrivals {

/// Collective. Null unless arguments are outstanding.
inline void (*receive)() = nullptr;
/// How many such directives are still to come.
inline constinit int decompositions = 0;

/// In a served program: ends the job if the block that is being freed holds an argument.
inline void (*checkRelease)(const void *start) = nullptr;

/// Before any other code may look at data.
inline void complete() {
  if (receive != nullptr) [[unlikely]]
    receive();
}

/// After a `decompose`.
inline void decomposed() {
  if (receive != nullptr && --decompositions == 0) receive();
}

} // namespace hpdl::arrivals
