// The real size of the team, as a library's function that touches no data.
#pragma GCC system_header
extern int team_size(void) __asm__("omp_get_num_threads") __attribute__((const));
