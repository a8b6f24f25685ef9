// RUN: %compare %s
// FLAGS: -pthread
#include "Inputs/agreed.h"

#include <fstream>
#include <thread>

static long spread[50000];

int main() {
#pragma hpdl independent
  for (int i = 0; i < 50000; i++) spread[i] = i;

  std::ofstream before("before");
  std::thread([&] {
    puts("from a thread");
    before << "opened by the first thread" << std::endl;
    std::ofstream("draft", std::ios::app) << "opened by this one\n";
    std::ofstream("array").write(reinterpret_cast<char *>(spread), sizeof spread);
    rename("draft", "final");
  }).join();
  SHOW(before.tellp());
  SHOW(std::ifstream("final", std::ios::ate).tellg());
}
