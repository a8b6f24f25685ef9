// DEFINE: %{flags} = $(pkg-config --cflags --libs hdf5-serial netcdf gsl)
// RUN: %in-empty-folder && mkdir expected run && %cc %s %{flags} -o serial && %hpdlc %s %{flags} -o program
// RUN: (cd expected && ../serial > out) && cd run && export HPDL_CHECKPOINT=../saves
// RUN: DIE=7 %mpirun -np 2 ../program; test $? = 3 && not env DIE=13 ../program
// RUN: %mpirun -np 3 ../program > out 2> ../err && grep 'resuming after 10 steps' ../err
// RUN: cmp out ../expected/out && cmp series.nc ../expected/series.nc && h5diff steps.h5 ../expected/steps.h5

// A handle that stays open is refused, when the program runs if the compiler cannot tell where it comes from.
// RUN: not %hpdlc -DHELD -fsyntax-only %s %{flags} 2>&1 | FileCheck %s --implicit-check-not=error:
// RUN: %hpdlc -DHIDDEN %s %{flags} -o ../program && not ../program 2>&1 | FileCheck %s --check-prefix=HIDDEN
// HIDDEN: hpdl: a library has steps.h5 open for writing, and its state cannot be saved; open the file inside the step
#include <gsl/gsl_randist.h>
#include <hdf5.h>
#include <netcdf.h>
#include <stdio.h>
#include <stdlib.h>
#include <zlib.h>

static double u[1000];

static void snapshot(hid_t file, hid_t space, int t) {
  char name[16];
  sprintf(name, "step%d", t);
  // CHECK-DAG: :[[@LINE+1]]:{{.*}}error: 'checkpoint' cannot save what 'H5Dcreate2' changes behind the handle 'file'; open
  const hid_t set = H5Dcreate2(file, name, H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  H5Dwrite(set, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, u);
  H5Dclose(set);
}

int main(void) {
  const hsize_t n = 1000;
  const hid_t space = H5Screate_simple(1, &n, NULL);
  gsl_rng *generator = gsl_rng_alloc(gsl_rng_mt19937);
  int series, time, probe;
  H5Fclose(H5Fcreate("steps.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
  nc_create("series.nc", NC_CLOBBER, &series);
  nc_def_dim(series, "time", NC_UNLIMITED, &time);
  nc_def_var(series, "probe", NC_DOUBLE, 1, &time, &probe);
  nc_close(series);
#if defined HELD || defined HIDDEN
  const hid_t held = H5Fopen("steps.h5", H5F_ACC_RDWR, H5P_DEFAULT);
#endif

  for (size_t t = 0; t < 16; t++) {
#pragma hpdl checkpoint every(5)
    const double kick = gsl_ran_gaussian(generator, 1) + gsl_rng_uniform(generator);
#pragma hpdl independent
    for (int i = 0; i < 1000; i++) u[i] += kick * i;
#if defined HELD
    snapshot(held, space, t);
    // CHECK-DAG: :[[@LINE+1]]:{{.*}}error: 'checkpoint' cannot save what 'nc_put_var_double' changes behind the handle 'series'
    nc_put_var_double(series, probe, u);
    // CHECK-DAG: :[[@LINE+1]]:{{.*}}error: 'zlibCompileFlags' may keep state inside its library, so this 'checkpoint' needs a 'keep'
    u[0] += zlibCompileFlags();
    // CHECK-DAG: :[[@LINE+1]]:{{.*}}error: 'checkpoint' cannot save what 'H5Sselect_hyperslab' changes behind the handle 'space'
    H5Sselect_hyperslab(space, H5S_SELECT_OR, &n, NULL, &n, NULL);
#elif defined HIDDEN
    snapshot(H5Gopen2(held, "/", H5P_DEFAULT), space, t);
#else
    const hid_t file = H5Fopen("steps.h5", H5F_ACC_RDWR, H5P_DEFAULT);
    snapshot(file, space, t);
    H5Fclose(file);
    nc_open("series.nc", NC_WRITE, &series);
    nc_put_var1_double(series, probe, &t, &u[999]);
    nc_close(series);
#endif
    if (getenv("DIE") && atoi(getenv("DIE")) == t) _Exit(3);
  }
  printf("%a\n", u[999]);
}
