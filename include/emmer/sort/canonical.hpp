#pragma once

// Sorts that differ only in their types' names are one instantiation. The standard orders become
// our own, numbers among the values are moved as words, and a sort is stable only where that shows.

#include <atomic>
#include <cstdint>
#include <type_traits>

#include "emmer/core/workspace.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/sort/arrays.hpp"
#include "emmer/sort/compiled.hpp"
#include "emmer/sort/dispatch.hpp"
#include "emmer/sort/order.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

template <class Value>
using MovedAs =
    std::conditional_t<std::is_arithmetic_v<Value> && (sizeof(Value) == 4 || sizeof(Value) == 8),
                       UnsignedOfSize<sizeof(Value)>, Value>;

template <Stability Ties, class Key, class Value, class Order>
inline constexpr Stability visible_stability =
    ranks_suffice<Ties, Key, Value, KnownOrder<Key, Order>> ? Stability::unstable : Ties;

template <class Key, class Value>
Pairs<Key, MovedAs<Value>> with_words(Pairs<Key, Value> const& pairs) {
  return {pairs.keys, {reinterpret_cast<MovedAs<Value>*>(pairs.values.data), pairs.values.stride}};
}

template <class Key, class Value>
PairLines<Key, MovedAs<Value>> with_words(PairLines<Key, Value> const& lines) {
  auto const [data, line_stride, stride] = lines.values;
  return {lines.keys, {reinterpret_cast<MovedAs<Value>*>(data), line_stride, stride}};
}

/// A compiler takes it that a word is no float. It moves no access of the caller's past either end
/// of this one's life.
struct AliasingBarrier {
  AliasingBarrier() { std::atomic_signal_fence(std::memory_order_seq_cst); }
  ~AliasingBarrier() { std::atomic_signal_fence(std::memory_order_seq_cst); }
};

template <Stability Ties, class Space, class Key, class Value, class Order>
void sort_array(Context<Space>& context, Pairs<Key, Value> const& pairs, Index length,
                Order const& order) {
  AliasingBarrier const barrier;
  dispatch_array<visible_stability<Ties, Key, Value, Order>>(context, with_words(pairs), length,
                                                             recognized<Key>(order));
}

template <Stability Ties, class Space, class Key, class Value, class Order>
void sort_each_row(Context<Space>& context, PairLines<Key, Value> const& lines, Index rows,
                   Index length, Order const& order) {
  AliasingBarrier const barrier;
  dispatch_rows<Ties>(context, with_words(lines), rows, length, recognized<Key>(order));
}

template <Stability Ties, class Space, class Key, class Value, class Offset, class Order>
void sort_segments(Context<Space>& context, Pairs<Key, Value> const& pairs, Index length,
                   Strided<Offset const> offsets, Index segments, Order const& order) {
  // An unsigned offset that does not fit is past the keys either way.
  using Canonical = std::conditional_t<sizeof(Offset) == 8, std::int64_t, Offset>;
  AliasingBarrier const barrier;
  dispatch_segments<Ties>(
      context, with_words(pairs), length,
      Strided<Canonical const>{reinterpret_cast<Canonical const*>(offsets.data), offsets.stride},
      segments, recognized<Key>(order));
}

template <class Space>
void bin_items(Context<Space>& context, Binning const& binning) {
  AliasingBarrier const barrier;
  dispatch_bin(context, binning);
}

template <class Space>
void move_rows(Context<Space>& context, RowMoves const& moves) {
  AliasingBarrier const barrier;
  dispatch_moves(context, moves);
}

template <class Key, class Place>
struct NumberKey {
  Strided<Key const> keys;
  Pairs<Key, Place> numbered;

  KOKKOS_FUNCTION void operator()(Index i) const {
    numbered.keys[i] = keys[i];
    numbered.values[i] = static_cast<Place>(i);
  }
};

template <class Space, class Key, class Place, class Order>
void sort_places(Context<Space>& context, Strided<Key const> keys, Strided<Place> places,
                 Index length, Order const& order) {
  HeldArrays held(context);
  Pairs<Key, Place> const numbered{{held.template take<Key>(length)}, places};
  launch_elements(context.space(), "emmer::sort::number_keys", length,
                  NumberKey<Key, Place>{keys, numbered});
  sort_array<Stability::stable>(context, numbered, length, order);
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
