#pragma once

// One matrix on several vectors. The entries in a thread's registers meet each vector of a bundle,
// whose x and sums lie on its stack, a tile at a time.

#include <algorithm>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/prefetch.hpp"
#include "emmer/core/product.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/dense/cpu/lanes.hpp"
#include "emmer/dense/cpu/splits.hpp"
#include "emmer/dense/matrix.hpp"
#include "emmer/primitives/launch.hpp"

namespace emmer::detail::inline EMMER_ISA::dense {

template <class Entry, class Scalar>
class BundleProduct {
 public:
  static constexpr int most_vectors = 8;
  static constexpr Index tile = 2048 / sizeof(Scalar);

  /// Sums up to `tile` rows over `cols`, for up to `most_vectors` vectors from `first` on.
  void run(Matrix<Entry> const& matrix, Range rows, Range cols, VectorSet<Scalar> const& vectors,
           Index first) {
    count_ = static_cast<int>(lesser<Index>(vectors.count - first, most_vectors));
    Matrix<Entry> block = matrix;
    block.rows = rows.end - rows.begin;
    for (int i = 0; i < count_; ++i) std::fill_n(sums_[i], block.rows + padding, Scalar{});
    // The next tile is to the right, unless this one is as wide as the matrix.
    bool const is_wide = cols.end - cols.begin > tile;
    for (Index col = cols.begin; col < cols.end; col += tile) {
      block.data = matrix.at(rows.begin, col);
      block.cols = lesser(cols.end - col, tile);
      load_x(vectors.vector(first).x.from(col), vectors.x_step, block.cols);
      if (!matrix.is_contiguous()) {
        add_columns<OneLane<Entry, Scalar>>(block, 0);
      } else if (matrix.is_row_major()) {
        add_rows(block, is_wide && block.rows <= 64 ? tile : 16 * matrix.row_stride);
      } else {
        add_columns<Lanes>(block, is_wide ? 2 * Index{panel} * matrix.col_stride : tile);
      }
    }
  }

  int count() const { return count_; }
  Scalar const* sums(int vector) const { return sums_[vector]; }

 private:
  using Lanes = WidestLanes<Entry, Scalar>;
  static constexpr int panel = 8;
  /// Room for a last whole vector. It also keeps the bundle's lines out of each other's cache sets.
  static constexpr Index padding = backend::cache_line_bytes / sizeof(Scalar);

  void load_x(Strided<Scalar const> x, Index step, Index length) {
    for (int i = 0; i < count_; ++i) {
      Scalar const* const from = x.data + i * step;
      if (x.stride == 1) {
        backend::prefetch_elements(from, tile, tile * Index{sizeof(Scalar)});
        std::copy_n(from, length, x_[i]);
      } else {
        for (Index col = 0; col < length; ++col) x_[i][col] = from[col * x.stride];
      }
    }
  }

  /// Two rows meet four vectors at a time. Where either run out, the last one is taken again.
  EMMER_NO_INLINE void add_rows(Matrix<Entry> const block, Index entries_ahead) {
    Lanes const lanes(block.conjugated);
    for (Index row = 0; row < block.rows; row += 2) {
      Entry const* const rows[2] = {block.at(row, 0), block.at(lesser(row + 1, block.rows - 1), 0)};
      for (int first = 0; first < count_; first += row_group) {
        typename Lanes::V partial[2][row_group] = {};
        auto const add = [&](Index col, auto const&... part) EMMER_INLINE_LAMBDA {
          backend::prefetch(rows[0] + col, entries_ahead * Index{sizeof(Entry)});
          backend::prefetch(rows[1] + col, entries_ahead * Index{sizeof(Entry)});
          auto const upper = Lanes::entries(rows[0] + col, part...);
          auto const lower = Lanes::entries(rows[1] + col, part...);
          EMMER_UNROLL
          for (int i = 0; i < row_group; ++i) {
            auto const factor =
                lanes.factor(Lanes::scalars(x_[lesser(first + i, count_ - 1)] + col, part...));
            partial[0][i] += lanes.times(upper, factor);
            partial[1][i] += lanes.times(lower, factor);
          }
        };
        Index col = 0;
        for (; col + Lanes::width <= block.cols; col += Lanes::width) add(col);
        if (col < block.cols) add(col, typename Lanes::Part(block.cols - col));
        EMMER_UNROLL
        for (int k = 0; k < 2; ++k) {
          Scalar totals[row_group];
          Lanes::store_totals(partial[k], totals);
          for (int i = 0; i < lesser(count_ - first, row_group); ++i)
            sums_[first + i][row + k] += totals[i];
        }
      }
    }
  }

  template <class Some>
  EMMER_NO_INLINE void add_columns(Matrix<Entry> const block, Index entries_ahead) {
    Index col = 0;
    for (; col + panel <= block.cols; col += panel)
      add_panel<Some, panel>(block, col, entries_ahead);
    for (; col < block.cols; ++col) add_panel<Some, 1>(block, col, entries_ahead);
  }

  template <class Some, int Columns>
  EMMER_HOST_INLINE void add_panel(Matrix<Entry> const& block, Index first, Index entries_ahead) {
    Some const lanes(block.conjugated);
    int const count = count_;
    auto const add = [&](Index row, auto const&... part) EMMER_INLINE_LAMBDA {
      decltype(Some::entries(block.data)) entries[Columns];
      EMMER_UNROLL
      for (int j = 0; j < Columns; ++j) {
        backend::prefetch(block.at(row, first + j), entries_ahead * Index{sizeof(Entry)});
        entries[j] = Some::entries(block.at(row, first + j), part...);
      }
      for (int i = 0; i < count; ++i) {
        typename Some::V halves[2] = {Some::scalars(sums_[i] + row), {}};
        EMMER_UNROLL
        for (int j = 0; j < Columns; ++j)
          halves[j % 2] += lanes.times(entries[j], lanes.factor(Some::repeated(x_[i][first + j])));
        simd::store(sums_[i] + row, halves[0] + halves[1]);
      }
    };
    Index row = 0;
    for (; row + Some::width <= block.rows; row += Some::width) add(row);
    if (row < block.rows) add(row, typename Some::Part(block.rows - row));
  }

  alignas(backend::cache_line_bytes) Scalar x_[most_vectors][tile + padding];
  alignas(backend::cache_line_bytes) Scalar sums_[most_vectors][tile + padding];
  int count_ = 0;
};

/// Calls finish(vector, first_row, sums, count) for each tile of the rows, with its sums over
/// `cols`.
template <class Entry, class Scalar, class Finish>
void multiply_bundles(Matrix<Entry> const& matrix, VectorSet<Scalar> const& vectors, Range rows,
                      Range cols, Finish const& finish) {
  BundleProduct<Entry, Scalar> product;
  for (Index row = rows.begin; row < rows.end; row += product.tile) {
    Index const end = lesser(row + product.tile, rows.end);
    for (Index first = 0; first < vectors.count; first += product.most_vectors) {
      product.run(matrix, {row, end}, cols, vectors, first);
      for (int i = 0; i < product.count(); ++i) finish(first + i, row, product.sums(i), end - row);
    }
  }
}

template <class Space, class Entry, class Scalar>
void multiply_vectors_cpu(Context<Space>& context, Matrix<Entry> const& matrix,
                          VectorSet<Scalar> const& vectors) {
  constexpr Index granule = backend::cache_line_bytes / sizeof(Entry);
  Space const& space = context.space();
  Index const threads = threads_for(space, 2 * matrix.rows * matrix.cols * Index{sizeof(Entry)});
  bool const splits = matrix.rows < threads * BundleProduct<Entry, Scalar>::tile / 2 &&
                      matrix.cols > matrix.rows &&
                      repays_splitting<Entry>(matrix.rows, matrix.cols, threads);
  if (!splits) {
    launch_shares(
        space, "emmer::dense::gemv_vectors", threads, ceil_div(matrix.rows, granule),
        [&](Range share, Index /*thread*/) {
          multiply_bundles(
              matrix, vectors, {share.begin * granule, lesser(share.end * granule, matrix.rows)},
              {0, matrix.cols}, [&](Index vector, Index row, Scalar const* sums, Index count) {
                Operands<Scalar> const operands = vectors.vector(vector);
                update_run(operands, operands.y.from(row), sums, count);
              });
        });
    return;
  }
  Index const pitch = round_up(matrix.rows * vectors.count, backend::cache_line_bytes);
  auto* const partials = workspace<Scalar>(context, threads * pitch);
  launch_shares(
      space, "emmer::dense::gemv_vectors", threads, matrix.cols, [&](Range cols, Index thread) {
        multiply_bundles(matrix, vectors, {0, matrix.rows}, cols,
                         [&](Index vector, Index row, Scalar const* sums, Index count) {
                           std::copy_n(sums, count,
                                       partials + thread * pitch + vector * matrix.rows + row);
                         });
      });
  launch_shares(space, "emmer::dense::add_vector_splits",
                threads_for(space, threads * pitch * Index{sizeof(Scalar)}), vectors.count,
                [&](Range share, Index /*thread*/) {
                  for (Index vector = share.begin; vector < share.end; ++vector) {
                    Scalar* const sums = partials + vector * matrix.rows;
                    Operands<Scalar> const operands = vectors.vector(vector);
                    add_splits(sums, matrix.rows, threads, pitch);
                    update_run(operands, operands.y, sums, matrix.rows);
                  }
                });
}

}  // namespace emmer::detail::inline EMMER_ISA::dense
