// One matrix on several vectors, as in a block Krylov method, against a BLAS's gemm.

#include <cmath>
#include <emmer/gemv.hpp>
#include <string>
#include <vector>

#include "blas.hpp"
#include "problem.hpp"

#ifdef EMMER_WITH_OPENBLAS
#include <cblas.h>
#endif

namespace bench {
namespace {

/// The matrix and the vectors have the same layout.
template <class Real, class Layout>
class ManyProblem {
 public:
  static constexpr bool left = std::is_same_v<Layout, Kokkos::LayoutLeft>;
  using Matrix = Kokkos::View<Real**, Layout, Memory>;

  Shape shape;
  int count;
  typename Matrix::const_type matrix;
  Matrix x{"x", static_cast<std::size_t>(shape.inputs()), static_cast<std::size_t>(count)};
  Matrix y{"y", static_cast<std::size_t>(shape.outputs()), static_cast<std::size_t>(count)};

  ManyProblem(Shape const& given, int vectors, MatrixStore& store)
      : shape(given),
        count(vectors),
        matrix(store.random<Real>(shape.entries()), shape.rows, shape.cols) {
    fill_random(x.data(), shape.inputs() * count, shape.entries());
  }

  double time(State& state, std::function<void()> const& run) const {
    auto const entries = static_cast<double>(shape.entries());
    return measure(state,
                   {.bytes = (entries + static_cast<double>(x.size() + y.size())) * sizeof(Real),
                    .flops = 2 * entries * count},
                   {run, [&] { return is_product(); }});
  }

  /// Calls gemm(transposes_a, transposes_b, m, n, k, a, lda, b, ldb, c, ldc), for column-major
  /// matrices. A row-major product is the transposed one.
  template <class Gemm>
  auto as_gemm(Gemm const& gemm) const {
    auto const inputs = static_cast<int>(shape.inputs());
    auto const outputs = static_cast<int>(shape.outputs());
    if constexpr (left) {
      return gemm(shape.transposed, false, outputs, count, inputs, matrix.data(),
                  static_cast<int>(shape.rows), x.data(), inputs, y.data(), outputs);
    } else {
      return gemm(false, shape.transposed, count, outputs, inputs, x.data(), count, matrix.data(),
                  static_cast<int>(shape.cols), y.data(), count);
    }
  }

 private:
  bool is_product() const {
    for (Index const third : {0, 1, 3}) {
      Index const i = (shape.outputs() - 1) * third / 3;
      Index const vector = (count - 1) * third / 3;
      double sum = 0;
      for (Index j = 0; j < shape.inputs(); ++j) {
        sum += double{random_value<Real>(shape.entry(0, i, j))} *
               random_value<Real>(shape.entries() +
                                  (left ? vector * shape.inputs() + j : j * count + vector));
      }
      Real found = 0;
      Kokkos::deep_copy(found, Kokkos::subview(y, i, vector));
      if (!(std::abs(found - sum) <=
            4 * std::numeric_limits<Real>::epsilon() * static_cast<double>(shape.inputs())))
        return false;
    }
    return true;
  }
};

template <class Real, class Layout>
void add_vectors(Index rows, Index cols, bool transposed, int count, Store const& store) {
  using Many = ManyProblem<Real, Layout>;
  Shape const shape{rows, cols, transposed, 1, Many::left};
  std::vector<Row> all;
#ifdef GPU_BLAS
  all.push_back(
      {GPU_BLAS_NAME, Role::peer, [=](State& state) {
         Many const problem(shape, count, *store);
         return time_gpu_blas<Real>(
             state, problem, [&](GPU_BLAS(Handle_t) handle, AnyPointer one, AnyPointer zero) {
               return problem.as_gemm([&](bool flips_a, bool flips_b, int m, int n, int k,
                                          Real const* a, int lda, Real const* b, int ldb, Real* c,
                                          int ldc) {
                 auto const op = [](bool flips) {
                   return flips ? GPU_BLAS_CONSTANT(OP_T) : GPU_BLAS_CONSTANT(OP_N);
                 };
                 return by_type<Real>(GPU_BLAS(Sgemm), GPU_BLAS(Dgemm))(
                     handle, op(flips_a), op(flips_b), m, n, k, one, a, lda, b, ldb, zero, c, ldc);
               });
             });
       }});
#endif
#ifdef EMMER_WITH_OPENBLAS
  all.push_back(
      {"OpenBLAS", Role::peer, [=](State& state) {
         Many const problem(shape, count, *store);
         openblas_set_num_threads(Space{}.concurrency());
         return problem.time(state, [&] {
           problem.as_gemm([](bool flips_a, bool flips_b, int m, int n, int k, Real const* a,
                              int lda, Real const* b, int ldb, Real* c, int ldc) {
             by_type<Real>(cblas_sgemm, cblas_dgemm)(
                 CblasColMajor, flips_a ? CblasTrans : CblasNoTrans,
                 flips_b ? CblasTrans : CblasNoTrans, m, n, k, 1, a, lda, b, ldb, 0, c, ldc);
           });
         });
       }});
#endif
  all.push_back({"emmer", Role::ours, [=](State& state) {
                   Many const problem(shape, count, *store);
                   emmer::Context context{Space{}};
                   return problem.time(state, [&] {
                     if (transposed) {
                       emmer::gemv(context, 1, emmer::transposed(problem.matrix), problem.x, 0,
                                   problem.y);
                     } else {
                       emmer::gemv(context, 1, problem.matrix, problem.x, 0, problem.y);
                     }
                   });
                 }});
  add_case(std::to_string(count) + (Many::left ? "_vectors_left/" : "_vectors_right/") +
               precision_name<Real>() + "/" + shape.name(),
           all);
}

}  // namespace

void add_vector_cases(Options const& options, Store const& store) {
  for (auto const& [rows, cols] : matrix_sizes(options, {{1 << 22, 32}, {8192, 8192}})) {
    for (bool const transposed : {false, true}) {
      for (int const count : {4, 8}) {
        add_vectors<double, Kokkos::LayoutLeft>(rows, cols, transposed, count, store);
        add_vectors<double, Kokkos::LayoutRight>(rows, cols, transposed, count, store);
      }
    }
    for (bool const transposed : {false, true})
      add_vectors<float, Kokkos::LayoutLeft>(rows, cols, transposed, 8, store);
  }
}

}  // namespace bench
