// Toroidal mode spectra. Twelve magnetic pick-up coils stand around a tokamak. For each window of 1 ms, every
// 0.5 ms, this transforms each coil's signal, and fits a mode number to the phases at each strong frequency.
//
//   hpdlc -O2 *.c $(pkg-config --cflags --libs hdf5) -lfftw3 -lcairo -lm -o modes
//   ./modes generate shot.h5 [MILLISECONDS]
//   mpirun -np 2 ./modes analyse shot.h5 modes.png
//
// The script `daemon` has a task farm do the same for each new shot in a folder.
#include "archive.h"
#include "picture.h"

#include <complex.h>
#include <fftw3.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { WINDOW = SAMPLES_PER_MS, HOP = WINDOW / 2, MODES = 2 * HIGHEST_MODE + 1, PIECE = 20 * HOP };

// A frequency counts if its power is this many times the noise's, and its phases fit a mode this well.
static const double threshold = 4, least_fit = 0.85;

struct tables {
  double taper[WINDOW];
  // What undoes the phase that each mode has at each coil.
  double complex unwind[MODES][COILS];
};

static void give_up(const char *problem, const char *path) {
  fprintf(stderr, "modes: %s %s\n", problem, path);
  exit(1);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double power_of(double complex z) { return creal(z) * creal(z) + cimag(z) * cimag(z); }

static int fit_mode(const struct tables *tables, double complex transform[COILS][WINDOW / 2 + 1], int f) {
  double complex phase[COILS];
  for (int c = 0; c < COILS; c++) phase[c] = transform[c][f] / sqrt(power_of(transform[c][f]));
  int mode = NO_MODE;
  double best = least_fit * least_fit;
  for (int m = 0; m < MODES; m++) {
    double complex sum = 0;
    for (int c = 0; c < COILS; c++) sum += phase[c] * tables->unwind[m][c];
    if (power_of(sum / COILS) > best) {
      best = power_of(sum / COILS);
      mode = m - HIGHEST_MODE;
    }
  }
  return mode;
}

static void analyse_window(fftw_plan plan, const struct tables *tables, long length,
                           float signal[COILS][length], long first, struct point points[BINS]) {
  _Alignas(64) double samples[COILS][WINDOW];
  _Alignas(64) double complex transform[COILS][WINDOW / 2 + 1];
  for (int c = 0; c < COILS; c++)
    for (int t = 0; t < WINDOW; t++) samples[c][t] = tables->taper[t] * signal[c][first + t];
  fftw_execute_dft_r2c(plan, samples[0], transform[0]);

  double power[WINDOW / 2] = {0}, noise = 0;
  for (int c = 0; c < COILS; c++)
    for (int f = 0; f < WINDOW / 2; f++) power[f] += power_of(transform[c][f]);
  // Above the frequencies of interest there is only noise.
  for (int f = BINS; f < WINDOW / 2; f++) noise += power[f] / (WINDOW / 2.0 - BINS);
  for (int f = 0; f < BINS; f++) {
    points[f].mode = (signed char)(power[f] > threshold * noise ? fit_mode(tables, transform, f) : NO_MODE);
    points[f].level = (unsigned char)fmin(40 * log10(fmax(power[f] / noise, 1)), 255);
  }
}

static void list_modes(int windows, struct point spectrum[][BINS]) {
  for (int n = -HIGHEST_MODE; n <= HIGHEST_MODE; n++) {
    int points = 0, first = 0, last = 0, lowest = BINS, highest = 0;
    for (int w = 0; w < windows; w++)
      for (int f = 0; f < BINS; f++) {
        if (spectrum[w][f].mode != n) continue;
        if (points++ == 0) first = w;
        last = w;
        if (f < lowest) lowest = f;
        if (f > highest) highest = f;
      }
    if (points > 0)
      printf("n = %2d: %5d points, %3d to %3d kHz, %3d to %3d ms\n", n, points, lowest, highest,
             (first + 1) / 2, (last + 1) / 2);
  }
}

#pragma hpdl remote
static void analyse(const char *shot, const char *picture) {
  double *in = fftw_alloc_real(COILS * WINDOW);
  double complex *out = fftw_alloc_complex(COILS * (WINDOW / 2 + 1));
  fftw_plan plan = fftw_plan_many_dft_r2c(1, (int[]){WINDOW}, COILS, in, NULL, 1, WINDOW, out, NULL, 1,
                                          WINDOW / 2 + 1, FFTW_ESTIMATE);

  double started = now();
  float degrees[COILS];
  void *archive = open_shot(shot);
  if (!archive || !read_signal(archive, "angles", 0, COILS, degrees)) give_up("cannot read", shot);
  long length = signal_length(archive, "coil0");
  int windows = (int)(length / HOP) - 1, failures = 0;
  if (windows < 1) give_up("there is less than a millisecond in", shot);
  float(*signal)[length] = malloc(COILS * sizeof *signal);
#pragma hpdl decompose signal(*, block)
#pragma hpdl independent
  for (long first = 0; first < length; first += PIECE)
    for (int c = 0; c < COILS; c++) {
      char name[16];
      snprintf(name, sizeof name, "coil%d", c);
      failures += !read_signal(archive, name, first, length - first < PIECE ? length - first : PIECE,
                               &signal[c][first]);
    }
  close_shot(archive);
  if (failures > 0) give_up("cannot read every coil in", shot);
  double read = now();

  struct tables tables;
  for (int t = 0; t < WINDOW; t++) tables.taper[t] = pow(sin(M_PI * t / WINDOW), 2);
  for (int m = 0; m < MODES; m++)
    for (int c = 0; c < COILS; c++)
      tables.unwind[m][c] = cexp(I * (m - HIGHEST_MODE) * degrees[c] * M_PI / 180);
  struct point(*spectrum)[BINS] = malloc(windows * sizeof *spectrum);
#pragma hpdl independent
  for (int w = 0; w < windows; w++) analyse_window(plan, &tables, length, signal, (long)w * HOP, spectrum[w]);
  double analysed = now();
  free(signal);

  int drawn = 0;
#pragma hpdl single writes()
  {
    list_modes(windows, spectrum);
    drawn = draw_spectrum(picture, windows, spectrum);
  }
  if (!drawn) give_up("cannot write", picture);
  fprintf(stderr, "reading %.4f s, analysis %.4f s, drawing %.4f s\n", read - started, analysed - read,
          now() - analysed);
  free(spectrum);
  fftw_destroy_plan(plan);
  fftw_free(out);
  fftw_free(in);
}

int main(int argc, char **argv) {
  int milliseconds = argc == 4 ? atoi(argv[3]) : 1000;
  if (argc == 4 && strcmp(argv[1], "analyse") == 0) {
    analyse(argv[2], argv[3]);
  } else if ((argc == 3 || argc == 4) && strcmp(argv[1], "generate") == 0 && milliseconds > 0) {
    if (!generate_shot(argv[2], milliseconds)) give_up("cannot write", argv[2]);
  } else {
    fprintf(stderr, "usage: modes generate SHOT [MILLISECONDS]\n       modes analyse SHOT PICTURE\n");
    return 2;
  }
  return 0;
}
