#pragma once

// From a call's Grids, Views and options to fields and a Reshaping.

#include <Kokkos_Core.hpp>
#include <array>
#include <type_traits>

#include "emmer/core/overlap.hpp"
#include "emmer/fft.hpp"
#include "emmer/mpi/grid/field.hpp"
#include "emmer/mpi/grid/grid.hpp"
#include "emmer/mpi/grid/route.hpp"

namespace emmer::detail::inline EMMER_ISA::distributed {

template <class View>
inline constexpr bool is_left = std::is_same_v<typename View::array_layout, Kokkos::LayoutLeft>;

template <class Space, int N, class In, class Out>
constexpr auto check_field_views() {
  static_assert(
      rank_of<In> == rank_of<Out> && (rank_of<In> == N || rank_of<In> == N + 1),
      "emmer: the input and the output must both have the Grid's rank, or both one more.");
  fourier::check_types<Space, In, Out>();
}

/// A batch's dimension is the slowest: the last in LayoutLeft, and else the first. A LayoutStride
/// View may have it at either end.
template <int N, AnyView View>
int batch_dimension(View const& view, mpi::Box<N> const& box) {
  if (rank_of<View> == N || is_left<View>) return N;
  if (!std::is_same_v<typename View::array_layout, Kokkos::LayoutStride>) return 0;
  auto const has_box_from = [&](int first) {
    for (int axis = 0; axis < N; ++axis) {
      if (extent_of(view, first + axis) != box.end[axis] - box.begin[axis]) return false;
    }
    return true;
  };
  bool const is_last_slower = stride_of(view, rank_of<View> - 1) > stride_of(view, 0);
  return has_box_from(0) && (!has_box_from(1) || is_last_slower) ? N : 0;
}

template <int N, AnyView View>
Field checked_field(Communicator const& ranks, char const* name, mpi::Grid<N> const& grid,
                    View const& view, AxisMap map) {
  constexpr Index bytes = sizeof(ElementOf<View>);
  GridState const& state = state_of(grid);
  require(std::ssize(state.whole.blocks) == ranks.size() && state.rank == ranks.rank(),
          ranks.function(), "the Grid of ", name, " was made on other ranks");
  Block const& own = state.whole.blocks[state.rank];
  Field field{reinterpret_cast<char*>(const_cast<ElementOf<View>*>(view.data())),
              map.placed(own),
              1,
              bytes,
              {}};
  int const batch = batch_dimension(view, grid.box());
  if constexpr (rank_of<View> > N) {
    field.fields = extent_of(view, batch);
    field.strides[0] = stride_of(view, batch) * bytes;
  }
  for (int axis = 0; axis < N; ++axis) {
    int const dimension = batch == 0 ? axis + 1 : axis;
    if (extent_of(view, dimension) != own.extent(axis) && (own.points() > 0 || view.size() > 0)) {
      refuse(ranks.function(), name, " is ", extents_text(view), ", but this rank's box is ",
             text_of(own, N));
    }
    field.strides[map(axis) + 1] = stride_of(view, dimension) * bytes;
  }
  // An axis of one point has no stride to speak of, but a local call refuses an output's 0.
  for (int dimension = 0; dimension < Field::rank; ++dimension) {
    if (field.extent(dimension) == 1) field.strides[dimension] = bytes;
  }
  return field;
}

/// A Reshaping, and the rest of what the ranks must agree on.
struct GridTransform {
  Reshaping reshaping;
  std::array<Basis, box_rank> bases{};
  Norm norm = Norm::backward;

  /// It keeps the extents, but for a real signal's halved axis.
  static GridTransform of(fourier::ChosenAxes const& chosen, AxisMap map, Point const& extents,
                          Index element_bytes, bool is_real) {
    GridTransform transform;
    Reshaping& reshaping = transform.reshaping;
    reshaping.from_extents = reshaping.to_extents = map.placed(extents, 1);
    reshaping.from_bytes = reshaping.to_bytes = element_bytes;
    for (int axis = 0; axis < map.rank; ++axis) {
      if (!chosen.has[axis]) continue;
      reshaping.axes |= 1U << map(axis);
      reshaping.fourier_axes |= chosen.bases[axis] == Basis::fourier ? 1U << map(axis) : 0;
      transform.bases[map(axis)] = chosen.bases[axis];
    }
    if (is_real && chosen.last >= 0) {
      Index& bins = reshaping.to_extents[map(chosen.last)];
      bins = bins == 0 ? 0 : bins / 2 + 1;
      reshaping.halved = 1U << map(chosen.last);
      reshaping.to_bytes *= 2;
    }
    return transform;
  }

  /// Takes the extents of the spectrum, which is still the forward transform's result.
  void end_with(char const* function, AxisMap map, Point const& extents, bool truncates) {
    for (int axis = 0; axis < map.rank; ++axis) {
      Index const whole = reshaping.to_extents[map(axis)];
      bool const may_be_shorter = truncates && has_axis(reshaping.axes, map(axis));
      require(
          extents[axis] == whole || (may_be_shorter && extents[axis] > 0 && extents[axis] < whole),
          function, "axis ", axis, " has extent ", reshaping.from_extents[map(axis)],
          ", so the other Grid needs ", may_be_shorter ? "from 1 to " : "", whole,
          " there, but it has ", extents[axis]);
    }
    reshaping.to_extents = map.placed(extents, 1);
  }

  void invert() {
    std::swap(reshaping.from_extents, reshaping.to_extents);
    std::swap(reshaping.from_bytes, reshaping.to_bytes);
    reshaping.is_inverse = true;
  }

  void add_to(Digest& digest) const {
    digest.add({reshaping.axes, reshaping.halved, reshaping.is_inverse ? 1 : 0});
    digest.add({reshaping.from_bytes, reshaping.to_bytes, static_cast<Index>(norm)});
    for (Basis const basis : bases) digest.add(static_cast<Index>(basis));
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::distributed
