/* What generated code calls for `checkpoint`. It is valid C89 and C++11. */
#ifndef HPDL_CHECKPOINT_H
#define HPDL_CHECKPOINT_H

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* A hash of the source. A file with the directive defines it, so the runtime knows of it at start-up. */
extern const char hpdl_checkpoint_source[];
/* If the program has several sources: a line for each, with its hash and its name. The hash `?` stands for
   code whose source the link has not seen. */
extern const char hpdl_checkpoint_units[];
/* NOLINTBEGIN(bugprone-macro-parentheses): an array is not initialised from a string in parentheses. */
#ifdef __cplusplus
#define HPDL_CHECKPOINT_TEXT(name, text) extern __attribute__((__weak__)) const char name[] = text;
#else
#define HPDL_CHECKPOINT_TEXT(name, text) __attribute__((__weak__)) const char name[] = text;
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

/* A floating-point variable as a word. In a template, the name may have any type in another instantiation. */
long hpdl_bits(double value);
#ifdef __cplusplus
extern "C++" {
template <class T> long hpdl_bits_of(const T &) { return 0; }
inline long hpdl_bits_of(float value) { return hpdl_bits(static_cast<double>(value)); }
inline long hpdl_bits_of(double value) { return hpdl_bits(value); }
inline long hpdl_bits_of(long double value) { return hpdl_bits(static_cast<double>(value)); }
}
#define HPDL_BITS(variable) hpdl_bits_of(variable)
#else
#define HPDL_BITS(variable) hpdl_bits((double)(variable))
#endif

/* Stands for the value of `every` where there is no such clause. */
#define HPDL_ANY_STEP (-0x7fffffffL)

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
