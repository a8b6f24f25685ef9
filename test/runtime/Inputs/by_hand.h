#include <hpdl/runtime.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TEXT_OF(x) #x
#define TEXT(x) TEXT_OF(x)
#define HERE " " TEXT(__LINE__) " " __FILE__ "\n"

/* Runs the next statement for i = 0 .. count - 1. `names` declares the arguments, and `lines` may use `i`. */
#define INDEPENDENT(count, names, lines, ...)                                                                \
  for (hpdl_loop loop __attribute__((cleanup(hpdl_loop_leave))),                                             \
       *once = (counts[0] = (count),                                                                         \
                hpdl_loop_begin(&loop, 1, counts, "independent" HERE names "index i from 0 step 1\n" lines,  \
                                __VA_ARGS__),                                                                \
                &loop);                                                                                      \
       hpdl_loop_next(once);)                                                                                \
    for (long i = loop.begin[0]; i < loop.end[0]; i++)

static long counts[1];

static inline unsigned long checksum(const long *values, long count) {
  unsigned long sum = 0;
  for (long k = 0; k < count; k++) sum = 31 * sum + (unsigned long)values[k];
  return sum;
}
