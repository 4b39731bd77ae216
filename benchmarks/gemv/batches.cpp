// Batches of dense products, which `of_copy` judges, and the same by a team::gemv each. cuBLAS and
// MKL take only LayoutRight. A case's name is gemv_batch/type/layout/rows x columns/form.

#include <emmer/gemv.hpp>
#include <vector>

#include "blas.hpp"
#include "problem.hpp"

namespace bench {
namespace {

template <class Scalar, class Layout>
struct BatchViews {
  Kokkos::View<Scalar const***, Layout, Memory, Kokkos::MemoryUnmanaged> matrices;
  Kokkos::View<Scalar**, Layout, Memory, Kokkos::MemoryUnmanaged> x;
  Kokkos::View<Scalar**, Layout, Memory, Kokkos::MemoryUnmanaged> y;
  bool transposed;

  explicit BatchViews(Problem<Scalar> const& problem)
      : matrices(problem.entries, problem.shape.count, problem.shape.rows, problem.shape.cols),
        x(problem.x.data(), problem.shape.count, problem.shape.inputs()),
        y(problem.y.data(), problem.shape.count, problem.shape.outputs()),
        transposed(problem.shape.transposed) {}

  KOKKOS_FUNCTION void operator()(Kokkos::TeamPolicy<Space>::member_type const& member) const {
    Kokkos::ALL_t const all;
    auto const matrix = Kokkos::subview(matrices, member.league_rank(), all, all);
    auto const own_x = Kokkos::subview(x, member.league_rank(), all);
    auto const own_y = Kokkos::subview(y, member.league_rank(), all);
    if (transposed) {
      emmer::team::gemv(member, 1, emmer::transposed(matrix), own_x, 0, own_y);
    } else {
      emmer::team::gemv(member, 1, matrix, own_x, 0, own_y);
    }
  }
};

template <class Scalar, class Layout>
double with_emmer(State& state, Problem<Scalar> const& problem) {
  BatchViews<Scalar, Layout> const views(problem);
  emmer::Context context{Space{}};
  return problem.time(state, [&] {
    if (views.transposed) {
      emmer::gemv(context, 1, emmer::transposed(views.matrices), views.x, 0, views.y);
    } else {
      emmer::gemv(context, 1, views.matrices, views.x, 0, views.y);
    }
  });
}

template <class Scalar>
double with_teams(State& state, Problem<Scalar> const& problem) {
  BatchViews<Scalar, Kokkos::LayoutRight> const views(problem);
  Kokkos::TeamPolicy<Space> const teams(static_cast<int>(problem.shape.count), on_gpu ? 64 : 1);
  return problem.time(state, [&] { Kokkos::parallel_for("team_gemv", teams, views); });
}

#ifdef GPU_BLAS
/// A row-major matrix is the column-major one's transpose.
template <class Scalar>
double with_batched_blas(State& state, Problem<Scalar> const& problem) {
  Shape const& shape = problem.shape;
  auto const cols = static_cast<int>(shape.cols);
  return time_gpu_blas<Scalar>(
      state, problem, [&](GPU_BLAS(Handle_t) handle, AnyPointer one, AnyPointer zero) {
        return by_type<Scalar>(GPU_BLAS(SgemvStridedBatched), GPU_BLAS(DgemvStridedBatched),
                               GPU_BLAS(CgemvStridedBatched), GPU_BLAS(ZgemvStridedBatched))(
            handle, shape.transposed ? GPU_BLAS_CONSTANT(OP_N) : GPU_BLAS_CONSTANT(OP_T), cols,
            static_cast<int>(shape.rows), one, AnyPointer{problem.entries}, cols,
            shape.rows * shape.cols, AnyPointer{problem.x.data()}, 1, shape.inputs(), zero,
            AnyPointer{problem.y.data()}, 1, shape.outputs(), static_cast<int>(shape.count));
      });
}
#endif

#ifdef EMMER_WITH_MKL
template <class Scalar>
double with_mkl(State& state, Problem<Scalar> const& problem) {
  Shape const& shape = problem.shape;
  auto const count = static_cast<MKL_INT>(shape.count);
  auto const rows = static_cast<MKL_INT>(shape.rows);
  auto const cols = static_cast<MKL_INT>(shape.cols);
  MKL_INT const entries = rows * cols;
  MKL_INT const step = 1;
  return time_mkl<Scalar>(state, problem, [&](AnyPointer one, AnyPointer zero) {
    by_type<Scalar>(SGEMV_BATCH_STRIDED, DGEMV_BATCH_STRIDED, CGEMV_BATCH_STRIDED,
                    ZGEMV_BATCH_STRIDED)(
        shape.transposed ? "N" : "T", &cols, &rows, one, AnyPointer{problem.entries}, &cols,
        &entries, AnyPointer{problem.x.data()}, &step, shape.transposed ? &rows : &cols, zero,
        AnyPointer{problem.y.data()}, &step, shape.transposed ? &cols : &rows, &count);
  });
}
#endif

template <class Scalar>
void add_shape(Shape const& shape, Store const& store) {
  std::vector<Row> rows;
  if (shape.left) {
    rows.push_back(
        row_on<Scalar>(shape, store, "emmer", Role::ours, &with_emmer<Scalar, Kokkos::LayoutLeft>));
  } else {
#ifdef GPU_BLAS
    rows.push_back(
        row_on<Scalar>(shape, store, GPU_BLAS_NAME, Role::peer, &with_batched_blas<Scalar>));
#endif
#ifdef EMMER_WITH_MKL
    rows.push_back(row_on<Scalar>(shape, store, "MKL", Role::second_peer, &with_mkl<Scalar>));
#endif
    rows.push_back(row_on<Scalar>(shape, store, "emmer", Role::ours,
                                  &with_emmer<Scalar, Kokkos::LayoutRight>));
    // A team a product suits matrices that are neither tiny nor few.
    if (shape.rows * shape.cols >= 1024 && shape.count >= 4096)
      rows.push_back(row_on<Scalar>(shape, store, "emmer_team", Role::ours, &with_teams<Scalar>));
  }
  add_case("gemv_batch/" + Problem<Scalar>::type_name() + (shape.left ? "/left/" : "/right/") +
               shape.name(),
           rows);
}

template <class Scalar>
void add_size(Index rows, Index cols, Store const& store) {
  // More than any cache holds.
  constexpr Index batch_bytes = Index{1} << 29;
  Index const count = batch_bytes / Index{sizeof(Scalar)} / (rows * cols + rows + cols);
  if (count < 2) return;
  for (bool const left : {false, true}) {
    add_shape<Scalar>({rows, cols, false, count, left}, store);
    add_shape<Scalar>({rows, cols, true, count, left}, store);
  }
}

}  // namespace

void add_batch_cases(Options const& options, Store const& store) {
  auto const sizes = matrix_sizes(
      options,
      {{4, 4}, {5, 5}, {7, 3}, {8, 8}, {16, 16}, {33, 33}, {64, 64}, {300, 300}, {3000, 3000}});
  for (auto const& size : sizes) {
    add_size<float>(size.first, size.second, store);
    add_size<double>(size.first, size.second, store);
    add_size<Kokkos::complex<float>>(size.first, size.second, store);
  }
}

}  // namespace bench
