#pragma once

// One contiguous transform at a time. Read as rows of one vector, its lanes are the subsequences
// lane, lane + lanes, ...; those are transformed together, and then joined by butterflies across
// the lanes, after a transpose.

#include <vector>

#include "emmer/arch/compiler.hpp"
#include "emmer/arch/memory.hpp"
#include "emmer/arch/transpose.hpp"
#include "emmer/fft/batch.hpp"
#include "emmer/fft/cpu/passes.hpp"

namespace emmer::detail::fourier::cpu {

template <class V>
class SplitTransform {
  using Real = arch::LaneOf<V>;
  using Element = Complex<Real>;
  using Group = typename Batch<Real>::Group;
  static constexpr int lanes = arch::lanes_of<V>;

 public:
  explicit SplitTransform(int length)
      : plan_(length / lanes), lane_twiddles_(greater(plan_.length, lanes)) {
    auto const roots = roots_of_unity<Real>(length);
    for (int i = 0; i < std::ssize(lane_twiddles_); ++i) {
      int const leg = i % lanes;
      auto const root = [&](int lane) {
        return roots[leg * ((i - leg + arch::pair_in_lane<V>(lane)) % plan_.length)];
      };
      lane_twiddles_[i] = {arch::generate<V>([&](int lane) { return root(lane).re; }),
                           arch::generate<V>([&](int lane) { return root(lane).im; })};
    }
  }

  /// Each step runs on the whole group, which `rows` must have room for. While one step works in
  /// the cache it prefetches for the next: the first for the output, the last for the next input.
  template <bool Inverse>
  void run(Batch<Real> const& batch, Group const& group, Complex<V>* rows) const {
    int const length = plan_.length;
    int const together = batch.across.in_stride == batch.along.extent &&
                                 batch.across.out_stride == batch.along.extent
                             ? group.count
                             : 1;
    for (Index first = 0; first < group.count; first += together) {
      Element const* const in = group.in + first * batch.across.in_stride;
      Element* const out = group.out + first * batch.across.out_stride;
      int span = length;
      Element const* twiddles = plan_.twiddles.data();
      run_next_pass(FromInput<Inverse>{in, batch.prefetch ? out : nullptr}, rows, together * length,
                    span, twiddles);
      finish_passes(rows, together * length, span, twiddles);
      join_all<Inverse>(
          rows, together, out, batch.scale, in,
          batch.prefetch ? together * batch.across.in_stride * Index{sizeof(Element)} : 0);
    }
  }

  /// Transforms of at most 16 rows need no buffer. Two of half as many rows as lanes share a join.
  template <bool Inverse, int Rows>
  EMMER_NO_INLINE void run_in_registers(Batch<Real> const batch, Group const group) const {
    constexpr int together = Rows < lanes ? 2 : 1;
    Complex<V> const* const lane_twiddles = lane_twiddles_.data();
    for (Index first = 0; first < group.count; first += together) {
      Complex<V> rows[together][Rows];
      Element* out[together];
      EMMER_UNROLL
      for (int t = 0; t < together; ++t) {
        Index const transform = lesser<Index>(first + t, group.count - 1);
        Element const* const in = group.in + transform * batch.across.in_stride;
        out[t] = group.out + transform * batch.across.out_stride;
        if (batch.prefetch) {
          arch::prefetch_elements(in, Rows * lanes, arch::stream_ahead_bytes);
          arch::prefetch_elements(out[t], Rows * lanes, arch::stream_ahead_bytes);
        }
        EMMER_UNROLL
        for (int k = 0; k < Rows; ++k) rows[t][k] = load_row<Inverse, V>(in + k * lanes);
        butterfly(rows[t]);
      }
      EMMER_UNROLL
      for (int k = 0; k < Rows; k += lanes) {
        join([&](int i) EMMER_INLINE_LAMBDA { return &rows[i / Rows][k + i % Rows]; },
             lane_twiddles + k, batch.scale,
             [&](int r, Complex<V> const& row) EMMER_INLINE_LAMBDA {
               Element* const low = out[0] + k + r * Rows;
               store_row<Inverse>(
                   &low->re, together == 2 ? &out[together - 1][r * Rows].re : &low[lanes / 2].re,
                   row);
             });
      }
    }
  }

 private:
  template <bool Inverse>
  struct FromInput {
    Element const* in;
    Element* out;  ///< To prefetch, if not null.
    EMMER_HOST_INLINE Complex<V> operator()(Index row) const {
      return load_row<Inverse, V>(in + row * lanes);
    }
    EMMER_HOST_INLINE void after(Index rows_done, int rows_now) const {
      if (out != nullptr) arch::prefetch_elements(out + rows_done * lanes, rows_now * lanes);
    }
  };

  /// Takes *output(i), the outputs k + i of the lanes' transforms, for each i below `lanes`. Calls
  /// store(r, row) with as many outputs of the whole, from k + r times the number of rows.
  template <class Output, class Store>
  EMMER_HOST_INLINE static void join(Output const& output, Complex<V> const* twiddles, Real scale,
                                     Store const& store) {
    V re[lanes];
    V im[lanes];
    EMMER_UNROLL
    for (int lane = 0; lane < lanes; ++lane) {
      // Not a copy, which GCC would make 16 bytes at a time.
      Complex<V> const& row = *output(arch::pair_in_lane<V>(lane));
      re[lane] = row.re;
      im[lane] = row.im;
    }
    arch::unzip(re);
    arch::unzip(im);
    Complex<V> legs[lanes];
    EMMER_UNROLL
    for (int lane = 0; lane < lanes; ++lane)
      legs[arch::pair_in_lane<V>(lane)] = {re[lane], im[lane]};
    twiddled_butterfly(legs, twiddles);
    scale_all(legs, scale);
    EMMER_UNROLL
    for (int r = 0; r < lanes; ++r) store(r, legs[r]);
  }

  template <bool Inverse>
  EMMER_NO_INLINE void join_all(Complex<V> const* rows, int count, Element* out, Real scale,
                                Element const* in, Index bytes_to_next_input) const {
    Index const length = plan_.length;
    int const* const row_of_output = plan_.row_of_output.data();
    Complex<V> const* const lane_twiddles = lane_twiddles_.data();
    for (int t = 0; t < count; ++t, rows += length, out += length * lanes) {
      for (Index k = 0; k < length; k += lanes, in += Index{lanes} * lanes) {
        if (bytes_to_next_input != 0)
          arch::prefetch_elements(in, lanes * lanes, bytes_to_next_input);
        join([&](int i) EMMER_INLINE_LAMBDA { return &rows[row_of_output[k + i]]; },
             lane_twiddles + k, scale,
             [&](int r, Complex<V> const& row)
                 EMMER_INLINE_LAMBDA { store_row<Inverse>(out + k + r * length, row); });
      }
    }
  }

  RowPlan<Real> plan_;
  std::vector<Complex<V>> lane_twiddles_;  // For each join, those of each leg.
};

}  // namespace emmer::detail::fourier::cpu
