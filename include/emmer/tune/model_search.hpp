#pragma once

// The model-guided search fits the costs seen so far, and tries next the configuration that it
// expects to improve most on the best. Its sample sizes bound a step's work, whatever the grid.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "emmer/tune/gaussian_process.hpp"
#include "emmer/tune/search_state.hpp"

namespace emmer::detail::tuning {

inline constexpr Index max_fitted = 128;
inline constexpr Index random_candidates = 256;
inline constexpr Index leaders_with_candidates = 4;

/// What the model is fitted to, the cheapest first: all of the history, or its best and its latest.
inline std::vector<Observation> observations_to_fit(std::vector<Observation> history) {
  auto const cheaper = [](Observation const& a, Observation const& b) { return a.cost < b.cost; };
  if (std::ssize(history) > max_fitted) {
    auto const after_best = history.begin() + max_fitted / 2;
    auto const latest = history.end() - max_fitted / 2;
    std::nth_element(history.begin(), after_best, latest, cheaper);
    history.erase(after_best, latest);
  }
  std::sort(history.begin(), history.end(), cheaper);
  return history;
}

/// Speeds, with a mean of 0 and a variance of 1; nothing if all are equal. Unlike times, they keep
/// the differences among the fast, and hide those among the very slow and the failed.
inline std::optional<std::vector<double>> standard_speeds(std::vector<Observation> const& seen) {
  if (seen.front().cost == seen.back().cost) return std::nullopt;
  auto const count = static_cast<double>(seen.size());
  std::vector<double> speeds(seen.size());
  for (std::size_t i = 0; i < seen.size(); ++i) speeds[i] = seen.front().cost / seen[i].cost;
  double const mean = std::reduce(speeds.begin(), speeds.end()) / count;
  for (double& speed : speeds) speed -= mean;
  double const deviation =
      std::sqrt(std::inner_product(speeds.begin(), speeds.end(), speeds.begin(), 0.0) / count);
  for (double& speed : speeds) speed /= deviation;
  return speeds;
}

inline GaussianProcess likeliest_model(Grid const& grid, std::vector<Observation> const& seen,
                                       std::vector<double> const& speeds) {
  std::vector<Position> positions;
  positions.reserve(seen.size());
  for (Observation const& one : seen) positions.push_back(position_of(grid, one.configuration));
  GaussianProcess best(positions, speeds, 0.3);
  for (double const length : {0.6, 1.2}) {
    GaussianProcess other(positions, speeds, length);
    if (other.log_likelihood() > best.log_likelihood()) best = std::move(other);
  }
  return best;
}

inline double expected_improvement(GaussianProcess::Prediction const& speed, double best_speed) {
  double const gain = speed.mean - best_speed;
  double const z = gain / greater(speed.deviation, 1e-9);
  double const chance = std::erfc(-z / std::numbers::sqrt2) / 2;
  double const density = std::exp(-z * z / 2) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
  return gain * chance + speed.deviation * density;
}

/// The leaders' neighbours and a random sample, untried.
inline std::vector<Index> candidates_for(SearchState& search,
                                         std::vector<Observation> const& seen) {
  Grid const& grid = search.grid();
  std::vector<Index> candidates{search.any_untried()};
  for (Index i = 0; i < lesser(std::ssize(seen), leaders_with_candidates); ++i) {
    for (int const distance : {1, 2}) {
      auto const neighbours = grid.neighbours(grid.point(seen[i].configuration), distance);
      candidates.insert(candidates.end(), neighbours.begin(), neighbours.end());
    }
  }
  for (Index i = 0; i < lesser(grid.size(), random_candidates); ++i)
    candidates.push_back(grid.size() > random_candidates ? search.below(grid.size()) : i);
  std::erase_if(candidates, [&](Index candidate) { return search.is_tried(candidate); });
  return candidates;
}

inline Index most_promising(SearchState& search) {
  auto const seen = observations_to_fit(search.history());
  auto const speeds = standard_speeds(seen);
  if (!speeds) return search.next_sample();
  GaussianProcess const model = likeliest_model(search.grid(), seen, *speeds);
  std::pair<double, Index> best{-failed, 0};
  for (Index const candidate : candidates_for(search, seen)) {
    auto const prediction = model.predict(position_of(search.grid(), candidate));
    best = std::max(best, {expected_improvement(prediction, speeds->front()), candidate});
  }
  return best.second;
}

inline void follow_model(SearchState& search) {
  int const samples = greater(8, 2 * search.grid().variants());
  for (int i = 0; i < samples && search.goes_on(); ++i) search.try_out(search.next_sample());
  while (search.goes_on()) search.try_out(most_promising(search));
}

}  // namespace emmer::detail::tuning
