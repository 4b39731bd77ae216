#pragma once

// A batch whose index is the closest in memory, with a product in each lane. A thread sums a block
// of products and rows on its stack, a tile of entries at a time. Where all the sums are few,
// threads split the columns instead.

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/prefetch.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/dense/batch.hpp"
#include "emmer/dense/cpu/lanes.hpp"
#include "emmer/dense/cpu/splits.hpp"
#include "emmer/primitives/launch.hpp"

namespace emmer::detail::inline EMMER_ISA::dense {

/// Unless there is one lane, the batch index is contiguous.
template <class Lanes, class Entry, class Scalar>
struct InterleavedBlock {
  using V = typename Lanes::V;
  static constexpr int width = Lanes::width;
  /// Each entry of a tile is a stream from memory, and prefetchers follow a few dozen.
  static constexpr int tile = 4;
  /// A few pages of each stream repay its slow start.
  static constexpr Index max_products = 16384 / sizeof(Scalar);
  static constexpr Index max_sums = tile * max_products;
  static constexpr Index lead_bytes = 512;

  Batch<Entry, Scalar> batch;  ///< Just this block's products, rows and columns.

  Index pitch() const { return round_up(batch.steps.count, width); }

  /// Finishes y.
  void multiply() const {
    alignas(backend::cache_line_bytes) Scalar sums[max_sums];
    Index const count = batch.steps.count;
    Index const direct = width > 1 && batch.steps.y == 1 ? count / width * width : 0;
    sum(sums, direct);
    auto const rest = batch.operands_at(lesser(direct, count - 1));
    for (Index row = 0; row < batch.matrix.rows && direct < count; ++row)
      update_run(rest, {&rest.y[row], batch.steps.y}, sums + row * pitch() + direct,
                 count - direct);
  }

  /// Leaves each row's sums `pitch` after the last's. The first `direct` products finish y instead,
  /// so that its stores overlap the loads.
  EMMER_NO_INLINE void sum(Scalar* sums, Index direct) const {
    auto const& matrix = batch.matrix;
    Index const count = batch.steps.count;
    alignas(backend::cache_line_bytes) Scalar copied_x[tile * max_products];
    for (Index col = 0; col < matrix.cols; col += tile) {
      auto const cols = static_cast<int>(lesser<Index>(matrix.cols - col, tile));
      auto x = batch.operands.x.from(col);
      if (batch.steps.x != 1) {
        for (Index i = 0; i < count; ++i) {
          for (int j = 0; j < cols; ++j) copied_x[j * count + i] = (&x[j])[i * batch.steps.x];
        }
        x = {copied_x, count};
      }
      for (Index row = 0; row < matrix.rows && count >= width; row += tile) {
        auto const rows = static_cast<int>(lesser<Index>(matrix.rows - row, tile));
        if (rows == tile && cols == tile) {
          add_tile(row, tile, col, tile, x, sums + row * pitch(), direct);
        } else {
          add_tile(row, rows, col, cols, x, sums + row * pitch(), direct);
        }
      }
      if (count % width != 0) add_last_products(col, cols, x, sums);
    }
  }

  /// Those past the last whole vector, which in a batch of a few large matrices is all of them.
  EMMER_HOST_INLINE void add_last_products(Index col, int cols, Strided<Scalar const> x,
                                           Scalar* sums) const {
    auto const matrix = batch.matrix;
    Lanes const lanes(matrix.conjugated);
    Index const pitch = this->pitch();
    Index const first = pitch - width;
    typename Lanes::Part const rest(batch.steps.count - first);
    typename Lanes::Factor factors[tile];
    EMMER_UNROLL
    for (int j = 0; j < tile; ++j)
      factors[j] = lanes.factor(Lanes::scalars(&x[lesser(j, cols - 1)] + first, rest));
    for (Index row = 0; row < matrix.rows; ++row) {
      V sum = col > 0 ? Lanes::scalars(sums + row * pitch + first) : V{};
      EMMER_UNROLL
      for (int j = 0; j < tile; ++j) {
        if (j == cols) break;
        Entry const* const address = matrix.at(row, col + j) + first;
        if (first == 0) backend::prefetch_near(address, 2 * lead_bytes);
        sum += lanes.times(Lanes::entries(address, rest), factors[j]);
      }
      simd::store(sums + row * pitch + first, sum);
    }
  }

  EMMER_HOST_INLINE void add_tile(Index row, int rows, Index col, int cols, Strided<Scalar const> x,
                                  Scalar* sums, Index direct) const {
    auto const [matrix, operands, steps] = batch;
    Lanes const lanes(matrix.conjugated);
    Index const row_stride = matrix.row_stride;
    Index const col_stride = matrix.col_stride;
    Index const pitch = this->pitch();
    Entry const* const corner = matrix.at(row, col);
    Index const finished = col + cols == matrix.cols ? direct : 0;
    Updater<Scalar> const update(operands);
    auto const y = operands.y.from(row);

    // Near its end, a stream prefetches the start of the next tile's.
    Index const lead = lesser<Index>(lead_bytes / sizeof(Entry), steps.count);
    Index const next =
        row + rows < matrix.rows ? tile * row_stride : tile * col_stride - row * row_stride;
    Index const turn = steps.count - lead;
    for (Index i = 0; i + width <= steps.count; i += width) {
      Entry const* const entries = corner + i * (width > 1 ? 1 : batch.steps.matrix);
      Index const ahead = (i < turn ? lead : next - turn) * Index{sizeof(Entry)};
      V partial[tile] = {};
      EMMER_UNROLL
      for (int j = 0; j < tile; ++j) {
        if (j == cols) break;
        backend::prefetch_near(&x[j] + i, lead_bytes);
        auto const factor = lanes.factor(Lanes::scalars(&x[j] + i));
        EMMER_UNROLL
        for (int k = 0; k < tile; ++k) {
          if (k == rows) break;
          Entry const* const address = entries + k * row_stride + j * col_stride;
          if (width > 1) backend::prefetch_near(address, ahead);
          partial[k] += lanes.times(Lanes::entries(address), factor);
        }
      }
      EMMER_UNROLL
      for (int k = 0; k < tile; ++k) {
        if (k == rows) break;
        if (col > 0) partial[k] += Lanes::scalars(sums + k * pitch + i);
        if constexpr (width > 1) {
          if (i < finished) {
            backend::prefetch_near(&y[k] + i, lead_bytes);
            update(&y[k] + i, partial[k]);
            continue;
          }
        }
        simd::store(sums + k * pitch + i, partial[k]);
      }
    }
  }
};

template <class Lanes, class Space, class Entry, class Scalar>
void interleaved_cpu(Context<Space>& context, Batch<Entry, Scalar> const& batch) {
  using Block = InterleavedBlock<Lanes, Entry, Scalar>;
  auto const& matrix = batch.matrix;
  Space const& space = context.space();
  Index const threads = backend::threads_of(space);
  Index const count = batch.steps.count;
  Index const outputs = count * matrix.rows;
  bool const splits =
      outputs <= Block::max_products && repays_splitting<Entry>(outputs, matrix.cols, threads);

  // Blocks shrink until each thread has a few: first in rows, and then in products.
  Index const wanted = splits || threads == 1 ? 1 : 8 * threads;
  Index run = lesser(round_up(count, Lanes::width), Block::max_products);
  // Where columns are the closer axis, each row of a block is a stream of its own.
  Index const most_tiles =
      lesser(Block::max_products / run, matrix.is_row_major() ? 4 : matrix.rows);
  Index const row_tiles = ceil_div(matrix.rows, Block::tile);
  Index const block_rows =
      Block::tile * clamped(row_tiles / ceil_div(wanted, ceil_div(count, run)), 1, most_tiles);
  Index const row_blocks = ceil_div(matrix.rows, block_rows);
  run = lesser(run, round_up(ceil_div(count, ceil_div(wanted, row_blocks)), 64));
  Index const blocks = ceil_div(count, run) * row_blocks;
  auto const products_of = [&](Index block) {
    return Range{block / row_blocks * run, lesser((block / row_blocks + 1) * run, count)};
  };
  auto const rows_of = [&](Index block) {
    Index const first = block % row_blocks * block_rows;
    return Range{first, lesser(first + block_rows, matrix.rows)};
  };

  if (!splits) {
    launch_shares(space, "emmer::dense::gemv_interleaved", blocks,
                  [&](Range share, Index /*thread*/) {
                    for (Index i = share.begin; i < share.end; ++i)
                      Block{batch.part(products_of(i), rows_of(i), {0, matrix.cols})}.multiply();
                  });
    return;
  }
  // Here a block has all of the products.
  Index const pitch = round_up(count, Lanes::width);
  Index const thread_pitch = round_up(matrix.rows * pitch, backend::cache_line_bytes);
  auto* const partials = workspace<Scalar>(context, threads * thread_pitch);
  launch_shares(space, "emmer::dense::gemv_split", matrix.cols, [&](Range cols, Index thread) {
    for (Index i = 0; i < blocks; ++i) {
      Block{batch.part({0, count}, rows_of(i), cols)}.sum(
          partials + thread * thread_pitch + rows_of(i).begin * pitch, 0);
    }
  });
  launch_elements(space, "emmer::dense::gemv_add_splits", matrix.rows, [&](Index row) {
    Scalar* const sums = partials + row * pitch;
    add_splits(sums, count, threads, thread_pitch);
    update_run(batch.operands, {&batch.operands.y[row], batch.steps.y}, sums, count);
  });
}

}  // namespace emmer::detail::inline EMMER_ISA::dense
