#pragma once

#include "emmer/core/context.hpp"
#include "emmer/fft/batch.hpp"

namespace emmer::detail::fourier::cpu {

template <class Space, class Scalar>
void convolve(Context<Space>& context, Convolutions<Scalar> const& convolutions);

}  // namespace emmer::detail::fourier::cpu
