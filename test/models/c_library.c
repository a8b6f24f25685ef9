// RUN: %calls %s %t
#define _GNU_SOURCE
#include <err.h>
#include <errno.h>
#include <error.h>
#include <fcntl.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "arrays.h"

static void spread(void) { spread_arrays(); }
// These bytes may hold pointers.
static char slots[ROWS][N];
static Hash checksum(void) {
  Hash hash = hash_arrays();
  for (int r = 0; r < ROWS; r++) {
    double *value;
    memcpy(&value, slots[r], sizeof value);
    if (value) hash = mix(hash, *value);
  }
  return hash;
}

static int by_value(const void *a, const void *b) { return *(const double *)a - *(const double *)b; }
static int by_weight(const void *a, const void *b) { return a == b ? 0 : e[0][*(const int *)a] - e[0][*(const int *)b]; }
static void copy_bytes(void *to, const void *from, size_t size) { memcpy(to, from, size); }
static double text_hash(const char *text) {
  double sum = 0;
  for (int c = 0; text[c]; c++) sum += (c + 1) * text[c];
  return sum;
}

#define VARIADIC(name, call)                                                                                         \
  static int name(void *target, const char *format, ...) {                                                           \
    va_list list;                                                                                                    \
    va_start(list, format);                                                                                          \
    int count = call;                                                                                                \
    va_end(list);                                                                                                    \
    return count;                                                                                                    \
  }
VARIADIC(my_vsprintf, vsprintf(target, format, list))
VARIADIC(my_vsnprintf, vsnprintf(target, N, format, list))
VARIADIC(my_vsscanf, vsscanf(target, format, list))
VARIADIC(my_vprintf, vprintf(format, list))
VARIADIC(my_vfprintf, vfprintf(target, format, list))
// UNTESTED: v{sprintf,snprintf,sscanf,printf,fprintf}: the functions above call them

struct Row { const double *first; };
static struct Row rows[ROWS] = {{e[0]}, {e[1]}, {e[2]}};
struct Named { char name[1]; };
static FILE *kept;
static void fail_late(void) {
#pragma hpdl independent schedule(static)
  for (int c = 0; c < N; c++) d[0][c] = c < N - 1 ? 0 : strtod("1e9999", NULL);
}

#ifdef CALLS
! peek((long)`D|E|U|O|K|L|S|T|X|P|W`)

// Numbers.
`nan|nanf|nanl`(T) != 0
`frexp|frexpf|frexpl|lgamma_r|lgammaf_r|lgammal_r`(40.5, K)
`remquo|remquof|remquol`(40.5, 3, K)
modf(2.5, D)
modff(2.5f, (float *)D)
modfl(2.5L, (long double *)K); K[2] &= 0xffff; K[3] = 0;
sincos(0.5, D, D + 50);
sincosf(0.5f, (float *)D, (float *)D + 50);
__builtin_`add|sub|mul|sadd|ssub|smul`_overflow(i, 7, K)
__builtin_`uadd|usub|umul`_overflow(i, 7, (unsigned *)K)
rand_r((unsigned *)K)
`erand48|nrand48|jrand48`((unsigned short *)K)
// UNTESTED: nans{,f,l} sincosl {s,u}{add,sub,mul}{l,ll}_overflow: they differ from others only in their types

// Strings.
`strlen|atoi|atol|atoll|atof`(T)
strnlen(T, 70)
`strcmp|strcasecmp|strcoll`(T, X) < 0
`strncmp|strncasecmp|memcmp|bcmp`(T, X, 80) == 0
`strspn|strcspn`(T + 9, `X + 20|"abc,"`)
wcslen(W)
wcscmp(W, L"25.5 42 ab") > 0
wcsncmp(W, L"25.5 42 ab", 10) == 0
`strchr|strrchr|strchrnul|index|rindex`(T, ',') - T
*`strchr|strrchr|strchrnul|index|rindex`(S, ',') = '!';
`strstr|strcasestr`(T, X + 87) == T
`strstr(T, "word")|strcasestr(T, "word")|strpbrk(T, X + 78)` - T
*`strstr|strcasestr|strpbrk`(S, "word") = '!';
if (!`strchr(T, '#')|strstr(T, "#")|memchr(T, '#', N)|strpbrk(T, "#")`) D[0] = E[0];
if (strchr(T, '#') == NULL) D[0] = E[0];
`memchr|memrchr`(T, ',', 80) - (void *)T
memchr(T, ',', SIZE_MAX) - (void *)T
`strtod|strtof|strtold`(T, NULL)
char *end; strtod(S, &end); *end = '!';
char *end; `strtol|strtoll|strtoul|strtoull|strtoimax|strtoumax`(T, &end, 10) + *end
*`strcpy|stpcpy`(S, T + 50) = '!';
S[4] = 0; strcat(S, T + 50);
strcat(S, "!");
strncat(S, T, 5);
strncpy(S, T + `0|70`, 40);
strcpy(((struct Named *)S)->name, "longer than declared");
strlen(((struct Named *)T)->name)
char *copy = `strdup(T)|strndup(T, 40)`; double sum = text_hash(copy); free(copy); sum
__builtin___`strcpy|strcat`_chk(S, T + 80, N);
__builtin___`strncpy|strncat`_chk(S, T, 5, N);
-loop ~ strtok(S, ",") - S
-loop ~ strtok(strcpy(s[1], "a b"), " "); @ strtok(NULL, ",") - S
~ char *rest; strtok_r(S, ",", &rest); *strtok_r(NULL, ";", &rest)
char line[N], *rest; strcpy(line, T); strtok_r(line, ",", &rest); *strtok_r(NULL, X + 78, &rest)
~ char *rest = S; strsep(&rest, ","); *rest
~ char *rest[2] = {0}; rest[i % 2] = S; strsep(&rest[i % 2], ",");
char line[N], *rest = line; strcpy(line, T); strsep(&rest, ","); *rest
// UNTESTED: char_memchr operator_delete: only Clang has them

// Memory.
*(double *)`memcpy|memmove`(D + 3, E, 50 * sizeof(double)) += 1;
memmove(D + 1, D, 60 * sizeof(double));
__builtin___`memcpy|memmove`_chk(D, E, 400, sizeof D);
memset(K + 2, 1, 200);
__builtin___memset_chk(K + 2, 1, 200, 300);
bzero(D, 400);
struct Row row; `memcpy|copy_bytes`(&row, &rows[j], sizeof row); row.first[0]
-single ~ double *own = malloc(8); *own = E[0]; `memcpy|copy_bytes`(slots[i], &own, sizeof own);
void *block; posix_memalign(&block, 64, N); strcpy(block, T); double sum = text_hash(block); free(block); sum
char *block = `realloc(strdup(T), 200)|reallocarray(strdup(T), 2, 100)`; double sum = text_hash(block); free(block); sum
qsort(D, N, sizeof(double), by_value);
qsort(K, N, sizeof(int), by_weight);
(double *)bsearch(O + 5, O, N, sizeof(double), by_value) - O
double key = 0.5e3; if (!bsearch(&key, O, N, sizeof(double), by_value)) D[0] = E[0];

// Formats.
sprintf(S, "%.20s %d", T, i)
sprintf(S, T + 50)
sprintf(S, "%.5ls", W)
sprintf(S, "%.20s", &T)
snprintf(S, `N|10|INT32_MAX`, "%s", T + 50)
snprintf(NULL, 0, "%s%n", T, K)
snprintf(NULL, 0, "%s%hhn", T, (signed char *)S)
__builtin___sprintf_chk(S, 0, N, "%.20s", T)
__builtin___snprintf_chk(S, 30, 0, N, "%s", T)
char *text; asprintf(&text, "%s", T); double sum = text_hash(text); free(text); sum
`my_vsprintf|my_vsnprintf`(S, "%.20s", T)
my_vsprintf(S, "four%n", K)
sscanf(T, "%lf %d %s", D, K, S)
sscanf(T, "%d %lf %40c", K, D + 1, S)
sscanf(T, "no %lf %d %s", D, K, S)
sscanf(T + 15, "%ls", W)
sscanf(T, "%*f %n%[0-9]", K, S)
my_vsscanf(T, "%lf %d %s", D, K, S)

// Streams.
`printf("%s", T)|printf(T)|puts(T)|fputs(T, stdout)|fwrite(T, 2, 40, stdout)|my_vprintf(0, "%s", T)`;
putchar(T[0]); putchar_unlocked(T[1]);
-loop -single errno = 0; fail_late(); printf("%m");
errno = EDOM; `perror(T)|warn("%s", T)|warnx("%s", T)`;
FILE *f = output(j); `fprintf(f, "%s", T)|fputs(T, f)|fputs_unlocked(T, f)|my_vfprintf(f, "%s", T)`; closed(f, j)
FILE *f = output(j); `fwrite|fwrite_unlocked`(E, sizeof(double), N, f); closed(f, j)
FILE *f = output(j); `fputc|putc|fputc_unlocked|putc_unlocked`(T[0], f); fflush(f); ferror(f) + closed(f, j)
FILE *f = output(j); `write(fileno(f), T, N)|pwrite(fileno(f), T, N, 2)|dprintf(fileno(f), "%s", T)`; closed(f, j)
FILE *f = output(j); `setvbuf(f, NULL, _IONBF, 0)|setbuf(f, NULL)`; fputs(T, f); closed(f, j)
FILE *f = `fopen|fopen64`(P, "w"); fputs("opened", f); closed(f, j)
FILE *f = tmpfile(); fputs(T, f); rewind(f); fgets(S, 20, f); fclose(f);
FILE *f = input(j); `fread|fread_unlocked`(S, 2, 40, f); fclose(f);
FILE *f = input(j); `fgets(S, N, f)|fscanf(f, "%d %lf %s %d", K, D, S, K + 1)|pread(fileno(f), S, N, 3)`; fclose(f);
FILE *f = input(j); while (fgets(S, N, f)) K[0]++; fclose(f); D[0] = E[0];
FILE *f = input(j); char *line = NULL; size_t size = 0; getline(&line, &size, f); strcpy(S, line); free(line); fclose(f);
FILE *f = input(j); `fseek|fseeko`(f, 3, SEEK_SET); ungetc(T[0], f); K[0] = fgetc(f) + feof(f); clearerr(f); fclose(f);
FILE *f = input(j); K[0] = `getc|getc_unlocked|ftell|ftello`(f); fclose(f);
-loop ~ kept = fmemopen(t[2], N, "r"); @ fgets(S, 40, kept); fclose(kept);
// UNTESTED: __{printf,fprintf,dprintf}_chk: only _FORTIFY_SOURCE declares them
// UNTESTED: err errx __assert_fail: they end the program
// UNTESTED: error: it prints the program's path
// UNTESTED: scanf: test/io has standard input

// Files and processes.
fclose(input(j)); int fd = open(P, O_RDONLY); read(fd, S, N); close(fd);
fclose(input(j)); close(creat(P, 0644)); file_hash(j)
fclose(input(j)); `remove(P)|unlink(P)|truncate(P, 5)|access(P, R_OK)|chmod(P, 0644)` + file_hash(j)
fclose(input(j)); char other[] = {'g', '0' + j, 0}; int failed = `rename|link|symlink`(P, other); failed + remove(other)
OWN_NAME; remove(name); int failed = mkdir(P, 0755); failed + 2 * rmdir(P)
fclose(input(j)); struct stat status; `stat|lstat`(P, &status) ? -1 : status.st_size
`stat|lstat`("/dev/null", (struct stat *)D)
stat("missing", (struct stat *)D)
fstat(-1, (struct stat *)D)
char command[] = {'e', 'x', 'i', 't', ' ', T[0], 0}; system(command)
char command[] = {'e', 'x', 'i', 't', ' ', T[0], 0}; pclose(popen(command, "r"))
-loop ~ setenv(P, T, 1); text_hash(getenv("f2"))
setenv("f0", "a", 1), setenv("f1", "b", 1), setenv("f2", "c", 1); @ getenv(P) ? 1 : 0
-loop ~ setenv("f2", "c", 1); @ unsetenv(P); getenv("f2") ? 1 : 0
-loop ~ OWN_NAME; remove(name); mkdir(name, 0755); int failed = chdir(P); if (!failed) chdir(".."); rmdir(name); failed
-loop ~ setlocale(LC_ALL, P) ? 1 : 0
// UNTESTED: umask fesetround omp_set_num_threads: they take numbers

// Time.
struct timeval now; gettimeofday(&now, (struct timezone *)K + 1);
nanosleep((struct timespec *)L, (struct timespec *)D)
struct tm date; `gmtime_r|localtime_r`((time_t *)L, &date); date.tm_year
~ time_t when = 1 << 30; gmtime_r(&when, (struct tm *)D); D[6] = 0;
struct tm date = {.tm_year = 70 + L[0], .tm_mday = 1}; `mktime|timegm`(&date)
~ struct tm *date = (struct tm *)K; timegm(date); date->tm_zone = NULL, K[9] = 0;
strftime(S, N, "%H:%M:%S", (struct tm *)L)
struct tm date = {0}; strftime(S, N, T + 50, &date)
// UNTESTED: time clock_gettime timespec_get getrusage: what they write differs from run to run
#endif
