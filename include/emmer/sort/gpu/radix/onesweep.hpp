#pragma once

// Onesweep (Adinets and Merrill, 2022): a pass reads and writes the keys once, since each tile
// learns from the earlier ones where its keys go. A launch takes one *portion* of the tiles.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/backend/compiler.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/primitives/look_back.hpp"
#include "emmer/sort/gpu/radix/plan.hpp"
#include "emmer/sort/gpu/radix/tile.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// Both of a thread's counts of a wide digit share one status word.
using NarrowLookBack = LookBack<std::uint32_t, radix_threads>;
using WideLookBack = LookBack<std::uint64_t, radix_threads>;

constexpr Index status_words(Index tiles, bool is_wide) {
  return tiles * radix_threads * (is_wide ? 2 : 1);
}

/// As many tiles as the status words can count, and as have room for theirs in `bytes`.
constexpr Index most_portion_tiles(int tile, bool is_wide, Index bytes) {
  return lesser(((Index{1} << NarrowLookBack::count_bits) - 1) / tile,
                bytes / (status_words(1, is_wide) * Index{sizeof(std::uint32_t)}));
}

template <int Passes>
struct Onesweep {
  Index length;
  Index tiles;
  int portions;
  int portion_tiles;
  RadixPlan<Passes>* plan = nullptr;
  std::uint32_t* statuses = nullptr;
  int pass = 0;  ///< Of this launch, as is `portion`.
  int portion = 0;

  Onesweep(Index keys, int tile, Index most_tiles)
      : length(keys),
        tiles(ceil_div(keys, tile)),
        portions(static_cast<int>(ceil_div(tiles, most_tiles))),
        portion_tiles(static_cast<int>(ceil_div(tiles, portions))) {}

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void clear_statuses(Team const& team, Index teams,
                                                  bool is_wide) const {
    for (Index row = team.index(); row < (is_wide ? 2 : 1) * portion_tiles; row += teams)
      statuses[row * radix_threads + team.rank()] = 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool is_among(unsigned passes) const {
    return (passes >> pass) % 2 != 0;
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION Index draw_tile(Team const& team, Index* slot) const {
    return draw_ticket(team, &plan->tickets[pass], slot);
  }

  /// The `Books` of RadixTile::sort, for one thread of one tile.
  class Books {
   public:
    KOKKOS_FORCEINLINE_FUNCTION Books(Onesweep const& sweep, unsigned sorting_passes, Index tile,
                                      int rank, bool is_wide)
        : sweep_(sweep),
          place_(static_cast<int>(tile - Index{sweep.portion} * sweep.portion_tiles)),
          launch_(Kokkos::popcount(sorting_passes & passes_below(sweep.pass)) * sweep.portions +
                  sweep.portion + 1),
          rank_(rank),
          is_wide_(is_wide) {}

    KOKKOS_FORCEINLINE_FUNCTION bool is_wide() const { return is_wide_; }

    KOKKOS_FORCEINLINE_FUNCTION void announce(PerDigit<int> counts) const {
      is_wide_ ? wide().announce(joined(counts)) : narrow().announce(counts.low);
    }

    KOKKOS_FORCEINLINE_FUNCTION PerDigit<Index> outputs(PerDigit<int> counts) const {
      Index const* const starts = sweep_.plan->starts[sweep_.portion % 2][sweep_.pass] + rank_;
      PerDigit<Index> found{starts[0], 0};
      if (is_wide_) {
        found.high = starts[radix_threads];
        std::uint64_t const before = wide().sum_before(joined(counts));
        found.low += static_cast<Index>(before % high_unit);
        found.high += static_cast<Index>(before / high_unit);
      } else {
        found.low += narrow().sum_before(counts.low);
      }
      if (place_ == sweep_.portion_tiles - 1) {
        Index* const next = sweep_.plan->starts[(sweep_.portion + 1) % 2][sweep_.pass] + rank_;
        next[0] = found.low + counts.low;
        next[radix_threads] = found.high + counts.high;
      }
      return found;
    }

   private:
    static constexpr std::uint64_t high_unit = std::uint64_t{1} << 32U;

    KOKKOS_FORCEINLINE_FUNCTION static std::uint64_t joined(PerDigit<int> counts) {
      return counts.high * high_unit + static_cast<unsigned>(counts.low);
    }

    KOKKOS_FORCEINLINE_FUNCTION NarrowLookBack narrow() const {
      return {sweep_.statuses + rank_, place_, launch_};
    }

    KOKKOS_FORCEINLINE_FUNCTION WideLookBack wide() const {
      return {reinterpret_cast<std::uint64_t*>(sweep_.statuses) + rank_, place_, launch_};
    }

    Onesweep const& sweep_;
    int place_;
    unsigned launch_;
    int rank_;
    bool is_wide_;
  };
};

/// The kernel has a member `sweep`, which tells each launch its pass and portion.
template <class Space, class Kernel>
void launch_passes(Space const& space, char const* label, int passes, Kernel kernel) {
  auto& sweep = kernel.sweep;
  for (sweep.pass = 0; sweep.pass < passes; ++sweep.pass) {
    for (sweep.portion = 0; sweep.portion < sweep.portions; ++sweep.portion) {
      Index const rest = sweep.tiles - Index{sweep.portion} * sweep.portion_tiles;
      launch_teams(space, label, lesser(rest, sweep.portion_tiles),
                   sizeof(typename Kernel::Scratch), kernel);
    }
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
