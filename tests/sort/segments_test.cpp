// segmented_sort, sort_rows and their by-key forms.

#include <emmer/sort.hpp>

#include "support/batch_checks.hpp"
#include "support/kernels.hpp"
#include "support/random_run.hpp"

namespace test {
namespace {

/// On both sides of each slot's size, in a shuffled order.
std::vector<Index> lengths_of_every_bin() {
  std::vector<Index> lengths = lengths_up_to(14);
  lengths.insert(lengths.end(), {0, 0, 40'000, 70'001});
  std::shuffle(lengths.begin(), lengths.end(), std::mt19937(1));
  return lengths;
}

class Segments : public testing::Test {
 protected:
  emmer::Context<Space> context{Space{}};
};

TEST_F(Segments, OfEveryBinAreSortedInOneCall) {
  auto const lengths = lengths_of_every_bin();
  check_segments<unsigned>(context, lengths, emmer::ascending);
  check_segments<double, void, std::uint64_t>(context, lengths, emmer::descending);
  check_segments<std::int16_t>(context, lengths, emmer::ascending);
  check_segments<int>(context, lengths, ByRemainder{1000});
}

TEST_F(Segments, KeepTheOrderOfEquivalentKeysWithValues) {
  auto const lengths = lengths_of_every_bin();
  check_segments<float, int>(context, lengths, emmer::descending);
  check_segments<Record<3>, Record<7>>(context, lengths, ByRemainder{7});
  check_segments<Record<25>, int>(context, {3, 0, 700, 9000, 20}, ByRemainder{7});
}

TEST_F(Segments, RunTheKernelsForShortAndLongOnes) {
  auto const check = [&] {
    check_segments<unsigned>(context, {20, 9000, 3, 20}, emmer::ascending);
  };
  if (emmer::detail::backend::is_gpu<Space>) {
    expect_kernels({"sort::bin_segments", "sort::network_tiles", "sort::merge_runs"}, check);
  } else {
    expect_kernels({"sort::short_sequences"}, check);
  }
}

TEST_F(Segments, GiveEachThreadOfACpuALongOne) {
  int const threads = Space{}.concurrency();
  if (emmer::detail::backend::is_gpu<Space> || threads == 1) GTEST_SKIP() << "needs CPU threads";
  expect_kernels({"sort::long_sequences"}, [&] {
    check_segments<unsigned>(context, std::vector<Index>(threads, 100'000), emmer::ascending);
  });
}

TEST_F(Segments, FillManyTilesOfOneBin) {
  for (Index const length : {2, 8, 100}) {
    std::vector<Index> const lengths(50'000 / length + 1, length);
    check_segments<unsigned>(context, lengths, emmer::ascending);
    check_segments<float, int>(context, lengths, emmer::descending);
  }
}

TEST_F(Segments, MayBeEmptyOrFewOrOneLongOne) {
  for (auto const& lengths :
       std::vector<std::vector<Index>>{{}, {0}, {0, 0, 1}, {2}, {200'000}, {9000, 9000}}) {
    check_segments<unsigned>(context, lengths, emmer::ascending);
    check_segments<float, int>(context, lengths, emmer::descending);
  }
  auto const keys = to_device<unsigned>({2, 1});
  emmer::segmented_sort(context, keys, Array<int>());
  EXPECT_EQ(to_host(keys), (std::vector<unsigned>{2, 1}));
}

TEST_F(Segments, MayBeAFewLongOnesAmongShortOnes) {
  for (Index const count : {2, 3, 5, 14}) {
    std::vector<Index> lengths{3};
    for (Index i = 0; i < count; ++i) lengths.insert(lengths.end(), {9000 + i, i % 3});
    check_segments<unsigned>(context, lengths, emmer::ascending);
    check_segments<float, int>(context, lengths, emmer::descending);
    check_segments<int>(context, lengths, ByRemainder{1000});
  }
}

TEST_F(Segments, TakeEveryPatternInStridedViews) {
  for (Pattern const pattern : patterns) {
    std::vector<Index> const lengths{7, 300, 0, 20'000, 33, 4000};
    check_segments<unsigned>(context, lengths, emmer::ascending, pattern,
                             {.start = 1, .stride = 2});
    check_segments<float, int>(context, lengths, emmer::descending, pattern,
                               {.start = 2, .stride = 3});
  }
}

TEST_F(Segments, SurviveARandomRun) {
  run_randomly([&](Draw& draw) {
    Index const longest = draw.size(200'000);
    std::vector<Index> lengths(draw.size(500'000 / longest));
    for (Index& length : lengths)
      length = draw.one_in(2) ? draw.below(longest + 1) : draw.size(longest);
    Pattern const pattern = draw.one_of(patterns);
    Placement const keys = draw.placement();
    Index const rows = std::ssize(lengths);
    bool const left = draw.one_in(2);
    switch (draw.below(7)) {
      case 0:
        check_segments<unsigned>(context, lengths, emmer::ascending, pattern, keys);
        break;
      case 1:
        check_segments<double, void, std::uint64_t>(context, lengths, emmer::descending, pattern,
                                                    keys);
        break;
      case 2:
        check_segments<float, int>(context, lengths, emmer::descending, pattern, keys);
        break;
      case 3:
        check_segments<Record<3>, Record<7>>(context, lengths, ByRemainder{7}, pattern, keys);
        break;
      case 4:
        check_rows<unsigned>(context, rows, longest, left, emmer::ascending);
        break;
      case 5:
        check_rows<float, int>(context, rows, longest, left, emmer::descending);
        break;
      default:
        check_rows<int>(context, rows, longest, left, ByRemainder{1000});
    }
  });
}

TEST_F(Segments, RefuseBadArguments) {
  Array<float> const keys("keys", 3);
  auto const offsets = to_device<int>({0, 1, 3});
  auto const fault = [&](Array<int> const& values) {
    return message_of(
        [&] { emmer::segmented_sort_by_key(context, keys, values, offsets, emmer::descending); });
  };
  EXPECT_EQ(fault(Array<int>("values", 2)),
            "emmer::segmented_sort_by_key: there are 3 keys but 2 values");
  EXPECT_TRUE(contains(fault(offsets), "overlap"));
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

TEST(Rows, AreSortedInBothLayouts) {
  emmer::Context context{Space{}};
  for (auto const& [rows, cols] : {std::pair(0, 5),
                                   {5, 0},
                                   {9, 1},
                                   {5000, 2},
                                   {1001, 17},
                                   {300, 32},
                                   {70, 33},
                                   {9, 4096},
                                   {3, 4097},
                                   {2, 8192},
                                   {5, 8193},
                                   {1, 40'000},
                                   {3, 20'000}}) {
    for (bool const left : {false, true}) {
      check_rows<unsigned>(context, rows, cols, left, emmer::ascending);
      check_rows<float, int>(context, rows, cols, left, emmer::descending);
      check_rows<int>(context, rows, cols, left, ByRemainder{1000});
      check_rows<double>(context, rows, cols, left, emmer::descending);
    }
  }
}

TEST(Rows, MayBeLongEnoughForTheWholeDevice) {
  Space space;
  Index const length = 8 * emmer::detail::backend::resident_threads(space);
  check_rows<unsigned>(space, 2, length, false, emmer::ascending);
}

TEST(Rows, RefuseValuesOfAnotherShape) {
  Kokkos::View<float**, Memory> const keys("keys", 3, 4);
  Kokkos::View<int**, Memory> const values("values", 3, 5);
  EXPECT_EQ(message_of([&] { emmer::sort_rows_by_key(Space{}, keys, values, emmer::descending); }),
            "emmer::sort_rows_by_key: there are 3 x 4 keys but 3 x 5 values");
}

}  // namespace
}  // namespace test
