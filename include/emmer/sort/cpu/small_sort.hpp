#pragma once

// Sorts up to 16 vectors of keys in registers. The bitonic network takes each lane, across the
// registers, for a run: then most steps compare whole registers, and need no shuffle.

#include <limits>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/simd/transpose.hpp"
#include "emmer/backend/simd/vector.hpp"
#include "emmer/sort/cpu/rank_vectors.hpp"
#include "emmer/sort/network.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

template <class Key, class Order, int Lanes = simd::native_lanes<Key>>
class SmallSort {
 public:
  static constexpr int max_length = 16 * Lanes;

  static void sort(Key* keys, int length) {
    if (length > 8 * Lanes) return sort_in<16>(keys, length);
    if (length > 4 * Lanes) return sort_in<8>(keys, length);
    if (length > 2 * Lanes) return sort_in<4>(keys, length);
    if (length > Lanes) return sort_in<2>(keys, length);
    if constexpr (Lanes > 1) Narrower::sort_short(keys, length);
  }

  /// For up to two vectors, or four single lanes.
  static void sort_short(Key* keys, int length) {
    if constexpr (Lanes == 1) {
      if (length > 2) return sort_in<4>(keys, length);
    }
    if (length > Lanes) return sort_in<2>(keys, length);
    if constexpr (Lanes > 1) Narrower::sort_short(keys, length);
  }

 private:
  using Vectors = RankVectors<Key, Order, Lanes>;
  using Rank = typename Vectors::Rank;
  using Ranks = typename Vectors::Ranks;
  using Narrower = SmallSort<Key, Order, (sizeof(Ranks) > 16 ? Lanes / 2 : 1)>;

  /// What merge_registers needs, for steps within each lane.
  struct Columns {
    using Item = Ranks;
    static constexpr bool padding_sorts_last = true;
    KOKKOS_FORCEINLINE_FUNCTION static Item reversed(Item item) { return item; }
    KOKKOS_FORCEINLINE_FUNCTION static void order_pair(Item& lo, Item& hi) {
      Item const a = lo;
      Item const b = hi;
      lo = b < a ? b : a;
      hi = b < a ? a : b;
    }
  };

  /// The keys fill more than half of the `Count` registers. A vector that would pass their end is
  /// moved back to end with them.
  template <int Count>
  EMMER_NO_INLINE static void sort_in(Key* keys, int length) {
    constexpr int half = Count / 2;
    int const last = length - Lanes;
    auto const lane_numbers = simd::generate<Ranks>([](int lane) { return Rank{lane}; });
    Ranks const padding = Ranks{} + std::numeric_limits<Rank>::max();
    Ranks registers[Count];
    EMMER_UNROLL
    for (int i = 0; i < half; ++i) registers[i] = Vectors::load(keys + i * Lanes);
    Ranks const places_in_last = lane_numbers + Rank{last};
    EMMER_UNROLL
    for (int i = half; i < Count; ++i) {
      Ranks const loaded = Vectors::load(keys + lesser(i * Lanes, last));
      registers[i] = places_in_last < Rank{i * Lanes} ? padding : loaded;
    }

    constexpr int stages = ceil_log2(Count);
    EMMER_UNROLL
    for (int stage = 1; stage <= stages; ++stage) {
      merge_registers(Columns{}, registers, Count, stage, true);
    }
    merge_columns(registers);
    simd::interleave(registers);

    Key upper[half * Lanes + Lanes];
    EMMER_UNROLL
    for (int i = 0; i < half; ++i) Vectors::store(keys + i * Lanes, registers[i]);
    EMMER_UNROLL
    for (int i = 0; i <= half; ++i) Vectors::store(upper + i * Lanes, registers[half - 1 + i]);
    EMMER_UNROLL
    for (int i = half; i < Count; ++i) {
      int const first = lesser(i * Lanes, last);
      simd::store(keys + first, simd::load<Ranks>(upper + first - (half - 1) * Lanes));
    }
  }

  /// The stages that join groups of `Width` lanes in pairs, up to the whole vector.
  template <int Width = 1, int Count>
  EMMER_HOST_INLINE static void merge_columns(Ranks (&registers)[Count]) {
    if constexpr (Width < Lanes) {
      EMMER_UNROLL
      for (int i = 0; i < Count / 2; ++i) {
        Ranks lo = registers[i];
        Ranks hi = simd::shuffle_xor<2 * Width - 1>(registers[Count - 1 - i]);
        Columns::order_pair(lo, hi);
        registers[i] = simd::blend_by_lane_bit<Width>(lo, hi);
        registers[Count - 1 - i] =
            simd::shuffle_xor<2 * Width - 1>(simd::blend_by_lane_bit<Width>(hi, lo));
      }
      order_lanes<Width / 2>(registers);
      merge_registers(Columns{}, registers, Count, ceil_log2(Count), false);
      merge_columns<2 * Width>(registers);
    }
  }

  template <int Bit, int Count>
  EMMER_HOST_INLINE static void order_lanes([[maybe_unused]] Ranks (&registers)[Count]) {
    if constexpr (Bit > 0) {
      EMMER_UNROLL
      for (Ranks& ranks : registers) {
        Ranks hi = simd::shuffle_xor<Bit>(ranks);
        Columns::order_pair(ranks, hi);
        ranks = simd::blend_by_lane_bit<Bit>(ranks, hi);
      }
      order_lanes<Bit / 2>(registers);
    }
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::sorting
