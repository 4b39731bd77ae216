#pragma once

// Chooses among the kernels for contiguous data, and the general one. Costs are those of
// mixed_radix_cost.hpp.

#include <cstdint>
#include <optional>

#include "emmer/backend/memory.hpp"
#include "emmer/core/context.hpp"
#include "emmer/fft/gpu/direct.hpp"
#include "emmer/fft/gpu/mixed_radix/launch.hpp"
#include "emmer/fft/gpu/odd_power.hpp"
#include "emmer/fft/gpu/power_of_two/complex.hpp"
#include "emmer/fft/gpu/power_of_two/real.hpp"
#include "emmer/fft/gpu/stockham/cost.hpp"
#include "emmer/fft/grid_shape.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// Of the direct kernel where it suits, or else of the general one.
template <class Space, class Real, class In, class Out>
double cost_without_mixed_radix(Context<Space>& context, Batch<Real, In, Out> const& batch) {
  constexpr bool is_real = !std::is_same_v<In, Out>;
  Index const length = batch.along.extent;
  if (suits_direct_kernel(batch)) return (is_real ? 1.3 : 0.75) * static_cast<double>(length) + 44;
  if (!is_real) return general_cost<Real>(context, length);
  if (length % 2 != 0) return 1.8 * general_cost<Real>(context, length);
  return (is_complex<Out> ? 1.28 : 1.47) * general_cost<Real>(context, length / 2);
}

template <class In, class Out>
bool are_aligned(In const* in, Out const* out) {
  return backend::is_aligned(in, sizeof(In)) && backend::is_aligned(out, sizeof(Out));
}

/// Runs the batch if it is contiguous and a kernel for that is the quickest, and tells whether so.
template <class Space, class Real, class In, class Out>
bool run_selected_kernel(Context<Space>& context, Batch<Real, In, Out> const& batch, bool inverse) {
  auto const [length, in_stride, out_stride, unused] = batch.along;
  if (in_stride != 1 || out_stride != 1 || length > max_mixed_radix_points ||
      !are_aligned(batch.in, batch.out))
    return false;
  if constexpr (std::is_same_v<In, Out>) {
    if (suits_power_of_two_kernel(context.space(), batch)) {
      launch_power_of_two(context, batch, inverse);
      return true;
    }
    if (suits_odd_power_kernel(length)) {
      launch_odd_power(context, batch, inverse);
      return true;
    }
  } else if (suits_real_power_of_two_kernel(context.space(), batch)) {
    launch_real_power_of_two(context, batch);
    return true;
  }
  GridShape const line{.extents = {static_cast<std::int16_t>(length), 1, 1}};
  if (length > max_radix &&
      mixed_radix_cost<Real, In, Out>(context, line) < cost_without_mixed_radix(context, batch)) {
    launch_mixed_radix(context, line, batch, inverse);
  } else if (suits_direct_kernel(batch)) {
    launch_direct(context, batch, inverse);
  } else {
    return false;
  }
  return true;
}

/// The grids that the mixed-radix kernel transforms in less time than two passes take.
template <class Space, class Real>
std::optional<Grids> find_grids(Context<Space>& context,
                                Request<Complex<Real>, Complex<Real>> const& request) {
  constexpr double two_passes = 100;
  if (!are_aligned(request.in, request.out)) return std::nullopt;
  return grow_grids(
      request, [&](GridShape shape, int place, Index extent, bool chosen, Index /*count*/) {
        if (!chosen || extent * shape.points() > max_mixed_radix_points) return false;
        shape.extents[place] = static_cast<std::int16_t>(extent);
        shape.complex_axes |= static_cast<std::int8_t>(1 << place);
        return place == 0 ||
               mixed_radix_cost<Real, Complex<Real>, Complex<Real>>(context, shape) < two_passes;
      });
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
