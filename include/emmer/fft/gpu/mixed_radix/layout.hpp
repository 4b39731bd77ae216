#pragma once

// Where a grid lies in the mixed-radix kernel's scratch, given a radix for each digit of a
// position. A single transform is a grid of one axis.

#include <type_traits>
#include <vector>

#include "emmer/fft/gpu/mixed_radix/kernel.hpp"
#include "emmer/fft/grid_shape.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

enum class TransformKind { complex, real, inverse_real };

template <class In, class Out>
inline constexpr TransformKind kind_of =
    is_complex<In> ? TransformKind::inverse_real : TransformKind::real;
template <class Real>
inline constexpr TransformKind kind_of<Complex<Real>, Complex<Real>> = TransformKind::complex;

/// What a layout is made for.
struct MixedRadixShape {
  GridShape grid;
  /// Whether neighbouring threads take neighbouring transforms, which are interleaved in memory.
  bool across = false;

  template <class In, class Out>
  static MixedRadixShape of(TransformStep<In, Out> const& step) {
    if (step.grid) return {*step.grid};
    return {GridShape::of_line(step.batch.along.extent), step.batch.is_interleaved()};
  }

  /// The complement has negative extents, so it is no other grid's key.
  Index key() const { return across ? ~grid.key() : grid.key(); }
};

/// What one stage transforms. The innermost axis has the first digits, from its most significant.
struct MixedRadixDigit {
  int form;
  int radix;
  int gap;  ///< Along its axis.
  int cell_step;
  int output_step;
};

struct MixedRadixLayout {
  TransformKind kind = TransformKind::complex;
  bool across = false;
  MixedRadixDigit digits[max_mixed_radix_stages] = {};
  int stage_count = 0;
  int columns = 0;
  MixedRadixRows rows = {};
  int width = 1;  ///< The transforms of a team.
  int team_size = 0;
  int prime_pairs = 0;  ///< mixed_radix_prime_pairs, for the precision.

  MixedRadixLayout() = default;

  /// With all rows in scratch at once.
  MixedRadixLayout(TransformKind given_kind, MixedRadixShape const& given,
                   std::vector<int> const& forms, int given_prime_pairs)
      : kind(given_kind), across(given.across), prime_pairs(given_prime_pairs) {
    GridShape const& shape = given.grid;
    int const first_radix = mixed_radices[forms.front()];
    columns = shape.points() / first_radix;
    int axis = 0;
    int gap = shape.extents[0];
    int axis_cells = 1;
    int done = 1;
    for (int const form : forms) {
      if (gap == 1) {
        axis_cells = done / first_radix;
        gap = shape.extents[++axis];
      }
      int const radix = form == prime_form ? gap : mixed_radices[form];
      gap /= radix;
      digits[stage_count++] = {form, radix, gap, gap * axis_cells, done};
      done *= radix;
    }
    int const half = kind == TransformKind::real ? first_radix / 2 + 1 : (first_radix + 1) / 2;
    int const count = kind == TransformKind::complex ? first_radix : half;
    rows = {count, count, columns | 1, kind == TransformKind::complex ? columns : columns / 2 + 1};
    digits[0].cell_step = rows.pitch;
  }

  int turns() const { return static_cast<int>(ceil_div(rows.count, rows.at_once)); }
  /// Threads that run across the transforms need an odd distance between them.
  int row_cell(int transform, int row) const {
    return transform * (rows.at_once * rows.pitch | (across ? 1 : 0)) + row * rows.pitch;
  }
  int cells() const { return row_cell(width, 0); }

  /// The radix of PrimeSums, or 0.
  int prime() const {
    MixedRadixDigit const& last = digits[stage_count - 1];
    return last.form == prime_form ? last.radix : 0;
  }

  /// The threads that share a butterfly.
  int parts(int s) const {
    return digits[s].form == prime_form ? static_cast<int>(ceil_div(prime() / 2, prime_pairs)) : 1;
  }

  /// Of a team, in one turn. Each part counts as one.
  int butterflies(int s) const {
    return width * parts(s) *
           (s == 0 ? rows.first_butterflies : rows.at_once * (columns / digits[s].radix));
  }
  int rounds(int s) const { return static_cast<int>(ceil_div(butterflies(s), team_size)); }

  MixedRadixStage stage(int s) const {
    MixedRadixDigit const& digit = digits[s];
    return {digit.form, rounds(s), digit.cell_step, s == 0 ? digit.gap : digit.output_step,
            digit.gap > 1};
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
