#pragma once

// Any step along one axis, as a job for the Stockham kernel. An inverse is the forward transform
// between conjugations, and a real transform of even length is one of half as many complex pairs.

#include <type_traits>
#include <utility>

#include "emmer/fft/axis_step.hpp"
#include "emmer/fft/batch.hpp"
#include "emmer/fft/gpu/choice.hpp"
#include "emmer/fft/gpu/stockham/circular.hpp"
#include "emmer/fft/gpu/stockham/launch.hpp"
#include "emmer/fft/gpu/stockham/multi_pass.hpp"
#include "emmer/fft/math/real_spectrum.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// The length of the complex transforms inside those of a batch.
template <class Real, class In, class Out>
Index complex_length(Batch<Real, In, Out> const& batch) {
  Index const length = batch.along.extent;
  return std::is_same_v<In, Out> || length % 2 != 0 ? length : length / 2;
}

// These three give the job without what it needs of tables.

template <class Real>
StockhamPass<Real> job_of(TransformStep<Complex<Real>> const& step) {
  auto const& batch = step.batch;
  auto const [length, in_stride, out_stride, unused] = batch.along;
  auto job = pass_over(
      batch, complex_operand(reinterpret_cast<Real const*>(batch.in), in_stride, {0, length}),
      complex_operand(reinterpret_cast<Real*>(batch.out), out_stride, {0, length}));
  job.prologue.conjugate = job.epilogue.conjugate = step.inverse;
  return job;
}

template <class Real>
StockhamPass<Real> job_of(TransformStep<Real, Complex<Real>> const& step) {
  auto const& batch = step.batch;
  auto const [length, in_stride, out_stride, unused] = batch.along;
  if (length % 2 != 0) {
    return pass_over(batch, real_operand(batch.in, in_stride, {0, length}),
                     complex_operand(&batch.out->re, out_stride, {0, length / 2 + 1}));
  }
  auto job = pass_over(batch, pair_operand(batch.in, in_stride, {0, length}),
                       complex_operand(&batch.out->re, out_stride, {0, length / 2}));
  job.epilogue.scale /= 2;
  return job;
}

template <class Real>
StockhamPass<Real> job_of(TransformStep<Complex<Real>, Real> const& step) {
  auto const& batch = step.batch;
  auto const [length, in_stride, out_stride, unused] = batch.along;
  if (length % 2 != 0) {
    auto job = pass_over(batch, complex_operand(&batch.in->re, in_stride, {0, length / 2 + 1}),
                         real_operand(batch.out, out_stride, {0, length}));
    // Doubling the real part of the result stands for the other half of the spectrum.
    job.prologue = Prologue<Real>{.conjugate = true, .first_weight = 0.5};
    job.epilogue.scale *= 2;
    return job;
  }
  auto job = pass_over(batch, complex_operand(&batch.in->re, in_stride, {0, length / 2}),
                       pair_operand(batch.out, out_stride, {0, length}));
  job.prologue = Prologue<Real>{.conjugate = true,
                                .first_weight = 1,
                                .preprocess = {length / 2},
                                .position_step = job.in.step};
  job.epilogue.conjugate = true;
  return job;
}

/// In place, from the spectra of real signals' pairs to those of the signals.
template <class Real>
struct Postprocess {
  Batch<Real, Real> batch;
  RootTable<Real> roots;
  bool across;

  KOKKOS_FUNCTION Index steps() const { return batch.along.extent / 4 + 1; }

  KOKKOS_FUNCTION void operator()(Index number) const {
    Index const width = across ? batch.across.extent : 1;
    Index const k = number / width % steps();
    Index const other = batch.along.extent / 2 - k;
    Index const stride = batch.along.out_stride;
    Complex<Real>* const data =
        batch.group(number / width / steps() * width + number % width, 1).out;
    Complex<Real> const own = data[k * stride];
    Complex<Real> const mirror = data[k == 0 ? 0 : other * stride];
    Complex<Real> const root = roots(k);
    data[k * stride] = postprocess(own, mirror, root);
    data[other * stride] = postprocess(mirror, own, mirrored(root));
  }
};

/// `workspace` has what the choice asks for.
template <class Space, class In, class Out, class Real>
void schedule_stockham(Scheduler<Space> const& scheduler, TransformStep<In, Out> const& step,
                       Choice const& choice, Real* workspace) {
  auto const& batch = step.batch;
  Index const length = complex_length(batch);
  StockhamPass<Real> job = job_of(step);
  RootTable<Real> roots;
  if (length < batch.along.extent) roots = roots_for<Real>(scheduler.context, batch.along.extent);
  if (!is_complex<Out>) job.prologue.preprocess.roots = roots;
  if (choice.postprocessing == Postprocessing::fused)
    job.epilogue.postprocess = {length, roots, std::exchange(job.epilogue.scale, 1)};

  if (choice.algorithm == Algorithm::bluestein) {
    scheduler.template tables<BluesteinTables<Real, Space>>(length).schedule(scheduler, job,
                                                                             workspace);
  } else if (choice.algorithm == Algorithm::multi_pass) {
    auto const intermediate = choice.workspace == 0
                                  ? IntermediateBuffer<Real>::in_output_of(job)
                                  : IntermediateBuffer<Real>::dense(job, length, workspace);
    MultiPass<Space, Real>(scheduler, length).transform(job, intermediate, Digits::spectrum);
  } else {
    schedule_pass(scheduler, "emmer::fft::stockham", job, length);
  }

  if constexpr (!is_complex<In>) {
    if (choice.postprocessing != Postprocessing::apart) return;
    Postprocess<Real> const kernel{batch, roots, batch.is_interleaved()};
    scheduler.launches.add_elements("emmer::fft::postprocess", batch.groups(1) * kernel.steps(),
                                    kernel);
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
