#include "archive.h"

#include <hdf5.h>
#include <stdlib.h>

void *open_shot(const char *path) {
  H5Eset_auto(H5E_DEFAULT, NULL, NULL);
  hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
  hid_t *shot = file >= 0 ? malloc(sizeof *shot) : NULL;
  if (shot) *shot = file;
  return shot;
}

long signal_length(void *shot, const char *name) {
  hid_t data = H5Dopen(*(hid_t *)shot, name, H5P_DEFAULT), space = H5Dget_space(data);
  long length = H5Sget_simple_extent_ndims(space) == 1 ? H5Sget_simple_extent_npoints(space) : 0;
  H5Sclose(space);
  H5Dclose(data);
  return length;
}

int read_signal(void *shot, const char *name, long first, long count, float *samples) {
  hsize_t start = first, size = count;
  hid_t data = H5Dopen(*(hid_t *)shot, name, H5P_DEFAULT);
  hid_t from = H5Dget_space(data), to = H5Screate_simple(1, &size, NULL);
  int done = H5Sget_simple_extent_ndims(from) == 1 &&
             H5Sselect_hyperslab(from, H5S_SELECT_SET, &start, NULL, &size, NULL) >= 0 &&
             H5Dread(data, H5T_NATIVE_FLOAT, to, from, H5P_DEFAULT, samples) >= 0;
  H5Sclose(to);
  H5Sclose(from);
  H5Dclose(data);
  return done;
}

void close_shot(void *shot) {
  H5Fclose(*(hid_t *)shot);
  free(shot);
}
