#pragma once

// Batcher's bitonic network, in the form where every comparator puts the lesser item at the lower
// index. Stage s merges sorted runs of 2^(s-1) items in s steps, one for each index bit from s-1
// down to 0. Its first step, the flip, pairs i with i ^ (2^s - 1); a later step pairs i with
// i ^ 2^bit. Padding past the end would never move, so it need not exist, and any length works.

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// The last `steps` steps of a stage, on registers that hold items in rising order of index. Only
/// the first `real` of them lie before the end.
template <class Items, int Count>
KOKKOS_FORCEINLINE_FUNCTION void merge_registers(Items const& items,
                                                 typename Items::Item (&registers)[Count], int real,
                                                 int steps, bool flip) {
  constexpr int bits = ceil_log2(Count);
  EMMER_UNROLL
  for (int bit = bits - 1; bit >= 0; --bit) {
    if (flip && bit == steps - 1) {
      EMMER_UNROLL
      for (int hi = 0; hi < Count; ++hi) {
        if ((hi >> bit) % 2 == 0 || !(Items::padding_sorts_last || hi < real)) continue;
        auto mirrored = Items::reversed(registers[hi]);
        items.order_pair(registers[hi ^ ((2 << bit) - 1)], mirrored);
        registers[hi] = Items::reversed(mirrored);
      }
    } else if (bit < steps) {
      EMMER_UNROLL
      for (int hi = 0; hi < Count; ++hi) {
        if ((hi >> bit) % 2 == 0 || !(Items::padding_sorts_last || hi < real)) continue;
        items.order_pair(registers[hi ^ (1 << bit)], registers[hi]);
      }
    }
  }
}

/// Steps of one stage that run on one load into registers: those on bits [low_bit, low_bit +
/// steps).
struct NetworkPass {
  int low_bit;
  int steps;
  bool flip;
};

/// A stripe: the items that one thread holds during a pass, 2^RegisterBits of them, 2^low_bit
/// apart.
template <int RegisterBits, class Int>
class StridedItems {
 public:
  static constexpr int count = 1 << RegisterBits;

  KOKKOS_FORCEINLINE_FUNCTION StridedItems(Int number, NetworkPass pass)
      : spacing_(Int{1} << pass.low_bit),
        first_((number >> pass.low_bit << (pass.low_bit + RegisterBits)) +
               (number & (spacing_ - 1))),
        // A flip also inverts the bits below the pass, so the upper runs are read from their ends.
        mirrored_first_(first_ ^ (spacing_ - 1)),
        upper_run_(pass.flip ? 1 << (pass.steps - 1) : 0) {}

  /// The index of an item, less `tooth` spacings.
  KOKKOS_FORCEINLINE_FUNCTION Int start(int tooth) const {
    return pick(tooth, first_, mirrored_first_);
  }

  KOKKOS_FORCEINLINE_FUNCTION Int index(int tooth) const { return start(tooth) + tooth * spacing_; }

  /// How many of its items lie below `size`.
  KOKKOS_FORCEINLINE_FUNCTION int real(Index size) const {
    if (index(count - 1) < size) return count;
    int teeth = 0;
    EMMER_NO_UNROLL
    while (index(teeth) < size) ++teeth;
    return teeth;
  }

  /// Whether `memory` has quick access to all of its items, with `origin` added to their indices.
  template <class Memory>
  KOKKOS_FORCEINLINE_FUNCTION bool is_plain(Memory const& memory, Index origin) const {
    return origin + index(count - 1) < memory.plain_size();
  }

  template <class Memory, class Item>
  KOKKOS_FORCEINLINE_FUNCTION void load_plain(Memory const& memory, Index origin,
                                              Item (&registers)[count]) const {
    auto const straight = memory.every(spacing_, origin + first_);
    auto const mirrored = memory.every(spacing_, origin + mirrored_first_);
    EMMER_UNROLL
    for (int i = 0; i < count; ++i) registers[i] = pick(i, straight, mirrored).load(i);
  }

  template <class Memory, class Item>
  KOKKOS_FORCEINLINE_FUNCTION void store_plain(Memory const& memory, Index origin,
                                               Item const (&registers)[count]) const {
    auto const straight = memory.every(spacing_, origin + first_);
    auto const mirrored = memory.every(spacing_, origin + mirrored_first_);
    EMMER_UNROLL
    for (int i = 0; i < count; ++i) pick(i, straight, mirrored).store(i, registers[i]);
  }

  /// Loads its items, and pads for those past the end.
  template <class Memory, class Item>
  KOKKOS_FORCEINLINE_FUNCTION void load(Memory const& memory, Index origin, Item const& padding,
                                        Item (&registers)[count]) const {
    if (is_plain(memory, origin)) return load_plain(memory, origin, registers);
    // Loading the first item again for each missing one leaves no branch between the loads.
    int const teeth = real(memory.size() - origin);
    EMMER_UNROLL
    for (int i = 0; i < count; ++i) {
      Item const item =
          memory.load(i < teeth ? origin + index(i) : origin + (teeth > 0 ? first_ : 0));
      registers[i] = EMMER_EITHER(i < teeth, item, padding);
    }
  }

  template <class Memory, class Item>
  KOKKOS_FORCEINLINE_FUNCTION void store(Memory const& memory, Index origin,
                                         Item const (&registers)[count]) const {
    if (is_plain(memory, origin)) return store_plain(memory, origin, registers);
    int const teeth = real(memory.size() - origin);
    EMMER_UNROLL
    for (int i = 0; i < count; ++i) {
      if (i < teeth) memory.store(origin + index(i), registers[i]);
    }
  }

 private:
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T pick(int tooth, T straight, T mirrored) const {
    if ((tooth & upper_run_) != 0) return mirrored;
    return straight;
  }

  Int spacing_;
  Int first_;
  Int mirrored_first_;
  int upper_run_;
};

/// The stripes of 2^register_bits items that cover `size` items.
KOKKOS_INLINE_FUNCTION Index stripes_for(Index size, NetworkPass pass, int register_bits) {
  Index const whole_spans = size >> (pass.low_bit + register_bits);
  Index const rest = size - (whole_spans << (pass.low_bit + register_bits));
  return (whole_spans << pass.low_bit) + lesser(rest, Index{1} << pass.low_bit);
}

/// One stripe's share of a pass, from `memory` to `memory`.
template <int RegisterBits, class Items, class Memory>
KOKKOS_FORCEINLINE_FUNCTION void run_stripe(Items const& items, Memory const& memory, Index number,
                                            NetworkPass pass) {
  StridedItems<RegisterBits, Index> const stripe(number, pass);
  int const real = stripe.real(memory.size());
  if (real < 2) return;
  typename Items::Item registers[1 << RegisterBits];
  stripe.load(memory, 0, Items::padding(), registers);
  merge_registers(items, registers, real, pass.steps, pass.flip);
  stripe.store(memory, 0, registers);
}

/// Calls run(pass) for the fewest passes that do the steps of `stage` down to `floor_bit`.
EMMER_TAKES_HOST_LAMBDAS
template <class Run>
KOKKOS_FUNCTION void for_each_pass(int stage, int floor_bit, int register_bits, bool flip,
                                   Run const& run) {
  for (int top = stage; top > floor_bit;) {
    int const steps = (top - floor_bit - 1) % register_bits + 1;
    run(NetworkPass{top - steps, steps, flip && top == stage});
    top -= steps;
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
