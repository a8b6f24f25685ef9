void smooth_row(int n, const long *above, const long *below, long *out) {
  for (int j = 0; j < n; j++) out[j] = above[j] + 3 * below[j];
}
void count_odd(int n, const long *row, int *count) {
  *count = 0;
  for (int j = 0; j < n; j++) *count += row[j] % 2;
}
void add_to(long *total, long value) { *total += value; }
void read_size(int *size) { *size = 17; }
int *kept;
void keep_place(int *place) { kept = place; }
void set_kept(void) { *kept = 17; }
