#include "models/CLibrary.h"

#include "basic/Types.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

using namespace clang;

namespace hpdlc {

namespace {

using enum CFunction::Flag;

constexpr Use untouched{Use::Untouched}, readsString{Use::ReadsString}, writesString{Use::WritesString},
    readsElement{Use::ReadsElement}, writesElement{Use::WritesElement}, updatesArray{Use::UpdatesArray},
    printsToFile{Use::PrintsToFile}, movesInFile{Use::MovesInFile}, closes{Use::Closes}, frees{Use::Frees},
    comparesElements{Use::ComparesElements};
constexpr Use readsBytes(int size, int count = -1) { return {Use::ReadsBytes, size, count}; }
constexpr Use writesBytes(int size, int count = -1) { return {Use::WritesBytes, size, count}; }
constexpr Use mayWriteBytes(int size, int count = -1) { return {Use::MayWriteBytes, size, count}; }
constexpr Use updatesBytes(int size, int count = -1) { return {Use::UpdatesBytes, size, count}; }

std::vector<CFunction> table() {
  return {
      {"abs labs llabs", {untouched}, ReturnsMagnitude},
      {"acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 expm1"
       " fabs fdim floor fma fmax fmin fmod hypot ilogb j0 j1 jn ldexp lgamma llrint llround log log10 "
       "log1p log2 logb lrint lround nan nearbyint nextafter pow remainder rint round scalbn sin sinh "
       "sqrt tan tanh tgamma trunc y0 y1 yn cabs cacos cacosh carg casin casinh catan catanh ccos ccosh "
       "cexp cimag clog conj cpow cproj creal csin csinh csqrt ctan ctanh div ldiv lldiv isnan isinf "
       "isfinite isnormal signbit fpclassify isinf_sign inf huge_val complex isalnum isalpha isblank "
       "iscntrl isdigit isgraph islower isprint ispunct isspace isupper isxdigit tolower toupper "
       "__ctype_b_loc __ctype_tolower_loc __ctype_toupper_loc __errno_location strerror clock difftime "
       "getpid sleep usleep prefetch assume unreachable object_size dynamic_object_size constant_p "
       "omp_get_wtime omp_get_thread_num omp_get_num_threads omp_get_max_threads",
       {untouched}},
      {"assume_aligned expect launder", {untouched}, ReturnsFirst},
      {"frexp modf remquo sincos time clock_gettime gettimeofday timespec_get add_overflow sub_overflow "
       "mul_overflow",
       {writesElement}},
      {"rand_r erand48 nrand48 jrand48", {updatesArray}},
      {"nanosleep", {readsElement, writesElement}},
      {"malloc calloc aligned_alloc alloca fftw_malloc fftw_alloc_real fftw_alloc_complex",
       {untouched},
       Allocates},
      {"strdup strndup", {readsString}, Allocates},
      {"realloc", {frees}, Allocates},
      {"free fftw_free fftw_destroy_plan", {frees}},
      {"memcpy memmove", {writesBytes(2), readsBytes(2)}, ReturnsFirst},
      {"memset", {writesBytes(2)}, ReturnsFirst | Clears},
      {"memcmp", {readsBytes(2)}},
      {"getenv", {readsString}, ReturnsOwnString},
      {"strlen strnlen strcmp strncmp strcasecmp strncasecmp strchr strrchr strstr strspn strcspn atoi "
       "atol atoll atof",
       {readsString}},
      {"strtod strtof strtold strtol strtoll strtoul strtoull", {readsString, writesElement}},
      {"strcpy strcat strncat sprintf __sprintf_chk", {writesString, readsString}, ReturnsFirst},
      {"strncpy", {writesBytes(2), readsString}, ReturnsFirst},
      {"snprintf __snprintf_chk", {mayWriteBytes(1), readsString}},
      {"sscanf", {readsString, readsString, writesString}},
      {"qsort", {updatesBytes(1, 2), untouched, untouched, comparesElements}},
      {"printf puts putchar perror remove rename unlink mkdir rmdir access system", {readsString}, External},
      {"abort _Exit _exit trap __assert_fail", {untouched}, External},
      {"exit quick_exit", {untouched}, External | Exits},
      {"stat lstat", {readsString, writesElement}, External},
      {"fopen tmpfile popen", {readsString}, External | Allocates},
      {"open __printf_chk", {readsString}, External},
      {"write pwrite", {untouched, readsBytes(2)}, External},
      {"read pread", {untouched, mayWriteBytes(2)}, External},
      {"close lseek fsync", {untouched}, External},
      {"fclose pclose", {closes}, External},
      {"fprintf __fprintf_chk fflush ferror", {printsToFile, readsString}, External},
      {"fputs fputc putc", {readsString, printsToFile}, External},
      {"fwrite", {readsBytes(1, 2), untouched, untouched, printsToFile}, External},
      {"fread", {mayWriteBytes(1, 2), untouched, untouched, movesInFile}, External},
      {"fgets", {mayWriteBytes(1), untouched, movesInFile}, External | ReturnsFirst},
      {"fscanf", {movesInFile, readsString, writesString}, External},
      {"fgetc getc ungetc fseek fseeko ftell ftello rewind feof clearerr", {movesInFile}, External},
      {"scanf", {readsString, writesString}, External | HiddenState},
      {"getchar", {untouched}, External | HiddenState},
      {"rand srand random srandom drand48 lrand48 mrand48 srand48", {untouched}, HiddenState},
      {"strtok", {writesString, readsString}, HiddenState | Global},
      {"setenv unsetenv putenv chdir umask setlocale fesetround omp_set_num_threads", {readsString}, Global},
  };
}

const CFunction *findExactly(StringRef name) {
  static const std::vector<CFunction> functions = table();
  static const llvm::StringMap<const CFunction *> byName = [] {
    llvm::StringMap<const CFunction *> index;
    for (const CFunction &function : functions)
      for (const StringRef name : llvm::split(function.names, ' ')) index[name] = &function;
    return index;
  }();
  return byName.lookup(name);
}

} // namespace

bool isCFunction(const FunctionDecl &function) {
  return !isa<CXXMethodDecl>(function) && (function.isExternC() || function.getBuiltinID() ||
                                           !function.getASTContext().getLangOpts().CPlusPlus);
}

const CFunction *findCFunction(const FunctionDecl &function) {
  if (!isCFunction(function) || !isSystem(&function)) return nullptr;
  StringRef name = nameOf(&function);
  name.consume_front("__builtin_");
  if (name.starts_with("fftwf_") || name.starts_with("fftwl_"))
    return findExactly("fftw" + name.drop_front(5).str());
  if (const CFunction *exact = findExactly(name)) return exact;
  // The float and long double versions of <math.h>.
  const CFunction *general =
      name.ends_with('f') || name.ends_with('l') ? findExactly(name.drop_back()) : nullptr;
  const bool numeric =
      general && !(general->flags & ~ReturnsMagnitude) && general->uses.size() == 1 &&
      (general->uses[0].kind == Use::Untouched || general->uses[0].kind == Use::WritesElement);
  return numeric ? general : nullptr;
}

} // namespace hpdlc
