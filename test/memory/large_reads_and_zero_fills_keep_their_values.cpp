// RUN: %compare --ranks 3 %s
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <fstream>
#include <unistd.h>
#include <vector>

constexpr long row = 3001, rows = 1403, n = row * rows;

static void check(const char *what, const long *a) {
  unsigned long sum = 0;
#pragma hpdl independent
  for (long i = 0; i < n; i++) sum += a[i] * (i % 11 + 1);
  std::printf("%s: %lu %ld %ld\n", what, sum, a[n / 5], a[n - n / 5]);
}

static long middleOf(const long *a, long count) {
  long middle = a[count / 2];
  if (count < 0) {
#pragma hpdl independent
    for (long i = 0; i < count; i++) middle += a[i];
  }
  return middle;
}

static void zeros() {
  long *a = static_cast<long *>(std::malloc(n * sizeof *a));
  // The zeros end halfway, and the code goes back over them.
  volatile long *slowly = a;
  for (long i = 0; i < n; i++) slowly[i] = i == n / 2 || i == n - 1;
  a[n / 5] = 7;
  check("loop", a);
#pragma hpdl independent
  for (long i = 0; i < n; i++) a[i] = i;
  std::memset(reinterpret_cast<char *>(a) + 4099, 0, (n - 1000) * sizeof *a);
  check("memset of spread data", a);
  std::free(a);

  // Neither the kernel nor a new owner of the pages may meet the protection.
  a = static_cast<long *>(std::calloc(n, sizeof *a));
  a = static_cast<long *>(std::realloc(a, (n + 1) * sizeof *a));
  std::free(a);
  a = static_cast<long *>(std::malloc(n * sizeof *a));
  const int fd = open("/dev/zero", O_RDONLY);
  std::printf("%ld\n", static_cast<long>(read(fd, a, n * sizeof *a)));
  close(fd);
  std::free(a);
}

struct Record {
  explicit Record(const long *value) : value(value) {}
  virtual ~Record() = default;
  virtual long twice() const { return 2 * *value; }
  const long *value;
  long padding[62] = {};
};

// Objects that are made while a file is read hold pointers, which every rank must keep.
static void objects(std::FILE *file, const std::vector<long> &values) {
  const long count = 70000;
  std::vector<Record> records;
  records.reserve(count);
  std::rewind(file);
  long line[40], sum = 0;
  for (long i = 0; i < count && std::fread(line, sizeof line, 1, file) == 1; i++) records.emplace_back(&values[line[0] / 3]);
#pragma hpdl independent schedule(cyclic, 1000)
  for (long i = 0; i < count; i++) sum += records[i].twice();
  std::printf("objects: %ld\n", sum);
}

int main() {
  zeros();
  std::vector<long> source(n);
#pragma hpdl independent
  for (long i = 0; i < n; i++) source[i] = i * 3 + 1;
  std::FILE *file = std::fopen("data", "w+b");
  std::fwrite(source.data(), sizeof(long), n, file);

  // One statement reads rows, and uses the earlier ones.
  std::vector<long> a(n);
  std::rewind(file);
  long sum = 0;
  for (long i = 0; i < rows; i++) {
    sum += static_cast<long>(std::fread(&a[i * row], sizeof(long), row, file));
    if (i % 400 == 399) sum += a[i * row / 3] + middleOf(a.data(), i * row);
  }
  std::printf("%ld\n", sum);
  check("rows", a.data());

  // The file ends inside an item, and the array is spread already.
  std::fseek(file, 5, SEEK_SET);
  std::printf("%zu items\n", std::fread(a.data(), sizeof(long), n, file));
  a[n - 1] = 0;
  check("again", a.data());

  // Each rank has another address for a library's variable.
  std::vector<long> b(n);
  std::rewind(file);
  for (long i = 0; i < rows; i++)
    if (std::fread(&b[i * row], sizeof(long), row, file) == row) b[i * row] = reinterpret_cast<long>(std::strerror(1));
  for (long i = 0; i < rows; i++) b[i * row] = static_cast<long>(std::strlen(reinterpret_cast<char *>(b[i * row])));
  check("pointers", b.data());

  // The values go through a variable, and the code goes back to some of them.
  std::vector<long> parsed(n);
  std::rewind(file);
  for (long i = 0, value = 0; i < n && std::fread(&value, sizeof value, 1, file) == 1; i++)
    parsed[i] = value % 1000 + (i % 1000000 == 999999 ? parsed[i / 3]++ : 0);
  check("parsed", parsed.data());

  objects(file, source);

  std::vector<long> c(n);
#pragma hpdl decompose c[rows][row](block, *)
  std::ifstream("data").read(reinterpret_cast<char *>(c.data()), n * sizeof(long));
  std::fclose(file);
  std::fclose(std::fopen("data", "w"));
#pragma hpdl independent
  for (long i = 0; i < rows; i++)
    for (long j = 1; j < row; j++) c[i * row + j] += c[i * row + j - 1] % 5;
  check("after the file has changed", c.data());
}
