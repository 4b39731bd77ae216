#pragma once

// A batch of small matrices that are contiguous along their rows or their columns. A product's sums
// stay in registers. Those of a few products then gather on the stack, and finish y together.

#include <type_traits>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/prefetch.hpp"
#include "emmer/backend/simd/pick.hpp"
#include "emmer/dense/batch.hpp"
#include "emmer/dense/cpu/lanes.hpp"

namespace emmer::detail::inline EMMER_ISA::dense {

/// The most rows or columns, which bounds the stack.
inline constexpr Index max_small_length = 256;

/// Its kernels write the sums of `count` products end to end, and up to a vector of rubbish after
/// them. They take a copy of it, which stays in registers since no store can change it.
template <class Entry, class Scalar>
struct SmallProducts {
  using Lanes = WidestLanes<Entry, Scalar>;
  using V = typename Lanes::V;
  using Part = typename Lanes::Part;
  static constexpr int width = Lanes::width;
  static constexpr int max_strip = 4;
  /// So few rows or columns of one vector each would take as long to count as to sum.
  static constexpr int max_tiny_lines = 8;

  Matrix<Entry> matrix;
  Index count;
  Index matrix_step;
  Scalar const* x;  ///< Each is contiguous.
  Index x_step;
  Index ahead;  ///< The bytes to the matrix that is prefetched.

  void run(Scalar* sums) const {
    bool const is_short = matrix.rows <= width && matrix.cols <= max_tiny_lines;
    if (!matrix.is_row_major()) {
      if (is_short) {
        return with_constant<max_tiny_lines>(
            matrix.cols, [&](auto cols) { tiny_by_columns<cols()>(*this, sums); });
      }
      return with_constant<max_strip>((matrix.rows - 1) / width % max_strip + 1,
                                      [&](auto last) { by_columns<last()>(*this, sums); });
    }
    if constexpr (simd::has_quick_pick && std::is_same_v<Entry, Scalar> && !is_complex<Entry>) {
      if (is_short && matrix.span() <= 2 * width) {
        return with_constant<max_tiny_lines>(
            matrix.cols, [&](auto cols) { tiny_by_picks<cols()>(*this, sums); });
      }
    }
    if (matrix.cols <= width && matrix.rows <= max_tiny_lines) {
      return with_constant<max_tiny_lines>(matrix.rows,
                                           [&](auto rows) { tiny_by_rows<rows()>(*this, sums); });
    }
    by_rows(*this, sums);
  }

  /// Calls multiply(entries, x, sums) for each product.
  template <class Multiply>
  EMMER_HOST_INLINE void for_each(Scalar* sums, Multiply const& multiply) const {
    for (Index i = 0; i < count; ++i) {
      backend::prefetch(x + i * x_step, backend::stream_ahead_bytes);
      multiply(matrix.data + i * matrix_step, x + i * x_step, sums + i * matrix.rows);
    }
  }

  /// Some hardware prefetchers do not follow loads of part of a vector.
  template <class... Last>
  EMMER_HOST_INLINE auto load(Entry const* entries, Last const&... part) const {
    backend::prefetch_near(entries, ahead);
    return Lanes::entries(entries, part...);
  }

  template <int Cols>
  EMMER_NO_INLINE static void tiny_by_columns(SmallProducts self, Scalar* all_sums) {
    Lanes const lanes(self.matrix.conjugated);
    Part const column(self.matrix.rows);
    self.for_each(all_sums, [&](Entry const* entries, Scalar const* factors,
                                Scalar* sums) EMMER_INLINE_LAMBDA {
      V sum{};
      EMMER_UNROLL
      for (int col = 0; col < Cols; ++col) {
        sum += lanes.times(self.load(entries + col * self.matrix.col_stride, column),
                           lanes.factor(Lanes::repeated(factors[col])));
      }
      simd::store(sums, sum);
    });
  }

  /// Picks the columns out of a matrix that two vectors hold, which saves adding across lanes.
  template <int Cols>
  EMMER_NO_INLINE static void tiny_by_picks(SmallProducts self, Scalar* all_sums) {
    using Sources = simd::LaneNumbers<V>;
    auto const first_column = simd::generate<Sources>(
        [&](int row) { return static_cast<simd::LaneOf<Sources>>(row * self.matrix.row_stride); });
    Index const middle = lesser<Index>(self.matrix.span(), width);
    Part const front(middle);
    Part const back(self.matrix.span() - middle);
    self.for_each(all_sums, [&](Entry const* entries, Scalar const* factors, Scalar* sums)
                                EMMER_INLINE_LAMBDA {
                                  V const a = self.load(entries, front);
                                  V const b = self.load(entries + middle, back);
                                  V sum{};
                                  EMMER_UNROLL
                                  for (int col = 0; col < Cols; ++col)
                                    sum += simd::pick(a, b, first_column + col) * factors[col];
                                  simd::store(sums, sum);
                                });
  }

  template <int Rows>
  EMMER_NO_INLINE static void tiny_by_rows(SmallProducts self, Scalar* all_sums) {
    constexpr int padded = round_up(Rows, row_group);
    Lanes const lanes(self.matrix.conjugated);
    Part const row(self.matrix.cols);
    self.for_each(all_sums, [&](Entry const* entries, Scalar const* factors,
                                Scalar* sums) EMMER_INLINE_LAMBDA {
      auto const factor = lanes.factor(Lanes::scalars(factors, row));
      V terms[padded];
      EMMER_UNROLL
      for (int i = 0; i < padded; ++i) {
        terms[i] = i < Rows
                       ? lanes.times(self.load(entries + i * self.matrix.row_stride, row), factor)
                       : terms[Rows - 1];
      }
      EMMER_UNROLL
      for (int i = 0; i < Rows; i += row_group) Lanes::store_totals(terms + i, sums + i);
    });
  }

  EMMER_NO_INLINE static void by_rows(SmallProducts self, Scalar* all_sums) {
    auto const& matrix = self.matrix;
    Index const whole = (matrix.cols - 1) / width * width;
    Lanes const lanes(matrix.conjugated);
    Part const rest(matrix.cols - whole);
    // Where rows run out, a group repeats some: those before it, or else the last.
    Index const last_group = greater(matrix.rows - row_group, 0);
    Index offsets[row_group];
    for (int i = 0; i < row_group; ++i) offsets[i] = lesser(matrix.rows - 1, i) * matrix.row_stride;

    self.for_each(all_sums, [&](Entry const* entries, Scalar const* factors,
                                Scalar* sums) EMMER_INLINE_LAMBDA {
      auto const last_factor = lanes.factor(Lanes::scalars(factors + whole, rest));
      for (Index row = 0; row < matrix.rows; row += row_group) {
        Index const first = lesser(row, last_group);
        Entry const* const group = entries + first * matrix.row_stride;
        V partial[row_group] = {};
        for (Index col = 0; col < whole; col += width) {
          auto const factor = lanes.factor(Lanes::scalars(factors + col));
          EMMER_UNROLL
          for (int i = 0; i < row_group; ++i)
            partial[i] += lanes.times(self.load(group + offsets[i] + col), factor);
        }
        EMMER_UNROLL
        for (int i = 0; i < row_group; ++i)
          partial[i] += lanes.times(self.load(group + offsets[i] + whole, rest), last_factor);
        Lanes::store_totals(partial, sums + first);
      }
    });
  }

  /// Takes the rows in strips of max_strip vectors, and then one of `Last`.
  template <int Last>
  EMMER_NO_INLINE static void by_columns(SmallProducts self, Scalar* all_sums) {
    constexpr int strip_rows = max_strip * width;
    Index const whole = (self.matrix.rows - 1) / strip_rows * strip_rows;
    Lanes const lanes(self.matrix.conjugated);
    Part const rest((self.matrix.rows - 1) % width + 1);
    self.for_each(all_sums, [&](Entry const* entries, Scalar const* factors,
                                Scalar* sums) EMMER_INLINE_LAMBDA {
      for (Index row = 0; row < whole; row += strip_rows)
        self.template sum_strip<max_strip>(lanes, entries + row, factors, sums + row);
      self.template sum_strip<Last>(lanes, entries + whole, factors, sums + whole, rest);
    });
  }

  template <int Vectors, class... Last>
  EMMER_HOST_INLINE void sum_strip(Lanes const& lanes, Entry const* entries, Scalar const* factors,
                                   Scalar* sums, Last const&... part) const {
    V strip[Vectors] = {};
    for (Index col = 0; col < matrix.cols; ++col) {
      Entry const* const column = entries + col * matrix.col_stride;
      auto const factor = lanes.factor(Lanes::repeated(factors[col]));
      EMMER_UNROLL
      for (int i = 0; i < Vectors - 1; ++i)
        strip[i] += lanes.times(load(column + i * width), factor);
      strip[Vectors - 1] += lanes.times(load(column + (Vectors - 1) * width, part...), factor);
    }
    EMMER_UNROLL
    for (int i = 0; i < Vectors; ++i) simd::store(sums + i * width, strip[i]);
  }
};

template <class Entry>
bool is_small(Matrix<Entry> const& matrix) {
  // A few matrices must fit in a common L2 cache, since a later one is prefetched.
  constexpr Index max_bytes = 65536;
  return matrix.is_contiguous() && greater(matrix.rows, matrix.cols) <= max_small_length &&
         matrix.rows * matrix.cols * Index{sizeof(Entry)} <= max_bytes;
}

template <class Entry, class Scalar>
void multiply_small(Batch<Entry, Scalar> const& batch, Range products) {
  using Products = SmallProducts<Entry, Scalar>;
  auto const& matrix = batch.matrix;
  BatchStrides const& steps = batch.steps;
  alignas(backend::cache_line_bytes)
      Scalar sums[max_small_length + greater(Products::width, row_group)];
  alignas(backend::cache_line_bytes) Scalar copied_x[max_small_length];
  Index const chunk = max_small_length / greater(matrix.rows, matrix.cols);
  Index const matrices_ahead =
      ceil_div(2 * backend::stream_ahead_bytes, matrix.rows * matrix.cols * sizeof(Entry));

  for (Index first = products.begin; first < products.end; first += chunk) {
    Index const count = lesser(products.end - first, chunk);
    auto const own = batch.operands_at(first);
    Products small{batch.matrix_at(first),
                   count,
                   steps.matrix,
                   own.x.data,
                   steps.x,
                   matrices_ahead * steps.matrix * Index{sizeof(Entry)}};
    if (own.x.stride != 1) {
      for (Index col = 0; col < matrix.cols; ++col) {
        for (Index i = 0; i < count; ++i)
          copied_x[i * matrix.cols + col] = (&own.x[col])[i * steps.x];
      }
      small.x = copied_x;
      small.x_step = matrix.cols;
    }
    small.run(sums);
    if (steps.y == matrix.rows * own.y.stride) {
      update_run(own, own.y, sums, count * matrix.rows);
    } else {
      for (Index i = 0; i < count; ++i)
        update_run(own, batch.operands_at(first + i).y, sums + i * matrix.rows, matrix.rows);
    }
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::dense
