#pragma once

// Between short lines in memory and registers, with a line in each lane and a vector for each of
// its reals. The two layouts order the lanes differently.

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/prefetch.hpp"
#include "emmer/backend/simd/partial.hpp"
#include "emmer/backend/simd/transpose.hpp"
#include "emmer/fft/cpu/rows.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::cpu {

/// The reals that are moved at a time, of a line of `count`. With 16 bytes, only shuffles within
/// those remain. Whole vectors take fewer accesses, but lose out of cache on lines past `longest`.
template <class V>
constexpr int reals_at_once(int count, int longest) {
  return count % simd::lanes_of<V> == 0 && count <= longest ? simd::lanes_of<V>
                                                            : simd::lanes_per_block<V>;
}

/// A line must have 16 bytes. Its last piece may overlap the one before.
template <class V, int Count>
EMMER_HOST_INLINE void load_end_to_end(simd::LaneOf<V> const* lines, V (&reals)[Count]) {
  constexpr int piece = reals_at_once<V>(Count, 16);
  EMMER_UNROLL
  for (int next = 0; next < Count; next += piece) {
    int const n = lesser(next, Count - piece);
    V parts[piece];
    EMMER_UNROLL
    for (int i = 0; i < piece; ++i) {
      auto const* const first = lines + i * Count + n;
      parts[i] = piece == simd::lanes_of<V> ? simd::load<V>(first)
                                            : simd::load_blocks<V>(first, first + piece * Count);
    }
    simd::unzip(parts);
    EMMER_UNROLL
    for (int i = 0; i < piece; ++i) reals[n + i] = parts[i];
  }
}

template <class V, int Count>
EMMER_HOST_INLINE void store_end_to_end(V const (&reals)[Count], simd::LaneOf<V>* lines) {
  constexpr int piece = reals_at_once<V>(Count, 4 * simd::lanes_of<V>);
  EMMER_UNROLL
  for (int next = 0; next < Count; next += piece) {
    int const n = lesser(next, Count - piece);
    V parts[piece];
    EMMER_UNROLL
    for (int i = 0; i < piece; ++i) parts[i] = reals[n + i];
    simd::unzip(parts);
    EMMER_UNROLL
    for (int i = 0; i < piece; ++i) {
      auto* const first = lines + i * Count + n;
      piece == simd::lanes_of<V> ? simd::store(first, parts[i])
                                 : simd::store_blocks(first, first + piece * Count, parts[i]);
    }
  }
}

/// Each element of a line is in a stream of its own. Further ahead, they evict each other.
template <class T>
EMMER_HOST_INLINE void prefetch_side_by_side(T const* elements, Index along, int length) {
  EMMER_NO_UNROLL
  for (int n = 0; n < length; ++n) backend::prefetch(elements + n * along, 256);
}

template <class T, class V, int Count>
EMMER_HOST_INLINE void load_side_by_side(T const* elements, Index along, V (&reals)[Count]) {
  EMMER_UNROLL
  for (int n = 0; n < Count; n += reals_in<T>, elements += along) {
    if constexpr (is_complex<T>) {
      Complex<V> const row = load_row<RealOf<T>, V>(elements);
      reals[n] = row.re;
      reals[n + 1] = row.im;
    } else {
      reals[n] = load_row<T, simd::lanes_of<V>>(elements);
    }
  }
}

template <class T, class V, int Count>
EMMER_HOST_INLINE void store_side_by_side(V const (&reals)[Count], T* elements, Index along) {
  EMMER_UNROLL
  for (int n = 0; n < Count; n += reals_in<T>, elements += along) {
    if constexpr (is_complex<T>) {
      store_row(elements, Complex<V>{reals[n], reals[n + 1]});
    } else {
      store_row(elements, reals[n]);
    }
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::cpu
