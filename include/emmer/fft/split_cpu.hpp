#pragma once

// One contiguous transform at a time. Read as rows of one vector, its lanes are the subsequences
// lane, lane + lanes, ...; those are transformed together, and then joined by butterflies across
// the lanes, after a transpose.

#include <vector>

#include "emmer/arch/compiler.hpp"
#include "emmer/arch/memory.hpp"
#include "emmer/arch/transpose.hpp"
#include "emmer/fft/batch.hpp"
#include "emmer/fft/passes_cpu.hpp"

namespace emmer::detail::fourier {

template <class V>
class SplitTransform {
  using Real = arch::LaneOf<V>;
  static constexpr int lanes = arch::lanes_of<V>;

 public:
  static bool suits(Batch<Real> const& batch) {
    return batch.along.in_stride == 1 && batch.along.out_stride == 1 &&
           batch.along.extent >= lanes * lanes;
  }

  explicit SplitTransform(int length) : plan_(length / lanes), lane_twiddles_(plan_.length) {
    auto const roots = roots_of_unity<Real>(length);
    for (int k = 0; k < plan_.length; ++k) {
      auto const root = [&](int lane) { return roots[k * arch::pair_in_lane<V>(lane)]; };
      lane_twiddles_[k] = {arch::generate<V>([&](int lane) { return root(lane).re; }),
                           arch::generate<V>([&](int lane) { return root(lane).im; })};
    }
  }

  int buffer_rows() const { return plan_.length; }

  template <bool Inverse>
  void run(Batch<Real> const& batch, typename Batch<Real>::Group const& group,
           Complex<V>* rows) const {
    for (Index i = 0; i < group.count; ++i) {
      Complex<Real> const* const in = group.in + i * batch.across.in_stride;
      int span = plan_.length;
      Complex<Real> const* twiddles = plan_.twiddles.data();
      run_next_pass(FromInput<Inverse>{in}, rows, plan_.length, span, twiddles);
      finish_passes(rows, plan_.length, span, twiddles);
      join_lanes<Inverse>(rows, group.out + i * batch.across.out_stride, batch.scale);
    }
  }

 private:
  template <bool Inverse>
  struct FromInput {
    Complex<Real> const* in;
    EMMER_HOST_INLINE Complex<V> operator()(Index row) const {
      return load_row<Inverse, V>(in + row * lanes);
    }
  };

  template <bool Inverse>
  EMMER_NO_INLINE void join_lanes(Complex<V> const* rows, Complex<Real>* out, Real scale) const {
    Index const length = plan_.length;
    int const* const row_of_output = plan_.row_of_output.data();
    Complex<V> const* const lane_twiddles = lane_twiddles_.data();
    for (Index first = 0; first < length; first += lanes) {
      V re[lanes];
      V im[lanes];
      EMMER_UNROLL
      for (int lane = 0; lane < lanes; ++lane) {
        Index const k = first + arch::pair_in_lane<V>(lane);
        Complex<V> const row = rows[row_of_output[k]] * lane_twiddles[k];
        re[lane] = row.re;
        im[lane] = row.im;
      }
      arch::unzip(re);
      arch::unzip(im);
      Complex<V> legs[lanes];
      EMMER_UNROLL
      for (int lane = 0; lane < lanes; ++lane)
        legs[arch::pair_in_lane<V>(lane)] = {re[lane], im[lane]};
      butterfly(legs);
      if (scale != 1) {
        EMMER_UNROLL
        for (int r = 0; r < lanes; ++r) legs[r] = legs[r] * scale;
      }
      EMMER_UNROLL
      for (int r = 0; r < lanes; ++r) store_row<Inverse>(out + first + r * length, legs[r]);
    }
  }

  RowPlan<Real> plan_;
  std::vector<Complex<V>> lane_twiddles_;
};

}  // namespace emmer::detail::fourier
