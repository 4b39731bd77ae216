// The GPU's bin, gather and adaptive radix sort, run on the host.

#include "support/emulated_gpu.hpp"
#include "support/kernels.hpp"
#include "support/particle_checks.hpp"

namespace test {
namespace {

using namespace emmer::detail::sorting;

/// Sorts with low limits. Returns what the device chose, and the long runs of ties that it found.
template <class Gpu = Waves32, class Key>
std::pair<PassChoice, Index> check_radix(std::vector<Key> const& input, Index portion_tiles = 100) {
  emmer::Context<Gpu> context;
  SortCase const reference(input, emmer::ascending);
  auto keys = input;
  auto values = reference.template values<int>();
  auto const* const plan =
      radix_sort_gpu<emmer::Ascending>(context, Pairs<Key, int>{{keys.data()}, {values.data()}},
                                       std::ssize(keys), {portion_tiles, 1});
  reference.expect_stable(keys);
  reference.expect_values(values);
  return {plan->choice, plan->long_runs};
}

std::vector<unsigned> keys_with_bits(unsigned varying, Index length = 10'000) {
  auto keys = random_keys<unsigned>(length);
  for (unsigned& key : keys) key &= varying;
  return keys;
}

TEST(EmulatedRadix, TakesWideDigitsWhereTheySaveAPass) {
  PassChoice const choice = check_radix(keys_with_bits(0x3ffffU << 6U, 20'000), 2).first;
  EXPECT_TRUE(choice.layout.is_wide());
  EXPECT_EQ(choice.moving_passes, 0b0110);
}

TEST(EmulatedRadix, MovesAsItCountsForAnOddNumberOfPasses) {
  auto keys = keys_with_bits(3);
  PassChoice choice = check_radix(keys).first;
  EXPECT_TRUE(choice.starts_in_spare);
  EXPECT_EQ(choice.moving_passes, 1);

  keys[1] |= 1U << 30U;
  choice = check_radix(keys).first;
  EXPECT_FALSE(choice.starts_in_spare);
  EXPECT_EQ(choice.moving_passes, 0b1001);
}

TEST(EmulatedRadix, CopiesWhereItsSampleMissedAPass) {
  auto keys = keys_with_bits(0xffff);
  keys[1] |= 1U << 30U;
  PassChoice const choice = check_radix(keys).first;
  EXPECT_EQ(choice.sorting_passes, 0b1011);
  EXPECT_EQ(choice.moving_passes, 0b1111);
}

TEST(EmulatedRadix, LeavesLowDigitsToRunsOfTies) {
  // One run is long, one is as long as a short one may be, and the others have a few keys.
  auto keys = clumped_keys(66'000, 120, 1, 0xff00ff00ff);
  for (int i = 0; i < longest_short_run - 2; ++i) keys[1 + 120 * i] = keys[1] ^ (keys[2 + i] & 0xf);
  auto const [choice, long_runs] = check_radix(keys);
  EXPECT_GE(choice.first_pass, 5);
  EXPECT_EQ(long_runs, 1);
}

TEST(EmulatedRadix, RunsEveryPassForAClumpThatOneTeamWouldTakeLongOver) {
  EXPECT_EQ(check_radix(clumped_keys(4000, 10, 1, 0xff)).first.first_pass, 0);
}

template <class Gpu>
class EmulatedParticles : public testing::Test {
 protected:
  emmer::Context<Gpu> context;
};
using Gpus = testing::Types<Waves32, Waves64>;
TYPED_TEST_SUITE(EmulatedParticles, Gpus, );

TYPED_TEST(EmulatedParticles, AreBinned) {
  expect_kernels({"sort::bin_count", "sort::bin_pass", "sort::bin_search", "sort::bin_mark"}, [&] {
    check_bin(this->context, cells_in(Spread::nearly_in_order, 9000, 512), 512);
    check_bin<Index, Index>(this->context, cells_in(Spread::scattered, 500, 70'000), 70'000,
                            {.stride = 2});
    check_bin(this->context, cells_in(Spread::one_cell, 100, 300), 300);
    check_bin(this->context, {}, 5);
  });
}

TEST(EmulatedGather, MovesColumnsAndWords) {
  emmer::Context<Waves64> context;
  expect_kernels({"sort::move_columns", "sort::move_words"}, [&] {
    for (int layouts = 0; layouts < 8; ++layouts)
      check_moves<int>(context, layouts >= 4, 300, 301, layouts / 2 % 2 == 1, layouts % 2 == 1);
  });
}

}  // namespace
}  // namespace test
