/* Under --hpdl-check, generated code reaches the runtime through the checker. It is valid C89 and C++11. */
#ifndef HPDL_CHECK_H
#define HPDL_CHECK_H
#pragma GCC system_header

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Returns non-zero if every rank is to run the whole construct. */
int hpdl_check_begin(hpdl_loop *loop, int depth, const long *counts, const char *footprint, ...);
int hpdl_check_next(hpdl_loop *loop);
void hpdl_check_leave(hpdl_loop *loop);
/* These two follow the lives of local arrays. */
void hpdl_check_touch(const char *footprint, ...);
void hpdl_check_forget(const volatile void *array);
/* A proxied function is about to be called. */
void hpdl_check_proxy(void);

#ifdef HPDL_CHECK
#define hpdl_proxy_is_direct() (hpdl_check_proxy(), hpdl_proxy_is_direct())
#define hpdl_loop_begin(loop, depth, counts, ...)                                                            \
  (hpdl_check_begin(loop, depth, counts, __VA_ARGS__) ? hpdl_loop_begin(loop, depth, counts, HPDL_NULL)      \
                                                      : hpdl_loop_begin(loop, depth, counts, __VA_ARGS__))
#define hpdl_touch(...) (hpdl_check_touch(__VA_ARGS__), hpdl_touch(__VA_ARGS__))
#define hpdl_loop_next hpdl_check_next
#define hpdl_loop_leave hpdl_check_leave
#define hpdl_forget hpdl_check_forget
#endif

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
