// What GCC and Clang call from code that they instrument for sanitizers, whose own libraries are not linked.
#include "check/Probe.h"

using hpdl::check::access;

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses)
extern "C" {

void __tsan_init() { hpdl::check::hpdl_check_start(); }

#define SIZE(size)                                                                                           \
  void __tsan_read##size(void *address) { access(address, size, false); }                                    \
  void __tsan_write##size(void *address) { access(address, size, true); }                                    \
  void __sanitizer_cov_load##size(void *address) { access(address, size, false); }                           \
  void __sanitizer_cov_store##size(void *address) { access(address, size, true); }
SIZE(1)
SIZE(2)
SIZE(4)
SIZE(8)
SIZE(16)

void __tsan_read_range(void *address, long size) { access(address, size, false); }
void __tsan_write_range(void *address, long size) { access(address, size, true); }
void __tsan_vptr_update(void ** /*slot*/, void * /*table*/) {}

// GCC replaces atomic operations by calls. Ranks share no memory, so these are accesses like any other.
#define ATOMIC(bits, T, name, builtin)                                                                       \
  T __tsan_atomic##bits##_##name(volatile T *at, T value, int) {                                             \
    access(at, sizeof(T), false);                                                                            \
    access(at, sizeof(T), true);                                                                             \
    return builtin(at, value, __ATOMIC_SEQ_CST);                                                             \
  }
#define COMPARE(bits, T, strength)                                                                           \
  int __tsan_atomic##bits##_compare_exchange_##strength(volatile T *at, T *expected, T value, int, int) {    \
    access(at, sizeof(T), false);                                                                            \
    if (*at == *expected) access(at, sizeof(T), true);                                                       \
    return __atomic_compare_exchange_n(at, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);      \
  }
#define ATOMICS(bits, T)                                                                                     \
  T __tsan_atomic##bits##_load(volatile T *at, int) {                                                        \
    access(at, sizeof(T), false);                                                                            \
    return __atomic_load_n(at, __ATOMIC_SEQ_CST);                                                            \
  }                                                                                                          \
  void __tsan_atomic##bits##_store(volatile T *at, T value, int) {                                           \
    access(at, sizeof(T), true);                                                                             \
    __atomic_store_n(at, value, __ATOMIC_SEQ_CST);                                                           \
  }                                                                                                          \
  ATOMIC(bits, T, exchange, __atomic_exchange_n)                                                             \
  ATOMIC(bits, T, fetch_add, __atomic_fetch_add)                                                             \
  ATOMIC(bits, T, fetch_sub, __atomic_fetch_sub)                                                             \
  ATOMIC(bits, T, fetch_and, __atomic_fetch_and)                                                             \
  ATOMIC(bits, T, fetch_or, __atomic_fetch_or)                                                               \
  ATOMIC(bits, T, fetch_xor, __atomic_fetch_xor)                                                             \
  ATOMIC(bits, T, fetch_nand, __atomic_fetch_nand)                                                           \
  COMPARE(bits, T, strong)                                                                                   \
  COMPARE(bits, T, weak)
ATOMICS(8, std::uint8_t)
ATOMICS(16, std::uint16_t)
ATOMICS(32, std::uint32_t)
ATOMICS(64, std::uint64_t)

void __tsan_atomic_thread_fence(int /*order*/) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
void __tsan_atomic_signal_fence(int /*order*/) {}

} // extern "C"
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
