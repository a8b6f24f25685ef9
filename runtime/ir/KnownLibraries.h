// The libraries that keep nothing from call to call but behind their handles, and in what a few of their
// functions set up. A remote function may use one in another process than its caller's.
#pragma once

#include <algorithm>
#include <fnmatch.h>
#include <ranges>
#include <string>

namespace hpdl::ir {

/// Each member is a list of shell patterns, with spaces between them.
struct KnownLibrary {
  /// Its files, and the qualified names of its functions and variables.
  std::string_view files, names;
  /// Those that change what later calls do, and those that only change how they go about it.
  std::string_view setters = {}, tuners = {};
};

inline constexpr KnownLibrary knownLibraries[] = {
    {"libstdc++.* libsupc++.*", "std::* __gnu_cxx::*",
     "std::set_terminate std::set_new_handler std::pmr::set_default_resource"},
    {"", "Eigen::*", "", "Eigen::setNbThreads Eigen::setCpuCacheSizes"},
    {"libfftw3*", "fftw_* fftw[fl]_*", "fftw*_import_* fftw*_export_wisdom*",
     "fftw*_forget_wisdom fftw*_set_timelimit fftw*_init_threads fftw*_plan_with_nthreads"},
    {"libhdf5*", "H5*",
     "H5Eset_auto* H5[ZT]*register* H5FD*register* H5VL*register* H5PLappend H5PLprepend H5PLinsert "
     "H5PLreplace H5PLremove H5PLset* H5::Exception::dontPrint H5::Exception::setAutoPrint"},
    {"libnetcdf*", "nc_* netCDF::*",
     "nc_set_default_format nc_set_log_level nc_set_alignment nc_rc_set nc_def_user_format",
     "nc_set_chunk_cache*"},
    {"libgsl.*", "gsl_*", "gsl_set_* gsl_rng_env_setup gsl_ieee_* gsl_rng_default* gsl_check_range"},
    {"libcairo.*", "cairo_*"},
    {"lib*blas* liblapack* libblis* libmkl* libatlas*", "cblas_* LAPACKE_*", "LAPACKE_set_*"},
    {"libpng*", "png_*"},
    {"libz.*", "gz* deflate* inflate* compress* uncompress* crc32* adler32* zlibVersion zError"},
    {"libsqlite3.*", "sqlite3_*",
     "sqlite3_config sqlite3_auto_extension sqlite3_vfs_* sqlite3_enable_shared_cache sqlite3_*_heap_limit*"},
    // What the compiler and hpdlc add to a link, and allocators.
    {"libc.* libc_nonshared.* libm.* libm-* libmvec.* libdl.* librt.* libpthread* libutil.* ld-linux* "
     "libgcc* libatomic.* libquadmath.* libgomp.* libomp.* libgcov.* lib*san.* libclang_rt.* libhpdl* "
     "lib*malloc*",
     ""},
};

inline bool matchesAny(std::string_view patterns, const std::string &name) {
  return std::ranges::any_of(std::views::split(patterns, ' '), [&](auto pattern) {
    return fnmatch(std::string(pattern.begin(), pattern.end()).c_str(), name.c_str(), 0) == 0;
  });
}

/// The first library with this name in the given list, or null.
inline const KnownLibrary *findLibrary(std::string_view KnownLibrary::*list, const std::string &name) {
  const auto *found = std::ranges::find_if(
      knownLibraries, [&](const KnownLibrary &library) { return matchesAny(library.*list, name); });
  return found != std::end(knownLibraries) ? found : nullptr;
}

} // namespace hpdl::ir
