#pragma once

// Which steps the pipeline kernel takes, and which of them share a launch. It needs no device.

#include <algorithm>
#include <span>

#include "emmer/backend/memory.hpp"
#include "emmer/fft/axis_step.hpp"
#include "emmer/fft/gpu/pipeline/kernel.hpp"
#include "emmer/fft/gpu/pipeline/layout.hpp"
#include "emmer/fft/gpu/pipeline/tables.hpp"
#include "emmer/fft/planes.hpp"
#include "emmer/fft/table_cache.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// How one side of a step lies in memory.
struct EndShape {
  Access access;
  bool across;      ///< Whether neighbours in memory are in neighbouring lines.
  int value_bytes;  ///< Of one load or store.

  template <class Real>
  static EndShape of(AxisStep<Real> const& step, LineSet const& lines, bool is_input) {
    auto const stride = is_input ? &Dimension::in_stride : &Dimension::out_stride;
    LineTransform const transform = is_input ? step.transform : step.last_transform();
    bool has_pairs = step.along().*stride == 1 &&
                     backend::is_aligned(is_input ? step.in : step.out, sizeof(Complex<Real>));
    for (int d = 0; d < lines.rank; ++d) has_pairs &= lines.dimensions[d].*stride % 2 == 0;

    Access const access = access_for(transform, is_input, has_pairs);
    bool const is_whole = access == Access::cells || access == Access::half_spectrum;
    Dimension const& next = lines.dimensions[0];
    return {access, next.extent >= 4 && next.*stride < step.along().*stride,
            int{sizeof(Real)} * (is_whole ? 2 : 1)};
  }
};

template <class Real>
class PipelineSelector {
  using Step = AxisStep<Real>;

 public:
  /// A tile's loads and stores should come in runs of this many bytes.
  static constexpr int good_run = 64;
  /// Lines and tiles are counted in 32 bits.
  static constexpr Index max_lines = Index{1} << 29;
  /// So are the bytes between a line's elements.
  static constexpr Index max_stride = (Index{1} << 31) / sizeof(Complex<Real>) - 1;
  static constexpr Index max_length = 4 * max_radix * max_radix * max_radix;
  static constexpr int least_tile_cells = 256;
  static constexpr Index max_planes = 511;

  /// `resident_threads` are those that the device can hold at once.
  PipelineSelector(TableCache& cache, Index resident_threads)
      : cache_(cache), wave_(greater<Index>(resident_threads / 2048, 1) * pipeline_teams<Real>) {}

  /// The teams that run at once.
  Index wave() const { return wave_; }

  /// Whether a step of so many bytes is too few teams to gain from overlapping planes. A plane of
  /// that size is also the most that the L2 cache keeps while the next step follows.
  bool is_small(Index bytes) const { return bytes <= wave_bytes() / 4; }

  StepFootprint<Real> const& footprint(LineTransform const& transform, bool is_fused) const {
    // All lengths that are too long share an entry.
    Index const key = transform.length > max_length ? -1 : 2 * transform.key() + (is_fused ? 1 : 0);
    return cache_.get<StepFootprint<Real>>(key, transform, is_fused);
  }

  /// For a spectral_multiply's axis, before there are steps.
  template <class Scalar>
  bool can_fuse(Request<Scalar, Scalar> const& request, int axis) const {
    LineTransform const transform = request.forward_along(axis);
    int const width = footprint(transform, true).widest;
    if (width == 0 || !has_short_steps(request.shape[axis]) ||
        request.points() / transform.length > max_stride)
      return false;
    if (!is_aligned(request.in, reals_in<Scalar>) || !is_aligned(request.out, reals_in<Scalar>))
      return false;
    bool const across = std::ranges::any_of(request.shape, [&](Dimension const& other) {
      return other.extent >= 4 && other.out_stride < request.shape[axis].out_stride;
    });
    int const value_bytes = sizeof(Real) * (transform.is_real ? 1 : 2);
    return !across || width * value_bytes >= good_run / 2;
  }

  /// Other kernels take a plain step unless this one's runs are good. Any other step would need a
  /// buffer, which is worse than short runs.
  bool takes(Step const& step) const {
    if (step.multiplication != Multiplication::none) return step.is_fused();
    if (step.grid) return false;
    int const width = footprint(step.transform, false).widest;
    LineSet const lines = step.lines();
    if (width == 0 || lines.count * step.parts() > max_lines || !has_short_steps(step.along()))
      return false;
    if (step.parts() == 1 &&
        !(is_aligned(step.in, step.in_reals) && is_aligned(step.out, step.out_reals)))
      return false;
    bool const is_plain = step.is_plain();
    // Tiles of short lines are too small, unless it is the launches that count.
    Index const line_bytes =
        step.transform.length * (step.transform.is_real ? 1 : 2) * Index{sizeof(Real)};
    if (is_plain && line_bytes <= 256 && !is_small(step.bytes())) return false;
    for (bool const is_input : {true, false}) {
      EndShape const end = EndShape::of(step, lines, is_input);
      if (end.across && width * end.value_bytes < (is_plain ? good_run : good_run / 4))
        return false;
    }
    return !is_plain || reads_nearest(step, lines);
  }

  /// The steps from the front of `steps`, all of which it takes, that should share a launch.
  Planes chain(std::span<Step const> steps) const {
    std::size_t count = 0;
    int dimensions = 0;
    int phases = 0;
    Index bytes = 0;
    for (; count < lesser<std::size_t>(steps.size(), max_pipeline_steps); ++count) {
      Shape const& shape = steps[count].shape;
      dimensions += steps[count].parts() - 1;
      for (int axis = 0; axis < max_rank; ++axis)
        dimensions += axis != steps[count].axis && shape[axis].extent > 1 ? 1 : 0;
      phases += footprint(steps[count].transform, steps[count].is_fused()).phases;
      if (dimensions > max_pipeline_dimensions || phases > max_pipeline_phases) break;
      bytes = greater(bytes, steps[count].bytes());
    }
    if (is_small(bytes)) return {static_cast<int>(count), {}, 1, bytes};
    return longest_chain(steps.first(count),
                         [&](Planes const& planes) { return is_small(planes.bytes); });
  }

  /// How many of a chain's planes count as one. Smaller ones would have ragged tiles.
  Index planes_together(Planes const& planes) const {
    return clamped(greater(ceil_div(planes.count, max_planes),
                           wave_bytes() / 64 / greater<Index>(planes.bytes, 1)),
                   1, planes.count);
  }

  /// The lines of a tile. Few lines are spread over more teams, which each end sooner.
  int width(Step const& step, Index lines, EndShape const& in, EndShape const& out) const {
    auto const& needs = footprint(step.transform, step.is_fused());
    int width = needs.widest;
    int least = static_cast<int>(ceil_div(least_tile_cells, needs.cells));
    for (EndShape const& end : {in, out}) {
      int const run = good_run / end.value_bytes;
      if (end.across) least = greater(least, run);
      if (!end.across && step.transform.length >= 2 * run)
        width = lesser(width, pipeline_threads / run);
    }
    while (width / 2 >= least && 2 * lines < width * wave_) width /= 2;
    return greater(width, 1);
  }

 private:
  static bool is_aligned(void const* data, int reals) {
    return backend::is_aligned(data, reals * sizeof(Real));
  }

  static bool has_short_steps(Dimension const& along) {
    return greater(along.in_stride, along.out_stride) <= max_stride;
  }

  /// Lines are numbered in the output's order, which need not be the input's.
  static bool reads_nearest(Step const& step, LineSet const& lines) {
    Index const taken = lesser(step.along().in_stride, lines.dimensions[0].in_stride);
    return std::all_of(lines.dimensions, lines.dimensions + lines.rank,
                       [&](Dimension const& other) { return other.in_stride >= taken; });
  }

  Index wave_bytes() const { return wave_ * (32 << 10); }

  TableCache& cache_;
  Index wave_;
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
