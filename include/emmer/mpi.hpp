#pragma once

// Every function here is collective. In sort, sort_by_key, argsort, route, distribute and whatever
// makes a Grid, one rank's mistake throws on all. In the others it prints its message and calls
// MPI_Abort.

#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <array>
#include <concepts>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "emmer/fft.hpp"
#include "emmer/mpi/context.hpp"
#include "emmer/mpi/grid/calls.hpp"
#include "emmer/mpi/grid/grid.hpp"
#include "emmer/mpi/items/moves.hpp"
#include "emmer/mpi/items/plan.hpp"
#include "emmer/mpi/items/sort.hpp"
#include "emmer/mpi/settings.hpp"
#include "emmer/mpi/sparse/distribute.hpp"
#include "emmer/mpi/sparse/matrix.hpp"
#include "emmer/mpi/sparse/product.hpp"
#include "emmer/sort.hpp"
#include "emmer/spmv.hpp"

namespace emmer::mpi::inline EMMER_ISA {

/// Sorts all the ranks' keys as one array, of which each keeps its count. Equivalent keys stay in
/// the order of their ranks and indices.
template <detail::ExecutionSpace Space, detail::AnyView Keys, detail::OrderObject Order = Ascending>
void sort(Context<Space> const& world, Keys const& keys, Order order = {}) {
  using namespace detail;
  sorting::check_sortable<Space, 1, Keys>();
  distributed::run_collective(
      "mpi::sort", world, [&](auto const& call) { distributed::sort_across(call, order, keys); });
}

/// As sort, and moves each value with its key.
template <detail::ExecutionSpace Space, detail::AnyView Keys, detail::AnyView Values,
          detail::OrderObject Order = Ascending>
void sort_by_key(Context<Space> const& world, Keys const& keys, Values const& values,
                 Order order = {}) {
  using namespace detail;
  sorting::check_sortable<Space, 1, Keys, Values>();
  distributed::run_collective("mpi::sort_by_key", world, [&](auto const& call) {
    distributed::sort_across(call, order, keys, values);
  });
}

/// A plan that gives this rank `count` items of the sorted whole, in their order.
template <detail::ExecutionSpace Space, detail::AnyView Keys, detail::OrderObject Order = Ascending>
Plan<typename Space::memory_space> argsort(Context<Space> const& world, Keys const& keys,
                                           std::int64_t count, Order order = {}) {
  using namespace detail;
  sorting::check_sortable<Space, 1, typename Keys::non_const_type>();
  return Plan(distributed::run_collective("mpi::argsort", world, [&](auto const& call) {
    return distributed::plan_sort(call, keys, count, order);
  }));
}

/// A plan that sends item i to rank ranks(i). Items arrive in the order of their ranks and indices.
template <detail::ExecutionSpace Space, detail::AnyView Ranks>
Plan<typename Space::memory_space> route(Context<Space> const& world, Ranks const& ranks) {
  using namespace detail;
  sorting::check_indices<Space, Ranks>();
  return Plan(distributed::run_collective(
      "mpi::route", world, [&](auto const& call) { return distributed::plan_route(call, ranks); }));
}

/// Moves the rows of each pair `from`, `to` of the fields along a plan.
template <detail::ExecutionSpace Space, detail::AnyView... Fields>
void gather(Context<Space> const& world, Plan<typename Space::memory_space> const& plan,
            Fields const&... fields) {
  using namespace detail::distributed;
  run_collective("mpi::gather", world, [&](auto const& call) {
    move_fields</*Back=*/false>(call, ends_of(plan), fields...);
  });
}

/// Moves those of each pair `moved`, `home` back to where the plan's items came from.
template <detail::ExecutionSpace Space, detail::AnyView... Fields>
void scatter(Context<Space> const& world, Plan<typename Space::memory_space> const& plan,
             Fields const&... fields) {
  using namespace detail::distributed;
  run_collective("mpi::scatter", world, [&](auto const& call) {
    move_fields</*Back=*/true>(call, ends_of(plan), fields...);
  });
}

/// The even split of the spectrum that is cheapest to reach from a signal's Grid.
template <detail::ExecutionSpace Space, int N>
Grid<N> fft_grid(Context<Space> const& world, Grid<N> const& signal, Axes const& axes = {}) {
  return detail::distributed::spectrum_grid<Space, N>("mpi::fft_grid", world, signal, axes,
                                                      /*is_real=*/false, std::nullopt);
}

/// The same for a truncated spectrum.
template <detail::ExecutionSpace Space, int N>
Grid<N> fft_grid(Context<Space> const& world, Grid<N> const& signal, Axes const& axes,
                 std::type_identity_t<std::array<std::int64_t, N>> const& extents) {
  return detail::distributed::spectrum_grid<Space, N>("mpi::fft_grid", world, signal, axes,
                                                      /*is_real=*/false, extents);
}

/// As fft_grid, for a real signal, whose last of `axes` is halved.
template <detail::ExecutionSpace Space, int N>
Grid<N> rfft_grid(Context<Space> const& world, Grid<N> const& signal, Axes const& axes = {}) {
  return detail::distributed::spectrum_grid<Space, N>("mpi::rfft_grid", world, signal, axes,
                                                      /*is_real=*/true, std::nullopt);
}

/// The same for a truncated spectrum.
template <detail::ExecutionSpace Space, int N>
Grid<N> rfft_grid(Context<Space> const& world, Grid<N> const& signal, Axes const& axes,
                  std::type_identity_t<std::array<std::int64_t, N>> const& extents) {
  return detail::distributed::spectrum_grid<Space, N>("mpi::rfft_grid", world, signal, axes,
                                                      /*is_real=*/true, extents);
}

// The transforms are the local ones, between any two Grids, whose axes the options name. A View has
// its box's extents, and may have one more dimension, the slowest, for a batch of fields.

template <detail::ExecutionSpace Space, int N, detail::AnyView In, detail::AnyView Out>
void fft(Context<Space> const& world, Grid<N> const& from, In const& in, Grid<N> const& to,
         Out const& out, FftOptions const& options = {}) {
  using namespace detail;
  fourier::check_complex_types<In, Out>();
  distributed::check_field_views<Space, N, In, Out>();
  distributed::run_fourier<false>("mpi::fft", world, from, in, to, out, options);
}

template <detail::ExecutionSpace Space, int N, detail::AnyView In, detail::AnyView Out>
void ifft(Context<Space> const& world, Grid<N> const& from, In const& in, Grid<N> const& to,
          Out const& out, FftOptions const& options = {}) {
  using namespace detail;
  fourier::check_complex_types<In, Out>();
  distributed::check_field_views<Space, N, In, Out>();
  distributed::run_fourier<true>("mpi::ifft", world, from, in, to, out, options);
}

template <detail::ExecutionSpace Space, int N, detail::AnyView In, detail::AnyView Out>
void rfft(Context<Space> const& world, Grid<N> const& from, In const& in, Grid<N> const& to,
          Out const& out, FftOptions const& options = {}) {
  using namespace detail;
  fourier::check_real_types<In, Out>();
  distributed::check_field_views<Space, N, In, Out>();
  distributed::run_fourier<false>("mpi::rfft", world, from, in, to, out, options);
}

template <detail::ExecutionSpace Space, int N, detail::AnyView In, detail::AnyView Out>
void irfft(Context<Space> const& world, Grid<N> const& from, In const& in, Grid<N> const& to,
           Out const& out, FftOptions const& options = {}) {
  using namespace detail;
  fourier::check_real_types<Out, In>();
  distributed::check_field_views<Space, N, In, Out>();
  distributed::run_fourier<true>("mpi::irfft", world, from, in, to, out, options);
}

template <detail::ExecutionSpace Space, int N, detail::AnyView In, detail::AnyView Out>
void dct(Context<Space> const& world, Grid<N> const& from, In const& in, Grid<N> const& to,
         Out const& out, DctOptions const& options = {}) {
  detail::distributed::run_cosines("mpi::dct", Basis::dct1, /*is_inverse=*/false, world, from, in,
                                   to, out, options);
}

template <detail::ExecutionSpace Space, int N, detail::AnyView In, detail::AnyView Out>
void idct(Context<Space> const& world, Grid<N> const& from, In const& in, Grid<N> const& to,
          Out const& out, DctOptions const& options = {}) {
  detail::distributed::run_cosines("mpi::idct", Basis::dct1, /*is_inverse=*/true, world, from, in,
                                   to, out, options);
}

template <detail::ExecutionSpace Space, int N, detail::AnyView In, detail::AnyView Out>
void dst(Context<Space> const& world, Grid<N> const& from, In const& in, Grid<N> const& to,
         Out const& out, DctOptions const& options = {}) {
  detail::distributed::run_cosines("mpi::dst", Basis::dst1, /*is_inverse=*/false, world, from, in,
                                   to, out, options);
}

template <detail::ExecutionSpace Space, int N, detail::AnyView In, detail::AnyView Out>
void idst(Context<Space> const& world, Grid<N> const& from, In const& in, Grid<N> const& to,
          Out const& out, DctOptions const& options = {}) {
  detail::distributed::run_cosines("mpi::idst", Basis::dst1, /*is_inverse=*/true, world, from, in,
                                   to, out, options);
}

/// `factor` is a functor of the spectrum's global indices. For a batch it may take the field's too.
template <detail::ExecutionSpace Space, int N, detail::AnyView In, detail::AnyView Out,
          std::copy_constructible Factor>
void spectral_multiply(Context<Space> const& world, Grid<N> const& grid, In const& in,
                       Out const& out, Factor const& factor, SpectralOptions const& options = {}) {
  using namespace detail;
  using namespace detail::distributed;
  using Global = GlobalFactor<Factor, N, rank_of<In>, is_left<In>>;
  fourier::check_multiply_types<In, Out>();
  check_field_views<Space, N, In, Out>();
  static_assert(!Kokkos::is_view_v<Factor> &&
                    (Global::takes_batch || fourier::FactorValue<fourier::FactorResult<Factor, N>>),
                "emmer: across ranks, the factor must be a functor of a std::int64_t for each "
                "axis, which returns a real or a complex number.");
  run_collective("mpi::spectral_multiply", world, [&](Collective<Space> const& call) {
    GridCall const grids(call, grid, in, grid, out);
    auto const transform = grids.forward(fourier::checked_bases(call.function(), options, N),
                                         !is_complex<ElementOf<In>>);
    LocalTransforms<Space, ElementOf<Out>> const local{call.local, transform};
    grids.run(
        transform,
        [&](Step const& step, Field const& source, Field const& target) {
          local.spectral(step, source, target, Global{factor, {}});
        },
        /*multiplies=*/true);
  });
}

/// Copies a field, or a batch of them, from one Grid to another of the same extents.
template <detail::ExecutionSpace Space, int N, detail::AnyView In, detail::AnyView Out>
void redistribute(Context<Space> const& world, Grid<N> const& from, In const& in, Grid<N> const& to,
                  Out const& out) {
  using namespace detail;
  using namespace detail::distributed;
  static_assert(
      std::is_same_v<ElementOf<In>, ElementOf<Out>> && std::is_trivially_copyable_v<ElementOf<Out>>,
      "emmer: redistribute takes two Views of one trivially copyable type.");
  check_field_views<Space, N, In, Out>();
  run_collective("mpi::redistribute", world, [&](Collective<Space> const& call) {
    GridCall const grids(call, from, in, to, out);
    grids.run(grids.transform({}, /*is_real=*/false, /*is_inverse=*/false), {});
  });
}

/// Takes this rank's rows, whose columns are global, and how many elements of x it holds. Both are
/// dealt in rank order. It finds the halo, and optimizes the local parts.
template <detail::ExecutionSpace Space, detail::sparse::AnyCsr Matrix>
auto distribute(Context<Space> const& world, Matrix const& rows, std::int64_t column_count) {
  using namespace detail;
  using Stored = sparse::StoredMatrix<Matrix>;
  sparse::check_memory<Space, Stored>();
  return DistributedMatrix<std::remove_const_t<typename Stored::value_type>,
                           typename Space::memory_space, distributed::LocalOffset<Matrix>>(
      distributed::run_collective("mpi::distribute", world, [&](auto const& call) {
        return distributed::distribute_rows(call, rows, column_count);
      }));
}

/// Gives the matrix, and its copies, the values of rows with the pattern that was distributed.
template <detail::ExecutionSpace Space, detail::FloatingScalar Value, class Memory,
          detail::IndexInteger Offset, detail::sparse::AnyCsr Matrix>
void refresh_values(Context<Space> const& world,
                    DistributedMatrix<Value, Memory, Offset> const& matrix, Matrix const& rows) {
  using namespace detail;
  sparse::check_memory<Space, sparse::StoredMatrix<Matrix>>();
  static_assert(
      std::is_same_v<ScalarOf<typename sparse::StoredMatrix<Matrix>::value_type>, ScalarOf<Value>>,
      "emmer: the rows must have the value type of the distributed matrix.");
  distributed::run_collective("mpi::refresh_values", world, [&](auto const& call) {
    distributed::refresh_parts(call, parts_of(matrix), rows);
  });
}

/// This rank's part of the diagonal of a matrix whose rows are dealt as its columns are. It sends
/// nothing.
template <detail::ExecutionSpace Space, detail::FloatingScalar Value, class Memory,
          detail::IndexInteger Offset, detail::AnyView Out>
void diagonal(Context<Space> const& world, DistributedMatrix<Value, Memory, Offset> const& matrix,
              Out const& out) {
  detail::distributed::run_collective("mpi::diagonal", world, [&](auto const& call) {
    detail::require(parts_of(matrix).has_own_diagonal, call.function(),
                    "the rows are not dealt as the columns are");
    emmer::diagonal(call.local, parts_of(matrix).interior, out);
  });
}

/// y = alpha A x + beta y, on this rank's parts of x and y. With rank 2, each column is a vector.
template <detail::ExecutionSpace Space, detail::Number Alpha, detail::FloatingScalar Value,
          class Memory, detail::IndexInteger Offset, detail::AnyView X, detail::Number Beta,
          detail::AnyView Y>
void spmv(Context<Space> const& world, Alpha alpha,
          DistributedMatrix<Value, Memory, Offset> const& matrix, X const& x, Beta beta,
          Y const& y) {
  using namespace detail;
  sparse::check_types<Space, DistributedMatrix<Value, Memory, Offset>, Alpha, X, Beta, Y>();
  distributed::run_collective("mpi::spmv", world, [&](auto const& call) {
    distributed::multiply_across(call, alpha, parts_of(matrix), x, beta, y);
  });
}

}  // namespace emmer::mpi::inline EMMER_ISA
