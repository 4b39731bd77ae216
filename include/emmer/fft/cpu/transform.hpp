#pragma once

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/space.hpp"
#include "emmer/core/context.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/fft/batch.hpp"
#include "emmer/fft/cpu/bluestein.hpp"
#include "emmer/fft/cpu/codelet.hpp"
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

/// Complex transforms of any length and layout, for one call. It refers to the Context's plans.
template <class Real>
class ComplexTransform {
  using Element = Complex<Real>;

 public:
  template <class Space>
  [[gnu::cold]] ComplexTransform(Context<Space>& context, Workload const& work)
      : length_(work.length) {
    Workload inner = work;
    if (needs_bluestein<Real>(work)) {
      bluestein_ = &plan_for<Bluestein<Real>>(context, length_);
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

/// Gives each group of a batch to `transform.run`.
template <class Space, class Real, class In, class Out, class Transform>
void run_groups(Context<Space>& context, Batch<Real, In, Out> const& batch, Workload const& work,
                Transform const& transform, Needs const& needs, bool inverse) {
  Index const rows = scratch_rows_for(batch, needs, work.threads);
  Resources<Real> const resources{HostExecutor(&context.space()),
                                  workspace<Row<Real>>(context, rows)};
  if (is_rehearsing(context)) return;
  for_each_group(
      batch, needs, resources,
      [&](Lines<In const> in, Lines<Out> out, auto const& group, Resources<Real> const& own) {
        transform.run(Job<In, Out>{in, out, group.count, batch.scale, inverse, work.prefetch}, own);
      });
}

/// Runs a batch through a ComplexTransform or a RealTransform.
template <class Transform, class Space, class Real, class In, class Out>
void run_batch(Context<Space>& context, Batch<Real, In, Out> const& batch, bool inverse) {
  Workload const work = workload_of(batch, backend::threads_of(context.space()));
  Transform const transform(context, work);
  run_groups(context, batch, work, transform, transform.needs(), inverse);
}

/// Runs the batch if a Codelet takes it, and tells whether so.
template <class Space, class Real, class In, class Out>
bool run_codelet(Context<Space>& context, Batch<Real, In, Out> const& batch, bool inverse) {
  if (!Codelet<In, Out>::takes(batch)) return false;
  Codelet<In, Out> const transform(batch.along.extent);
  run_groups(context, batch, workload_of(batch, backend::threads_of(context.space())), transform,
             transform.needs(), inverse);
  return true;
}

template <class Space, class Real>
void transform(Context<Space>& context, Batch<Real> const& batch, bool inverse) {
  // Where both can take a length, the kernel that splits it across the lanes is the quicker.
  bool const splits = batch.along.in_stride == 1 && splits_in_registers<Real>(batch.along.extent);
  if (!splits && run_codelet(context, batch, inverse)) return;
  run_batch<ComplexTransform<Real>>(context, batch, inverse);
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::cpu
