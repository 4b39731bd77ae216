#pragma once

// Sequences of one length, which the host knows. A whole array is a single row.

#include <Kokkos_Core.hpp>
#include <type_traits>

#include "emmer/core/workspace.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/sort/gpu/merge_runs.hpp"
#include "emmer/sort/gpu/merge_tile.hpp"
#include "emmer/sort/gpu/network_tile.hpp"
#include "emmer/sort/gpu/tiles.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

template <Stability Ties, class Key, class Value, class Order>
using TileSorter = std::conditional_t<ranks_suffice<Ties, Key, Value, Order>,
                                      NetworkSorter<Key, Order>, MergeSorter<Key, Value, Order>>;

/// Cuts each of `rows` into `pieces`. Pieces that are neighbours in memory get neighbouring
/// numbers.
struct RowPieces {
  Index rows;
  Index pieces;
  bool interleaved;

  KOKKOS_FORCEINLINE_FUNCTION Index count() const { return rows * pieces; }
  KOKKOS_FORCEINLINE_FUNCTION Index row(Index number) const {
    if (pieces == 1 || rows == 1) return rows == 1 ? 0 : number;
    return interleaved ? number % rows : number / pieces;
  }
  KOKKOS_FORCEINLINE_FUNCTION Index piece(Index number) const {
    if (pieces == 1 || rows == 1) return rows == 1 ? number : 0;
    return interleaved ? number / rows : number % pieces;
  }
};

struct RowTile {
  static constexpr bool is_regular = true;
  int level;
  int slots;
  bool interleaved;
  bool to_spare;
  Index first_place;
  Index first_row;
  int length;

  KOKKOS_FORCEINLINE_FUNCTION Run run(int slot) const { return {first_row + slot, length}; }
};

template <class Sorter>
struct RowTiles {
  RowPieces runs;  ///< Its rows are the groups of rows that share a tile.
  Index rows;
  Index length;
  int level;
  bool to_spare;

  KOKKOS_FORCEINLINE_FUNCTION RowTile find(Index number) const {
    int const slots = 1 << (Sorter::bits - level);
    Index const first_row = runs.row(number) * slots;
    Index const first_place = runs.piece(number) * tile_capacity<Sorter>;
    return {level,
            static_cast<int>(lesser<Index>(rows - first_row, slots)),
            runs.interleaved,
            to_spare,
            first_place,
            first_row,
            static_cast<int>(lesser<Index>(length - first_place, tile_capacity<Sorter>))};
  }
};

template <class Merger>
struct MergeRows {
  static constexpr int threads = Merger::threads;
  static constexpr int resident_teams = Merger::resident_teams;

  Merger merger;
  RowPieces tiles;
  Index length;
  int level;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    // Each level starts where the one before ended, since that part is still in the L2 cache.
    Index const number = level % 2 == 0 ? tiles.count() - 1 - team.index() : team.index();
    Index const row = tiles.row(number);
    Index const piece = tiles.piece(number);
    merger.merge_tile(team, {row, length, piece * Merger::tile_length}, row * tiles.pieces + piece,
                      level);
  }
};

template <class Merger>
struct UndoFaultyRows {
  static constexpr int threads = Merger::threads;
  static constexpr int resident_teams = 1;

  Merger merger;
  Index tiles_a_row;
  Index length;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    merger.undo_fault(team, {team.index(), length, 0}, team.index() * tiles_a_row);
  }
};

template <Stability Ties, class Space, class Key, class Value, class Order>
void sort_rows_gpu(Context<Space>& context, PairLines<Key, Value> const& lines, Index rows,
                   Index length, Order const& order) {
  using Sorter = TileSorter<Ties, Key, Value, Order>;
  constexpr int run = tile_capacity<Sorter>;
  int const levels = merge_levels(length, run);
  DoubleBuffer<Key, Value> data{lines, lines};
  if (levels > 0) {
    auto const [keys, values] = workspace_arrays<Key, Value>(context, rows * length, rows * length);
    data.spare = {{keys, length, 1}, {values, length, 1}};
  }

  bool const interleaved = rows > 1 && lines.keys.line_stride < lines.keys.stride;
  using Merger = RunMerger<Key, Value, Order, run>;
  RowPieces const tiles{rows, ceil_div(length, Merger::tile_length), interleaved};
  Merger const merger{
      {order},
      data,
      TileStatus::of(context, Merger::checks_boundaries && levels > 0 ? tiles.count() : 0)};

  int const level = slot_level(static_cast<int>(lesser<Index>(length, run)));
  RowPieces const runs{ceil_div(rows, 1 << (Sorter::bits - level)), ceil_div(length, run),
                       interleaved};
  launch_teams(context.space(), Sorter::label, runs.count(), Sorter::scratch_bytes,
               SortTiles<Sorter, RowTiles<Sorter>, Key, Value>{
                   {{order}}, {runs, rows, length, level, levels % 2 == 1}, data});

  for (int merge_level = 0; merge_level < levels; ++merge_level) {
    launch_teams(context.space(), "emmer::sort::merge_runs", tiles.count(),
                 sizeof(typename Merger::Scratch),
                 MergeRows<Merger>{merger, tiles, length, merge_level});
  }
  if constexpr (Merger::checks_boundaries) {
    launch_teams(context.space(), "emmer::sort::undo_faults", levels > 0 ? rows : 0, 0,
                 UndoFaultyRows<Merger>{merger, tiles.pieces, length});
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
