#pragma once

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/sparse/sell/slices.hpp"
#include "emmer/sparse/terms_gpu.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

inline constexpr int max_slice_shares = product_threads / slice_rows;

/// Neighbouring threads take neighbouring rows of a slice, and 2^share_bits such groups share its
/// slots.
template <class Slices, class Vectors>
struct SliceKernel {
  using Sum = typename Vectors::Sum;
  static constexpr int threads = product_threads;
  static constexpr int resident_teams = sizeof(Sum) <= 8 ? 6 : 4;

  Slices matrix;
  Vectors all_vectors;
  int share_bits;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    Index const task = team.index() / all_vectors.bundles();
    Vectors const vectors = all_vectors.bundle(team.index() - task * all_vectors.bundles());
    int const group = team.rank() / slice_rows;
    int const lane = team.rank() % slice_rows;
    int const share = group & ((1 << share_bits) - 1);
    Index const number = (task * max_slice_shares + group) >> share_bits;
    Index const place = number * slice_rows + lane;

    Sum sum{};
    if (place < matrix.rows) {
      Slice const slice = backend::load_read_only(matrix.slices + number);
      RowShape const shape = backend::load_read_only(matrix.shapes + place);
      if (slice.encoding == ColumnEncoding::diagonal) {
        sum = sum_of_row<ColumnEncoding::diagonal>(vectors, slice, shape, lane, share);
      } else if (slice.encoding == ColumnEncoding::near) {
        sum = sum_of_row<ColumnEncoding::near>(vectors, slice, shape, lane, share);
      } else {
        sum = sum_of_row<ColumnEncoding::listed>(vectors, slice, shape, lane, share);
      }
    }
    if (share_bits > 0) {
      auto* const sums = team.template scratch<Sum>();
      sums[team.rank()] = sum;
      team.barrier();
      for (int other = 1; other < 1 << share_bits && share == 0; ++other)
        sum += sums[team.rank() + other * slice_rows];
    }
    if (share == 0 && place < matrix.rows) vectors.update(matrix.order.row_at(place), sum);
  }

  /// A share takes a round's worth of neighbouring slots at a time, so that their addresses differ
  /// by constants.
  template <ColumnEncoding Code>
  KOKKOS_FORCEINLINE_FUNCTION Sum sum_of_row(Vectors const& vectors, Slice const& slice,
                                             RowShape shape, int lane, int share) const {
    constexpr int round = entries_in_flight<Sum>;
    int const end = Code == ColumnEncoding::diagonal ? slice.width : static_cast<int>(shape);
    Sum sum{};
    EMMER_NO_UNROLL
    for (int first = share * round; first < end; first += round << share_bits) {
      for_each_term<round>(
          vectors, TrustedColumns{}, [&](int i) { return uses_slot(Code, shape, first + i); },
          [&](int i) { return matrix.column(Code, slice, lane, Index{first} + i); },
          [&](int i) { return backend::load_once(matrix.value(slice, lane, Index{first} + i)); },
          [&](int /*i*/, Sum const& term) { sum += term; });
    }
    return sum;
  }
};

template <class Space, class Slices, class Vectors>
void multiply_slices_gpu(Space const& space, SpmvSettings const& settings, Slices const& matrix,
                         Vectors const& vectors) {
  using Kernel = SliceKernel<Slices, Vectors>;
  int const share_bits = lane_bits_for(settings, matrix.rows, matrix.slots,
                                       backend::resident_threads(space), 1, max_slice_shares);
  launch_teams(space, "emmer::sparse::slice_product",
               ceil_div(matrix.count() << share_bits, max_slice_shares) * vectors.bundles(),
               share_bits > 0 ? Kernel::threads * sizeof(typename Kernel::Sum) : 0,
               Kernel{matrix, vectors, share_bits});
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
