// RUN: %compare %s
// FLAGS: -lfftw3
#include "../io/Inputs/agreed.h"

#include <fftw3.h>
#include <unistd.h>

int main(void) {
  SHOW(symlink("/dev/stdout", "wisdom"));
  fflush(stdout);
  SHOW(fftw_export_wisdom_to_filename("wisdom"));
  SHOW(unlink("wisdom"));
  SHOW(fftw_export_wisdom_to_filename("wisdom"));
  SHOW(fftw_import_wisdom_from_filename("wisdom"));
  SHOW(unlink("wisdom"));
  return 0;
}
