#pragma once

// The configurations that the constraints allow, as the searches see them: numbered from 0, each
// at a point of its variant's grid, which has an axis for each parameter.

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "emmer/core/errors.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/tune/variant.hpp"

namespace emmer::detail::tuning {

/// Before constraints, and for all variants together. Each is listed, which takes 8 bytes.
inline constexpr Index max_combinations = 10'000'000;

struct Point {
  int variant = 0;
  std::vector<int> places;  ///< In each parameter's list of values.
};

inline std::vector<std::int64_t> arguments_at(Variant const& variant,
                                              std::vector<int> const& places) {
  std::vector<std::int64_t> arguments(places.size());
  for (std::size_t axis = 0; axis < places.size(); ++axis)
    arguments[axis] = variant.parameters[axis].list[places[axis]];
  return arguments;
}

class Grid {
 public:
  explicit Grid(std::vector<Variant> const& variants) {
    for (Variant const& variant : variants) add_axes(variant);
    for (Index cell = 0; cell < first_cells_.back(); ++cell) {
      auto const [variant, places] = point_of_cell(cell);
      if (variants[variant].allows(arguments_at(variants[variant], places))) cells_.push_back(cell);
    }
  }

  Index size() const { return std::ssize(cells_); }
  int variants() const { return static_cast<int>(extents_.size()); }
  std::vector<int> const& extents(int variant) const { return extents_[variant]; }

  Range configurations_of(int variant) const {
    return {first_from(first_cells_[variant]), first_from(first_cells_[variant + 1])};
  }

  Point point(Index configuration) const { return point_of_cell(cells_[configuration]); }

  /// Nothing where the point is off the grid, or a constraint excludes it.
  std::optional<Index> find(Point const& point) const {
    Index cell = 0;
    for (std::size_t axis = 0; axis < point.places.size(); ++axis) {
      int const extent = extents_[point.variant][axis];
      if (point.places[axis] < 0 || point.places[axis] >= extent) return std::nullopt;
      cell = cell * extent + point.places[axis];
    }
    cell += first_cells_[point.variant];
    Index const configuration = first_from(cell);
    if (configuration == size() || cells_[configuration] != cell) return std::nullopt;
    return configuration;
  }

  /// Those that differ in one parameter, by `distance` places.
  std::vector<Index> neighbours(Point point, int distance) const {
    std::vector<Index> found;
    for (int& place : point.places) {
      for (int const step : {-distance, distance}) {
        place += step;
        if (auto const neighbour = find(point)) found.push_back(*neighbour);
        place -= step;
      }
    }
    return found;
  }

 private:
  void add_axes(Variant const& variant) {
    Index const first = first_cells_.back();
    Index cells = 1;
    extents_.emplace_back();
    for (auto const& parameter : variant.parameters) {
      cells *= std::ssize(parameter.list);
      require(first + cells <= max_combinations, "tune::Tuner::run", "with ", variant.name,
              ", the parameters have more than ", max_combinations, " combinations");
      extents_.back().push_back(static_cast<int>(parameter.list.size()));
    }
    first_cells_.push_back(first + cells);
  }

  Index first_from(Index cell) const {
    return std::lower_bound(cells_.begin(), cells_.end(), cell) - cells_.begin();
  }

  Point point_of_cell(Index cell) const {
    auto const next = std::upper_bound(first_cells_.begin(), first_cells_.end(), cell);
    int const variant = static_cast<int>(next - first_cells_.begin()) - 1;
    Point point{variant, extents_[variant]};
    cell -= first_cells_[variant];
    for (auto axis = std::ssize(point.places) - 1; axis >= 0; --axis) {
      int const extent = extents_[variant][axis];
      point.places[axis] = static_cast<int>(cell % extent);
      cell /= extent;
    }
    return point;
  }

  std::vector<std::vector<int>> extents_;
  std::vector<Index> first_cells_{0};
  std::vector<Index> cells_;
};

}  // namespace emmer::detail::tuning
