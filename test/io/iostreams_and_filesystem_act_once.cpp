// RUN: %compare %s
// FLAGS: -std=c++17
// STDIN: echo title; seq 200000
#include "Inputs/agreed.h"

#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>

namespace fs = std::filesystem;

static std::ofstream lasting("lasting");

struct Farewell {
  ~Farewell() { lasting << "from a destructor\n"; }
} farewell;

int main() {
  std::ios::sync_with_stdio(false);
  std::string word;
  long sum = 0;
  std::getline(std::cin, word);
  for (long x; std::cin >> x;) sum += x;
  SHOW(sum + word.size());

  SHOW(fs::create_directories("tree/deep/deeper"));
  std::fstream both("tree/deep/file", std::ios::in | std::ios::out | std::ios::trunc);
  for (int i = 0; i < 5000; i++) both << "word" << i << '\n';
  both.seekg(10000) >> word;
  SHOW(word.size() + both.tellg());
  both.close();

  SHOW(fs::copy_file("tree/deep/file", "copy"));
  SHOW(fs::file_size("copy"));
  SHOW(std::ifstream("copy").rdbuf()->in_avail());
  fs::copy("tree", "other", fs::copy_options::recursive);
  SHOW(std::distance(fs::recursive_directory_iterator("other"), {}));
  SHOW(fs::remove_all("tree"));
  SHOW(fs::canonical("other/deep/..").filename() == "other");
  try {
    fs::rename("tree", "nowhere");
  } catch (const fs::filesystem_error &error) {
    SHOW(error.code().value());
  }
  std::clog << "finished\n";
}
