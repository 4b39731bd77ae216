// Dense products against cuBLAS or OpenBLAS, and the unrolled and tiled variants. The matrix is
// column-major, so its transpose is also the row-major case.

#include <cmath>
#include <emmer/gemv.hpp>
#include <limits>
#include <vector>

#include "data.hpp"
#include "harness.hpp"

#ifdef EMMER_WITH_CUBLAS
#include <cublas_v2.h>
#endif
#ifdef EMMER_WITH_OPENBLAS
#include <cblas.h>
#endif

namespace bench {
namespace {

struct Shape {
  Index rows;
  Index cols;
  bool transposed;

  Index outputs() const { return transposed ? cols : rows; }
  Index inputs() const { return transposed ? rows : cols; }
};

template <class Real>
struct Problem {
  Shape shape;
  Array<Real> entries = random_array<Real>(shape.rows * shape.cols, shape.inputs());
  Array<Real> x = random_array<Real>(shape.inputs());
  Array<Real> y = Array<Real>("y", shape.outputs());

  bool is_product() const {
    auto const found = on_host(y);
    for (Index const i :
         {Index{0}, shape.outputs() / 3, shape.outputs() / 2, shape.outputs() - 1}) {
      long double sum = 0;
      for (Index j = 0; j < shape.inputs(); ++j) {
        Index const entry = shape.transposed ? i * shape.rows + j : j * shape.rows + i;
        sum += static_cast<long double>(random_value<Real>(shape.inputs() + entry)) *
               random_value<Real>(j);
      }
      if (!(std::abs(found(i) - sum) <=
            4 * std::numeric_limits<Real>::epsilon() * static_cast<double>(shape.inputs())))
        return false;
    }
    return true;
  }

  double time(State& state, std::function<void()> const& run) const {
    auto const count = static_cast<double>(entries.size());
    return measure(state,
                   {.bytes = (count + static_cast<double>(shape.rows + shape.cols)) * sizeof(Real),
                    .flops = 2 * count},
                   {run, [&] { return is_product(); }});
  }
};

template <class Real>
double with_emmer(State& state, Shape const& shape, emmer::GemvSettings const& settings) {
  Problem<Real> const problem{shape};
  Kokkos::View<Real**, Kokkos::LayoutLeft, Memory> const matrix(problem.entries.data(), shape.rows,
                                                                shape.cols);
  emmer::Context context{Space{}};
  context.settings<emmer::GemvSettings>() = settings;
  return problem.time(state, [&] {
    if (shape.transposed) {
      emmer::gemv(context, 1, emmer::transposed(matrix), problem.x, 0, problem.y);
    } else {
      emmer::gemv(context, 1, matrix, problem.x, 0, problem.y);
    }
  });
}

/// The first of the two for float, and the second for double.
template <class Real, class Single, class Double>
auto by_precision(Single for_float, Double for_double) {
  return std::get < sizeof(Real) == 4 ? 0 : 1 > (std::pair(for_float, for_double));
}

#ifdef EMMER_WITH_CUBLAS
template <class Real>
double with_cublas(State& state, Shape const& shape) {
  Problem<Real> const problem{shape};
  cublasHandle_t handle{};
  check_status(cublasCreate(&handle));
  check_status(cublasSetStream(handle, Space{}.cuda_stream()));
  Real const one = 1;
  Real const zero = 0;
  auto const rows = static_cast<int>(shape.rows);
  double const seconds = problem.time(state, [&] {
    by_precision<Real>(cublasSgemv, cublasDgemv)(
        handle, shape.transposed ? CUBLAS_OP_T : CUBLAS_OP_N, rows, static_cast<int>(shape.cols),
        &one, problem.entries.data(), rows, problem.x.data(), 1, &zero, problem.y.data(), 1);
  });
  cublasDestroy(handle);
  return seconds;
}
#endif

#ifdef EMMER_WITH_OPENBLAS
template <class Real>
double with_openblas(State& state, Shape const& shape) {
  Problem<Real> const problem{shape};
  openblas_set_num_threads(Space{}.concurrency());
  state.counters["threads"] = openblas_get_num_threads();
  state.label = openblas_get_corename();
  auto const rows = static_cast<int>(shape.rows);
  return problem.time(state, [&] {
    by_precision<Real>(cblas_sgemv, cblas_dgemv)(
        CblasColMajor, shape.transposed ? CblasTrans : CblasNoTrans, rows,
        static_cast<int>(shape.cols), 1, problem.entries.data(), rows, problem.x.data(), 1, 0,
        problem.y.data(), 1);
  });
}
#endif

template <class Real>
void add_shape(Shape const& shape, bool with_variants) {
  std::vector<Row> rows;
#ifdef EMMER_WITH_CUBLAS
  rows.push_back(
      {"cuBLAS", Role::peer, [=](State& state) { return with_cublas<Real>(state, shape); }});
#endif
#ifdef EMMER_WITH_OPENBLAS
  rows.push_back(
      {"OpenBLAS", Role::peer, [=](State& state) { return with_openblas<Real>(state, shape); }});
#endif
  auto const add_ours = [&](std::string const& name, emmer::GemvSettings settings) {
    rows.push_back(
        {name, Role::ours, [=](State& state) { return with_emmer<Real>(state, shape, settings); }});
  };
  add_ours("emmer", {});
  if (with_variants) {
    for (int const unroll : {1, 2, 4, 8})
      add_ours("emmer_unroll_" + std::to_string(unroll), {.unroll = unroll});
    for (int const tile : {128, 512, 2048})
      add_ours("emmer_tile_" + std::to_string(tile), {.tile = tile});
  }
  add_case("gemv/" + precision_name<Real>() + "/" + size_name(shape.rows) + "x" +
               size_name(shape.cols) + (shape.transposed ? "/transposed" : "/plain"),
           rows);
}

}  // namespace

void add_cases(Options const& options) {
  std::vector<std::pair<Index, Index>> sizes;
  for (Index const rows : options.sizes) {
    for (Index const cols : options.lengths.empty() ? std::vector<Index>{rows} : options.lengths)
      sizes.emplace_back(rows, cols);
  }
  if (sizes.empty()) sizes = {{2048, 4096}, {16384, 16384}, {1 << 22, 16}, {16, 1 << 22}};
  for (auto const& size : sizes) {
    for (bool const transposed : {false, true}) {
      add_shape<float>({size.first, size.second, transposed}, &size == &sizes.front());
      add_shape<double>({size.first, size.second, transposed}, false);
    }
  }
}

}  // namespace bench
