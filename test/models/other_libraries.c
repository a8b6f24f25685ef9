// RUN: %calls %s %t
// FLAGS: -I/usr/include/hdf5/serial -lhdf5_serial_hl -lhdf5_serial -lnetcdf -lsqlite3 -lpng -lz -lfftw3
#include <fftw3.h>
#include <hdf5.h>
#include <hdf5_hl.h>
#include <netcdf.h>
#include <png.h>
#include <sqlite3.h>
#include <zlib.h>

#include "arrays.h"

static void spread(void) { spread_arrays(); }
static Hash checksum(void) { return hash_arrays(); }

static double weighted(const double *values) {
  double sum = 0;
  for (int c = 0; c < N; c++) sum += (c + 1) * values[c];
  return sum;
}

static fftw_plan run(fftw_plan plan) {
  fftw_execute(plan);
  return plan;
}

// Each of these makes a file, runs its code, and closes the file. The code may leave values in `back`.
#define HDF5(...)                                                                                                    \
  OWN_NAME; double back[N] = {0}; hsize_t size = N;                                                                  \
  hid_t file = H5Fcreate(name, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT), space = H5Screate_simple(1, &size, NULL);   \
  __VA_ARGS__; H5Sclose(space); H5Fclose(file)
#define DOUBLES H5T_NATIVE_DOUBLE
#define WHOLE H5S_ALL, H5S_ALL, H5P_DEFAULT
#define NETCDF(...)                                                                                                  \
  OWN_NAME; double back[N] = {0}; int file, dim, var; size_t start = 0, count = N; ptrdiff_t step = 1;               \
  nc_create(name, NC_CLOBBER, &file); nc_def_dim(file, "n", N, &dim); nc_def_var(file, "v", NC_DOUBLE, 1, &dim, &var); \
  __VA_ARGS__; nc_close(file)
#define SQLITE(...)                                                                                                  \
  OWN_NAME; remove(name); sqlite3 *base; sqlite3_stmt *query; sqlite3_open(name, &base);                             \
  __VA_ARGS__; sqlite3_finalize(query); sqlite3_close(base)

static sqlite3_stmt *kept;
static void bind_row(void) {
  static sqlite3 *base;
  if (!base) sqlite3_open(":memory:", &base);
  sqlite3_prepare_v2(base, "select unicode(?)", -1, &kept, NULL);
  sqlite3_bind_text(kept, 1, t[2], 20, SQLITE_STATIC);
}
static void overwrite(void *text) { k[0][0] = 7; }

#ifdef CALLS
// FFTW.
fftw_destroy_plan(run(fftw_plan_r2r_1d(N, E, D, FFTW_DHT, FFTW_ESTIMATE)));
fftw_destroy_plan(run(fftw_plan_dft_1d(N / 2, (fftw_complex *)D, (fftw_complex *)D, 1, FFTW_ESTIMATE)));
fftw_destroy_plan(run(fftw_plan_dft_r2c_2d(8, 8, E, (fftw_complex *)D, FFTW_ESTIMATE)));
double *own = fftw_alloc_real(N); fftw_destroy_plan(run(fftw_plan_r2r_1d(N, E, own, FFTW_DHT, FFTW_ESTIMATE))); D[0] = own[1]; fftw_free(own);
// UNTESTED: fftw{,f,l}_plan_* fftw{f,l}_{free,destroy_plan}: they are in the rows of those above

// HDF5.
HDF5(hid_t set = H5Dcreate2(file, P, DOUBLES, space, 0, 0, 0); H5Dwrite(set, DOUBLES, WHOLE, E); H5Dclose(set); H5Fflush(file, H5F_SCOPE_LOCAL); set = H5Dopen2(file, name, 0); H5Dread(set, DOUBLES, WHOLE, back); H5Dclose(set)); weighted(back)
HDF5(H5LTmake_dataset_double(file, name, 1, &size, back); hid_t set = H5Dopen2(file, P, 0), part = H5Dget_space(set); hsize_t first = 2, count = 9; H5Sselect_hyperslab(part, H5S_SELECT_SET, &first, NULL, &count, NULL); H5Dread(set, DOUBLES, part, part, 0, D); H5Sclose(part); H5Dclose(set));
HDF5(hid_t set = H5Acreate2(file, P, DOUBLES, space, 0, 0); H5Awrite(set, DOUBLES, E); H5Aclose(set); set = H5Aopen(file, name, 0); H5Aread(set, DOUBLES, D); H5Aclose(set));
HDF5(H5Gclose(H5Gcreate2(file, P, 0, 0, 0)); K[0] = H5Lexists(file, name, 0); H5Gclose(H5Gopen2(file, P, 0)));
HDF5(H5LTmake_dataset_double(file, P, 1, &size, E); H5LTread_dataset_double(file, name, D));
HDF5(H5LTmake_dataset_int(file, name, 1, &size, L); H5LTread_dataset_int(file, P, K); H5LTset_attribute_string(file, P, "a", T));
HDF5(H5Sget_simple_extent_dims(space, (hsize_t *)K, NULL); hid_t other = H5Screate_simple(1, (hsize_t *)L, NULL); back[0] = H5Sget_simple_extent_npoints(other); H5Sclose(other)); back[0]
HDF5(); file = H5Fopen(P, H5F_ACC_RDONLY, H5P_DEFAULT); H5Fclose(file)
// UNTESTED: H5{A,D}get_* H5{S,T,P}copy H5P{create,close,set_deflate,set_shuffle,set_obj_track_times}: they take only handles and numbers
// UNTESTED: H5T{close,get_size,get_class,set_size} H5Sget_simple_extent_ndims H5Fclose H5Sclose: they take only handles and numbers
// UNTESTED: H5Pset_chunk H5Dset_extent H5LT*: they are in the rows of those above
// UNTESTED: H5Fcreate nc_{create,close,def_dim,def_var} sqlite3_{open,close,finalize}: the macros above call them

// netCDF.
NETCDF(nc_enddef(file); nc_put_`var_double(file, var, E)|vara_double(file, var, &start, &count, E)|vars(file, var, &start, &count, &step, E)|var_int(file, var, L)`; nc_get_var_double(file, var, back)); weighted(back)
NETCDF(nc_enddef(file); nc_put_var_double(file, var, back); nc_sync(file); count = 9; nc_get_`vara_double(file, var, &start, &count, D)|var1_int(file, var, &start, K)`);
NETCDF(nc_put_att_text(file, var, P, 40, T); nc_get_att_text(file, var, name, S));
NETCDF(nc_inq_dim(file, dim, S, (size_t *)K); nc_inq_varid(file, "v", K + 50));
NETCDF(); K[0] = nc_open(P, NC_NOWRITE, &file); nc_close(file);
// UNTESTED: nc_{put,get,inq,def_var}* nc_redef: they are in the rows of those above

// SQLite.
SQLITE(char text[N]; strcpy(text, T); sqlite3_prepare_v2(base, "select ?", -1, &query, NULL); sqlite3_bind_text(query, 1, text, -1, SQLITE_TRANSIENT); sqlite3_step(query); strcpy(S, sqlite3_column_text(query, 0)));
~ SQLITE(sqlite3_prepare_v2(base, "select ?", -1, &query, NULL); sqlite3_bind_text(query, 1, T, -1, SQLITE_STATIC); sqlite3_step(query); K[0] = sqlite3_column_bytes(query, 0));
-loop ~ SQLITE(char text[] = "a"; sqlite3_prepare_v2(base, "select ?", -1, &query, NULL); sqlite3_bind_text(query, 1, text, -1, overwrite));
SQLITE(char *message = NULL; K[0] = sqlite3_exec(base, T, NULL, NULL, &message); if (message) strcpy(S, message); sqlite3_free(message); K[1] = sqlite3_prepare_v2(base, X, -1, &query, NULL); K[2] = sqlite3_errmsg(base)[6]);
sqlite3 *base; OWN_NAME; remove(name); sqlite3_open_v2(P, &base, SQLITE_OPEN_READWRITE + SQLITE_OPEN_CREATE, NULL); sqlite3_close_v2(base); file_hash(j)
-loop ~ bind_row(); @ sqlite3_step(kept); K[0] = sqlite3_column_int(kept, 0); sqlite3_finalize(kept);
// UNTESTED: sqlite3_{reset,changes,last_insert_rowid,busy_timeout,bind_*,column_*}: they take only handles and numbers

// libpng and zlib.
png_image image = {0, PNG_IMAGE_VERSION, 8, 8}; png_image_write_to_file(&image, P, 0, T, 0, NULL); file_hash(j)
OWN_NAME; char zeros[64] = {0}; png_image image = {0, PNG_IMAGE_VERSION, 8, 8}; png_image_write_to_file(&image, name, 0, zeros, 0, NULL); png_image_begin_read_from_file(&image, P); png_image_finish_read(&image, NULL, S, 0, NULL); png_image_free(&image);
gzFile file = gzopen(P, "w"); `gzwrite(file, E, 400)|gzputs(file, T)|gzprintf(file, "%s", T)`; gzclose(file); file_hash(j)
fclose(input(j)); gzFile file = gzopen(P, "r"); gzread(file, S, N); gzclose(file);
uLongf size = compressBound(N); `compress((Bytef *)D, &size, T, N)|compress2((Bytef *)D, &size, T, N, 1)` + size
Bytef packed[200]; uLongf size = 200, room = N; compress(packed, &size, T, 40); uncompress(S, &room, packed, size)
`crc32|adler32`(0, T, N)
#endif
