// BsrMatrix, the blocks that optimize finds in a CSR matrix, and diagonal.

#include <string>

#include "support/block_checks.hpp"
#include "support/contracts.hpp"
#include "support/kernels.hpp"
#include "support/random_run.hpp"
#include "support/stop_checks.hpp"

namespace test {
namespace {

using Complex = Kokkos::complex<double>;

class Blocks : public testing::Test {
 protected:
  emmer::Context<Space> context{Space{}};

  /// Checks what optimize makes, also after a refresh.
  auto optimized(Pattern const& pattern, Index cols) {
    RandomCsr<double> source(pattern, cols);
    auto snapshot = emmer::optimize(context, source.on_device());
    EXPECT_EQ(snapshot.nnz(), std::ssize(source.values));
    check_matrix<double>(context, snapshot, source);
    source.values = random_numbers<double>(snapshot.nnz(), 9);
    emmer::refresh_values(context, snapshot, source.on_device());
    check_matrix<double>(context, snapshot, source, {.stride = 2});
    check_diagonal<double>(context, snapshot, source);
    expect_infinities_in_their_rows(context, snapshot, pattern);
    return snapshot;
  }
};

TEST_F(Blocks, OfEverySizeMultiply) {
  expect_kernels({"sparse::block_product", "sparse::block_rows", "sparse::diagonal"}, [&] {
    for (int const size : {1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 16, 17}) {
      check_blocks<double>(context, RandomBsr<double>(row_lengths(150 / size, 5), 20, size));
      check_blocks<float>(context, RandomBsr<float>(row_lengths(9, 40), 30, size));
    }
  });
  check_blocks<double>(context, RandomBsr<double>(row_lengths(2, 1), 3, 70));
  check_blocks<double>(context, RandomBsr<double>(row_lengths(3000, 9), 2000, 3));
}

TEST_F(Blocks, TakeOtherTypes) {
  auto const lengths = row_lengths(40, 6);
  for (int const size : {2, 3, 7}) {
    check_blocks<Complex>(context, RandomBsr<Complex>(lengths, 30, size));
    check_blocks<double>(context, RandomBsr<double, Index, Index>(lengths, 30, size));
    RandomBsr<float, unsigned, std::size_t> const mixed(lengths, 30, size);
    check_matrix<std::complex<float>>(context, mixed.on_device(), mixed);
  }
}

TEST_F(Blocks, MayBeInLongRowsOrInNone) {
  auto lengths = row_lengths(200, 3);
  lengths[0] = lengths[77] = lengths[199] = 2500;
  check_blocks<double>(context, RandomBsr<double>(lengths, 200, 3));
  check_blocks<double>(context, RandomBsr<double>(std::vector<Index>(5), 3, 2));
  check_blocks<double>(context, RandomBsr<double>(std::vector<Index>(5), 0, 2));
  check_blocks<double>(context, RandomBsr<double>(Pattern{}, 3, 2));
  EXPECT_EQ(emmer::optimize(context, emmer::BsrMatrix<double, Memory>{}).rows(), 0);
}

TEST_F(Blocks, TakeStridedAndConstViews) {
  RandomBsr<double> const source(row_lengths(50, 6), 30, 3);
  check_blocks<double>(context, source, {.start = 1, .stride = 3});
  Guarded<int> const offsets(source.blocks.offsets, {1, 2}, -1);
  Guarded<int> const columns(source.blocks.columns, {0, 3}, -1);
  Guarded<double> const values(source.values, {1, 2}, not_a_number<double>());
  emmer::BsrMatrix const matrix(50, 30, 3, offsets.view(), columns.view(),
                                decltype(values.view())::const_type(values.view()));
  Space const instance;
  check_matrix<double>(instance, matrix, source);
  check_matrix<double>(instance, emmer::optimize(instance, matrix), source);
  check_matrix<double>(instance, emmer::transposed(matrix), source, {}, true);
  check_diagonal<double>(instance, matrix, source);
}

TEST_F(Blocks, MultiplySeveralVectors) {
  RandomBsr<double> const source(row_lengths(400, 6), 30, 3);
  Pattern const pattern = in_blocks(sorted_rows(40, 30, 6), 4, 50);
  RandomCsr<double> const with_holes(pattern, 120);
  auto const bsr = source.on_device();
  auto const found = emmer::optimize(context, with_holes.on_device());
  ASSERT_TRUE(contains(found.description(), "of 4 x 4"));
  for (Columns const& columns :
       std::vector<Columns>{{1, true, 1}, {2, true}, {8, true}, {7, true, 1, 1}, {5, false, 3}}) {
    check_columns<double>(context, bsr, source.rows, source.cols, source.entries(), columns);
    check_columns<double>(context, found, 160, 120, with_holes.entries(), columns);

    Array<double> const x("x", columns.size(120));
    Array<double> const y("y", columns.size(160));
    Kokkos::deep_copy(Kokkos::subview(x, columns.place(120, 37, columns.count - 1)), NAN);
    using Vectors = Kokkos::View<double**, Kokkos::LayoutStride, Memory>;
    emmer::spmv(context, 1, found, Vectors(x.data() + columns.start, columns.layout(120)), 0,
                Vectors(y.data() + columns.start, columns.layout(160)));
    EXPECT_EQ(std::ranges::count_if(to_host(y), [](double sum) { return std::isnan(sum); }),
              std::ranges::count(with_holes.columns, 37));
  }
}

TEST_F(Blocks, AreFoundInACsrMatrix) {
  Pattern const blocks = sorted_rows(700, 90, 7);
  expect_kernels({"sparse::block_product"}, [&] {
    for (int size = 2; size <= 8; ++size) {
      std::string const words = "of " + std::to_string(size) + " x " + std::to_string(size);
      for (Index const gaps : {0, 25}) {
        auto const snapshot = optimized(in_blocks(blocks, size, gaps), Index{90} * size);
        if (size == 2 && gaps > 0) continue;
        EXPECT_TRUE(contains(snapshot.description(), words));
        EXPECT_EQ(snapshot.description().ends_with("lack 0 entries"), gaps == 0);
        EXPECT_LT(snapshot.bytes(), 9.8 * static_cast<double>(snapshot.nnz()));
      }
    }
  });
  EXPECT_TRUE(contains(optimized(in_blocks(blocks, 9), 810).description(), "of 3 x 3"));
}

TEST_F(Blocks, AreFoundInAnyOrderAndWithRepeats) {
  Pattern pattern = in_blocks(RandomCsr<float>::scattered(row_lengths(200, 9), 40), 3);
  for (Index const row : {4, 90, 91, 599}) {
    std::ranges::reverse(pattern[row]);
    pattern[row].insert(pattern[row].end(), {row % 120, row % 120, 0});
  }
  EXPECT_TRUE(contains(optimized(pattern, 120).description(), "of 3 x 3"));
}

TEST_F(Blocks, AreLeftWhereTheyWouldNotPay) {
  Pattern const blocks = sorted_rows(600, 4000, 7);
  EXPECT_FALSE(contains(optimized(in_blocks(blocks, 3, 2), 12'000).description(), "BSR"));
  Pattern with_long_row = in_blocks(blocks, 3);
  for (Index k = 0; k < 30'000; ++k) with_long_row[1000].push_back(k % 12'000);
  EXPECT_FALSE(contains(optimized(with_long_row, 12'000).description(), "BSR"));
}

TEST_F(Blocks, AreFoundInATranspose) {
  RandomCsr<Complex> const source(in_blocks(sorted_rows(50, 40, 6), 3), 120);
  EXPECT_TRUE(contains(
      emmer::optimize(context, emmer::transposed(source.on_device())).description(), "of 3 x 3"));
  check_transposed<Complex>(context, source);
}

TEST_F(Blocks, TakeNewValues) {
  RandomBsr<double> source(row_lengths(50, 6), 30, 3);
  auto const plain = emmer::optimize(context, source.on_device());
  auto const transposed = emmer::optimize(context, emmer::transposed(source.on_device()));
  source.values = random_numbers<double>(plain.nnz(), 9);
  emmer::refresh_values(context, plain, source.on_device());
  emmer::refresh_values(context, transposed, source.on_device());
  check_matrix<double>(context, plain, source);
  check_matrix<double>(context, transposed, source, {}, true);

  source.blocks.columns[9] ^= 1;
  EXPECT_TRUE(
      contains(message_of([&] { emmer::refresh_values(context, transposed, source.on_device()); }),
               "has not the pattern"));
  RandomBsr<double> const one(Pattern{{0}}, 1, 2);
  RandomBsr<double> const four(Pattern{{0, 1}, {0, 1}}, 2, 1);
  EXPECT_TRUE(contains(message_of([&] {
                         emmer::refresh_values(context, emmer::optimize(context, one.on_device()),
                                               four.on_device());
                       }),
                       "was not made from whole blocks of 1 x 1"));
}

TEST_F(Blocks, SurviveARandomRun) {
  run_randomly([&](Draw& draw) {
    auto const size = static_cast<int>(1 + draw.below(draw.one_in(4) ? 20 : 8));
    Index const mean = draw.size(600);
    Index const rows = draw.size(400'000 / mean / size / size + 1);
    Index const cols = draw.size(20'000);
    if (draw.one_in(2)) {
      check_blocks<double>(context, RandomBsr<double>(row_lengths(rows, mean), cols, size),
                           draw.placement());
    } else {
      optimized(in_blocks(sorted_rows(rows, cols, mean), size, 10 + draw.size(9000)), cols * size);
    }
  });
}

TEST_F(Blocks, KeepTheContracts) {
  auto const bsr = RandomBsr<double>(row_lengths(90, 6), 90, 3).on_device();
  auto const csr = RandomCsr<double>(in_blocks(sorted_rows(90, 90, 6), 3, 50), 270).on_device();
  auto const x = to_device(random_numbers<double>(270, 1));
  auto const y = to_device(random_numbers<double>(270, 2));
  auto const found = emmer::optimize(context, csr);
  Arguments arguments{.kept = {bsr.values(), csr.values(), x, y}};
  expect_contracts("BSR", arguments, [&](auto& on) { emmer::spmv(on, 2, bsr, x, 3, y); });
  expect_contracts("transposed", arguments,
                   [&](auto& on) { emmer::spmv(on, 2, emmer::transposed(bsr), x, 3, y); });
  expect_contracts("refresh", arguments, [&](auto& on) { emmer::refresh_values(on, found, csr); });
  arguments.repeated = Repeated::allocates_and_waits;
  expect_contracts("finding", arguments,
                   [&](auto& on) { emmer::spmv(on, 2, emmer::optimize(on, csr), x, 3, y); });
  expect_contracts("transposing", arguments, [&](auto& on) {
    emmer::spmv(on, 2, emmer::optimize(on, emmer::transposed(bsr)), x, 3, y);
  });
}

TEST_F(Blocks, RefuseBadArguments) {
  auto const offsets = to_device<int>({0, 1, 2});
  auto const columns = to_device<int>({0, 3});
  auto const fault = [&](Index rows, Index size, Index values) {
    return message_of([&] {
      emmer::validate(context, emmer::BsrMatrix(rows, 3, size, offsets, columns,
                                                Array<double>("values", values)));
    });
  };
  EXPECT_EQ(fault(2, 3, 6), "emmer::BsrMatrix: there are 2 blocks of 3 x 3, but 6 values");
  EXPECT_TRUE(contains(fault(2, 3, 19), "but 19 values"));
  EXPECT_TRUE(contains(fault(2, 0, 0), "the block size is 0"));
  EXPECT_TRUE(contains(fault(6, 3, 18), "6 block rows need one offset more"));
  EXPECT_TRUE(contains(fault(-2, 3, 18), "negative"));
  EXPECT_EQ(fault(2, 3, 18),
            "emmer::validate: block 1 has column 3, but the matrix has 3 block columns, counted "
            "from 0");
  auto const matrix = RandomBsr<double>(Pattern{{0}, {1}}, 3, 2).on_device();
  EXPECT_TRUE(contains(message_of([&] {
                         emmer::spmv(context, 1, matrix, Array<double>("x", 3), 0,
                                     Array<double>("y", 2));
                       }),
                       "the matrix is 4 x 6"));
  EXPECT_EQ(message_of([&] { emmer::diagonal(context, matrix, Array<double>("out", 6)); }),
            "emmer::diagonal: the matrix is 4 x 6, so out needs 4 elements, but it has 6");
  EXPECT_TRUE(contains(message_of([&] {
                         emmer::diagonal(context, matrix, Array<double>(matrix.values().data(), 4));
                       }),
                       "overlap"));
}

TEST(BlocksStop, OnBadIndices) {
  expect_block_products_to_stop<Space>(3);
  expect_block_products_to_stop<Space>(17);
}

TEST(BlocksStop, InARefreshWithAnotherPattern) {
  for (Index const gaps : {0, 30}) {
    Csr const source(in_blocks(sorted_rows(90, 90, 6), 3, gaps), 270);
    for (bool const moves_offset : {false, true}) {
      expect_stop("emmer::refresh_values: the matrix has not the pattern", [&] {
        Csr other = source;
        (moves_offset ? other.offsets[100] : other.columns[1000]) += 1;
        emmer::refresh_values(Space{}, emmer::optimize(Space{}, source.on_device()),
                              other.on_device());
      });
    }
  }
}

TEST(Diagonal, OfEachFormatSumsRepeatsAndFillsGaps) {
  emmer::Context context{Space{}};
  for (RandomCsr<double> const& source :
       std::vector<RandomCsr<double>>{{row_lengths(300, 40), 200},
                                      {row_lengths(2100, 3), 2200},
                                      {banded(500, 600, {-1, 0, 0, 9}, 5), 600},
                                      {lengths_around_cuts(), 400},
                                      {std::vector<Index>(5), 3},
                                      {Pattern{}, 3}}) {
    auto const csr = source.on_device();
    check_diagonal<double>(context, csr, source);
    check_diagonal<double>(context, emmer::optimize(context, csr), source);
    check_diagonal<double>(context, emmer::to_sliced_ell(context, csr), source);
  }
}

TEST(DiagonalStops, OnBadIndices) {
  for (Mistake const& mistake : mistakes) {
    expect_stop(std::string("emmer::diagonal: ") + mistake.first, [&] {
      emmer::diagonal(Space{}, spoilt(Csr(row_lengths(300, 5), 100), mistake),
                      Array<double>("out", 100));
    });
  }
}

}  // namespace
}  // namespace test
