#ifndef PICTURE_H
#define PICTURE_H

// Bins are 1 kHz wide, and a window starts every half millisecond.
enum { BINS = 251, HIGHEST_MODE = 6, NO_MODE = 127 };

struct point {
  signed char mode;
  // Above the noise, in quarters of a decibel.
  unsigned char level;
};

// Draws frequency against time as a PNG file. Returns 0 on failure.
int draw_spectrum(const char *path, int windows, struct point spectrum[][BINS]);

#endif
