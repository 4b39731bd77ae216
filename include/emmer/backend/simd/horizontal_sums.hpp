#pragma once

// Sums across the lanes of several CPU vectors at once, which shares the shuffles among them.

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/simd/transpose.hpp"
#include "emmer/backend/simd/vector.hpp"

namespace emmer::detail::inline EMMER_ISA::simd {

inline constexpr int sums_at_once = 4;

/// For vectors whose elements take `Parts` lanes each.
template <class V, int Parts = 1>
class HorizontalSums {
  using Real = LaneOf<V>;
  static constexpr int lanes = lanes_of<V>;

 public:
  /// Stores the sum of the elements of each of sums_at_once vectors.
  EMMER_HOST_INLINE static void store(V const* vectors, Real* totals) {
    constexpr int together = lesser(lanes / Parts, sums_at_once);
    EMMER_UNROLL
    for (int i = 0; i < sums_at_once; i += together)
      simd::store(totals + i * Parts, halved_to<together * Parts>(folded<together>(vectors + i)));
  }

 private:
  /// One vector, whose element i is a part of the total of vectors[i % Count].
  template <int Count>
  EMMER_HOST_INLINE static V folded(V const* vectors) {
    if constexpr (Count == 1) {
      return vectors[0];
    } else {
      // Shuffles stay within 16 bytes where those hold a whole group.
      constexpr bool in_block = sizeof(Real) * Parts * sums_at_once == 16;
      constexpr int span = in_block ? sums_at_once : Count * Parts;
      constexpr int run = in_block ? 1 : span / 2;
      V const a = folded<Count / 2>(vectors);
      V const b = folded<Count / 2>(vectors + Count / 2);
      return shuffle<UnzipPattern<lanes, span, run, 0>>(a, b) +
             shuffle<UnzipPattern<lanes, span, run, 1>>(a, b);
    }
  }

  template <int Lanes, class Wider>
  EMMER_HOST_INLINE static Vector<Real, Lanes> halved_to(Wider const& vector) {
    if constexpr (lanes_of<Wider> == Lanes) {
      return vector;
    } else {
      using Half = Vector<Real, lanes_of<Wider> / 2>;
      return halved_to<Lanes>(generate<Half>([&](int i) { return vector[i]; }) +
                              generate<Half>([&](int i) { return vector[i + lanes_of<Half>]; }));
    }
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::simd
