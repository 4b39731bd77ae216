#pragma once

// A stable radix sort that does only the passes that the keys need. The device decides which.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/backend/compiler.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/sort/arrays.hpp"
#include "emmer/sort/gpu/radix/count.hpp"
#include "emmer/sort/gpu/radix/onesweep.hpp"
#include "emmer/sort/gpu/radix/pair_ends.hpp"
#include "emmer/sort/gpu/radix/sample.hpp"
#include "emmer/sort/gpu/radix/ties.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

template <class Key, class Value, class Order>
struct DigitPass {
  using Tile = RadixTile<Key, Value>;
  using Scratch = typename Tile::Scratch;
  using Sweep = Onesweep<radix_passes<Key>>;
  static constexpr int threads = Tile::threads;
  static constexpr int resident_teams = Tile::resident_teams;

  Pairs<Key, Value> original;
  Pairs<Key, Value> spare;
  Sweep sweep;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    PassChoice const plan = backend::load_read_only(&sweep.plan->choice);
    if (!sweep.is_among(plan.moving_passes)) return;
    bool const to_original =
        is_odd_count(plan.moving_passes & passes_below(sweep.pass)) != plan.starts_in_spare;
    Pairs<Key, Value> const source = to_original ? spare : original;
    Pairs<Key, Value> const target = to_original ? original : spare;
    DigitLayout const layout = plan.layout;
    bool const is_wide = may_have_wide_digits<Key> && layout.is_wide();

    Scratch& scratch = *team.template scratch<Scratch>();
    Tile::clear(scratch, team.rank(), is_wide);
    Index const tile = sweep.draw_tile(team, &scratch.ticket);
    Index const first = tile * Tile::size;
    auto const length = static_cast<int>(lesser<Index>(sweep.length - first, Tile::size));
    if (!sweep.is_among(plan.sorting_passes))
      return copy_pairs(team.rank(), source.from(first), target.from(first), length);
    typename Sweep::Books const books(sweep, plan.sorting_passes, tile, team.rank(), is_wide);
    Tile::sort(team, scratch,
               PairEnds<Key, Value, Order>{source.from(first), target, layout.digit(sweep.pass)},
               books, length);
  }
};

/// Tests lower these.
struct RadixLimits {
  Index portion_tiles;
  /// With fewer keys, a long run could take more time than the passes that were left out.
  Index least_to_leave_ties = Index{1} << 21;

  /// The status words take at most a sixteenth of the data's memory, and half a MiB.
  template <class Key, class Value>
  static RadixLimits of(Index length) {
    return {
        most_portion_tiles(RadixTile<Key, Value>::size, may_have_wide_digits<Key>,
                           length * (Index{sizeof(Key)} + stored_bytes<Value>) / 16 + (1 << 19))};
  }
};

template <class Space, class Key, class Value, class Order>
void order_ties(Space const& space, Ties<Key, Value, Order> const& ties) {
  using Short = OrderShortRuns<Key, Value, Order>;
  using Long = SortLongRuns<Key, Value, Order>;
  launch_teams(space, "emmer::sort::short_ties", ceil_div(ties.length, Short::tile), 0,
               Short{ties});
  Index const teams = ceil_div(backend::resident_threads(space), 8 * Long::threads);
  launch_teams(space, "emmer::sort::long_ties", teams, sizeof(typename Long::Scratch),
               Long{ties, teams});
}

/// Returns where the device records its choices, in the workspace.
template <class Order, class Space, class Key, class Value>
RadixPlan<radix_passes<Key>> const* radix_sort_gpu(Context<Space>& context,
                                                   Pairs<Key, Value> const& pairs, Index length,
                                                   RadixLimits const& limits) {
  constexpr int passes = radix_passes<Key>;
  Space const& space = context.space();
  Onesweep<passes> sweep(length, RadixTile<Key, Value>::size, limits.portion_tiles);
  bool const leaves_ties = may_leave_ties<Key> && length >= limits.least_to_leave_ties;
  auto const [keys, values, statuses, plan, long_runs] =
      workspace_arrays<Key, Value, std::uint32_t, RadixPlan<passes>, Index>(
          context, length, length, status_words(sweep.portion_tiles, may_have_wide_digits<Key>), 1,
          leaves_ties ? length / longest_short_run : 0);
  Pairs<Key, Value> const spare{{keys}, {values}};
  sweep.plan = plan;
  sweep.statuses = statuses;

  using Sample = SampleKeys<Key, Order>;
  launch_teams(space, "emmer::sort::radix_sample", 1, sizeof(typename Sample::Scratch),
               Sample{pairs.keys, length, plan, leaves_ties});
  launch_digit_count(space, "emmer::sort::radix_count", sweep,
                     CountKeys<Key, Value, Order>{pairs, spare, plan});
  launch_passes(space, "emmer::sort::radix_pass", passes,
                DigitPass<Key, Value, Order>{pairs, spare, sweep});
  if constexpr (may_leave_ties<Key>) {
    if (leaves_ties)
      order_ties(space, Ties<Key, Value, Order>{pairs, spare, length, plan, long_runs});
  }
  return plan;
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
