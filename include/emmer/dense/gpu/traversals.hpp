#pragma once

// How a GPU thread walks its part of a dense matrix. Neighbouring threads read neighbouring
// memory, `Width` entries a load, and have `Unroll` loads in flight.
//
//   add(matrix, cols, x)            adds the terms of those columns; x starts at the first of them
//   gather(team, scratch, finish)   calls finish(i, sum) in one thread for each row i of the block

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/backend/team.hpp"
#include "emmer/dense/gpu/splits.hpp"
#include "emmer/dense/matrix.hpp"
#include "emmer/primitives/team_sums.hpp"

namespace emmer::detail::inline EMMER_ISA::dense {

/// A load past the end repeats the round's first, and its term is dropped. A branch around it would
/// make each load wait for the one before.
KOKKOS_FORCEINLINE_FUNCTION Index or_first(Index first, Index ahead, Index end) {
  return first + ahead < end ? first + ahead : first;
}

/// Sees the team as rows of `lanes` threads, each with `Count` sums, and adds up each column.
template <class Team, class Scalar, int Count, class Finish>
KOKKOS_FORCEINLINE_FUNCTION void sum_down_columns(Team const& team, Scalar (&sums)[Count],
                                                  int lanes, Scalar* scratch,
                                                  Finish const& finish) {
  int const pitch = greater(lanes, backend::shuffle_width);
  int const lane = team.rank() & (pitch - 1);
  EMMER_UNROLL
  for (int i = 0; i < Count; ++i) {
    Scalar const sum = sum_over_lanes(team, sums[i], lanes, backend::shuffle_width);
    if (lane < lanes) scratch[team.rank() * Count + i] = sum;
  }
  team.barrier();
  for (int i = team.rank(); i < lanes * Count; i += gemv_threads) {
    Scalar total = scratch[i];
    for (int other = pitch; other < gemv_threads; other += pitch)
      total += scratch[other * Count + i];
    finish(i, total);
  }
}

/// For row-major matrices: the lanes share one row.
template <class Entry, class Scalar, int Width, int Unroll>
class RowTraversal {
 public:
  static constexpr int sums = 1;

  KOKKOS_FORCEINLINE_FUNCTION RowTraversal(int rank, int lane_bits, Index first_row)
      : lanes_(1 << lane_bits),
        lane_(rank & (lanes_ - 1)),
        place_(rank >> lane_bits),
        row_(first_row + place_) {}

  KOKKOS_FORCEINLINE_FUNCTION void add(Matrix<Entry> const& matrix, Range cols,
                                       Strided<Scalar const> x) {
    if (row_ >= matrix.rows) return;
    Index const count = cols.end - cols.begin;
    Index const packed = count / Width * Width;
    Strided<Entry const> const row{matrix.at(row_, cols.begin), matrix.col_stride};
    Index const step = Index{lanes_} * Width;

    EMMER_NO_UNROLL
    for (Index first = Index{lane_} * Width; first < packed; first += Unroll * step) {
      backend::Pack<Entry, Width> entries[Unroll];
      EMMER_UNROLL
      for (int u = 0; u < Unroll; ++u) {
        Index const col = or_first(first, u * step, packed);
        entries[u] =
            backend::load_once(backend::as_pack<Width>(&row.template at<(Width > 1)>(col)));
      }
      EMMER_UNROLL
      for (int u = 0; u < Unroll; ++u) {
        Index const col = or_first(first, u * step, packed);
        auto const factors = *backend::as_pack<Width>(&x.template at<(Width > 1)>(col));
        Scalar sum = sum_;
        EMMER_UNROLL
        for (int i = 0; i < Width; ++i)
          sum += matrix.term(entries[u].element[i], factors.element[i]);
        if (first + u * step < packed) sum_ = sum;
      }
    }
    for (Index col = packed + lane_; col < count; col += lanes_)
      sum_ += matrix.term(row[col], x[col]);
  }

  template <class Team, class Finish>
  KOKKOS_FORCEINLINE_FUNCTION void gather(Team const& team, Scalar* scratch, Finish const& finish) {
    Scalar const sum = sum_over_group(team, sum_, lanes_, scratch);
    if (lane_ == 0) finish(place_, sum);
  }

 private:
  int lanes_;
  int lane_;
  int place_;
  Index row_;
  Scalar sum_{};
};

/// For column-major matrices: the lanes lie down a column, `Width` rows each, and the team's
/// groups of lanes take columns in turn.
template <class Entry, class Scalar, int Width, int Unroll>
class ColumnTraversal {
 public:
  static constexpr int sums = Width;

  KOKKOS_FORCEINLINE_FUNCTION ColumnTraversal(int rank, int lane_bits, Index first_row)
      : lane_bits_(lane_bits),
        group_(rank >> lane_bits),
        row_(first_row + (rank & ((1 << lane_bits) - 1)) * Width) {}

  KOKKOS_FORCEINLINE_FUNCTION void add(Matrix<Entry> const& matrix, Range cols,
                                       Strided<Scalar const> x) {
    int const groups = gemv_threads >> lane_bits_;
    Index const count = cols.end - cols.begin;
    if (row_ + Width > matrix.rows) return add_last_rows(matrix, cols, x, groups);

    Strided<Entry const> const row{matrix.at(row_, cols.begin), matrix.col_stride};
    EMMER_NO_UNROLL
    for (Index first = group_; first < count; first += Index{Unroll} * groups) {
      backend::Pack<Entry, Width> entries[Unroll];
      Scalar factors[Unroll];
      EMMER_UNROLL
      for (int u = 0; u < Unroll; ++u) {
        Index const col = or_first(first, u * groups, count);
        entries[u] = backend::load_once(backend::as_pack<Width>(&row[col]));
        factors[u] = x[col];
      }
      EMMER_UNROLL
      for (int u = 0; u < Unroll; ++u) {
        EMMER_UNROLL
        for (int i = 0; i < Width; ++i) {
          Scalar const sum = sums_[i] + matrix.term(entries[u].element[i], factors[u]);
          sums_[i] = EMMER_EITHER(first + u * groups < count, sum, sums_[i]);
        }
      }
    }
  }

  template <class Team, class Finish>
  KOKKOS_FORCEINLINE_FUNCTION void gather(Team const& team, Scalar* scratch, Finish const& finish) {
    sum_down_columns(team, sums_, 1 << lane_bits_, scratch, finish);
  }

 private:
  /// Fewer rows than one load takes.
  KOKKOS_FORCEINLINE_FUNCTION void add_last_rows(Matrix<Entry> const& matrix, Range cols,
                                                 Strided<Scalar const> x, int groups) {
    for (Index col = cols.begin + group_; col < cols.end && row_ < matrix.rows; col += groups) {
      EMMER_UNROLL
      for (int i = 0; i < Width - 1; ++i) {
        if (row_ + i < matrix.rows)
          sums_[i] += matrix.term(*matrix.at(row_ + i, col), x[col - cols.begin]);
      }
    }
  }

  int lane_bits_;
  int group_;
  Index row_;
  Scalar sums_[Width] = {};
};

}  // namespace emmer::detail::inline EMMER_ISA::dense
