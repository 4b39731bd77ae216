#pragma once

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/simd/vector.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/sort/cpu/vector_items.hpp"
#include "emmer/sort/items.hpp"
#include "emmer/sort/network.hpp"
#include "emmer/sort/settings.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// The network on a CPU. Indices count items, which may be vectors; the steps between the lanes of
/// one vector come at the end of each stage.
template <class Items>
class CpuNetwork {
  using Item = typename Items::Item;

 public:
  /// Items fill half of the registers, and leave the rest for temporaries.
  static constexpr int register_bits =
      Items::lanes == 1 ? 2
                        : ceil_log2(simd::vector_registers / 2 * simd::vector_bytes / sizeof(Item));
  static constexpr int count = 1 << register_bits;
  static constexpr int max_tile_bits =
      greater(ceil_log2(max_cpu_tile_bytes) - ceil_log2(sizeof(Item)), register_bits);

  explicit CpuNetwork(Items const& items) : items_(items) {}

  /// Sorts the `size` items from `first`.
  void sort_tile(Index first, int size) const {
    Tile tile;
    tile.fill(items_, first, size);
    for (int run = 0; run < size; run += count) sort_run(tile.items + run, size - run);
    for (int stage = register_bits + 1; stage <= ceil_log2(size); ++stage) merge(tile, stage, true);
    tile.drain(items_, first);
  }

  /// The end of a stage whose steps on the higher bits are done.
  void merge_tile(Index first, int size) const {
    Tile tile;
    tile.fill(items_, first, size);
    merge(tile, greater(ceil_log2(size), register_bits), false);
    tile.drain(items_, first);
  }

  void run_stripes(Range stripes, NetworkPass pass) const { run_pass(items_, stripes, pass); }

 private:
  using Registers = Item[count];

  /// A thread's copy of a tile, which spares the passes within it all strides and ranking.
  struct Tile {
    Item items[1 << max_tile_bits];
    int size;

    void fill(Items const source, Index first, int real) {
      size = real;
      for (int i = 0; i < real; ++i) items[i] = source.load(first + i);
      for (int i = real; i < round_up(real, count); ++i) items[i] = Items::padding();
    }

    void drain(Items const target, Index first) const {
      for (int i = 0, real = size; i < real; ++i) target.store(first + i, items[i]);
    }
  };

  struct TileAccess {
    Strided<Item> items;
    Index length;
    KOKKOS_FORCEINLINE_FUNCTION Index size() const { return length; }
    KOKKOS_FORCEINLINE_FUNCTION Index plain_size() const { return length; }
    KOKKOS_FORCEINLINE_FUNCTION TileAccess every(Index spacing, Index first) const {
      return {{&items[first], spacing}, length};
    }
    KOKKOS_FORCEINLINE_FUNCTION Item load(Index i) const { return items[i]; }
    KOKKOS_FORCEINLINE_FUNCTION void store(Index i, Item const& item) const { items[i] = item; }
  };

  /// Each shape of pass gets a loop of its own, with no branch but that for a ragged stripe.
  template <int Steps = register_bits, class Memory>
  void run_pass(Memory const& memory, Range stripes, NetworkPass pass) const {
    if constexpr (Steps > 1) {
      if (pass.steps < Steps) return run_pass<Steps - 1>(memory, stripes, pass);
    }
    pass.flip ? run_shaped_pass<Steps, true>(memory, stripes, pass.low_bit)
              : run_shaped_pass<Steps, false>(memory, stripes, pass.low_bit);
  }

  /// `memory` is a copy, so that the compiler knows that stores leave it alone.
  template <int Steps, bool Flip, class Memory>
  EMMER_NO_INLINE void run_shaped_pass(Memory const memory, Range stripes, int low_bit) const {
    NetworkPass const pass{low_bit, Steps, Flip};
    for (Index number = stripes.begin; number < stripes.end; ++number) {
      StridedItems<Steps, Index> const stripe(number, pass);
      if (stripe.is_plain(memory, 0)) [[likely]] {
        Item registers[1 << Steps];
        stripe.load_plain(memory, 0, registers);
        merge_registers(items_, registers, stripe.count, Steps, Flip);
        stripe.store_plain(memory, 0, registers);
      } else {
        run_ragged_stripe<Steps>(memory, number, pass);
      }
    }
  }

  template <int Steps, class Memory>
  EMMER_NO_INLINE void run_ragged_stripe(Memory const memory, Index number,
                                         NetworkPass pass) const {
    run_stripe<Steps>(items_, memory, number, pass);
  }

  EMMER_NO_INLINE void merge(Tile& tile, int stage, bool flip) const {
    int const size = tile.size;
    for_each_pass(stage, register_bits, register_bits, flip, [&](NetworkPass pass) {
      TileAccess const access{{tile.items, 1}, size};
      Index const stripes = stripes_for(size, pass, pass.steps);
      run_pass(access, {0, stripes}, pass);
    });
    for (int run = 0; run < size; run += count) {
      Registers registers;
      copy_run(tile.items + run, registers);
      merge_registers(items_, registers, size - run, register_bits, false);
      merge_lanes<Items::lanes / 2>(registers);
      copy_run(registers, tile.items + run);
    }
  }

  EMMER_HOST_INLINE void sort_run(Item* run, int real) const {
    Registers registers;
    copy_run(run, registers);
    sort_lanes(registers);
    EMMER_NO_UNROLL
    for (int stage = 1; stage <= register_bits; ++stage) {
      merge_registers(items_, registers, real, stage, true);
      merge_lanes<Items::lanes / 2>(registers);
    }
    copy_run(registers, run);
  }

  template <int Bit = 1>
  EMMER_HOST_INLINE static void sort_lanes(Registers& registers) {
    if constexpr (Bit < Items::lanes) {
      EMMER_UNROLL
      for (int i = 0; i < count; ++i) Items::template order_lanes<Bit, 2 * Bit - 1>(registers[i]);
      merge_lanes<Bit / 2>(registers);
      sort_lanes<2 * Bit>(registers);
    }
  }

  template <int Bit>
  EMMER_HOST_INLINE static void merge_lanes([[maybe_unused]] Registers& registers) {
    if constexpr (Bit > 0) {
      EMMER_UNROLL
      for (int i = 0; i < count; ++i) Items::template order_lanes<Bit, Bit>(registers[i]);
      merge_lanes<Bit / 2>(registers);
    }
  }

  EMMER_HOST_INLINE static void copy_run(Item const* from, Item* to) {
    EMMER_UNROLL
    for (int i = 0; i < count; ++i) to[i] = from[i];
  }

  Items items_;
};

template <class Space, class Items>
void run_cpu_network(Space const& space, Items const& items, int tile_bytes) {
  using Network = CpuNetwork<Items>;
  Network const network(items);
  Index const size = items.size();
  int const stages = ceil_log2(size);

  // Smaller tiles give each thread one, down to the 4 KiB whose sort takes as long as a launch.
  int const item_bits = ceil_log2(sizeof(typename Items::Item));
  int const bits_for_all_threads =
      greater(stages - ceil_log2(backend::threads_of(space)), 12 - item_bits);
  int const tile_bits = clamped(lesser(ceil_log2(tile_bytes) - item_bits, bits_for_all_threads),
                                Network::register_bits, Network::max_tile_bits);
  Index const tile_size = Index{1} << tile_bits;
  Index const tiles = ceil_div(size, tile_size);
  auto const size_of = [=](Index tile) {
    return static_cast<int>(lesser(size - tile * tile_size, tile_size));
  };

  launch_range(space, "emmer::sort::bitonic_sort_tiles", tiles,
               [=](Index tile) { network.sort_tile(tile * tile_size, size_of(tile)); });
  for (int stage = tile_bits + 1; stage <= stages; ++stage) {
    for_each_pass(stage, tile_bits, Network::register_bits, true, [&](NetworkPass pass) {
      launch_shares(space, "emmer::sort::bitonic_merge_stripes",
                    stripes_for(size, pass, pass.steps),
                    [=](Range stripes, Index /*thread*/) { network.run_stripes(stripes, pass); });
    });
    launch_range(space, "emmer::sort::bitonic_merge_tiles", tiles,
                 [=](Index tile) { network.merge_tile(tile * tile_size, size_of(tile)); });
  }
}

template <class Space, class Key, class Value, class Order>
void bitonic_sort_cpu(Space const& space, ScalarItems<Key, Value, Order> const& items,
                      int tile_bytes) {
  if constexpr (fits_vectors<Key, Value, Order>) {
    run_cpu_network(space, VectorItems<Key, Value, Order>(items), tile_bytes);
  } else {
    run_cpu_network(space, items, tile_bytes);
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
