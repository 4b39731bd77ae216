#pragma once

// Contiguous powers of two of at most 16 rows: one butterfly and its joins, with no buffer.

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/prefetch.hpp"
#include "emmer/fft/cpu/join.hpp"
#include "emmer/fft/cpu/kernel.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::cpu {

template <class V, int Rows, class Real = simd::LaneOf<V>>
class RegisterKernel : public Kernel<Real> {
  using Element = Complex<Real>;
  static constexpr int lanes = simd::lanes_of<V>;

  /// Two transforms of half as many rows as lanes share a join.
  static constexpr int together = Rows < lanes ? 2 : 1;

 public:
  explicit RegisterKernel(Index length) : twiddles_(length, lanes) {}

  Index bytes() const { return twiddles_.bytes(); }

  Needs needs(Workload const& work) const override {
    return {"emmer::fft::split_in_registers", small_group<Real>(work.length)};
  }

  void run(Job<Element> const& given, Resources<Real> const& /*resources*/) const override {
    Job<Element> const job = given;  // So that no store can seem to change it.
    Complex<V> const* const twiddles = twiddles_.of(job.inverse);
    ButterflyOffsets const inputs(Rows, lanes, job.inverse);
    ButterflyOffsets const outputs(lanes, Rows, job.inverse);
    for (Index first = 0; first < job.count; first += together) {
      Complex<V> rows[together][Rows];
      Element* out[together];
      EMMER_UNROLL
      for (int t = 0; t < together; ++t) {
        auto const transform = lesser<Index>(first + t, job.count - 1);
        Element const* const in = job.in.at(transform);
        out[t] = job.out.at(transform);
        if (job.prefetch) {
          backend::prefetch_elements(in, Rows * lanes, backend::stream_ahead_bytes);
          backend::prefetch_elements(out[t], Rows * lanes, backend::stream_ahead_bytes);
        }
        EMMER_UNROLL
        for (int k = 0; k < Rows; ++k) rows[t][k] = load_row<Real, V>(in + inputs[k]);
        butterfly(rows[t]);
      }
      EMMER_UNROLL
      for (int k = 0; k < Rows; k += lanes) {
        join<lanes>([&](int i) EMMER_INLINE_LAMBDA { return &rows[i / Rows][k + i % Rows]; },
                    twiddles + k, job.scale,
                    [&](int /*line*/, int r, Complex<V> const& row) EMMER_INLINE_LAMBDA {
                      Element* const low = out[0] + k + outputs[r];
                      Element* const high =
                          together == 2 ? out[together - 1] + outputs[r] : low + lanes / 2;
                      store_row(&low->re, &high->re, row);
                    });
      }
    }
  }

 private:
  JoinTwiddles<V> twiddles_;
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::cpu
