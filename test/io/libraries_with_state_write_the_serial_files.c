// RUN: %compare --ranks 3 %s
// FLAGS: -I/usr/include/hdf5/serial -lhdf5_serial -lnetcdf -lsqlite3
// NOTE: maps memory that others may change
#include <hdf5.h>
#include <netcdf.h>
#include <sqlite3.h>
#include <stdio.h>

enum { N = 3000, SHOTS = 5 };

static int show(void *unused, int count, char **values, char **names) { return puts(values[0]) < 0; }

static void write_shot(int shot, double value) {
  char name[32];
  snprintf(name, sizeof name, "shot%d.h5", shot);
  hid_t file = H5Fcreate(name, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT), space = H5Screate(H5S_SCALAR);
  hid_t data = H5Dcreate2(file, "x", H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  H5Dwrite(data, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, &value);
  H5Dclose(data), H5Sclose(space), H5Fclose(file);
}

// HDF5 files hold the time, so they are compared by reading them back.
static double take_shot(int shot) {
  char name[32];
  snprintf(name, sizeof name, "shot%d.h5", shot);
  double value = -1;
  hid_t file = H5Fopen(name, H5F_ACC_RDONLY, H5P_DEFAULT), data = H5Dopen2(file, "x", H5P_DEFAULT);
  H5Dread(data, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, &value);
  H5Dclose(data), H5Fclose(file);
  remove(name);
  return value;
}

int main(void) {
  static double u[N];
  sqlite3 *db;
  sqlite3_open("results.db", &db);
  sqlite3_exec(db, "pragma synchronous=off; create table r(x)", NULL, NULL, NULL);
  int history, dimensions[2], variable;
  nc_create("history.nc", NC_CLOBBER, &history);
  nc_def_dim(history, "t", NC_UNLIMITED, &dimensions[0]);
  nc_def_dim(history, "x", N, &dimensions[1]);
  nc_def_var(history, "u", NC_DOUBLE, 2, dimensions, &variable);
  nc_enddef(history);

  for (size_t step = 0; step < 5; step++) {
    if (step == 3) sqlite3_exec(db, "pragma journal_mode=wal", show, NULL, NULL);
#pragma hpdl independent
    for (int i = 0; i < N; i++) u[i] += i % 7;
#pragma hpdl independent writes()
    for (int shot = 0; shot < SHOTS; shot++) write_shot(shot, u[N - 1 - shot]);
    for (int shot = 0; shot < SHOTS; shot++) printf("%g\n", take_shot(shot));
    nc_put_vara_double(history, variable, (size_t[]){step, 0}, (size_t[]){1, N}, u);
    char sql[80];
    snprintf(sql, sizeof sql, "insert into r values(%g)", u[N - 1]);
    sqlite3_exec(db, sql, NULL, NULL, NULL);
  }
  nc_close(history);
  sqlite3_exec(db, "select sum(x) from r", show, NULL, NULL);
  sqlite3_close(db);
}
