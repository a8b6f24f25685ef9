/* What the wrappers of remote functions, and the loops around them, call. It is valid C89 and C++11. */
#ifndef HPDL_REMOTE_H
#define HPDL_REMOTE_H

#include "proxy.h"
#include "runtime.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* As hpdl_proxy_add. */
int hpdl_remote_add(void (*serve)(void **), const char *name, const char *file, int line, int result_kind,
                    long result_size);

/* The compiler has seen all that the function uses, and the calls below list it.
   `types` has a word for the result and one for each parameter: `i`, `u`, `b` or `f` with a size in bytes,
   `s` for a string, `v` for void, and `?` for anything else. `set_by_program` names a global that `main` may
   have changed, or is empty. */
void hpdl_remote_describe(int function, const char *symbol, const char *types, const char *set_by_program,
                          int uses_streams);
void hpdl_remote_global(int function, const volatile void *address, long size);
void hpdl_remote_environment(int function, const char *name);
/* If `stays_for` is not empty, it names a function of a library whose state a worker may lack. With
   `sets_up`, a call sets up a library that the rest of the program uses too. */
void hpdl_remote_libraries(int function, const char *stays_for, int sets_up);
/* In place of those: why no worker can make its calls, as words that follow its name. */
void hpdl_remote_unfit(int function, const char *reason);

/* Returns the address of the result, which lasts until the next call; or null if the caller is to make an
   ordinary call. */
void *hpdl_remote_call(int function, const hpdl_part *parts);

/* Whether the program's remote calls go to a farm. */
int hpdl_farm_is_on(void);

/* If this returns non-zero, it has stood in for hpdl_loop_begin. */
int hpdl_farm_loop(hpdl_loop *loop, int depth, const long *counts);
/* No iteration of that loop looks at what an earlier one has left in this buffer. Returns 1. */
int hpdl_farm_temporary(const volatile void *buffer);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#define HPDL_FARM_CLEAR(variable)                                                                            \
  (hpdl_farm_is_on() ? (void)__builtin_memset((void *)&(variable), 0, sizeof(variable)) : (void)0)

static __inline__ __attribute__((__unused__)) void *hpdl_farm_malloc(__SIZE_TYPE__ size) {
  return hpdl_farm_is_on() ? __builtin_calloc(1, size) : __builtin_malloc(size);
}

#if __GNUC__ >= 11
#define HPDL_CLEAR_PADDING(address) __builtin_clear_padding(address)
#else
#define HPDL_CLEAR_PADDING(address) (void)0
#endif
#endif
