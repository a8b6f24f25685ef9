#include "../RunningRank.h"
#include "Translated.h"

namespace hpdlc::test {
namespace {

/// The lines of the last footprint in the generated source.
std::string footprintIn(llvm::StringRef generated) {
  std::string text = "independent 1 f\n";
  for (llvm::StringRef line : llvm::drop_begin(llvm::split(generated.rsplit("\"independent ").second, '\n')))
    if (line = line.trim(); line.consume_front("\"")) text += line.rsplit("\\n\"").first.str() + "\n";
  return text;
}

TEST(TranslatedLoops, WhatTheCompilerDeclaresIsWhatTheRuntimeNeeds) {
  const std::string footprint =
      footprintIn(translated("void f(long *to, const long *from) {\n#pragma hpdl independent\n"
                             "for (long i = 0; i < 1000; i++) to[i] = from[i == 0 ? 999 : i - 1] + i; }")
                      .text);
  hpdl::test::RunningRank::runJob(7, [&](hpdl::test::RunningRank &rank) {
    std::span<hpdl::Int> to = rank.allocate(1000), from = rank.allocate(1000);
    for (int step = 0; step < 3; step++) {
      rank.loop(footprint, {hpdl::addressOf(to.data()), hpdl::addressOf(from.data())}, 1000,
                [&](hpdl::Int i) { to[i] = from[(i + 999) % 1000] + i; });
      std::swap(to, from);
    }
    EXPECT_LT(rank.iterations, 3 * 150);
    rank.close();
    for (int i = 0; i < 1000; i++) ASSERT_EQ(from[i], i + (i + 999) % 1000 + (i + 998) % 1000);
  });
}

} // namespace
} // namespace hpdlc::test
