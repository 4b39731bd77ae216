// Dense products against cuBLAS, or OpenBLAS and MKL, and the unrolled and tiled variants. The
// matrix is column-major, so its transpose is also the row-major case.

#include <emmer/gemv.hpp>
#include <vector>

#include "blas.hpp"
#include "problem.hpp"

#ifdef EMMER_WITH_OPENBLAS
#include <cblas.h>
#endif

namespace bench {
namespace {

template <class Scalar>
double with_emmer(State& state, Problem<Scalar> const& problem,
                  emmer::GemvSettings const& settings) {
  Kokkos::View<Scalar const**, Kokkos::LayoutLeft, Memory> const matrix(
      problem.entries, problem.shape.rows, problem.shape.cols);
  emmer::Context context{Space{}};
  context.settings<emmer::GemvSettings>() = settings;
  return problem.time(state, [&] {
    if (problem.shape.transposed) {
      emmer::gemv(context, 1, emmer::transposed(matrix), problem.x, 0, problem.y);
    } else {
      emmer::gemv(context, 1, matrix, problem.x, 0, problem.y);
    }
  });
}

#ifdef GPU_BLAS
template <class Scalar>
double with_gpu_blas(State& state, Problem<Scalar> const& problem) {
  Shape const& shape = problem.shape;
  auto const rows = static_cast<int>(shape.rows);
  return time_gpu_blas<Scalar>(
      state, problem, [&](GPU_BLAS(Handle_t) handle, AnyPointer one, AnyPointer zero) {
        return by_type<Scalar>(GPU_BLAS(Sgemv), GPU_BLAS(Dgemv), GPU_BLAS(Cgemv), GPU_BLAS(Zgemv))(
            handle, shape.transposed ? GPU_BLAS_CONSTANT(OP_T) : GPU_BLAS_CONSTANT(OP_N), rows,
            static_cast<int>(shape.cols), one, AnyPointer{problem.entries}, rows,
            AnyPointer{problem.x.data()}, 1, zero, AnyPointer{problem.y.data()}, 1);
      });
}
#endif

#ifdef EMMER_WITH_OPENBLAS
/// CBLAS takes real factors by value, and complex ones by address.
template <class Scalar>
auto cblas_factor(Scalar const& factor) {
  if constexpr (emmer::detail::is_complex<Scalar>) {
    return &factor;
  } else {
    return factor;
  }
}

template <class Scalar>
double with_openblas(State& state, Problem<Scalar> const& problem) {
  Shape const& shape = problem.shape;
  openblas_set_num_threads(Space{}.concurrency());
  state.counters["threads"] = openblas_get_num_threads();
  state.label = openblas_get_corename();
  Scalar const one = 1;
  Scalar const zero = 0;
  auto const rows = static_cast<int>(shape.rows);
  return problem.time(state, [&] {
    by_type<Scalar>(cblas_sgemv, cblas_dgemv, cblas_cgemv, cblas_zgemv)(
        CblasColMajor, shape.transposed ? CblasTrans : CblasNoTrans, rows,
        static_cast<int>(shape.cols), cblas_factor(one), problem.entries, rows, problem.x.data(), 1,
        cblas_factor(zero), problem.y.data(), 1);
  });
}
#endif

#ifdef EMMER_WITH_MKL
/// Both libraries define the CBLAS names, which OpenBLAS gets by being linked first. Only MKL has
/// the names in capitals.
template <class Scalar>
double with_mkl(State& state, Problem<Scalar> const& problem) {
  Shape const& shape = problem.shape;
  auto const rows = static_cast<MKL_INT>(shape.rows);
  auto const cols = static_cast<MKL_INT>(shape.cols);
  MKL_INT const step = 1;
  return time_mkl<Scalar>(state, problem, [&](AnyPointer one, AnyPointer zero) {
    by_type<Scalar>(SGEMV, DGEMV, CGEMV, ZGEMV)(
        shape.transposed ? "T" : "N", &rows, &cols, one, AnyPointer{problem.entries}, &rows,
        AnyPointer{problem.x.data()}, &step, zero, AnyPointer{problem.y.data()}, &step);
  });
}
#endif

template <class Scalar>
void add_shape(Shape const& shape, Store const& store, bool with_variants) {
  std::vector<Row> rows;
#ifdef GPU_BLAS
  rows.push_back(row_on<Scalar>(shape, store, GPU_BLAS_NAME, Role::peer, &with_gpu_blas<Scalar>));
#endif
#ifdef EMMER_WITH_OPENBLAS
  rows.push_back(row_on<Scalar>(shape, store, "OpenBLAS", Role::peer, &with_openblas<Scalar>));
#endif
#ifdef EMMER_WITH_MKL
  rows.push_back(row_on<Scalar>(shape, store, "MKL", Role::second_peer, &with_mkl<Scalar>));
#endif
  auto const add_ours = [&](std::string const& name, emmer::GemvSettings settings) {
    rows.push_back(row_on<Scalar>(shape, store, name, Role::ours,
                                  [=](State& state, Problem<Scalar> const& problem) {
                                    return with_emmer(state, problem, settings);
                                  }));
  };
  add_ours("emmer", {});
  if (with_variants) {
    for (int const unroll : {1, 2, 4, 8})
      add_ours("emmer_unroll_" + std::to_string(unroll), {.unroll = unroll});
    for (int const tile : {128, 512, 2048})
      add_ours("emmer_tile_" + std::to_string(tile), {.tile = tile});
  }
  add_case("gemv/" + Problem<Scalar>::type_name() + "/" + shape.name(), rows);
}

template <class Scalar>
void add_size(std::pair<Index, Index> size, Store const& store, bool with_variants = false) {
  add_shape<Scalar>({size.first, size.second, false}, store, with_variants);
  add_shape<Scalar>({size.first, size.second, true}, store, with_variants);
}

}  // namespace

void add_cases(Options const& options) {
  auto const sizes =
      matrix_sizes(options, {{2048, 4096}, {16384, 16384}, {1 << 22, 16}, {16, 1 << 22}});
  auto const store = std::make_shared<MatrixStore>();
  for (auto const& size : sizes) {
    add_size<float>(size, store, &size == &sizes.front());
    add_size<double>(size, store);
    add_size<Kokkos::complex<float>>(size, store);
    add_size<Kokkos::complex<double>>(size, store);
  }
  add_batch_cases(options, store);
  add_vector_cases(options, store);
}

}  // namespace bench
