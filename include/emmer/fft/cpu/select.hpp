#pragma once

// Which kernel suits a workload whose length has no large prime factor.

#include "emmer/core/context.hpp"
#include "emmer/fft/cpu/four_step.hpp"
#include "emmer/fft/cpu/lanes.hpp"
#include "emmer/fft/cpu/registers.hpp"
#include "emmer/fft/cpu/split.hpp"
#include "emmer/fft/table_cache.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::cpu {

/// Splitting takes at least half as many rows as lanes, which 32-byte vectors may still allow.
template <class Real>
constexpr int lanes_to_split(Index length) {
  constexpr int native = simd::native_lanes<Real>;
  return 2 * length >= native * native ? native : lesser<int>(native, 32 / sizeof(Real));
}

template <class Real>
constexpr bool splits_in_registers(Index length) {
  int const lanes = lanes_to_split<Real>(length);
  return is_power_of_two(length) && length > 8 && lanes > 1 && 2 * length >= lanes * lanes &&
         length <= 16 * lanes;
}

/// Whether one transform a lane is quicker than one transform at a time.
template <class Real>
bool prefers_lanes(Workload const& work) {
  constexpr int lanes = simd::native_lanes<Real>;
  Index const length = work.length;
  if (length >= Workload::least_cooperative_length) return false;
  if (work.contiguous && splits_in_registers<Real>(length)) return false;

  if (length < 16 || largest_factor(length) == length) return true;

  // Each speed is the share of the lanes that are filled, less what the layout and the cache cost.
  Index const share = work.share();
  double lane_speed = static_cast<double>(share) / static_cast<double>(round_up(share, lanes));
  if (SplitKernel<Real>::takes(work)) return length <= 128 && lane_speed >= 0.75;
  if (length * sizeof(Row<Real>) > (32 << 10)) lane_speed *= 0.75;
  if (length * sizeof(Row<Real>) > (256 << 10)) lane_speed *= 0.75;
  double const line_speed = matrix_for(length, lanes).lanes_filled(lanes);
  return lane_speed >= line_speed * (work.interleaved ? 0.4 : 1);
}

/// Short powers of two have a kernel each, which stays in registers. Others get null.
template <class Real, int Length = 16, class Space>
Kernel<Real> const* register_kernel(Context<Space>& context, Index length) {
  if constexpr (splits_in_registers<Real>(Length)) {
    constexpr int lanes = lanes_to_split<Real>(Length);
    using Unrolled = RegisterKernel<simd::Vector<Real, lanes>, Length / lanes>;
    if (length == Length) return &cached<Unrolled>(context, length);
  }
  if constexpr (Length < 16 * simd::native_lanes<Real>)
    return register_kernel<Real, 2 * Length>(context, length);
  return nullptr;
}

template <class Real, class Space>
[[gnu::cold]] Kernel<Real> const& kernel_for(Context<Space>& context, Workload const& work) {
  if (work.contiguous && splits_in_registers<Real>(work.length)) {
    return *register_kernel<Real>(context, work.length);
  }
  if (prefers_lanes<Real>(work)) return cached<LaneKernel<Real>>(context, work.length);
  if (SplitKernel<Real>::takes(work)) return cached<SplitKernel<Real>>(context, work.length);
  return cached<FourStepKernel<Real>>(context, work.length);
}

/// A quick length to pad to: a short power of two, or one times 3, 5 or 9.
inline Index padded_length(Index least) {
  Index const power = Index{1} << ceil_log2(least);
  if (power <= 256) return power;
  for (Index const sixteenths : {9, 10, 12}) {
    if (power / 16 * sixteenths >= least) return power / 16 * sixteenths;
  }
  return power;
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::cpu
