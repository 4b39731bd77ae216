#pragma once

// Between short lines in memory and registers, with a line in each lane and a vector for each of
// its reals. The two layouts order the lanes differently.

#include "emmer/arch/compiler.hpp"
#include "emmer/arch/memory.hpp"
#include "emmer/arch/partial.hpp"
#include "emmer/arch/transpose.hpp"
#include "emmer/fft/cpu/rows.hpp"

namespace emmer::detail::fourier::cpu {

/// Takes 16 bytes from each line at a time, so that only shuffles within those remain. A line needs
/// that many, and its last may overlap those before.
template <class V, int Count>
EMMER_HOST_INLINE void load_end_to_end(arch::LaneOf<V> const* lines, V (&reals)[Count]) {
  constexpr int block = arch::lanes_per_block<V>;
  constexpr int later = (arch::lanes_of<V> - block) * Count;
  EMMER_UNROLL
  for (int next = 0; next < Count; next += block) {
    int const n = lesser(next, Count - block);
    V parts[block];
    EMMER_UNROLL
    for (int i = 0; i < block; ++i)
      parts[i] = arch::load_blocks<V>(lines + i * Count + n, lines + later + i * Count + n);
    arch::unzip(parts);
    EMMER_UNROLL
    for (int i = 0; i < block; ++i) reals[n + i] = parts[i];
  }
}

template <class V, int Count>
EMMER_HOST_INLINE void store_end_to_end(V const (&reals)[Count], arch::LaneOf<V>* lines) {
  constexpr int block = arch::lanes_per_block<V>;
  constexpr int later = (arch::lanes_of<V> - block) * Count;
  EMMER_UNROLL
  for (int next = 0; next < Count; next += block) {
    int const n = lesser(next, Count - block);
    V parts[block];
    EMMER_UNROLL
    for (int i = 0; i < block; ++i) parts[i] = reals[n + i];
    arch::unzip(parts);
    EMMER_UNROLL
    for (int i = 0; i < block; ++i)
      arch::store_blocks(lines + i * Count + n, lines + later + i * Count + n, parts[i]);
  }
}

/// Each element of a line is in a stream of its own. Further ahead, they evict each other.
template <class T>
EMMER_HOST_INLINE void prefetch_side_by_side(T const* elements, Index along, int length) {
  EMMER_NO_UNROLL
  for (int n = 0; n < length; ++n) arch::prefetch(elements + n * along, 256);
}

template <class T, class V, int Count>
EMMER_HOST_INLINE void load_side_by_side(T const* elements, Index along, V (&reals)[Count]) {
  EMMER_UNROLL
  for (int n = 0; n < Count; n += is_complex<T> ? 2 : 1, elements += along) {
    if constexpr (is_complex<T>) {
      Complex<V> const row = load_row<RealOf<T>, V>(elements);
      reals[n] = row.re;
      reals[n + 1] = row.im;
    } else {
      reals[n] = load_row<T, arch::lanes_of<V>>(elements);
    }
  }
}

template <class T, class V, int Count>
EMMER_HOST_INLINE void store_side_by_side(V const (&reals)[Count], T* elements, Index along) {
  EMMER_UNROLL
  for (int n = 0; n < Count; n += is_complex<T> ? 2 : 1, elements += along) {
    if constexpr (is_complex<T>) {
      store_row(elements, Complex<V>{reals[n], reals[n + 1]});
    } else {
      store_row(elements, reals[n]);
    }
  }
}

}  // namespace emmer::detail::fourier::cpu
