// A shot's signals, in an HDF5 file that stands in for a data server. The functions return 0 on failure.
#ifndef ARCHIVE_H
#define ARCHIVE_H

enum { COILS = 12, SAMPLES_PER_MS = 2000 };

// Only rank 0 opens the file, however many ranks call these. An open shot is a handle.

#pragma hpdl proxy
void *open_shot(const char *path);

#pragma hpdl proxy
long signal_length(void *shot, const char *name);

#pragma hpdl proxy writes(samples[0 : count])
int read_signal(void *shot, const char *name, long first, long count, float *samples);

#pragma hpdl proxy
void close_shot(void *shot);

// Writes a shot with chirping modes of known number in noise.
int generate_shot(const char *path, int milliseconds);

#endif
