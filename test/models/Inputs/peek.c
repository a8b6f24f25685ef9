long peek(long address) {
  long sum = 0;
  for (int c = 0; c < 64; c++) sum += ((const unsigned char *)address)[c];
  return sum;
}
