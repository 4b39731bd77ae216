#include <emmer/spmv.hpp>
#include <numeric>

#include "support/block_checks.hpp"
#include "support/kernels.hpp"
#include "support/random_run.hpp"

namespace test {
namespace {

using Complex = Kokkos::complex<double>;

class Spmv : public testing::Test {
 protected:
  emmer::Context<Space> context{Space{}};
};

TEST_F(Spmv, RunsTheKernelOfEachFormat) {
  RandomCsr<double> const source(banded(3000, 3000, {-9, -1, 0, 1, 9}, 50), 3000);
  auto const csr = source.on_device();
  expect_kernels({"sparse::csr_product"}, [&] { check_matrix<double>(context, csr, source); });
  auto const check_slices = [&](auto const& snapshot) {
    expect_kernels({"sparse::slice_product"},
                   [&] { check_matrix<double>(context, snapshot, source); });
  };
  check_slices(emmer::to_ellpack_r(context, csr));
  check_slices(emmer::to_sliced_ell(context, csr));
  check_slices(emmer::optimize(context, csr));
  expect_kernels(
      {emmer::detail::backend::is_gpu<Space> ? "sparse::list_entries" : "sparse::scatter"},
      [&] { check_matrix<double>(context, emmer::transposed(csr), source, {}, true); });
}

TEST_F(Spmv, IsRightInEachOfACpusLoops) {
  using namespace emmer::detail::sparse;
  auto const check = [&](RowLoop loop, RandomCsr<double> const& source) {
    auto const nnz = std::ssize(source.columns);
    CsrArrays<double, int, int> const arrays{
        source.rows,           source.cols, nnz, {source.offsets.data()}, {source.columns.data()},
        {source.values.data()}};
    EXPECT_EQ(choose_row_loop<double>(arrays, {0, source.rows}, 0).loop, loop);
    check_matrix<double>(context, source.on_device(), source);
  };
  check(RowLoop::plain, RandomCsr<double>(std::vector<Index>(300, 3), 100));
  check(RowLoop::in_lanes, RandomCsr<double>(std::vector<Index>(100, 27), 100));
  check(RowLoop::term_buffer, RandomCsr<double>(row_lengths(300, 9), 100));
  check(RowLoop::scattered, RandomCsr<double>(std::vector<Index>(300, 5), 2'000'000));
}

TEST_F(Spmv, MultipliesRowsOfEveryMeanLength) {
  for (Index const mean : {1, 3, 6, 12, 25, 50, 100, 200, 500, 1500}) {
    check_formats<float>(context, RandomCsr<float>(row_lengths(333, mean), 500));
    check_formats<double>(context, RandomCsr<double>(row_lengths(70, mean), 50));
  }
  check_formats<float>(context, RandomCsr<float>(row_lengths(300'000, 3), 1000));
  check_formats<double>(context, RandomCsr<double>(row_lengths(2000, 12), 2'000'000));
}

TEST_F(Spmv, MultipliesShortRowsThatEndAtAndAroundACpusBuffer) {
  for (Index const length : {511, 512, 513, 1024, 1600}) {
    std::vector<Index> lengths(700);
    lengths[0] = lengths[2] = lengths[698] = length;
    // Uneven throughout, or a CPU would not use its buffer.
    for (Index row = 3; row < 698; ++row) lengths[row] = row < 40 ? row - 3 : row % 2;
    check_formats<float>(context, RandomCsr<float>(lengths, 300));
    check_formats<double>(context, RandomCsr<double>(lengths, 300));
  }
}

TEST_F(Spmv, MultipliesRowsOfOneLength) {
  for (Index const length : {1, 3, 4, 7, 8, 15, 16, 27, 47, 48}) {
    std::vector<Index> const lengths(150, length);
    check_formats<float>(context, RandomCsr<float>(lengths, 300));
    check_formats<double>(context, RandomCsr<double>(lengths, 300));
  }
}

TEST_F(Spmv, TakesOtherTypes) {
  auto const lengths = row_lengths(100, 20);
  check_formats<Complex>(context, RandomCsr<Complex>(lengths, 77));
  check_formats<std::complex<float>>(context, RandomCsr<float, unsigned, std::size_t>(lengths, 77));
  check_formats<double>(context, RandomCsr<float, std::int64_t, std::int64_t>(lengths, 77));
}

TEST_F(Spmv, BalancesAFewHugeRows) {
  auto lengths = row_lengths(1000, 2);
  lengths[0] = lengths[501] = 3000;
  lengths[502] = 200;
  lengths[999] = 9001;
  check_formats<double>(context, RandomCsr<double>(lengths, 4000));
  check_formats<double>(context, RandomCsr<double>(lengths_around_cuts(), 100'000));
  check_formats<double>(context, RandomCsr<double>(std::vector<Index>{200'000}, 10));

  // More blocks of rows than a GPU's team can search in two rounds.
  lengths = row_lengths(70'000, 1);
  lengths[0] = lengths[41'234] = lengths[69'999] = 20'000;
  RandomCsr<double> const tall(lengths, 100);
  context.settings<emmer::SpmvSettings>().lanes_per_row = 256;
  check_matrix<double>(context, tall.on_device(), tall);
}

TEST_F(Spmv, MultipliesALargeMatrixInTiles) {
  if (!emmer::detail::backend::is_gpu<Space>) GTEST_SKIP() << "only a GPU has tiles";
  auto const lengths = lengths_around_tiles(24 * Index{Space{}.concurrency()});
  expect_kernels({"sparse::tile_product"}, [&] {
    check_formats<double>(context,
                          RandomCsr<double>(std::vector<Index>(Space{}.concurrency(), 27), 5000));
    RandomCsr<float, int, Index> const reals(lengths, 5000);
    check_matrix<float>(context, reals.on_device(), reals);
    RandomCsr<Complex> const complexes(lengths, 5000);
    check_matrix<Complex>(context, complexes.on_device(), complexes);
  });
}

TEST_F(Spmv, PutsAGraphsBusyColumnsFirst) {
  Pattern const pattern = skewed_graph(20'000, 140'000, 600'000);
  RandomCsr<double> source(pattern, 140'000);
  auto const optimized = emmer::optimize(context, source.on_device());
  EXPECT_EQ(optimized.description(), "CSR, with the busiest columns first");
  EXPECT_LE(optimized.bytes(), 1.3 * 12 * 600'000);
  expect_kernels({"sparse::gather_x"}, [&] { check_matrix<double>(context, optimized, source); });
  source.values = random_numbers<double>(optimized.nnz(), 9);
  emmer::refresh_values(context, optimized, source.on_device());
  check_matrix<double>(context, optimized, source, {.stride = 2});
  check_columns<double>(context, optimized, source.rows, source.cols, source.entries(), {2, false});
  check_diagonal<double>(context, optimized, source);
  expect_infinities_in_their_rows(context, optimized, pattern);
}

TEST_F(Spmv, WorksWithEachNumberOfLanes) {
  for (int lanes = 1; lanes <= 256; lanes *= 2) {
    context.settings<emmer::SpmvSettings>().lanes_per_row = lanes;
    check_formats<float>(context, RandomCsr<float>(row_lengths(301, 40), 500));
    check_formats<float>(
        context, RandomCsr<float>(banded(300, 300, {-9, -8, -2, -1, 0, 1, 2, 8, 9}, 50), 300));
    RandomCsr<float> const uneven(lengths_around_cuts(), 500);
    check_matrix<float>(context, uneven.on_device(), uneven);
  }
  for (int const entries : {1, 1024}) {
    context.settings<emmer::SpmvSettings>() = emmer::SpmvSettings{.entries_per_lane = entries};
    check_formats<float>(context, RandomCsr<float>(row_lengths(301, 40), 500));
  }
}

TEST_F(Spmv, SurvivesARandomRun) {
  run_randomly([&](Draw& draw) {
    Index const mean = draw.size(3000);
    Index const rows = draw.size(200'000 / mean);
    Index const cols = draw.size(200'000);
    Pattern pattern;
    if (draw.one_in(3)) {
      std::vector<Index> diagonals(draw.size(40));
      for (Index& diagonal : diagonals) diagonal = draw.size(cols) - draw.size(rows);
      pattern = banded(rows, cols, diagonals, 1 + draw.size(1000));
    } else {
      auto lengths = row_lengths(rows, mean);
      // ELLPACK-R pads every row to the longest.
      for (Index i = draw.gap(); i > 0; --i)
        lengths[draw.below(rows)] = draw.size(5'000'000 / rows) % 30'000;
      pattern = RandomCsr<float>::scattered(lengths, cols);
    }
    Placement const vectors = draw.placement();
    RandomCsr<double> const reals(pattern, cols);
    switch (draw.below(6)) {
      case 0:
        check_formats<float>(context, RandomCsr<float>(pattern, cols), vectors);
        break;
      case 1:
        check_formats<double>(context, reals, vectors);
        break;
      case 2:
        check_formats<Complex>(context, RandomCsr<Complex>(pattern, cols), vectors);
        break;
      case 3:
        check_formats<double>(context, RandomCsr<float, std::int64_t, std::int64_t>(pattern, cols),
                              vectors);
        break;
      case 4:
        check_transposed<double>(context, reals, vectors);
        break;
      default:
        check_columns<double>(context, reals.on_device(), rows, cols, reals.entries(),
                              {1 + draw.below(9), draw.one_in(2), draw.gap(), draw.gap()});
    }
  });
}

TEST_F(Spmv, ScalesYForAnEmptyMatrix) {
  check_formats<double>(context, RandomCsr<double>(std::vector<Index>(5), 3));
  check_formats<double>(context, RandomCsr<double>(std::vector<Index>(5), 0));
  check_formats<double>(context, RandomCsr<double>(Pattern{}, 3));
  EXPECT_NO_THROW(emmer::validate(context, emmer::CsrMatrix<double, Memory>{}));
}

TEST_F(Spmv, TakesStridedAndConstViews) {
  RandomCsr<double> const source(row_lengths(100, 20), 77);
  check_formats<double>(context, source, {.start = 1, .stride = 3});

  Guarded<int> const offsets(source.offsets, {1, 2}, -1);
  Guarded<int> const columns(source.columns, {0, 3}, -1);
  Guarded<double> const values(source.values, {1, 2}, not_a_number<double>());
  emmer::CsrMatrix const matrix(100, 77, offsets.view(), columns.view(),
                                decltype(values.view())::const_type(values.view()));
  emmer::validate(context, matrix);
  Space const instance;
  check_matrix<double>(instance, matrix, source);
  check_matrix<double>(instance, emmer::optimize(instance, matrix), source);
  check_matrix<double>(instance, emmer::transposed(matrix), source, {}, true);
}

TEST_F(Spmv, MultipliesBandedMatrices) {
  for (Index const gaps : {20, 1000}) {
    Pattern const pattern = banded(1003, 990, {0, -40, -1, 1, 1, 40}, gaps);
    check_formats<float>(context, RandomCsr<float>(pattern, 990));
    check_formats<double>(context, RandomCsr<double>(pattern, 990), {.start = 1, .stride = 2});
    check_formats<Complex>(context, RandomCsr<Complex>(pattern, 990));
    check_formats<std::complex<float>>(context,
                                       RandomCsr<float, unsigned, std::size_t>(pattern, 990));
    check_formats<double>(context, RandomCsr<float, std::int64_t, std::int64_t>(pattern, 990));
  }
  for (Index const count : {31, 32, 33}) {
    std::vector<Index> diagonals(count);
    std::iota(diagonals.begin(), diagonals.end(), 0);
    check_formats<float>(context, RandomCsr<float>(banded(200, 300, diagonals, 50), 300));
  }
}

TEST_F(Spmv, MultipliesByTheTranspose) {
  for (auto const& [rows, cols] :
       std::vector<std::pair<Index, Index>>{{1, 1}, {300, 2}, {3, 5000}, {30'000, 9000}})
    check_transposed<double>(context, RandomCsr<double>(row_lengths(rows, 4), cols));
  check_transposed<double>(context, RandomCsr<double>(lengths_around_cuts(), 700), {.stride = 2});
  check_transposed<double>(context, RandomCsr<double>(banded(500, 600, {-3, 0, 70}, 30), 600));
  check_transposed<double>(context, RandomCsr<double>(std::vector<Index>(5), 3));
  check_transposed<double>(context, RandomCsr<double>(std::vector<Index>(5), 0));
  check_transposed<double>(context, RandomCsr<double>(Pattern{}, 3));
  check_transposed<Complex>(context, RandomCsr<Complex>(row_lengths(100, 20), 77));
}

TEST_F(Spmv, ConjugatesOnlyWhenAsked) {
  emmer::CsrMatrix const matrix(1, 2, to_device<int>({0, 1}), to_device<int>({1}),
                                to_device<Complex>({{1, 2}}));
  Array<Complex> const y("y", 2);
  auto const product = [&](auto const& transposed) {
    emmer::spmv(context, 1, transposed, to_device<Complex>({{0, 1}}), 0, y);
    return to_host(y);
  };
  EXPECT_EQ(product(emmer::transposed(matrix)), (std::vector<Complex>{0, {-2, 1}}));
  EXPECT_EQ(product(emmer::optimize(context, emmer::transposed(matrix))),
            (std::vector<Complex>{0, {-2, 1}}));
  EXPECT_EQ(product(emmer::conjugate_transposed(matrix)), (std::vector<Complex>{0, {2, 1}}));
}

template <class Scalar, class Source>
void check_each_count(emmer::Context<Space>& context, Source const& source) {
  auto const csr = source.on_device();
  auto const optimized = emmer::optimize(context, csr);
  for (Index const count : {0, 1, 2, 3, 4, 7, 8, 10}) {
    for (Columns const& columns :
         std::vector<Columns>{{count, true}, {count, true, 1, 1}, {count, false, 3}}) {
      check_columns<Scalar>(context, csr, source.rows, source.cols, source.entries(), columns);
      check_columns<Scalar>(context, optimized, source.rows, source.cols, source.entries(),
                            columns);
    }
  }
}

TEST_F(Spmv, MultipliesSeveralVectors) {
  check_each_count<double>(context, RandomCsr<double>(row_lengths(300, 9), 70));
  check_each_count<double>(context, RandomCsr<double>(banded(200, 210, {-1, 0, 9}, 30), 210));
  check_each_count<double>(context, RandomCsr<double>(std::vector<Index>(5), 3));
  check_each_count<Complex>(context, RandomCsr<Complex>(row_lengths(100, 9), 70));

  RandomCsr<double> const uneven(lengths_around_cuts(), 70);
  auto const csr = uneven.on_device();
  EntryList const mirrored = [&](auto const& visit) {
    uneven.entries()([&](Index i, Index j, Exact value) { visit(j, i, value); });
  };
  for (Columns const& columns : std::vector<Columns>{{10, true}, {3, false}}) {
    check_columns<double>(context, csr, uneven.rows, 70, uneven.entries(), columns);
    check_columns<double>(context, emmer::to_sliced_ell(context, csr), uneven.rows, 70,
                          uneven.entries(), columns);
    check_columns<double>(context, emmer::transposed(csr), 70, uneven.rows, mirrored, columns);
  }
}

TEST_F(Spmv, KeepsAnInfinityInTheRowsThatHaveItsColumn) {
  auto uneven = RandomCsr<double>::scattered(lengths_around_cuts(), 100'000);
  for (Pattern const& pattern :
       std::vector<Pattern>{banded(1000, 1000, {-1, 0, 1, 50}, 10), uneven,
                            RandomCsr<double>::scattered(row_lengths(1000, 9), 1000)}) {
    auto const csr = RandomCsr<double>(pattern, 100'000).on_device();
    auto const check = [&](auto const& matrix) {
      expect_infinities_in_their_rows(context, matrix, pattern);
    };
    check(csr);
    check(emmer::to_ellpack_r(context, csr));
    check(emmer::to_sliced_ell(context, csr));
    check(emmer::optimize(context, csr));
  }
}

TEST_F(Spmv, RefusesBadArguments) {
  auto const matrix = RandomCsr<double>(std::vector<Index>{1, 1, 1}, 3).on_device();
  Array<double> const x("x", 3);
  EXPECT_EQ(
      message_of([&] { emmer::spmv(context, 1, matrix, x, 0, Array<double>("y", 4)); }),
      "emmer::spmv: the matrix is 3 x 3, so x needs 3 elements and y 3, but they have 3 and 4");
  EXPECT_TRUE(contains(message_of([&] { emmer::spmv(context, 1, matrix, x, 0, x); }), "overlap"));
  EXPECT_TRUE(contains(message_of([&] { emmer::spmv(context, 1, matrix, x, 0, matrix.values()); }),
                       "overlap"));
  EXPECT_TRUE(contains(
      message_of([&] { emmer::CsrMatrix(4, 3, matrix.row_offsets(), matrix.columns(), x); }),
      "4 rows need"));
  EXPECT_TRUE(contains(
      message_of([&] { emmer::CsrMatrix(3, -1, matrix.row_offsets(), matrix.columns(), x); }),
      "negative"));
  EXPECT_TRUE(contains(
      message_of([&] { emmer::CsrMatrix(3, 3, matrix.row_offsets(), matrix.row_offsets(), x); }),
      "4 columns but 3 values"));
  using Vectors = Kokkos::View<double**, Memory>;
  EXPECT_EQ(message_of([&] {
              emmer::spmv(context, 1, matrix, Vectors("x", 3, 2), 0, Vectors("y", 3, 5));
            }),
            "emmer::spmv: x has 2 columns but y has 5");
  auto const wide = emmer::transposed(RandomCsr<double>(std::vector<Index>{1}, 3).on_device());
  EXPECT_TRUE(
      contains(message_of([&] { emmer::spmv(context, 1, wide, x, 0, Array<double>("y", 1)); }),
               "the matrix is 3 x 1"));
  context.settings<emmer::SpmvSettings>().lanes_per_row = 3;
  EXPECT_TRUE(
      contains(message_of([&] { emmer::spmv(context, 1, matrix, x, 0, Array<double>("y", 3)); }),
               "lanes_per_row is 3"));
}

TEST(ValidateCsr, NamesTheFault) {
  auto const fault = [](std::vector<int> const& offsets, std::vector<int> const& columns) {
    emmer::CsrMatrix const matrix(2, 3, to_device(offsets), to_device(columns),
                                  Array<double>("values", columns.size()));
    return message_of([&] { emmer::validate(Space{}, matrix); });
  };
  EXPECT_EQ(fault({0, 1, 3}, {2, 0, 0}), "nothing was thrown");
  EXPECT_EQ(fault({0, 1, 3}, {2, 3, 4}),
            "emmer::validate: entry 1 has column 3, but the matrix has 3 columns, counted from 0");
  EXPECT_TRUE(contains(fault({0, 1, 3}, {2, 0, -1}), "entry 2 has column -1"));
  EXPECT_TRUE(contains(fault({0, 4, 3}, {0, 0, 0}), "decrease from 4 at index 1 to 3"));
  EXPECT_TRUE(contains(fault({1, 2, 4}, {0, 0, 0}), "run from 1 to 4"));
  EXPECT_TRUE(contains(fault({0, 1, 2}, {0, 0, 0}), "must run from 0 to the 3 entries"));
}

}  // namespace
}  // namespace test
