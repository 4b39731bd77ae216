#pragma once

// Bluestein's algorithm: with its input and output multiplied by a chirp, a transform of any length
// is a convolution with the conjugate chirp, which may be padded to a quick length.

#include <vector>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/space.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/fft/cpu/elementwise.hpp"
#include "emmer/fft/cpu/select.hpp"
#include "emmer/fft/math/roots.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::cpu {

template <class Real>
bool needs_bluestein(Workload const& work) {
  Index const prime = largest_factor(work.length);
  if (prime <= max_unrolled_prime) return false;
  // A looped butterfly takes as long for empty lanes as for full ones.
  Index const butterflies = work.share() * (work.length / prime);
  Index const cost = prime * round_up(butterflies, simd::native_lanes<Real>) / butterflies;
  return prime > max_looped_prime || cost > max_looped_prime * 5 / 4;
}

template <class Real>
class Bluestein {
  using Element = Complex<Real>;

 public:
  /// The two ends of the chirp are equal, and so may share a place.
  static Index padded(Index length) { return padded_length(2 * length - 2); }

  template <class Space>
  [[gnu::cold]] Bluestein(Index length, Context<Space>& context)
      : chirp_(chirp<Real>(length)), spectrum_(padded(length)) {
    Workload const work{padded(length), 1, 1, backend::threads_of(context.space())};
    Kernel<Real> const& kernel = kernel_for<Real>(context, work);
    Needs const needs = kernel.needs(work);
    fill_spectrum(kernel, {needs.cooperative ? HostExecutor(&context.space()) : HostExecutor{},
                           workspace<Row<Real>>(context, needs.scratch_rows)});
  }

  Index bytes() const { return bytes_of(chirp_) + bytes_of(spectrum_); }

  /// For contiguous lines. `kernel` and `buffer` are for the padded length.
  void run(Job<Element> const& job, Kernel<Real> const& kernel, Lines<Element> const& buffer,
           Resources<Real> const& resources) const {
    Index const length = std::ssize(chirp_);
    Index const padded = std::ssize(spectrum_);
    Real const sign = job.inverse ? -1 : 1;
    Lines<Element const> const chirp{chirp_.data(), 1, 0};
    Lines<Element const> const buffered = buffer.read_only();
    multiply_lines<Real>(resources.executor, job.in, {chirp, 1, sign}, buffer, job.count, length,
                         padded);
    kernel.run({buffered, buffer, job.count, 1, false, false}, resources);
    multiply_lines<Real>(resources.executor, buffered, {{spectrum_.data(), 1, 0}, 1, sign}, buffer,
                         job.count, padded);
    kernel.run({buffered, buffer, job.count, 1, true, false}, resources);
    multiply_lines<Real>(resources.executor, buffered, {chirp, job.scale, sign * job.scale},
                         job.out, job.count, length);
  }

 private:
  EMMER_NO_INLINE void fill_spectrum(Kernel<Real> const& kernel, Resources<Real> const& resources) {
    Index const padded = std::ssize(spectrum_);
    for (Index k = 0; k < std::ssize(chirp_); ++k) {
      spectrum_[k] = spectrum_[k == 0 ? 0 : padded - k] = conjugate(chirp_[k]);
    }
    Lines<Element> const line{spectrum_.data(), 1, padded};
    kernel.run({line.read_only(), line, 1, 1, false, false}, resources);
    // The spectrum is even, so the mean of its halves has less rounding error than either.
    auto const divisor = static_cast<Real>(2 * padded);
    for (Index k = 0; 2 * k <= padded; ++k) {
      Element& mirror = spectrum_[k == 0 ? 0 : padded - k];
      Element const sum = spectrum_[k] + mirror;
      spectrum_[k] = mirror = {sum.re / divisor, sum.im / divisor};
    }
  }

  std::vector<Element> chirp_;
  std::vector<Element> spectrum_;
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::cpu
