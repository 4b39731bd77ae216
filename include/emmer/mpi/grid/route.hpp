#pragma once

// An axis is transformed where every rank has it whole. A *route* is the decompositions that the
// data passes through. Of those that spread each stage evenly, this finds the one whose busiest
// ranks send the fewest bytes. It is host code that does not communicate, and gives every rank the
// same answer.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <memory>
#include <numeric>
#include <set>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "emmer/mpi/grid/box.hpp"

namespace emmer::detail::cluster {

/// What a transform does to the shape of a field.
struct Reshaping {
  AxisSet axes = 0;
  AxisSet fourier_axes = 0;
  AxisSet halved = 0;  ///< The axis, if any, at which real data becomes complex, or complex real.
  bool is_inverse = false;
  Point from_extents{};
  Point to_extents{};
  Index from_bytes = 0;  ///< Of an element.
  Index to_bytes = 0;

  Point extents_after(AxisSet done) const {
    Point extents = from_extents;
    for (int axis = 0; axis < box_rank; ++axis) {
      if (has_axis(done, axis)) extents[axis] = to_extents[axis];
    }
    return extents;
  }

  Index bytes_after(AxisSet done) const { return (done & halved) != 0 ? to_bytes : from_bytes; }

  /// Of some whole axes. The other Fourier axes need complex data.
  AxisSet ready(AxisSet done, AxisSet whole) const {
    AxisSet const left = axes & ~done;
    if ((left & halved) == 0) return left & whole;
    if (is_inverse) return left & whole & ((left & fourier_axes & ~whole) == 0 ? ~0U : ~halved);
    return left & whole & ((whole & halved) != 0 ? ~0U : ~fourier_axes);
  }
};

struct Stage {
  std::shared_ptr<Decomposition const> before;
  AxisSet axes;
};

/// The ranks in the order of their blocks' middles, along `first` and then `second`.
inline void sort_by_middles(std::span<int> ranks, Decomposition const& like, int first,
                            int second) {
  std::ranges::sort(ranks, {}, [&](int rank) {
    Block const& block = like.blocks[rank];
    return std::tuple(block.begin[first] + block.end[first],
                      block.begin[second] + block.end[second], rank);
  });
}

/// Cuts axis `first` among groups of ranks, and each group's part along `second`. A rank gets the
/// block that lies most like its own in `like`. Where the groups differ in size, so do their parts.
inline Decomposition even_split(Point const& extents, Decomposition const& like,
                                std::vector<int> ranks, int first, int second, Index groups) {
  Index const size = std::ssize(ranks);
  Decomposition split{extents, std::vector<Block>(size)};
  auto const cut_before = [&](Index rank) {
    return extents[first] / size * rank + (extents[first] % size * rank + size / 2) / size;
  };
  for (Index group = 0; group < groups; ++group) {
    Range const members = even_share(size, groups, group);
    std::span const own(ranks.begin() + members.begin, ranks.begin() + members.end);
    sort_by_middles(own, like, second, first);
    Block const part =
        Block{{}, extents}.with(first, {cut_before(members.begin), cut_before(members.end)});
    for (Index i = 0; i < std::ssize(own); ++i)
      split.blocks[own[i]] = part.part(second, std::ssize(own), i);
  }
  return split;
}

/// Slabs and pencils, with those that leave the fastest axis whole first.
inline void add_even_splits(Point const& extents, Decomposition const& like, AxisSet wanted_whole,
                            std::vector<Decomposition>& splits) {
  Index const size = std::ssize(like.blocks);
  std::vector<int> ranks(size);
  std::iota(ranks.begin(), ranks.end(), 0);
  for (auto const& [first, second] : {std::pair(0, 1), {1, 0}, {0, 2}, {2, 0}, {1, 2}, {2, 1}}) {
    if (!has_axis(wanted_whole, box_rank - first - second)) continue;
    // The last two are for a prime number of ranks.
    std::set<Index, std::greater<>> group_counts{lesser(extents[first], size),
                                                 std::llround(std::sqrt(size))};
    for (Index groups = 2; groups <= size; ++groups) {
      if (size % groups == 0) group_counts.insert(groups);
    }
    sort_by_middles(ranks, like, first, second);
    for (Index const groups : group_counts)
      splits.push_back(even_split(extents, like, ranks, first, second, groups));
  }
}

class RouteSearch {
 public:
  /// Without an end, the route stops wherever its last stage is. The field must have points.
  static std::vector<Stage> find(Reshaping const& reshaping, Decomposition const& start,
                                 Decomposition const* end) {
    RouteSearch search(reshaping, end);
    search.routes_[0].push_back({{}, std::make_shared<Decomposition const>(start)});
    for (AxisSet done = 0; done < reshaping.axes; ++done) {
      for (Route const& route : search.routes_[done]) search.extend(route, done);
    }
    return search.routes_[reshaping.axes].front().stages;
  }

 private:
  /// The cheapest beginnings need not have the cheapest ends, so a few are kept.
  static constexpr std::size_t kept_routes = 6;
  /// So much more than the best spread, on the busiest rank, still counts as even.
  static constexpr double tolerated_load = 1.35;
  /// On many ranks, an exchange with all of them loses to two within rows. So there each
  /// peer counts as the bytes that would travel while its messages start.
  static constexpr std::size_t few_ranks = 256;
  static constexpr Index peer_bytes = 64 << 10;

  struct Route {
    std::vector<Stage> stages;
    std::shared_ptr<Decomposition const> last;  ///< After its transform.
    Index bytes = 0;
    int exchanges = 0;

    auto cost() const { return std::pair(bytes, exchanges); }

    void add_exchange(Decomposition const& to, Index element_bytes) {
      Index const sent = last->most_sent_to(to);
      bytes += sent * element_bytes;
      if (sent > 0 && to.blocks.size() > few_ranks) bytes += last->peers_in(to) * peer_bytes;
      exchanges += sent > 0 ? 1 : 0;
    }
  };

  RouteSearch(Reshaping const& reshaping, Decomposition const* end)
      : reshaping_(reshaping), end_(end) {}

  std::vector<Decomposition> choices_after(Route const& route, AxisSet done) const {
    Point const extents = route.last->extents;
    std::vector<Decomposition> choices{*route.last};
    if (end_ != nullptr) {
      AxisSet changing = 0;
      for (int axis = 0; axis < box_rank; ++axis)
        changing |= extents[axis] != end_->extents[axis] ? 1U << axis : 0;
      if ((changing & ~end_->whole_axes()) == 0) choices.push_back(end_->resized(extents));
      add_even_splits(extents, *end_, reshaping_.axes & ~done, choices);
    }
    add_even_splits(extents, *route.last, reshaping_.axes & ~done, choices);
    std::erase_if(choices, [&](Decomposition const& choice) {
      return reshaping_.ready(done, choice.whole_axes()) == 0;
    });
    return choices;
  }

  void extend(Route const& route, AxisSet done) {
    std::vector<Decomposition> choices = choices_after(route, done);
    Index least_load = std::numeric_limits<Index>::max();
    for (Decomposition const& choice : choices)
      least_load = lesser(least_load, choice.most_points());
    for (Decomposition& choice : choices) {
      if (static_cast<double>(choice.most_points()) >
          tolerated_load * static_cast<double>(least_load))
        continue;
      AxisSet const axes = reshaping_.ready(done, choice.whole_axes());
      Route longer = route;
      longer.add_exchange(choice, reshaping_.bytes_after(done));
      longer.last = std::make_shared<Decomposition const>(
          choice.resized(reshaping_.extents_after(done | axes)));
      longer.stages.push_back({std::make_shared<Decomposition const>(std::move(choice)), axes});
      if (end_ != nullptr && (done | axes) == reshaping_.axes)
        longer.add_exchange(*end_, reshaping_.to_bytes);
      keep(routes_[done | axes], std::move(longer));
    }
  }

  /// In order of cost, the earlier first, and only the cheapest way to each decomposition.
  static void keep(std::vector<Route>& routes, Route route) {
    auto const same = std::ranges::find_if(
        routes, [&](Route const& other) { return other.last->blocks == route.last->blocks; });
    if (same != routes.end()) {
      if (same->cost() <= route.cost()) return;
      routes.erase(same);
    }
    auto const place = std::ranges::upper_bound(routes, route.cost(), {}, &Route::cost);
    routes.insert(place, std::move(route));
    if (routes.size() > kept_routes) routes.pop_back();
  }

  Reshaping reshaping_;
  Decomposition const* end_;
  std::array<std::vector<Route>, 1 << box_rank> routes_;  ///< By the axes that are done.
};

}  // namespace emmer::detail::cluster
