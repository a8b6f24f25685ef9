// The runtime cannot follow the streams of a second C++ library.
// RUN: %compare --ranks 3 %s
// FLAGS: -static-libstdc++
#include <fstream>

int main() {
  std::ofstream table("table");
#pragma hpdl independent
  for (int i = 0; i < 100; i++) table << i * i << '\n';
}
