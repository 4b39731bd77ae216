// Sparse products against cuSPARSE, Kokkos Kernels, MKL and a plain loop; what preparing a matrix
// costs; and resident vectors against staged ones.

#include <emmer/matrix_market.hpp>
#include <emmer/spmv.hpp>
#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "../harness.hpp"
#include "../staging.hpp"
#include "matrices.hpp"
#include "peers.hpp"
#include "problem.hpp"

namespace bench {
namespace {

template <class Real, class Matrix>
double with_emmer(State& state, Problem<Real> const& problem, Matrix const& matrix) {
  emmer::Context context{Space{}};
  return problem.time(state, [&] { emmer::spmv(context, 1, matrix, problem.x, 0, problem.y); });
}

template <class Real>
double with_csr(State& state, Problem<Real> const& problem) {
  return with_emmer(state, problem, problem.matrix);
}

/// Makes one matrix's rows. The first of them to run makes the matrix, so that a filtered run
/// builds only what it needs.
template <class Real>
class Rows {
 public:
  using Body = std::function<double(State&, Problem<Real> const&)>;

  explicit Rows(std::function<Csr<Real>()> make) : make_(std::move(make)) {}

  Row operator()(std::string const& name, Role role, Body const& body) const {
    return {name, role, [make = make_, problem = problem_, body](State& state) {
              if (!*problem) problem->emplace(make());
              return body(state, **problem);
            }};
  }

 private:
  std::function<Csr<Real>()> make_;
  std::shared_ptr<std::optional<Problem<Real>>> problem_ =
      std::make_shared<std::optional<Problem<Real>>>();
};

/// `even_width` is the longest row's length where the rows are about as long, and else 0.
template <class Real>
std::vector<Row> one_vector(Rows<Real> const& row, int even_width) {
  using P = Problem<Real> const&;
  std::vector<Row> rows;
  if (!on_gpu) {
    rows.push_back(row("plain_loop", Role::peer, [](State& state, P problem) {
      return problem.time(state, plain_product(problem.matrix, problem.x, problem.y));
    }));
  }
#ifdef GPU_SPARSE
  rows.push_back(row(GPU_SPARSE_NAME "_alg1", Role::peer, [](State& state, P problem) {
    return GpuSparse(problem.matrix).time(state, problem, GPU_SPARSE_CONSTANT(SPMV_CSR_ALG1));
  }));
  rows.push_back(row(GPU_SPARSE_NAME "_alg2", Role::peer, [](State& state, P problem) {
    return GpuSparse(problem.matrix).time(state, problem, GPU_SPARSE_CONSTANT(SPMV_CSR_ALG2));
  }));
#endif
#ifdef EMMER_WITH_CUSPARSE
  if (even_width > 0) {
    rows.push_back(row("cuSPARSE_SELL", Role::second_peer, [=](State& state, P problem) {
      return GpuSparse(problem.matrix).time_sliced_ell(state, problem, even_width);
    }));
  }
#endif
#ifdef EMMER_WITH_KOKKOS_KERNELS
  rows.push_back(row("KokkosKernels", Role::peer, [](State& state, P problem) {
    return problem.time(state, kokkos_kernels_product(problem.matrix, problem.x, problem.y));
  }));
#endif
#ifdef EMMER_WITH_MKL
  rows.push_back(row("MKL", Role::second_peer,
                     [mkl = std::make_shared<std::optional<Mkl<Real>>>()](State& state, P problem) {
                       if (!*mkl) mkl->emplace(problem);
                       return (*mkl)->time(state);
                     }));
#endif
  rows.push_back(row("emmer_csr", Role::ours, with_csr<Real>));
  if (even_width > 0) {
    rows.push_back(row("emmer_ellpack_r", Role::ours, [](State& state, P problem) {
      return with_emmer(state, problem, emmer::to_ellpack_r(Space{}, problem.matrix));
    }));
  }
  rows.push_back(row("emmer_sliced_ell", Role::ours, [](State& state, P problem) {
    return with_emmer(state, problem, emmer::to_sliced_ell(Space{}, problem.matrix));
  }));
  rows.push_back(row("emmer_optimized", Role::ours, [](State& state, P problem) {
    auto const optimized = emmer::optimize(Space{}, problem.matrix);
    state.label = optimized.description();
    state.counters["of_csr_bytes"] =
        static_cast<double>(optimized.bytes()) /
        static_cast<double>(problem.matrix.nnz() * (sizeof(Real) + 4) + problem.matrix.rows() * 4);
    return with_emmer(state, problem, optimized);
  }));
  return rows;
}

/// The peers' products on blocks, and ours.
template <class Real>
std::vector<Row> on_blocks(Rows<Real> const& row, int size) {
  using P = Problem<Real> const&;
  std::vector<Row> rows;
#if defined(EMMER_WITH_CUSPARSE)
  rows.push_back(row("bsrmv", Role::peer, [=](State& state, P problem) {
    return GpuSparse(problem.matrix)
        .time_blocks(state, problem, as_blocks(problem.matrix, size), CUSPARSE_DIRECTION_ROW);
  }));
  rows.push_back(row("bsrmv_by_columns", Role::peer, [=](State& state, P problem) {
    return GpuSparse(problem.matrix)
        .time_blocks(state, problem, as_blocks(problem.matrix, size, true),
                     CUSPARSE_DIRECTION_COLUMN);
  }));
#elif defined(EMMER_WITH_KOKKOS_KERNELS)
  rows.push_back(row("KokkosKernels_bsr", Role::peer, [=](State& state, P problem) {
    return problem.time(
        state, kokkos_kernels_product(as_blocks(problem.matrix, size), problem.x, problem.y));
  }));
#endif
  rows.push_back(row("emmer_bsr", Role::ours, [=](State& state, P problem) {
    return with_emmer(state, problem, as_blocks(problem.matrix, size));
  }));
  return rows;
}

template <class Layout, class Real, class Matrix>
double many_with_emmer(State& state, Problem<Real> const& problem, Matrix const& matrix,
                       Index count) {
  emmer::Context context{Space{}};
  return problem.template time_many<Layout>(state, count, [&](auto const& x, auto const& y) {
    return [&, x, y] { emmer::spmv(context, 1, matrix, x, 0, y); };
  });
}

template <class Layout, class Real>
std::vector<Row> many_vectors(Rows<Real> const& row, Index count) {
  using P = Problem<Real> const&;
  std::vector<Row> rows;
#if defined(GPU_SPARSE)
  rows.push_back(row(GPU_SPARSE_NAME, Role::peer, [=](State& state, P problem) {
    return GpuSparse(problem.matrix).template time_many<Layout>(state, problem, count);
  }));
#elif defined(EMMER_WITH_KOKKOS_KERNELS)
  rows.push_back(row("KokkosKernels", Role::peer, [=](State& state, P problem) {
    return problem.template time_many<Layout>(state, count, [&](auto const& x, auto const& y) {
      return kokkos_kernels_product(problem.matrix, x, y);
    });
  }));
#endif
  rows.push_back(row("emmer_csr", Role::ours, [=](State& state, P problem) {
    return many_with_emmer<Layout>(state, problem, problem.matrix, count);
  }));
  rows.push_back(row("emmer_optimized", Role::ours, [=](State& state, P problem) {
    return many_with_emmer<Layout>(state, problem, emmer::optimize(Space{}, problem.matrix), count);
  }));
  return rows;
}

/// The peer is the plain product, so each row costs 1 / vs_peer products.
template <class Real>
std::vector<Row> costs(Rows<Real> const& row) {
  using P = Problem<Real> const&;
  using Optimized = emmer::OptimizedMatrix<Real, Memory>;
  auto const time_making = [](State& state, P problem, Optimized& made,
                              std::function<void()> const& make,
                              std::function<void()> const& restore) {
    auto const is_correct = [&] {
      emmer::spmv(Space{}, 1, made, problem.x, 0, problem.y);
      return problem.is_product(on_host(problem.y));
    };
    return measure(state, problem.work(), {make, is_correct, restore});
  };
  auto const time_transposed = [](State& state, P problem, auto const& matrix) {
    emmer::Context context{Space{}};
    return problem.time_transposed(
        state, [&](auto const& u, auto const& v) { emmer::spmv(context, 1, matrix, u, 0, v); });
  };
  return {row("product", Role::peer, with_csr<Real>),
          row("optimize", Role::ours,
              [=](State& state, P problem) {
                Optimized made;
                return time_making(
                    state, problem, made, [&] { made = emmer::optimize(Space{}, problem.matrix); },
                    [&] { made = {}; });
              }),
          row("refresh_values", Role::ours,
              [=](State& state, P problem) {
                Optimized made = emmer::optimize(Space{}, problem.matrix);
                return time_making(
                    state, problem, made,
                    [&] { emmer::refresh_values(Space{}, made, problem.matrix); }, [] {});
              }),
          row("optimize_transposed", Role::ours,
              [](State& state, P problem) {
                Optimized made;
                return problem.time_transposed(
                    state,
                    [&](auto const& u, auto const& v) { emmer::spmv(Space{}, 1, made, u, 0, v); },
                    {[&] { made = emmer::optimize(Space{}, emmer::transposed(problem.matrix)); },
                     {},
                     [&] { made = {}; }});
              }),
          row("transposed", Role::ours,
              [=](State& state, P problem) {
                return time_transposed(state, problem, emmer::transposed(problem.matrix));
              }),
          row("transposed_optimized", Role::ours, [=](State& state, P problem) {
            return time_transposed(state, problem,
                                   emmer::optimize(Space{}, emmer::transposed(problem.matrix)));
          })};
}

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
      [&] { return problem.is_product(emmer::view(y)); });
}

template <class Real>
void add_matrix(std::string const& name, std::function<Csr<Real>()> const& make, int even_width = 0,
                int block_size = 0) {
  Rows<Real> const row(make);
  std::string const path = precision_name<Real>() + "/" + name;
  // Our BSR row meets only the peers before it, and the later ones the fastest of all.
  std::vector<Row> rows = block_size > 0 ? on_blocks(row, block_size) : std::vector<Row>{};
  std::ranges::copy(one_vector(row, even_width), std::back_inserter(rows));
  add_case("spmv/" + path, rows);
  add_case("costs/" + path, costs(row));
  if constexpr (std::is_same_v<Real, double>) {
    if (even_width == 0 && block_size != 3) return;
    add_case("8_vectors_right/" + path, many_vectors<Kokkos::LayoutRight>(row, 8));
    add_case("8_vectors_left/" + path, many_vectors<Kokkos::LayoutLeft>(row, 8));
  } else {
    add_case("staging/" + path, {row("resident", Role::peer, with_csr<Real>),
                                 row("staged", Role::ours, staged<Real>)});
  }
}

template <class Real>
void add_blocks(std::string const& name, std::function<Pattern()> const& nodes, int size) {
  add_matrix<Real>(
      std::to_string(size) + "x" + std::to_string(size) + "_blocks_" + name,
      [=] { return on_device<Real>(in_blocks(nodes(), size)); }, 0, size);
}

}  // namespace

void add_cases(Options const& options) {
  if (!options.matrix.empty()) {
    auto matrix = emmer::read_matrix_market<double>(Space{}, options.matrix);
    add_matrix<double>(std::filesystem::path(options.matrix).stem().string(),
                       [=] { return matrix; });
    return;
  }
  for (auto const& size : matrix_sizes(options, {{16384, 16384}})) {
    add_matrix<float>("1%_of_" + size_name(size.first) + "x" + size_name(size.second),
                      [=] { return on_device<float>(one_percent(size.first, size.second)); });
  }
  if (!options.sizes.empty() || !options.lengths.empty()) return;
  add_matrix<double>("7_point_256^3", [] { return on_device<double>(stencil(256, false)); }, 7);
  add_matrix<double>("27_point_128^3", [] { return on_device<double>(stencil(128, true)); }, 27);
  add_matrix<double>("power_law_2^22", [] { return on_device<double>(power_law(1 << 22)); });
  add_matrix<double>("power_law_2^16", [] { return on_device<double>(power_law(1 << 16)); });
  add_matrix<double>("mesh_2^21", [] { return on_device<double>(mesh(1 << 21)); });
  add_matrix<double>("point_cloud_128^3", [] { return on_device<double>(point_cloud(128)); });
  add_matrix<double>("shuffled_point_cloud_128^3",
                     [] { return on_device<double>(shuffled(point_cloud(128))); });
  add_matrix<double>("rmat_21", [] { return on_device<double>(rmat(21)); });
  add_matrix<double>("shuffled_rmat_21", [] { return on_device<double>(shuffled(rmat(21))); });
  add_matrix<double>("rmat_16", [] { return on_device<double>(rmat(16)); });
  add_blocks<double>("27_point_80^3", [] { return stencil(80, true); }, 3);
  add_blocks<double>("tetrahedra_64^3", [] { return tetrahedra(64); }, 5);
  add_blocks<double>("tetrahedra_96^3", [] { return tetrahedra(96); }, 2);
  add_blocks<double>("7_point_80^3", [] { return stencil(80, false); }, 4);
  add_blocks<double>("tetrahedra_40^3", [] { return tetrahedra(40); }, 8);
  add_blocks<float>("27_point_64^3", [] { return stencil(64, true); }, 3);
  add_matrix<double>("arrow_2^22", [] { return on_device<double>(arrow(1 << 22)); });
  add_matrix<double>("16_rows_of_2^20", [] {
    return on_device<double>(
        scattered(16, 1 << 22, [](Index /*row*/, Draws& /*draws*/) { return 1 << 20; }));
  });
}

}  // namespace bench
