#pragma once

// Transposes between records that lie end to end in CPU vectors and one vector a field.
//
// Shuffles within 16-byte blocks, and shuffles of whole blocks, are single cheap instructions on
// every CPU, so only those are used. The price is that records come out in a fixed, shuffled order.

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/simd/vector.hpp"

namespace emmer::detail::inline EMMER_ISA::simd {

template <class V>
inline constexpr int lanes_per_block =
    lesser(16 / static_cast<int>(sizeof(LaneOf<V>)), lanes_of<V>);

/// Within each `Span` lanes: the even (or odd) runs of `Run` lanes of a, then those of b.
template <int Lanes, int Span, int Run, int Odd>
struct UnzipPattern {
  KOKKOS_FUNCTION static constexpr int source(int lane) {
    int const run = lane % Span / Run * 2 + Odd;
    int const runs = Span / Run;
    return run / runs * Lanes + lane / Span * Span + run % runs * Run + lane % Run;
  }
};

/// Within each `Span` lanes: the low (or high) runs of a and of b, in turn. It undoes UnzipPattern.
template <int Lanes, int Span, int Run, int High>
struct ZipPattern {
  KOKKOS_FUNCTION static constexpr int source(int lane) {
    int const run = High * (Span / Run) + lane % Span / Run;
    return run % 2 * Lanes + lane / Span * Span + run / 2 * Run + lane % Run;
  }
};

/// The lanes that the step which splits off field bit `Bit` moves within, and together.
template <class V, int Bit>
struct TransposeStep {
  static constexpr bool within_blocks = Bit < lanes_per_block<V>;
  static constexpr int span = within_blocks ? lanes_per_block<V> : lanes_of<V>;
  static constexpr int run = within_blocks ? 1 : lanes_per_block<V>;
};

/// From records of `Fields` elements to one vector a field. With as many fields as lanes it is the
/// plain transpose.
template <int Bit = 1, class V, int Fields>
EMMER_HOST_INLINE void unzip(V (&vectors)[Fields]) {
  if constexpr (Bit < Fields && ManyLanes<V>) {
    using Step = TransposeStep<V, Bit>;
    V next[Fields];
    EMMER_UNROLL
    for (int i = 0; i < Fields / 2; ++i) {
      V const a = vectors[2 * i];
      V const b = vectors[2 * i + 1];
      next[i] = shuffle<UnzipPattern<lanes_of<V>, Step::span, Step::run, 0>>(a, b);
      next[Fields / 2 + i] = shuffle<UnzipPattern<lanes_of<V>, Step::span, Step::run, 1>>(a, b);
    }
    EMMER_UNROLL
    for (int i = 0; i < Fields; ++i) vectors[i] = next[i];
    unzip<2 * Bit>(vectors);
  }
}

/// Undoes unzip.
template <int Bit = 1, class V, int Fields>
EMMER_HOST_INLINE void zip(V (&vectors)[Fields]) {
  if constexpr (Bit < Fields && ManyLanes<V>) {
    zip<2 * Bit>(vectors);
    using Step = TransposeStep<V, Bit>;
    V next[Fields];
    EMMER_UNROLL
    for (int i = 0; i < Fields / 2; ++i) {
      V const a = vectors[i];
      V const b = vectors[Fields / 2 + i];
      next[2 * i] = shuffle<ZipPattern<lanes_of<V>, Step::span, Step::run, 0>>(a, b);
      next[2 * i + 1] = shuffle<ZipPattern<lanes_of<V>, Step::span, Step::run, 1>>(a, b);
    }
    EMMER_UNROLL
    for (int i = 0; i < Fields; ++i) vectors[i] = next[i];
  }
}

/// From one vector a field to records that lie end to end, in the lanes' own order.
template <class V, int Fields>
EMMER_HOST_INLINE void interleave(V (&vectors)[Fields]) {
  constexpr int lanes = lanes_of<V>;
  V next[Fields];
  if constexpr (Fields >= lanes) {
    EMMER_UNROLL
    for (int square = 0; square < Fields / lanes; ++square) {
      V rows[lanes];
      EMMER_UNROLL
      for (int i = 0; i < lanes; ++i) rows[i] = vectors[square * lanes + i];
      unzip(rows);
      EMMER_UNROLL
      for (int i = 0; i < lanes; ++i) next[i * (Fields / lanes) + square] = rows[i];
    }
    EMMER_UNROLL
    for (int i = 0; i < Fields; ++i) vectors[i] = next[i];
  } else {
    EMMER_UNROLL
    for (int zipped = 1; zipped < Fields; zipped *= 2) {
      EMMER_UNROLL
      for (int i = 0; i < Fields / 2; ++i) {
        next[2 * i] = shuffle<ZipPattern<lanes, lanes, 1, 0>>(vectors[i], vectors[Fields / 2 + i]);
        next[2 * i + 1] =
            shuffle<ZipPattern<lanes, lanes, 1, 1>>(vectors[i], vectors[Fields / 2 + i]);
      }
      EMMER_UNROLL
      for (int i = 0; i < Fields; ++i) vectors[i] = next[i];
    }
  }
}

/// Which of the pairs in two vectors unzip puts in `lane`.
template <class V>
constexpr int pair_in_lane(int lane) {
  if constexpr (ManyLanes<V>) {
    return UnzipPattern<lanes_of<V>, lanes_per_block<V>, 1, 0>::source(lane) / 2;
  } else {
    return lane;
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::simd
