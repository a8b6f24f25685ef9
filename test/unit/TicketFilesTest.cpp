#include "ticket/Files.h"

#include <atomic>
#include <gtest/gtest.h>
#include <thread>
#include <unistd.h>

namespace hpdl::ticket {
namespace {

TEST(TicketFiles, AFileThatIsRewrittenIsNeverSeenEmpty) {
  const std::string path = testing::TempDir() + "hpdl-count-" + std::to_string(getpid());
  const auto put = [&](const char *text) { return carryOut({{Change::Write, path, text, 0600}}); };
  ASSERT_EQ(put("a longer text\n"), "");
  ASSERT_EQ(put("0\n"), "");
  EXPECT_EQ(readFile(path), "0\n");
  std::atomic<bool> isDone = false;
  std::thread writer([&] {
    for (int k = 0; k < 2000; k++) EXPECT_EQ(put(k % 2 == 0 ? "1\n" : "2\n"), "");
    isDone = true;
  });
  int torn = 0;
  while (!isDone) torn += readFile(path).value_or("").size() != 2 ? 1 : 0;
  writer.join();
  EXPECT_EQ(torn, 0);
  unlink(path.c_str());
}

} // namespace
} // namespace hpdl::ticket
