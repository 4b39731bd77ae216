#pragma once

#include "emmer/core/context.hpp"
#include "emmer/fft/batch.hpp"
#include "emmer/fft/gpu/power_of_two.hpp"

namespace emmer::detail::fourier::gpu {

template <class Space, class Real>
void real_to_complex(Context<Space>& context, RealToComplex<Real> const& batch);

template <class Space, class Real>
void complex_to_real(Context<Space>& context, ComplexToReal<Real> const& batch);

template <class Space, class Real>
void transform(Context<Space>& context, Batch<Real> const& batch, bool inverse) {
  transform_gpu(context, batch, inverse);
}

}  // namespace emmer::detail::fourier::gpu
