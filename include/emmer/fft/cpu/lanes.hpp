#pragma once

// One transform a vector lane, for those that are interleaved or short.

#include <numeric>
#include <vector>

#include "emmer/fft/cpu/gather.hpp"
#include "emmer/fft/cpu/kernel.hpp"
#include "emmer/fft/cpu/passes.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::cpu {

/// For bundles of `rows` rows each. Groups are narrowed where threads would have none.
template <class Real>
Needs needs_of_lanes(char const* label, Index rows, Workload const& work) {
  constexpr int lanes = simd::native_lanes<Real>;
  // Small groups spread a wide batch's prefetches between the butterflies. Under 6 rows, they would
  // not pay for their start.
  bool const streams =
      work.interleaved && work.prefetch && work.neighbours >= 4096 && rows >= 6 && rows <= 32;
  int const wanted = streams ? 4 : bundles_at_once<Real>(rows, work.interleaved);
  auto const bundles = lesser<Index>(wanted, ceil_div(work.share(), lanes));
  return {label, static_cast<int>(bundles * lanes), bundles * rows + Bundles<Real>::spare_rows};
}

template <class T, class In, class Out>
Index bytes_to_next_group(Lines<T> const& lines, Job<In, Out> const& job) {
  return job.prefetch ? job.count * lines.across * Index{sizeof(T)} : 0;
}

/// Contiguous lines prefetch the next group. So do short interleaved ones with many neighbours, but
/// further ahead, and the others prefetch their own later rows.
template <class T, class In, class Out>
Index bytes_ahead_in_lanes(Lines<T> const& lines, Index length, Job<In, Out> const& job) {
  if (lines.along == 1) return bytes_to_next_group(lines, job);
  bool const is_wide = lines.along >= 8 * job.count * lines.across;
  return length <= 128 && is_wide ? 2 * bytes_to_next_group(lines, job)
                                  : bytes_to_rows_ahead(lines);
}

template <class Real>
class LaneKernel : public Kernel<Real> {
  using Element = Complex<Real>;
  static constexpr int lanes = simd::native_lanes<Real>;

 public:
  [[gnu::cold]] explicit LaneKernel(Index length) : plan_(length), chained_(chained_for(length)) {
    for (int const inverse : {0, 1}) {
      if (chained_ > 1) chain_order_[inverse].resize(chained_ * length);
      for (int k = 0; k < std::ssize(chain_order_[inverse]); ++k) {
        chain_order_[inverse][k] = k - k % length + plan_.row_of_output(inverse != 0)[k % length];
      }
    }
  }

  Index bytes() const { return plan_.bytes() + 2 * bytes_of(chain_order_[0]); }

  Needs needs(Workload const& work) const override {
    int const chained = work.dense && work.share() >= chained_ * lanes ? chained_ : 1;
    Workload chains = work;
    chains.neighbours /= chained;
    chains.transforms /= chained;
    Needs needs = needs_of_lanes<Real>("emmer::fft::lanes", chained * plan_.length(), chains);
    needs.group_size *= chained;
    return needs;
  }

  void run(Job<Element> const& job, Resources<Real> const& resources) const override {
    Index const length = plan_.length();
    bool const chains = chained_ > 1 && job.count % (chained_ * lanes) == 0 && job.in.along == 1 &&
                        job.out.along == 1 && job.in.across == length && job.out.across == length;
    int const chained = chains ? chained_ : 1;
    Bundles<Real> const bundles{resources.scratch, chained * length, job.count / chained,
                                chained * length};
    gather(Lines<Element const>{job.in.data, job.in.along, chained * job.in.across}, bundles,
           bytes_ahead_in_lanes(job.in, length, job));
    run_passes(plan_, bundles.rows, bundles.count() * bundles.pitch);
    scatter(bundles, chains ? chain_order_[job.inverse].data() : plan_.row_of_output(job.inverse),
            job.scale, Lines<Element>{job.out.data, job.out.along, chained * job.out.across},
            bytes_ahead_in_lanes(job.out, length, job));
  }

 private:
  /// Where short lines lie end to end, a lane takes a chain of as many as fill whole vectors.
  static int chained_for(Index length) {
    Index const chained = lanes / std::gcd(2 * length, lanes);
    return chained * length <= cached_rows<Real> ? static_cast<int>(chained) : 1;
  }

  RowPlan<Real> plan_;
  int chained_;
  std::vector<int> chain_order_[2];  // row_of_output for a chain, forward and inverse.
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::cpu
