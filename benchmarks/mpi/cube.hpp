#pragma once

#include <algorithm>
#include <array>

#include "race.hpp"

namespace bench {

using Field = Kokkos::View<double***, Kokkos::LayoutRight, Memory>;
using Spectrum = Kokkos::View<Kokkos::complex<double>***, Kokkos::LayoutRight, Memory>;

/// Of the Poisson equation on a periodic cube.
struct InverseLaplacian {
  Index side;

  KOKKOS_FUNCTION double operator()(Index i, Index j, Index k) const {
    auto const squared = [&](Index at) {
      auto const frequency = static_cast<double>(2 * at > side ? at - side : at);
      return frequency * frequency;
    };
    double const sum = squared(i) + squared(j) + squared(k);
    return sum == 0 ? 0 : -1 / sum;
  }
};

/// Into slabs, pencils or bricks. Bricks cut the fastest axis most, so that even two are no slabs.
inline mpi::Grid<3> split_cube(World const& world, Index side, int cut_axes) {
  std::array<int, 3> parts{1, 1, 1};
  std::fill_n(parts.begin(), cut_axes, 0);
  MPI_Dims_create(world.size(), 3, parts.data());
  if (cut_axes == 3) std::ranges::reverse(parts);
  mpi::Box<3> box{};
  for (int axis = 2, rank = world.rank(); axis >= 0; rank /= parts[axis--]) {
    box.begin[axis] = rank % parts[axis] * side / parts[axis];
    box.end[axis] = (rank % parts[axis] + 1) * side / parts[axis];
  }
  return {world, {side, side, side}, box};
}

inline Kokkos::LayoutRight layout_of(mpi::Grid<3> const& grid) {
  auto const [begin, end] = grid.box();
  return Kokkos::LayoutRight(end[0] - begin[0], end[1] - begin[1], end[2] - begin[2]);
}

}  // namespace bench
