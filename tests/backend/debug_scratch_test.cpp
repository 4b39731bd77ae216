// Compiled as for a Debug build of Kokkos, whose scratch space prints a message when it refuses.

#include <gtest/gtest.h>

#include <array>
#include <cstdio>

#include "emmer/backend/kokkos_quirks.hpp"

namespace {

using emmer::detail::backend::try_scratch;

TEST(DebugScratch, IsTriedInSilence) {
  std::array<char, 64> level_0{};
  std::array<char, 256> level_1{};
  Kokkos::ScratchMemorySpace<Kokkos::DefaultHostExecutionSpace> space(
      level_0.data(), level_0.size(), level_1.data(), level_1.size());

  testing::internal::CaptureStdout();
  EXPECT_EQ(try_scratch(space, 65, 0), nullptr);
  EXPECT_EQ(try_scratch(space, 257, 1), nullptr);
  EXPECT_EQ(try_scratch(space, 40, 0), level_0.data());
  EXPECT_EQ(try_scratch(space, 25, 0), nullptr);
  EXPECT_EQ(try_scratch(space, 24, 0), level_0.data() + 40);
  EXPECT_EQ(try_scratch(space, 256, 1), level_1.data());
  std::fflush(stdout);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "");

  testing::internal::CaptureStdout();
  EXPECT_EQ(space.get_shmem(1, 0), nullptr);
  std::fflush(stdout);
  EXPECT_NE(testing::internal::GetCapturedStdout(), "") << "Kokkos itself would have printed.";
}

}  // namespace
