#pragma once

#include "emmer/backend/compiler.hpp"
#include "emmer/core/context.hpp"
#include "emmer/fft/cpu/bluestein.hpp"
#include "emmer/fft/cpu/elementwise.hpp"
#include "emmer/fft/cpu/select.hpp"
#include "emmer/fft/cpu/workload.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::cpu {

/// How many lines of `T` to copy into a buffer together, so that interleaved ones use whole cache
/// lines. All threads' buffers hold half of the lines at most.
template <class T>
int lines_to_stage(Workload const& work, bool cooperative) {
  if (!work.interleaved) return 1;
  constexpr auto wanted = greater<Index>(simd::native_lanes<RealOf<T>>, 64 / sizeof(T));
  Index const affordable = work.transforms / (cooperative ? 2 : 2 * work.threads);
  return static_cast<int>(clamped(lesser(affordable, work.neighbours), 1, wanted));
}

/// Complex transforms of any length and layout, for one call. It refers to the Context's tables.
template <class Real>
class ComplexTransform {
  using Element = Complex<Real>;

 public:
  template <class Space>
  [[gnu::cold]] ComplexTransform(Context<Space>& context, Workload const& work)
      : length_(work.length) {
    Workload inner = work;
    if (needs_bluestein<Real>(work)) {
      bluestein_ = &cached<Bluestein<Real>>(context, length_);
      inner = work.buffered(Bluestein<Real>::padded(length_));
      pitch_ = inner.length;
    } else if (lines_to_stage<Element>(work, work.is_cooperative()) > 1 &&
               !prefers_lanes<Real>(work)) {
      inner = work.buffered(length_);
      pitch_ = length_;
    }
    kernel_ = &kernel_for<Real>(context, inner);
    needs_ = kernel_->needs(inner);
    kernel_group_ = needs_.group_size;
    if (bluestein_ != nullptr) needs_.label = "emmer::fft::bluestein";
    if (pitch_ > 0) {
      needs_.group_size = greater(kernel_group_, lines_to_stage<Element>(work, needs_.cooperative));
      needs_.scratch_rows += rows_for<Element>(needs_.group_size * pitch_);
    }
  }

  Needs const& needs() const { return needs_; }

  /// For any number of lines.
  EMMER_NO_INLINE void run(Job<Element> const& job, Resources<Real> const& resources) const {
    if (pitch_ == 0 && job.count <= kernel_group_) return kernel_->run(job, resources);
    for (int first = 0; first < job.count; first += needs_.group_size) {
      Job<Element> const group = job.part(first, needs_.group_size);
      pitch_ == 0 ? kernel_->run(group, resources) : run_buffered(group, resources);
    }
  }

 private:
  void run_buffered(Job<Element> job, Resources<Real> resources) const {
    Lines<Element> const buffer{resources.template take<Element>(needs_.group_size * pitch_), 1,
                                pitch_};
    Lines<Element> const out = job.out;
    if (job.in.along != 1) {
      copy_lines(resources.executor, job.in, buffer, job.count, length_);
      job.in = buffer.read_only();
    }
    if (out.along != 1) job.out = buffer;
    job.prefetch = false;
    for (int first = 0; first < job.count; first += kernel_group_) {
      if (bluestein_ != nullptr) {
        bluestein_->run(job.part(first, kernel_group_), *kernel_, buffer.from(first), resources);
      } else {
        kernel_->run(job.part(first, kernel_group_), resources);
      }
    }
    if (out.along != 1) copy_lines(resources.executor, buffer.read_only(), out, job.count, length_);
  }

  Index length_;
  Index pitch_ = 0;  ///< Of the lines in the buffer, if there is one.
  Kernel<Real> const* kernel_ = nullptr;
  Bluestein<Real> const* bluestein_ = nullptr;
  int kernel_group_ = 1;
  Needs needs_;
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::cpu
