// Stands for a library, such as OpenBLAS, whose threads the runtime lets run on every rank.
#include <pthread.h>
#include <stdlib.h>

void start_worker(pthread_t *thread, void *(*work)(void *), void *argument) {
  if (pthread_create(thread, NULL, work, argument) != 0) abort();
}
