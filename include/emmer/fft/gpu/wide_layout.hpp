#pragma once

// Where the wide kernel's butterflies lie.
//
// The first stage, of radix A, reads memory and leaves A *rows* in scratch. The later ones
// transform each row in place, and element k of row a is then element a + A k of the result. A real
// signal's later rows mirror the earlier ones, and are left out.

#include <Kokkos_Core.hpp>

#include "emmer/arch/compiler.hpp"
#include "emmer/fft/gpu/tile.hpp"

namespace emmer::detail::fourier::gpu {

inline constexpr int max_wide_stages = 4;

struct WideStage {
  Divisor radix;
  int form;             ///< Its place in wide_radices.
  Divisor butterflies;  ///< Of a row, or in the first stage of a transform.
  int gap;              ///< Between legs.
  int done;             ///< The length of the transforms so far.
  int twiddles;         ///< Where its own start in the table.
};

struct WideButterfly {
  int transform;
  int row;
  int position;  ///< Of its first input in the first stage, and else of its first output so far.
  int cell;
};

struct WideLayout {
  WideStage stages[max_wide_stages];
  int stage_count;
  int rows;           ///< Of a transform, without those that are left out.
  Divisor turn_rows;  ///< Those in scratch at once. If they are not all, a team has one transform.
  int pitch;  ///< Of rows in scratch. It is odd, since the later stages' threads run across them.
  int width;  ///< The transforms of a team.

  KOKKOS_FORCEINLINE_FUNCTION int waiting_rows() const { return rows - turn_rows.value; }

  KOKKOS_FORCEINLINE_FUNCTION int row_cell(int transform, int row) const {
    return (transform * turn_rows.value + row) * pitch;
  }

  KOKKOS_FORCEINLINE_FUNCTION WideButterfly first_butterfly(int number) const {
    auto const [transform, column] = Numbering{stages[0].butterflies, false}.place(number);
    return {transform, 0, column, row_cell(transform, 0) + column};
  }

  /// The number's digits, from the lowest, are the row, the outputs of the stages so far, the place
  /// in the gap, and the transform. So the last stage's threads write neighbours.
  KOKKOS_FORCEINLINE_FUNCTION WideButterfly later_butterfly(int s, int first_row,
                                                            int number) const {
    auto const [in_rows, row] = Numbering{turn_rows, false}.place(number);
    auto const [transform, in_row] = Numbering{stages[s].butterflies, false}.place(in_rows);
    return moved_along_row({transform, first_row + row, first_row + row, row_cell(transform, row)},
                           s, in_row);
  }

  /// `digits` are the outputs of the later stages before s, and then a place in the gap.
  KOKKOS_FORCEINLINE_FUNCTION WideButterfly moved_along_row(WideButterfly found, int s,
                                                            int digits) const {
    EMMER_UNROLL
    for (int earlier = 1; earlier < max_wide_stages - 1; ++earlier) {
      if (earlier == s) break;
      auto const [higher, digit] = Numbering{stages[earlier].radix, false}.place(digits);
      found.position += digit * stages[earlier].done;
      found.cell += digit * stages[earlier].gap;
      digits = higher;
    }
    found.cell += digits;
    return found;
  }
};

}  // namespace emmer::detail::fourier::gpu
