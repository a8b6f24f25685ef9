// The other forms of new and delete must reach the two that the program defines.
// RUN: %compare --ranks 2 %s
#include <cstdio>
#include <cstdlib>
#include <new>

static int made, ended;
static void *marked;

void *operator new(std::size_t size) {
  void *block = size < std::size_t{1} << 60 ? std::malloc(size) : nullptr;
  if (!block) throw std::bad_alloc();
  if (size == 40008) marked = block, made++;
  return block;
}
void operator delete(void *block) noexcept {
  if (block == marked) marked = nullptr, ended++;
  std::free(block);
}

int main() {
  long *a = new (std::nothrow) long[5001];
#pragma hpdl independent
  for (int i = 0; i < 5001; i++) a[i] = 3 * i;
  std::printf("%ld\n", a[5000]);
  delete[] a;
  void *volatile refused = operator new[](std::size_t{1} << 61, std::nothrow);
  std::printf("%d %d %d\n", made, ended, refused == nullptr);
}
