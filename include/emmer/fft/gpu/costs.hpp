#pragma once

// What the general kernel's ways to a complex transform cost, in the units of wide_cost.hpp.

#include <limits>

#include "emmer/core/context.hpp"
#include "emmer/fft/gpu/plans.hpp"

namespace emmer::detail::fourier::gpu {

inline double cost_of_pass(Radices const& radices) {
  return radices.prime() != 0 ? 0.42 * radices.cost() : 18 + 0.33 * radices.cost();
}

/// In one pass or several. It is infinite for a prime that no stage can take.
template <class Real, class Space>
double stockham_cost(Context<Space>& context, Index length) {
  Radices const& radices = plan_for<RadixPlan>(context, length);
  if (radices.capacity<Real>(false, false) > 0) {
    bool const one_team = 2 * radices.needs(false).threads > max_threads<Real>(max_radix);
    return cost_of_pass(radices) + (one_team ? 30 : 0);
  }
  auto const& columns = plan_for<ColumnPlan<Real>>(context, length).lengths;
  double cost = columns.empty() ? std::numeric_limits<double>::infinity() : 0;
  for (int const column : columns) {
    double const least = length % 16 == 0 ? 57 : 68;  // Rows may be whole lines.
    cost += is_smooth(column) ? least
                              : greater(least, cost_of_pass(plan_for<RadixPlan>(context, column)));
  }
  return cost;
}

/// Its convolution takes one pass with several teams resident, one with a single team, three, or
/// five.
inline double bluestein_cost(Index length) {
  if (length <= 4096) return length <= 2048 ? 155 : 250;
  return length <= 1 << 19 ? 320 : 550;
}

template <class Real, class Space>
bool needs_bluestein(Context<Space>& context, Index length) {
  return !is_smooth(length) && bluestein_cost(length) < stockham_cost<Real>(context, length);
}

template <class Real, class Space>
double general_cost(Context<Space>& context, Index length) {
  return needs_bluestein<Real>(context, length) ? bluestein_cost(length)
                                                : stockham_cost<Real>(context, length);
}

}  // namespace emmer::detail::fourier::gpu
