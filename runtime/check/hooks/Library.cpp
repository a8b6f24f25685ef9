// Functions of the C library that touch the program's arrays, for the linker's --wrap. The driver lists the
// same names.
#include "check/Probe.h"

#include <cstdarg>
#include <cstdio>
#include <cstring>

namespace {

using hpdl::check::access;
using Size = std::size_t;

void reads(const void *address, Size size) { access(address, static_cast<std::int64_t>(size), false); }
void writes(void *address, Size size) { access(address, static_cast<std::int64_t>(size), true); }

/// The text is measured first, since the checker must see the old bytes.
int print(char *to, Size room, const char *format, std::va_list arguments) {
  if (hpdl::check::hpdl_check_probe != nullptr) {
    std::va_list copy;
    va_copy(copy, arguments);
    const Size size = std::vsnprintf(nullptr, 0, format, copy) + 1;
    va_end(copy);
    writes(to, size < room ? size : room);
  }
  return std::vsnprintf(to, room, format, arguments);
}

} // namespace

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {

void *__real_memmove(void *to, const void *from, Size size);
void *__real_memset(void *to, int value, Size size);

void *__wrap_memmove(void *to, const void *from, Size size) {
  reads(from, size);
  writes(to, size);
  return __real_memmove(to, from, size);
}

void *__wrap_memset(void *to, int value, Size size) {
  writes(to, size);
  return __real_memset(to, value, size);
}

[[gnu::alias("__wrap_memmove")]] void *__wrap_memcpy(void *, const void *, Size);
[[gnu::alias("__wrap_memmove")]] void *__tsan_memcpy(void *, const void *, Size);
[[gnu::alias("__wrap_memmove")]] void *__tsan_memmove(void *, const void *, Size);
[[gnu::alias("__wrap_memset")]] void *__tsan_memset(void *, int, Size);

char *__wrap_strcpy(char *to, const char *from) {
  return static_cast<char *>(__wrap_memmove(to, from, std::strlen(from) + 1));
}

int __wrap_snprintf(char *to, Size room, const char *format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  const int length = print(to, room, format, arguments);
  va_end(arguments);
  return length;
}

int __wrap_sprintf(char *to, const char *format, ...) {
  std::va_list arguments;
  va_start(arguments, format);
  const int length = print(to, INT32_MAX, format, arguments);
  va_end(arguments);
  return length;
}

} // extern "C"
// NOLINTEND(bugprone-reserved-identifier)
