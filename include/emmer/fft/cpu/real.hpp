#pragma once

#include "emmer/core/context.hpp"
#include "emmer/fft/batch.hpp"

namespace emmer::detail::fourier::cpu {

template <class Space, class Real>
void real_to_complex(Context<Space>& context, RealToComplex<Real> const& batch);

template <class Space, class Real>
void complex_to_real(Context<Space>& context, ComplexToReal<Real> const& batch);

}  // namespace emmer::detail::fourier::cpu
