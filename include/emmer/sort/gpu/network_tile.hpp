#pragma once

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/sort/gpu/bitonic.hpp"
#include "emmer/sort/gpu/tiles.hpp"
#include "emmer/sort/items.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// The tile sorter for ranks. The first `level` stages of the bitonic network sort every slot.
template <class Key, class Order>
struct NetworkSorter {
  using Items = ScalarItems<Key, NoValue, Order>;
  using Network = TileKernel<Items, true>;
  using Item = typename Items::Item;

  static constexpr char const* label = "emmer::sort::network_tiles";
  static constexpr int bits = Network::Shape::bits;
  static constexpr int threads = Network::threads;

  static constexpr int scratch_bytes = Network::scratch_bytes;

  /// Listed runs wait for memory twice, and gain more from a third team than they lose by spills.
  static constexpr int resident_teams(bool regular) { return regular ? 2 : 3; }

  Order order;

  template <class Team, class Tile>
  KOKKOS_FORCEINLINE_FUNCTION void sort(Team const& team, Tile const& tile,
                                        PairLines<Key, NoValue> const& source,
                                        PairLines<Key, NoValue> const& target) const {
    constexpr int count = Network::count;
    Item* const scratch = team.template scratch<Item>();
    Item* const my_run = scratch + Network::padded(team.rank() * count);

    TileTraversal<NetworkSorter> const traversal(tile, team.rank());
    Key keys[count];
    EMMER_UNROLL
    for (Key& key : keys) key = Ranking<Key, Order>::last_key();
    traversal.for_each(tile, source.keys, [&](int i, Key const& key) { keys[i] = key; });
    EMMER_UNROLL
    for (int i = 0; i < count; ++i) {
      scratch[Network::padded(traversal.index(i))] = {Items::rank_of_key(keys[i])};
    }
    team.barrier();

    Item registers[count];
    EMMER_UNROLL
    for (int i = 0; i < count; ++i) registers[i] = my_run[i];
    Network{{{}, {}, 0, order}, tile.level, 0, false}.sort_runs(team, count * threads, registers);
    EMMER_UNROLL
    for (int i = 0; i < count; ++i) my_run[i] = registers[i];
    team.barrier();

    TileTraversal<NetworkSorter> const traversal_back(tile, backend::opaque(team.rank()));
    EMMER_UNROLL
    for (int i = 0; i < count; ++i) {
      keys[i] = Items::key_of_rank(scratch[Network::padded(traversal_back.index(i))].key);
    }
    traversal_back.for_each(tile, target.keys, [&](int i, Key& key) { key = keys[i]; });
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::sorting
