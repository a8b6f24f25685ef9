/* What two programs call for a function that one of them declares and the other serves. It is valid C89 and
   C++11.

   A shape says where an object holds memory that travels with it. It is a list of:
     vOFFSET,SIZE(SHAPE)  a std::vector whose elements have that size and shape
     sOFFSET              a std::string
     zOFFSET              a pointer to a C string
   Traits are words between spaces. compiler/sites/CouplingTraits.h lists them. */
#ifndef HPDL_COUPLED_H
#define HPDL_COUPLED_H

#include "proxy.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Returns the function's number. `serve` is as for hpdl_proxy_add, and null in the caller. The two programs
   must give the same `signature`; `text` is the declaration, for messages. */
int hpdl_coupled_add(void (*serve)(void **), const char *name, const char *file, int line,
                     const char *signature, const char *text, const char *traits);
/* `state` has a word for each thing that another program could have too:
     NAME=KEY    a variable, which this program does not change
     !NAME=KEY   one that it changes
     ?NAME=KEY   one in code that hpdlc has not seen
     @NAME       a function of a known library that it names, or a variable of one that it changes */
void hpdl_coupled_program(const char *traits, const char *state);
/* The `main` of a served program. */
int hpdl_coupled_serve(void);
/* The last of its `destructor` functions. */
void hpdl_coupled_finalised(void);

/* A call consists of these, in this order. */
void hpdl_coupled_begin(int function);
/* The bytes of each parameter. */
void hpdl_coupled_argument(const char *name, const volatile void *address, long size, const char *shape);
/* Before the bounds of a section read these bytes. */
void hpdl_coupled_fetch(const volatile void *address, long size);
/* Objects of `size` bytes that the pointer at `pointer` leads to. That pointer lies in an argument, or in an
   earlier section. The outermost index moves by `stride` bytes. `name` is the same literal for all rows. */
void hpdl_coupled_section(const char *name, int kind, const volatile void *pointer,
                          const volatile void *begin, const volatile void *end, long stride, long size,
                          const char *shape);
/* Returns the address of the result, which lasts until this thread's next call. */
void *hpdl_coupled_call(long result_size, const char *result_shape);

#pragma GCC visibility pop
#ifdef __cplusplus
}

namespace hpdl {

/* Makes a result in the place that the runtime has given, without <new>. */
template <class T> struct Result {
  static void *operator new(decltype(sizeof 0), void *place) { return place; }
  static void operator delete(void *, void *) {}
  T hpdl_value;
};

template <class T> T &&moved(T &object) { return static_cast<T &&>(object); }

} // namespace hpdl
#endif

/* In place of `serve`. The driver looks for it, and finds out whether the link defines the symbol after all.
 */
#define HPDL_SERVED_ELSEWHERE(symbol) HPDL_NULL
#define HPDL_AT_END __attribute__((__destructor__(101)))
#endif
