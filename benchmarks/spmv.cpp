// Sparse products against cuSPARSE, Kokkos Kernels and a plain loop, and resident vectors against
// staged ones.

#include <emmer/matrix_market.hpp>
#include <emmer/spmv.hpp>
#include <filesystem>
#include <memory>
#include <vector>

#include "data.hpp"
#include "harness.hpp"
#include "matrices.hpp"
#include "staging.hpp"

#ifdef EMMER_WITH_CUSPARSE
#include <cusparse.h>
#endif
#ifdef EMMER_WITH_KOKKOS_KERNELS
#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>
#endif

namespace bench {
namespace {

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
struct Problem {
  Csr<Real> matrix;
  Array<Real> x = random_array<Real>(matrix.cols());
  Array<Real> y = Array<Real>("y", matrix.rows());

  Work work() const {
    auto const entries = static_cast<double>(matrix.nnz());
    return {.bytes = entries * (sizeof(Real) + 4) +
                     static_cast<double>(matrix.rows()) * (sizeof(Real) + 4) +
                     static_cast<double>(matrix.cols()) * sizeof(Real),
            .flops = 2 * entries};
  }

  bool is_product(Real const* found) const {
    auto const offsets = on_host(matrix.row_offsets());
    auto const columns = on_host(matrix.columns());
    auto const values = on_host(matrix.values());
    for (Index row = 0; row < matrix.rows(); row += 1 + matrix.rows() / 50'000) {
      long double sum = 0;
      long double scale = 0;
      for (int k = offsets(row); k < offsets(row + 1); ++k) {
        long double const term =
            static_cast<long double>(values(k)) * random_value<Real>(columns(k));
        sum += term;
        scale += std::abs(term);
      }
      if (!(std::abs(found[row] - sum) <= 64 * std::numeric_limits<Real>::epsilon() * scale))
        return false;
    }
    return true;
  }

  double time(State& state, std::function<void()> const& run) const {
    Kokkos::deep_copy(y, Real{7});
    return measure(state, work(), {run, [&] { return is_product(on_host(y).data()); }});
  }
};

template <class Real>
double with_plain_loop(State& state, Problem<Real> const& problem) {
  auto const& matrix = problem.matrix;
  PlainLoop<Real> const loop{matrix.row_offsets().data(), matrix.columns().data(),
                             matrix.values().data(), problem.x.data(), problem.y.data()};
  return problem.time(state,
                      [&] { Kokkos::parallel_for("plain_loop", Range(0, matrix.rows()), loop); });
}

template <class Real, class Matrix>
double with_emmer(State& state, Problem<Real> const& problem, Matrix const& matrix, int lanes = 0) {
  emmer::Context context{Space{}};
  context.settings<emmer::SpmvSettings>().lanes_per_row = lanes;
  return problem.time(state, [&] { emmer::spmv(context, 1, matrix, problem.x, 0, problem.y); });
}

#ifdef EMMER_WITH_CUSPARSE
template <class Real>
double with_cusparse(State& state, Problem<Real> const& problem, cusparseSpMVAlg_t algorithm) {
  auto const& matrix = problem.matrix;
  cudaDataType const type = sizeof(Real) == 4 ? CUDA_R_32F : CUDA_R_64F;
  cusparseHandle_t handle{};
  cusparseConstSpMatDescr_t a{};
  cusparseDnVecDescr_t x{};
  cusparseDnVecDescr_t y{};
  check_status(cusparseCreate(&handle));
  check_status(cusparseSetStream(handle, Space{}.cuda_stream()));
  check_status(cusparseCreateConstCsr(&a, matrix.rows(), matrix.cols(), matrix.nnz(),
                                      matrix.row_offsets().data(), matrix.columns().data(),
                                      matrix.values().data(), CUSPARSE_INDEX_32I,
                                      CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type));
  check_status(cusparseCreateDnVec(&x, matrix.cols(), problem.x.data(), type));
  check_status(cusparseCreateDnVec(&y, matrix.rows(), problem.y.data(), type));
  Real const one = 1;
  Real const zero = 0;
  auto const call = [&](auto function, auto* last) {
    check_status(function(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a, x, &zero, y, type,
                          algorithm, last));
  };
  std::size_t bytes = 0;
  call(cusparseSpMV_bufferSize, &bytes);
  Array<char> const buffer("buffer", bytes + 1);
  call(cusparseSpMV_preprocess, buffer.data());
  double const seconds = problem.time(state, [&] { call(cusparseSpMV, buffer.data()); });
  cusparseDestroyDnVec(y);
  cusparseDestroyDnVec(x);
  cusparseDestroySpMat(a);
  cusparseDestroy(handle);
  return seconds;
}
#endif

#ifdef EMMER_WITH_KOKKOS_KERNELS
template <class Real>
double with_kokkos_kernels(State& state, Problem<Real> const& problem) {
  using Device = Kokkos::Device<Space, Memory>;
  using Matrix = KokkosSparse::CrsMatrix<Real const, int const, Device, void, int const>;
  auto const& csr = problem.matrix;
  Matrix const matrix("matrix", static_cast<int>(csr.rows()), static_cast<int>(csr.cols()),
                      static_cast<int>(csr.nnz()),
                      typename Matrix::values_type(csr.values().data(), csr.nnz()),
                      typename Matrix::row_map_type(csr.row_offsets().data(), csr.rows() + 1),
                      typename Matrix::index_type(csr.columns().data(), csr.nnz()));
  KokkosSparse::SPMVHandle<Device, Matrix, Array<Real>, Array<Real>> handle(
      KokkosSparse::SPMV_DEFAULT);
  return problem.time(state, [&] {
    KokkosSparse::spmv(Space{}, &handle, "N", Real{1}, matrix, problem.x, Real{0}, problem.y);
  });
}
#endif

template <class Real>
double staged(State& state, Problem<Real> const& problem) {
  std::vector<Real> x(problem.x.size());
  std::vector<Real> y(problem.y.size());
  Kokkos::deep_copy(emmer::view(x), problem.x);
  emmer::Context context{Space{}};
  return measure_staged(
      state, problem.work(), x, y,
      [&](auto const& from, auto const& to) {
        emmer::spmv(context, 1, problem.matrix, from, 0, to);
      },
      [&] { return problem.is_product(y.data()); });
}

template <class Real>
void add_matrix(std::string const& name, std::function<Csr<Real>()> const& make,
                bool suits_ellpack) {
  // Made by the first row that runs, so that a filtered run builds only what it needs.
  auto const shared = std::make_shared<std::unique_ptr<Problem<Real>>>();
  auto const row = [=](std::string const& row_name, Role role, auto body) {
    return Row{row_name, role, [=](State& state) {
                 if (!*shared) *shared = std::make_unique<Problem<Real>>(Problem<Real>{make()});
                 return body(state, **shared);
               }};
  };
  auto const with_csr = [](State& state, Problem<Real> const& problem) {
    return with_emmer(state, problem, problem.matrix);
  };

  std::vector<Row> rows;
  if (!on_gpu) rows.push_back(row("plain_loop", Role::peer, with_plain_loop<Real>));
#ifdef EMMER_WITH_CUSPARSE
  for (auto const algorithm : {CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2}) {
    rows.push_back(row(algorithm == CUSPARSE_SPMV_CSR_ALG1 ? "cuSPARSE_alg1" : "cuSPARSE_alg2",
                       Role::peer, [=](State& state, Problem<Real> const& problem) {
                         return with_cusparse(state, problem, algorithm);
                       }));
  }
#endif
#ifdef EMMER_WITH_KOKKOS_KERNELS
  rows.push_back(row("KokkosKernels", Role::peer, with_kokkos_kernels<Real>));
#endif
  rows.push_back(row("emmer_csr", Role::ours, with_csr));
  for (int lanes = 1; on_gpu && lanes <= 64; lanes *= 2) {
    rows.push_back(row("emmer_csr_lanes_" + std::to_string(lanes), Role::ours,
                       [=](State& state, Problem<Real> const& problem) {
                         return with_emmer(state, problem, problem.matrix, lanes);
                       }));
  }
  if (suits_ellpack) {
    rows.push_back(
        row("emmer_ellpack_r", Role::ours, [](State& state, Problem<Real> const& problem) {
          return with_emmer(state, problem, emmer::to_ellpack_r(Space{}, problem.matrix));
        }));
  }
  add_case("spmv/" + precision_name<Real>() + "/" + name, rows);
  add_case("staging/spmv/" + name,
           {row("resident", Role::peer, with_csr), row("staged", Role::ours, staged<Real>)});
}

}  // namespace

void add_cases(Options const& options) {
  if (!options.matrix.empty()) {
    auto matrix = emmer::read_matrix_market<double>(Space{}, options.matrix);
    add_matrix<double>(
        std::filesystem::path(options.matrix).stem().string(), [=] { return matrix; }, true);
    return;
  }
  for (Index const rows : options.sizes.empty() ? std::vector<Index>{16384} : options.sizes) {
    for (Index const cols : options.lengths.empty() ? std::vector<Index>{rows} : options.lengths) {
      add_matrix<float>(
          "1%_of_" + size_name(rows) + "x" + size_name(cols),
          [=] { return one_percent<float>(rows, cols); }, true);
    }
  }
  if (!options.sizes.empty() || !options.lengths.empty()) return;
  add_matrix<double>("7_point_256^3", [] { return stencil<double>(256, false); }, true);
  add_matrix<double>("27_point_128^3", [] { return stencil<double>(128, true); }, true);
  add_matrix<double>("power_law_2^22", [] { return power_law<double>(1 << 22); }, false);
}

}  // namespace bench
