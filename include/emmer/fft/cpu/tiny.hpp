#pragma once

// Powers of two of one butterfly that lie end to end: one a lane, without leaving the registers.

#include <algorithm>

#include "emmer/arch/compiler.hpp"
#include "emmer/arch/memory.hpp"
#include "emmer/arch/transpose.hpp"
#include "emmer/fft/butterfly.hpp"
#include "emmer/fft/cpu/kernel.hpp"

namespace emmer::detail::fourier::cpu {

template <class Real, int Length>
class TinyKernel : public Kernel<Real> {
  using V = arch::Vector<Real>;
  using Element = Complex<Real>;
  static constexpr int lanes = arch::lanes_of<V>;

 public:
  Needs needs(Workload const& /*work*/) const override {
    return {"emmer::fft::tiny", small_group<Real>(Length)};
  }

  void run(Job<Element> const& job, Site<Real> /*site*/) const override {
    Real const sign = job.inverse ? -1 : 1;
    run_bundles(job.in.data, job.out.data, job.count / lanes, sign, job.scale);
    if (int const rest = job.count % lanes * Length; rest > 0) {
      Index const done = Index{job.count} * Length - rest;
      Element last[lanes * Length] = {};
      std::copy_n(job.in.data + done, rest, last);
      run_bundles(last, last, 1, sign, job.scale);
      std::copy_n(last, rest, job.out.data + done);
    }
  }

 private:
  EMMER_NO_INLINE static void run_bundles(Element const* in, Element* out, Index bundles, Real sign,
                                          Real scale) {
    constexpr int elements = lanes * Length;
    for (Index b = 0; b < bundles; ++b) {
      arch::prefetch_elements(in + b * elements, elements, arch::stream_ahead_bytes);
      arch::prefetch_elements(out + b * elements, elements, arch::stream_ahead_bytes);
      run_bundle(&in[b * elements].re, &out[b * elements].re, sign, scale);
    }
  }

  /// A `sign` of -1 conjugates the input and the output, which gives the inverse.
  EMMER_HOST_INLINE static void run_bundle(Real const* in, Real* out, Real sign, Real scale) {
    // A transform wider than a vector is transposed a square at a time.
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
    for (int n = 0; n < Length; ++n) legs[n] = {field(2 * n), field(2 * n + 1) * sign};
    butterfly(legs);
    EMMER_UNROLL
    for (int k = 0; k < Length; ++k) {
      field(2 * k) = legs[k].re * scale;
      field(2 * k + 1) = legs[k].im * (sign * scale);
    }

    EMMER_UNROLL
    for (int s = 0; s < fields / square; ++s) {
      arch::zip(parts[s]);
      EMMER_UNROLL
      for (int i = 0; i < square; ++i) arch::store(out + i * pitch + s * square, parts[s][i]);
    }
  }
};

}  // namespace emmer::detail::fourier::cpu
