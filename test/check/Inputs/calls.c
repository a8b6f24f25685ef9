double total_flux;

void fill(double *row, int count, double value) {
  for (int j = 0; j < count; j++) row[j] = value + j;
}

double sum(const double *row, int count) {
  double result = 0;
  for (int j = 0; j < count; j++) result += row[j];
  return result;
}

void add_flux(double flux) { total_flux += flux; }
void bump(int *counter) { ++*counter; }
