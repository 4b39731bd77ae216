// The GPU's sparse kernels on the host: with NVIDIA's and AMD's waves.

#include "support/assembly_checks.hpp"
#include "support/contracts.hpp"
#include "support/emulated_gpu.hpp"
#include "support/kernels.hpp"
#include "support/stop_checks.hpp"

namespace test {
namespace {

template <class Gpu>
class EmulatedSpmv : public testing::Test {
 protected:
  emmer::Context<Gpu> context;
};
using Gpus = testing::Types<Waves32, Waves64>;
TYPED_TEST_SUITE(EmulatedSpmv, Gpus, );

TYPED_TEST(EmulatedSpmv, MultipliesEachFormat) {
  expect_kernels({"sparse::csr_product", "sparse::slice_product"}, [&] {
    for (Index const mean : {2, 20, 300})
      check_formats<double>(this->context, RandomCsr<double>(row_lengths(37, mean), 100),
                            {.stride = 2});
    check_formats<double>(
        this->context,
        RandomCsr<double>(banded(300, 300, {-9, -8, -2, -1, 0, 1, 2, 8, 9}, 50), 300));
  });
}

TYPED_TEST(EmulatedSpmv, CutsHeavyBlocks) {
  RandomCsr<double> const source(lengths_around_cuts(), 100);
  check_matrix<double>(this->context, emmer::to_sliced_ell(this->context, source.on_device()),
                       source);
  this->context.template settings<emmer::SpmvSettings>().lanes_per_row = 1;
  check_matrix<double>(this->context, source.on_device(), source);
}

TYPED_TEST(EmulatedSpmv, MultipliesBlocks) {
  expect_kernels({"sparse::block_product", "sparse::diagonal"}, [&] {
    auto lengths = row_lengths(40, 5);
    lengths[35] = 600;
    for (auto const& source :
         {RandomBsr<double>(lengths, 40, 3), RandomBsr<double>(row_lengths(9, 40), 9, 5)}) {
      check_matrix<double>(this->context, source.on_device(), source);
      check_diagonal<double>(this->context, source.on_device(), source);
    }
  });
}

TEST(EmulatedSpmv64, FindsAndTransposesBlocks) {
  emmer::Context<Waves64> context;
  Pattern const pattern = in_blocks(sorted_rows(40, 30, 6), 4, 30);
  RandomCsr<double> const source(pattern, 120);
  auto const found = emmer::optimize(context, source.on_device());
  EXPECT_TRUE(contains(found.description(), "of 4 x 4"));
  emmer::refresh_values(context, found, source.on_device());
  check_columns<double>(context, found, 160, 120, source.entries(), {5, true});
  expect_infinities_in_their_rows(context, found, pattern);
  expect_kernels({"sparse::block_rows"}, [&] {
    check_blocks<double>(context, RandomBsr<double>(row_lengths(3, 2), 4, 17));
  });
}

TEST(EmulatedSpmv64, MultipliesInTiles) {
  emmer::Context<Waves64> context;
  RandomCsr<double> const source(lengths_around_tiles(4000), 100);
  expect_kernels({"sparse::tile_bounds", "sparse::tile_product", "sparse::add_carries"},
                 [&] { check_matrix<double>(context, source.on_device(), source); });
}

TYPED_TEST(EmulatedSpmv, KeepsTheTilesOfUnevenRows) {
  RandomCsr<double> const source(
      std::vector<Index>{0, 2500, 3, 0, 900, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}, 100);
  auto const optimized = emmer::optimize(this->context, source.on_device());
  expect_kernels({"sparse::tile_product"},
                 [&] { check_matrix<double>(this->context, optimized, source); });
}

TEST(EmulatedSpmv64, Assembles) {
  emmer::Context<Waves64> context;
  expect_kernels({"sparse::count_entries", "sparse::list_runs", "sparse::assemble_blocks",
                  "sparse::assemble_slices"},
                 [&] {
                   auto triplets =
                       HostTriplets<>::of(in_blocks(sorted_rows(40, 30, 6), 3, 40), 90, 3);
                   triplets.add(triplets.i[9], triplets.j[9], 300);
                   check_assembly<double>(context, triplets.shuffled());
                 });
}

TEST(EmulatedSpmv64, SearchesForHeavyBlocksInTwoRounds) {
  emmer::Context<Waves64> context;
  std::vector<Index> lengths(270);
  lengths[3] = lengths[269] = 4500;
  RandomCsr<double> const source(lengths, 100);
  context.settings<emmer::SpmvSettings>().lanes_per_row = 256;
  check_matrix<double>(context, source.on_device(), source);
}

TEST(EmulatedSpmv64, MultipliesSeveralVectors) {
  emmer::Context<Waves64> context;
  expect_kernels({"sparse::csr_product", "sparse::slice_product"}, [&] {
    auto lengths = row_lengths(70, 3);
    lengths[5] = 9000;
    RandomCsr<double> const source(lengths, 50);
    auto const csr = source.on_device();
    for (Columns const& columns : std::vector<Columns>{{6, true}, {3, false}}) {
      check_columns<double>(context, csr, 70, 50, source.entries(), columns);
      check_columns<double>(context, emmer::to_sliced_ell(context, csr), 70, 50, source.entries(),
                            columns);
    }
  });
}

TEST(EmulatedSpmv64, TransposesInParts) {
  emmer::Context<Waves64> context;
  expect_kernels({"sparse::list_entries", "sparse::find_offsets", "sparse::csr_product"}, [&] {
    check_transposed<double>(context, RandomCsr<double>(row_lengths(300, 110), 200));
  });
}

TEST(EmulatedStop, InProducts) {
  expect_products_to_stop<Waves64>(Csr(std::vector<Index>(100, 5), 100));
  expect_products_to_stop<Waves64>(Csr(lengths_around_cuts(), 100));
  expect_products_to_stop<Waves64>(Csr(row_lengths(100, 5), 100), /*transposed=*/true);
}

TEST(EmulatedStop, InProductsInTilesAndBlocks) {
  expect_products_to_stop<Waves64>(Csr(std::vector<Index>(900, 100), 100));
  expect_block_products_to_stop<Waves64>(3);
}

TEST(EmulatedStop, InASegmentedSort) {
  expect_segments_to_stop<Waves64>();
}

TYPED_TEST(EmulatedSpmv, LeavesYAloneWhenAnAllocationFails) {
  auto const matrix = RandomCsr<double>(lengths_around_cuts(), 100).on_device();
  auto const sliced = emmer::to_sliced_ell(this->context, matrix);
  auto const x = to_device(random_numbers<double>(matrix.cols(), 1));
  auto const y = to_device(random_numbers<double>(matrix.rows(), 2));
  expect_contracts<TypeParam>("slices and a rest", {.kept = {x, y}},
                              [&](auto& on) { emmer::spmv(on, 2, sliced, x, 3, y); });
}

}  // namespace
}  // namespace test
