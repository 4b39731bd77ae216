#pragma once

// For one vector and contiguous arrays. A team loads a tile's terms into scratch, whatever their
// rows, and sums each row there. The team that has the end of a long row updates y, and a last
// launch adds the parts before, in a fixed order. That and the first, which finds the tiles, take a
// few microseconds, but the teams then have equal work and wait for memory only three times.

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/primitives/team_sums.hpp"
#include "emmer/sparse/csr/terms_in_scratch.hpp"
#include "emmer/sparse/csr/tiles.hpp"
#include "emmer/sparse/terms_gpu.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

/// How the kernel is fitted to a matrix of which nothing is known.
struct ForAnyMatrix {
  static constexpr int in_flight = 6;
  static constexpr int scratch_percent = 0;
};

/// And to a snapshot of uneven rows, whose scattered x wants the cache more than it wants threads.
/// Its tiles suit vectors of every type.
struct ForGraphs {
  static constexpr int in_flight = 4;
  static constexpr int scratch_percent = 63;
};

template <class Fit, class Csr, class Scalar>
struct TileKernel {
  using Offset = typename Csr::Offset;
  using Columns = CheckedColumns<typename Csr::Unsigned>;
  static constexpr bool is_wide = sizeof(Scalar) > 8 || sizeof(typename Csr::Ordinal) > 4;
  static constexpr int threads = product_threads;
  static constexpr int resident_teams = is_wide ? 4 : 5;
  static constexpr int scratch_percent = Fit::scratch_percent;
  static constexpr bool short_of_registers = true;
  static constexpr int in_flight = sizeof(Scalar) <= 8 ? Fit::in_flight : 4;
  static constexpr int capacity = threads * in_flight;
  using Terms = TermsInScratch<Scalar, threads, in_flight>;

  Csr csr;
  OneVector<Scalar, true> vector;
  TileBound const* bounds;
  Carry<Scalar>* carries;
  typename Csr::Unsigned last_column;

  /// With rows and entries counted from its first.
  struct Tile {
    Index first_row;
    Offset first_entry;
    int entries;
    int whole_rows;  ///< Those that end in it.
    int rows;
  };

  /// Of a row, as the matrix counts them.
  struct Offsets {
    Offset begin = 0;
    Offset end = 0;
  };

  /// It stops last, where the registers that this takes are free.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    Columns admit{last_column};
    Tile const tile = tile_of(team.index());
    Terms const terms{team.template scratch<Scalar>()};
    int const place = Terms::place_of(team);
    Index const first = place < tile.entries ? static_cast<Index>(tile.first_entry) + place : 0;
    // As many threads share a row as leave none of the rows waiting.
    int const spare_bits =
        Kokkos::Experimental::countl_zero_builtin(tile.rows - 1U) - (32 - ceil_log2(threads));
    int const lane_bits = clamped(spare_bits, 0, ceil_log2(backend::shuffle_width));
    Offsets next;
    terms.load(team, vector, admit, from_element<true>(csr.columns, first),
               from_element<true>(csr.values, first), tile.entries - place, [&] {
                 next = offsets_of(tile, team.rank() >> lane_bits);
                 // Short of registers, a compiler would put some of these loads after the use of
                 // others.
                 team.barrier();
               });

    int const lane = team.rank() & ((1 << lane_bits) - 1);
    auto const in_tile = [&](Offset entry) {
      return static_cast<int>(
          clamped<Offset>(entry, tile.first_entry, tile.first_entry + tile.entries) -
          tile.first_entry);
    };
    EMMER_NO_UNROLL
    for (int round = 0; round < tile.rows; round += threads) {
      int const row = round + (team.rank() >> lane_bits);
      Offsets const own = next;
      next = offsets_of(tile, row + threads);
      Scalar sum{};
      terms.add(in_tile(own.begin), in_tile(own.end), lane, lane_bits, sum);
      sum = sum_over_lanes(team, sum, 1, 1 << lane_bits);
      if (lane != 0 || row >= tile.rows) continue;
      Index const number = csr.row_number(tile.first_row + row);
      if (row < tile.whole_rows) {
        vector.update(number, sum);
      } else {
        carries[team.index()] = {number, sum};
      }
    }
    if (team.rank() == 0 && tile.rows == tile.whole_rows) carries[team.index()].row = -1;
    if (backend::must_stop(admit.has_fault())) StopOnBadColumn{}();
  }

  KOKKOS_FORCEINLINE_FUNCTION Tile tile_of(Index number) const {
    TileBound const from = backend::load_read_only(bounds + number);
    TileBound const to = backend::load_read_only(bounds + number + 1);
    auto const whole_rows = static_cast<int>(to.row - from.row);
    return {from.row, static_cast<Offset>(from.entry), static_cast<int>(to.entry - from.entry),
            whole_rows, backend::uniform(whole_rows + (to.splits_row ? 1 : 0))};
  }

  /// Nothing here waits for the loads.
  KOKKOS_FORCEINLINE_FUNCTION Offsets offsets_of(Tile const& tile, int row) const {
    if (row >= tile.rows) return {};
    auto const* const offset = &csr.offsets[tile.first_row + row];
    return {backend::load_read_only(offset), backend::load_read_only(offset + csr.offsets.stride)};
  }
};

/// The thread of a row's first tile adds its carries, or has its team do so if they are many.
template <class Scalar>
struct AddCarries {
  static constexpr int threads = 128;
  static constexpr int resident_teams = 4;
  static constexpr int few = 16;
  static constexpr int most_alone = 128;
  static constexpr int scratch_bytes = threads * sizeof(Index) + 8 * sizeof(Scalar);

  Operands<Scalar> operands;  ///< With a beta of 1.
  Carry<Scalar> const* carries;
  Index count;  ///< The last is of no row.

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    Index const own = team.index() * threads + team.rank();
    Index const row = carry(own).row;
    bool const is_first = row >= 0 && (own == 0 || carry(own - 1).row != row);
    Scalar sum{};
    bool has_more = is_first;
    EMMER_NO_UNROLL
    for (int added = 0; has_more && added < most_alone; added += few)
      has_more = add_few(row, own + added, 1, sum);
    if (is_first && !has_more) operands.update(row, sum);

    auto* const long_rows = team.template scratch<Index>();
    long_rows[team.rank()] = has_more ? row : -1;
    if (!team.any(has_more)) return;
    EMMER_NO_UNROLL
    for (int other = 0; other < threads; ++other) {
      Index const long_row = backend::uniform(long_rows[other]);
      if (long_row < 0) continue;
      sum = {};
      for (Index first = own + other; add_few(long_row, first, threads, sum);)
        first += Index{few} * threads;
      sum = sum_over_group(team, sum, threads, reinterpret_cast<Scalar*>(long_rows + threads));
      if (team.rank() == 0) operands.update(long_row, sum);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Carry<Scalar> const& carry(Index i) const {
    return carries[lesser(i, count - 1)];
  }

  /// Adds those that are the row's, and tells whether all were.
  KOKKOS_FORCEINLINE_FUNCTION bool add_few(Index row, Index first, int step, Scalar& sum) const {
    bool is_rows = false;
    EMMER_UNROLL
    for (int i = 0; i < few; ++i) {
      Carry<Scalar> const part = carry(first + Index{i} * step);
      is_rows = part.row == row;
      if (is_rows) sum += part.sum;
    }
    return is_rows;
  }
};

/// Room for the bounds, unless the matrix has them, and for the carries.
template <class Scalar, class Space>
auto reserve_tiles(Context<Space>& context, Index tiles, bool has_bounds) {
  return workspace_arrays<TileBound, Carry<Scalar>>(context, has_bounds ? 0 : tiles + 1, tiles);
}

template <class Fit, class Scalar, class Csr>
Tiling tiling_for(Csr const& csr) {
  return {csr.rows, csr.nnz, TileKernel<Fit, Csr, Scalar>::capacity};
}

/// It finds the bounds if it is given none.
template <class Fit, class Space, class Csr, class Scalar>
void multiply_tiles_gpu(Context<Space>& context, Csr const& csr,
                        OneVector<Scalar, true> const& vector, TileBound const* bounds = nullptr) {
  using Kernel = TileKernel<Fit, Csr, Scalar>;
  using Add = AddCarries<Scalar>;
  auto const& space = context.space();
  auto const tiling = tiling_for<Fit, Scalar>(csr);
  auto const [found_bounds, carries] =
      reserve_tiles<Scalar>(context, tiling.count, bounds != nullptr);
  if (bounds == nullptr) {
    find_tile_bounds(space, csr, tiling, found_bounds);
    bounds = found_bounds;
  }
  launch_teams(space, "emmer::sparse::tile_product", tiling.count, Kernel::Terms::bytes,
               Kernel{csr, vector, bounds, carries, csr.last_column()});
  launch_teams(space, "emmer::sparse::add_carries", ceil_div(tiling.count, Add::threads),
               Add::scratch_bytes, Add{adding(vector).operands, carries, tiling.count});
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
