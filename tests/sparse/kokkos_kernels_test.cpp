// The matrices of Kokkos Kernels as ours, against its own products and assembly.

#include <KokkosSparse_BsrMatrix.hpp>
#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_SortCrs.hpp>
#include <KokkosSparse_spmv.hpp>
#include <emmer/spmv.hpp>

#include "support/block_checks.hpp"
#include "support/recorder.hpp"

namespace test {
namespace {

using Complex = Kokkos::complex<double>;
using Device = Kokkos::Device<Space, Memory>;
using Crs = KokkosSparse::CrsMatrix<Complex, int, Device, void, std::size_t>;
using Vector = Kokkos::View<Complex*, Kokkos::LayoutLeft, Device>;

static_assert(
    !emmer::detail::sparse::AnyCsr<KokkosSparse::Experimental::BsrMatrix<double, int, Device>>);

class KokkosKernelsMatrix : public testing::Test {
 protected:
  RandomCsr<Complex, int, std::size_t> source{row_lengths(300, 9), 200};
  Crs crs{"crs",
          300,
          200,
          source.values.size(),
          to_device(source.values),
          to_device(source.offsets),
          to_device(source.columns)};
  emmer::Context<Space> context{Space{}};

  /// Compares the product with `matrix` to Kokkos Kernels' in `mode`.
  template <class Matrix>
  void compare(Matrix const& matrix, char const* mode) {
    bool const is_plain = *mode == 'N';
    Vector const x = to_device(random_numbers<Complex>(is_plain ? 200 : 300, 1));
    auto const start = random_numbers<Complex>(is_plain ? 300 : 200, 2);
    Vector const ours = to_device(start);
    Vector const theirs = to_device(start);
    emmer::spmv(context, Complex(2, 1), matrix, x, Complex(0, -3), ours);
    KokkosSparse::spmv(mode, Complex(2, 1), crs, x, Complex(0, -3), theirs);
    auto const found = to_host(ours);
    auto const expected = to_host(theirs);
    for (std::size_t i = 0; i < found.size(); ++i)
      ASSERT_LT(Kokkos::abs(found[i] - expected[i]), 1e-12) << "mode " << mode << ", row " << i;
  }
};

TEST_F(KokkosKernelsMatrix, GivesTheSameProducts) {
  emmer::validate(context, crs);
  compare(crs, "N");
  compare(emmer::transposed(crs), "T");
  compare(emmer::conjugate_transposed(crs), "H");
}

TEST_F(KokkosKernelsMatrix, ConvertsAndRefreshes) {
  compare(emmer::to_ellpack_r(context, crs), "N");
  compare(emmer::to_sliced_ell(context, crs), "N");
  auto const adjoint = emmer::optimize(context, emmer::conjugate_transposed(crs));
  Kokkos::deep_copy(crs.values, to_device(random_numbers<Complex>(crs.nnz(), 7)));
  emmer::refresh_values(context, adjoint, crs);
  compare(adjoint, "H");
}

TEST_F(KokkosKernelsMatrix, HasItsRepeatsMergedAsByAssemble) {
  std::vector<int> rows;
  source.entries()([&](Index row, Index, Exact) { rows.push_back(static_cast<int>(row)); });
  auto const plan = emmer::plan_assembly<std::size_t>(context, 300, 200, to_device(rows),
                                                      to_device(source.columns));
  auto const ours = emmer::assemble(context, plan, to_device(source.values));
  Crs const merged = KokkosSparse::sort_and_merge_matrix(crs);
  EXPECT_EQ(to_host(ours.row_offsets()), to_host(merged.graph.row_map));
  EXPECT_EQ(to_host(ours.columns()), to_host(merged.graph.entries));
  compare(ours, "N");
}

TEST(KokkosKernelsBlocks, GiveTheSameProducts) {
  using Bsr = KokkosSparse::Experimental::BsrMatrix<double, int, Device, void, int>;
  using Reals = Kokkos::View<double*, Kokkos::LayoutLeft, Device>;
  emmer::Context<Space> context{Space{}};
  for (int const size : {1, 3, 5}) {
    RandomBsr<double> const source(row_lengths(40, 6), 40, size);
    Bsr const bsr("bsr", 40, 40, source.blocks.columns.size(), to_device(source.values),
                  to_device(source.blocks.offsets), to_device(source.blocks.columns), size);
    emmer::validate(context, bsr);
    check_diagonal<double>(context, bsr, source);
    auto const compare = [&](auto const& matrix, char const* mode) {
      Reals const x = to_device(random_numbers<double>(source.cols, 1));
      Reals const difference("difference", source.rows);
      KokkosSparse::spmv(mode, 1.0, bsr, x, 0.0, difference);
      emmer::spmv(context, 1, matrix, x, -1, difference);
      for (double const left : to_host(difference)) ASSERT_LT(std::abs(left), 1e-12) << mode;
    };
    auto const optimized = emmer::optimize(context, bsr);
    emmer::refresh_values(context, optimized, bsr);
    compare(bsr, "N");
    compare(optimized, "N");
    compare(emmer::transposed(bsr), "T");
    compare(emmer::optimize(context, emmer::transposed(bsr)), "T");
  }
}

TEST_F(KokkosKernelsMatrix, IsNotCopied) {
  Vector const x("x", 200);
  Vector const y("y", 300);
  emmer::spmv(context, 1, crs, x, 0, y);
  Recorder const recorder;
  emmer::spmv(context, 1, crs, x, 0, y);
  EXPECT_EQ(Recorder::allocations, std::vector<std::string>{});
  EXPECT_EQ(Recorder::kernels.size(), 1U);
}

TEST_F(KokkosKernelsMatrix, MayBeConstOrEmpty) {
  compare(Crs::const_type(crs), "N");
  EXPECT_NO_THROW(emmer::spmv(context, 1, Crs{}, Vector{}, 0, Vector{}));
}

}  // namespace
}  // namespace test
