#pragma once

// What the Stockham kernel's ways to a complex transform cost, in the units of a CostTable.

#include <limits>

#include "emmer/fft/gpu/cost_table.hpp"
#include "emmer/fft/gpu/stockham/lengths.hpp"
#include "emmer/fft/gpu/stockham/radices.hpp"
#include "emmer/fft/table_cache.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// The cost of the quicker of Stockham's passes and Bluestein's algorithm.
template <class Real>
class StockhamCost {
 public:
  double cost;
  bool is_bluestein;

  StockhamCost(Index length, TableCache& cache, CostTable const& table)
      : cost(of_passes(length, cache, table.stockham)),
        is_bluestein(!is_smooth(length) && of_bluestein(length, table.bluestein) < cost) {
    if (is_bluestein) cost = of_bluestein(length, table.bluestein);
  }

 private:
  /// It is infinite for a prime that no stage can take.
  static double of_passes(Index length, TableCache& cache, StockhamRates const& rates) {
    auto const& radices = cache.get<Radices>(length);
    if (radices.capacity<Real>(false, false) > 0) {
      bool const is_alone = 2 * radices.needs(false).threads > max_threads<Real>(max_radix);
      double const lone_team = is_alone ? rates.lone_team : 0;
      if (radices.prime() != 0) return rates.instruction_with_prime * radices.cost() + lone_team;
      return (sizeof(Real) == 4 ? 1 : rates.of_doubles) *
             (rates.base + rates.instruction * radices.cost() + lone_team);
    }
    auto const& columns = cache.get<PassLengths<Real>>(length).lengths;
    double cost = columns.empty() ? std::numeric_limits<double>::infinity() : 0;
    for (int const column : columns) {
      auto const& stages = cache.get<Radices>(column);
      cost += greater(length % 16 == 0 ? rates.aligned_pass : rates.ragged_pass,
                      stages.prime() != 0 ? rates.instruction_with_prime * stages.cost() : 0);
    }
    return cost;
  }

  static double of_bluestein(Index length, BluesteinRates const& rates) {
    double const padding =
        (1 << ceil_log2(lesser<Index>(length, 2048))) / static_cast<double>(length);
    if (length <= 2048) return lesser(rates.one_pass * padding, rates.one_pass_at_most);
    if (length <= 4096) return rates.lone_team;
    return length <= 1 << 19 ? rates.three_passes : rates.five_passes;
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
