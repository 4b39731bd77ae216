#pragma once

// All that a spectral_multiply does with its factor. The rest does not know the factor's type, and
// so is compiled once.

#include <Kokkos_Core.hpp>

#include "emmer/core/complex.hpp"
#include "emmer/fft/axis_step.hpp"
#include "emmer/fft/request.hpp"
#include "emmer/primitives/launch_list.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

namespace gpu {
template <class Real>
class PipelineLaunch;
}

/// Neighbouring lines of a spectrum.
struct FactorBlock {
  Extents first;  ///< The indices of its first element.
  int along;
  Index length;
  int across;
  Index lines;
};

/// What a CPU's kernel needs.
template <class Real>
class HostFactor {
 public:
  virtual ~HostFactor() = default;

  virtual bool is_complex() const = 0;

  /// Sets element k pitch + l of `values`, which are real or complex, for element k of line l.
  virtual void evaluate(FactorBlock const& block, Real* values, Index pitch) const = 0;
};

template <class Space, class Real>
class Multiplier : public HostFactor<Real> {
 public:
  /// On a GPU.
  virtual void add_pipeline(LaunchList<Space>& launches,
                            gpu::PipelineLaunch<Real> const& pipeline) const = 0;

  /// Enqueues a step of Multiplication::alone.
  virtual void multiply(Space const& space, AxisStep<Real> const& step) const = 0;
};

template <class Space, class Scalar>
struct MultiplyRequest : Request<Scalar, Scalar> {
  Multiplier<Space, RealOf<Scalar>> const* multiplier;
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier
