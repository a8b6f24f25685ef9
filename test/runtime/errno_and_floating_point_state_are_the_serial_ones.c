// RUN: %compare %s --ranks 2,3,7
// FLAGS: -lm -frounding-math
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <sys/stat.h>

enum { N = 700 };
static double x[N], y[N];

static void logarithms(void) {
#pragma hpdl independent
  for (int i = 0; i < N; i++) y[i] = log(x[i]);
}

static void show(const char *when) {
  const int error = errno;
  printf("%s: %d, flags %d\n", when, error, fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW));
}

static void roundUpAndClear(void) {
  fesetround(FE_UPWARD);
  feclearexcept(FE_ALL_EXCEPT);
}

int main(void) {
  for (int i = 0; i < N; i++) x[i] = 1 + i;
  errno = ENOTTY;
  logarithms();
  show("nothing set");

  // The later iteration wins, whichever rank has it, and a later loop that sets nothing changes nothing.
  for (int order = 0; order < 2; order++) {
    x[10] = -order, x[600] = order - 1;
    errno = 0;
    feclearexcept(FE_ALL_EXCEPT);
    logarithms();
#pragma hpdl independent schedule(cyclic, 9)
    for (int i = 0; i < N; i++) x[i] = fabs(x[i]) + 1;
    puts("between");
    show("two iterations");
  }

  // Replicated code after the loop wins, also with the value that errno had before it.
  x[400] = 0;
  errno = ENOENT;
  logarithms();
  if (fopen("missing", "r") == NULL) show("a later call");

  // The program keeps the address of errno.
  int *kept = &errno;
  *kept = 0;
#pragma hpdl independent
  for (int i = 0; i < N; i++) y[i] = sqrt(600.0 - i);
  printf("%d\n", *kept);
  static struct {
    int *error;
  } context;
  context.error = kept;
  *context.error = 0;
#pragma hpdl independent
  for (int i = 0; i < N; i++) y[i] = sqrt(600.0 - i);
  printf("%d\n", *context.error);

  // A loop reads what the one before has left.
  errno = 0;
#pragma hpdl independent
  for (int i = 0; i < N; i++) y[i] = sqrt(600.0 - i);
#pragma hpdl independent
  for (int i = 0; i < N; i++) y[i] = errno;
  printf("%g\n", y[0]);

  // A `single` sees what loops have left, and leaves what it sets.
  int made = 0;
  errno = 0;
  feclearexcept(FE_ALL_EXCEPT);
  logarithms();
#pragma hpdl single writes(made)
  {
    show("in a single");
    made = mkdir(".", 0777);
  }
  printf("%d %d\n", made, errno == EEXIST);

  void (*volatile unseen)(void) = roundUpAndClear;
#pragma hpdl single writes(made)
  unseen();
#pragma hpdl independent
  for (int i = 0; i < N; i++) y[i] = 1 / (x[i] + 2);
  for (int i = 0; i < N; i += 33) printf("%a\n", y[i]);
  show("cleared");
}
