#pragma once

// A batch whose index is the closest in memory. Neighbouring threads take the same few rows of
// neighbouring matrices, so their loads coalesce whatever the shape and the alignment. Where such
// threads are too few, they split the columns: within a team first, and then among teams.

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/dense/batch.hpp"
#include "emmer/dense/gpu/splits.hpp"
#include "emmer/primitives/launch.hpp"

namespace emmer::detail::inline EMMER_ISA::dense {

inline constexpr int thread_rows = 4;

/// The columns whose loads a thread has in flight. Twice as many gain little, and take registers.
template <class Scalar>
inline constexpr int columns_in_flight = 16 / sizeof(Scalar);

/// A thread's share of one product: `count` rows, at most thread_rows, that lie `gap` apart.
template <class Entry, class Scalar>
struct ThreadRows {
  static constexpr int unroll = columns_in_flight<Scalar>;

  Index first;
  Index gap;
  int count;
  Scalar sums[thread_rows] = {};

  /// Adds the terms of one column in 2^`bits`.
  KOKKOS_FORCEINLINE_FUNCTION void add(Matrix<Entry> const& matrix, Strided<Scalar const> x,
                                       Range cols, int bits) {
    backend::StridedPointer<Entry const> across(matrix.at(first, cols.begin),
                                                matrix.col_stride << bits);
    backend::StridedPointer<Scalar const> along_x(x.from(cols.begin).data, x.stride << bits);
    EMMER_NO_UNROLL
    for (Index left = (cols.end - cols.begin + (1 << bits) - 1) >> bits; left > 0; left -= unroll) {
      auto const present = static_cast<int>(lesser<Index>(left, unroll));
      Entry entries[unroll][thread_rows];
      Scalar factors[unroll];
      EMMER_UNROLL
      for (int u = 0; u < unroll; ++u) {
        Scalar const* const factor = along_x.next();
        factors[u] = u < present ? backend::load_read_only(factor) : Scalar{};
        backend::StridedPointer<Entry const> down(across.next(), gap * matrix.row_stride);
        EMMER_UNROLL
        for (int i = 0; i < thread_rows; ++i) {
          Entry const* const entry = down.next();
          entries[u][i] = u < present && i < count ? backend::load_once(entry) : Entry{};
        }
      }
      EMMER_UNROLL
      for (int u = 0; u < unroll; ++u) {
        EMMER_UNROLL
        for (int i = 0; i < thread_rows; ++i) sums[i] += matrix.term(entries[u][i], factors[u]);
      }
    }
  }

  /// Reads before it writes, since a load of y would otherwise wait for the store before it.
  KOKKOS_FORCEINLINE_FUNCTION void update(Operands<Scalar> const& operands) {
    Strided<Scalar> const y{&operands.y[first], gap * operands.y.stride};
    EMMER_UNROLL
    for (Scalar& sum : sums) sum = scaled(operands.alpha, sum);
    if (!is_zero(operands.beta)) {
      EMMER_UNROLL
      for (int i = 0; i < thread_rows; ++i)
        sums[i] += scaled(operands.beta, y[lesser(i, count - 1)]);
    }
    EMMER_UNROLL
    for (int i = 0; i < thread_rows; ++i) {
      if (i < count) y[i] = sums[i];
    }
  }
};

/// A team is `products` x 2^row_bits x 2^col_bits threads, and the products are neighbours.
struct InterleavedCut {
  int products;
  int row_bits;
  int col_bits;
  bool rows_first;   ///< Whether rows or columns come next in the order of the threads.
  Index row_groups;  ///< A thread's rows lie this many apart.
  Index row_blocks;  ///< The teams that share the rows of a product.
  int splits;        ///< The teams that share its columns.
  Index span;        ///< The columns of one split.
};

template <class Entry, class Scalar>
struct InterleavedKernel {
  static constexpr int threads = gemv_threads;
  static constexpr int resident_teams = sizeof(Scalar) == 16 ? 3 : 4;
  static constexpr bool short_of_registers = true;

  Batch<Entry, Scalar> batch;
  InterleavedCut cut;
  int team_size;
  Scalar* partial_sums;
  unsigned* arrivals;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    int const slot = static_cast<unsigned>(team.rank()) / cut.products;
    int const lane = team.rank() - slot * cut.products;
    int const row_slot = cut.rows_first ? slot & ((1 << cut.row_bits) - 1) : slot >> cut.col_bits;
    int const col_slot = cut.rows_first ? slot >> cut.row_bits : slot & ((1 << cut.col_bits) - 1);
    // The blocks of rows that read the same x run together, so that it stays in cache.
    Index const block = cut.splits > 1 ? team.index() / cut.splits : team.index();
    Index const split = team.index() - block * cut.splits;
    Index const run = block / cut.row_blocks;
    Index const product = run * cut.products + lane;
    Index const row = ((block - run * cut.row_blocks) << cut.row_bits) + row_slot;
    ThreadRows<Entry, Scalar> rows{row, cut.row_groups, 0};
    EMMER_UNROLL
    for (int i = 0; i < thread_rows; ++i)
      rows.count += row + i * rows.gap < batch.matrix.rows ? 1 : 0;
    if (product >= batch.steps.count || row >= cut.row_groups) rows.count = 0;

    if (rows.count > 0) {
      rows.add(batch.matrix_at(product), batch.operands_at(product).x,
               {split * cut.span + col_slot, lesser((split + 1) * cut.span, batch.matrix.cols)},
               cut.col_bits);
    }
    auto& sums = rows.sums;
    add_col_slots(team, col_slot, sums);
    if (cut.splits > 1) {
      int const cells = cut.products << cut.row_bits;
      Scalar* const partials =
          partial_sums + block * cut.splits * thread_rows * cells + row_slot * cut.products + lane;
      EMMER_UNROLL
      for (int i = 0; i < thread_rows; ++i) {
        if (col_slot == 0) partials[(split * thread_rows + i) * cells] = sums[i];
        sums[i] = {};
      }
      if (!is_last_to_arrive(team, arrivals + block, cut.splits)) return;
      for (int other = col_slot; other < cut.splits; other += 1 << cut.col_bits) {
        EMMER_UNROLL
        for (int i = 0; i < thread_rows; ++i)
          sums[i] += backend::load_coherent(partials + (other * thread_rows + i) * cells);
      }
      add_col_slots(team, col_slot, sums);
    }
    if (col_slot == 0 && rows.count > 0) rows.update(batch.operands_at(product));
  }

  /// Leaves the totals in the threads of the first slot.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void add_col_slots(Team const& team, int col_slot,
                                                 Scalar (&sums)[thread_rows]) const {
    if (cut.col_bits == 0) return;
    Scalar* const own = team.template scratch<Scalar>() + team.rank();
    EMMER_UNROLL
    for (int i = 0; i < thread_rows; ++i) own[i * threads] = sums[i];
    team.barrier();
    if (col_slot != 0) return;
    int const pitch = cut.rows_first ? cut.products << cut.row_bits : cut.products;
    for (int other = pitch; other < pitch << cut.col_bits; other += pitch) {
      EMMER_UNROLL
      for (int i = 0; i < thread_rows; ++i) sums[i] += own[i * threads + other];
    }
  }
};

template <class Entry>
InterleavedCut interleaved_cut(Matrix<Entry> const& matrix, Index count, Index teams, int unroll) {
  InterleavedCut cut{};
  cut.rows_first = !matrix.is_row_major();
  cut.row_groups = ceil_div(matrix.rows, thread_rows);
  int const most_row_bits = ceil_log2(cut.row_groups);
  int const most_col_bits = ceil_log2(ceil_div(matrix.cols, unroll));

  // Twice the threads that the device holds keep its last round short. A wave stays on one column.
  int const filling_bits = ceil_log2(ceil_div(2 * teams * gemv_threads, count * cut.row_groups));
  cut.col_bits = lesser(lesser(filling_bits, most_col_bits), 3);
  cut.products = static_cast<int>(lesser<Index>(count, gemv_threads >> cut.col_bits));

  // A batch too small for the team leaves threads over, which go first to the closer axis.
  int const slot_bits = ceil_log2(gemv_threads / cut.products + 1) - 1;
  if (!cut.rows_first) cut.col_bits = lesser(slot_bits, most_col_bits);
  cut.row_bits = lesser(slot_bits - cut.col_bits, most_row_bits);
  cut.col_bits = lesser(slot_bits - cut.row_bits, most_col_bits);

  cut.row_blocks = ceil_div(cut.row_groups, Index{1} << cut.row_bits);
  Index const blocks = ceil_div(count, cut.products) * cut.row_blocks;
  // A split saves time only if it has a few rounds of loads.
  cut.span =
      round_up(ceil_div(matrix.cols, greater(teams / blocks, 1)), 4 * unroll << cut.col_bits);
  cut.splits = static_cast<int>(ceil_div(matrix.cols, cut.span));
  return cut;
}

template <class Space, class Entry, class Scalar>
void gemv_interleaved(Context<Space>& context, Batch<Entry, Scalar> const& batch) {
  auto const cut = interleaved_cut(batch.matrix, batch.steps.count, teams_to_fill(context.space()),
                                   columns_in_flight<Scalar>);
  Index const blocks = ceil_div(batch.steps.count, cut.products) * cut.row_blocks;
  int const cells = cut.products << cut.row_bits;
  InterleavedKernel<Entry, Scalar> kernel{batch, cut, cells << cut.col_bits, {}, {}};
  if (cut.splits > 1) {
    kernel.arrivals = zeroed_counters(context, blocks);
    kernel.partial_sums = workspace<Scalar>(context, blocks * cut.splits * thread_rows * cells);
  }
  int const scratch_bytes = cut.col_bits > 0 ? thread_rows * gemv_threads * sizeof(Scalar) : 0;
  launch_teams(context.space(), "emmer::dense::gemv_interleaved", blocks * cut.splits,
               scratch_bytes, kernel);
}

}  // namespace emmer::detail::inline EMMER_ISA::dense
