#include "platform/Generators.h"
#include "platform/Machine.h"
#include "platform/Objects.h"
#include "platform/Process.h"
#include "platform/SelfTest.h"
#include "platform/Substitutes.h"

#include <algorithm>
#include <cstdlib>
#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <thread>
#include <unistd.h>

namespace hpdl::platform {
namespace {

double table[321];

TEST(Platform, TheSelfTestPassesAndLeavesNoTrace) {
  srandom(7);
  srand48(7);
  const std::pair expected{random(), drand48()};
  srandom(7);
  srand48(7);
  const std::vector<int> before = openDescriptors();
  EXPECT_STREQ(brokenAssumption(), nullptr);
  EXPECT_EQ(openDescriptors(), before);
  EXPECT_EQ((std::pair{random(), drand48()}), expected);
}

TEST(Platform, GeneratorsGoOnFromASavedState) {
  srandom(3);
  for (int k = 0; k < 100; k++) random();
  const RandomState saved = randomState();
  const std::pair next{random(), lrand48()};
  srandom(4);
  srand48(4);
  setRandomState(saved);
  EXPECT_EQ((std::pair{random(), lrand48()}), next);
}

TEST(Platform, AStaticArrayIsFoundWithItsSize) {
  const std::optional<LoadedObject> program = objectHolding(&table[320]);
  ASSERT_TRUE(program);
  EXPECT_EQ(program->name, "");
  EXPECT_FALSE(program->isSystemLibrary());
  EXPECT_EQ(variablesOf(*program)[reinterpret_cast<std::uintptr_t>(table)], sizeof table);
  EXPECT_FALSE(objectHolding(&program));
  EXPECT_TRUE(objectHolding(definitionOf("gnu_get_libc_version"))->isSystemLibrary());
}

TEST(Platform, SymbolsAreFoundByWholeNameOrByPrefix) {
  EXPECT_TRUE(programNames("lrand48"));
  EXPECT_FALSE(programNames("lrand4"));
  EXPECT_TRUE(programNamesAnyWithPrefix("lrand4"));
  EXPECT_FALSE(programNamesAnyWithPrefix("hpdl_no_such"));
}

TEST(Platform, AMissingModuleIsNamed) {
  EXPECT_EQ(loadModule("libhpdl_absent.so", "anything"), nullptr);
  EXPECT_NE(std::string(loaderError()).find("libhpdl_absent.so"), std::string::npos);
}

TEST(Platform, OnlyTheFirstThreadsStackHoldsCallersFrames) {
  const int local = 0;
  EXPECT_TRUE(isFirstThread());
  EXPECT_TRUE(isInACallersFrame(&local));
  EXPECT_FALSE(isInACallersFrame(table));
  std::thread([&] {
    EXPECT_FALSE(isFirstThread());
    EXPECT_FALSE(isInACallersFrame(&local));
    EXPECT_GE(threadCount(), 2);
  }).join();
}

TEST(Platform, ReadingThroughTheKernelNeverFaults) {
  void *page = mmap(nullptr, pageSize(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  double copy = 0;
  table[0] = 2.5;
  EXPECT_FALSE(readWithoutFaulting(page, &copy, sizeof copy));
  EXPECT_TRUE(readWithoutFaulting(table, &copy, sizeof copy));
  EXPECT_EQ(copy, 2.5);
  munmap(page, pageSize());
}

TEST(Platform, WhatAnOldGlibcLacksHasASubstitute) {
  using Status = struct stat;
  const auto byPath = [](const char *name) {
    Status status{};
    EXPECT_EQ(reinterpret_cast<int (*)(const char *, Status *)>(substituteFor(name))("/proc/self", &status),
              0);
    return status.st_mode & S_IFMT;
  };
  EXPECT_EQ(byPath("stat"), S_IFDIR);
  EXPECT_EQ(byPath("lstat"), S_IFLNK);

  const auto byNumber = reinterpret_cast<int (*)(int, Status *)>(substituteFor("fstat"));
  const int fd = fcntl(STDERR_FILENO, F_DUPFD, 900);
  Status ours{}, glibcs{};
  EXPECT_EQ(byNumber(fd, &ours), fstat(fd, &glibcs));
  EXPECT_EQ(ours.st_ino, glibcs.st_ino);
  reinterpret_cast<void (*)(int)>(substituteFor("closefrom"))(fd);
  EXPECT_EQ(byNumber(fd, &ours), -1);
  EXPECT_EQ(errno, EBADF);
  EXPECT_LT(reinterpret_cast<unsigned (*)(unsigned)>(substituteFor("arc4random_uniform"))(3), 3U);
}

TEST(Platform, DescriptorsAreListedWithTheirPaths) {
  const int fd = open("/dev/null", O_RDONLY);
  EXPECT_EQ(std::ranges::count(openDescriptors(), fd), 1);
  EXPECT_EQ(pathOf(fd), "/dev/null");
  close(fd);
  EXPECT_EQ(std::ranges::count(openDescriptors(), fd), 0);
  EXPECT_EQ(pathOf(fd), "");
}

} // namespace
} // namespace hpdl::platform
