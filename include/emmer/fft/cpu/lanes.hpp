#pragma once

// One transform a vector lane, for those that are interleaved or short.

#include "emmer/fft/cpu/gather.hpp"
#include "emmer/fft/cpu/kernel.hpp"
#include "emmer/fft/cpu/passes.hpp"

namespace emmer::detail::fourier::cpu {

/// For bundles of `rows` rows each. Groups are narrowed where threads would have none.
template <class Real>
Needs needs_of_lanes(char const* label, Index rows, Workload const& work) {
  constexpr int lanes = arch::native_lanes<Real>;
  Index const share = lesser(work.neighbours, ceil_div(work.transforms, work.threads));
  Index const bundles =
      lesser<Index>(bundles_at_once<Real>(rows, work.interleaved), ceil_div(share, lanes));
  return {label, static_cast<int>(bundles * lanes), bundles * rows + Bundles<Real>::spare_rows};
}

/// Contiguous lines prefetch the next group, and others their own later rows.
template <class T, class In, class Out>
Index bytes_ahead_in_lanes(Lines<T> const& lines, Job<In, Out> const& job) {
  if (lines.along != 1) return bytes_to_rows_ahead(lines);
  return job.prefetch ? job.count * lines.across * Index{sizeof(T)} : 0;
}

template <class Real>
class LaneKernel : public Kernel<Real> {
 public:
  template <class Context>
  LaneKernel(Context& /*context*/, Index length) : plan_(length) {}

  Index bytes() const { return plan_.bytes(); }

  Needs needs(Workload const& work) const override {
    return needs_of_lanes<Real>("emmer::fft::lanes", plan_.length(), work);
  }

  void run(Job<Complex<Real>> const& job, Site<Real> site) const override {
    Bundles<Real> const bundles{site.scratch, plan_.length(), job.count, plan_.length()};
    gather(job.in, bundles, bytes_ahead_in_lanes(job.in, job));
    run_passes(plan_, bundles.rows, bundles.count() * bundles.pitch);
    scatter(bundles, plan_.row_of_output(job.inverse), job.scale, job.out,
            bytes_ahead_in_lanes(job.out, job));
  }

 private:
  RowPlan<Real> plan_;
};

}  // namespace emmer::detail::fourier::cpu
