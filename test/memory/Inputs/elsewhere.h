#include <stddef.h>

// hpdlc cannot see into this, so arrays are closed when it runs.
unsigned long digest(const void *bytes, size_t size);
