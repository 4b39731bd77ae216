#pragma once

// Matrices whose rows or columns lie end to end, and are so short that a vector holds several.

#include <array>
#include <utility>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/prefetch.hpp"
#include "emmer/backend/simd/transpose.hpp"
#include "emmer/dense/cpu/lanes.hpp"
#include "emmer/dense/matrix.hpp"

namespace emmer::detail::inline EMMER_ISA::dense {

/// Each run of `Length` elements goes to a slot of its own, whose other places take element `Zero`.
template <int Length, int Slot, int Zero>
struct SpreadToSlots {
  KOKKOS_FUNCTION static constexpr int source(int place) {
    return place % Slot < Length ? place / Slot * Length + place % Slot : Zero;
  }
};

template <int Period>
struct RepeatFirst {
  KOKKOS_FUNCTION static constexpr int source(int place) { return place % Period; }
};

/// In rows of an odd `Length`, a column's entries lie in a different lane of each vector. This
/// takes those of vector number `Vector` from a second argument, and leaves the first one's other
/// lanes.
template <int Length, int Width, int Column, int Vector>
struct BlendColumn {
  KOKKOS_FUNCTION static constexpr int source(int lane) {
    return (Vector * Width + lane) % Length == Column ? Width + lane : lane;
  }
};

/// Puts a column's blended entries in the order of their rows.
template <int Length, int Width, int Column>
struct OrderColumn {
  KOKKOS_FUNCTION static constexpr int source(int row) { return (row * Length + Column) % Width; }
};

/// Its kernels add most of matrix times x to `sums`, and return how many lines they took.
template <class Entry, class Scalar, int Length>
struct PackedProduct {
  using Lanes = VectorLanes<Entry, Scalar>;
  using V = typename Lanes::V;
  using Part = typename Lanes::Part;
  static constexpr int width = Lanes::width;

  EMMER_NO_INLINE static Index add_rows(Matrix<Entry> const matrix, Scalar const* x, Scalar* sums) {
    auto const sums_from = row_summer(Lanes(matrix.conjugated), x);
    Index row = 0;
    for (; row + width <= matrix.rows; row += width) {
      Entry const* const entries = matrix.data + row * Length;
      backend::prefetch_elements(entries, width * Length, backend::stream_ahead_bytes);
      simd::store(sums + row, Lanes::scalars(sums + row) + sums_from(entries));
    }
    if (Index const left = matrix.rows - row; left > 0) {
      Scalar last[width];
      simd::store(last, sums_from(matrix.data + (matrix.rows - width) * Length));
      simd::store(sums + row,
                  Lanes::scalars(sums + row) + Lanes::scalars(last + width - left, Part(left)));
    }
    return matrix.rows;
  }

  /// Each element of x is repeated along its column.
  EMMER_NO_INLINE static Index add_columns(Matrix<Entry> const matrix, Scalar const* x,
                                           Scalar* sums) {
    constexpr int together = width / Length;
    constexpr int chains = 4;
    constexpr int step = chains * together;
    Lanes const lanes(matrix.conjugated);
    V partial[chains] = {};
    Index col = 0;
    // Whole vectors are loaded. The lanes past the last whole column never reach `sums`.
    for (; col + step + width <= matrix.cols; col += step) {
      backend::prefetch_elements(matrix.data + col * Length, step * Length,
                                 backend::stream_ahead_bytes);
      EMMER_UNROLL
      for (int i = 0; i < chains; ++i) {
        Index const first = col + i * together;
        V const factors = Lanes::scalars(x + first);
        partial[i] += lanes.times(
            Lanes::entries(matrix.data + first * Length),
            lanes.factor(Lanes::template shuffled<RepeatEach<Length>>(factors, factors)));
      }
    }
    Scalar totals[width];
    simd::store(totals, (partial[0] + partial[1]) + (partial[2] + partial[3]));
    for (int row = 0; row < Length; ++row) {
      Scalar sum = sums[row];
      for (int i = 0; i < together; ++i) sum += totals[i * Length + row];
      sums[row] = sum;
    }
    return col;
  }

 private:
  static constexpr int slot = 1 << ceil_log2(Length);

  /// Returns a function from the first entry of `width` rows to their sums. Blends are cheaper than
  /// shuffles, but their number grows with the square of the length.
  EMMER_HOST_INLINE static auto row_summer(Lanes const& lanes, Scalar const* x) {
    if constexpr (Length == 3 || Length == 5) {
      return summer_by_columns(lanes, x, std::make_integer_sequence<int, Length>{});
    } else {
      return summer_by_slots(lanes, x);
    }
  }

  template <int... Column>
  EMMER_HOST_INLINE static auto summer_by_columns(Lanes const& lanes, Scalar const* x,
                                                  std::integer_sequence<int, Column...> /*all*/) {
    std::array const factors{lanes.factor(Lanes::repeated(x[Column]))...};
    return [=](Entry const* first) EMMER_INLINE_LAMBDA {
      V const rows[] = {Lanes::entries(first + Column * width)...};
      return (lanes.times(column<Column>(rows, rows[0]), factors[Column]) + ...);
    };
  }

  template <int Column, int Vector = 1>
  EMMER_HOST_INLINE static V column(V const (&rows)[Length], V const& blended) {
    if constexpr (Vector == Length) {
      return Lanes::template shuffled<OrderColumn<Length, width, Column>>(blended, blended);
    } else {
      using Blend = BlendColumn<Length, width, Column, Vector>;
      return column<Column, Vector + 1>(rows,
                                        Lanes::template shuffled<Blend>(blended, rows[Vector]));
    }
  }

  /// Each row gets a slot of a power of two, and a tree of additions turns slots into sums.
  EMMER_HOST_INLINE static auto summer_by_slots(Lanes const& lanes, Scalar const* x) {
    V const padded_x = Lanes::scalars(x, Part(Length));
    auto const factor =
        lanes.factor(Lanes::template shuffled<RepeatFirst<slot>>(padded_x, padded_x));
    Part const rows_of_a_vector(width / slot * Length);
    auto const terms = [=](Entry const* first) EMMER_INLINE_LAMBDA {
      if constexpr (slot == Length) return lanes.times(Lanes::entries(first), factor);
      V const entries = Lanes::entries(first, rows_of_a_vector);
      return lanes.times(
          Lanes::template shuffled<SpreadToSlots<Length, slot, width - 1>>(entries, entries),
          factor);
    };
    return [=](Entry const* first) EMMER_INLINE_LAMBDA { return folded<slot>(first, terms); };
  }

  /// The terms of `Count` vectors, with each run of `Count` added up.
  template <int Count, class Terms>
  EMMER_HOST_INLINE static V folded(Entry const* entries, Terms const& terms) {
    if constexpr (Count == 1) {
      return terms(entries);
    } else {
      V const a = folded<Count / 2>(entries, terms);
      V const b = folded<Count / 2>(entries + Count / 2 * (width / slot * Length), terms);
      return Lanes::template shuffled<simd::UnzipPattern<width, width, 1, 0>>(a, b) +
             Lanes::template shuffled<simd::UnzipPattern<width, width, 1, 1>>(a, b);
    }
  }
};

/// For a contiguous matrix and x. Adds to `sums` the products of its first rows or columns, and
/// returns how many those are: none, unless it is packed.
template <class Entry, class Scalar>
Index add_packed_lines(Matrix<Entry> const& matrix, Scalar const* x, Scalar* sums) {
  constexpr int width = WidestLanes<Entry, Scalar>::width;
  Index taken = 0;
  if constexpr (width >= 4) {
    bool const by_rows = matrix.is_row_major();
    Index const length = by_rows ? matrix.cols : matrix.rows;
    Index const pitch = by_rows ? matrix.row_stride : matrix.col_stride;
    Index const lines = by_rows ? matrix.rows : matrix.cols;
    if (length < 2 || length > width / 2 || pitch != length || lines < (by_rows ? 1 : 2) * width)
      return 0;
    with_constant<width / 2 - 1>(length - 1, [&](auto others) {
      using Product = PackedProduct<Entry, Scalar, others() + 1>;
      taken = by_rows ? Product::add_rows(matrix, x, sums) : Product::add_columns(matrix, x, sums);
    });
  }
  return taken;
}

}  // namespace emmer::detail::inline EMMER_ISA::dense
