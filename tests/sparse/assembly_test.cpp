// plan_assembly and assemble, against sums in a std::map.

#include "support/assembly_checks.hpp"
#include "support/contracts.hpp"
#include "support/kernels.hpp"
#include "support/random_run.hpp"

namespace test {
namespace {

using Complex = Kokkos::complex<double>;

class Assembly : public testing::Test {
 protected:
  emmer::Context<Space> context{Space{}};

  std::string choice(Pattern const& pattern, Index cols, Index most = 3) {
    return check_assembly<double>(context, HostTriplets<>::of(pattern, cols, most).shuffled());
  }
};

TEST_F(Assembly, ReachesEachFormat) {
  expect_kernels({"sparse::assemble", "sparse::assemble_blocks", "sparse::assemble_slices"}, [&] {
    for (int const size : {2, 3, 8}) {
      EXPECT_TRUE(contains(choice(in_blocks(sorted_rows(90, 70, 6), size), Index{70} * size),
                           "which lack 0 entries"));
    }
    EXPECT_TRUE(contains(choice(in_blocks(sorted_rows(300, 70, 6), 5, 40), 350), "of 5 x 5"));
    EXPECT_TRUE(contains(choice(banded(1000, 1100, {0, 1, 2, 40, 77}, 30), 1100), "unsorted"));
    EXPECT_TRUE(contains(choice(sorted_rows(3001, 5000, 8), 5000), "ELL, sorted"));
  });
  Pattern with_long_rows = sorted_rows(2100, 5000, 4);
  for (Index const row : {5, 900, 1030, 2099})
    with_long_rows[row] = sorted_rows(1, 5000, 500 + row)[0];
  choice(with_long_rows, 5000);
  EXPECT_EQ(choice(skewed_graph(20'000, 140'000, 900'000), 140'000, 1),
            "CSR, with the busiest columns first");
}

TEST_F(Assembly, ReachesEllpack) {
  auto const triplets = HostTriplets<>::of(sorted_rows(100, 90, 5), 90, 3).shuffled();
  auto const plan = triplets.plan(context);
  auto const values = random_numbers<double>(plan.triplets(), 1);
  auto const ellpack = emmer::to_ellpack_r(
      context, emmer::assemble(context, plan, Array<double>("zeros", values.size())));
  emmer::assemble(context, plan, to_device(values), ellpack);
  check_matrix<double>(context, ellpack, triplets.summed<int>(values));
}

TEST_F(Assembly, SumsUpTo128TripletsInTheirOwnOrder) {
  auto const triplets = HostTriplets<>::of(sorted_rows(40, 50, 4), 50, 128).shuffled();
  auto const values = random_numbers<float>(std::ssize(triplets.i), 1);
  auto const matrix = emmer::assemble(context, triplets.plan(context), to_device(values));
  EXPECT_TRUE(same_bits(to_host(matrix.values()), triplets.summed<int>(values).values));
}

TEST_F(Assembly, SumsLongRunsByChunks) {
  expect_kernels({"sparse::sum_chunks"}, [&] {
    check_assembly<double>(context, long_runs(600'000));
    check_assembly<Complex>(context, long_runs(9000).shuffled());
  });
  for (Index const length : {129, 4096, 4097}) {
    HostTriplets<> one{1, 1};
    one.add(0, 0, length);
    check_assembly<float>(context, one);
  }
}

TEST_F(Assembly, TakesARowWithMostOfTheTriplets) {
  Pattern pattern = sorted_rows(500, 300'000, 3);
  pattern[250] = RandomCsr<float>::scattered({150'000}, 300'000)[0];
  choice(pattern, 300'000, 2);
}

TEST_F(Assembly, MakesAVectorOfOneColumn) {
  HostTriplets<> loads{3000, 1};
  for (Index row = 0; row < 3000; ++row) loads.add(row, 0, row % 9);
  check_assembly<double>(context, loads.shuffled());
}

TEST_F(Assembly, TakesNoTripletsOrOnlyDroppedOnes) {
  for (auto const& [rows, cols] : {std::pair(0, 0), {0, 3}, {5, 0}, {5, 3}}) {
    HostTriplets<> const none{rows, cols};
    check_assembly<double>(context, none);
    check_assembly<double>(context, none.shuffled());
  }
  EXPECT_EQ(emmer::assemble(context, emmer::AssemblyPlan<Memory>{}, Array<double>()).rows(), 0);
}

TEST_F(Assembly, TakesOtherTypes) {
  Pattern const pattern = in_blocks(sorted_rows(50, 40, 5), 3, 50);
  check_assembly<Complex>(context, HostTriplets<>::of(pattern, 120, 3).shuffled());
  check_assembly<float, Index>(context, HostTriplets<>::of(pattern, 120, 3).shuffled());
  auto wide = HostTriplets<Index>::of(pattern, 120, 3);
  check_assembly<double, Index>(context, wide.shuffled());
  wide.cols = std::numeric_limits<Index>::max() / 2;
  wide.add(7, wide.cols - 1, 2);
  wide.add(7, (Index{1} << 32) + pattern[7].front());
  check_assembly<double, Index>(context, wide.shuffled());
}

TEST_F(Assembly, TakesStridedIndicesOfTwoTypes) {
  Guarded<std::size_t> const i({2, 0, 2, 1}, {1, 3}, 99);
  Guarded<int> const j({1, 1, 1, -1}, {0, 2}, 99);
  auto const plan =
      emmer::plan_assembly(Space{}, 3, 2, i.view(), decltype(j.view())::const_type(j.view()));
  static_assert(std::is_same_v<decltype(plan), emmer::AssemblyPlan<Memory, int, int> const>);
  auto const matrix = emmer::assemble(Space{}, plan, to_device<double>({1, 2, 4, NAN}));
  EXPECT_EQ(to_host(matrix.row_offsets()), (std::vector{0, 1, 1, 2}));
  EXPECT_EQ(to_host(matrix.values()), (std::vector<double>{2, 5}));

  Guarded<double> const own({0, 0}, {1, 2}, 7);
  emmer::assemble(Space{}, plan, to_device<double>({1, 3, 5, 0}),
                  emmer::CsrMatrix(3, 2, matrix.row_offsets(), matrix.columns(), own.view()));
  EXPECT_EQ(own.elements(), (std::vector<double>{3, 6}));
}

TEST_F(Assembly, SurvivesARandomRun) {
  run_randomly([&](Draw& draw) {
    auto const size = static_cast<int>(draw.one_in(2) ? 1 : 1 + draw.below(9));
    Index const mean = draw.size(300);
    Index const cols = draw.size(100'000);
    Pattern const blocks = sorted_rows(draw.size(100'000 / mean / size / size + 1), cols, mean);
    auto triplets = HostTriplets<>::of(in_blocks(blocks, size, draw.one_in(2) ? 0 : 60),
                                       cols * size, draw.size(200));
    for (Index i = draw.gap(); i > 0; --i)
      triplets.add(draw.below(triplets.rows), draw.below(triplets.cols), draw.size(500'000));
    check_assembly<double>(context, draw.one_in(4) ? triplets : triplets.shuffled());
  });
}

TEST_F(Assembly, RefusesBadTriplets) {
  auto const fault = [&](Index rows, std::vector<int> const& i, std::vector<int> const& j) {
    return message_of([&] { emmer::plan_assembly(context, rows, 4, to_device(i), to_device(j)); });
  };
  EXPECT_EQ(fault(3, {1, 2, 3, 3}, {1, 2, 3, 4}),
            "emmer::plan_assembly: triplet 2 has row 3 and column 3, but the matrix is 3 x 4, and "
            "indices count from 0");
  EXPECT_TRUE(contains(fault(3, {0, 0}, {3, 4}), "triplet 1 has row 0 and column 4"));
  EXPECT_TRUE(contains(fault(3, {0, 0}, {3}), "i has 2 elements but j has 1"));
  EXPECT_TRUE(contains(fault(-1, {}, {}), "negative"));
  EXPECT_TRUE(contains(fault(Index{1} << 31, {}, {}), "at most 2^31 - 1"));
  EXPECT_TRUE(contains(message_of([&] {
                         emmer::plan_assembly(context, 3, 4, to_device<std::size_t>({SIZE_MAX}),
                                              to_device<int>({0}));
                       }),
                       "has row 18446744073709551615"));
  auto const zero = to_device<int>({0});
  Kokkos::View<int*, Kokkos::LayoutStride, Memory> const endless(
      zero.data(), Kokkos::LayoutStride(Index{1} << 32, 0));
  EXPECT_TRUE(contains(message_of([&] { emmer::plan_assembly(context, 1, 1, endless, endless); }),
                       "4294967296 triplets are too many for the offsets' type"));
}

TEST_F(Assembly, RefusesWhatIsNotThePlans) {
  auto const plan = HostTriplets<>{2, 2, {0, 1}, {0, 1}}.plan(context);
  auto const other_plan = HostTriplets<>{2, 2, {0, 1}, {1, 0}}.plan(context);
  auto const values = to_device<double>({1, 2});
  auto const own = emmer::assemble(context, plan, values);
  auto const other = emmer::assemble(context, other_plan, values);
  auto const fault = [&](auto const& given, auto const& target) {
    return message_of([&] { emmer::assemble(context, plan, given, target); });
  };
  EXPECT_EQ(fault(Array<double>("long", 3), own),
            "emmer::assemble: the plan has 2 triplets, but there are 3 values");
  EXPECT_TRUE(contains(message_of([&] { emmer::assemble(context, plan, Array<double>()); }),
                       "there are 0 values"));
  EXPECT_TRUE(contains(fault(values, other), "the matrix is not this plan's"));
  EXPECT_TRUE(contains(fault(values, emmer::optimize(context, other)),
                       "the snapshot was not made from a matrix of this plan"));
  EXPECT_TRUE(contains(fault(values, emmer::optimize(context, emmer::transposed(own))),
                       "the snapshot is of a transpose"));
  EXPECT_TRUE(contains(fault(values, emmer::OptimizedMatrix<double, Memory>{}),
                       "the plan is of a 2 x 2 matrix of 2 entries, but this one is 0 x 0"));
  EXPECT_TRUE(contains(fault(own.values(), own), "overlap"));
  EXPECT_EQ(to_host(other.values()), to_host(values));
}

TEST_F(Assembly, KeepsTheContracts) {
  auto triplets = HostTriplets<>::of(in_blocks(sorted_rows(90, 90, 6), 3), 270, 3);
  triplets.add(triplets.i.back(), triplets.j.back(), 5000);
  auto const i = to_device(triplets.i);
  auto const j = to_device(triplets.j);
  auto const values = to_device(random_numbers<double>(std::ssize(triplets.i), 1));
  auto const plan = triplets.plan(context);
  auto const matrix = emmer::assemble(context, plan, values);
  auto const optimized = emmer::optimize(context, matrix);
  Array<double> const diagonal("diagonal", 270);
  expect_contracts("planning",
                   {.kept = {i, j, diagonal}, .repeated = Repeated::allocates_and_waits},
                   [&](auto& on) {
                     auto const own = emmer::plan_assembly(on, 270, 270, i, j);
                     emmer::diagonal(on, emmer::assemble(on, own, values), diagonal);
                   });
  expect_contracts("into CSR", {.kept = {values, matrix.values()}},
                   [&](auto& on) { emmer::assemble(on, plan, values, matrix); });
  expect_contracts("into a snapshot", {.kept = {values, diagonal}}, [&](auto& on) {
    emmer::assemble(on, plan, values, optimized);
    emmer::diagonal(on, optimized, diagonal);
  });
}

TEST_F(Assembly, KeepsWhatThePlanSaysAndTakesOnePass) {
  auto const triplets = HostTriplets<>::of(sorted_rows(3000, 5000, 8), 5000, 4);
  auto const values = to_device(random_numbers<double>(std::ssize(triplets.i), 1));
  auto const i = to_device(triplets.i);
  auto const j = to_device(triplets.j);
  auto const optimized =
      emmer::optimize(context, emmer::assemble(context, triplets.plan(context), values));
  Recorder const recorder;
  auto const plan = emmer::plan_assembly(Space{}, 3000, 5000, i, j);
  EXPECT_NEAR(Recorder::bytes_held[Memory::name()], plan.bytes(), 4096);
  Recorder::kernels.clear();
  emmer::assemble(context, plan, values, optimized);
  EXPECT_EQ(Recorder::kernels.size(), 1U);
}

}  // namespace
}  // namespace test
