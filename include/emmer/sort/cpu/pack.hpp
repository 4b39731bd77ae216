#pragma once

// Copies between strided lines and a buffer in which each is contiguous.

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/simd/transpose.hpp"
#include "emmer/backend/simd/vector.hpp"
#include "emmer/sort/arrays.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// `height` runs of `width` elements become `width` runs of `height`. Both are a vector at least,
/// and a square that would pass an end is moved back.
template <class Word>
EMMER_NO_INLINE void transpose_runs(Word* to, Index to_pitch, Word const* from, Index from_pitch,
                                    Index height, Index width) {
  constexpr int side = lesser<int>(simd::native_lanes<Word>, 8);
  using V = simd::Vector<Word, side>;
  auto const move_square = [&](Index row, Index col) EMMER_INLINE_LAMBDA {
    V square[side];
    EMMER_UNROLL
    for (int i = 0; i < side; ++i) square[i] = simd::load<V>(from + (row + i) * from_pitch + col);
    simd::unzip(square);
    EMMER_UNROLL
    for (int i = 0; i < side; ++i) simd::store(to + (col + i) * to_pitch + row, square[i]);
  };
  // Runs that lie far apart may share a set of the cache, so each is finished before the next.
  if (from_pitch > to_pitch) {
    for (Index row = 0; row < height; row += side) {
      for (Index col = 0; col < width; col += side)
        move_square(lesser(row, height - side), lesser(col, width - side));
    }
  } else {
    for (Index col = 0; col < width; col += side) {
      for (Index row = 0; row < height; row += side)
        move_square(lesser(row, height - side), lesser(col, width - side));
    }
  }
}

/// Copies `count` lines of `length` elements.
template <class T>
EMMER_NO_INLINE void copy_lines(Lines<T> const to, Lines<T> const from, Index count, Index length) {
  if constexpr (sizeof(T) == 4 || sizeof(T) == 8) {
    using Word = UnsignedOfSize<sizeof(T)>;
    auto* const target = reinterpret_cast<Word*>(to.data);
    auto const* const source = reinterpret_cast<Word const*>(from.data);
    if (lesser(count, length) >= lesser(simd::native_lanes<Word>, 8)) {
      if (from.line_stride == 1 && to.stride == 1)
        return transpose_runs(target, to.line_stride, source, from.stride, length, count);
      if (from.stride == 1 && to.line_stride == 1)
        return transpose_runs(target, to.stride, source, from.line_stride, count, length);
    }
  }
  for (Index place = 0; place < length; ++place) {
    for (Index line = 0; line < count; ++line) to(line, place) = from(line, place);
  }
}

template <class Key, class Value>
void copy_lines(PairLines<Key, Value> const& to, PairLines<Key, Value> const& from, Index count,
                Index length) {
  copy_lines(to.keys, from.keys, count, length);
  if constexpr (has_values<Value>) copy_lines(to.values, from.values, count, length);
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
