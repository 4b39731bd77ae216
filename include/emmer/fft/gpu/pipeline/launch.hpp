#pragma once

// From a chain of steps to the arguments of one launch.

#include <algorithm>
#include <span>

#include "emmer/core/workspace.hpp"
#include "emmer/fft/gpu/pipeline/kernel.hpp"
#include "emmer/fft/gpu/pipeline/select.hpp"
#include "emmer/fft/gpu/pipeline/tables.hpp"
#include "emmer/primitives/launch_list.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

template <class Real>
class PipelineLaunch {
  using Selector = PipelineSelector<Real>;

 public:
  /// Makes its tables.
  template <class Space>
  PipelineLaunch(Context<Space>& context, Selector const& selector,
                 std::span<AxisStep<Real> const> steps, Planes const& planes) {
    Index const together = selector.planes_together(planes);
    pipeline_.planes = static_cast<int>(ceil_div(planes.count, together));
    Index round_tiles = 0;
    for (AxisStep<Real> const& step : steps) {
      AxisOrder const order = AxisOrder::of_lines(step.shape, step.axis, planes.axes);
      PipelineStep<Real>& added = add_step(context, selector, step, order);
      added.plane_lines = static_cast<unsigned>(added.lines / planes.count * together);
      round_tiles += pipeline_.tiles[pipeline_.step_count++] =
          static_cast<unsigned>(ceil_div(added.plane_lines, 1 << added.width_bits));
    }
    // A wave of tickets later, a plane's tiles have ended. More would push them out of the cache.
    Index const lag = greater<Index>(selector.wave() / round_tiles, 1);
    pipeline_.lag = static_cast<int>(lesser<Index>(lag, pipeline_.planes - 1));
    pipeline_.round_tiles = WideDivisor::of(round_tiles);
    pipeline_.teams = static_cast<unsigned>(
        round_tiles * (pipeline_.planes + (pipeline_.step_count - 1) * pipeline_.lag));
    // Always as many, since asking for more would move those of the launches before.
    if (steps.size() > 1)
      pipeline_.counters = zeroed_counters(
          context, (max_pipeline_steps - 1) * (Selector::max_planes + 1) * counter_spacing);
  }

  template <class Space, class Factor>
  void add_to(LaunchList<Space>& launches, Factor const& factor) const {
    launches.add_teams(is_fused_ ? "emmer::fft::fused_pipeline" : "emmer::fft::pipeline",
                       pipeline_.teams, scratch_bytes_,
                       PipelineKernel<Real, Factor>{pipeline_, factor});
  }

 private:
  template <class Space>
  PipelineStep<Real>& add_step(Context<Space>& context, Selector const& selector,
                               AxisStep<Real> const& step, AxisOrder const& order) {
    LineSet const lines(step.shape, order);
    EndShape const in = EndShape::of(step, lines, true);
    EndShape const out = EndShape::of(step, lines, false);
    StepKind const kind{step.transform, step.is_fused(), in.access, out.access};
    auto const& tables = resource<TableCache>(context).template get<PipelineTables<Real, Space>>(
        kind.key(), kind, context.space());
    if (step.is_fused()) index_lines(step, order, tables.spectrum);

    PipelineStep<Real>& added = pipeline_.steps[pipeline_.step_count];
    added.lines = static_cast<unsigned>(lines.count * step.parts());
    added.ends[0] = end_of(step, in, true);
    added.ends[1] = end_of(step, out, false);
    add_dimensions(step, lines, added);

    int const cells = selector.footprint(step.transform, step.is_fused()).cells;
    int const width = selector.width(step, added.lines, in, out);
    added.width_bits = ceil_log2(width);
    added.line_pitch = line_pitch<Real>(cells, width);
    added.tables = tables.words.data();
    added.table_words = static_cast<int>(tables.words.size());
    int const tile_start = ticket_bytes + static_cast<int>(tables.bytes());
    scratch_bytes_ = greater(scratch_bytes_, tile_start + tile_bytes<Real>(cells, width));
    add_phases(tables.phases, tile_start / int{sizeof(Complex<Real>)}, added);
    return added;
  }

  /// Work in scratch alone is across the lines, which keeps it free of bank conflicts. A factor's
  /// View is likely to lie as the input does.
  void add_phases(std::span<PipelinePhase const> phases, int first_cell,
                  PipelineStep<Real>& added) {
    added.first_phase = phase_count_;
    for (PipelinePhase phase : phases) {
      phase.first_cell += first_cell;
      if (phase_count_ == added.first_phase || phase.routine == multiplication)
        phase.across = added.ends[0].across;
      pipeline_.phases[phase_count_++] = phase;
    }
    pipeline_.phases[phase_count_ - 1].across = added.ends[1].across;
    added.end_phase = phase_count_;
  }

  static PipelineEnd<Real> end_of(AxisStep<Real> const& step, EndShape const& shape,
                                  bool is_input) {
    LineTransform const transform = is_input ? step.transform : step.last_transform();
    Real* data = is_input ? const_cast<Real*>(step.in) : step.out;
    Index stride = is_input ? step.along().in_stride * step.in_reals
                            : step.along().out_stride * step.out_reals;
    Index count = is_input ? transform.inputs() : transform.outputs();
    if (shape.access == Access::cells && transform.is_real) {
      stride *= 2;
      count /= 2;
    }
    // A sine's coefficients are a cosine's, backwards.
    if (shape.access == Access::coefficients && transform.is_sine()) {
      data += (count - 1) * stride;
      stride = -stride;
    }
    auto const weights = is_input ? TapWeights<Real>::of_loads(step.is_orthogonal)
                                  : TapWeights<Real>::of_stores(1, step.is_orthogonal);
    return {{data, static_cast<int>(stride * Index{sizeof(Real)}), static_cast<int>(count),
             static_cast<Real>(step.scale_with_gain())},
            weights.edge,
            shape.across};
  }

  void add_dimensions(AxisStep<Real> const& step, LineSet const& lines, PipelineStep<Real>& added) {
    added.first_dimension = dimension_count_;
    if (step.parts() == 2) pipeline_.dimensions[dimension_count_++] = {{1, 1}, WideDivisor::of(2)};
    for (Dimension const& dimension : std::span(lines.dimensions, lines.rank)) {
      pipeline_.dimensions[dimension_count_++] = {
          {dimension.in_stride * step.in_reals, dimension.out_stride * step.out_reals},
          WideDivisor::of(dimension.extent)};
    }
    added.end_dimension = dimension_count_;
  }

  void index_lines(AxisStep<Real> const& step, AxisOrder const& order,
                   FusedSpectrum const& spectrum) {
    is_fused_ = true;
    pipeline_.spectrum = spectrum;
    pipeline_.spectrum.axis = step.axis;
    Index apart = step.parts();
    for (int const axis : order) {
      pipeline_.spectrum.indices[axis] = {WideDivisor::of(apart),
                                          WideDivisor::of(step.shape[axis].extent)};
      apart *= step.shape[axis].extent;
    }
  }

  Pipeline<Real> pipeline_ = {};
  int dimension_count_ = 0;
  int phase_count_ = 0;
  int scratch_bytes_ = 0;
  bool is_fused_ = false;
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
