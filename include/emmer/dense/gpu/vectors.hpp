#pragma once

// One matrix on several vectors. Tiles of the matrix and of x go to scratch, each along its own
// memory, so that one kernel serves every layout. A thread then keeps to a row, with a sum for each
// vector of a bundle.

#include <Kokkos_Core.hpp>

#include "emmer/backend/intrinsics.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/core/product.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/dense/gpu/splits.hpp"
#include "emmer/dense/matrix.hpp"
#include "emmer/primitives/divisor.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/primitives/team_sums.hpp"

namespace emmer::detail::inline EMMER_ISA::dense {

/// One axis of a tile that is copied to scratch.
struct TileAxis {
  int length;
  int bits;  ///< Enough for the length, and for no more than a team.
  Index stride;
  int scratch_stride;
};

template <class Team, class T>
KOKKOS_FORCEINLINE_FUNCTION void start_tile_copy(Team const& team, T* to, T const* from,
                                                 TileAxis near, TileAxis far) {
  int const i = team.rank() & ((1 << near.bits) - 1);
  int const first = team.rank() >> near.bits;
  int const step = gemv_threads >> near.bits;
  if (i >= near.length) return;
  Index place = i * near.stride + first * far.stride;
  int cell = i * near.scratch_stride + first * far.scratch_stride;
  for (int j = first; j < far.length; j += step) {
    backend::start_copy_to_scratch(to + cell, from + place);
    place += step * far.stride;
    cell += step * far.scratch_stride;
  }
}

template <class Entry, class Scalar, int Width>
struct VectorsKernel {
  static constexpr int threads = gemv_threads;
  static constexpr int resident_teams = 4;
  static constexpr bool short_of_registers = true;
  static constexpr int tile_entries = backend::max_tile_bytes / sizeof(Entry);
  static constexpr int most_tile_cols = 1024 / sizeof(Scalar);
  /// The padding keeps a copy along the columns off each other's banks, as that of a row-major tile
  /// keeps the threads that read it.
  static constexpr int x_pitch = Width + backend::pack_bytes / sizeof(Scalar);
  static constexpr int sums_pitch = threads + 1;

  Matrix<Entry> matrix;
  VectorSet<Scalar> vectors;
  int row_bits;
  int col_bits;
  Index bundles;
  Index splits;
  Index span;            ///< The columns of one split.
  Scalar* partial_sums;  ///< For each vector, row and split, if there are several.

  int scratch_bytes() const {
    int const rows = 1 << row_bits;
    int const cols = 1 << col_bits;
    return static_cast<int>(
        greater(sizeof(Scalar) * cols * x_pitch + sizeof(Entry) * rows * (cols + 1),
                sizeof(Scalar) * Width * sums_pitch));
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    Index block = team.index();
    Index const first_vector = take_digit(block, bundles) * Width;
    Index const split = take_digit(block, splits);
    Index const first_row = block << row_bits;
    auto const rows = static_cast<int>(lesser<Index>(matrix.rows - first_row, 1 << row_bits));
    auto const count = static_cast<int>(lesser<Index>(vectors.count - first_vector, Width));
    Operands<Scalar> const operands = vectors.vector(first_vector);

    auto* const x = team.template scratch<Scalar>();
    auto* const entries = reinterpret_cast<Entry*>(x + (x_pitch << col_bits));
    bool const by_rows = matrix.is_row_major();
    TileAxis const down{rows, row_bits, matrix.row_stride, by_rows ? (1 << col_bits) + 1 : 1};
    TileAxis const across_x{count, ceil_log2(Width), vectors.x_step, 1};

    Scalar sums[Width] = {};
    Index const end = backend::uniform(lesser((split + 1) * span, matrix.cols));
    EMMER_NO_UNROLL
    for (Index first = backend::uniform(split * span); first < end; first += 1 << col_bits) {
      auto const cols = static_cast<int>(lesser<Index>(end - first, 1 << col_bits));
      TileAxis const along{cols, col_bits, matrix.col_stride, by_rows ? 1 : 1 << row_bits};
      TileAxis const down_x{cols, col_bits, operands.x.stride, x_pitch};
      if (by_rows) {
        start_tile_copy(team, entries, matrix.at(first_row, first), along, down);
      } else {
        start_tile_copy(team, entries, matrix.at(first_row, first), down, along);
      }
      if (vectors.x_step < operands.x.stride) {
        start_tile_copy(team, x, &operands.x[first], across_x, down_x);
      } else {
        start_tile_copy(team, x, &operands.x[first], down_x, across_x);
      }
      backend::finish_copies_to_scratch(team);
      add_tile(team.rank(), entries, x, down, along, sums);
      team.barrier();
    }

    EMMER_UNROLL
    for (int i = 0; i < Width; ++i) x[i * sums_pitch + team.rank()] = sums[i];
    team.barrier();
    bool const side_by_side = vectors.y_step < operands.y.stride;
    EMMER_NO_UNROLL
    for (int output = team.rank(); output < Width << row_bits; output += threads) {
      int const row = side_by_side ? output / Width : output & ((1 << row_bits) - 1);
      int const vector = side_by_side ? output % Width : output >> row_bits;
      if (row < rows && vector < count)
        finish(x + vector * sums_pitch + row, first_vector + vector, first_row + row, split);
    }
  }

  /// The threads of a row take its columns in turn. What lies past the last vector is not used.
  KOKKOS_FORCEINLINE_FUNCTION void add_tile(int rank, Entry const* entries, Scalar const* x,
                                            TileAxis down, TileAxis along, Scalar* sums) const {
    int const row = rank & ((1 << row_bits) - 1);
    if (row >= down.length) return;
    for (int col = rank >> row_bits; col < along.length; col += threads >> row_bits) {
      Entry entry = entries[row * down.scratch_stride + col * along.scratch_stride];
      if (matrix.conjugated) entry = conjugate(entry);
      auto const factors = *backend::as_pack<Width>(x + col * x_pitch);
      EMMER_UNROLL
      for (int i = 0; i < Width; ++i) sums[i] += times(entry, factors.element[i]);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish(Scalar const* parts, Index vector, Index row,
                                          Index split) const {
    Scalar sum{};
    for (int part = 0; part < threads; part += 1 << row_bits) sum += parts[part];
    if (splits > 1) {
      partial_sums[(vector * matrix.rows + row) * splits + split] = sum;
    } else {
      vectors.vector(vector).update(row, sum);
    }
  }
};

/// 2^lane_bits threads add up the splits of each element of y.
template <class Scalar>
struct AddVectorSplits {
  static constexpr int threads = gemv_threads;
  static constexpr int resident_teams = 4;

  VectorSet<Scalar> vectors;
  Index rows;
  Index splits;
  Scalar const* partial_sums;
  int lane_bits;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    Index output = (team.index() * threads + team.rank()) >> lane_bits;
    int const lane = team.rank() & ((1 << lane_bits) - 1);
    bool const exists = output < rows * vectors.count;
    Scalar sum{};
    for (Index split = lane; exists && split < splits; split += 1 << lane_bits)
      sum += partial_sums[output * splits + split];
    sum = sum_over_lanes(team, sum, 1, 1 << lane_bits);
    Index const row = take_digit(output, rows);
    if (exists && lane == 0) vectors.vector(output).update(row, sum);
  }
};

template <int Width, class Space, class Entry, class Scalar>
void multiply_bundles_gpu(Context<Space>& context, Matrix<Entry> const& matrix,
                          VectorSet<Scalar> const& vectors) {
  using Kernel = VectorsKernel<Entry, Scalar, Width>;
  auto const& space = context.space();
  int const tile_bits = ceil_log2(Kernel::tile_entries);
  int const row_bits =
      lesser(ceil_log2(matrix.rows), clamped(tile_bits - ceil_log2(matrix.cols), 6, 8));
  int const col_bits =
      lesser(ceil_log2(lesser<Index>(matrix.cols, Kernel::most_tile_cols)), tile_bits - row_bits);
  Index const bundles = ceil_div(vectors.count, Width);
  Index const blocks = ceil_div(matrix.rows, 1 << row_bits);
  Index const wanted_splits = greater(teams_to_fill(space) / (blocks * bundles), 1);
  Index const span = round_up(ceil_div(matrix.cols, wanted_splits), 1 << col_bits);
  Index const splits = ceil_div(matrix.cols, span);
  Index const outputs = matrix.rows * vectors.count;
  Scalar* const partial_sums = splits > 1 ? workspace<Scalar>(context, outputs * splits) : nullptr;

  Kernel const kernel{matrix, vectors, row_bits, col_bits, bundles, splits, span, partial_sums};
  launch_teams(space, "emmer::dense::gemv_vectors", blocks * splits * bundles,
               kernel.scratch_bytes(), kernel);
  if (splits == 1) return;
  int const lane_bits = lesser(ceil_log2(ceil_div(splits, 4)), ceil_log2(backend::shuffle_width));
  launch_teams(space, "emmer::dense::add_vector_splits",
               ceil_div(outputs << lane_bits, gemv_threads), 0,
               AddVectorSplits<Scalar>{vectors, matrix.rows, splits, partial_sums, lane_bits});
}

template <class Space, class Entry, class Scalar>
void multiply_vectors_gpu(Context<Space>& context, Matrix<Entry> const& matrix,
                          VectorSet<Scalar> const& vectors) {
  if constexpr (sizeof(Scalar) <= 8) {
    if (vectors.count > 4) return multiply_bundles_gpu<8>(context, matrix, vectors);
  }
  multiply_bundles_gpu<4>(context, matrix, vectors);
}

}  // namespace emmer::detail::inline EMMER_ISA::dense
