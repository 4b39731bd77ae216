// Sparse products across ranks, against long double on the whole matrix.

#include <optional>
#include <set>

#include "mpi/ranks.hpp"
#include "support/contracts.hpp"
#include "support/sparse_checks.hpp"

namespace test {
namespace {

using Matrices = OnRanks;

template <class Ordinal = int>
void check_across(World const& world, Pattern const& pattern, Index cols, Deal of_rows,
                  Deal of_columns) {
  Range const rows = share_of(std::ssize(pattern), of_rows, world);
  Range const columns = share_of(cols, of_columns, world);
  RandomCsr<double, Ordinal, Ordinal> own(part_of(pattern, rows), cols);
  auto const matrix = mpi::distribute(world, own.on_device(), columns.end - columns.begin);
  std::set<Index> halo(own.columns.begin(), own.columns.end());
  std::erase_if(halo,
                [&](Index column) { return column >= columns.begin && column < columns.end; });
  EXPECT_EQ(matrix.halo_size(), std::ssize(halo));
  EXPECT_EQ(matrix.first_column(), columns.begin);
  EXPECT_EQ(matrix.nnz(), std::ssize(own.values));

  auto const check = [&] {
    check_product<double>(own.rows, cols, own.entries(), {1, 2},
                          [&](double alpha, auto const& x, double beta, auto const& y) {
                            mpi::spmv(world, alpha, matrix,
                                      Kokkos::subview(x, std::pair(columns.begin, columns.end)),
                                      beta, y);
                          });
  };
  check();
  own.values = random_numbers<double>(matrix.nnz(), 9);
  mpi::refresh_values(world, matrix, own.on_device());
  check();
}

TEST_F(Matrices, MultiplyHoweverTheyAreDealt) {
  Pattern with_dense_row = RandomCsr<float>::scattered(row_lengths(500, 6), 3000);
  with_dense_row[250].resize(3000);
  std::iota(with_dense_row[250].begin(), with_dense_row[250].end(), 0);
  for (Deal const of_rows : deals) {
    for (Deal const of_columns : deals) {
      check_across(world, banded(2000, 2000, {-40, -1, 0, 1, 40}, 50), 2000, of_rows, of_columns);
      check_across<Index>(staged, with_dense_row, 3000, of_rows, of_columns);
      check_across(world, RandomCsr<float>::scattered(row_lengths(300, 3), 2), 2, of_rows,
                   of_columns);
    }
    check_across(world, Pattern(5), 3, of_rows, Deal::even);
    check_across(world, Pattern{}, 0, of_rows, Deal::even);
  }
}

TEST_F(Matrices, TakeGlobalColumnsPast2To32) {
  if (world.size() < 3) GTEST_SKIP() << "a rank holds under 2^31 columns";
  constexpr Index count = std::numeric_limits<int>::max();
  Index const last = count * world.size() - 1;
  auto const matrix =
      mpi::distribute(world,
                      emmer::CsrMatrix(1, last + 1, to_device<Index>({0, 2}),
                                       to_device<Index>({last, 5}), to_device<double>({1, 10})),
                      count);
  // Every element of this rank's x is one number.
  auto const number = to_device<double>({1.0 + world.rank()});
  Array<double> const y("y", 1);
  mpi::spmv(world, 1, matrix,
            Kokkos::View<double*, Kokkos::LayoutStride, Memory>(number.data(),
                                                                Kokkos::LayoutStride(count, 0)),
            0, y);
  EXPECT_EQ(to_host(y)[0], world.size() + 10);
}

TEST_F(Matrices, TalkOnlyToNeighboursAndAllocateNothingWhenWarm) {
  Index const size = Index{100} * world.size();
  Range const rows = share_of(size, Deal::even, world);
  RandomCsr<double> const own(part_of(banded(size, size, {-2, 0, 2}, 1 << 30), rows), size);
  auto const matrix = mpi::distribute(world, own.on_device(), 100);
  using Vectors = Kokkos::View<double**, Kokkos::LayoutLeft, Memory>;
  auto const x = random_numbers<double>(size, 1);
  auto both = part_of(x, rows);
  for (double const element : part_of(x, rows)) both.push_back(2 * element);
  auto const storage = to_device(both);
  Array<double> const y("y", 200);
  auto const product = [&] {
    mpi::spmv(world, 1, matrix, Vectors(storage.data(), 100, 2), 0, Vectors(y.data(), 100, 2));
  };
  product();
  sent.clear();
  {
    Recorder const recorder;
    product();
    EXPECT_EQ(Recorder::allocations, std::vector<std::string>{});
    expect_labelled_work();
  }
  EXPECT_EQ(std::ssize(sent), (world.rank() > 0 ? 1 : 0) + (is_last() ? 0 : 1));
  EXPECT_EQ(bytes_sent(), 32 * std::ssize(sent));
  auto left = to_host(y);
  own.entries()([&](Index row, Index column, Exact value) {
    left[row] -= static_cast<double>(value.real()) * x[column];
    left[100 + row] -= static_cast<double>(value.real()) * 2 * x[column];
  });
  EXPECT_LT(std::abs(std::ranges::max(left, {}, [](double a) { return std::abs(a); })), 1e-14);
}

TEST_F(Matrices, GiveTheirDiagonal) {
  Index const size = Index{30} * world.size();
  Range const rows = share_of(size, Deal::uneven, world);
  RandomCsr<double> const own(part_of(banded(size, size, {-7, 0, 7}, 1 << 30), rows), size);
  std::vector<double> expected(own.rows);
  own.entries()([&](Index row, Index column, Exact value) {
    if (column == rows.begin + row) expected[row] = static_cast<double>(value.real());
  });
  Array<double> const found("found", own.rows);
  mpi::diagonal(world, mpi::distribute(world, own.on_device(), own.rows), found);
  EXPECT_EQ(to_host(found), expected);
}

TEST_F(Matrices, DISABLED_AbortOnTheDiagonalOfRowsDealtOtherwise) {
  RandomCsr<double> const own(Pattern{{0}}, world.size());
  mpi::diagonal(world, mpi::distribute(world, own.on_device(), is_last() ? world.size() : 0),
                Array<double>("found", 1));
}

TEST_F(Matrices, ThrowOnAllRanksForTheMistakeOfOne) {
  auto const fault = [&](int column, Index count) {
    RandomCsr<double> const own(Pattern{{is_last() ? column : 0}}, world.size());
    return message_of([&] { mpi::distribute(world, own.on_device(), is_last() ? count : 1); });
  };
  EXPECT_TRUE(contains(fault(world.size(), 1), "emmer::mpi::distribute: entry 0 has column"));
  EXPECT_TRUE(contains(fault(0, 2), "the ranks' column counts add up to"));
  EXPECT_TRUE(contains(fault(0, -1), "the column count is -1"));

  Index const size = Index{50} * world.size();
  auto const rows = RandomCsr<double>(row_lengths(50, 5), size).on_device();
  int failures = 0;
  for (bool has_failed = true; has_failed; ++failures) {
    staged.local().release();
    std::optional<FailingAllocation> failure;
    if (is_last()) failure.emplace(failures);
    has_failed = message_of<std::bad_alloc>([&] { mpi::distribute(staged, rows, 50); }) !=
                 "nothing was thrown";
  }
  EXPECT_GT(failures, 10);
}

// CTest runs this alone, and looks for its message.
TEST_F(Matrices, DISABLED_AbortOnAnotherPattern) {
  auto const with = [&](Index column) {
    return RandomCsr<double>(Pattern{{column}}, world.size()).on_device();
  };
  mpi::refresh_values(world, mpi::distribute(world, with(0), 1), with(is_last() ? 1 : 0));
}

}  // namespace
}  // namespace test
