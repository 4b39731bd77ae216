#pragma once

// A thread takes a range of rows and a span of columns, and sums a block of rows at a time on its
// stack. Where a thread's rows would be too few, threads split the columns instead.

#include <algorithm>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/prefetch.hpp"
#include "emmer/backend/simd/vector.hpp"
#include "emmer/core/product.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/dense/cpu/lanes.hpp"
#include "emmer/dense/cpu/packed.hpp"
#include "emmer/dense/cpu/splits.hpp"
#include "emmer/dense/matrix.hpp"
#include "emmer/dense/settings.hpp"
#include "emmer/primitives/launch.hpp"

namespace emmer::detail::inline EMMER_ISA::dense {

/// Adds matrix times x to `sums`, where x and `sums` are contiguous, and `sums` ends in a whole
/// vector. Unless there is one lane, the matrix is contiguous along its rows or its columns.
template <class Lanes, class Entry, class Scalar>
struct BlockProduct {
  using V = typename Lanes::V;
  static constexpr int width = Lanes::width;

  Matrix<Entry> matrix;
  Scalar const* x;
  Scalar* sums;
  Index first_line = 0;  ///< The rows or columns before it are left out.

  template <int Unroll>
  EMMER_NO_INLINE void run() const {
    Index line = first_line;
    if (matrix.is_row_major()) {
      Index const ahead = bytes_ahead(matrix.cols, matrix.row_stride, Unroll);
      for (; line + Unroll <= matrix.rows; line += Unroll) add_rows<Unroll>(line, ahead);
      for (; line < matrix.rows; ++line) add_rows<1>(line, ahead);
    } else {
      Index const ahead = bytes_ahead(matrix.rows, matrix.col_stride, Unroll);
      for (; line + Unroll <= matrix.cols; line += Unroll) add_columns<Unroll>(line, ahead);
      for (; line < matrix.cols; ++line) add_columns<1>(line, ahead);
    }
  }

  /// Short lines prefetch a later set of lines. The hardware does better alone on long ones.
  EMMER_HOST_INLINE static Index bytes_ahead(Index length, Index pitch, int count) {
    constexpr Index bytes = sizeof(Entry);
    if (length * bytes > 2 * backend::stream_ahead_bytes) return 0;
    return ceil_div(backend::stream_ahead_bytes, count * length * bytes) * count * pitch * bytes;
  }

  template <class... Part>
  EMMER_HOST_INLINE static auto load(Entry const* entries, Index ahead, Part const&... part) {
    if (width > 1 && ahead != 0) backend::prefetch(entries, ahead);
    return Lanes::entries(entries, part...);
  }

  template <int Count>
  EMMER_HOST_INLINE void add_rows(Index first, Index ahead) const {
    Lanes const lanes(matrix.conjugated);
    Index const cols = matrix.cols;
    Index const pitch = matrix.row_stride;
    Index const step = width > 1 ? 1 : matrix.col_stride;
    Entry const* const entries = matrix.at(first, 0);

    V partial[greater(Count, row_group)] = {};
    auto const add = [&](Index col, auto const&... part) EMMER_INLINE_LAMBDA {
      auto const factor = lanes.factor(Lanes::scalars(x + col, part...));
      EMMER_UNROLL
      for (int i = 0; i < Count; ++i)
        partial[i] += lanes.times(load(entries + i * pitch + col * step, ahead, part...), factor);
    };
    Index col = 0;
    for (; col + width <= cols; col += width) add(col);
    if (col < cols) add(col, typename Lanes::Part(cols - col));

    // A load of several groups' totals would have to wait for their stores.
    EMMER_UNROLL
    for (int group = 0; group < Count; group += row_group) {
      Scalar totals[row_group];
      Lanes::store_totals(partial + group, totals);
      for (int i = 0; i < lesser(Count, row_group); ++i) sums[first + group + i] += totals[i];
    }
  }

  template <int Count>
  EMMER_HOST_INLINE void add_columns(Index first, Index ahead) const {
    Lanes const lanes(matrix.conjugated);
    Index const rows = matrix.rows;
    Index const pitch = matrix.col_stride;
    Index const step = width > 1 ? 1 : matrix.row_stride;
    Entry const* const entries = matrix.at(0, first);
    Scalar* const out = sums;

    typename Lanes::Factor factors[Count];
    EMMER_UNROLL
    for (int i = 0; i < Count; ++i) factors[i] = lanes.factor(Lanes::repeated(x[first + i]));
    auto const add = [&](Index row, auto const&... part) EMMER_INLINE_LAMBDA {
      V sum = lanes.times(load(entries + row * step, ahead, part...), factors[0]);
      EMMER_UNROLL
      for (int i = 1; i < Count; ++i)
        sum += lanes.times(load(entries + i * pitch + row * step, ahead, part...), factors[i]);
      simd::store(out + row, Lanes::scalars(out + row) + sum);
    };
    Index row = 0;
    for (; row + width <= rows; row += width) add(row);
    if (row < rows) add(row, typename Lanes::Part(rows - row));
  }
};

template <class Entry, class Scalar>
struct CpuGemv {
  /// Half of a common L1 cache.
  static constexpr Index block_rows = 16384 / sizeof(Scalar);

  Matrix<Entry> matrix;
  Strided<Scalar const> x;
  GemvSettings settings;

  /// Calls finish(first_row, sums, count) for each block of the rows, with their sums over `cols`.
  template <class Finish>
  void run(Range rows, Range cols, Finish const& finish) const {
    alignas(backend::cache_line_bytes) Scalar sums[block_rows];
    for (Index first = rows.begin; first < rows.end; first += block_rows) {
      Index const count = lesser(rows.end - first, block_rows);
      std::fill_n(sums, round_up(count, WidestLanes<Entry, Scalar>::width), Scalar{});
      add_block({first, first + count}, cols, sums);
      finish(first, sums, count);
    }
  }

  /// The runs of rows that threads share.
  Index granule() const {
    return matrix.is_row_major() ? max_unroll : backend::cache_line_bytes / sizeof(Entry);
  }

  /// The whole product for a range of granules.
  void multiply(Range granules, Operands<Scalar> const& operands) const {
    run({granules.begin * granule(), lesser(granules.end * granule(), matrix.rows)},
        {0, matrix.cols}, [&](Index first, Scalar const* sums, Index count) {
          update_run(operands, operands.y.from(first), sums, count);
        });
  }

  EMMER_NO_INLINE void add_block(Range rows, Range cols, Scalar* sums) const {
    bool const tiled = settings.tile > 0 || x.stride != 1;
    Index const tile_size = settings.tile > 0 ? settings.tile : max_tile;
    Index const span = tiled ? tile_size : cols.end - cols.begin;
    alignas(backend::cache_line_bytes) Scalar tile[max_tile];
    for (Index first = cols.begin; first < cols.end; first += span) {
      Matrix<Entry> block = matrix;
      block.data = matrix.at(rows.begin, first);
      block.rows = rows.end - rows.begin;
      block.cols = lesser(cols.end - first, span);
      for (Index i = 0; tiled && i < block.cols; ++i) tile[i] = x[first + i];
      add_tile(block, tiled ? tile : &x[first], sums);
    }
  }

  void add_tile(Matrix<Entry> const& block, Scalar const* factors, Scalar* sums) const {
    if (block.is_contiguous()) {
      BlockProduct<WidestLanes<Entry, Scalar>, Entry, Scalar> product{block, factors, sums};
      product.first_line = add_packed_lines(block, factors, sums);
      if (product.first_line == (block.is_row_major() ? block.rows : block.cols)) return;
      with_unroll(settings.unroll > 0 ? settings.unroll : max_unroll,
                  [&](auto unroll) { product.template run<unroll()>(); });
    } else {
      BlockProduct<OneLane<Entry, Scalar>, Entry, Scalar>{block, factors, sums}.template run<4>();
    }
  }
};

/// One of `threads` even shares of a product, on the calling thread.
template <class Entry, class Scalar>
void multiply_share(Matrix<Entry> const& matrix, Operands<Scalar> const& operands, int threads,
                    int thread) {
  CpuGemv<Entry, Scalar> const gemv{matrix, operands.x, {}};
  gemv.multiply(threads == 1 ? Range{0, matrix.rows}
                             : even_share(ceil_div(matrix.rows, gemv.granule()), threads, thread),
                operands);
}

template <class Space, class Entry, class Scalar>
void gemv_cpu(Context<Space>& context, GemvSettings const& settings, Matrix<Entry> const& matrix,
              Operands<Scalar> const& operands) {
  CpuGemv<Entry, Scalar> const gemv{matrix, operands.x, settings};
  Space const& space = context.space();
  Index const threads = threads_for(space, matrix.rows * matrix.cols * Index{sizeof(Entry)});
  // Prefetchers need a few pages of each column; along rows, a thread needs only its unrolling.
  Index const rows_a_thread_needs = matrix.is_row_major() ? 2 * max_unroll : gemv.block_rows;
  bool const splits = matrix.rows < threads * rows_a_thread_needs &&
                      repays_splitting<Entry>(matrix.rows, matrix.cols, threads);

  if (!splits) {
    launch_shares(space, "emmer::dense::gemv", threads, ceil_div(matrix.rows, gemv.granule()),
                  [&](Range share, Index /*thread*/) { gemv.multiply(share, operands); });
    return;
  }
  Index const pitch = round_up(matrix.rows, backend::cache_line_bytes);
  auto* const partials = workspace<Scalar>(context, threads * pitch);
  launch_shares(space, "emmer::dense::gemv_split", matrix.cols, [=](Range cols, Index thread) {
    gemv.run({0, matrix.rows}, cols, [&](Index first, Scalar const* sums, Index count) {
      std::copy_n(sums, count, partials + thread * pitch + first);
    });
  });
  launch_shares(space, "emmer::dense::gemv_add_splits",
                threads_for(space, threads * pitch * Index{sizeof(Scalar)}), matrix.rows,
                [=](Range rows, Index /*thread*/) {
                  add_splits(partials + rows.begin, rows.end - rows.begin, threads, pitch);
                  for (Index row = rows.begin; row < rows.end; ++row)
                    operands.update(row, partials[row]);
                });
}

}  // namespace emmer::detail::inline EMMER_ISA::dense
