#pragma once

// Products inside the user's own kernel, on a Kokkos team. They take no scratch.

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/space.hpp"
#include "emmer/backend/team.hpp"
#include "emmer/backend/thread_groups.hpp"
#include "emmer/core/product.hpp"
#include "emmer/dense/cpu/gemv.hpp"
#include "emmer/dense/matrix.hpp"
#include "emmer/primitives/team_sums.hpp"

namespace emmer::detail::inline EMMER_ISA::dense {

/// The GPU's form. Each group of threads covers a patch of the matrix, with neighbours along the
/// contiguous axis, and moves it along the rows. Shuffles then add up the sums of a row.
template <class Entry, class Scalar>
struct GroupProduct {
  static constexpr int unroll = 4;

  Matrix<Entry> matrix;
  Operands<Scalar> operands;

  /// `groups` has the members of backend::ThreadGroups.
  template <class Groups>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Groups const& groups) const {
    bool const by_rows = matrix.is_row_major();
    int const group_bits = ceil_log2(groups.width);
    int const group_count = groups.size >> group_bits;
    // Neighbours read 32 bytes at least, and more where that leaves work for every thread.
    Index const length = by_rows ? matrix.cols : matrix.rows;
    Index const sharers = by_rows ? unroll : group_count;
    int near_bits = 0;
    while (near_bits < group_bits && Index{1} << near_bits < length &&
           (sizeof(Entry) << near_bits < 32 || sharers << near_bits < length))
      ++near_bits;
    int const near = groups.rank & ((1 << near_bits) - 1);
    int const far = (groups.rank & (groups.width - 1)) >> near_bits;
    int const patch_rows = 1 << (by_rows ? group_bits - near_bits : near_bits);
    int const patch_cols = 1 << (by_rows ? near_bits : group_bits - near_bits);
    int const col = by_rows ? near : far;

    for (Index first = (groups.rank >> group_bits) * patch_rows; first < matrix.rows;
         first += group_count * patch_rows) {
      Index const row = first + (by_rows ? far : near);
      Scalar const sum =
          sum_over_lanes(groups, row < matrix.rows ? part_of_row(row, col, patch_cols) : Scalar{},
                         by_rows ? 1 : patch_rows, by_rows ? patch_cols : groups.width);
      if (col == 0 && row < matrix.rows) operands.update(row, sum);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Scalar part_of_row(Index row, Index col, int step) const {
    Scalar sum{};
    EMMER_NO_UNROLL
    for (; col + (unroll - 1) * step < matrix.cols; col += unroll * step) {
      EMMER_UNROLL
      for (int u = 0; u < unroll; ++u) sum += term(row, col + u * step);
    }
    EMMER_NO_UNROLL
    for (; col < matrix.cols; col += step) sum += term(row, col);
    return sum;
  }

  KOKKOS_FORCEINLINE_FUNCTION Scalar term(Index row, Index col) const {
    return matrix.term(*matrix.at(row, col), operands.x[col]);
  }
};

template <class Member, class Entry, class Scalar>
KOKKOS_FUNCTION void multiply_by_team(Member const& member, Matrix<Entry> const& matrix,
                                      Operands<Scalar> const& operands) {
  member.team_barrier();
  if (matrix.rows == 0 || matrix.cols == 0 || is_zero(operands.alpha)) {
    Kokkos::parallel_for(Kokkos::TeamVectorRange(member, matrix.rows),
                         ScaleY<Scalar>{operands.beta, operands.y});
  } else if constexpr (backend::is_gpu<typename Member::execution_space>) {
    backend::with_thread_groups(member, GroupProduct<Entry, Scalar>{matrix, operands});
  } else {
    KOKKOS_IF_ON_HOST((multiply_share(matrix, operands, member.team_size(), member.team_rank());))
  }
  member.team_barrier();
}

}  // namespace emmer::detail::inline EMMER_ISA::dense
