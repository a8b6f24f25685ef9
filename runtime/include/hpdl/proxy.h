/* What the wrappers of proxied functions call. It is valid C89 and C++11. */
#ifndef HPDL_PROXY_H
#define HPDL_PROXY_H

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The first four say how a parameter or a result travels. The next two are sections of a buffer. */
enum { HPDL_BY_VALUE, HPDL_STRING, HPDL_BUFFER, HPDL_HANDLE, HPDL_READS, HPDL_WRITES, HPDL_LAST_PART };

/* The bytes of a parameter itself, or of a section that it leads to. All parameters come before any section.
 */
typedef struct hpdl_part {
  int hpdl_kind, hpdl_parameter;
  const volatile void *hpdl_begin, *hpdl_end;
} hpdl_part;

#define HPDL_PART(kind, parameter, first, last)                                                              \
  {kind, parameter, HPDL_ADDRESS(first), HPDL_POINTER(&(last) + 1)}
#define HPDL_NO_MORE_PARTS {HPDL_LAST_PART, 0, HPDL_NULL, HPDL_NULL}
#define HPDL_AT_START __attribute__((__constructor__(101)))
#define HPDL_BYTES(pointer) ((const char *)(pointer))
#define HPDL_LENGTH(array) (sizeof(array) / sizeof *(array))

/* `serve` gets the address of each argument, and then that of the result. Every rank adds the same functions
   in the same order. */
int hpdl_proxy_add(void (*serve)(void **), const char *name, const char *file, int line, int result_kind,
                   long result_size);

/* Whether this process is the one that makes the calls: it is alone, or inside a proxied function. */
int hpdl_proxy_is_direct(void);

/* Returns the address of the result, which lasts until the next call. */
void *hpdl_proxy_call(int function, const hpdl_part *parts);

/* If the ranks are sharing the loop whose footprint has this number, the iteration has made its last call. */
void hpdl_proxy_done(long loop);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
