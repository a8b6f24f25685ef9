#include "elsewhere.h"

unsigned long digest(const void *bytes, size_t size) {
  unsigned long sum = 0;
  for (size_t i = 0; i < size; i++) sum = sum * 31 + ((const unsigned char *)bytes)[i];
  return sum;
}
