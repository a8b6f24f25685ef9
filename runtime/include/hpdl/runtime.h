/* The interface between generated code and the runtime. It is valid C89 and C++11.
   A footprint is a string literal that says what code touches (docs/internals/footprints.md).
   The arguments after it are the values that it names, each a `long` or a pointer. */
#ifndef HPDL_RUNTIME_H
#define HPDL_RUNTIME_H

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Every function here does nothing, and a loop is one chunk, when there is one rank, inside another
   construct, and on a thread other than the first. */

/* Makes what replicated code is about to touch current on every rank, or applies a `decompose`. Afterwards
   data is open, unless the footprint could not be bounded: then it is closed. */
void hpdl_touch(const char *footprint, ...);

/* Code whose accesses nobody has declared may run after this. */
void hpdl_close(void);
/* The same, before the statement at this line, for which the fetches that follow will count. */
void hpdl_close_at(const char *file, int line);

/* The statement that follows touches nothing itself, and the functions that it calls declare their accesses.
 */
void hpdl_open(void);

/* A function with directives starts with `int f __attribute__((cleanup(hpdl_leave))) = hpdl_enter();`, so
   that a caller that had data closed gets it back closed. */
int hpdl_enter(void);
void hpdl_leave(const int *entered_open);

/* The cleanup of a local array that footprints name as `stack`. */
void hpdl_forget(const volatile void *array);

#define HPDL_MAX_COLLAPSE 3

typedef struct hpdl_loop {
  /* The current chunk: iteration numbers begin <= t < end of each collapsed loop, counted from 0. */
  long begin[HPDL_MAX_COLLAPSE], end[HPDL_MAX_COLLAPSE];
  /* Non-zero if the ranks share the work; zero if each of them runs all of it. Valid after the loop, too. */
  int shared;
  long state[HPDL_MAX_COLLAPSE + 2]; /* The runtime's own. */
} hpdl_loop;

/* Starts an `independent` loop or a `single`. `counts` has the iterations of each of `depth` collapsed loops;
   a `single` has depth 0. With a null footprint every rank runs everything, on closed data. */
void hpdl_loop_begin(hpdl_loop *loop, int depth, const long *counts, const char *footprint, ...);

/* Gives this rank its next chunk, which is never empty. The call that returns 0 has finished the construct.
   If the construct has to be undone, the last chunk is the whole of it, and `shared` becomes zero. */
int hpdl_loop_next(hpdl_loop *loop);

/* How many threads are to run the chunk. The next OpenMP region must be the one that does so. */
int hpdl_threads(void);

/* For the handler in HPDL_END_TRY. Returns non-zero if the exception is to be dropped, since hpdl_loop_next
   will undo the construct and start it again, serially. Otherwise it must go on. */
int hpdl_loop_stops_exception(const hpdl_loop *loop);

/* The cleanup of an hpdl_loop. If an exception is leaving a shared construct, it ends the job. */
void hpdl_loop_leave(hpdl_loop *loop);

/* Follows each test of a time loop's condition, whose result is `more`. The footprint writes the scalars that
   a step changes outside its shared loops. Returns non-zero if it has put them back as they were some steps
   ago: the loop must then go on. */
int hpdl_time_step(long id, int more, int optimised, const char *footprint, ...);
/* Comes before code in that loop which cannot be repeated. If it returns non-zero, the step must end here. */
int hpdl_time_cut(long id);
/* Whether this chunk is part of a batch, and what it writes through one pointer lies apart from all that it
   touches through another. */
int hpdl_time_lanes(void);

/* After a shared `single`: whether this rank ran it, and a way to hand its bytes to the others. */
int hpdl_ran_single(void);
void hpdl_share(void *bytes, long size);
/* These enclose the freeing of a container's buffer by every rank. `old` is the one that it had before the
   `single`, which rank 0 has freed already, or has moved to another container. */
void hpdl_replace_begin(const void *old);
void hpdl_replace_end(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
