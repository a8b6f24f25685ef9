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

bool chainCatches(const std::uint8_t *action) {
  for (;;) {
    if (readLeb128(action, true) > 0) return true;
    const std::uint8_t *link = action;
    const std::int64_t distance = readLeb128(link, true);
    if (distance == 0) return false;
    action += distance;
  }
}

/// A table in a form that GCC and Clang do not write counts as one with a handler.
bool mayCatch(const std::uint8_t *at, std::int64_t offset) {
  if (*at++ != Omitted) return true;
  // Without a table of types there are only cleanups.
  if (*at++ == Omitted) return false;
  readLeb128(at);
  const std::uint8_t encoding = *at++;
  if (encoding != Uleb128 && encoding != Udata4) return true;
  const std::int64_t size = readLeb128(at);
  for (const std::uint8_t *const actions = at + size; at < actions;) {
    const std::int64_t start = read(at, encoding), length = read(at, encoding);
    read(at, encoding);
    const std::int64_t action = readLeb128(at);
    if (start <= offset && offset < start + length) return action != 0 && chainCatches(actions + action - 1);
  }
  return false;
}

} // namespace

bool isInsideTry() {
  bool found = false;
  _Unwind_Backtrace(
      [](_Unwind_Context *frame, void *result) {
        const auto *table = static_cast<const std::uint8_t *>(_Unwind_GetLanguageSpecificData(frame));
        const auto offset =
            static_cast<std::int64_t>(_Unwind_GetIP(frame) - 1 - _Unwind_GetRegionStart(frame));
        if (table == nullptr || !mayCatch(table, offset)) return _URC_NO_REASON;
        *static_cast<bool *>(result) = true;
        return _URC_NORMAL_STOP;
      },
      &found);
  return found;
}

} // namespace hpdl::platform
