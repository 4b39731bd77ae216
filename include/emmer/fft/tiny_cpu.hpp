#pragma once

// Transforms of one butterfly that lie end to end: one a lane, without leaving the registers.

#include <cstring>

#include "emmer/arch/compiler.hpp"
#include "emmer/arch/transpose.hpp"
#include "emmer/fft/batch.hpp"
#include "emmer/fft/passes_cpu.hpp"

namespace emmer::detail::fourier {

inline constexpr int max_tiny_length = 16;

template <class Real>
bool is_tiny(Batch<Real> const& batch) {
  Index const length = batch.along.extent;
  return length <= max_tiny_length && batch.along.in_stride == 1 && batch.along.out_stride == 1 &&
         batch.across.in_stride == length && batch.across.out_stride == length;
}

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
  EMMER_UNROLL
  for (int k = 0; k < Length; ++k) {
    field(2 * k) = (Inverse ? legs[k].im : legs[k].re) * scale;
    field(2 * k + 1) = (Inverse ? legs[k].re : legs[k].im) * scale;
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
    transform_tiny_bundle<Inverse, V, Length>(&in[b * elements].re, &out[b * elements].re, scale);
  }
}

template <bool Inverse, class V, int Length = 2, class Real>
void transform_tiny(Batch<Real> const& batch, typename Batch<Real>::Group const& group) {
  if (batch.along.extent == Length) {
    constexpr int lanes = arch::lanes_of<V>;
    transform_tiny_bundles<Inverse, V, Length>(group.in, group.out, group.count / lanes,
                                               batch.scale);
    if (int const rest = group.count % lanes * Length; rest > 0) {
      Index const done = Index{group.count} * Length - rest;
      Complex<Real> last[lanes * Length] = {};
      std::memcpy(last, group.in + done, rest * sizeof(Complex<Real>));
      transform_tiny_bundles<Inverse, V, Length>(last, last, 1, batch.scale);
      std::memcpy(group.out + done, last, rest * sizeof(Complex<Real>));
    }
  } else if constexpr (Length < max_tiny_length) {
    transform_tiny<Inverse, V, 2 * Length>(batch, group);
  }
}

}  // namespace emmer::detail::fourier
