#pragma once

#include "emmer/tune/annealing.hpp"
#include "emmer/tune/model_search.hpp"
#include "emmer/tune/options.hpp"
#include "emmer/tune/search_state.hpp"
#include "emmer/tune/swarm.hpp"

namespace emmer::detail::tuning {

/// Tries configurations until the budget is spent.
inline void explore(tune::Search strategy, SearchState& search) {
  // Where all will be tried, their order does not matter.
  switch (search.will_try_all() ? tune::Search::exhaustive : strategy) {
    case tune::Search::exhaustive:
      for (Index next = 0; search.goes_on(); ++next) search.try_out(next);
      return;
    case tune::Search::random:
      while (search.goes_on()) search.try_out(search.any_untried());
      return;
    case tune::Search::annealing:
      anneal(search);
      return;
    case tune::Search::swarm:
      particle_swarm(search);
      return;
    case tune::Search::model:
      follow_model(search);
      return;
  }
}

}  // namespace emmer::detail::tuning
