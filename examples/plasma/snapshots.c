// One HDF5 file, with a dataset of the charge density for each snapshot.
#include "plasma.h"

#include <hdf5.h>
#include <stdio.h>
#include <stdlib.h>

static hid_t file;

// HDF5 has printed the reason.
static hid_t checked(hid_t result) {
  if (result < 0) exit(1);
  return result;
}

void open_snapshots(const char *path) {
  file = checked(H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
}

void write_snapshot(int step, const Grid *grid) {
  char name[32];
  snprintf(name, sizeof name, "charge%04d", step);
  const hid_t space = checked(H5Screate_simple(2, (hsize_t[]){NY, NX}, NULL));
  const hid_t set =
      checked(H5Dcreate2(file, name, H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  checked(H5Dwrite(set, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, grid->charge));
  checked(H5Dclose(set));
  checked(H5Sclose(space));
}

void close_snapshots(void) { checked(H5Fclose(file)); }
