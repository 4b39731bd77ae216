#pragma once

// What the Stockham kernel's ways to a complex transform cost, in the units of
// mixed_radix_cost.hpp.

#include <limits>

#include "emmer/core/context.hpp"
#include "emmer/fft/gpu/stockham/tables.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// The microseconds for each of the units of Radices::cost, where there is a prime stage.
inline constexpr double prime_pass_rate = 0.42;

/// In one pass or several. It is infinite for a prime that no stage can take.
template <class Real, class Space>
double stockham_cost(Context<Space>& context, Index length) {
  Radices const& radices = plan_for<RadixPlan>(context, length);
  if (radices.capacity<Real>(false, false) > 0) {
    double const lone_team =
        2 * radices.needs(false).threads > max_threads<Real>(max_radix) ? 37 : 0;
    if (radices.prime() != 0) return prime_pass_rate * radices.cost() + lone_team;
    return (sizeof(Real) == 4 ? 1 : 0.86) * (15 + 0.35 * radices.cost() + lone_team);
  }
  auto const& columns = plan_for<ColumnPlan<Real>>(context, length).lengths;
  double cost = columns.empty() ? std::numeric_limits<double>::infinity() : 0;
  for (int const column : columns) {
    double const least = length % 16 == 0 ? 57 : 68;  // Rows may be whole lines.
    Radices const& stages = plan_for<RadixPlan>(context, column);
    cost += greater(least, stages.prime() != 0 ? prime_pass_rate * stages.interleaved_cost() : 0);
  }
  return cost;
}

/// Its convolution takes one pass with several teams resident, and is quickest just below a power
/// of two. Longer ones take a pass with a single team, three passes, or five.
inline double bluestein_cost(Index length) {
  if (length <= 2048)
    return lesser(124.0 * (1 << ceil_log2(length)) / static_cast<double>(length), 160);
  if (length <= 4096) return 250;
  return length <= 1 << 19 ? 320 : 550;
}

/// The quicker of the two, which a warm call asks for more than once.
template <class Real>
struct GeneralChoice {
  double cost;
  bool is_bluestein;

  template <class Space>
  GeneralChoice(Context<Space>& context, Index length)
      : cost(stockham_cost<Real>(context, length)),
        is_bluestein(!is_smooth(length) && bluestein_cost(length) < cost) {
    if (is_bluestein) cost = bluestein_cost(length);
  }
  static Index bytes() { return 0; }
};

template <class Real, class Space>
bool needs_bluestein(Context<Space>& context, Index length) {
  return plan_for<GeneralChoice<Real>>(context, length).is_bluestein;
}

template <class Real, class Space>
double general_cost(Context<Space>& context, Index length) {
  return plan_for<GeneralChoice<Real>>(context, length).cost;
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
