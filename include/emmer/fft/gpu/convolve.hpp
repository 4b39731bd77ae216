#pragma once

// Convolutions on a GPU: the filters' spectra go to the workspace, and then one job does the rest.

#include <algorithm>
#include <bit>

#include "emmer/core/context.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/fft/batch.hpp"
#include "emmer/fft/gpu/stockham/circular.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// How signals become complex elements, and the length of the transforms of those.
struct Framing {
  Index length;
  bool in_pairs;
  /// Whether a circular convolution is done with padding, and a filter that repeats.
  bool unrolled;
  Index hop = 0;  ///< If not 0, signals are cut into blocks that start this many samples apart.

  KOKKOS_FUNCTION Index samples() const { return in_pairs ? 2 * length : length; }
};

/// Real data goes in pairs where one pass can take them, which halves the work.
template <class Scalar>
Framing framing_for(TableCache& cache, Convolutions<Scalar> const& convolutions) {
  using Real = RealOf<Scalar>;
  Index const length = convolutions.batch.along.extent;
  if (convolutions.circular && is_smooth(length)) {
    bool const in_pairs = !is_complex<Scalar> && length % 2 == 0 &&
                          convolves_in_one_pass<Real>(cache, length / 2, true);
    return {in_pairs ? length / 2 : length, in_pairs, false};
  }
  Index const least = convolutions.circular ? 2 * length - 1 : convolutions.least_padded_length();
  // A short filter on long signals takes one pass in blocks, which read each other's samples.
  constexpr auto block_bytes = std::bit_floor(unsigned{backend::max_scratch_bytes});
  Framing blocks{block_bytes / sizeof(Complex<Real>), !is_complex<Scalar>, false};
  blocks.hop = blocks.samples() - round_up(convolutions.filter_length - 1, 2);
  if (!convolutions.circular && convolutions.batch.in != convolutions.batch.out &&
      least > blocks.samples() && 2 * blocks.hop >= blocks.samples()) {
    return blocks;
  }
  if constexpr (!is_complex<Scalar>) {
    Index const pairs = cache.get<PaddedLengths<Real>>(ceil_div(least, 2)).staged_length;
    if (pairs > 0) return {pairs, true, convolutions.circular};
  }
  return {cache.get<PaddedLengths<Real>>(least).length, false, convolutions.circular};
}

template <class Scalar, class T>
Operand<T> framed_operand(Framing const& framing, T* data, Index stride, Range samples) {
  if (is_complex<Scalar>) return complex_operand(data, stride, samples);
  return framing.in_pairs ? pair_operand(data, stride, samples)
                          : real_operand(data, stride, samples);
}

/// Pads filters of a period, and repeats them before their start, which is at the padding's end.
template <class Scalar>
struct UnrollFilters {
  using Real = RealOf<Scalar>;
  StockhamPass<Real> job;  ///< From the filters to their spectra's place.
  Index filter_step;
  Index filter_length;
  Index period;
  Framing framing;

  KOKKOS_FUNCTION Scalar sample(Offsets const& filter, Index n) const {
    if (n >= period) n += period - framing.samples();
    if (n < 0 || n >= filter_length) return {};
    return *reinterpret_cast<Scalar const*>(job.in.data + filter.in + n * filter_step);
  }

  KOKKOS_FUNCTION void operator()(Index number) const {
    Index const k = number % framing.length;
    number /= framing.length;
    Offsets filter;
    for (int i = 0; i < batch_axes; number /= job.axes[i++].extent) {
      filter = filter.moved(number % job.axes[i].extent, job.axes[i].stride);
    }
    Complex<Real> value;
    if constexpr (is_complex<Scalar>) {
      value = sample(filter, k);
    } else if (framing.in_pairs) {
      value = {sample(filter, 2 * k), sample(filter, 2 * k + 1)};
    } else {
      value = {sample(filter, k), 0};
    }
    job.out.moved(filter.out).write_one(k, value);
  }
};

/// Leaves the spectra in `room`, and tells `job` where they are.
template <class Space, class Scalar, class Real>
void schedule_spectra(Scheduler<Space> const& scheduler, Convolutions<Scalar> const& convolutions,
                      Framing const& framing, Real* room, StockhamPass<Real>& job) {
  constexpr Index reals = reals_in<Scalar>;
  auto const& batch = convolutions.batch;
  auto const dimensions = dimensions_of(batch);
  StockhamPass<Real> filters = job;
  filters.in = framed_operand<Scalar>(framing, reinterpret_cast<Real const*>(convolutions.filter),
                                      batch.along.filter_stride, {0, convolutions.filter_length});
  for (int i = 0; i < batch_axes; ++i) {
    filters.axes[i].stride.in = dimensions[i].filter_stride * reals;
    if (convolutions.shares_filter()) filters.axes[i].extent = 1;
  }
  auto const spectra = IntermediateBuffer<Real>::dense(filters, framing.samples(), room);
  filters = spectra.as_output_of(filters);
  if (framing.unrolled) {
    scheduler.launches.add_elements(
        "emmer::fft::unroll_filter", count_transforms(filters) * framing.length,
        UnrollFilters<Scalar>{filters, batch.along.filter_stride * reals,
                              convolutions.filter_length, batch.along.extent, framing});
    filters = spectra.as_input_of(filters);
  }
  if (framing.in_pairs) {
    filters.epilogue.postprocess = {framing.length,
                                    roots_for<Real>(scheduler.context, framing.samples())};
    filters.epilogue.to_pair_filter = true;
  }
  schedule_filters(scheduler, filters, framing.length);

  job.filter = {reinterpret_cast<AlignedComplex<Real> const*>(room), spectra.operand.step / 2,
                framing.in_pairs ? framing.length : 0};
  for (int i = 0; i < batch_axes && !convolutions.shares_filter(); ++i) {
    job.axes[i].stride.filter = spectra.strides[i] / 2;
  }
}

/// The job that reads signals from sample `origin` up to `end`, and writes the `kept` elements of
/// the full convolutions.
template <class Scalar>
StockhamPass<RealOf<Scalar>> job_for(Convolutions<Scalar> const& convolutions,
                                     Framing const& framing, Index origin, Index end, Range kept) {
  using Real = RealOf<Scalar>;
  auto const& batch = convolutions.batch;
  auto const [length, in_stride, out_stride, filter_stride] = batch.along;
  // The output's operand starts at the origin too, which lies before the window of what is written.
  return pass_over(
      batch,
      framed_operand<Scalar>(framing, reinterpret_cast<Real const*>(batch.in + origin * in_stride),
                             in_stride, {0, lesser(end, length) - origin}),
      framed_operand<Scalar>(
          framing, reinterpret_cast<Real*>(batch.out + (origin - convolutions.first) * out_stride),
          out_stride, {kept.begin - origin, kept.end - origin}));
}

/// Overlap-save. Each block gives `hop` outputs, from those samples and the overlap before them.
/// The first and the last blocks have windows of their own, and so a launch each.
template <class Space, class Scalar, class Real>
void schedule_blocks(Scheduler<Space> const& scheduler, Convolutions<Scalar> const& convolutions,
                     Framing const& framing, StockhamPass<Real> const& whole) {
  Index const hop = framing.hop;
  Index const overlap = framing.samples() - hop;
  Index const end = convolutions.first + convolutions.count;
  for (Index start = 0; start < end;) {
    Index const blocks =
        start == 0 ? 1 : greater((convolutions.batch.along.extent - start) / hop, 1);
    StockhamPass<Real> job =
        job_for(convolutions, framing, greater(start - overlap, 0), start + hop,
                {greater(start, convolutions.first), lesser(start + hop, end)});
    job.filter = whole.filter;
    std::copy_n(whole.axes, batch_axes, job.axes);
    Index const elements = framing.in_pairs ? hop / 2 : hop;
    job.axes[batch_axes] = {blocks, {elements * job.in.step, elements * job.out.step}};
    schedule_convolution<Space, Real>(scheduler, "emmer::fft::overlap_save", job, framing.length,
                                      nullptr);
    start += blocks * hop;
  }
}

template <class Space, class Scalar>
void convolve(Context<Space>& context, Convolutions<Scalar> const& convolutions) {
  using Real = RealOf<Scalar>;
  auto& cache = resource<TableCache>(context);
  Framing const framing = framing_for(cache, convolutions);
  StockhamPass<Real> job = job_for(convolutions, framing, 0, convolutions.batch.along.extent,
                                   {convolutions.first, convolutions.first + convolutions.count});
  Index const filters = convolutions.shares_filter() ? 1 : count_transforms(job);
  auto const [spectra, room] = workspace_arrays<Complex<Real>, Complex<Real>>(
      context, filters * framing.samples(), workspace_to_convolve(cache, job, framing.length));
  LaunchList<Space> launches;
  Scheduler<Space> const scheduler{context, launches};
  schedule_spectra(scheduler, convolutions, framing, reinterpret_cast<Real*>(spectra), job);
  if (framing.hop > 0) {
    schedule_blocks(scheduler, convolutions, framing, job);
  } else {
    schedule_convolution(scheduler, "emmer::fft::convolve", job, framing.length,
                         reinterpret_cast<Real*>(room));
  }
  launches.enqueue(context.space());
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
