#pragma once

// Circular convolutions of a smooth length, in one pass or several.

#include "emmer/fft/gpu/stockham/launch.hpp"
#include "emmer/fft/gpu/stockham/multi_pass.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

template <class Real, class Space>
bool convolves_in_one_pass(Context<Space>& context, Index length, bool is_staged = false) {
  return plan_for<RadixPlan>(context, length).template capacity<Real>(true, is_staged) > 0;
}

/// Transforms filters for convolve_circular. The job's output holds whole complex spectra.
template <class Space, class Real>
void transform_filters(Context<Space>& context, StockhamPass<Real> job, Index length) {
  job.epilogue.scale = static_cast<Real>(1 / static_cast<double>(length));
  if (convolves_in_one_pass<Real>(context, length)) {
    launch_pass(context, "emmer::fft::filter", job, length);
  } else {
    ColumnPasses<Space, Real>(context, length)
        .transform(job, IntermediateBuffer<Real>::in_output_of(job), Digits::signal);
  }
}

/// The complex elements of room that convolve_circular needs.
template <class Space, class Real>
Index room_to_convolve(Context<Space>& context, StockhamPass<Real> const& job, Index length) {
  return convolves_in_one_pass<Real>(context, length) ? 0 : count_transforms(job) * length;
}

template <class Space, class Real>
void convolve_circular(Context<Space>& context, StockhamPass<Real> job, Index length, Real* room) {
  job.epilogue.conjugate = !job.epilogue.conjugate;
  if (convolves_in_one_pass<Real>(context, length)) {
    launch_pass(context, "emmer::fft::convolve", job, length);
  } else {
    ColumnPasses<Space, Real>(context, length)
        .convolve(job, IntermediateBuffer<Real>::dense(job, length, room));
  }
}

/// Bluestein's transform is a convolution with a chirp, between two multiplications by it.
template <class Real, class Space>
class BluesteinPlan {
 public:
  BluesteinPlan(Context<Space>& context, Index length)
      : padded_(padded_length<Real>(2 * length - 1, false)) {
    // The chirp follows the filter in the table.
    auto const factors = chirp<Real>(length);
    std::vector<Complex<Real>> entries(padded_ + length);
    for (Index k = 0; k < length; ++k) {
      entries[k] = entries[(padded_ - k) % padded_] = conjugate(factors[k]);
      entries[padded_ + k] = factors[k];
    }
    table_ = {context.space(), entries};
    Real* const filter = table_.data()->element;
    transform_filters(context,
                      StockhamPass<Real>{complex_operand<Real const>(filter, 1, {0, padded_}),
                                         complex_operand(filter, 1, {0, padded_})},
                      padded_);
  }

  Index bytes() const { return table_.bytes(); }
  Index padded() const { return padded_; }

  void transform(Context<Space>& context, StockhamPass<Real> job) const {
    job.prologue.chirp = job.epilogue.chirp = table_.data() + padded_;
    job.filter = {table_.data(), 1};
    Index const room = room_to_convolve(context, job, padded_);
    convolve_circular(context, job, padded_,
                      room > 0 ? complex_workspace<Real>(context, room) : nullptr);
  }

 private:
  Index padded_;
  Table<Real, Space> table_;
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
