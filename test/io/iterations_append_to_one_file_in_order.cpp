// RUN: %compare %s --ranks 2,3,7
// FLAGS: -std=c++17
#include <cstdio>
#include <cstdlib>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <string>
#include <unistd.h>

static void append(const std::string &name, int value) {
  std::FILE *file = std::fopen(name.c_str(), "a");
  std::fprintf(file, "%*d\n", value % 9 == 0 ? 5000 : 1, value);
  std::fclose(file);
}

int main() {
  append("log.txt", -1);
#pragma hpdl independent
  for (int i = 0; i < 41; i++) {
    append("log.txt", i);
    append("./log.txt", -i);
    append("group" + std::to_string(i % 3), i);
    append("own" + std::to_string(i), i);
    std::ofstream("/dev/null", std::ios::app) << i;
  }
  std::ifstream log("log.txt");
  for (int value; log >> value;) std::printf("%d\n", value);

  const std::filesystem::path folder = ".";
#pragma hpdl independent schedule(cyclic)
  for (int i = 30; i > 0; i--) std::ofstream(folder / "log.txt", std::ios::app) << "cyclic " << i << '\n';

#pragma hpdl independent schedule(dynamic)
  for (int i = 0; i < 30; i++) {
    usleep(1000 * (i % 4));
    const int fd = open("raw", O_WRONLY | O_CREAT | O_APPEND, 0666), parts = open("parts", O_WRONLY | O_CREAT, 0666);
    if (write(fd, &i, sizeof i) < 0 || pwrite(parts, &i, sizeof i, i * sizeof i) < 0) std::abort();
    close(fd);
    close(parts);
  }

#pragma hpdl tasks
  {
#pragma hpdl task
    {
      usleep(20000);
      append("log.txt", 1);
    }
#pragma hpdl task
    append("log.txt", 2);
  }

  // What later iterations have appended is taken back.
#pragma hpdl independent
  for (int i = 0; i < 28; i++) {
    append("log.txt", i);
    if (i == 2) usleep(50000);
    if (i == 2) std::exit(3);
  }
}
