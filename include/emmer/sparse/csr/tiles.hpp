#pragma once

// Cuts a CSR matrix into tiles of about equal work, along its merge path: the entries and rows, in
// order. A tile ends between two rows, unless that is in a long one.

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/primitives/divisor.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/primitives/offsets.hpp"
#include "emmer/primitives/search.hpp"
#include "emmer/sparse/storage.hpp"
#include "emmer/sparse/terms_gpu.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

struct Tiling {
  Index longest_whole_row;
  Index steps;  ///< Of a tile.
  Index count;

  /// No tile has more than `capacity` entries.
  Tiling(Index rows, Index nnz, int capacity)
      : longest_whole_row(clamped<Index>(3 * nnz / (2 * rows), 32, 128)),
        steps(capacity - longest_whole_row),
        count(ceil_div(nnz + steps_of(rows), steps)) {}

  /// An entry is a step of the path, and a row less.
  KOKKOS_FORCEINLINE_FUNCTION static Index steps_of(Index rows) { return rows >> 2; }
};

/// A team checks the offsets of some rows, which brings them into its cache, and then searches them
/// for the tiles that begin there. A search of the whole matrix would wait for memory many times.
template <class Offset>
struct FindTileBounds {
  static constexpr int threads = 256;
  static constexpr int resident_teams = 4;
  static constexpr int a_thread = 16;
  static constexpr int rows_a_team = threads * a_thread;

  Strided<Offset const> offsets;
  Index all_rows;
  Index nnz;
  Tiling tiling;
  TileBound* bounds;

  KOKKOS_FORCEINLINE_FUNCTION Index start(Index row) const {
    return static_cast<Index>(backend::load_read_only(&offsets[row]));
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    Range const rows{team.index() * rows_a_team,
                     lesser((team.index() + 1) * rows_a_team, all_rows)};
    Range const entries{start(rows.begin), start(rows.end)};
    bool is_valid = lies_within(entries, nnz) && (rows.begin > 0 || entries.begin == 0) &&
                    (rows.end < all_rows || entries.end == nnz);
    EMMER_UNROLL
    for (int i = 0; i < a_thread; ++i) {
      Index const row = lesser(rows.begin + i * threads + team.rank(), rows.end - 1);
      is_valid &= start(row) <= start(row + 1);
    }
    if (!team.any(!is_valid)) write_bounds(team.rank(), rows, entries);
    if (backend::must_stop(!is_valid)) StopOnBadOffsets{}();
  }

  KOKKOS_FORCEINLINE_FUNCTION void write_bounds(int rank, Range rows, Range entries) const {
    if (rows.begin == 0 && rank == 0) {
      bounds[0] = {0, 0, false};
      bounds[tiling.count] = {nnz, all_rows, false};
    }
    Index tile = greater<Index>(entries.begin + Tiling::steps_of(rows.begin), 1) + tiling.steps - 1;
    take_digit(tile, tiling.steps);
    for (tile += rank; tile * tiling.steps < entries.end + Tiling::steps_of(rows.end);
         tile += threads) {
      auto const entry_in = [&](Index row) { return tile * tiling.steps - Tiling::steps_of(row); };
      Index const row = first_where(rows, [&](Index i) { return start(i + 1) > entry_in(i); });
      Range const own{start(row), start(lesser(row + 1, rows.end))};
      bool const splits =
          entry_in(row) > own.begin && own.end - own.begin > tiling.longest_whole_row;
      bounds[tile] = {splits ? entry_in(row) : own.begin, row, splits};
    }
  }
};

/// There is one bound more than there are tiles. It stops the program on bad offsets.
template <class Space, class Csr>
void find_tile_bounds(Space const& space, Csr const& csr, Tiling const& tiling, TileBound* bounds) {
  using Kernel = FindTileBounds<typename Csr::Offset>;
  launch_teams(space, "emmer::sparse::tile_bounds", ceil_div(csr.rows, Kernel::rows_a_team), 0,
               Kernel{csr.offsets, csr.rows, csr.nnz, tiling, bounds});
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
