#pragma once

// Circular convolutions of a smooth length, in one pass or several.

#include "emmer/fft/gpu/stockham/launch.hpp"
#include "emmer/fft/gpu/stockham/multi_pass.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

template <class Real>
bool convolves_in_one_pass(TableCache& cache, Index length, bool is_staged = false) {
  return cache.get<Radices>(length).capacity<Real>(true, is_staged) > 0;
}

/// The complex elements of workspace that schedule_convolution needs.
template <class Real>
Index workspace_to_convolve(TableCache& cache, StockhamPass<Real> const& job, Index length) {
  return convolves_in_one_pass<Real>(cache, length) ? 0 : count_transforms(job) * length;
}

/// Transforms filters for schedule_convolution. The job's output holds whole complex spectra.
template <class Space, class Real>
void schedule_filters(Scheduler<Space> const& scheduler, StockhamPass<Real> job, Index length) {
  job.epilogue.scale = static_cast<Real>(1 / static_cast<double>(length));
  if (convolves_in_one_pass<Real>(resource<TableCache>(scheduler.context), length)) {
    schedule_pass(scheduler, "emmer::fft::filter", job, length);
  } else {
    MultiPass<Space, Real>(scheduler, length)
        .transform(job, IntermediateBuffer<Real>::in_output_of(job), Digits::signal);
  }
}

template <class Space, class Real>
void schedule_convolution(Scheduler<Space> const& scheduler, char const* label,
                          StockhamPass<Real> job, Index length, Real* workspace) {
  job.epilogue.conjugate = !job.epilogue.conjugate;
  if (convolves_in_one_pass<Real>(resource<TableCache>(scheduler.context), length)) {
    schedule_pass(scheduler, label, job, length);
  } else {
    MultiPass<Space, Real>(scheduler, length)
        .convolve(job, IntermediateBuffer<Real>::dense(job, length, workspace));
  }
}

template <class Real>
Index bluestein_length(TableCache& cache, Index length) {
  return cache.get<PaddedLengths<Real>>(2 * length - 1).length;
}

/// Bluestein's transform is a convolution with a chirp, between two multiplications by it. Rader's
/// algorithm would save only a fifth at a length such as 1009.
template <class Real, class Space>
class BluesteinTables {
 public:
  BluesteinTables(Index length, Context<Space>& context)
      : padded_(bluestein_length<Real>(resource<TableCache>(context), length)) {
    // The chirp follows the filter in the table.
    auto const factors = chirp<Real>(length);
    std::vector<Complex<Real>> entries(padded_ + length);
    for (Index k = 0; k < length; ++k) {
      entries[k] = entries[(padded_ - k) % padded_] = conjugate(factors[k]);
      entries[padded_ + k] = factors[k];
    }
    table_ = {context.space(), entries};
    Real* const filter = table_.data()->element;
    LaunchList<Space> launches;
    schedule_filters(Scheduler<Space>{context, launches},
                     StockhamPass<Real>{complex_operand<Real const>(filter, 1, {0, padded_}),
                                        complex_operand(filter, 1, {0, padded_})},
                     padded_);
    launches.enqueue(context.space());
  }

  Index bytes() const { return table_.bytes(); }

  void schedule(Scheduler<Space> const& scheduler, StockhamPass<Real> job, Real* workspace) const {
    job.prologue.chirp = job.epilogue.chirp = table_.data() + padded_;
    job.filter = {table_.data(), 1};
    schedule_convolution(scheduler, "emmer::fft::bluestein", job, padded_, workspace);
  }

 private:
  Index padded_;
  Table<Real, Space> table_;
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
