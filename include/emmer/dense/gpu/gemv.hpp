#pragma once

// One matrix, or a batch of large ones. A team takes a block of rows and a span of columns.

#include <Kokkos_Core.hpp>
#include <type_traits>

#include "emmer/backend/intrinsics.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/backend/team.hpp"
#include "emmer/core/product.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/dense/batch.hpp"
#include "emmer/dense/gpu/splits.hpp"
#include "emmer/dense/gpu/traversals.hpp"
#include "emmer/dense/matrix.hpp"
#include "emmer/dense/settings.hpp"
#include "emmer/primitives/launch.hpp"

namespace emmer::detail::inline EMMER_ISA::dense {

/// How a product is cut among teams and threads.
template <class Scalar>
struct Partition {
  int lane_bits;  ///< 2^lane_bits neighbouring threads lie along a row, or along a column.
  int block_rows;
  int splits;
  Index span;  ///< The columns of one split.
  int tile;
  Scalar* partial_sums;
  unsigned* arrivals;
};

/// `Traversal` is one of traversals.hpp. If `Tiled`, x passes through scratch.
template <class Traversal, class Entry, class Scalar, bool Tiled>
struct GemvKernel {
  static constexpr int threads = gemv_threads;
  static constexpr int resident_teams = 4;
  static constexpr int sum_cells = threads * Traversal::sums;

  Matrix<Entry> matrix;
  Operands<Scalar> operands;
  Partition<Scalar> partition;

  static int scratch_bytes(int tile) { return greater(sum_cells, tile) * sizeof(Scalar); }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    run(team, team.index());
  }

  /// `index` counts the teams of this matrix.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void run(Team const& team, Index index) const {
    // Splitting is for few teams, whose numbers fit the GPU's quicker 32-bit division.
    bool const is_split = partition.splits > 1;
    int const blocks = is_split ? static_cast<int>(matrix.rows - 1) / partition.block_rows + 1 : 1;
    int const split = is_split ? static_cast<int>(index) / blocks : 0;
    Index const block = index - Index{split} * blocks;
    Index const first_row = block * partition.block_rows;
    Range const cols{split * partition.span, lesser((split + 1) * partition.span, matrix.cols)};
    auto* const scratch = team.template scratch<Scalar>();

    Traversal traversal(team.rank(), partition.lane_bits, first_row);
    if constexpr (Tiled) {
      for (Index first = cols.begin; first < cols.end; first += partition.tile) {
        Range const tile{first, lesser(first + partition.tile, cols.end)};
        for (int i = team.rank(); i < tile.end - first; i += threads)
          scratch[i] = operands.x[first + i];
        team.barrier();
        traversal.add(matrix, tile, Strided<Scalar const>{scratch, 1});
        team.barrier();
      }
    } else {
      traversal.add(matrix, cols,
                    Strided<Scalar const>{&operands.x[cols.begin], operands.x.stride});
    }

    Scalar* const partials =
        partition.partial_sums + (is_split ? block * partition.splits * partition.block_rows : 0);
    traversal.gather(team, scratch, [&](int i, Scalar const& sum) {
      if (is_split) {
        partials[split * partition.block_rows + i] = sum;
      } else if (first_row + i < matrix.rows) {
        operands.update(first_row + i, sum);
      }
    });
    if (is_split && is_last_to_arrive(team, partition.arrivals + block, partition.splits)) {
      add_splits(team, partials, first_row);
    }
  }

  /// Thread t takes every cell t, t + threads, ..., which all belong to row t % block_rows.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void add_splits(Team const& team, Scalar const* partials,
                                              Index first_row) const {
    Scalar sum[1] = {};
    for (int i = team.rank(); i < partition.splits * partition.block_rows; i += threads) {
      sum[0] += backend::load_coherent(partials + i);
    }
    sum_down_columns(team, sum, partition.block_rows, team.template scratch<Scalar>(),
                     [&](int i, Scalar const& total) {
                       if (first_row + i < matrix.rows) operands.update(first_row + i, total);
                     });
  }
};

/// Runs the GemvKernel of a batch's first product on each of them.
template <class Kernel>
struct EachProduct {
  static constexpr int threads = Kernel::threads;
  static constexpr int resident_teams = Kernel::resident_teams;
  static constexpr bool short_of_registers = true;

  Kernel first;
  BatchStrides steps;
  Index blocks;  ///< Of one matrix.

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    Index const teams = blocks * first.partition.splits;
    Index const product = team.index() / teams;
    Kernel kernel = first;
    kernel.matrix.data += product * steps.matrix;
    kernel.operands.x.data += product * steps.x;
    kernel.operands.y.data += product * steps.y;
    if (first.partition.splits > 1) {
      kernel.partition.partial_sums += product * teams * first.partition.block_rows;
      kernel.partition.arrivals += product * blocks;
    }
    kernel.run(team, team.index() - product * teams);
  }
};

/// Stands for the BatchStrides of a product that is in no batch.
struct Unbatched {
  static constexpr Index count = 1;
  static constexpr Index matrix = 0;
  static constexpr Index x = 0;
};

template <class Scalar, class Space, class Entry>
Partition<Scalar> partition_for(Context<Space>& context, Matrix<Entry> const& matrix,
                                Index products, int width, int unroll,
                                GemvSettings const& settings) {
  Index const teams = greater(teams_to_fill(context.space(), settings) / products, 1);
  Partition<Scalar> cut{};
  Index cols_a_round = 0;
  if (matrix.is_row_major()) {
    // A wave a row, or the fewer lanes that have one round of loads each; more if rows are few.
    int const one_round = ceil_log2(ceil_div(matrix.cols, Index{width} * unroll));
    int const filling_device = ceil_log2(ceil_div(teams * gemv_threads / 2, matrix.rows));
    int const one_sector =
        lesser(ceil_log2(32 / (width * sizeof(Entry))), ceil_log2(ceil_div(matrix.cols, width)));
    cut.lane_bits = greater(one_sector, lesser(one_round, clamped(filling_device, 5, 8)));
    cut.block_rows = gemv_threads >> cut.lane_bits;
    cols_a_round = Index{width} * unroll << cut.lane_bits;
  } else {
    // A wave a column. With few columns, as much of the team as leaves teams enough.
    int const filling_device = ceil_log2(ceil_div(matrix.rows, teams * width));
    int const most_bits = matrix.cols <= 8 * unroll ? clamped(filling_device, 5, 8) : 5;
    cut.lane_bits = lesser(ceil_log2(ceil_div(matrix.rows, width)), most_bits);
    cut.block_rows = width << cut.lane_bits;
    cols_a_round = Index{unroll} * (gemv_threads >> cut.lane_bits);
  }

  Index const blocks = ceil_div(matrix.rows, cut.block_rows);
  Index const wanted_splits = cut.block_rows > gemv_threads ? 1 : greater(teams / blocks, 1);
  cut.span = round_up(ceil_div(matrix.cols, wanted_splits), cols_a_round);
  cut.splits = static_cast<int>(ceil_div(matrix.cols, cut.span));
  cut.tile = settings.tile;
  if (cut.splits > 1) {
    cut.arrivals = zeroed_counters(context, products * blocks);
    cut.partial_sums = workspace<Scalar>(context, products * blocks * cut.splits * cut.block_rows);
  }
  return cut;
}

/// A batch does without the tiled kernels, which would double what it compiles.
template <int Width, int Unroll, class Space, class Entry, class Scalar, class Products>
void launch_gemv(Context<Space>& context, Matrix<Entry> const& matrix,
                 Operands<Scalar> const& operands, Products const& steps,
                 GemvSettings const& settings) {
  int const tile = settings.tile;
  constexpr bool is_alone = std::is_same_v<Products, Unbatched>;
  auto const cut = partition_for<Scalar>(context, matrix, steps.count, Width, Unroll, settings);
  Index const blocks = ceil_div(matrix.rows, cut.block_rows);
  auto const launch = [&]<class Traversal, bool Tiled>(char const* label) {
    using Kernel = GemvKernel<Traversal, Entry, Scalar, Tiled>;
    Kernel const kernel{matrix, operands, cut};
    Index const teams = steps.count * blocks * cut.splits;
    if constexpr (is_alone) {
      launch_teams(context.space(), label, teams, Kernel::scratch_bytes(tile), kernel);
    } else {
      launch_teams(context.space(), label, teams, Kernel::scratch_bytes(tile),
                   EachProduct<Kernel>{kernel, steps, blocks});
    }
  };
  using Rows = RowTraversal<Entry, Scalar, Width, Unroll>;
  using Columns = ColumnTraversal<Entry, Scalar, Width, Unroll>;
  if (matrix.is_row_major() && tile > 0) {
    launch.template operator()<Rows, is_alone>("emmer::dense::gemv_rows_tiled");
  } else if (matrix.is_row_major()) {
    launch.template operator()<Rows, false>("emmer::dense::gemv_rows");
  } else if (tile > 0) {
    launch.template operator()<Columns, is_alone>("emmer::dense::gemv_columns_tiled");
  } else {
    launch.template operator()<Columns, false>("emmer::dense::gemv_columns");
  }
}

/// `steps` are a batch's BatchStrides, or Unbatched.
template <class Space, class Entry, class Scalar, class Products>
void gemv_gpu(Context<Space>& context, GemvSettings settings, Matrix<Entry> const& matrix,
              Operands<Scalar> const& operands, Products const& steps) {
  constexpr int width = backend::pack_bytes / sizeof(Entry);
  bool const by_rows = matrix.is_row_major();
  Index const lines = by_rows ? matrix.rows : matrix.cols;
  bool const packs_align =
      (by_rows ? matrix.col_stride : matrix.row_stride) == 1 &&
      (lines == 1 || (by_rows ? matrix.row_stride : matrix.col_stride) % width == 0) &&
      steps.matrix % width == 0 && backend::is_aligned(matrix.data, backend::pack_bytes);
  bool const x_aligns = operands.x.stride == 1 &&
                        steps.x * sizeof(Scalar) % backend::pack_bytes == 0 &&
                        backend::is_aligned(operands.x.data, backend::pack_bytes);
  // Rows are read in wide loads only if x can be too, which a tile sees to.
  bool const needs_tile = by_rows && !x_aligns;

  // Narrow loads need all the unrolling there is, so they come in one variant.
  if (!packs_align || (needs_tile && !std::is_same_v<Products, Unbatched>))
    return launch_gemv<1, max_unroll>(context, matrix, operands, steps, settings);
  if (settings.tile == 0 && needs_tile) settings.tile = max_tile;
  while (settings.tile * sizeof(Scalar) > backend::max_scratch_bytes) settings.tile /= 2;
  // A row has at least two lanes, and eight loads each pay only where eight lanes read a whole
  // line. Down columns, each load needs registers for its own x too, and eight would spill.
  Index const packs = ceil_div(matrix.cols, width);
  int const row_unroll =
      packs >= 8 * max_unroll ? max_unroll : 1 << ceil_log2(lesser<Index>(ceil_div(packs, 2), 4));
  int const usual_unroll = by_rows ? row_unroll : 4;
  with_unroll(settings.unroll > 0 ? settings.unroll : usual_unroll, [&](auto unroll) {
    launch_gemv<width, unroll()>(context, matrix, operands, steps, settings);
  });
}

}  // namespace emmer::detail::inline EMMER_ISA::dense
