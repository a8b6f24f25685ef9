// RUN: %hpdlc -Werror %s `pkg-config --cflags --libs hdf5-serial libpng` -o %t.parallel
// RUN: %cc %s `pkg-config --cflags --libs hdf5-serial libpng` -o %t.serial
// RUN: rm -rf %t && mkdir -p %t/serial %t/parallel
// RUN: cd %t/serial && %t.serial > output
// RUN: cd %t/parallel && %mpirun -np 3 %t.parallel > output
// RUN: diff -r %t/serial %t/parallel
#include "Inputs/agreed.h"

#include <hdf5.h>
#include <png.h>

enum { N = 300 };
static unsigned char picture[N][N], back[N][N];

static long checksum(void) {
  long sum = 0;
  for (int i = 0; i < N * N; i++) sum += (long)i * back[i / N][i % N];
  return sum;
}

static void paint(int shade) {
#pragma hpdl independent
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++) picture[i][j] = i * j + shade;
}

int main(void) {
  paint(1);
  png_image image = {.version = PNG_IMAGE_VERSION, .width = N, .height = N, .format = PNG_FORMAT_GRAY};
  SHOW(png_image_write_to_file(&image, "picture.png", 0, picture, 0, NULL));
  SHOW(png_image_begin_read_from_file(&image, "picture.png"));
  SHOW(png_image_finish_read(&image, NULL, back, 0, NULL));
  SHOW(checksum());

  paint(2);
  hid_t file = H5Fcreate("data.h5", H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT);
  hid_t settings = H5Pcreate(H5P_DATASET_CREATE), space = H5Screate_simple(2, (hsize_t[]){N, N}, NULL);
  H5Pset_obj_track_times(settings, 0);
  hid_t data = H5Dcreate2(file, "picture", H5T_NATIVE_UCHAR, space, H5P_DEFAULT, settings, H5P_DEFAULT);
  SHOW(H5Dwrite(data, H5T_NATIVE_UCHAR, H5S_ALL, H5S_ALL, H5P_DEFAULT, picture));
  SHOW(H5Dclose(data));
  SHOW(H5Fclose(file));

  // HDF5 closes this one at exit.
  data = H5Dopen2(H5Fopen("data.h5", H5F_ACC_RDWR, H5P_DEFAULT), "picture", H5P_DEFAULT);
  SHOW(H5Dread(data, H5T_NATIVE_UCHAR, H5S_ALL, H5S_ALL, H5P_DEFAULT, back));
  SHOW(checksum());
  return 0;
}
