#pragma once

// What all searches share: the budget, the costs seen so far, and the random numbers.

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <random>
#include <utility>
#include <vector>

#include "emmer/tune/grid.hpp"
#include "emmer/tune/options.hpp"

namespace emmer::detail::tuning {

/// The cost of a configuration that was wrong or skipped. All others are positive. It is finite,
/// since users may compile with -ffast-math.
inline constexpr double failed = 1e100;

struct Observation {
  Index configuration = 0;
  double cost = failed;
};

class SearchState {
 public:
  /// `seconds` is a clock.
  SearchState(Grid const& grid, tune::Options const& options, std::function<double(Index)> cost,
              std::function<double()> seconds)
      : grid_(&grid),
        cost_(std::move(cost)),
        seconds_(std::move(seconds)),
        start_(seconds_()),
        max_seconds_(options.seconds),
        max_trials_(options.trials > 0 ? lesser(options.trials, grid.size()) : grid.size()),
        is_tried_(grid.size()),
        random_(options.seed) {}

  Grid const& grid() const { return *grid_; }
  std::vector<Observation> const& history() const { return history_; }
  Observation const& best() const { return best_; }
  bool is_tried(Index configuration) const { return is_tried_[configuration]; }
  bool will_try_all() const { return max_trials_ == grid_->size() && max_seconds_ == 0; }

  /// From 0 to 1.
  double budget_spent() const {
    double const of_trials = static_cast<double>(history_.size()) / max_trials_;
    double const of_seconds = max_seconds_ > 0 ? (seconds_() - start_) / max_seconds_ : 0;
    return lesser(greater(of_trials, of_seconds), 1);
  }

  bool goes_on() const { return history_.empty() || budget_spent() < 1; }

  /// Each configuration is tried once at most.
  Observation try_out(Index configuration) {
    Observation const seen{configuration, cost_(configuration)};
    is_tried_[configuration] = true;
    if (history_.empty() || seen.cost < best_.cost) best_ = seen;
    history_.push_back(seen);
    return seen;
  }

  double uniform() { return std::uniform_real_distribution<double>()(random_); }
  Index below(Index count) { return std::uniform_int_distribution<Index>(0, count - 1)(random_); }

  /// One must be left.
  Index any_untried() {
    for (;;) {
      Index const configuration = below(grid_->size());
      if (!is_tried(configuration)) return configuration;
    }
  }

  /// The next of a sample that takes the variants in turn, so that one with few configurations is
  /// not overlooked beside one with many.
  Index next_sample() {
    auto const [begin, end] = grid_->configurations_of(samples_++ % grid_->variants());
    Index const configuration = begin < end ? begin + below(end - begin) : any_untried();
    return is_tried(configuration) ? any_untried() : configuration;
  }

  /// One of the closest that differ from `point` in one parameter, by `reach` places at most.
  std::optional<Index> untried_near(Point const& point, int reach) {
    for (int distance = 1; distance <= reach; ++distance) {
      auto neighbours = grid_->neighbours(point, distance);
      std::erase_if(neighbours, [&](Index neighbour) { return is_tried(neighbour); });
      if (!neighbours.empty()) return neighbours[below(std::ssize(neighbours))];
    }
    return std::nullopt;
  }

 private:
  Grid const* grid_;
  std::function<double(Index)> cost_;
  std::function<double()> seconds_;
  double start_;
  double max_seconds_;
  Index max_trials_;
  std::vector<bool> is_tried_;
  std::vector<Observation> history_;
  Observation best_;
  int samples_ = 0;
  std::mt19937_64 random_;
};

}  // namespace emmer::detail::tuning
