#pragma once

// Transforms of one butterfly that lie end to end: one a lane, without leaving the registers.

#include <algorithm>

#include "emmer/arch/compiler.hpp"
#include "emmer/arch/memory.hpp"
#include "emmer/arch/transpose.hpp"
#include "emmer/fft/batch.hpp"
#include "emmer/fft/cpu/passes.hpp"

namespace emmer::detail::fourier::cpu {

/// As many transforms as `V` has lanes.
template <bool Inverse, class V, int Length>
EMMER_HOST_INLINE void transform_tiny_bundle(arch::LaneOf<V> const* in, arch::LaneOf<V>* out,
                                             arch::LaneOf<V> scale) {
  // A transform wider than a vector is transposed a square at a time.
  constexpr int lanes = arch::lanes_of<V>;
  constexpr int fields = 2 * Length;
  constexpr int square = lesser(fields, lanes);
  constexpr int pitch = greater(fields, lanes);

  V parts[fields / square][square];
  EMMER_UNROLL
  for (int s = 0; s < fields / square; ++s) {
    EMMER_UNROLL
    for (int i = 0; i < square; ++i) parts[s][i] = arch::load<V>(in + i * pitch + s * square);
    arch::unzip(parts[s]);
  }
  auto const field = [&](int i) -> V& { return parts[i / square][i % square]; };

  Complex<V> legs[Length];
  EMMER_UNROLL
  for (int n = 0; n < Length; ++n) legs[n] = oriented<Inverse>(field(2 * n), field(2 * n + 1));
  butterfly(legs);
  scale_all(legs, scale);
  EMMER_UNROLL
  for (int k = 0; k < Length; ++k) {
    field(2 * k) = Inverse ? legs[k].im : legs[k].re;
    field(2 * k + 1) = Inverse ? legs[k].re : legs[k].im;
  }

  EMMER_UNROLL
  for (int s = 0; s < fields / square; ++s) {
    arch::zip(parts[s]);
    EMMER_UNROLL
    for (int i = 0; i < square; ++i) arch::store(out + i * pitch + s * square, parts[s][i]);
  }
}

template <bool Inverse, class V, int Length>
EMMER_NO_INLINE void transform_tiny_bundles(Complex<arch::LaneOf<V>> const* in,
                                            Complex<arch::LaneOf<V>>* out, Index bundles,
                                            arch::LaneOf<V> scale) {
  constexpr int elements = arch::lanes_of<V> * Length;
  for (Index b = 0; b < bundles; ++b) {
    arch::prefetch_elements(in + b * elements, elements, arch::stream_ahead_bytes);
    arch::prefetch_elements(out + b * elements, elements, arch::stream_ahead_bytes);
    transform_tiny_bundle<Inverse, V, Length>(&in[b * elements].re, &out[b * elements].re, scale);
  }
}

template <bool Inverse, class V, int Length, class Real>
void transform_tiny(typename Batch<Real>::Group const& group, Real scale) {
  constexpr int lanes = arch::lanes_of<V>;
  transform_tiny_bundles<Inverse, V, Length>(group.in, group.out, group.count / lanes, scale);
  if (int const rest = group.count % lanes * Length; rest > 0) {
    Index const done = Index{group.count} * Length - rest;
    Complex<Real> last[lanes * Length] = {};
    std::copy_n(group.in + done, rest, last);
    transform_tiny_bundles<Inverse, V, Length>(last, last, 1, scale);
    std::copy_n(last, rest, group.out + done);
  }
}

}  // namespace emmer::detail::fourier::cpu
