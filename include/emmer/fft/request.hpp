#pragma once

#include <array>
#include <cmath>
#include <type_traits>

#include "emmer/fft/batch.hpp"
#include "emmer/fft/options.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

/// Distinct axes, counted from 0.
struct ChosenAxes {
  std::array<bool, max_rank> has{};
  int last = 0;  ///< In the order in which they were given.
};

/// A checked transform. Where one side is real, `shape` has that side's extents, and the last of
/// the axes is halved.
template <class In, class Out>
struct Request {
  static constexpr bool is_real = !std::is_same_v<In, Out>;

  In const* in;
  Out* out;
  Shape shape;
  ChosenAxes axes;
  Norm norm;
  bool inverse;

  /// The factor that the norm puts on this direction.
  RealOf<Out> scale() const {
    double points = 1;
    for (int axis = 0; axis < max_rank; ++axis) {
      if (axes.has[axis]) points *= static_cast<double>(shape[axis].extent);
    }
    if (norm == Norm::ortho) return static_cast<RealOf<Out>>(std::sqrt(1 / points));
    bool const divides = norm == (inverse ? Norm::backward : Norm::forward);
    return static_cast<RealOf<Out>>(divides ? 1 / points : 1);
  }

  /// With the extents of the complex side.
  Shape spectrum_shape() const {
    Shape spectrum = shape;
    if (is_real) spectrum[axes.last].extent = shape[axes.last].extent / 2 + 1;
    return spectrum;
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier
