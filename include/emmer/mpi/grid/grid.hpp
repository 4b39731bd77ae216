#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <utility>

#include "emmer/core/host_shared.hpp"
#include "emmer/mpi/context.hpp"
#include "emmer/mpi/grid/box.hpp"

namespace emmer {
namespace mpi {

/// The points from `begin` up to `end`, on each axis.
template <int N>
struct Box {
  std::array<std::int64_t, N> begin;
  std::array<std::int64_t, N> end;

  bool operator==(Box const&) const = default;
};

}  // namespace mpi

namespace detail::cluster {

/// Where a Grid's axes are among a Block's.
struct AxisMap {
  int rank;
  bool is_left;  ///< Whether the Grid's first axis is the fastest.

  int operator()(int axis) const { return is_left ? box_rank - 1 - axis : box_rank - rank + axis; }

  Point placed(Point const& given, Index padding) const {
    Point point{padding, padding, padding};
    for (int axis = 0; axis < rank; ++axis) point[(*this)(axis)] = given[axis];
    return point;
  }

  Block placed(Block const& given) const { return {placed(given.begin, 0), placed(given.end, 1)}; }

  Decomposition placed(Decomposition given) const {
    given.extents = placed(given.extents, 1);
    for (Block& block : given.blocks) block = placed(block);
    return given;
  }
};

/// With the axes in the user's order, and any padding last.
struct GridState {
  Decomposition whole;
  int rank;
  Index digest;
};

template <std::size_t N>
Point padded(std::array<Index, N> const& given, Index padding) {
  Point point{padding, padding, padding};
  std::ranges::copy(given, point.begin());
  return point;
}

inline std::string text_of(Block const& block, int rank) {
  std::string text;
  for (int axis = 0; axis < rank; ++axis)
    text += plain_text(axis == 0 ? "[" : " x [", block.begin[axis], ", ", block.end[axis], ")");
  return text;
}

/// Throws on all ranks unless their blocks tile the extents.
inline GridState checked_grid(Communicator& ranks, int rank, Point const& extents,
                              Block const& own) {
  char const* const function = ranks.function();
  Block const whole{{}, extents};
  ranks.require_same(rank, "the Grid's rank");
  for (int axis = 0; axis < box_rank; ++axis)
    ranks.require_same(extents[axis], plain_text("the extent of axis ", axis).c_str());
  ranks.together([&] {
    double bytes = 32;
    for (int axis = 0; axis < box_rank; ++axis) {
      require(extents[axis] >= 0, function, "the extent of axis ", axis, " is ", extents[axis]);
      require(0 <= own.begin[axis] && own.begin[axis] <= own.end[axis] &&
                  own.end[axis] <= extents[axis],
              function, "the box ", text_of(own, rank), " does not lie within ",
              text_of(whole, rank));
      bytes *= static_cast<double>(greater<Index>(extents[axis], 1));
    }
    require(bytes < 0x1p63, function, text_of(whole, rank), " has over 2^58 points");
  });

  GridState state{{extents, ranks.of_each_rank(own)}, ranks.rank(), 0};
  ranks.together([&] {
    for (int other = ranks.rank() + 1; other < ranks.size(); ++other) {
      Block const& block = state.whole.blocks[other];
      if ((own & block).points() == 0) continue;
      refuse(function, "the box ", text_of(own, rank), " overlaps that of rank ", other, ", ",
             text_of(block, rank));
    }
  });
  Digest digest;
  Index points = 0;
  digest.add(extents);
  for (Block const& block : state.whole.blocks) {
    digest.add(block.begin);
    digest.add(block.end);
    points += block.points();
  }
  ranks.require_everywhere(points == whole.points(), "the boxes leave a gap: they have ", points,
                           " of the ", whole.points(), " points");
  state.digest = digest.value();
  return state;
}

}  // namespace detail::cluster

namespace mpi {

/// How the points of a field are dealt to the ranks: in a box for each, which together tile the
/// whole. Making it is collective. Its copies share one state.
template <int N>
class Grid {
  static_assert(N == 2 || N == 3, "emmer: a Grid has rank 2 or 3.");
  using State = detail::cluster::GridState;

 public:
  template <detail::ExecutionSpace Space>
  Grid(Context<Space> const& world, std::array<std::int64_t, N> const& extents, Box<N> const& box)
      : Grid(detail::distributed::run_collective("mpi::Grid", world, [&](auto const& call) {
          using detail::cluster::padded;
          return checked_grid(call.ranks(), N, padded(extents, 1),
                              {padded(box.begin, 0), padded(box.end, 1)});
        })) {}

  explicit Grid(State state) : state_(std::make_shared<State const>(std::move(state))) {
    auto const& own = state_->whole.blocks[state_->rank];
    for (int axis = 0; axis < N; ++axis) {
      extents_[axis] = state_->whole.extents[axis];
      box_.begin[axis] = own.begin[axis];
      box_.end[axis] = own.end[axis];
    }
  }

  /// This rank's.
  Box<N> const& box() const { return box_; }
  /// Of the whole.
  std::array<std::int64_t, N> const& extents() const { return extents_; }

  friend State const& state_of(Grid const& grid) { return *grid.state_; }

 private:
  detail::HostShared<State const> state_;
  Box<N> box_{};
  std::array<std::int64_t, N> extents_{};
};

}  // namespace mpi
}  // namespace emmer
