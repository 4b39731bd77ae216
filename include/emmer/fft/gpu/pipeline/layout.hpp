#pragma once

// Where a line lies in the pipeline kernel's scratch. Its DFT is a decimation in frequency, in
// place. The first stage leaves *rows*, which lie an odd distance apart, so that neither
// neighbouring inputs nor neighbouring outputs share a bank.

#include <array>

#include "emmer/core/complex.hpp"
#include "emmer/fft/math/butterfly.hpp"
#include "emmer/fft/math/line_transform.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

inline constexpr int pipeline_threads = 128;

/// Of a multiprocessor. With more, a butterfly of radix 16 would spill.
template <class Real>
inline constexpr int pipeline_teams = sizeof(Real) == 4 ? 5 : 4;

inline constexpr int max_pipeline_stages = 3;

struct LineLayout {
  std::array<int, max_pipeline_stages> radices{};  ///< From the largest.
  int stage_count = 0;
  int points = 0;

  /// With the fewest stages, and of those the most even. One stage loads and another stores, so a
  /// short line has a radix of 1. It may not exist.
  explicit LineLayout(Index given_points) {
    if (given_points > max_radix * max_radix * max_radix) return;
    auto const length = static_cast<int>(given_points);
    for (stage_count = 2; stage_count <= max_pipeline_stages; ++stage_count) {
      if (!factorize(length, 0, max_radix)) continue;
      points = length;
      return;
    }
  }

  bool exists() const { return points > 0; }
  int rows() const { return radices[0]; }
  int row_pitch() const { return points / rows() | 1; }
  int cells() const { return rows() * row_pitch() + 1; }

  Index place_of_input(Index cell) const {
    Index const columns = points / rows();
    return cell / columns * row_pitch() + cell % columns;
  }

  /// With its digits reversed.
  Index place_of_output(Index cell) const {
    if (cell == points) return place_of_input(cell);
    Index position = 0;
    for (int s = 0; s < stage_count; cell /= radices[s++])
      position = position * radices[s] + cell % radices[s];
    return place_of_input(position);
  }

 private:
  bool factorize(int rest, int stage, int largest) {
    if (stage == stage_count) return rest == 1;
    for (int radix = 1; radix <= largest; ++radix) {
      radices[stage] = radix;
      if (rest % radix == 0 && factorize(rest / radix, stage + 1, radix)) return true;
    }
    return false;
  }
};

/// Whether the inverse takes each element of the spectrum from where the transform leaves it.
/// Otherwise a fused step needs a second copy of each line.
inline bool multiplies_in_place(LineTransform const& transform) {
  return transform.is_fourier() || transform.type() == 2;
}

/// Between the lines of a tile that has `width` of them. A wave's threads take neighbouring lines
/// first, and this spreads those evenly over the banks.
template <class Real>
int line_pitch(int cells, int width) {
  int const unit = greater<int>(128 / sizeof(Complex<Real>) / width, 1);
  return width == 1 ? cells : static_cast<int>(ceil_div(cells, unit) | 1) * unit;
}

template <class Real>
int tile_bytes(int cells, int width) {
  return width * line_pitch<Real>(cells, width) * int{sizeof(Complex<Real>)};
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
