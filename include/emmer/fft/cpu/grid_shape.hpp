#pragma once

// Which grids a CPU transforms whole, one a lane. Axis by axis their narrow rows would leave lanes
// empty.

#include <optional>

#include "emmer/fft/cpu/row_plan.hpp"
#include "emmer/fft/grid_shape.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::cpu {

/// A bundle of such grids takes 512 KiB with 64-byte vectors, and so stays in the L2 cache.
inline constexpr Index max_grid_points = 4096;

template <class In, class Out>
std::optional<Grids> find_grids(Request<In, Out> const& request, int threads) {
  constexpr int lanes = simd::native_lanes<RealOf<Out>>;
  return grow_grids(
      request, [&](GridShape const& shape, int place, Index extent, bool chosen, Index count) {
        Index const points = extent * shape.points();
        if (points > max_grid_points) return false;
        // The smallest gain more from a single launch than they lose by empty lanes.
        if (points > 128 && 2 * count < Index{lanes} * threads) return false;
        // A long row fills the lanes by itself.
        if (!chosen) return extent < greater(lanes, 8);
        return largest_factor(extent) <= max_looped_prime && (place > 0 || extent <= 256);
      });
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::cpu
