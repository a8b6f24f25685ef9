// RUN: %compare --ranks 1,2,3,7 %s
// FLAGS: -std=c++11 -Wall -Wextra -Wno-unknown-pragmas -Werror
#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

struct Info {
  int count;
  double values[3];
};
struct Session;

namespace archive {
static int opened;

#pragma hpdl proxy
Session *connect(const char *host, int port = 80) {
  static int ports[4];
  std::printf("connecting to %s\n", host ? host : "nowhere");
  ports[opened] = port;
  return reinterpret_cast<Session *>(&ports[opened++]);
}

#pragma hpdl proxy
int portOf(Session *session) noexcept { return *reinterpret_cast<int *>(session); }

void describe(int, Info &, long *);
#pragma hpdl proxy writes(info, *total)
void describe(int shot, Info &info, long *total);
} // namespace archive

void archive::describe(int shot, Info &info, long *total) {
  info.count += shot;
  info.values[1] = shot / 2.0;
  if (total) *total = shot * 100L;
}

extern "C" {
#pragma hpdl proxy
static const char *nameOf(int shot) {
  static char name[16];
  std::snprintf(name, sizeof name, "shot%d", shot);
  errno = shot;
  return shot % 5 ? name : nullptr;
}
}

#pragma hpdl proxy reads(from[0 : n]) writes(to[0 : n])
static void shift(const int *from, int *to, int n) {
  for (int k = 0; k < n; k++) to[k] = from[k] + 1;
}

#pragma hpdl proxy writes(rows[1 : count][ : ], bytes[0 : size])
static Info fill(double (*rows)[4], unsigned count, void *bytes, int size) {
  for (unsigned r = 1; r <= count; r++) rows[r][3] = r;
  std::fill_n(static_cast<char *>(bytes), size, 'x');
  return {size, {1, 2, 3}};
}

#pragma hpdl proxy
static int check(int shot) {
  std::printf("checked %d\n", shot);
  if (shot < 11) return shot;
  std::fprintf(stderr, "no shot %d\n", shot);
  std::exit(3);
}

struct Checked {
  int shot;
  ~Checked() { check(shot); }
};

template <class T> T twice(Session *session) {
  using archive::portOf;
  return T(2) * portOf(session);
}

int main() {
  std::atexit([] { std::printf("at the end: %s\n", nameOf(1)); });
  Session *sessions[] = {archive::connect("host"), archive::connect(nullptr, 8000)};
  const int n = 23;
  std::vector<double> result(n * 8);
#pragma hpdl independent
  for (int i = 0; i < n; i++) {
    Info info = {1, {7, 8, 9}};
    long total = 0;
    archive::describe(i, info, i % 2 ? &total : nullptr);
    const char *name = nameOf(i), *next = nameOf(5);
    const int error = errno;
    std::vector<int> chain(20000, i);
    shift(chain.data(), chain.data() + 1, 19999);
    shift(nullptr, nullptr, 0);
    double rows[3][4] = {};
    char text[8] = {};
    const Info filled = fill(rows, i % 3, text, i % 8);
    std::printf("%d: ", i);
    const Checked checked = {i % 11};
    std::printf("%s %d %d %s\n", name && !next ? "named" : "nameless", error, chain.back(), text);
    result[8 * i] = info.count + info.values[0] + info.values[1] + total + rows[1][3] + rows[2][3] +
                    filled.values[2] + twice<double>(sessions[i % 2]);
  }
  for (int i = 0; i < n; i++) std::printf("%g\n", result[8 * i]);
  const char *(*const pointer)(int) = nameOf;
  std::printf("%s %d\n", pointer(3), twice<int>(sessions[1]));
#pragma hpdl independent schedule(cyclic)
  for (int i = 0; i < n; i++) result[i] = check(i);
}
