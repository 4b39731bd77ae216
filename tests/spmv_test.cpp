#include <emmer/spmv.hpp>

#include "support/sparse_checks.hpp"

namespace test {
namespace {

class Spmv : public testing::Test {
 protected:
  emmer::Context<Space> context{Space{}};
};

TEST_F(Spmv, MultipliesRowsOfEveryMeanLength) {
  for (Index const mean : {1, 3, 6, 12, 25, 50, 100, 200, 500, 1500}) {
    check_both_formats<float>(context, RandomCsr<float>(row_lengths(333, mean), 500));
    check_both_formats<double>(context, RandomCsr<double>(row_lengths(70, mean), 50));
  }
  check_both_formats<float>(context, RandomCsr<float>(row_lengths(300'000, 3), 1000));
}

TEST_F(Spmv, TakesOtherTypes) {
  using Complex = Kokkos::complex<double>;
  auto const lengths = row_lengths(100, 20);
  check_both_formats<Complex>(context, RandomCsr<Complex>(lengths, 77));
  check_both_formats<std::complex<float>>(context,
                                          RandomCsr<float, unsigned, std::size_t>(lengths, 77));
  check_both_formats<double>(context, RandomCsr<float, std::int64_t, std::int64_t>(lengths, 77));
}

TEST_F(Spmv, BalancesAFewHugeRows) {
  auto lengths = row_lengths(1000, 2);
  lengths[0] = lengths[501] = 3000;
  lengths[502] = 200;
  lengths[999] = 9001;
  check_both_formats<double>(context, RandomCsr<double>(lengths, 4000));
}

TEST_F(Spmv, WorksWithEachNumberOfLanes) {
  for (int lanes = 1; lanes <= 256; lanes *= 2) {
    context.settings<emmer::SpmvSettings>().lanes_per_row = lanes;
    check_both_formats<float>(context, RandomCsr<float>(row_lengths(301, 40), 500));
  }
}

TEST_F(Spmv, ScalesYForAnEmptyMatrix) {
  check_both_formats<double>(context, RandomCsr<double>(std::vector<Index>(5), 3));
  check_both_formats<double>(context, RandomCsr<double>(std::vector<Index>(5), 0));
  check_both_formats<double>(context, RandomCsr<double>({}, 3));
  EXPECT_NO_THROW(emmer::validate(context, emmer::CsrMatrix<double, Memory>{}));
}

TEST_F(Spmv, TakesStridedAndConstViews) {
  RandomCsr<double> const source(row_lengths(100, 20), 77);
  check_both_formats<double>(context, source, {.start = 1, .stride = 3});

  Guarded<int> const offsets(source.offsets, {1, 2}, -1);
  Guarded<int> const columns(source.columns, {0, 3}, -1);
  Guarded<double> const values(source.values, {1, 2}, not_a_number<double>());
  emmer::CsrMatrix const matrix(100, 77, offsets.view(), columns.view(),
                                decltype(values.view())::const_type(values.view()));
  emmer::validate(context, matrix);
  check_product<double>(100, 77, source.entries(), {},
                        [&](double alpha, auto const& x, double beta, auto const& y) {
                          emmer::spmv(Space{}, alpha, matrix, x, beta, y);
                        });
}

TEST_F(Spmv, KeepsAnInfinityOutOfPaddedRows) {
  emmer::CsrMatrix const matrix(3, 3, to_device<int>({0, 3, 4, 4}), to_device<int>({0, 1, 2, 1}),
                                to_device<double>({1, 1, 1, 2}));
  auto const x = to_device<double>({INFINITY, 3, 4});
  Array<double> const y("y", 3);
  auto const ellpack = emmer::to_ellpack_r(context, matrix);
  emmer::spmv(context, 1, ellpack, x, 0, y);
  EXPECT_EQ(to_host(y), (std::vector<double>{INFINITY, 6, 0}));
  EXPECT_EQ(ellpack.width(), 3);

  emmer::spmv(context, 0, matrix, x, 0, y);
  EXPECT_EQ(to_host(y), std::vector<double>(3));
}

TEST_F(Spmv, SharesItsViewsWhileEllpackIsASnapshot) {
  auto const values = to_device<double>({2});
  emmer::CsrMatrix const matrix(1, 1, to_device<int>({0, 1}), to_device<int>({0}), values);
  auto const ellpack = emmer::to_ellpack_r(context, matrix);
  Array<double> const shared = matrix.values();
  Kokkos::deep_copy(shared, 5.0);
  Array<double> const y("y", 1);
  emmer::spmv(context, 1, matrix, to_device<double>({1}), 0, y);
  emmer::spmv(context, 10, ellpack, to_device<double>({1}), 1, y);
  EXPECT_EQ(to_host(y)[0], 25);
  EXPECT_EQ(to_host(values)[0], 5);
}

TEST_F(Spmv, RefusesBadArguments) {
  auto const matrix = RandomCsr<double>({1, 1, 1}, 3).on_device();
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
  context.settings<emmer::SpmvSettings>().lanes_per_row = 3;
  EXPECT_TRUE(
      contains(message_of([&] { emmer::spmv(context, 1, matrix, x, 0, Array<double>("y", 3)); }),
               "lanes_per_row is 3"));
}

TEST_F(Spmv, RefusesAnAbsurdEllpack) {
  std::vector<Index> lengths(100'000, 1);
  lengths[7] = 100'000;
  auto const matrix = RandomCsr<double>(lengths, 10).on_device();
  EXPECT_TRUE(contains(message_of([&] { emmer::to_ellpack_r(context, matrix); }),
                       "keep this matrix in CSR"));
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
