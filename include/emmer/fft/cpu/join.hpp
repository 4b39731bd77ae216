#pragma once

// Read as rows of one vector, the lanes of a contiguous transform are the subsequences lane,
// lane + lanes, ... Once those are transformed, butterflies across the lanes join them.

#include <vector>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/simd/transpose.hpp"
#include "emmer/fft/cpu/kernel.hpp"
#include "emmer/fft/math/butterfly.hpp"
#include "emmer/fft/math/roots.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::cpu {

/// For transforms that are split `ways` ways. A join takes as many outputs of each part as there
/// are lanes, and the last may overlap the one before.
template <class V>
class JoinTwiddles {
  static constexpr int lanes = simd::lanes_of<V>;

 public:
  [[gnu::cold]] JoinTwiddles(Index length, int ways)
      : count_(ceil_div(length / ways, lanes) * ways), rows_(2 * count_) {
    Index const rows = length / ways;
    auto const roots = roots_of_unity<simd::LaneOf<V>>(length);
    for (Index join = 0, i = 0; i < count_; ++join) {
      Index const k = clamped(rows - lanes, 0, join * lanes);
      for (int point = 0; point < ways; ++point, ++i) {
        rows_[i] = generate_row<V>(
            [&](int j) { return roots[point * (k + j < rows ? k + j : k + j - rows)]; });
        rows_[count_ + i] = conjugate(rows_[i]);
      }
    }
  }

  /// For each join, those of each point.
  Complex<V> const* of(bool inverse) const { return rows_.data() + (inverse ? count_ : 0); }

  Index bytes() const { return bytes_of(rows_); }

 private:
  Index count_;
  std::vector<Complex<V>> rows_;
};

/// The offsets of a butterfly's inputs or outputs. With all but the first taken backwards, it is
/// the inverse butterfly.
class ButterflyOffsets {
 public:
  ButterflyOffsets(int radix, Index gap, bool inverse)
      : origin_(inverse ? radix * gap : 0), gap_(inverse ? -gap : gap) {}

  EMMER_HOST_INLINE Index operator[](int point) const {
    return point == 0 ? 0 : origin_ + point * gap_;
  }

 private:
  Index origin_;
  Index gap_;
};

/// Takes *output(i), the outputs k + i of the lanes' transforms, for each i below `lanes`. Each
/// `Ways` lanes are a line's. Calls store(line, r, row) with as many outputs of that line, from k +
/// r times the number of rows.
template <int Ways, class V, class Output, class Store>
EMMER_HOST_INLINE void join(Output const& output, Complex<V> const* twiddles, simd::LaneOf<V> scale,
                            Store const& store) {
  constexpr int lanes = simd::lanes_of<V>;
  V re[lanes];
  V im[lanes];
  EMMER_UNROLL
  for (int lane = 0; lane < lanes; ++lane) {
    // Not a copy, which GCC would make 16 bytes at a time.
    Complex<V> const& row = *output(simd::pair_in_lane<V>(lane));
    re[lane] = row.re;
    im[lane] = row.im;
  }
  simd::unzip(re);
  simd::unzip(im);
  EMMER_UNROLL
  for (int line = 0; line < lanes / Ways; ++line) {
    Complex<V> points[Ways];
    EMMER_UNROLL
    for (int r = 0; r < Ways; ++r) {
      int const lane = RowOrder<V, true>::source(line * Ways + r);
      points[r] = {re[lane], im[lane]};
    }
    twiddled_butterfly(points, twiddles);
    if (scale != 1) {
      EMMER_UNROLL
      for (int r = 0; r < Ways; ++r) points[r] = points[r] * scale;
    }
    EMMER_UNROLL
    for (int r = 0; r < Ways; ++r) store(line, r, points[r]);
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::cpu
