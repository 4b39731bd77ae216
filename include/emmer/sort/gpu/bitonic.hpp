#pragma once

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/sort/network.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// A tile's index bits, from the lowest: register bits, lane bits, and register bits again. The
/// tile is the largest that fits in 32 KiB of scratch. Items too large for that get none.
template <class Item>
struct TileShape {
  static constexpr int item_bits = ceil_log2(sizeof(Item));
  static constexpr bool usable = item_bits <= 6 && alignof(Item) <= 16;
  static constexpr int register_bits = item_bits <= 2 ? 5 : clamped(8 - item_bits, 1, 4);
  static constexpr int byte_bits = ceil_log2(backend::max_tile_bytes);
  static constexpr int bits = usable ? byte_bits - greater(item_bits, 2) : 0;
  static constexpr int lane_bits = bits - 2 * register_bits;
};

/// Steps on the bits within a tile: all stages up to `last_stage` if `Sort`, else the end of a
/// later stage.
///
/// A thread holds either a stripe, whose items span the tile, for coalesced access and the steps on
/// the top bits, or a run of neighbouring items for the rest. Scratch turns one into the other.
template <class Items, bool Sort>
struct TileKernel {
  using Item = typename Items::Item;
  using Shape = TileShape<Item>;
  static constexpr int register_bits = Shape::register_bits;
  static constexpr int count = 1 << register_bits;
  static constexpr int thread_bits = Shape::bits - register_bits;
  static constexpr int threads = 1 << thread_bits;
  static constexpr int resident_teams = (Sort || sizeof(Item) > 8 ? 512 : 768) / threads;
  static constexpr int scratch_bytes = (count + 1) * threads * sizeof(Item);
  using TileStripe = StridedItems<register_bits, int>;
  using Registers = Item[count];
  // Shuffles then read all that a stage has loaded from scratch, before the next stage begins.
  static_assert(Shape::lane_bits > 0, "CUDA 13.0's ptxas may lose a wait that crosses rounds.");

  Items items;
  int last_stage;
  Index last_tile;
  bool backward;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    Index const first = (backward ? last_tile - team.index() : team.index()) << Shape::bits;
    int const size = static_cast<int>(lesser<Index>(items.size() - first, 1 << Shape::bits));
    TileStripe const stripe(team.rank(), {thread_bits, register_bits, false});

    Registers registers;
    stripe.load(items, first, Items::padding(), registers);

    if constexpr (Sort) {
      striped_to_blocked(team, stripe, registers);
      sort_runs(team, size, registers);
    } else {
      merge_registers(items, registers, stripe.real(size), register_bits, false);
      striped_to_blocked(team, stripe, registers);
      merge_runs(team, size, registers, Shape::lane_bits, false);
    }

    blocked_to_striped(team, stripe, registers);
    stripe.store(items, first, registers);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void sort_runs(Team const& team, int size,
                                             Registers& registers) const {
    EMMER_UNROLL
    for (int stage = 1; stage <= register_bits; ++stage) {
      if (stage > last_stage) return;
      merge_registers(items, registers, real_in_run(size, team.rank()), stage, true);
    }
    EMMER_NO_UNROLL
    for (int stage = register_bits + 1; stage <= last_stage; ++stage) {
      int const top_steps = stage - thread_bits;
      if (top_steps > 0) {
        TileStripe const stripe(team.rank(), {thread_bits, top_steps, true});
        blocked_to_striped(team, stripe, registers);
        merge_registers(items, registers, stripe.real(size), top_steps, true);
        striped_to_blocked(team, stripe, registers);
      }
      merge_runs(team, size, registers, lesser(stage - register_bits, Shape::lane_bits),
                 top_steps <= 0);
    }
  }

  /// The steps on the lowest `lane_steps` lane bits, and then those within a run.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void merge_runs(Team const& team, int size, Registers& registers,
                                              int lane_steps, bool flip) const {
    if (flip) {
      --lane_steps;
      step_across_lanes<true>(team, size, registers, 1 << lane_steps);
    }
    EMMER_NO_UNROLL
    for (int bit = (1 << lane_steps) / 2; bit > 0; bit /= 2) {
      step_across_lanes<false>(team, size, registers, bit);
    }
    merge_registers(items, registers, real_in_run(size, team.rank()), register_bits, false);
  }

  template <bool Flip, class Team>
  KOKKOS_FORCEINLINE_FUNCTION void step_across_lanes(Team const& team, int size,
                                                     Registers& registers, int bit) const {
    int const mask = Flip ? 2 * bit - 1 : bit;
    bool const higher = (team.rank() & bit) != 0;
    Registers others;
    EMMER_UNROLL
    for (int i = 0; i < count; ++i) {
      others[i] = team.shuffle_xor(registers[Flip ? count - 1 - i : i], mask);
    }
    if constexpr (Items::has_trusted_order) {
      EMMER_UNROLL
      for (int i = 0; i < count; ++i) registers[i] = items.keep(registers[i], others[i], higher);
    } else {
      // Asked twice, the order might answer differently, so the higher lane decides for both.
      int const real = real_in_run(size, team.rank());
      unsigned exchanges = 0;
      EMMER_UNROLL
      for (int i = 0; i < count; ++i) {
        if (higher && i < real && items.before(registers[i], others[i])) exchanges |= 1U << i;
      }
      unsigned const told = team.shuffle_xor(exchanges, mask);
      EMMER_UNROLL
      for (int i = 0; i < count; ++i) {
        bool const exchange =
            (exchanges & 1U << i) != 0 || (told & 1U << (Flip ? count - 1 - i : i)) != 0;
        registers[i] = EMMER_EITHER(exchange, others[i], registers[i]);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static int real_in_run(int size, int rank) {
    return size - rank * count;
  }

  /// One spare item after each run keeps both ways of holding items free of bank conflicts.
  KOKKOS_FORCEINLINE_FUNCTION static int padded(int index) {
    return index + (index >> register_bits);
  }

  // A thread writes only the places that it last read, so one barrier an exchange is enough.

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void striped_to_blocked(Team const& team,
                                                             TileStripe const& stripe,
                                                             Registers& registers) {
    Item* const scratch = team.template scratch<Item>();
    EMMER_UNROLL
    for (int i = 0; i < count; ++i)
      scratch[padded(stripe.start(i)) + padded(i * threads)] = registers[i];
    team.barrier();
    EMMER_UNROLL
    for (int i = 0; i < count; ++i) registers[i] = scratch[team.rank() * (count + 1) + i];
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void blocked_to_striped(Team const& team,
                                                             TileStripe const& stripe,
                                                             Registers& registers) {
    Item* const scratch = team.template scratch<Item>();
    EMMER_UNROLL
    for (int i = 0; i < count; ++i) scratch[team.rank() * (count + 1) + i] = registers[i];
    team.barrier();
    EMMER_UNROLL
    for (int i = 0; i < count; ++i)
      registers[i] = scratch[padded(stripe.start(i)) + padded(i * threads)];
  }
};

/// A pass on bits above the tile's, one stripe a thread.
template <class Items>
struct GlobalPassKernel {
  static constexpr int register_bits = TileShape<typename Items::Item>::register_bits;
  static constexpr int threads = 128;
  static constexpr int resident_teams = 4;

  Items items;
  NetworkPass pass;
  Index last_team;
  bool backward;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    Index const place = backward ? last_team - team.index() : team.index();
    run_stripe<register_bits>(items, items, place * threads + team.rank(), pass);
  }
};

template <class Space, class Items>
void bitonic_sort_gpu(Space const& space, Items const& items) {
  using Shape = TileShape<typename Items::Item>;
  int const stages = ceil_log2(items.size());
  Index const tiles = ceil_div(items.size(), Index{1} << Shape::bits);

  if constexpr (Shape::usable) {
    using Kernel = TileKernel<Items, true>;
    launch_teams(space, "emmer::sort::bitonic_sort_tiles", tiles, Kernel::scratch_bytes,
                 Kernel{items, lesser(stages, Shape::bits), tiles - 1, false});
  }
  // Each launch starts where the one before ended, since that part is still in the L2 cache.
  bool backward = false;
  for (int stage = Shape::bits + 1; stage <= stages; ++stage) {
    for_each_pass(stage, Shape::bits, Shape::register_bits, true, [&](NetworkPass pass) {
      using Kernel = GlobalPassKernel<Items>;
      Index const stripes = stripes_for(items.size(), pass, Shape::register_bits);
      Index const teams = ceil_div(stripes, Kernel::threads);
      backward = !backward;
      launch_teams(space, "emmer::sort::bitonic_merge_stripes", teams, 0,
                   Kernel{items, pass, teams - 1, backward});
    });
    if constexpr (Shape::usable) {
      using Kernel = TileKernel<Items, false>;
      backward = !backward;
      launch_teams(space, "emmer::sort::bitonic_merge_tiles", tiles, Kernel::scratch_bytes,
                   Kernel{items, stage, tiles - 1, backward});
    }
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
