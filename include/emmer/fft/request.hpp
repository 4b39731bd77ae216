#pragma once

#include <array>
#include <cmath>
#include <type_traits>

#include "emmer/core/complex.hpp"
#include "emmer/fft/line_set.hpp"
#include "emmer/fft/math/line_transform.hpp"
#include "emmer/fft/options.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

/// Distinct axes, counted from 0.
struct ChosenAxes {
  std::array<bool, max_rank> has{};
  std::array<Basis, max_rank> bases{};
  int last = -1;  ///< Of those with Basis::fourier, in the order in which they were given.
};

/// A checked transform. `shape` has the signal's extents. Where the signal is real, the last of the
/// Fourier axes is halved.
template <class In, class Out>
struct Request {
  static constexpr bool is_real = !is_complex<In> || !is_complex<Out>;

  In const* in;
  Out* out;
  Shape shape;
  Extents kept;  ///< The spectrum's.
  ChosenAxes axes;
  Norm norm;
  bool inverse;

  bool is_in_place() const { return static_cast<void const*>(in) == out; }
  int halved() const { return is_real ? axes.last : -1; }

  LineTransform forward_along(int axis) const {
    return LineTransform::forward(axes.bases[axis], axis == halved(), shape[axis].extent,
                                  kept[axis]);
  }

  bool is_truncated() const {
    for (int axis = 0; axis < max_rank; ++axis) {
      if (axes.has[axis] && forward_along(axis).is_truncated()) return true;
    }
    return false;
  }

  /// Of the signal.
  Index points() const {
    Index product = 1;
    for (Dimension const& dimension : shape) product *= dimension.extent;
    return product;
  }

  /// The factor that the norm puts on this direction.
  double scale() const {
    double period = 1;
    for (int axis = 0; axis < max_rank; ++axis) {
      if (axes.has[axis])
        period *= static_cast<double>(greater<Index>(forward_along(axis).logical_length(), 1));
    }
    if (norm == Norm::ortho) return std::sqrt(1 / period);
    return norm == (inverse ? Norm::backward : Norm::forward) ? 1 / period : 1;
  }
};

/// With no Fourier axis.
template <class Scalar>
struct CosineRequest : Request<Scalar, Scalar> {};

}  // namespace emmer::detail::inline EMMER_ISA::fourier
