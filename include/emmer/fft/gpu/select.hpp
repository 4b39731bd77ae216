#pragma once

// Kernel selection. It is host code that needs no device, only a description of one.

#include <cstdint>
#include <optional>
#include <type_traits>

#include "emmer/backend/memory.hpp"
#include "emmer/fft/axis_step.hpp"
#include "emmer/fft/gpu/choice.hpp"
#include "emmer/fft/gpu/cost_table.hpp"
#include "emmer/fft/gpu/mixed_radix/search.hpp"
#include "emmer/fft/gpu/power_of_two/real.hpp"
#include "emmer/fft/gpu/stockham/cost.hpp"
#include "emmer/fft/gpu/stockham/job.hpp"
#include "emmer/fft/table_cache.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// What selection asks of a device, for one precision.
struct Device {
  int longest_power_of_two;
  int offered_scratch_bytes;  ///< To each of the mixed-radix kernel's teams.
  CostTable const* costs;

  /// Every device takes the H100's costs, since no other has been measured.
  template <class Real, class Space>
  static Device of(Space const& space) {
    using Kernel = MixedRadixKernel<Real, Complex<Real>, Complex<Real>>;
    return {longest_compiled<Real>(space), backend::offered_scratch_bytes<Space, Kernel>(),
            &h100_costs};
  }
};

template <class Real>
class Selector {
  using Element = Complex<Real>;

 public:
  /// `cache` keeps the results of searches, which hold for this device alone.
  Selector(TableCache& cache, Device const& device) : cache_(cache), device_(device) {}

  template <class In, class Out>
  Choice choose(TransformStep<In, Out> const& step) const {
    if (step.grid) return {Algorithm::mixed_radix};
    if (takes(Algorithm::power_of_two, step)) return {Algorithm::power_of_two};
    if (takes(Algorithm::mixed_radix, step) &&
        layout<In, Out>(MixedRadixShape::of(step)).cost < stockham_cost(step.batch))
      return {Algorithm::mixed_radix};
    return choose_stockham(step);
  }

  /// Whether the power-of-two or the mixed-radix kernel can take a step along one axis.
  template <class In, class Out>
  bool takes(Algorithm algorithm, TransformStep<In, Out> const& step) const {
    auto const& batch = step.batch;
    Index const length = batch.along.extent;
    if (!are_aligned(batch.in, batch.out) || !has_one_direction(batch)) return false;
    if (algorithm == Algorithm::mixed_radix) {
      return length > max_radix && length <= max_mixed_radix_points &&
             greater(batch.along.in_stride, batch.along.out_stride) <= max_mixed_radix_stride &&
             layout<In, Out>(MixedRadixShape::of(step)).exists();
    }
    Index const points = complex_length(batch);
    if (!is_power_of_two(length) || points > device_.longest_power_of_two) return false;
    if (!std::is_same_v<In, Out> && points < min_compiled_pairs) return false;
    // For complex data, the other kernels are quicker unless this one's runs fill a cache line.
    int const least_run = std::is_same_v<In, Out> ? 128 : least_interleaved_run;
    return !batch.is_interleaved() || interleaved_run<Real>(static_cast<int>(points)) >= least_run;
  }

  /// The quickest way with the Stockham kernel.
  template <class In, class Out>
  Choice choose_stockham(TransformStep<In, Out> const& step) const {
    StockhamPass<Real> const job = job_of(step);
    Index const length = complex_length(step.batch);
    Postprocessing postprocessing = Postprocessing::none;
    if (!is_complex<In> && length < step.batch.along.extent)
      postprocessing =
          can_stage(step.batch, length) ? Postprocessing::fused : Postprocessing::apart;
    if (cost_of(length).is_bluestein) {
      return {Algorithm::bluestein, postprocessing,
              workspace_to_convolve(cache_, job, bluestein_length<Real>(cache_, length))};
    }
    int const capacity = cache_.get<Radices>(length).template capacity<Real>(false, false);
    bool const output_has_room = job.in.data != job.out.data && job.out.im.positions.end == length;
    // Two passes are quicker than one whose tiles would use less than a sector of each row.
    bool const too_narrow = job.axes[0].stride.out < job.out.step &&
                            capacity < job.axes[0].extent && capacity * sizeof(Element) < 32;
    bool const prefers_passes = too_narrow && output_has_room &&
                                postprocessing != Postprocessing::fused &&
                                !cache_.get<PassLengths<Real>>(length).lengths.empty();
    if (capacity > 0 && !prefers_passes) return {Algorithm::stockham, postprocessing};
    return {Algorithm::multi_pass, postprocessing,
            output_has_room ? 0 : count_transforms(job) * length};
  }

  /// The grids that the mixed-radix kernel transforms in less time than two passes take.
  std::optional<Grids> find_grids(Request<Element, Element> const& request) const {
    if (!are_aligned(request.in, request.out)) return std::nullopt;
    return grow_grids(
        request, [&](GridShape shape, int place, Index extent, bool chosen, Index /*count*/) {
          if (!chosen || extent * shape.points() > max_mixed_radix_points) return false;
          shape.extents[place] = static_cast<std::int16_t>(extent);
          shape.complex_axes |= static_cast<std::int8_t>(1 << place);
          return place == 0 || layout<Element, Element>({shape}).cost < device_.costs->two_passes;
        });
  }

  template <class In, class Out>
  QuickestLayout<Real, In, Out> const& layout(MixedRadixShape const& shape) const {
    return cache_.get<QuickestLayout<Real, In, Out>>(shape.key(), shape,
                                                     device_.offered_scratch_bytes, *device_.costs);
  }

 private:
  template <class In, class Out>
  static bool are_aligned(In const* in, Out const* out) {
    return backend::is_aligned(in, sizeof(In)) && backend::is_aligned(out, sizeof(Out));
  }

  /// Whether neighbours in memory lie along the lines on both sides, or across a long row of them
  /// on both. Only the Stockham kernel's threads can turn, or fill a team from several rows.
  template <class In, class Out>
  static bool has_one_direction(Batch<Real, In, Out> const& batch) {
    constexpr Index least_row = 16;
    Index nearest = batch.along.in_stride;
    for (Dimension const& other : dimensions_of(batch)) {
      if (other.extent > 1 && other.in_stride > 0) nearest = lesser(nearest, other.in_stride);
    }
    if (!batch.is_interleaved()) return nearest == batch.along.in_stride;
    return nearest == batch.across.in_stride && batch.across.extent >= least_row;
  }

  StockhamCost<Real> const& cost_of(Index length) const {
    return cache_.get<StockhamCost<Real>>(length, cache_, *device_.costs);
  }

  template <class In, class Out>
  double stockham_cost(Batch<Real, In, Out> const& batch) const {
    StockhamRates const& rates = device_.costs->stockham;
    double const cost = cost_of(complex_length(batch)).cost;
    if (std::is_same_v<In, Out>) return cost;
    if (batch.along.extent % 2 != 0) return rates.odd_real * cost;
    return (is_complex<Out> ? rates.real : rates.inverse_real) * cost;
  }

  /// Whether scratch holds the pairs whose mirror images post-processing needs. Where threads write
  /// from their registers, the upper half will do.
  template <class In, class Out>
  bool can_stage(Batch<Real, In, Out> const& batch, Index pairs) const {
    if (cost_of(pairs).is_bluestein)
      return convolves_in_one_pass<Real>(cache_, bluestein_length<Real>(cache_, pairs), true);
    bool const writes_from_registers = batch.along.in_stride == 1 && batch.along.out_stride == 1 &&
                                       backend::is_aligned(batch.out, sizeof(Element));
    auto const& radices = cache_.get<Radices>(pairs);
    return writes_from_registers ? radices.template can_stage_half<Real>()
                                 : radices.template capacity<Real>(false, true) > 0;
  }

  TableCache& cache_;
  Device device_;
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
