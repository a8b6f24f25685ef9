/* What the code for `local` calls. It is valid C89 and C++11. */
#ifndef HPDL_LOCAL_H
#define HPDL_LOCAL_H

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Both are collective. The first returns 0 if there is nothing to end: with one rank, and inside a construct.
 */
int hpdl_local_begin(const char *file, int line);
void hpdl_local_end(const int *began);

#define HPDL_LOCAL(name, line)                                                                               \
  HPDL_UNUSED const int name __attribute__((__cleanup__(hpdl_local_end))) = hpdl_local_begin(__FILE__, line)

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
