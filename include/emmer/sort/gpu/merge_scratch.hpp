#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include "emmer/backend/compiler.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/sort/arrays.hpp"
#include "emmer/sort/items.hpp"
#include "emmer/sort/merge_path.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// Whether `other` ends up before `key`, given which of the two came first.
template <class Key, class Order>
KOKKOS_FORCEINLINE_FUNCTION bool ends_before(Order const& order, Key const& other, Key const& key,
                                             bool other_came_first) {
  bool const other_precedes = order(other, key);
  bool const key_precedes = order(key, other);
  return other_precedes || (other_came_first && !key_precedes);
}

/// Stable merges in a team's scratch, where each thread makes `per_thread` neighbouring outputs.
template <class Key, class Order>
struct ScratchMerge {
  /// A key too large for scratch is represented by its address, and moved last, as values are.
  static constexpr bool keys_fit = sizeof(Key) <= 32 && alignof(Key) <= 16;
  using Handle = std::conditional_t<keys_fit, Held<Key>, Key const*>;

  static constexpr int threads = 256;
  static constexpr int run_bits = 4 - greater(ceil_log2(sizeof(Handle)) - 2, 0);
  static constexpr int per_thread = 1 << run_bits;
  static constexpr int capacity = threads * per_thread;

  /// An array in scratch. A spare element after each thread's run keeps those in different banks.
  /// A thread with nothing left to merge reads on past the end, and ignores what it gets.
  template <class T>
  struct Padded {
    T elements[(threads + 1) * (per_thread + 1) + 1];

    KOKKOS_FORCEINLINE_FUNCTION T& operator[](unsigned i) { return elements[i + (i >> run_bits)]; }
    KOKKOS_FORCEINLINE_FUNCTION T* run(int rank) { return elements + rank * (per_thread + 1); }

    /// Element i * threads + rank.
    KOKKOS_FORCEINLINE_FUNCTION T& striped(int i, int rank) {
      return elements[i * (threads + threads / per_thread) + rank + (rank >> run_bits)];
    }
  };

  /// Each thread searches for its own part of a merge. With an order that is not a strict weak one
  /// the parts may overlap or leave gaps, so neighbours compare where they meet.
  static constexpr bool checks_boundaries = !is_trusted<Key, Order>;

  /// In scratch: where in the first run each thread's part begins.
  struct Boundaries {
    std::uint16_t begins[checks_boundaries ? threads : 1];
  };

  Order order;

  KOKKOS_FORCEINLINE_FUNCTION static Handle handle_of(Key const& key) {
    if constexpr (keys_fit) {
      return key;
    } else {
      return &key;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static Key const& key_of(Handle const& handle) {
    if constexpr (keys_fit) {
      return handle;
    } else {
      return *handle;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION bool before(Handle const& a, Handle const& b) const {
    return order(key_of(a), key_of(b));
  }

  /// A thread's outputs of the merge of [begin, middle) and [middle, end), and where each
  /// was found. Returns where the next thread's part of the first run must begin.
  KOKKOS_FORCEINLINE_FUNCTION int merge(Padded<Handle>& handles,
                                        [[maybe_unused]] Boundaries& boundaries, int begin,
                                        int middle, int end, int rank, Handle (&merged)[per_thread],
                                        int (&sources)[per_thread]) const {
    int const first = rank * per_thread;
    int const skipped = lesser(first, end) - begin;
    int const from_a = merge_split(middle - begin, end - middle, skipped, [&](int i, int j) {
      return before(handles[middle + j], handles[begin + i]);
    });
    int a = begin + from_a;
    int b = middle + skipped - from_a;
    if constexpr (checks_boundaries) boundaries.begins[rank] = a;
    Handle head_a = handles[a];
    Handle head_b = handles[b];
    EMMER_UNROLL
    for (int i = 0; i < per_thread; ++i) {
      bool const take_b = b < end && (a >= middle || before(head_b, head_a));
      merged[i] = take_b ? head_b : head_a;
      sources[i] = take_b ? b : a;
      int const next = sources[i] + 1;
      Handle const head = handles[next];
      a = take_b ? a : next;
      b = take_b ? next : b;
      head_a = take_b ? head_a : head;
      head_b = take_b ? head : head_b;
    }
    return a;
  }

  /// A barrier after `merge`, given its result. The last part of a merge has no neighbour.
  KOKKOS_FORCEINLINE_FUNCTION static bool misses_neighbour(Boundaries const& boundaries, int end,
                                                           int rank, int reached) {
    return (rank + 1) * per_thread < end && boundaries.begins[rank + 1] != reached;
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::sorting
