#pragma once

// Simulated annealing: a walk from neighbour to neighbour, which accepts a slower one less and
// less often as the budget is spent.

#include <cmath>
#include <optional>

#include "emmer/tune/search_state.hpp"

namespace emmer::detail::tuning {

/// Temperatures are in the logarithm of the cost: at first, a step to 30% slower is taken about
/// one time in three, and at last hardly one to 3% slower.
inline double temperature_at(double budget_spent) {
  return 0.3 * std::pow(0.01 / 0.3, budget_spent);
}

inline void anneal(SearchState& search) {
  Grid const& grid = search.grid();
  // No step leads from one variant to another, so the walk starts from the best of a sample.
  for (int i = 0; i < 3 * grid.variants() && search.goes_on(); ++i)
    search.try_out(search.next_sample());

  constexpr int reach = 2;
  Observation here = search.best();
  while (search.goes_on()) {
    auto step = here.cost < failed ? search.untried_near(grid.point(here.configuration), reach)
                                   : std::nullopt;
    if (!step) {
      here = search.try_out(search.next_sample());
      continue;
    }
    Observation const there = search.try_out(*step);
    double const slowdown = std::log(there.cost / here.cost);
    if (search.uniform() < std::exp(-slowdown / temperature_at(search.budget_spent())))
      here = there;
  }
}

}  // namespace emmer::detail::tuning
