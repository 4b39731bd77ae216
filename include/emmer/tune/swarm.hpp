#pragma once

// Particle swarm: each particle flies through its variant's grid, drawn to the best place that it
// has seen and to the best that any has.

#include <cmath>
#include <vector>

#include "emmer/tune/search_state.hpp"

namespace emmer::detail::tuning {

class Particle {
 public:
  explicit Particle(SearchState& search) { start_anew(search); }

  void fly(SearchState& search) {
    Grid const& grid = search.grid();
    Point const own_best = grid.point(best_.configuration);
    Point swarm_best = grid.point(search.best().configuration);
    if (swarm_best.variant != here_.variant) {
      // Particles leave a losing variant, and sooner as the budget runs out.
      if (search.uniform() < search.budget_spent() / 2) {
        start_anew(search);
        return;
      }
      swarm_best = own_best;
    }

    // Clerc and Kennedy's constriction, under which a swarm converges.
    constexpr double inertia = 0.73;
    constexpr double pull = 1.5;
    for (std::size_t axis = 0; axis < velocity_.size(); ++axis) {
      int& place = here_.places[axis];
      double& velocity = velocity_[axis];
      velocity *= inertia;
      velocity += pull * search.uniform() * (own_best.places[axis] - place);
      velocity += pull * search.uniform() * (swarm_best.places[axis] - place);
      int const moved = static_cast<int>(std::floor(place + velocity + search.uniform()));
      place = clamped(moved, 0, grid.extents(here_.variant)[axis] - 1);
      if (place != moved) velocity = 0;
    }

    auto landing = grid.find(here_);
    if (!landing || search.is_tried(*landing)) landing = search.untried_near(here_, 2);
    if (!landing) {
      start_anew(search);
      return;
    }
    here_ = grid.point(*landing);
    Observation const seen = search.try_out(*landing);
    if (seen.cost <= best_.cost) best_ = seen;
  }

 private:
  void start_anew(SearchState& search) {
    best_ = search.try_out(search.next_sample());
    here_ = search.grid().point(best_.configuration);
    velocity_.assign(here_.places.size(), 0);
  }

  Point here_;
  std::vector<double> velocity_;
  Observation best_;
};

inline void particle_swarm(SearchState& search) {
  // A budget is tens or hundreds of trials, so a larger swarm would have few moves each.
  std::size_t const size = greater(8, 2 * search.grid().variants());
  std::vector<Particle> swarm;
  while (swarm.size() < size && search.goes_on()) swarm.emplace_back(search);
  for (std::size_t turn = 0; search.goes_on(); ++turn) swarm[turn % size].fly(search);
}

}  // namespace emmer::detail::tuning
