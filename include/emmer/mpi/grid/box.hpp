#pragma once

// Boxes as the planning and the copies see them: with three axes, the slowest in memory first. A
// Grid of rank 2 gets a first axis of one point.

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "emmer/core/integer.hpp"
#include "emmer/core/random_bits.hpp"

namespace emmer::detail::cluster {

inline constexpr int box_rank = 3;
using Point = std::array<Index, box_rank>;

/// A bit for each axis.
using AxisSet = unsigned;

inline bool has_axis(AxisSet axes, int axis) {
  return (axes >> axis & 1) != 0;
}

struct Block {
  Point begin;
  Point end;

  bool operator==(Block const&) const = default;

  Index extent(int axis) const { return greater<Index>(end[axis] - begin[axis], 0); }
  Index points() const { return extent(0) * extent(1) * extent(2); }

  Block with(int axis, Range range) const {
    Block changed = *this;
    changed.begin[axis] = range.begin;
    changed.end[axis] = range.end;
    return changed;
  }

  Block part(int axis, Index parts, Index number) const {
    Range const share = even_share(extent(axis), parts, number);
    return with(axis, {begin[axis] + share.begin, begin[axis] + share.end});
  }

  Block operator&(Block const& other) const {
    Block common{};
    for (int axis = 0; axis < box_rank; ++axis) {
      common.begin[axis] = greater(begin[axis], other.begin[axis]);
      common.end[axis] = lesser(end[axis], other.end[axis]);
    }
    return common;
  }
};

/// A block for each rank, which tile the extents.
struct Decomposition {
  Point extents{};
  std::vector<Block> blocks;

  /// Those along which no rank's points stop short.
  AxisSet whole_axes() const {
    AxisSet axes = 0;
    for (int axis = 0; axis < box_rank; ++axis) {
      auto const spans = [&](Block const& block) {
        return block.points() == 0 || block.extent(axis) == extents[axis];
      };
      axes |= std::ranges::all_of(blocks, spans) ? 1U << axis : 0;
    }
    return axes;
  }

  Block largest() const { return std::ranges::max(blocks, {}, &Block::points); }
  Index most_points() const { return largest().points(); }

  /// The axes that change must be whole.
  Decomposition resized(Point const& new_extents) const {
    Decomposition changed{new_extents, blocks};
    for (Block& block : changed.blocks) {
      if (block.points() == 0) {
        block = {};
        continue;
      }
      for (int axis = 0; axis < box_rank; ++axis) {
        if (new_extents[axis] != extents[axis]) block = block.with(axis, {0, new_extents[axis]});
      }
    }
    return changed;
  }

  /// The ranks that have a part of the largest block in `other`.
  Index peers_in(Decomposition const& other) const {
    return std::ranges::count_if(
        other.blocks, [own = largest()](Block const& block) { return (block & own).points() > 0; });
  }

  /// The most points that a rank sends on the way to `other`.
  Index most_sent_to(Decomposition const& other) const {
    Index most = 0;
    for (std::size_t rank = 0; rank < blocks.size(); ++rank)
      most = greater(most, blocks[rank].points() - (blocks[rank] & other.blocks[rank]).points());
    return most;
  }
};

/// A hash of some numbers, by which ranks compare what they were given.
class Digest {
 public:
  void add(Index number) { bits_ = random_bits(bits_ + static_cast<std::uint64_t>(number)); }

  void add(Point const& point) {
    for (Index const number : point) add(number);
  }

  Index value() const { return static_cast<Index>(bits_); }

 private:
  std::uint64_t bits_ = 0;
};

}  // namespace emmer::detail::cluster
