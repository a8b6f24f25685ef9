#include "driver/Options.h"

#include <gtest/gtest.h>

namespace hpdlc {
namespace {

TEST(DriverOptions, TheLongestNameWins) {
  EXPECT_EQ(findOption("-include")->role, Role::IncludeFile);
  EXPECT_EQ(findOption("-include-pch")->name, "-include-pch");
  EXPECT_EQ(findOption("-mavx2")->role, Role::Parse);
  EXPECT_EQ(findOption("-mllvm")->arity, Arity::Separate);
}

TEST(DriverOptions, AFlagIsNotThePrefixOfAnother) {
  EXPECT_EQ(findOption("-c")->role, Role::Stage);
  EXPECT_EQ(findOption("-cxx-isystem"), nullptr);
  EXPECT_EQ(findOption("-export-dynamic"), nullptr);
}

} // namespace
} // namespace hpdlc
