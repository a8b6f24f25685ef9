// Other libraries, from their manuals.
#include "models/CFunction.h"

namespace hpdlc {

std::vector<CFunction> libraryFunctions() {
  using namespace uses;
  return {
      // FFTW. Fftw.cpp has the functions that run a plan. A plan that the code makes for itself is taken to
      // touch its arrays when it is made.
      {"fftw{,f,l}_{malloc,alloc_real,alloc_complex}", {untouched}, 0, returnsNew},
      {"fftw{,f,l}_{free,destroy_plan}", {frees}},
      {"fftw{,f,l}_plan_{dft,dft_r2c,dft_c2r,r2r}{,_1d,_2d,_3d} "
       "fftw{,f,l}_plan_{many,guru,guru64}_{dft,dft_r2c,dft_c2r,r2r}",
       {asDeclared},
       External | Closed,
       returnsNew},
      // GSL. Gsl.cpp has the functions that compute.
      {"gsl_set_error_handler_off gsl_rng_env_setup", {untouched}, Global | Closed},
      {"gsl_strerror", {untouched}, 0, returnsPrivate},
      // HDF5.
      {"H5open H5check_version", {untouched}},
      {"H5Fcreate", {readsString, untouched, handle}, External, returnsNew},
      {"H5Fopen", {ownPath, untouched, handle}, External | ReadsIfModeIsZero, returnsNew},
      {"H5{D,G,A}create2 H5{D,G}open2 H5Aopen", {handle, readsString, handle}, External, returnsNew},
      {"H5Screate", {untouched}, External, returnsNew},
      {"H5Screate_simple", {untouched, readsArray}, External, returnsNew},
      {"H5{D,A}get_{space,type} H5{S,T,P}copy H5Pcreate", {handle}, External, returnsNew},
      {"H5{F,D,G,A,S,T,P}close H5Sget_simple_extent_{ndims,npoints} H5Tget_{size,class}", {handle}, External},
      {"H5Fflush H5Tset_size H5Pset_{deflate,shuffle,obj_track_times}", {handle, untouched}, External},
      {"H5Sselect_hyperslab H5Pset_chunk H5Dset_extent", {handle, readsArray}, External},
      {"H5Sget_simple_extent_dims", {handle, updatesArray}, External},
      {"H5Dwrite", {handle, handle, handle, handle, handle, readsArray}, External},
      {"H5Dread", {handle, handle, handle, handle, handle, updatesArray}, External},
      {"H5Awrite", {handle, handle, readsArray}, External},
      {"H5Aread", {handle, handle, updatesArray}, External},
      {"H5Lexists", {handle, readsString, handle}, External},
      {"H5LT{make,read}_dataset_{char,short,int,long,float,double} "
       "H5LTset_attribute_{string,int,long,float,double}",
       {handle, asDeclared},
       External},
      // netCDF. Only the number of a file is a handle: those of variables and dimensions are places in it.
      {"nc_create", {readsString, untouched, makesHandle}, External},
      {"nc_open", {ownPath, untouched, makesHandle}, External | ReadsIfModeIsZero},
      {"nc_{close,enddef,redef,sync} nc_def_{dim,var,var_deflate,var_chunking} "
       "nc_inq{,_varid,_dimid,_dimlen,_dim,_varndims,_vardimid,_vartype,_attlen}",
       {handle, asDeclared},
       External},
      {"nc_{put,get}_{var,var1,vara,vars,att}{,_text,_schar,_uchar,_short,_ushort,_int} "
       "nc_{put,get}_{var,var1,vara,vars,att}{_uint,_long,_longlong,_ulonglong,_float,_double}",
       {handle, asDeclared},
       External},
      {"nc_strerror", {untouched}, 0, returnsPrivate},
      // SQLite.
      {"sqlite3_open", {ownPath, makesHandle}, External},
      {"sqlite3_open_v2", {ownPath, makesHandle, untouched, null}, External},
      {"sqlite3_exec", {handle, readsString, null, untouched, own}, External},
      {"sqlite3_prepare_v2", {handle, readsString, untouched, makesHandle, null}, External},
      {"sqlite3_{close,close_v2,step,reset,finalize,changes,last_insert_rowid,busy_timeout} "
       "sqlite3_bind_{int,int64,double,null} sqlite3_column_{int,int64,double,count,type,bytes}",
       {handle, untouched},
       External},
      {"sqlite3_{errmsg,column_text,column_name}", {handle, untouched}, External, returnsPrivate},
      {"sqlite3_bind_text", {handle, untouched, own, untouched}, External},
      {"sqlite3_free", {frees}},
      // libpng's simplified interface, and zlib.
      {"png_image_write_to_file", {own, readsString, untouched, readsArray}, External},
      {"png_image_begin_read_from_file", {own, readsString}, External},
      {"png_image_finish_read", {own, readsElement, updatesArray}, External},
      {"png_image_free", {own}, External},
      {"gzopen", {readsString}, External, returnsNew},
      {"gzwrite", {handle, readsBytes(2), untouched}, External},
      {"gzread", {handle, mayWriteBytes(2), untouched}, External},
      {"gzprintf gzputs gzclose", {handle, printed}, External},
      {"compress compress2 uncompress compressBound crc32 adler32", {asDeclared}},
  };
}

} // namespace hpdlc
