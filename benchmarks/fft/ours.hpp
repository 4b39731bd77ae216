#pragma once

// emmer's calls. Their kernels are compiled apart from the cases, in ours.cpp.

#include <emmer/core/context.hpp>

#include "../harness.hpp"
#include "shape.hpp"

namespace bench {

using Context = emmer::Context<Space>;

/// Unscaled in both directions, as the peers are. `context` must outlive the plan.
template <class Real>
Plan plan_emmer(Context& context, Shape const& shape, Real const* in, Real* out);

/// Circular convolutions, with one filter, of the signals that `shape` would transform.
Plan plan_emmer_convolution(Context& context, Shape const& shape, float const* in,
                            float const* filter, float* out);

}  // namespace bench
