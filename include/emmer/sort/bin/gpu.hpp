#pragma once

// On a GPU, bin is a radix sort of records. Its first pass makes them from the cells, and its last
// splits them into the indices and the sorted cells, which then give the offsets.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/backend/compiler.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/sort/bin/gpu_offsets.hpp"
#include "emmer/sort/bin/request.hpp"
#include "emmer/sort/gpu/radix/count.hpp"
#include "emmer/sort/gpu/radix/onesweep.hpp"
#include "emmer/sort/gpu/radix/pair_ends.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

inline constexpr int max_cell_passes = 4;
using CellPlan = RadixPlan<max_cell_passes>;

/// The fewest digits that hold the cells, as even as may be. With a power of two of cells, the
/// lost one may need a digit to itself, whose pass runs only if an item is lost.
struct CellDigits {
  int passes;
  DigitLayout layout;

  static CellDigits of(Binning const& binning) {
    int const bits = 64 - binning.index_bits;
    Index const usual_passes = ceil_div(greater(ceil_log2(binning.lost_cell), 1), most_digit_bits);
    int const digit_bits = lesser(static_cast<int>(ceil_div(bits, usual_passes)), most_digit_bits);
    return {static_cast<int>(ceil_div(bits, digit_bits)), {digit_bits}};
  }
};

struct CountCells {
  using Code = std::uint32_t;
  static constexpr bool needs_flat = false;

  Binning binning;
  CellDigits digits;
  CellPlan* plan;

  KOKKOS_FORCEINLINE_FUNCTION DigitLayout layout() const { return digits.layout; }
  KOKKOS_FORCEINLINE_FUNCTION int passes() const { return digits.passes; }

  template <int Items>
  KOKKOS_FORCEINLINE_FUNCTION void read(Index first, Code (&cells)[Items]) const {
    auto const load = [&](auto from) {
      EMMER_UNROLL
      for (int i = 0; i < Items; ++i) cells[i] = binning.kept(from[first + i * radix_threads]);
    };
    binning.cells.is_long ? load(binning.cells.as<std::uint64_t>())
                          : load(binning.cells.as<std::uint32_t>());
  }

  /// Some pass must write the indices.
  KOKKOS_FORCEINLINE_FUNCTION void settle(DigitSpread spread) const {
    plan->choice.sorting_passes = greater(spread.varying, 1);
  }
};

struct RecordEnds {
  using Tile = RadixTile<std::uint64_t, NoValue>;
  using Records = std::uint64_t[Tile::per_thread];
  static_assert(is_power_of_two(Tile::size));

  Binning const& binning;
  Index first;                  ///< Of the tile.
  std::uint64_t const* source;  ///< Null in the first pass.
  std::uint64_t* target;        ///< In the last pass, it gets cells.
  bool is_last;
  Digit digit;

  struct Stores {
    RecordEnds const& ends;
    int rank;

    KOKKOS_FORCEINLINE_FUNCTION void operator()(Index place, std::uint64_t record) const {
      if (ends.is_last) {
        ends.binning.indices.set(place + rank, ends.binning.index_in(record));
        sorted_cells()[place] = ends.binning.cell_in(record);
      } else {
        ends.target[place + rank] = record;
      }
    }

    template <class Loop>
    KOKKOS_FORCEINLINE_FUNCTION bool try_quickly(Loop const& loop) const {
      if (!ends.is_last)
        return StridedStores<std::uint64_t>{{ends.target + rank}}.try_quickly(loop);
      IntegerArray const& indices = ends.binning.indices;
      if (indices.is_long || indices.stride != 1) return false;
      std::uint32_t* const places = indices.as<std::uint32_t>().data + rank;
      std::uint32_t* const cells = sorted_cells();
      int const shift = ends.binning.index_bits - 32;
      loop([=](Index place, std::uint64_t record) {
        places[place] = static_cast<std::uint32_t>(record);
        cells[place] = static_cast<std::uint32_t>(record >> 32U) >> shift;
      });
      return true;
    }

    KOKKOS_FORCEINLINE_FUNCTION std::uint32_t* sorted_cells() const {
      return reinterpret_cast<std::uint32_t*>(ends.target) + rank;
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION unsigned digit_of(std::uint64_t record) const {
    return digit.of(static_cast<std::uint32_t>(record >> 32U));
  }

  KOKKOS_FORCEINLINE_FUNCTION Stores key_stores(int rank) const { return {*this, rank}; }

  KOKKOS_FORCEINLINE_FUNCTION void load_keys(int rank, int length, Records& records) const {
    constexpr auto padding = ~std::uint64_t{0};
    if (source != nullptr) {
      Tile::load(Strided<std::uint64_t const>{source + first}, rank, length, padding, records);
      return;
    }
    binning.cells.is_long ? make_records<std::uint64_t>(rank, length, records)
                          : make_records<std::uint32_t>(rank, length, records);
    if (length == Tile::size) return;
    EMMER_UNROLL
    for (int i = 0; i < Tile::per_thread; ++i)
      records[i] |= Tile::origin(rank, i) < length ? 0 : padding;
  }

  template <class Cell>
  KOKKOS_FORCEINLINE_FUNCTION void make_records(int rank, int length, Records& records) const {
    Cell cells[Tile::per_thread];
    Tile::load(binning.cells.as<Cell>().from(first), rank, length, Cell{0}, cells);
    EMMER_UNROLL
    for (int i = 0; i < Tile::per_thread; ++i)
      records[i] = binning.record(binning.kept(cells[i]), first | Tile::origin(rank, i));
  }
};

struct CellPass {
  using Tile = RecordEnds::Tile;
  using Scratch = Tile::Scratch;
  using Sweep = Onesweep<max_cell_passes>;
  static constexpr int threads = Tile::threads;
  static constexpr int resident_teams = Tile::resident_teams;

  Binning binning;
  DigitLayout layout;
  std::uint64_t* last_target;  ///< The passes that run write to these two in turn.
  std::uint64_t* other_target;
  Sweep sweep;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    unsigned const passes = sweep.plan->choice.sorting_passes;
    if (!sweep.is_among(passes)) return;
    Scratch& scratch = *team.template scratch<Scratch>();
    Tile::clear(scratch, team.rank(), layout.is_wide());
    Index const tile = sweep.draw_tile(team, &scratch.ticket);

    Digit digit = layout.digit(sweep.pass);
    digit.shift += binning.index_bits - 32;
    bool const is_first = (passes & passes_below(sweep.pass)) == 0;
    bool const to_last = is_odd_count(passes >> sweep.pass);
    std::uint64_t const* const source = to_last ? other_target : last_target;
    RecordEnds const ends{binning,
                          tile * Tile::size,
                          is_first ? nullptr : source,
                          to_last ? last_target : other_target,
                          passes >> sweep.pass == 1,
                          digit};
    Sweep::Books const books(sweep, passes, tile, team.rank(), layout.is_wide());
    Tile::sort(team, scratch, ends, books,
               static_cast<int>(lesser<Index>(binning.items - ends.first, Tile::size)));
  }
};

template <class Space>
void bin_gpu(Context<Space>& context, Binning const& binning) {
  Space const& space = context.space();
  if (binning.items == 0) return launch_offsets(space, {binning, nullptr});
  auto const digits = CellDigits::of(binning);
  bool const is_wide = digits.layout.is_wide();
  Index const last_words = digits.passes > 2 ? binning.items : ceil_div(binning.items, 2);
  Index const other_words = digits.passes > 1 ? binning.items : 0;
  // The status words get what is left of 16 bytes an item, 8 a cell, and 1 MiB.
  Index const status_bytes =
      8 * (2 * binning.items - last_words - other_words + binning.lost_cell) + (900 << 10);
  CellPass::Sweep sweep(binning.items, CellPass::Tile::size,
                        most_portion_tiles(CellPass::Tile::size, is_wide, status_bytes));
  auto const [last, other, statuses, plan] =
      workspace_arrays<std::uint64_t, std::uint64_t, std::uint32_t, CellPlan>(
          context, last_words, other_words, status_words(sweep.portion_tiles, is_wide), 1);
  sweep.plan = plan;
  sweep.statuses = statuses;

  launch_zeroing(space, "emmer::sort::bin_clear", plan);
  launch_digit_count(space, "emmer::sort::bin_count", sweep, CountCells{binning, digits, plan});
  launch_passes(space, "emmer::sort::bin_pass", digits.passes,
                CellPass{binning, digits.layout, last, other, sweep});
  launch_offsets(space, {binning, reinterpret_cast<std::uint32_t const*>(last)});
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
