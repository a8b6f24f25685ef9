// The Itanium C++ ABI gives each function with handlers or cleanups a table: a header, a row for each range
// of calls, and chains of actions. An action with a positive filter is a `catch`.
#include "platform/Handlers.h"

#include <cstdint>
#include <cstring>
#include <unwind.h>

namespace hpdl::platform {
namespace {

/// DWARF's names for how a number is stored.
enum Encoding : std::uint8_t { Uleb128 = 0x01, Udata4 = 0x03, Omitted = 0xff };

std::int64_t readLeb128(const std::uint8_t *&at, bool isSigned = false) {
  std::uint64_t value = 0;
  int shift = 0;
  for (bool more = true; more; shift += 7) {
    value |= static_cast<std::uint64_t>(*at & 0x7f) << shift;
    more = (*at++ & 0x80) != 0;
  }
  return static_cast<std::int64_t>(isSigned && (at[-1] & 0x40) != 0 ? value | ~std::uint64_t{0} << shift
                                                                    : value);
}

std::int64_t read(const std::uint8_t *&at, std::uint8_t encoding) {
  if (encoding == Uleb128) return readLeb128(at);
  std::uint32_t value = 0;
  std::memcpy(&value, at, sizeof value);
  at += sizeof value;
  return value;
}

int handlersInChain(const std::uint8_t *action) {
  for (int count = 0;;) {
    if (readLeb128(action, true) > 0) ++count;
    const std::uint8_t *link = action;
    const std::int64_t distance = readLeb128(link, true);
    if (distance == 0) return count;
    action += distance;
  }
}

/// A table in a form that GCC and Clang do not write counts as one with a handler.
int handlersAt(const std::uint8_t *at, std::int64_t offset) {
  if (*at++ != Omitted) return 1;
  // Without a table of types there are only cleanups.
  if (*at++ == Omitted) return 0;
  readLeb128(at);
  const std::uint8_t encoding = *at++;
  if (encoding != Uleb128 && encoding != Udata4) return 1;
  const std::int64_t size = readLeb128(at);
  for (const std::uint8_t *const actions = at + size; at < actions;) {
    const std::int64_t start = read(at, encoding), length = read(at, encoding);
    read(at, encoding);
    const std::int64_t action = readLeb128(at);
    if (start <= offset && offset < start + length)
      return action == 0 ? 0 : handlersInChain(actions + action - 1);
  }
  return 0;
}

} // namespace

int countHandlers() {
  int found = 0;
  _Unwind_Backtrace(
      [](_Unwind_Context *frame, void *result) {
        const auto *table = static_cast<const std::uint8_t *>(_Unwind_GetLanguageSpecificData(frame));
        const auto offset =
            static_cast<std::int64_t>(_Unwind_GetIP(frame) - 1 - _Unwind_GetRegionStart(frame));
        if (table != nullptr) *static_cast<int *>(result) += handlersAt(table, offset);
        return _URC_NO_REASON;
      },
      &found);
  return found;
}

} // namespace hpdl::platform
