#pragma once

// Real fields in a box, a Poisson solve's factor, and a check of one mode of a result.

#include <array>
#include <cmath>
#include <limits>
#include <string>

#include "../data.hpp"

namespace bench {

using Sides = std::array<Index, 3>;

template <class T>
using Box = Kokkos::View<T***, Kokkos::LayoutStride, Memory>;

inline Index points_of(Sides const& sides) {
  return sides[0] * sides[1] * sides[2];
}

inline Sides half_spectrum_of(Sides const& sides) {
  return {sides[0], sides[1], sides[2] / 2 + 1};
}

template <class Real>
std::string box_name(std::string const& work, Sides const& sides) {
  std::string const first = work + "/" + precision_name<Real>() + "/" + std::to_string(sides[0]);
  if (sides[0] == sides[1] && sides[0] == sides[2]) return first + "^3";
  return first + "x" + std::to_string(sides[1]) + "x" + std::to_string(sides[2]);
}

/// Row-major, on the memory at `data`.
template <class T>
Box<T> box_on(void* data, Sides const& sides) {
  return Box<T>(static_cast<T*>(data), Kokkos::LayoutStride(sides[0], sides[1] * sides[2], sides[1],
                                                            sides[2], sides[2], 1));
}

/// The same memory as a column-major View, which has the axes in the opposite order.
template <class T>
Box<T> with_axes_reversed(Box<T> const& box) {
  return Box<T>(box.data(), Kokkos::LayoutStride(box.extent(2), box.stride(2), box.extent(1),
                                                 box.stride(1), box.extent(0), box.stride(0)));
}

/// One over the Laplacian. On an axis with walls, `sides` has the period of the cosines.
template <class Real>
struct InverseLaplacian {
  int sides[3];
  Real scale = 1;

  KOKKOS_FUNCTION Real operator()(Index i, Index j, Index k) const {
    auto const squared = [&](int axis, int index) {
      int const frequency = Kokkos::min(index, sides[axis] - index);
      return frequency * frequency;
    };
    int const sum = squared(0, static_cast<int>(i)) + squared(1, static_cast<int>(j)) +
                    squared(2, static_cast<int>(k));
    return -scale / static_cast<Real>(sum == 0 ? 1 : sum);
  }
};

/// The mode (3, 5, 7), as a product of cosines. With walls they are those of type 2.
struct ProbeMode {
  static constexpr double squared = 3 * 3 + 5 * 5 + 7 * 7;

  bool has_walls[3] = {};

  KOKKOS_FUNCTION double at(int axis, Index index, Index side) const {
    double const turns =
        has_walls[axis] ? (static_cast<double>(index) + 0.5) / 2 : static_cast<double>(index);
    return Kokkos::cos(2 * Kokkos::numbers::pi * (3 + 2 * axis) * turns /
                       static_cast<double>(side));
  }

  /// The sum of the field times the mode.
  template <class Real>
  double in(Box<Real> const& field) const {
    ProbeMode const mode = *this;
    Index const ny = field.extent_int(1);
    Index const nz = field.extent_int(2);
    double total = 0;
    Kokkos::parallel_reduce(
        "probe", Range(0, field.extent_int(0) * ny),
        KOKKOS_LAMBDA(Index row, double& sum) {
          double const outer = mode.at(0, row / ny, field.extent_int(0)) * mode.at(1, row % ny, ny);
          for (Index k = 0; k < nz; ++k)
            sum += outer * mode.at(2, k, nz) * field(row / ny, row % ny, k);
        },
        total);
    return total;
  }
};

/// For sums of about `terms` numbers of size 1.
template <class Real>
bool is_near(double found, double expected, Index terms) {
  return std::abs(found - expected) <=
         100 * std::numeric_limits<Real>::epsilon() * std::sqrt(terms);
}

template <class T>
T element_of(Box<T> const& box, Index i, Index j, Index k) {
  T value;
  Kokkos::deep_copy(value, Kokkos::subview(box, i, j, k));
  return value;
}

}  // namespace bench
