/* --hpdl-openmp puts this before every source. It tells the runtime that the program is its OpenMP program on
   one thread, and whether the file has loops that a rank may run on more. */
#if !defined(HPDL_OPENMP_H) && !defined(__ASSEMBLER__)
#define HPDL_OPENMP_H
#pragma GCC system_header

#ifdef __cplusplus
extern "C" {
#endif
__attribute__((__visibility__("default"))) void hpdl_lower_openmp(int threads);
/* A team is 0 if there is none, 1 if the program has asked for one thread, and 2 if it might have more. */
__attribute__((__visibility__("default"))) int hpdl_default_team(void);
/* These stand around a region. The second takes what the first has returned. */
__attribute__((__visibility__("default"))) int hpdl_begin_team(int team, int is_parallel);
__attribute__((__visibility__("default"))) void hpdl_end_team(int outer);
__attribute__((__visibility__("default"))) int hpdl_in_team(void);
#ifdef __cplusplus
}
#endif

__attribute__((__constructor__(101))) static void hpdl_openmp_start(void) { hpdl_lower_openmp(HPDL_THREADS); }

#endif
