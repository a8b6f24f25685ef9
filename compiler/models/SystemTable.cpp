// The C library, from ISO C and POSIX. A function that keeps a pointer, or has state that ranks cannot share,
// has no row, and so is unseen.
#include "models/CFunction.h"

namespace hpdlc {

std::vector<CFunction> systemFunctions() {
  using namespace uses;
  return {
      // Numbers.
      {"{acos,acosh,asin,asinh,atan,atan2,atanh,cbrt,ceil}{,f,l,f128,q} "
       "{copysign,cos,cosh,erf,erfc,exp,exp10,exp2,expm1}{,f,l,f128,q} "
       "{fabs,fdim,floor,fma,fmax,fmin,fmod,hypot,ilogb}{,f,l,f128,q} "
       "{j0,j1,jn,ldexp,llrint,llround,log,log10,log1p}{,f,l,f128,q} "
       "{log2,logb,lrint,lround,nearbyint,nextafter,nexttoward,pow,powi}{,f,l,f128,q} "
       "{remainder,rint,round,roundeven,scalbln,scalbn,sin,sinh,sqrt}{,f,l,f128,q} "
       "{tan,tanh,tgamma,trunc,y0,y1,yn,cabs,cacos}{,f,l,f128,q} "
       "{cacosh,carg,casin,casinh,catan,catanh,ccos,ccosh,cexp}{,f,l,f128,q} "
       "{cimag,clog,conj,cpow,cproj,creal,csin,csinh,csqrt}{,f,l,f128,q} "
       "{ctan,ctanh,isnan,isinf,finite,signbit,inf,huge_val}{,f,l,f128,q}",
       {untouched}},
      {"div ldiv lldiv imaxdiv "
       "is{finite,normal,greater,greaterequal,less,lessequal,lessgreater,unordered} isinf_sign "
       "fpclassify __{fpclassify,isnan,isinf,signbit,finite}{,f,l} complex ffs{,l,ll} "
       "{hton,ntoh}{s,l} difftime",
       {untouched}},
      {"abs labs llabs imaxabs", {untouched}, 0, returnsMagnitude},
      {"nan{,f,l} nans{,f,l}", {readsString}},
      {"lgamma{,f,l} gamma", {untouched}, SetsSignOfGamma},
      {"{frexp,modf,remquo,sincos}{,f,l} lgamma{,f,l}_r {add,sub,mul}_overflow "
       "{s,u}{add,sub,mul}{,l,ll}_overflow",
       {writesElement}},
      {"rand_r", {mayWriteElement}},
      {"erand48 nrand48 jrand48", {updatesArray}},
      {"rand random drand48 lrand48 mrand48", {untouched}, HiddenState},
      {"srand srandom srand48", {untouched}, HiddenState | Restarts},
      {"fegetround", {untouched}},
      // Characters and strings.
      {"is{,w}{alnum,alpha,blank,cntrl,digit,graph,lower,print,punct,space,upper,xdigit} isascii "
       "to{,w}{lower,upper}",
       {untouched}},
      {"__ctype_{b,tolower,toupper}_loc strerror", {untouched}, 0, returnsPrivate},
      {"getenv", {readsString}, 0, returnsPrivate},
      {"str{len,nlen,cmp,ncmp,casecmp,ncasecmp,coll,spn,cspn} wcs{len,cmp,ncmp} ato{i,l,ll,f}",
       {readsString}},
      {"str{chr,rchr,chrnul,str,casestr,pbrk} index rindex", {readsString}, 0, returnsInto(0)},
      {"strto{d,f,ld,l,ll,ul,ull,imax,umax}", {readsString, endPointer, untouched}},
      {"strcpy __strcpy_chk", {writesString, readsString}, 0, returnsArgument(0)},
      {"str{cat,ncat} __str{cat,ncat}_chk", {updatesString, readsString}, 0, returnsArgument(0)},
      {"stpcpy", {writesString, readsString}, 0, returnsInto(0)},
      {"strncpy __strncpy_chk", {writesBytes(2), readsString}, 0, returnsArgument(0)},
      {"strdup strndup", {readsString}, 0, returnsNew},
      {"strtok", {updatesString, readsString}, HiddenState | Restarts | Global | Closed, returnsInto(0)},
      {"strtok_r", {own, readsString, own}, 0, returnsPrivate},
      {"strsep", {own, readsString}, 0, returnsPrivate},
      // Memory.
      {"mem{cpy,move} __mem{cpy,move}_chk", {writesBytes(2), readsBytes(2)}, Copies, returnsArgument(0)},
      {"memset __memset_chk", {writesBytes(2)}, Clears, returnsArgument(0)},
      {"bzero", {writesBytes(1)}, Clears},
      {"memcmp bcmp", {readsBytes(2)}},
      {"memchr memrchr char_memchr", {mayReadBytes(2)}, 0, returnsInto(0)},
      {"malloc calloc aligned_alloc memalign alloca operator_new", {untouched}, 0, returnsNew},
      {"posix_memalign", {own}},
      {"realloc reallocarray", {frees}, 0, returnsNew},
      {"free operator_delete", {frees}},
      {"qsort", {updatesBytes(1, 2), untouched, untouched, comparesElements(1, 2)}},
      {"bsearch",
       {readsArray, readsBytes(2, 3), untouched, untouched, comparesElements(2, 3)},
       0,
       returnsInto(1)},
      // Formats. The names with `chk` are those of _FORTIFY_SOURCE.
      {"sprintf", {writesString, printed}},
      {"__sprintf_chk", {writesString, untouched, untouched, printed}},
      {"snprintf __snprintf_chk", {mayWriteBytes(1), printed}},
      {"vsprintf", {writesString, readsString, printedList}},
      {"vsnprintf", {mayWriteBytes(1), untouched, readsString, printedList}},
      {"asprintf", {own, printed}},
      {"sscanf", {readsString, readsString, scanned}},
      {"vsscanf", {readsString, readsString, scannedList}},
      {"va_start va_end va_copy", {untouched}},
      // Streams.
      {"printf __printf_chk dprintf __dprintf_chk", {printed}, External},
      {"vprintf", {readsString, printedList}, External},
      {"fprintf __fprintf_chk", {printsToFile, printed}, External},
      {"vfprintf", {printsToFile, readsString, printedList}, External},
      {"puts putchar putchar_unlocked", {readsString}, External},
      {"perror err errx warn warnx error", {printed}, External | Closed | NamesErrno},
      {"fputs fputc putc {fputs,fputc,putc}_unlocked", {readsString, printsToFile}, External},
      {"fwrite fwrite_unlocked", {readsBytes(1, 2), untouched, untouched, printsToFile}, External},
      {"fflush ferror fileno", {printsToFile}, External},
      {"fopen fopen64 tmpfile popen", {readsString}, External, returnsNew},
      {"fclose pclose", {closes}, External},
      {"setvbuf setbuf", {own, null, untouched}, External},
      {"fread fread_unlocked", {mayWriteBytes(1, 2), untouched, untouched, movesInFile}, External},
      {"fgets", {mayWriteBytes(1), untouched, movesInFile}, External, returnsInto(0)},
      {"getline", {own, own, movesInFile}, External},
      {"fscanf", {movesInFile, readsString, scanned}, External},
      {"fgetc getc getc_unlocked ungetc ftell ftello feof clearerr", {movesInFile}, External},
      {"fseek fseeko rewind", {movesInFile}, External | Restarts},
      {"scanf", {readsString, scanned}, External | HiddenState},
      {"getchar", {untouched}, External | HiddenState},
      // Files and processes. The runtime knows which descriptors the ranks share.
      {"open creat remove rename unlink mkdir rmdir access chmod link symlink truncate system",
       {readsString},
       External},
      {"stat lstat fstat", {readsString, mayWriteElement}, External},
      {"write pwrite", {untouched, readsBytes(2), untouched}, External},
      {"read pread", {untouched, mayWriteBytes(2), untouched}, External},
      {"close lseek fsync fdatasync ftruncate isatty", {untouched}, External},
      {"abort _Exit _exit trap", {untouched}, External},
      {"__assert_fail", {readsString}, External},
      {"exit quick_exit", {untouched}, External | Closed},
      {"__errno_location", {untouched}, Closed | CFunction::NamesErrno, returnsPrivate},
      {"setenv unsetenv chdir umask fesetround omp_set_num_threads", {readsString}, Global},
      {"setlocale", {readsString}, Global, returnsPrivate},
      // Time.
      {"clock sleep usleep getpid sysconf "
       "omp_get_{wtime,wtick,thread_num,num_threads,max_threads,num_procs} omp_in_parallel",
       {untouched}},
      {"hpdl_{begin,end,default,in}_team", {untouched}},
      {"time gettimeofday", {writesElement}},
      {"clock_gettime timespec_get getrusage", {writesElement}, MayFail},
      {"nanosleep", {readsElement, mayWriteElement}},
      {"{gm,local}time_r", {readsElement, own}, External, returnsInto(1)},
      {"mktime timegm", {own}, External},
      {"strftime", {mayWriteBytes(1), untouched, readsString, readsElement}},
      // Hints to the compiler.
      {"prefetch assume unreachable object_size dynamic_object_size constant_p", {untouched}},
      {"assume_aligned expect expect_with_probability launder", {untouched}, 0, returnsArgument(0)},
  };
}

} // namespace hpdlc
