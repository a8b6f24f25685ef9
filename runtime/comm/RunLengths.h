// Run-length encoding of the zeros in a message. Link cells, neighbour lists and sparse rows have room to
// spare, which nothing in a footprint tells from the slots that are in use.
#pragma once

#include "base/Buffer.h"
#include "comm/Message.h"

namespace hpdl {

/// The strips have `size` bytes. The result is empty unless it is shorter by a quarter, which takes only
/// microseconds to rule out for dense data.
Buffer encodeRunLengths(std::span<const Strip> source, std::int64_t size);
/// The target has as many bytes as the source had, in any shape.
void decodeRunLengths(std::span<const std::byte> code, std::span<const Strip> target);

} // namespace hpdl
