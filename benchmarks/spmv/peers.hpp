#pragma once

// The sparse suite's peers, each with its analysis done beforehand.

#include <algorithm>
#include <emmer/backend/runtime.hpp>
#include <functional>
#include <memory>
#include <vector>

#include "problem.hpp"

// hipSPARSE is rocSPARSE behind cuSPARSE's interface, without sliced ELL.
#if defined(EMMER_WITH_CUSPARSE)
#define DISABLE_CUSPARSE_DEPRECATED  // bsrmv is, and is the quickest on some blocks.
#include <cusparse.h>
#define GPU_SPARSE(name) cusparse##name
#define GPU_SPARSE_CONSTANT(name) CUSPARSE_##name
#define GPU_SPARSE_NAME "cuSPARSE"
#define GPU_DATA_TYPE(name) CUDA_##name
#elif defined(EMMER_WITH_HIPSPARSE)
#include <hipsparse/hipsparse.h>
#define GPU_SPARSE(name) hipsparse##name
#define GPU_SPARSE_CONSTANT(name) HIPSPARSE_##name
#define GPU_SPARSE_NAME "hipSPARSE"
#define GPU_DATA_TYPE(name) HIP_##name
#endif
#ifdef EMMER_WITH_MKL
#include <mkl_spblas.h>
#endif
#ifdef EMMER_WITH_KOKKOS_KERNELS
#include <KokkosSparse_BsrMatrix.hpp>
#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>
#endif

namespace bench {

/// One row an iteration: with OpenMP, the plain parallel loop.
template <class Real>
struct PlainLoop {
  int const* offsets;
  int const* columns;
  Real const* values;
  Real const* x;
  Real* y;

  KOKKOS_FUNCTION void operator()(Index row) const {
    Real sum = 0;
    for (int k = offsets[row]; k < offsets[row + 1]; ++k) sum += values[k] * x[columns[k]];
    y[row] = sum;
  }
};

template <class Real>
std::function<void()> plain_product(Csr<Real> const& csr, Array<Real> const& x,
                                    Array<Real> const& y) {
  PlainLoop<Real> const loop{csr.row_offsets().data(), csr.columns().data(), csr.values().data(),
                             x.data(), y.data()};
  return [loop, rows = csr.rows()] { Kokkos::parallel_for("plain_loop", Range(0, rows), loop); };
}

#ifdef GPU_SPARSE
template <class Real>
class GpuSparse {
 public:
  explicit GpuSparse(Csr<Real> const& csr) {
    check_status(GPU_SPARSE(Create)(&handle_));
    check_status(GPU_SPARSE(SetStream)(handle_, emmer::detail::backend::stream_of(Space{})));
    check_status(GPU_SPARSE(CreateConstCsr)(&matrix_, csr.rows(), csr.cols(), csr.nnz(),
                                            csr.row_offsets().data(), csr.columns().data(),
                                            csr.values().data(), index, index, base, type));
  }
  GpuSparse(GpuSparse const&) = delete;
  GpuSparse& operator=(GpuSparse const&) = delete;
  ~GpuSparse() {
    GPU_SPARSE(DestroySpMat)(matrix_);
    GPU_SPARSE(Destroy)(handle_);
  }

  /// A function that multiplies x into y, while this lives.
  std::function<void()> product(Array<Real> const& x, Array<Real> const& y,
                                GPU_SPARSE(SpMVAlg_t) algorithm) const {
    auto const described = [](Array<Real> const& vector) {
      GPU_SPARSE(DnVecDescr_t) description{};
      check_status(GPU_SPARSE(CreateDnVec)(&description, vector.size(), vector.data(), type));
      return std::shared_ptr<std::remove_pointer_t<GPU_SPARSE(DnVecDescr_t)>>(
          description, [](auto* made) { GPU_SPARSE(DestroyDnVec)(made); });
    };
    auto const call = [this, algorithm, from = described(x), to = described(y)](auto function,
                                                                                auto* last) {
      check_status(function(handle_, plain, &one_, matrix_, from.get(), &zero_, to.get(), type,
                            algorithm, last));
    };
    std::size_t bytes = 0;
    call(GPU_SPARSE(SpMV_bufferSize), &bytes);
    Array<char> const buffer("buffer", bytes + 1);
    call(GPU_SPARSE(SpMV_preprocess), buffer.data());
    return [=] { call(GPU_SPARSE(SpMV), buffer.data()); };
  }

  double time(State& state, Problem<Real> const& problem, GPU_SPARSE(SpMVAlg_t) algorithm) const {
    return problem.time(state, product(problem.x, problem.y, algorithm));
  }

#ifdef EMMER_WITH_CUSPARSE
  struct FillSlices {
    Csr<Real> csr;
    int width;
    Array<int> offsets;
    Array<int> columns;
    Array<Real> values;

    KOKKOS_FUNCTION void operator()(Index row) const {
      if (row % 32 == 0) offsets(row / 32 + 1) = static_cast<int>((row + 32) * width);
      for (int k = 0; k < width; ++k) {
        bool const exists =
            row < csr.rows() && csr.row_offsets()(row) + k < csr.row_offsets()(row + 1);
        Index const slot = (row / 32 * width + k) * 32 + row % 32;
        columns(slot) = exists ? csr.columns()(csr.row_offsets()(row) + k) : -1;
        values(slot) = exists ? csr.values()(csr.row_offsets()(row) + k) : 0;
      }
    }
  };

  /// In slices of 32 unsorted rows, all as wide as the longest row.
  double time_sliced_ell(State& state, Problem<Real> const& problem, int width) {
    auto const& csr = problem.matrix;
    Index const slices = (csr.rows() + 31) / 32;
    Array<int> const offsets("offsets", slices + 1);
    Array<int> const columns("columns", slices * 32 * width);
    Array<Real> const values("values", columns.size());
    Kokkos::parallel_for("fill_sliced_ell", Range(0, slices * 32),
                         FillSlices{csr, width, offsets, columns, values});
    GPU_SPARSE(DestroySpMat)(matrix_);
    check_status(cusparseCreateConstSlicedEll(&matrix_, csr.rows(), csr.cols(), csr.nnz(),
                                              columns.size(), 32, offsets.data(), columns.data(),
                                              values.data(), index, index, base, type));
    return problem.time(state, product(problem.x, problem.y, CUSPARSE_SPMV_SELL_ALG1));
  }

  double time_blocks(State& state, Problem<Real> const& problem, Bsr<Real> const& bsr,
                     cusparseDirection_t within_blocks) const {
    cusparseMatDescr_t general{};
    check_status(cusparseCreateMatDescr(&general));
    double const seconds = problem.time(state, [&] {
      check_status(std::get<sizeof(Real) / 8>(std::pair(&cusparseSbsrmv, &cusparseDbsrmv))(
          handle_, within_blocks, plain, static_cast<int>(bsr.block_rows()),
          static_cast<int>(bsr.block_cols()), static_cast<int>(bsr.blocks()), &one_, general,
          bsr.values().data(), bsr.row_offsets().data(), bsr.columns().data(), bsr.block_size(),
          problem.x.data(), &zero_, problem.y.data()));
    });
    cusparseDestroyMatDescr(general);
    return seconds;
  }
#endif

  template <class Layout>
  double time_many(State& state, Problem<Real> const& problem, Index count) const {
    constexpr bool by_rows = std::is_same_v<Layout, Kokkos::LayoutRight>;
    constexpr auto algorithm =
        by_rows ? GPU_SPARSE_CONSTANT(SPMM_CSR_ALG2) : GPU_SPARSE_CONSTANT(SPMM_CSR_ALG1);
    GPU_SPARSE(DnMatDescr_t) x{};
    GPU_SPARSE(DnMatDescr_t) y{};
    Array<char> buffer;
    auto const describe = [&](GPU_SPARSE(DnMatDescr_t) & description, auto const& vectors) {
      check_status(GPU_SPARSE(CreateDnMat)(
          &description, vectors.extent(0), count, vectors.stride(by_rows ? 0 : 1), vectors.data(),
          type, by_rows ? GPU_SPARSE_CONSTANT(ORDER_ROW) : GPU_SPARSE_CONSTANT(ORDER_COL)));
    };
    auto const call = [&](auto function, auto* last) {
      check_status(
          function(handle_, plain, plain, &one_, matrix_, x, &zero_, y, type, algorithm, last));
    };
    double const seconds =
        problem.template time_many<Layout>(state, count, [&](auto const& xs, auto const& ys) {
          describe(x, xs);
          describe(y, ys);
          std::size_t bytes = 0;
          call(GPU_SPARSE(SpMM_bufferSize), &bytes);
          buffer = Array<char>("buffer", bytes + 1);
          call(GPU_SPARSE(SpMM_preprocess), buffer.data());
          return [&] { call(GPU_SPARSE(SpMM), buffer.data()); };
        });
    GPU_SPARSE(DestroyDnMat)(y);
    GPU_SPARSE(DestroyDnMat)(x);
    return seconds;
  }

 private:
  static constexpr auto type = sizeof(Real) == 4 ? GPU_DATA_TYPE(R_32F) : GPU_DATA_TYPE(R_64F);
  static constexpr auto index = GPU_SPARSE_CONSTANT(INDEX_32I);
  static constexpr auto base = GPU_SPARSE_CONSTANT(INDEX_BASE_ZERO);
  static constexpr auto plain = GPU_SPARSE_CONSTANT(OPERATION_NON_TRANSPOSE);

  Real one_ = 1;
  Real zero_ = 0;
  GPU_SPARSE(Handle_t) handle_ {};
  GPU_SPARSE(ConstSpMatDescr_t) matrix_ {};
};
#endif

#ifdef EMMER_WITH_MKL
/// MKL may convert the matrix, as `optimize` does, and that is slow: keep it for all rounds.
template <class Real>
class Mkl {
 public:
  explicit Mkl(Problem<Real> const& problem) : problem_(problem) {
    auto const& csr = problem.matrix;
    auto* const offsets = const_cast<int*>(csr.row_offsets().data());
    check_status(
        std::get<sizeof(Real) / 8>(std::pair(&mkl_sparse_s_create_csr, &mkl_sparse_d_create_csr))(
            &matrix_, SPARSE_INDEX_BASE_ZERO, static_cast<int>(csr.rows()),
            static_cast<int>(csr.cols()), offsets, offsets + 1,
            const_cast<int*>(csr.columns().data()), csr.values().data()));
    check_status(mkl_sparse_set_mv_hint(matrix_, SPARSE_OPERATION_NON_TRANSPOSE, general, 100'000));
    check_status(mkl_sparse_optimize(matrix_));
  }
  Mkl(Mkl const&) = delete;
  Mkl& operator=(Mkl const&) = delete;
  ~Mkl() { mkl_sparse_destroy(matrix_); }

  double time(State& state) const {
    return problem_.time(state, [&] {
      check_status(std::get<sizeof(Real) / 8>(std::pair(&mkl_sparse_s_mv, &mkl_sparse_d_mv))(
          SPARSE_OPERATION_NON_TRANSPOSE, 1, matrix_, general, problem_.x.data(), 0,
          problem_.y.data()));
    });
  }

 private:
  static constexpr matrix_descr general{SPARSE_MATRIX_TYPE_GENERAL, SPARSE_FILL_MODE_FULL,
                                        SPARSE_DIAG_NON_UNIT};

  Problem<Real> const& problem_;
  sparse_matrix_t matrix_{};
};
#endif

#ifdef EMMER_WITH_KOKKOS_KERNELS
/// A function that multiplies x into y.
template <class Real, class Vectors>
auto kokkos_kernels_product(Csr<Real> const& csr, Vectors const& x, Vectors const& y) {
  using Device = Kokkos::Device<Space, Memory>;
  using Matrix = KokkosSparse::CrsMatrix<Real const, int const, Device, void, int const>;
  Matrix const matrix("matrix", static_cast<int>(csr.rows()), static_cast<int>(csr.cols()),
                      static_cast<int>(csr.nnz()),
                      typename Matrix::values_type(csr.values().data(), csr.nnz()),
                      typename Matrix::row_map_type(csr.row_offsets().data(), csr.rows() + 1),
                      typename Matrix::index_type(csr.columns().data(), csr.nnz()));
  auto const handle = std::make_shared<KokkosSparse::SPMVHandle<Device, Matrix, Vectors, Vectors>>(
      KokkosSparse::SPMV_DEFAULT);
  return [=] { KokkosSparse::spmv(Space{}, handle.get(), "N", Real{1}, matrix, x, Real{0}, y); };
}

template <class Real>
auto kokkos_kernels_product(Bsr<Real> const& bsr, Array<Real> const& x, Array<Real> const& y) {
  using Device = Kokkos::Device<Space, Memory>;
  using Matrix =
      KokkosSparse::Experimental::BsrMatrix<Real const, int const, Device, void, int const>;
  Matrix const matrix(
      "matrix", static_cast<int>(bsr.block_rows()), static_cast<int>(bsr.block_cols()),
      static_cast<int>(bsr.blocks()), typename Matrix::values_type(bsr.values().data(), bsr.nnz()),
      typename Matrix::row_map_type(bsr.row_offsets().data(), bsr.block_rows() + 1),
      typename Matrix::index_type(bsr.columns().data(), bsr.blocks()), bsr.block_size());
  return [=] { KokkosSparse::spmv("N", Real{1}, matrix, x, Real{0}, y); };
}
#endif

/// The product of whichever peer a solver would use here.
#if defined(GPU_SPARSE)
inline constexpr char const* peer_product_name = GPU_SPARSE_NAME;

inline std::function<void()> plan_peer_product(Csr<double> const& csr, Array<double> const& x,
                                               Array<double> const& y) {
  auto const vendor = std::make_shared<GpuSparse<double>>(csr);
  return
      [vendor, product = vendor->product(x, y, GPU_SPARSE_CONSTANT(SPMV_CSR_ALG1))] { product(); };
}
#elif defined(EMMER_WITH_KOKKOS_KERNELS)
inline constexpr char const* peer_product_name = "KokkosKernels";

inline std::function<void()> plan_peer_product(Csr<double> const& csr, Array<double> const& x,
                                               Array<double> const& y) {
  return kokkos_kernels_product(csr, x, y);
}
#else
inline constexpr char const* peer_product_name = "plain_loop";

inline std::function<void()> plan_peer_product(Csr<double> const& csr, Array<double> const& x,
                                               Array<double> const& y) {
  return plain_product(csr, x, y);
}
#endif

}  // namespace bench
