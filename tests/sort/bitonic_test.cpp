#include <emmer/sort.hpp>
#include <functional>

#include "support/sort_checks.hpp"

namespace test {
namespace {

class BitonicSort : public testing::Test {
 protected:
  emmer::Context<Space> context{Space{}};
};

TEST_F(BitonicSort, SortsEveryShortLength) {
  for (Index length = 0; length <= 600; ++length)
    check_bitonic<unsigned>(context, length, emmer::ascending);
}

TEST_F(BitonicSort, SortsIntegersOfEachWidth) {
  for (Index const length : lengths_up_to(16)) {
    check_bitonic<unsigned>(context, length, emmer::ascending);
    check_bitonic<std::int64_t>(context, length, emmer::descending);
    check_bitonic<std::int8_t>(context, length, emmer::ascending);
    check_bitonic<std::uint16_t>(context, length, emmer::descending);
  }
}

TEST_F(BitonicSort, PutsNaNsLastInBothOrders) {
  for (Index const length : lengths_up_to(14)) {
    check_bitonic<float>(context, length, emmer::ascending);
    check_bitonic<float>(context, length, emmer::descending);
    check_bitonic<double>(context, length, emmer::ascending);
  }
}

TEST_F(BitonicSort, SortsPastOnePassAStage) {
  check_bitonic<unsigned>(context, 700'001, emmer::ascending);
  check_bitonic_by_key<float, int>(context, 300'001, emmer::descending);
}

TEST_F(BitonicSort, FollowsTheUsersOrder) {
  for (Index const length : lengths_up_to(15)) {
    check_bitonic<int>(context, length, ByRemainder{1000});
    check_bitonic_by_key<Record<3>, int>(context, length, ByRemainder{7});
  }
}

TEST_F(BitonicSort, TakesTheStandardOrders) {
  check_bitonic<unsigned>(context, 5000, std::less<>{});
  check_bitonic<std::int64_t>(context, 5000, std::greater<>{});
}

TEST_F(BitonicSort, KeepsValuesWithTheirKeys) {
  for (Index const length : lengths_up_to(14)) {
    check_bitonic_by_key<float, int>(context, length, emmer::descending);
    check_bitonic_by_key<int, double>(context, length, emmer::ascending);
    check_bitonic_by_key<std::uint64_t, std::uint16_t>(context, length, emmer::ascending);
  }
}

TEST_F(BitonicSort, MovesValuesTooLargeForScratch) {
  for (Index const length : lengths_up_to(11))
    check_bitonic_by_key<unsigned, Record<25>>(context, length, emmer::ascending);
}

TEST_F(BitonicSort, TakesStridedAndUnalignedViews) {
  for (Index const length : {5, 1000, 20'001}) {
    check_bitonic<unsigned>(context, length, emmer::ascending, {.start = 1});
    check_bitonic<unsigned>(context, length, emmer::ascending, {.start = 2, .stride = 3});
    check_bitonic_by_key<float, int>(context, length, emmer::descending, {.start = 3},
                                     {.stride = 2});
  }
}

TEST_F(BitonicSort, SortsWithEveryTileSize) {
  for (int const bytes : {1, 512, 3000}) {
    context.settings<emmer::SortSettings>().cpu_tile_bytes = bytes;
    check_bitonic<unsigned>(context, 9001, emmer::ascending);
    check_bitonic<int>(context, 3001, ByRemainder{1000});
  }
}

TEST_F(BitonicSort, SortsOneColumnByAnother) {
  std::vector<int> const pairs{3, 30, 1, 10, 2, 20};
  auto const storage = to_device(pairs);
  Kokkos::View<int**, Kokkos::LayoutRight, Memory> const matrix(storage.data(), 3, 2);
  emmer::bitonic_sort_by_key(Space{}, Kokkos::subview(matrix, Kokkos::ALL, 0),
                             Kokkos::subview(matrix, Kokkos::ALL, 1), ByRemainder{100});
  EXPECT_EQ(to_host(storage), (std::vector<int>{1, 10, 2, 20, 3, 30}));
}

TEST_F(BitonicSort, RefusesBadArgumentsBeforeWriting) {
  auto const keys = to_device<int>({3, 2, 1});
  ByRemainder const order{100};
  EXPECT_EQ(message_of(
                [&] { emmer::bitonic_sort_by_key(context, keys, Array<int>("values", 4), order); }),
            "emmer::bitonic_sort_by_key: there are 3 keys but 4 values");
  EXPECT_TRUE(contains(message_of([&] { emmer::bitonic_sort_by_key(context, keys, keys, order); }),
                       "overlap"));
  context.settings<emmer::SortSettings>().cpu_tile_bytes = 0;
  EXPECT_TRUE(contains(message_of([&] { emmer::bitonic_sort(context, keys, order); }),
                       "cpu_tile_bytes is 0"));
  EXPECT_EQ(to_host(keys), (std::vector<int>{3, 2, 1}));
}

}  // namespace
}  // namespace test
