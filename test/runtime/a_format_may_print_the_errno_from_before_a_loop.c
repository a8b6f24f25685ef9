// The format is not where the call is.
// RUN: %compare %s --ranks 3
#include <errno.h>
#include <stdio.h>

static const char *format = "%m";

int main(void) {
  long length = 0;
  errno = EIO;
#pragma hpdl independent
  for (int i = 0; i < 100; i++) {
    char text[80];
    length += snprintf(text, sizeof text, format, 0);
  }
  #pragma hpdl independent
  for (int i = 0; i < 100; i++) {
    char text[80];
    const char built[] = {'%', 'm', 0};
    length += snprintf(text, sizeof text, built, 0);
  }
  printf("%ld\n", length);
}
