#pragma once

// Short convolutions as plain sums, with a signal in each vector lane. Two transforms would take
// more arithmetic, and twice the transposes.

#include "emmer/backend/compiler.hpp"
#include "emmer/fft/batch.hpp"
#include "emmer/fft/cpu/gather.hpp"
#include "emmer/fft/cpu/lanes.hpp"
#include "emmer/fft/cpu/workload.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::cpu {

template <class Scalar>
class DirectConvolver {
  using Real = RealOf<Scalar>;
  static constexpr int lanes = simd::native_lanes<Real>;
  static constexpr int slices_per_row = is_complex<Scalar> ? 1 : 2;
  static constexpr int longest = 256;

 public:
  /// Whether the sums, with their empty lanes, cost less than transforms of `transform_length`.
  static bool takes(Convolutions<Scalar> const& convolutions, Workload const& work,
                    Index transform_length) {
    Index const longer = greater(work.length, convolutions.filter_length);
    if (longer > longest) return false;
    Index const products =
        lesser(work.length, convolutions.filter_length) * lesser(longer, convolutions.count);
    // The transforms' measured cost an element, in products. The shortest leave vectors half empty.
    Index const cost = (is_complex<Scalar> ? 7 : 12) * (transform_length < 16 ? 2 : 1);
    Index const filled = lesser<Index>(work.neighbours, lanes);
    return products * lanes <= cost * transform_length * filled;
  }

  DirectConvolver(Convolutions<Scalar> const& convolutions, Workload const& work)
      : convolutions_(convolutions),
        length_(work.length),
        taps_(convolutions.filter_length),
        count_(convolutions.count),
        shares_filter_(convolutions.shares_filter()) {
    Index const rows = rows_of(length_) + rows_of(count_) + (shares_filter_ ? 0 : rows_of(taps_));
    Index const fitting = cached_rows<Real> / rows;
    if (lie_end_to_end() && fitting >= chain && work.neighbours >= chain * lanes) chained_ = chain;
    Index const bundles =
        lesser(greater<Index>(fitting, together), ceil_div(work.neighbours, lanes));
    bundles_ = bundles / chained_ * chained_;
  }

  Needs needs() const {
    return {"emmer::fft::direct_convolve", static_cast<int>(bundles_ * lanes),
            room(length_, bundles_) + room(count_, bundles_) + filter_room()};
  }

  /// For up to a group of signals.
  EMMER_NO_INLINE void run(Job<Scalar> const& job, Index filter_offset, Row<Real>* scratch) const {
    int const chained = job.count % (chained_ * lanes) == 0 ? chained_ : 1;
    auto const bundles_of = [&](Row<Real>* rows, Index length) {
      return Bundles<Real>{rows, rows_of(chained * length), job.count / chained, chained * length};
    };
    auto const chains = [&]<class T>(Lines<T> const& from) {
      return Lines<T>{from.data, from.along, chained * from.across};
    };
    Bundles<Real> const signals = bundles_of(scratch, length_);
    Bundles<Real> const sums = bundles_of(signals.rows + room(length_, bundles_), count_);
    Bundles<Real> filters = bundles_of(sums.rows + room(count_, bundles_), taps_);
    if (shares_filter_) filters = {filters.rows, 0, lanes, taps_};

    auto const& batch = convolutions_.batch;
    gather(chains(job.in), signals, bytes_to_next_group(job.in, job));
    gather(chains(Lines<Scalar const>{convolutions_.filter + filter_offset,
                                      batch.along.filter_stride, batch.across.filter_stride}),
           filters, 0);
    add_products(slots_of(signals, chained), slots_of(filters, chained), slots_of(sums, chained),
                 signals.count() * chained);
    scatter(sums, rows_in_order<Real, most_outputs>.data(), job.scale, chains(job.out),
            bytes_to_next_group(job.out, job));
  }

 private:
  /// Where short lines lie end to end, a lane takes this many, so that the transposes are full.
  static constexpr int chain = is_complex<Scalar> ? greater(lanes / 2, 1) : lanes;

  /// This many sums at once hide the latency of an addition.
  static constexpr int together = 4;

  /// Of a lane: those of one signal, or of a chain, which fits the cache.
  static constexpr int most_outputs = greater(2 * longest, cached_rows<Real>);

  /// A slot has one line of each lane: a bundle, or a link of its chains.
  struct Slots {
    Slice<Scalar>* slices;
    Index pitch;

    Slice<Scalar>& operator()(Index slot, Index n) const { return slices[slot * pitch + n]; }
  };

  static Slots slots_of(Bundles<Real> const& bundles, int chained) {
    return {reinterpret_cast<Slice<Scalar>*>(bundles.rows),
            bundles.pitch * slices_per_row / chained};
  }

  static Index rows_of(Index length) { return ceil_div(length, slices_per_row); }

  static Index room(Index length, Index bundles) {
    return bundles * rows_of(length) + Bundles<Real>::spare_rows;
  }

  Index filter_room() const { return room(taps_, shares_filter_ ? 1 : bundles_); }

  bool lie_end_to_end() const {
    Dimension const& along = convolutions_.batch.along;
    Dimension const& across = convolutions_.batch.across;
    return along.in_stride == 1 && across.in_stride == length_ && along.out_stride == 1 &&
           across.out_stride == count_ &&
           (shares_filter_ || (along.filter_stride == 1 && across.filter_stride == taps_));
  }

  void add_products(Slots const& signals, Slots const& filters, Slots const& sums,
                    Index slots) const {
    Index slot = 0;
    for (; slot + together <= slots; slot += together)
      add_products<together>(signals, filters, sums, slot);
    for (; slot < slots; ++slot) add_products<1>(signals, filters, sums, slot);
  }

  template <int Together>
  EMMER_HOST_INLINE void add_products(Slots const signals, Slots const filters, Slots const sums,
                                      Index first_slot) const {
    Index const length = length_;
    Index const taps = taps_;
    Index const first = convolutions_.first;
    // A circular output also has the element of the full convolution one period later.
    Index const period = convolutions_.circular ? length : length + taps;
    for (Index k = 0; k < sums.pitch; ++k) {
      Slice<Scalar> totals[Together] = {};
      for (Index place = first + k; place < length + taps - 1; place += period) {
        for (Index tap = greater<Index>(place - length + 1, 0); tap < lesser(taps, place + 1);
             ++tap) {
          EMMER_UNROLL
          for (int i = 0; i < Together; ++i)
            totals[i] += filters(first_slot + i, tap) * signals(first_slot + i, place - tap);
        }
      }
      EMMER_UNROLL
      for (int i = 0; i < Together; ++i) sums(first_slot + i, k) = totals[i];
    }
  }

  Convolutions<Scalar> convolutions_;
  Index length_;
  Index taps_;
  Index count_;
  bool shares_filter_;
  int chained_ = 1;
  Index bundles_ = 1;  ///< Of a group, counting each link of a chain.
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::cpu
