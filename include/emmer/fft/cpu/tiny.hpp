#pragma once

// Transforms of one butterfly that lie end to end: one a lane, without leaving the registers.
// Vectors are loaded 16 bytes from each line, so that only shuffles within those remain.

#include <algorithm>
#include <utility>

#include "emmer/arch/compiler.hpp"
#include "emmer/arch/memory.hpp"
#include "emmer/arch/partial.hpp"
#include "emmer/arch/transpose.hpp"
#include "emmer/fft/butterfly.hpp"
#include "emmer/fft/cpu/kernel.hpp"

namespace emmer::detail::fourier::cpu {

template <class Real>
class TinyKernel : public Kernel<Real> {
  using Element = Complex<Real>;
  static constexpr int lanes = lesser<int>(arch::native_lanes<Real>, 32 / sizeof(Real));
  using V = arch::Vector<Real, lanes>;

 public:
  static bool takes(Index length) { return unrolled(length) != nullptr; }

  template <class Context>
  TinyKernel(Context& /*context*/, Index length) : length_(length), run_(unrolled(length)) {}

  Index bytes() const { return 0; }

  Needs needs(Workload const& /*work*/) const override {
    return {"emmer::fft::tiny", static_cast<int>(round_up(4 * small_group<Real>(length_), lanes))};
  }

  void run(Job<Element> const& job, Site<Real> const& /*site*/) const override {
    run_(job.in.data, job.out.data, job.count / lanes, job);
    if (Index const rest = job.count % lanes * length_; rest > 0) {
      Index const done = job.count * length_ - rest;
      Element last[lanes * max_radix] = {};
      std::copy_n(job.in.data + done, rest, last);
      run_(last, last, 1, job);
      std::copy_n(last, rest, job.out.data + done);
    }
  }

 private:
  using Unrolled = void (*)(Element const* in, Element* out, int bundles, Job<Element> const& job);

  /// Floats lose less to the general kernel's transposes, so they are spared the time that the
  /// longest butterflies take to compile.
  static constexpr bool is_unrolled(int length) {
    return sizeof(Real) > 4 || length <= 6 || length % 4 == 0;
  }

  template <int Length = 2>
  static Unrolled unrolled(Index length) {
    if constexpr (lanes > 1 && Length <= max_radix) {
      if constexpr (is_unrolled(Length)) {
        if (length == Length) return run_bundles<Length>;
      }
      return unrolled<Length + 1>(length);
    } else {
      return nullptr;
    }
  }

  template <int Length>
  static void run_bundles(Element const* in, Element* out, int bundles, Job<Element> const& job) {
    constexpr int elements = lanes * Length;
    Real const scale = job.scale;
    bool const inverse = job.inverse;
    bool const prefetch = job.prefetch;
    for (int b = 0; b < bundles; ++b, in += elements, out += elements) {
      if (prefetch) arch::prefetch_elements(in, elements, arch::stream_ahead_bytes);
      Complex<V> legs[Length];
      load_bundle(in, legs);
      butterfly(legs);
      if (inverse) {
        EMMER_UNROLL
        for (int k = 1; k < (Length + 1) / 2; ++k) {
          std::swap(legs[k].re, legs[Length - k].re);
          std::swap(legs[k].im, legs[Length - k].im);
        }
      }
      if (scale != 1) {
        EMMER_UNROLL
        for (int k = 0; k < Length; ++k) legs[k] = legs[k] * scale;
      }
      store_bundle(legs, out);
    }
  }

  /// The reals and the elements in 16 bytes. A line's last block may overlap the one before.
  static constexpr int block = arch::lanes_per_block<V>;
  static constexpr int step = block / 2;

  template <int Length>
  EMMER_HOST_INLINE static void load_bundle(Element const* in, Complex<V> (&legs)[Length]) {
    EMMER_UNROLL
    for (int next = 0; next < Length; next += step) {
      int const n = lesser(next, Length - step);
      V parts[block];
      EMMER_UNROLL
      for (int i = 0; i < block; ++i) {
        parts[i] = arch::load_blocks<V>(in + i * Length + n, in + (lanes - block + i) * Length + n);
      }
      arch::unzip(parts);
      EMMER_UNROLL
      for (int i = 0; i < step; ++i) legs[n + i] = {parts[2 * i], parts[2 * i + 1]};
    }
  }

  template <int Length>
  EMMER_HOST_INLINE static void store_bundle(Complex<V> const (&legs)[Length], Element* out) {
    EMMER_UNROLL
    for (int next = 0; next < Length; next += step) {
      int const k = lesser(next, Length - step);
      V parts[block];
      EMMER_UNROLL
      for (int i = 0; i < block; ++i)
        parts[i] = i % 2 == 0 ? legs[k + i / 2].re : legs[k + i / 2].im;
      arch::unzip(parts);
      EMMER_UNROLL
      for (int i = 0; i < block; ++i) {
        arch::store_blocks(out + i * Length + k, out + (lanes - block + i) * Length + k, parts[i]);
      }
    }
  }

  Index length_;
  Unrolled run_;
};

}  // namespace emmer::detail::fourier::cpu
