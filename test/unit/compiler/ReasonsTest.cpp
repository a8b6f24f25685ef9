#include "basic/Reasons.h"

#include <gtest/gtest.h>

namespace hpdlc::test {
namespace {

TEST(Reasons, AMessageHasItsWordsAndThenItsWayOut) {
  EXPECT_EQ(Cause(Reason::LeavesLoop, "break").text(),
            "'break' leaves the independent loop; set a flag, and test it after the loop");
  EXPECT_EQ(Cause(Reason::Unfollowed, "T{0}").text(), "hpdlc does not follow 'T{0}'");
}

TEST(Reasons, TheFirstErrorOutranksAnyFallback) {
  std::optional<Refusal> worst;
  for (const Reason reason :
       {Reason::Coroutine, Reason::TooLarge, Reason::BoundChanges, Reason::NoRandomAccess, Reason::Cleanup})
    EXPECT_EQ(keepWorst(worst, {reason}), reason == Reason::Coroutine || reason == Reason::BoundChanges);
  EXPECT_EQ(worst->cause.reason, Reason::BoundChanges);
}

} // namespace
} // namespace hpdlc::test
