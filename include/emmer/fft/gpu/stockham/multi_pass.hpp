#pragma once

// Transforms past the size of scratch. A position is written in digits, one a pass, and each pass
// transforms along its own. A job is a StockhamPass over whole transforms, however long.

#include <vector>

#include "emmer/core/errors.hpp"
#include "emmer/fft/gpu/stockham/launch.hpp"
#include "emmer/fft/gpu/stockham/lengths.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// Where a job's transforms lie between passes.
template <class Real>
struct IntermediateBuffer {
  Operand<Real> operand;
  Index strides[batch_axes];

  static IntermediateBuffer in_output_of(StockhamPass<Real> const& job) {
    return {job.out, {job.axes[0].stride.out, job.axes[1].stride.out, job.axes[2].stride.out}};
  }

  /// Without gaps, and interleaved if the job's output is.
  static IntermediateBuffer dense(StockhamPass<Real> const& job, Index length, Real* room) {
    Index const width = job.axes[0].extent;
    bool const interleaved = job.axes[0].stride.out < job.out.step;
    Index const row = 2 * length * width;
    return {complex_operand(room, interleaved ? width : 1, {0, length}),
            {interleaved ? 2 : 2 * length, row, row * job.axes[1].extent}};
  }

  StockhamPass<Real> as_input_of(StockhamPass<Real> pass) const {
    pass.in = {{operand.data, operand.step, operand.im_offset}, operand.re, operand.im};
    pass.prologue = {};
    for (int i = 0; i < batch_axes; ++i) pass.axes[i].stride.in = strides[i];
    return pass;
  }

  StockhamPass<Real> as_output_of(StockhamPass<Real> pass) const {
    pass.out = operand;
    pass.epilogue = {};
    for (int i = 0; i < batch_axes; ++i) pass.axes[i].stride.out = strides[i];
    return pass;
  }
};

template <class Real>
Index count_transforms(StockhamPass<Real> const& job) {
  return job.axes[0].extent * job.axes[1].extent * job.axes[2].extent;
}

/// The order of a position's digits, from the most significant. Signals have the first pass's digit
/// first, and spectra have it last.
enum class Digits { signal, spectrum };

template <class Space, class Real>
class MultiPass {
 public:
  MultiPass(Scheduler<Space> const& scheduler, Index length)
      : scheduler_(scheduler),
        length_(length),
        radices_(scheduler.template tables<PassLengths<Real>>(length).lengths),
        last_(static_cast<int>(radices_.size()) - 1) {
    require_within_limit(last_ > 0, "a length of ", length, " is more than a GPU's ",
                         int{max_passes}, " passes can take");
  }

  /// Only the first pass moves elements, so it alone needs an output apart from its input. With
  /// Digits::signal none does, and the spectrum is left in the order in which `convolve` meets it.
  void transform(StockhamPass<Real> const& job, IntermediateBuffer<Real> const& intermediate,
                 Digits result) const {
    for (int digit = 0; digit <= last_; ++digit) {
      StockhamPass<Real> pass = digit > 0 ? intermediate.as_input_of(job) : job;
      if (digit < last_) pass = intermediate.as_output_of(pass);
      forward(pass, digit, digit > 0 ? result : Digits::signal, result);
    }
  }

  /// The last pass there is also the first one back.
  void convolve(StockhamPass<Real> job, IntermediateBuffer<Real> const& intermediate) const {
    StockhamPass<Real> const filtering = intermediate.as_output_of(intermediate.as_input_of(job));
    job.filter = {};
    StockhamPass<Real> const leaving = intermediate.as_input_of(job);
    StockhamPass<Real> const staying = intermediate.as_output_of(leaving);
    forward(intermediate.as_output_of(job), 0, Digits::signal, Digits::signal);
    for (int digit = 1; digit <= last_; ++digit) {
      forward(digit < last_ ? staying : filtering, digit, Digits::signal, Digits::signal);
    }
    for (int digit = last_ - 1; digit >= 0; --digit) {
      add_pass(digit > 0 ? staying : leaving, digit, Digits::signal, Digits::signal, Digits::signal,
               /*twiddled=*/true);
    }
  }

 private:
  Index weight(int digit, Digits order) const {
    Index product = 1;
    for (int other = 0; other <= last_; ++other) {
      if (order == Digits::signal ? other > digit : other < digit) product *= radices_[other];
    }
    return product;
  }

  void forward(StockhamPass<Real> const& pass, int digit, Digits in, Digits out) const {
    add_pass(pass, digit, in, out, digit > 0 ? Digits::spectrum : Digits::signal, digit > 0);
  }

  /// The column is made of the digits that are less significant in `column_order`.
  void add_pass(StockhamPass<Real> pass, int digit, Digits in, Digits out, Digits column_order,
                bool twiddled) const {
    pass.columns = static_cast<int>(weight(digit, column_order));
    Axis* axis = pass.axes + batch_axes;
    for (int other = 0; other <= last_; ++other) {
      if (other == digit) continue;
      Index const column_weight = weight(other, column_order);
      *axis++ = {radices_[other],
                 {weight(other, in) * pass.in.step, weight(other, out) * pass.out.step,
                  weight(other, Digits::signal) * pass.filter.step,
                  static_cast<int>(column_weight < pass.columns ? column_weight : 0)}};
    }
    pass.in.step *= weight(digit, in);
    pass.out.step *= weight(digit, out);
    pass.backwards = digit % 2 != 0;
    if (twiddled) {
      pass.twiddles = roots_for<Real>(scheduler_.context, length_);
      pass.twiddle_unit = static_cast<int>(length_ / pass.columns / radices_[digit]);
    }
    schedule_pass(scheduler_, "emmer::fft::multi_pass", pass, radices_[digit]);
  }

  Scheduler<Space> const& scheduler_;
  Index length_;
  std::vector<int> const& radices_;
  int last_;
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
