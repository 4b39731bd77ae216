// What the conversions choose and keep, and refresh_values.

#include <emmer/matrix_market.hpp>
#include <emmer/spmv.hpp>
#include <filesystem>

#include "support/contracts.hpp"
#include "support/folder.hpp"
#include "support/sparse_checks.hpp"

namespace test {
namespace {

class Snapshots : public testing::Test {
 protected:
  emmer::Context<Space> context{Space{}};

  std::string choice(RandomCsr<double> const& source) {
    auto const optimized = emmer::optimize(context, source.on_device());
    check_matrix<double>(context, optimized, source);
    return optimized.description();
  }
};

/// Rows of four columns: the first, the last, and two between.
Pattern spanning(Index rows, Index first, Index last) {
  return Pattern(rows, {last, first + 7, first, first + 2});
}

std::vector<RandomCsr<double>> assorted_matrices() {
  auto few_long = row_lengths(5000, 8);
  few_long[17] = few_long[4999] = 3000;
  std::vector<Index> mostly_empty(400'000);
  mostly_empty[9] = 3;
  return {{banded(2000, 2100, {0, 1, 77}, 40), 2100},
          {row_lengths(30'000, 5), 200'000},
          {few_long, 5000},
          {lengths_around_cuts(), 900},
          {mostly_empty, 10},
          {Pattern{}, 4}};
}

TEST_F(Snapshots, OptimizeSaysWhatItChose) {
  EXPECT_EQ(
      choice({banded(320, 400, {0, 1, 77}, 1000), 400}),
      "sliced ELL, unsorted: 10 slices, 10 of diagonals and 0 of 16-bit columns; 0 rows in CSR");
  EXPECT_TRUE(contains(choice({spanning(320, 5000, 5000 + 65'535), 80'000}),
                       "0 of diagonals and 10 of 16-bit"));
  EXPECT_TRUE(contains(choice({spanning(320, 5000, 5000 + 65'536), 80'000}),
                       "0 of diagonals and 0 of 16-bit"));
  EXPECT_TRUE(contains(choice({row_lengths(5000, 8), 5000}), "sliced ELL, sorted"));
  EXPECT_EQ(choice({std::vector<Index>{5000, 5000}, 100}), "CSR");

  auto uneven = row_lengths(2000, 4);
  uneven[5] = 8000;
  EXPECT_EQ(choice({uneven, 2'000'000}), "CSR");
}

TEST_F(Snapshots, KeepPaddingWithinTheColumnsType) {
  constexpr Index greatest = std::numeric_limits<int>::max();
  Pattern pattern = banded(3200, 3168, {0}, 1'000'000);
  for (Index i = 0; i < 16; ++i) pattern[3168 + i] = {greatest - 15 + i};
  auto const matrix = RandomCsr<double>(pattern, greatest + 17).on_device();
  EXPECT_TRUE(
      contains(emmer::optimize(context, matrix).description(), "99 of diagonals and 1 of 16-bit"));
}

TEST_F(Snapshots, RefreshTakesNewValues) {
  for (RandomCsr<double> source : assorted_matrices()) {
    auto const before = source.on_device();
    auto const sliced = emmer::to_sliced_ell(context, before);
    auto const optimized = emmer::optimize(context, before);
    auto const transposed = emmer::optimize(context, emmer::transposed(before));
    Kokkos::deep_copy(before.values(), 0);
    check_matrix<double>(context, optimized, source);

    source.values = random_numbers<double>(before.nnz(), 99);
    auto const after = source.on_device();
    {
      Recorder const recorder;
      emmer::refresh_values(context, sliced, after);
      emmer::refresh_values(context, optimized, after);
      EXPECT_EQ(Recorder::allocations, std::vector<std::string>{});
      EXPECT_EQ(Recorder::fences, std::vector<std::string>{});
    }
    emmer::refresh_values(context, transposed, emmer::transposed(before));
    emmer::refresh_values(context, transposed, after);
    check_matrix<double>(context, sliced, source);
    check_matrix<double>(context, optimized, source);
    check_matrix<double>(context, transposed, source, {}, true);
  }
}

TEST_F(Snapshots, CsrSharesItsViewsWhileEllpackWaitsForARefresh) {
  auto const values = to_device<double>({2, 1});
  emmer::CsrMatrix const matrix(1, 1, to_device<int>({0, 2}), to_device<int>({0, 0}), values);
  auto const ellpack = emmer::to_ellpack_r(context, matrix);
  EXPECT_EQ(ellpack.width(), 2);
  Kokkos::deep_copy(values, 5.0);
  auto const product = [&](auto const& format) {
    Array<double> const y("y", 1);
    emmer::spmv(context, 1, format, to_device<double>({1}), 0, y);
    return to_host(y)[0];
  };
  EXPECT_EQ(product(matrix), 10);
  EXPECT_EQ(product(ellpack), 3);
  emmer::refresh_values(context, ellpack, matrix);
  EXPECT_EQ(product(ellpack), 10);
}

TEST_F(Snapshots, RefreshRefusesAnotherMatrix) {
  auto const matrix = RandomCsr<double>(Pattern{{0}, {1, 2}}, 3).on_device();
  auto const other = RandomCsr<double>(Pattern{{0}, {1}}, 3).on_device();
  auto const plain = emmer::optimize(context, matrix);
  auto const transposed = emmer::optimize(context, emmer::transposed(matrix));
  EXPECT_EQ(message_of([&] { emmer::refresh_values(context, transposed, other); }),
            "emmer::refresh_values: the snapshot was made from a 2 x 3 matrix of 3 entries, but "
            "this one is 2 x 3 with 2");
  EXPECT_TRUE(contains(
      message_of([&] { emmer::refresh_values(context, plain, emmer::transposed(matrix)); }),
      "transposed"));
  EXPECT_TRUE(contains(message_of([&] {
                         emmer::refresh_values(context, transposed,
                                               emmer::conjugate_transposed(matrix));
                       }),
                       "conjugated"));
}

TEST_F(Snapshots, EllpackRefusesAbsurdPadding) {
  std::vector<Index> lengths(100'000, 1);
  lengths[7] = 100'001;
  auto const matrix = RandomCsr<double>(lengths, 10).on_device();
  EXPECT_EQ(message_of([&] { emmer::to_ellpack_r(context, matrix); }),
            "emmer::to_ellpack_r: padding 100000 rows to the longest, of 100001, would take 50000 "
            "times the room of the "
            "200000 entries; to_sliced_ell or optimize suits this matrix");
}

constexpr Index mebibyte = 1 << 20;

TEST_F(Snapshots, OptimizeKeepsLittleMoreThanTheCsrMatrix) {
  for (RandomCsr<double> const& source : assorted_matrices()) {
    auto const matrix = source.on_device();
    emmer::optimize(context, matrix);  // Kokkos keeps what its first scan allocates.
    Recorder const recorder;
    auto const plain = emmer::optimize(context, matrix);
    EXPECT_NEAR(Recorder::bytes_held[Memory::name()], plain.bytes(), 4096);
    auto const transposed = emmer::optimize(context, emmer::transposed(matrix));
    EXPECT_NEAR(Recorder::bytes_held[Memory::name()], plain.bytes() + transposed.bytes(), 8192);
    EXPECT_LE(plain.bytes(), 1.3 * (12 * matrix.nnz() + 4 * matrix.rows()));
    EXPECT_LE(transposed.bytes(), 1.3 * (12 * matrix.nnz() + 4 * matrix.cols()));
  }
}

TEST_F(Snapshots, TransposedProductsTakeOneCopyAndThenNothing) {
  auto const matrix = RandomCsr<double>(row_lengths(200'000, 4), 300'000).on_device();
  auto const sliced = emmer::to_sliced_ell(context, matrix);
  Array<double> const x("x", matrix.rows());
  Array<double> const y("y", matrix.cols());
  auto const products = [&] {
    emmer::spmv(context, 1, emmer::transposed(matrix), x, 0, y);
    emmer::spmv(context, 1, matrix, y, 0, x);
    emmer::spmv(context, 1, sliced, y, 0, x);
  };
  {
    Recorder const recorder;
    products();
    EXPECT_LE(Recorder::peak_bytes[Memory::name()],
              12 * matrix.nnz() + 4 * matrix.cols() + mebibyte);
  }
  Recorder const recorder;
  products();
  EXPECT_EQ(Recorder::allocations, std::vector<std::string>{});
  EXPECT_EQ(Recorder::fences, std::vector<std::string>{});
  expect_our_labels(Recorder::kernels);
}

TEST_F(Snapshots, MultiplyTheSuiteSparseMatrices) {
  std::filesystem::path const folder = std::filesystem::path(EMMER_DATA_DIR) / "matrices";
  if (!std::filesystem::is_directory(folder)) GTEST_SKIP() << "there is no " << folder;
  for (std::string const& name :
       std::vector<std::string>{"1138_bus", "bcsstk13", "bayer10", "adder_dcop_05",
                                "luxembourg_osm", "lp_e226", "west0479", "cage8"}) {
    SCOPED_TRACE(name);
    auto const matrix = emmer::read_matrix_market<double>(context, folder / (name + ".mtx"));
    RandomCsr<double> source(Pattern{}, matrix.cols());
    source.rows = matrix.rows();
    source.offsets = to_host(matrix.row_offsets());
    source.columns = to_host(matrix.columns());
    source.values = to_host(matrix.values());
    check_formats<double>(context, source);
    check_transposed<double>(context, source);
  }
}

/// Its snapshots have slices, and a rest in CSR for the two long rows.
class SparseContracts : public InFolder {
 protected:
  static constexpr Index size = 5000;

  static std::vector<Index> lengths() {
    auto lengths = row_lengths(size, 8);
    lengths[17] = lengths[size - 1] = 3000;
    return lengths;
  }

  Arguments arguments(Repeated repeated) const {
    return {.kept = {matrix.row_offsets(), matrix.columns(), matrix.values(), x, y},
            .repeated = repeated};
  }

  /// What `make` returns is checked by a product.
  template <class Make>
  void expect_conversion_contracts(std::string const& name, Make const& make) const {
    expect_contracts(name, arguments(Repeated::allocates_and_waits),
                     [&](auto& on) { emmer::spmv(on, 2, make(on), x, 3, y); });
  }

  emmer::CsrMatrix<double, Memory> matrix = RandomCsr<double>(lengths(), size).on_device();
  Array<double> x = to_device(random_numbers<double>(size, 1));
  Array<double> y = to_device(random_numbers<double>(size, 2));
};

TEST_F(SparseContracts, HoldForProducts) {
  auto const check = [&](std::string const& name, auto const& format) {
    expect_contracts(name, arguments(Repeated::only_enqueues),
                     [&](auto& on) { emmer::spmv(on, 2, format, x, 3, y); });
  };
  check("CSR", matrix);
  check("transposed", emmer::transposed(matrix));
  check("ELLPACK-R",
        emmer::to_ellpack_r(Space{}, RandomCsr<double>(row_lengths(size, 4), size).on_device()));
  check("sliced ELL", emmer::to_sliced_ell(Space{}, matrix));
  check("optimized", emmer::optimize(Space{}, matrix));
}

TEST_F(SparseContracts, HoldForConversions) {
  auto const even = RandomCsr<double>(row_lengths(size, 4), size).on_device();
  expect_conversion_contracts("to_ellpack_r",
                              [&](auto& on) { return emmer::to_ellpack_r(on, even); });
  expect_conversion_contracts("to_sliced_ell",
                              [&](auto& on) { return emmer::to_sliced_ell(on, matrix); });
  expect_conversion_contracts("optimize", [&](auto& on) { return emmer::optimize(on, matrix); });
  expect_conversion_contracts("optimize, transposed", [&](auto& on) {
    return emmer::optimize(on, emmer::transposed(matrix));
  });
  expect_contracts("validate", arguments(Repeated::allocates_and_waits),
                   [&](auto& on) { emmer::validate(on, matrix); });
}

TEST_F(SparseContracts, HoldForRefreshValues) {
  auto const plain = emmer::optimize(Space{}, matrix);
  auto transposed = emmer::optimize(Space{}, emmer::transposed(matrix));
  expect_contracts("plain", arguments(Repeated::only_enqueues),
                   [&](auto& on) { emmer::refresh_values(on, plain, matrix); });
  expect_conversion_contracts("transposed", [&](auto& on) {
    emmer::refresh_values(on, transposed, matrix);
    return transposed;
  });
}

TEST_F(SparseContracts, HoldForFiles) {
  expect_contracts("write_matrix_market", arguments(Repeated::allocates_and_waits),
                   [&](auto& on) { emmer::write_matrix_market(on, path, matrix); });
  EXPECT_EQ(files_in_folder(), 1);
  expect_conversion_contracts(
      "read_matrix_market", [&](auto& on) { return emmer::read_matrix_market<double>(on, path); });
}

}  // namespace
}  // namespace test
