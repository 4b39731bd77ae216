#pragma once

#include <cstdint>
#include <optional>
#include <type_traits>

#include "emmer/fft/batch.hpp"
#include "emmer/fft/grid_shape.hpp"
#include "emmer/fft/math/line_transform.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

/// A *plain* step: whole Fourier transforms of a Batch. Every kernel family takes those.
template <class In, class Out = In>
struct TransformStep {
  Batch<RealOf<Out>, In, Out> batch;
  bool inverse;
  std::optional<GridShape> grid = {};  ///< If so, each line of the batch is such a grid.
};

/// The real plain steps that a function can have. No others' kernels are compiled for it.
struct RealSteps {
  bool forward = false;
  bool inverse = false;
};

template <class In, class Out, bool Multiplies>
inline constexpr RealSteps real_steps_of{Multiplies || (!is_complex<In> && is_complex<Out>),
                                         Multiplies || (is_complex<In> && !is_complex<Out>)};

/// What a step does with the factor of a spectral_multiply.
enum class Multiplication : std::uint8_t {
  none,
  fused,  ///< Between its transform and the inverse of that.
  alone   ///< In place, with no transform.
};

/// One read and one write of the data, unless its lines are too long for that.
template <class Real>
struct AxisStep {
  Real const* in;
  Real* out;
  int in_reals;  ///< Of an element, as is `out_reals`.
  int out_reals;
  Shape shape;  ///< On `axis` it has the signal's extent.
  int axis;
  LineTransform transform;
  Multiplication multiplication = Multiplication::none;
  double scale = 1;
  bool is_orthogonal = false;
  std::optional<GridShape> grid = {};

  Dimension const& along() const { return shape[axis]; }
  LineSet lines() const { return {shape, axis}; }
  bool is_fused() const { return multiplication == Multiplication::fused; }

  /// The transform whose outputs are stored.
  LineTransform last_transform() const { return is_fused() ? transform.inverted() : transform; }

  /// A cosine or sine transform takes a complex line as two real ones.
  int parts() const { return transform.is_fourier() ? 1 : in_reals; }

  double scale_with_gain() const {
    return scale * transform.gain() * (is_fused() ? last_transform().gain() : 1);
  }

  /// Of the larger side.
  Index bytes() const {
    Index reals = greater(transform.inputs() * in_reals, last_transform().outputs() * out_reals);
    for (int other = 0; other < max_rank; ++other) reals *= other == axis ? 1 : shape[other].extent;
    return reals * Index{sizeof(Real)};
  }

  bool is_plain() const {
    return multiplication == Multiplication::none && transform.is_fourier() &&
           !transform.is_truncated() && transform.length > (transform.is_real ? 0 : 1) &&
           lines().rank <= batch_axes;
  }

  /// Calls visit(TransformStep) for a plain step.
  template <RealSteps Reals, class Visit>
  auto visit_plain(Visit const& visit) const {
    if constexpr (Reals.forward) {
      if (in_reals == 1) return visit(as_plain<Real, Complex<Real>>());
    }
    if constexpr (Reals.inverse) {
      if (out_reals == 1) return visit(as_plain<Complex<Real>, Real>());
    }
    return visit(as_plain<Complex<Real>, Complex<Real>>());
  }

  template <class In, class Out>
  TransformStep<In, Out> as_plain() const {
    return {batch_of(along(), lines(), reinterpret_cast<In const*>(in), reinterpret_cast<Out*>(out),
                     static_cast<Real>(scale)),
            transform.is_inverse, grid};
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier
