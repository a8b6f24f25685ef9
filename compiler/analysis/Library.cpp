#include "analysis/Library.h"

#include <string>

namespace hpdl {
namespace {

using F = LibraryFunction;

constexpr LibraryFunction libraryFunctions[] = {
    {"acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 expm1 fabs "
     "fdim "
     "floor fma fmax fmin fmod hypot ilogb j0 j1 jn ldexp lgamma llrint llround log log10 log1p log2 logb "
     "lrint "
     "lround nan nearbyint nextafter pow remainder rint round scalbn sin sinh sqrt tan tanh tgamma trunc y0 "
     "y1 yn "
     "cabs cacos cacosh carg casin casinh catan catanh ccos ccosh cexp cimag clog conj cpow cproj creal csin "
     "csinh "
     "csqrt ctan ctanh abs labs llabs div ldiv lldiv isnan isinf isfinite isnormal signbit fpclassify "
     "isinf_sign "
     "inf huge_val complex isalnum isalpha isblank iscntrl isdigit isgraph islower isprint ispunct isspace "
     "isupper "
     "isxdigit tolower toupper __ctype_b_loc __ctype_tolower_loc __ctype_toupper_loc __errno_location "
     "strerror "
     "clock difftime getpid sleep usleep prefetch assume unreachable object_size dynamic_object_size "
     "constant_p "
     "omp_get_wtime omp_get_thread_num omp_get_num_threads omp_get_max_threads",
     "."},
    {"assume_aligned expect launder", ".", F::First},
    {"frexp modf remquo sincos time clock_gettime gettimeofday timespec_get add_overflow sub_overflow "
     "mul_overflow",
     "set"},
    {"rand_r erand48 nrand48 jrand48", "all"},
    {"nanosleep", "get set"},
    {"malloc calloc aligned_alloc alloca fftw_malloc fftw_alloc_real fftw_alloc_complex", ".", F::Allocates},
    {"strdup strndup", "s", F::Allocates},
    {"realloc", "free", F::Allocates},
    {"free fftw_free fftw_destroy_plan", "free"},
    {"memcpy memmove", "w2 r2", F::First},
    {"memset", "w2", F::First},
    {"memcmp", "r2"},
    {"strlen strnlen strcmp strncmp strcasecmp strncasecmp strchr strrchr strstr strspn strcspn atoi atol "
     "atoll "
     "atof getenv",
     "s"},
    {"strtod strtof strtold strtol strtoll strtoul strtoull", "s set"},
    {"strcpy strcat strncat sprintf __sprintf_chk", "S s", F::First},
    {"strncpy", "w2 s", F::First},
    {"snprintf __snprintf_chk", "W1 s"},
    {"sscanf", "s s S"},
    {"qsort", "W1x2 . . call"},
    {"printf puts putchar perror remove rename unlink mkdir rmdir access system", "s", F::External},
    {"abort _Exit _exit trap __assert_fail", ".", F::External},
    {"exit quick_exit", ".", F::External | F::Exits},
    {"stat lstat", "s set", F::External},
    {"fopen tmpfile popen", "s", F::External | F::Allocates},
    {"open __printf_chk", "s", F::External},
    {"write pwrite", ". r2", F::External},
    {"read pread", ". W2", F::External},
    {"close lseek fsync", ".", F::External},
    {"fclose pclose", "close", F::External},
    {"fprintf __fprintf_chk fflush ferror", "out s", F::External},
    {"fputs fputc putc", "s out", F::External},
    {"fwrite", "r1x2 . . out", F::External},
    {"fread", "W1x2 . . in", F::External},
    {"fgets", "W1 . in", F::External | F::First},
    {"fscanf", "in s S", F::External},
    {"fgetc getc ungetc fseek fseeko ftell ftello rewind feof clearerr", "in", F::External},
    {"scanf", "s S", F::External | F::HiddenState},
    {"getchar", ".", F::External | F::HiddenState},
    {"rand srand random srandom drand48 lrand48 mrand48 srand48", ".", F::HiddenState},
    {"strtok", "S s", F::HiddenState | F::Global},
    {"setenv unsetenv putenv chdir umask setlocale fesetround omp_set_num_threads", "s", F::Global},
};

constexpr struct {
  std::string_view names, iterators;
} algorithms[] = {
    {"accumulate reduce all_of any_of none_of count count_if find find_if find_if_not min_element "
     "max_element "
     "minmax_element lower_bound upper_bound equal_range binary_search is_sorted adjacent_find",
     "re"},
    {"inner_product transform_reduce equal", "reR"},
    {"fill iota generate for_each sort stable_sort reverse shuffle replace replace_if remove remove_if "
     "unique "
     "partition stable_partition make_heap push_heap pop_heap sort_heap next_permutation prev_permutation",
     "we"},
    {"rotate nth_element partial_sort inplace_merge", "w.e"},
    {"copy copy_if move reverse_copy partial_sum inclusive_scan exclusive_scan adjacent_difference transform "
     "remove_copy remove_copy_if replace_copy replace_copy_if unique_copy",
     "reW"},
    {"transform", "reRW"},
    {"swap_ranges", "weW"},
    {"rotate_copy", "r.eW"},
    {"fill_n generate_n for_each_n", "w"},
    {"copy_n", "rW"},
};

bool listed(std::string_view names, std::string_view name) {
  for (std::size_t at = names.find(name); at != std::string_view::npos; at = names.find(name, at + 1))
    if ((at == 0 || names[at - 1] == ' ') &&
        (at + name.size() == names.size() || names[at + name.size()] == ' '))
      return true;
  return false;
}

const LibraryFunction *findExactly(std::string_view name) {
  for (const LibraryFunction &function : libraryFunctions)
    if (!name.empty() && listed(function.names, name)) return &function;
  return nullptr;
}

} // namespace

const LibraryFunction *findLibraryFunction(std::string_view name) {
  if (name.starts_with("__builtin_")) name.remove_prefix(10);
  if (name.starts_with("fftwf_") || name.starts_with("fftwl_"))
    return findExactly("fftw" + std::string(name.substr(5)));
  if (const LibraryFunction *function = findExactly(name)) return function;
  // The float and long double versions of <math.h>.
  if (!name.ends_with('f') && !name.ends_with('l')) return nullptr;
  const LibraryFunction *function = findExactly(name.substr(0, name.size() - 1));
  return function && !function->flags && (function->arguments == "." || function->arguments == "set")
             ? function
             : nullptr;
}

std::string_view findAlgorithm(std::string_view name, std::size_t iterators) {
  for (const auto &algorithm : algorithms)
    if (!name.empty() && algorithm.iterators.size() == iterators && listed(algorithm.names, name))
      return algorithm.iterators;
  return {};
}

std::size_t inputsOfAlgorithm(std::string_view name) {
  if (name.empty()) return 0;
  if (listed("search search_n mismatch equal lexicographical_compare includes find_end find_first_of "
             "is_permutation "
             "is_sorted_until is_partitioned partition_point is_heap merge set_union set_intersection "
             "set_difference "
             "set_symmetric_difference",
             name))
    return 4;
  return listed("copy_backward partial_sort_copy partition_copy sample", name) ? 2 : 0;
}

bool onlyLooks(std::string_view member) {
  return listed("begin end rbegin rend front back data at find lower_bound upper_bound equal_range top",
                member);
}

bool changesFormat(std::string_view name) {
  return listed(
      "setprecision setfill setbase setiosflags resetiosflags fixed scientific hexfloat defaultfloat hex "
      "oct dec left right internal boolalpha noboolalpha showpos noshowpos showpoint noshowpoint showbase "
      "noshowbase uppercase nouppercase precision setf unsetf flags fill imbue",
      name);
}

} // namespace hpdl
