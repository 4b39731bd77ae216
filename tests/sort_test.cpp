#include <emmer/sort.hpp>
#include <functional>
#include <numeric>

#include "support/sort_checks.hpp"

namespace test {
namespace {

/// Around each power of two, since vectors, registers, tiles and passes all change at those.
std::vector<Index> lengths_up_to(int bits) {
  std::vector<Index> lengths{0, 11, 100, 1000, 12345};
  for (int bit = 1; bit <= bits; ++bit) {
    for (int const step : {-1, 0, 1}) lengths.push_back((Index{1} << bit) + step);
  }
  return lengths;
}

class BitonicSort : public testing::Test {
 protected:
  emmer::Context<Space> context{Space{}};
};

TEST_F(BitonicSort, SortsEveryShortLength) {
  for (Index length = 0; length <= 600; ++length)
    check_sort<unsigned>(context, length, emmer::ascending);
}

TEST_F(BitonicSort, SortsIntegersOfEachWidth) {
  for (Index const length : lengths_up_to(16)) {
    check_sort<unsigned>(context, length, emmer::ascending);
    check_sort<std::int64_t>(context, length, emmer::descending);
    check_sort<std::int8_t>(context, length, emmer::ascending);
    check_sort<std::uint16_t>(context, length, emmer::descending);
  }
}

TEST_F(BitonicSort, PutsNaNsLastInBothOrders) {
  for (Index const length : lengths_up_to(14)) {
    check_sort<float>(context, length, emmer::ascending);
    check_sort<float>(context, length, emmer::descending);
    check_sort<double>(context, length, emmer::ascending);
  }
}

TEST_F(BitonicSort, SortsPastOnePassAStage) {
  check_sort<unsigned>(context, 700'001, emmer::ascending);
  check_sort_by_key<float, int>(context, 300'001, emmer::descending);
}

TEST_F(BitonicSort, FollowsTheUsersOrder) {
  for (Index const length : lengths_up_to(15)) {
    check_sort<int>(context, length, ByRemainder{1000});
    check_sort_by_key<Record<3>, int>(context, length, ByRemainder{7});
  }
}

TEST_F(BitonicSort, TakesTheStandardOrders) {
  check_sort<unsigned>(context, 5000, std::less<>{});
  check_sort<std::int64_t>(context, 5000, std::greater<>{});
}

TEST_F(BitonicSort, KeepsValuesWithTheirKeys) {
  for (Index const length : lengths_up_to(14)) {
    check_sort_by_key<float, int>(context, length, emmer::descending);
    check_sort_by_key<int, double>(context, length, emmer::ascending);
    check_sort_by_key<std::uint64_t, std::uint16_t>(context, length, emmer::ascending);
  }
}

TEST_F(BitonicSort, MovesValuesTooLargeForScratch) {
  for (Index const length : lengths_up_to(11))
    check_sort_by_key<unsigned, Record<25>>(context, length, emmer::ascending);
}

TEST_F(BitonicSort, TakesStridedAndUnalignedViews) {
  for (Index const length : {5, 1000, 20'001}) {
    check_sort<unsigned>(context, length, emmer::ascending, {.start = 1});
    check_sort<unsigned>(context, length, emmer::ascending, {.start = 2, .stride = 3});
    check_sort_by_key<float, int>(context, length, emmer::descending, {.start = 3}, {.stride = 2});
  }
}

TEST_F(BitonicSort, SortsWithEveryTileSize) {
  for (int const bytes : {1, 512, 3000}) {
    context.settings<emmer::SortSettings>().cpu_tile_bytes = bytes;
    check_sort<unsigned>(context, 9001, emmer::ascending);
    check_sort<int>(context, 3001, ByRemainder{1000});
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

TEST(Orders, PutNaNsLastWhenCalledDirectly) {
  auto const nan = not_a_number<double>();
  EXPECT_TRUE(emmer::ascending(1.0, nan) && emmer::descending(1.0, nan));
  EXPECT_FALSE(emmer::ascending(nan, 1.0) || emmer::descending(nan, 1.0) ||
               emmer::ascending(nan, nan));
  EXPECT_FALSE(emmer::ascending(-0.0, 0.0) || emmer::descending(0.0, -0.0));
}

TEST(SortChunks, SortsEachChunkInEveryKindOfMemory) {
  emmer::Context context{Space{}};
  std::vector<float> ordinary(150'000);
  auto const page_locked = emmer::pinned<float>("keys", ordinary.size());
  for (float* const storage : {ordinary.data(), page_locked.data()}) {
    for (auto const& [length, chunk_length] :
         {std::pair(0, 5), {7, 1}, {10, 100}, {4096, 1024}, {1001, 100}, {50'000, 9000}}) {
      check_sort_chunks(context, storage, length, 1, chunk_length, emmer::ascending);
      check_sort_chunks(context, storage, length, 3, chunk_length, emmer::descending);
    }
  }
}

TEST(SortChunks, WorksWithEachNumberOfBuffers) {
  std::vector<float> storage(1001);
  emmer::Context context{Space{}};
  for (int buffers = 1; buffers <= 8; ++buffers) {
    context.settings<emmer::SortSettings>().chunk_buffers = buffers;
    check_sort_chunks(context, storage.data(), 1001, 1, 50, emmer::ascending);
  }
}

TEST(SortChunks, ReportsItsPhases) {
  auto keys = random_keys<float>(100'000);
  emmer::ChunkTimes times{-1, -1, -1};
  emmer::sort_chunks(Space{}, emmer::view(keys), 30'000, emmer::ascending, &times);
  bool const copies = emmer::detail::arch::is_gpu<Space>;
  EXPECT_GT(times.sort, 0);
  EXPECT_TRUE(copies ? times.copy_in > 0 : times.copy_in == 0);
  EXPECT_TRUE(copies ? times.copy_out > 0 : times.copy_out == 0);
}

TEST(SortChunks, ChecksTheChunkLength) {
  std::vector<float> keys{2, 1};
  EXPECT_EQ(message_of([&] { emmer::sort_chunks(Space{}, emmer::view(keys), 0); }),
            "emmer::sort_chunks: chunk_length is 0, but must be at least 1");
  EXPECT_TRUE(
      contains(message_of([&] { emmer::sort_chunks(Space{}, emmer::view(keys), -3); }), "is -3"));
  emmer::sort_chunks(Space{}, emmer::view(keys), SIZE_MAX);
  EXPECT_EQ(keys, (std::vector<float>{1, 2}));
}

TEST(ValidateSegments, NamesTheFault) {
  Array<float> const keys("keys", 10);
  auto const fault = [&](std::vector<int> const& offsets) {
    return message_of([&] { emmer::validate(Space{}, keys, to_device(offsets)); });
  };
  EXPECT_EQ(fault({2, 2, 5, 9}), "nothing was thrown");
  EXPECT_EQ(fault({}), "nothing was thrown");
  EXPECT_EQ(fault({0, 5, 4, 10}), "emmer::validate: the offsets decrease from 5 at index 1 to 4");
  EXPECT_TRUE(contains(fault({0, 11}), "from 0 to 11, but must stay within 0 to 10"));
  EXPECT_TRUE(contains(fault({-1, 3}), "from -1 to 3"));
}

}  // namespace
}  // namespace test
