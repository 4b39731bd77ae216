#pragma once

// A thread takes a range of rows and a span of columns, and sums a block of rows at a time on its
// stack. Where a thread's rows would be too few, threads split the columns instead, and a second
// launch adds up their sums in a fixed order.

#include <algorithm>
#include <type_traits>

#include "emmer/arch/compiler.hpp"
#include "emmer/arch/launch.hpp"
#include "emmer/arch/memory.hpp"
#include "emmer/arch/simd.hpp"
#include "emmer/core/product.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/dense/matrix.hpp"
#include "emmer/dense/settings.hpp"

namespace emmer::detail::dense {

/// Adds matrix times x to `sums`, where x and `sums` are contiguous. `V` holds `Scalar`s, and has
/// one lane unless the matrix is real and contiguous along its rows or its columns.
template <class V, class Entry, class Scalar>
struct BlockProduct {
  static constexpr int lanes = arch::lanes_of<V>;

  Matrix<Entry> matrix;
  Scalar const* x;
  Scalar* sums;

  template <int Unroll>
  EMMER_NO_INLINE void run() const {
    Index line = 0;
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
    if (length * bytes > 2 * arch::stream_ahead_bytes) return 0;
    return ceil_div(arch::stream_ahead_bytes, count * length * bytes) * count * pitch * bytes;
  }

  template <class Factor>
  EMMER_HOST_INLINE V terms(Entry const* entries, Factor const& factor, Index ahead) const {
    if constexpr (lanes > 1) {
      if (ahead != 0) arch::prefetch(entries, ahead);
      return arch::convert<V>(arch::load<arch::Vector<Entry, lanes>>(entries)) * factor;
    } else {
      return matrix.term(*entries, factor);
    }
  }

  template <int Count>
  EMMER_HOST_INLINE void add_rows(Index first, Index ahead) const {
    Index const cols = matrix.cols;
    Index const pitch = matrix.row_stride;
    Index const step = lanes > 1 ? 1 : matrix.col_stride;
    Entry const* const entries = matrix.at(first, 0);

    V partial[Count] = {};
    Index col = 0;
    for (; col + lanes <= cols; col += lanes) {
      V const factors = arch::load<V>(x + col);
      EMMER_UNROLL
      for (int i = 0; i < Count; ++i)
        partial[i] += terms(entries + i * pitch + col * step, factors, ahead);
    }
    EMMER_UNROLL
    for (int i = 0; i < Count; ++i) sums[first + i] += arch::sum_lanes(partial[i]);
    for (; col < cols; ++col) {
      for (int i = 0; i < Count; ++i)
        sums[first + i] += matrix.term(entries[i * pitch + col], x[col]);
    }
  }

  template <int Count>
  EMMER_HOST_INLINE void add_columns(Index first, Index ahead) const {
    Index const rows = matrix.rows;
    Index const pitch = matrix.col_stride;
    Index const step = lanes > 1 ? 1 : matrix.row_stride;
    Entry const* const entries = matrix.at(0, first);
    Scalar* const out = sums;

    Scalar factors[Count];
    std::copy_n(x + first, Count, factors);
    Index row = 0;
    for (; row + lanes <= rows; row += lanes) {
      V sum = terms(entries + row * step, factors[0], ahead);
      EMMER_UNROLL
      for (int i = 1; i < Count; ++i)
        sum += terms(entries + i * pitch + row * step, factors[i], ahead);
      arch::store(out + row, arch::load<V>(out + row) + sum);
    }
    for (; row < rows; ++row) {
      for (int i = 0; i < Count; ++i) out[row] += matrix.term(entries[i * pitch + row], factors[i]);
    }
  }
};

template <class Entry, class Scalar>
struct CpuGemv {
  /// Half of a common L1 cache.
  static constexpr Index block_rows = 16384 / sizeof(Scalar);

  Matrix<Entry> matrix;
  Strided<Scalar const> x;
  GemvSettings settings;

  /// Calls finish(row, sum) for each of the rows, with its sum over `cols`.
  template <class Finish>
  void run(Range rows, Range cols, Finish const& finish) const {
    alignas(arch::cache_line_bytes) Scalar sums[block_rows];
    for (Index first = rows.begin; first < rows.end; first += block_rows) {
      Index const count = lesser(rows.end - first, block_rows);
      std::fill_n(sums, count, Scalar{});
      add_block({first, first + count}, cols, sums);
      for (Index i = 0; i < count; ++i) finish(first + i, sums[i]);
    }
  }

  EMMER_NO_INLINE void add_block(Range rows, Range cols, Scalar* sums) const {
    bool const tiled = settings.tile > 0 || x.stride != 1;
    Index const tile_size = settings.tile > 0 ? settings.tile : max_tile;
    Index const span = tiled ? tile_size : cols.end - cols.begin;
    alignas(arch::cache_line_bytes) Scalar tile[max_tile];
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
    using V = arch::Vector<Scalar, is_complex<Scalar> ? 1 : arch::native_lanes<Scalar>>;
    if ((block.is_row_major() ? block.col_stride : block.row_stride) == 1) {
      BlockProduct<V, Entry, Scalar> const product{block, factors, sums};
      with_unroll(settings.unroll > 0 ? settings.unroll : max_unroll,
                  [&](auto unroll) { product.template run<unroll()>(); });
    } else {
      BlockProduct<Scalar, Entry, Scalar>{block, factors, sums}.template run<4>();
    }
  }
};

template <class Space, class Entry, class Scalar>
void gemv_cpu(Context<Space>& context, GemvSettings const& settings, Matrix<Entry> const& matrix,
              Operands<Scalar> const& operands) {
  CpuGemv<Entry, Scalar> const gemv{matrix, operands.x, settings};
  Space const& space = context.space();
  Index const threads = space.concurrency();
  // Prefetchers need a few pages of each column; along rows, a thread needs only its unrolling.
  Index const rows_a_thread_needs = matrix.is_row_major() ? 2 * max_unroll : gemv.block_rows;
  // Less than this a thread takes no longer than the second launch would.
  constexpr Index least_split_bytes = 32768;
  bool const splits =
      threads > 1 && matrix.rows < threads * rows_a_thread_needs && matrix.cols >= 32 * threads &&
      matrix.rows * matrix.cols * Index{sizeof(Entry)} >= threads * least_split_bytes;

  if (!splits) {
    Index const granule =
        matrix.is_row_major() ? max_unroll : arch::cache_line_bytes / sizeof(Entry);
    arch::launch_shares(
        space, "emmer::dense::gemv", ceil_div(matrix.rows, granule),
        [=](Range share, Index /*thread*/) {
          gemv.run({share.begin * granule, lesser(share.end * granule, matrix.rows)},
                   {0, matrix.cols},
                   [operands](Index row, Scalar const& sum) { operands.update(row, sum); });
        });
    return;
  }
  Index const pitch = round_up(matrix.rows, arch::cache_line_bytes);
  auto* const partials = workspace<Scalar>(context, threads * pitch);
  arch::launch_shares(
      space, "emmer::dense::gemv_split", matrix.cols, [=](Range cols, Index thread) {
        gemv.run({0, matrix.rows}, cols,
                 [&](Index row, Scalar const& sum) { partials[thread * pitch + row] = sum; });
      });
  arch::launch_shares(space, "emmer::dense::gemv_add_splits", matrix.rows,
                      [=](Range rows, Index /*thread*/) {
                        for (Index row = rows.begin; row < rows.end; ++row) {
                          Scalar sum = partials[row];
                          for (Index thread = 1; thread < threads; ++thread)
                            sum += partials[thread * pitch + row];
                          operands.update(row, sum);
                        }
                      });
}

}  // namespace emmer::detail::dense
