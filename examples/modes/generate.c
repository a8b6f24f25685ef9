// A made-up shot. Coil c, at the angle phi[c], sees a mode of number n and phase p(t) as cos(p(t) - n
// phi[c]).
#include "archive.h"

#include <complex.h>
#include <hdf5.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

// Uneven spacing keeps high mode numbers from looking like low ones.
static const float degrees[COILS] = {3, 18, 47, 77, 92, 131, 170, 198, 243, 257, 290, 333};

// Times are fractions of the shot, and frequencies are in kHz. A `bend` of 1 makes the chirp a straight line.
static const struct {
  int n, bursts;
  double start, end, from, to, bend;
} planted[] = {
    {1, 1, 0.46, 0.98, 30, 9, 0.5},    // A tearing mode that slows down,
    {2, 1, 0.52, 0.98, 60, 24, 0.5},   // and its companion.
    {1, 7, 0.03, 0.45, 48, 16, 2.5},   // Fishbones.
    {3, 2, 0.04, 0.64, 72, 160, 2},    // Alfven cascades.
    {4, 3, 0.02, 0.68, 98, 186, 2},    //
    {5, 4, 0.06, 0.70, 128, 212, 2},   //
    {-2, 1, 0.66, 0.97, 140, 96, 1},   // Modes that rotate the other way.
    {-3, 3, 0.72, 0.99, 226, 178, 2.5} //
};

// Adds one burst to the complex amplitude of its mode.
static void add_burst(float complex *wave, long length, double from, double to, double bend) {
  double phase = 0;
  for (long t = 0; t < length; t++) {
    double x = (double)t / length;
    phase += 2 * M_PI * (to + (from - to) * pow(1 - x, bend)) / SAMPLES_PER_MS;
    wave[t] += sqrt(sin(M_PI * x)) * cexp(I * phase);
  }
}

static float noise(uint64_t *state) {
  *state = *state * 6364136223846793005U + 1442695040888963407U;
  return (float)(*state >> 40) / (1 << 23) - 1;
}

static int write_signal(hid_t file, const char *name, const float *samples, hsize_t length) {
  hid_t space = H5Screate_simple(1, &length, NULL);
  hid_t data = H5Dcreate(file, name, H5T_NATIVE_FLOAT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  int done = H5Dwrite(data, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, samples) >= 0;
  H5Dclose(data);
  H5Sclose(space);
  return done;
}

int generate_shot(const char *path, int milliseconds) {
  // The extra half of a window makes two windows for each millisecond.
  long length = (long)milliseconds * SAMPLES_PER_MS + SAMPLES_PER_MS / 2;
  float(*signal)[length] = malloc(COILS * sizeof *signal);
  float complex *wave = malloc(length * sizeof *wave);
  uint64_t state = 1;
  for (int c = 0; c < COILS; c++)
    for (long t = 0; t < length; t++) signal[c][t] = 2.5F * noise(&state);

  for (size_t m = 0; m < sizeof planted / sizeof *planted; m++) {
    long first = (long)(planted[m].start * length);
    long period = (long)((planted[m].end - planted[m].start) * length / planted[m].bursts);
    for (long t = 0; t < period; t++) wave[t] = 0;
    add_burst(wave, period, planted[m].from, planted[m].to, planted[m].bend);
    for (int c = 0; c < COILS; c++) {
      float complex turn = cexp(-I * planted[m].n * degrees[c] * M_PI / 180);
      for (int burst = 0; burst < planted[m].bursts; burst++)
        for (long t = 0; t < period; t++) signal[c][first + burst * period + t] += crealf(wave[t] * turn);
    }
  }

  H5Eset_auto(H5E_DEFAULT, NULL, NULL);
  hid_t file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  int done = write_signal(file, "angles", degrees, COILS);
  for (int c = 0; c < COILS && done; c++) {
    char name[16];
    snprintf(name, sizeof name, "coil%d", c);
    done = write_signal(file, name, signal[c], length);
  }
  free(wave);
  free(signal);
  return H5Fclose(file) >= 0 && done;
}
