#include "Translated.h"

namespace hpdlc::test {
namespace {

TEST(Effects, AStencilReadsItsNeighbours) {
  EXPECT_EQ(effectsOf("a[i] = b[i - 1] + b[i + 1];"),
            (Lines{"read 8 at b, 8*i - 8", "read 8 at b, 8*i + 8", "write 8 at a, 8*i"}));
}

TEST(Effects, CallsAreFollowedIntoTheirBodies) {
  EXPECT_EQ(effectsOf("*at(a, i) = 0;", "static double *at(double *p, long j) { return p + 2 * j + 1; }"),
            (Lines{"write 8 at a, 16*i + 8"}));
}

TEST(Effects, AnInnerLoopIsLoggedOnceAsARange) {
  EXPECT_EQ(effectsOf("for (double *p = a + 4 * i; p != a + 4 * i + 4;) *p++ = 0;"),
            (Lines{"write 8 at a, 32*i + range(0, 31, 8)"}));
}

TEST(Effects, ABranchGuardsItsAccesses) {
  EXPECT_EQ(effectsOf("if (i < 7) a[i] = 0; else b[i] = 0;"),
            (Lines{"write 8 at a, 8*i when lt(i, 7)", "write 8 at b, 8*i when not(lt(i, 7))"}));
}

TEST(Effects, AnAccumulationIsOneUpdate) {
  EXPECT_EQ(effectsOf("a[k[i]] += 1;"), (Lines{"read 4 at k, 4*i", "update sum 8 at a, 8*load_i32(k, 4*i)"}));
}

TEST(Effects, WhatIsRolledBackLeavesNoTrace) {
  // Each of these is first tried as the search for an extreme, or as an update, and then run as it stands.
  EXPECT_EQ(effectsOf("if (b[i] > *a) { *a = b[i]; g(); }", "void g(void);"),
            (Lines{"read 8 at b, 8*i", "read 8 at a, 0", "read 8 at b, 8*i when not(eq(?, 0))",
                   "write 8 at a, 0 when not(eq(?, 0))", "unseen BodyElsewhere", "external"}));
  EXPECT_EQ(effectsOf("int t[2] = {0, 0}; t[k[i]] += 1;"), (Lines{"read 4 at k, 4*i"}));
}

TEST(Effects, ACallIntoAnotherFileIsUnseen) {
  EXPECT_EQ(effectsOf("step(a);", "void step(double *);"), (Lines{"unseen BodyElsewhere", "external"}));
}

TEST(Effects, AModelSaysWhatALibraryCallTouches) {
  EXPECT_EQ(effectsOf("memcpy(a + 2 * i, b + 2 * i, 16);", "#include <string.h>"),
            (Lines{"read 16 at b, 16*i", "write 16 at a, 16*i"}));
  EXPECT_EQ(effectsOf("rand();", "#include <stdlib.h>"), (Lines{"hidden state HiddenState"}));
}

TEST(Effects, BlasTouchesOnlyTheRowThatItIsGiven) {
  EXPECT_EQ(effectsOf("cblas_dcopy(n, b + i, 9, a + n * i, 1);", "#include <cblas.h>"),
            (Lines{"read 8 at b, 8*i + 72*range(0, wrap_i32(n) - 1, 1) partial",
                   "write 8 at a, 8*i*n + 8*range(0, wrap_i32(n) - 1, 1)", "external"}));
}

TEST(Effects, AShiftByAFixedAmountIsFollowed) {
  EXPECT_EQ(effectsOf("a[i << n] = 0;"), (Lines{"write 8 at a, 8*i*shr(4611686018427387904, -n + 62)"}));
}

TEST(Effects, AHandlerForEverythingEndsAThrow) {
  EXPECT_EQ(effectsOf("if (i == 3) throw 1;", "", "cpp"), (Lines{"may throw", "external"}));
  EXPECT_EQ(effectsOf("try { if (i == 3) throw 1; } catch (...) {}", "", "cpp"), (Lines{"external"}));
}

TEST(Effects, TheNamesOfVariablesMeanNothing) {
  const Translation translation =
      translated("void f(double *select, long real, long bytes) {\n#pragma hpdl independent\nfor (long when "
                 "= 0; when < 9; when++) select[when + real + bytes] = 0; }");
  EXPECT_EQ(translation.outcome, Translation::Outcome::Translated);
  EXPECT_NE(translation.effects.find("write 8 at select, 8*when + 8*real + 8*bytes"), std::string::npos)
      << translation.effects;
}

} // namespace
} // namespace hpdlc::test
