#pragma once

// On a GPU, rows and segments are sorted in two steps. First a team sorts a tile, which holds many
// short sequences, or one run of a long one. Then the long ones' runs are merged.
//
// A tile has 2^Sorter::bits places, and gives each sequence a slot of 2^level. A tile type has:
//
//   level, slots         the slots' size, and how many are in use
//   interleaved          whether neighbouring slots, not places, are neighbours in memory
//   first_place          where each run begins in its line
//   to_spare             whether the run goes to the workspace, as an odd number of merges follows
//   run(slot)            its line and length, or any numbers for a slot that is not in use
//   is_regular           whether the lines are consecutive and equally long, or listed in `runs`

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/sort/arrays.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

struct Run {
  Index line;
  int length;
};

/// The level of the smallest slot that holds `length` keys.
KOKKOS_FORCEINLINE_FUNCTION int slot_level(int length) {
  return Kokkos::Experimental::bit_width_builtin(static_cast<unsigned>(length - 1));
}

template <class Sorter>
inline constexpr int tile_capacity = 1 << Sorter::bits;

/// The places of a tile that one thread moves between memory and scratch. They are either one place
/// in many slots, or many places in one slot: whichever makes the team's accesses coalesce.
template <class Sorter>
class TileTraversal {
 public:
  static constexpr int count = tile_capacity<Sorter> / Sorter::threads;

  template <class Tile>
  KOKKOS_FORCEINLINE_FUNCTION TileTraversal(Tile const& tile, int rank) : level_(tile.level) {
    constexpr int thread_bits = ceil_log2(Sorter::threads);
    constexpr int count_bits = Sorter::bits - thread_bits;
    bool const in_one_slot = level_ >= count_bits + (tile.interleaved ? 0 : 3);
    int const place_bits = in_one_slot ? level_ - count_bits : level_;
    int const slot_bits = thread_bits - place_bits;
    slot_ = tile.interleaved ? rank & ((1 << slot_bits) - 1) : rank >> place_bits;
    place_ = tile.interleaved ? rank >> slot_bits : rank & ((1 << place_bits) - 1);
    crosses_slots_ = !in_one_slot;
    step_bits_ = in_one_slot ? place_bits : slot_bits;
  }

  /// Where step i is in the tile, whose slots lie end to end.
  KOKKOS_FORCEINLINE_FUNCTION int index(int i) const {
    return (slot_ << level_) + place_ + i * (1 << (step_bits_ + (crosses_slots_ ? level_ : 0)));
  }

  /// Calls visit(i, element) for each step i that meets a real element of `lines`.
  template <class Tile, class T, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(Tile const& tile, Lines<T> lines,
                                            Visit const& visit) const {
    if (slot_ >= tile.slots) return;
    if constexpr (!Tile::is_regular) {
      if (crosses_slots_) return for_each_listed(tile, lines, visit);
    }
    Run const run = tile.run(slot_);
    if (place_ >= run.length) return;
    int const steps = steps_before(crosses_slots_ ? tile.slots - slot_ : run.length - place_);
    Index const step = (crosses_slots_ ? lines.line_stride : lines.stride) << step_bits_;
    T* element = &lines(run.line, place_);
    EMMER_UNROLL
    for (int i = 0; i < count; ++i, element = moved(element, 1, step)) {
      if (i < steps) visit(i, *element);
    }
  }

 private:
  template <class Tile, class T, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_listed(Tile tile, Lines<T> lines,
                                                   Visit const& visit) const {
    T* const column = backend::opaque(&lines(0, place_));
    int const steps = steps_before(tile.slots - slot_);
    int const step = backend::opaque(1 << step_bits_);
    tile.runs = backend::opaque(tile.runs + slot_);
    EMMER_UNROLL
    for (int i = 0; i < count; ++i) {
      Run const run = tile.run(i * step);
      T* const element = moved(column, run.line, lines.line_stride);
      if (i < steps && place_ < run.length) visit(i, *element);
    }
  }

  /// An address that may lie outside any array. It is made before it is known to be needed, since a
  /// branch around the arithmetic would keep the loads from overlapping.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static T* moved(T* element, Index steps, Index stride) {
    auto const bytes = static_cast<std::uintptr_t>(steps) * (stride * sizeof(T));
    // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave its array.
    return reinterpret_cast<T*>(backend::opaque(reinterpret_cast<std::uintptr_t>(element) + bytes));
  }

  KOKKOS_FORCEINLINE_FUNCTION int steps_before(int distance) const {
    return ((distance - 1) >> step_bits_) + 1;
  }

  int level_;
  int slot_;
  int place_;
  bool crosses_slots_;
  int step_bits_;
};

/// A piece of the merge of a long sequence: the output from `first` on.
struct MergeTile {
  Index line;
  Index length;
  Index first;
};

/// The user's data, and workspace for the same lines.
template <class Key, class Value>
struct DoubleBuffer {
  PairLines<Key, Value> original;
  PairLines<Key, Value> spare;

  KOKKOS_FORCEINLINE_FUNCTION PairLines<Key, Value> side(bool is_spare) const {
    return is_spare ? spare : original;
  }
};

/// `lines` without their first `places` elements.
template <class Key, class Value>
KOKKOS_FORCEINLINE_FUNCTION PairLines<Key, Value> skipping(PairLines<Key, Value> lines,
                                                           Index places) {
  lines.keys.data = &lines.keys(0, places);
  if constexpr (has_values<Value>) lines.values.data = &lines.values(0, places);
  return lines;
}

/// Team i sorts the tile tiles.find(i), if there is one.
template <class Sorter, class Tiles, class Key, class Value>
struct SortTiles {
  static constexpr int threads = Sorter::threads;
  static constexpr int resident_teams =
      Sorter::resident_teams(decltype(std::declval<Tiles>().find(0))::is_regular);

  Sorter sorter;
  Tiles tiles;
  DoubleBuffer<Key, Value> data;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    auto const tile = tiles.find(team.index());
    if (tile.slots == 0) return;
    sorter.sort(team, tile, skipping(data.original, tile.first_place),
                skipping(data.side(tile.to_spare), tile.first_place));
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::sorting
