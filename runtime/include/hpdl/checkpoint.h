/* What generated code calls for `checkpoint`. It is valid C89 and C++11. */
#ifndef HPDL_CHECKPOINT_H
#define HPDL_CHECKPOINT_H

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* A hash of the source. A file with the directive defines it, so the runtime knows of it at start-up. */
extern const char hpdl_checkpoint_source[];
#ifdef __cplusplus
#define HPDL_CHECKPOINT_SOURCE(hash)                                                                         \
  extern __attribute__((__weak__)) const char hpdl_checkpoint_source[] = hash;
#else
#define HPDL_CHECKPOINT_SOURCE(hash) __attribute__((__weak__)) const char hpdl_checkpoint_source[] = hash;
#endif

/* Around a time loop. The variable is zero if the loop is not to be saved. */
int hpdl_time_loop_begin(void);
void hpdl_time_loop_end(const int *active);
#define HPDL_TIME_LOOP(name)                                                                                 \
  const int name __attribute__((__cleanup__(hpdl_time_loop_end))) = hpdl_time_loop_begin()

/* At the top of each step. If the first says so, the second saves the state, or replaces it by a saved one.
 */
int hpdl_checkpoint_due(long every);
void hpdl_checkpoint(const char *description, ...);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
