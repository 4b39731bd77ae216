#pragma once

// A real transform of even length is a complex one of its pairs, whose outputs k and half - k are
// then post-processed. The inverse pre-processes them first, in the same way with conjugate
// twiddles.

#include <vector>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/prefetch.hpp"
#include "emmer/fft/cpu/kernel.hpp"
#include "emmer/fft/math/roots.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::cpu {

/// `root` is exp(-2 pi i k / length), and `sign` is -1 for the inverse. The results are twice the
/// spectrum, or twice the pairs' transform, times `scale`.
template <class V, class Root, class Real>
EMMER_HOST_INLINE void postprocess_pair(Complex<V>& low, Complex<V>& high, Root const& root,
                                        Real sign, Real scale) {
  Complex<V> const sum{low.re + high.re, low.im - high.im};
  Complex<V> const turned = Complex<V>{low.re - high.re, low.im + high.im} *
                            Root{root.im * scale, root.re * (-sign * scale)};
  low = {sum.re * scale + turned.re, sum.im * scale + turned.im};
  high = {sum.re * scale - turned.re, turned.im - sum.im * scale};
}

/// Post-processes contiguous lines, a vector of elements from each end at a time.
template <class Real>
class Postprocessor {
  using V = simd::Vector<Real>;
  using Element = Complex<Real>;
  static constexpr int lanes = simd::lanes_of<V>;

 public:
  static constexpr Index least_length = 4 * lanes;

  [[gnu::cold]] explicit Postprocessor(Index length)
      : half_(length / 2),
        roots_(length),
        is_long_(length * sizeof(Real) > (256 << 10)),
        twiddles_(is_long_ ? 1 : blocks() + 1) {
    for (Index b = 0; b < std::ssize(twiddles_); ++b) {
      twiddles_[b] = generate_row<V>([&](int i) { return roots_(start_of(b) + i); });
    }
  }

  Index bytes() const { return bytes_of(twiddles_) + (Index{48} << ceil_log2(half_) / 2); }

  /// From `half` elements to `half` + 1, or back. `out` may be `in`.
  void run(Job<Element> const& job, HostExecutor const& executor) const {
    Index const spectrum_pitch = job.inverse ? job.in.across : job.out.across;
    Index const bytes_ahead =
        job.prefetch ? job.count * spectrum_pitch * Index{sizeof(Element)} : 0;
    executor.share("emmer::fft::postprocess", blocks(), [&](Range share, Index /*thread*/) {
      for (int line = 0; line < job.count; ++line) {
        run_blocks(job.in.at(line), job.out.at(line), share, job.inverse, job.scale, bytes_ahead);
      }
    });
  }

 private:
  /// Of whole vectors. One more, which overlaps the last, ends at the middle.
  Index blocks() const { return half_ / 2 / lanes; }
  Index start_of(Index block) const { return 1 + lesser(block * lanes, half_ / 2 - lanes); }

  EMMER_NO_INLINE void run_blocks(Element const* in, Element* out, Range share, bool inverse,
                                  Real scale, Index bytes_ahead) const {
    Index const half = half_;
    Real const sign = inverse ? -1 : 1;
    Real const weight = inverse ? scale : scale / 2;
    if (share.begin == 0) {
      Real const a = in[0].re;
      Real const b = inverse ? in[half].re : in[0].im;
      out[0] = {(a + b) * scale, inverse ? (a - b) * scale : 0};
      if (!inverse) out[half] = {(a - b) * scale, 0};
    }

    Element const* const spectrum = inverse ? in : out;
    auto const finish = [&](Index block, Index k, Row<Real> low,
                            Row<Real> high) EMMER_INLINE_LAMBDA {
      high = reversed<Real>(high);
      if (is_long_) {
        postprocess_pair(low, high, twiddles_[0] * roots_(k - 1), sign, weight);
      } else {
        postprocess_pair(low, high, twiddles_[block], sign, weight);
      }
      store_row(out + k, low);
      store_row(out + half - k - (lanes - 1), reversed<Real>(high));
    };
    // The overlapping block is read before the one that it overlaps is written.
    bool const has_rest = share.end == blocks() && half / 2 % lanes != 0;
    Index const rest = start_of(share.end - (has_rest ? 0 : 1));
    Row<Real> const rest_low = load_row(in + rest);
    Row<Real> const rest_high = load_row(in + half - rest - (lanes - 1));
    for (Index block = share.begin; block < share.end; ++block) {
      Index const k = 1 + block * lanes;
      if (bytes_ahead != 0) backend::prefetch_elements(spectrum + 2 * k, 2 * lanes, bytes_ahead);
      finish(block, k, load_row(in + k), load_row(in + half - k - (lanes - 1)));
    }
    if (has_rest) finish(share.end, rest, rest_low, rest_high);
  }

  Index half_;
  Roots<Real> roots_;
  bool is_long_;  ///< Then only the first block's twiddles are kept.
  std::vector<Row<Real>> twiddles_;
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::cpu
