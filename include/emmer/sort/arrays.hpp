#pragma once

// What the sorting kernels see of their arguments.

#include <Kokkos_Core.hpp>
#include <cstring>
#include <type_traits>

#include "emmer/backend/intrinsics.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/core/strided.hpp"
#include "emmer/core/workspace.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// The value type of a sort of keys alone.
struct NoValue {};

template <class Value>
inline constexpr bool has_values = !std::is_same_v<Value, NoValue>;

/// On the calling thread of a CPU.
template <class T>
void copy_elements(Strided<T> to, Strided<T> from, Index count) {
  if (to.stride == 1 && from.stride == 1) {
    std::memcpy(static_cast<void*>(to.data), from.data, count * sizeof(T));
  } else {
    for (Index i = 0; i < count; ++i) to[i] = from[i];
  }
}

/// One sequence of keys, each with its value.
template <class Key, class Value>
struct Pairs {
  Strided<Key> keys;
  Strided<Value> values;

  KOKKOS_FORCEINLINE_FUNCTION Pairs from(Index first) const {
    if constexpr (has_values<Value>) {
      return {keys.from(first), values.from(first)};
    } else {
      return {keys.from(first), values};
    }
  }
};

/// The same with contiguous keys, for a CPU's inner loops.
template <class Key, class Value>
struct DensePairs {
  Key* keys;
  Strided<Value> values;

  DensePairs from(Index first) const {
    return {keys + first, has_values<Value> ? values.from(first) : values};
  }

  Value value(Index i) const {
    if constexpr (has_values<Value>) {
      return values[i];
    } else {
      return {};
    }
  }

  void set(Index i, DensePairs const& source, Index source_index) const {
    keys[i] = source.keys[source_index];
    if constexpr (has_values<Value>) values[i] = source.values[source_index];
  }

  void copy(DensePairs const& source, Index count) const {
    copy_elements<Key>({keys}, {source.keys}, count);
    if constexpr (has_values<Value>) copy_elements(values, source.values, count);
  }
};

/// Many sequences. A matrix's lines are its rows; a segment's line is the index where it begins.
template <class T>
struct Lines {
  T* data = nullptr;
  Index line_stride = 1;
  Index stride = 1;

  KOKKOS_FORCEINLINE_FUNCTION T& operator()(Index line, Index place) const {
    return data[line * line_stride + place * stride];
  }
};

template <class Key, class Value>
struct PairLines {
  Lines<Key> keys;
  Lines<Value> values;

  KOKKOS_FORCEINLINE_FUNCTION Pairs<Key, Value> line(Index number) const {
    Pairs<Key, Value> pairs{{&keys(number, 0), keys.stride}, {}};
    if constexpr (has_values<Value>) pairs.values = {&values(number, 0), values.stride};
    return pairs;
  }
};

/// The lines that begin at each element.
template <class Key, class Value>
PairLines<Key, Value> suffixes(Pairs<Key, Value> const& pairs) {
  return {{pairs.keys.data, pairs.keys.stride, pairs.keys.stride},
          {pairs.values.data, pairs.values.stride, pairs.values.stride}};
}

template <class Value>
struct StopOnBadSegment {
  KOKKOS_FUNCTION void operator()() const {
    backend::stop_kernel(
        has_values<Value>
            ? "emmer::segmented_sort_by_key: the offsets decrease, or lie outside the keys"
            : "emmer::segmented_sort: the offsets decrease, or lie outside the keys");
  }
};

template <AnyView Keys>
KOKKOS_FUNCTION Pairs<ElementOf<Keys>, NoValue> pairs_of(Keys const& keys) {
  return {strided(keys), {}};
}

template <AnyView Keys, AnyView Values>
KOKKOS_FUNCTION Pairs<ElementOf<Keys>, ElementOf<Values>> pairs_of(Keys const& keys,
                                                                   Values const& values) {
  return {strided(keys), strided(values)};
}

template <AnyView Keys>
PairLines<ElementOf<Keys>, NoValue> rows_of(Keys const& keys) {
  return {{keys.data(), stride_of(keys, 0), stride_of(keys, 1)}, {}};
}

template <AnyView Keys, AnyView Values>
PairLines<ElementOf<Keys>, ElementOf<Values>> rows_of(Keys const& keys, Values const& values) {
  return {rows_of(keys).keys, rows_of(values).keys};
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting

template <>
inline constexpr emmer::detail::Index emmer::detail::stored_bytes<emmer::detail::sorting::NoValue> =
    0;
