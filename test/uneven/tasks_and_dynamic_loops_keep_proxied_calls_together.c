// RUN: %compare --ranks 3 %s
#include <stdio.h>
#include <unistd.h>
static int shot;
#pragma hpdl proxy
void open_shot(int s);
#pragma hpdl proxy
int read_shot(void);
void open_shot(int s) {
  shot = s;
  usleep(500);
}
int read_shot(void) {
  usleep(300);
  return shot * 2;
}
int main(void) {
  int a, b, c, d, r[60];
#pragma hpdl tasks
  {
#pragma hpdl task
    {
      open_shot(1);
      a = read_shot();
    }
#pragma hpdl task
    {
      open_shot(2);
      b = read_shot();
    }
#pragma hpdl task
    {
      open_shot(3);
      c = read_shot();
    }
#pragma hpdl task
    {
      open_shot(4);
      d = read_shot();
    }
  }
#pragma hpdl independent schedule(dynamic, 2)
  for (int i = 0; i < 60; i++) {
    open_shot(i);
    r[i] = read_shot();
  }
  printf("%d %d %d %d\n", a, b, c, d);
  for (int i = 0; i < 60; i++) printf("%d ", r[i]);
}
