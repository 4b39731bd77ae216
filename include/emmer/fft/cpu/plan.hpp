#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "emmer/backend/space.hpp"
#include "emmer/core/context.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/fft/buffered_step.hpp"
#include "emmer/fft/cpu/grid_shape.hpp"
#include "emmer/fft/cpu/step_plan.hpp"
#include "emmer/fft/cpu/tapped_lanes.hpp"
#include "emmer/fft/multiplier.hpp"
#include "emmer/fft/planes.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::cpu {

/// Whether threads should take these planes whole: each stays in a thread's share of the caches,
/// and there are enough for even shares.
inline bool suit_threads(Planes const& planes, int threads) {
  if (planes.bytes < (4 << 10) || planes.bytes > (4 << 20) || planes.count == 1) return false;
  return 8 * round_up(planes.count, threads) <= 10 * planes.count;
}

/// A whole call on a CPU. It refers to the Context's tables and workspace.
template <class Space, class In, class Out, bool Multiplies = false>
class Plan {
  using Real = RealOf<Out>;
  using Step = AxisStep<Real>;
  static constexpr RealSteps real_steps = real_steps_of<In, Out, Multiplies>;

 public:
  static std::optional<Grids> find_grids(Context<Space>& context, Request<In, Out> const& request) {
    return cpu::find_grids(request, backend::threads_of(context.space()));
  }

  template <class Scalar>
  static bool can_fuse(Context<Space>& /*context*/, Request<Scalar, Scalar> const& request,
                       int axis) {
    return TappedLanes<Real>::takes(request.forward_along(axis),
                                    request.points() / request.shape[axis].extent);
  }

  Plan(Context<Space>& context, std::span<Step const> steps, Index buffer_bytes,
       Multiplier<Space, Real> const* multiplier = nullptr)
      : context_(context), threads_(backend::threads_of(context.space())), multiplier_(multiplier) {
    while (!steps.empty()) {
      auto const end = std::ranges::find_if_not(steps, can_follow_planes);
      Planes const planes = longest_chain<Real>(
          {steps.begin(), end}, [&](Planes const& found) { return suit_threads(found, threads_); });
      planes.steps > 1 ? add_planes(steps.first(planes.steps), planes)
                       : add_step(steps.front(), buffer_bytes);
      steps = steps.subspan(planes.steps);
    }
    scratch_ = workspace<Row<Real>>(context, scratch_rows_);
  }

  void execute(Space const& space) const {
    for (Launch const& launch : launches_) launch({HostExecutor(&space), scratch_});
  }

 private:
  using Launch = std::function<void(Resources<Real> const&)>;
  /// One step's work on a plane, by the calling thread.
  using PlaneTask = std::function<void(Index plane, Row<Real>* scratch)>;

  static bool has_lanes(Step const& step) {
    if (step.multiplication != Multiplication::none) return step.is_fused();
    return TappedLanes<Real>::takes(step.transform, step.lines().count);
  }

  static bool can_follow_planes(Step const& step) {
    return !step.grid && (step.is_plain() || has_lanes(step));
  }

  void add(Index scratch_rows, Launch launch) {
    scratch_rows_ = greater(scratch_rows_, scratch_rows);
    launches_.push_back(std::move(launch));
  }

  /// Runs task(share, scratch) on each thread's share of `count` items.
  template <class Task>
  void add_shares(char const* label, Index count, Index thread_rows, Task const& task) {
    Index const pitch = thread_pitch<Real>(thread_rows);
    add(pitch * lesser<Index>(threads_, count), [=](Resources<Real> const& resources) {
      resources.executor.share(label, count, [&](Range share, Index thread) {
        task(share, resources.scratch + thread * pitch);
      });
    });
  }

  TappedLanes<Real> lanes_for(Step const& step, AxisOrder const& plane_axes) const {
    return {resource<TableCache>(context_), step,
            AxisOrder::of_lines(step.shape, step.axis, plane_axes), threads_, multiplier_};
  }

  void add_step(Step const& step, Index buffer_bytes) {
    if (step.is_plain()) {
      step.template visit_plain<real_steps>([&](auto const& plain) {
        StepPlan const plan(context_, plain, threads_);
        add(plan.scratch_rows(),
            [plan](Resources<Real> const& resources) { plan.execute(resources); });
      });
    } else if (has_lanes(step)) {
      constexpr int lanes = simd::native_lanes<Real>;
      auto const kernel = lanes_for(step, {});
      add_shares(kernel.label(), ceil_div(kernel.lines(), lanes), kernel.scratch_rows(),
                 [kernel](Range bundles, Row<Real>* scratch) {
                   kernel.run({bundles.begin * lanes, lesser(bundles.end * lanes, kernel.lines())},
                              scratch);
                 });
    } else if (step.multiplication == Multiplication::alone) {
      add(0, [this, &step](Resources<Real> const& /*resources*/) {
        multiplier_->multiply(context_.space(), step);
      });
    } else {
      add_buffered(BufferedStep<Real>(step, buffer_bytes));
    }
  }

  /// The buffer is at the front of the scratch.
  void add_buffered(BufferedStep<Real> const& buffered) {
    std::optional<StepPlan<Complex<Real>, Complex<Real>>> inner;
    if (auto const plain = buffered.transform_in(nullptr))
      inner.emplace(context_, *plain, threads_);
    Index const size = buffered.buffer_size();
    add(rows_for<Complex<Real>>(size) + (inner ? inner->scratch_rows() : 0),
        [this, inner, size, chunks = buffered.prepare(context_)](Resources<Real> resources) {
          auto* const buffer = resources.template take<Complex<Real>>(size);
          chunks.run(context_.space(), buffer, [&] {
            if (inner) inner->execute(resources, buffer, buffer);
          });
        });
  }

  /// A thread takes a plane through all of the steps.
  void add_planes(std::span<Step const> steps, Planes const& planes) {
    std::vector<PlaneTask> tasks;
    Index rows = 0;
    for (Step const& step : steps) {
      if (step.is_plain()) {
        bool const streams =
            (tasks.empty() || step.in != step.out) && step.bytes() > (Index{threads_} << 20);
        tasks.push_back(plain_task(step, planes, streams, rows));
        continue;
      }
      auto const kernel = lanes_for(step, planes.axes);
      rows = greater(rows, kernel.scratch_rows());
      tasks.emplace_back(
          [kernel, lines = kernel.lines() / planes.count](Index plane, Row<Real>* scratch) {
            kernel.run({plane * lines, (plane + 1) * lines}, scratch);
          });
    }
    add_shares("emmer::fft::planes", planes.count, rows, [tasks](Range share, Row<Real>* scratch) {
      for (Index plane = share.begin; plane < share.end; ++plane) {
        for (PlaneTask const& task : tasks) task(plane, scratch);
      }
    });
  }

  PlaneTask plain_task(Step step, Planes const& planes, bool streams, Index& rows) {
    LineSet const starts(step.shape, planes.axes);
    for (int const axis : planes.axes) step.shape[axis] = {};
    return step.template visit_plain<real_steps>([&](auto const& plain) -> PlaneTask {
      StepPlan const plan(context_, plain, 1, streams);
      rows = greater(rows, plan.scratch_rows());
      return [plan, starts, in = plain.batch.in, out = plain.batch.out](Index plane,
                                                                        Row<Real>* scratch) {
        LineOffsets const offsets = starts.offsets_of(plane);
        plan.execute({{}, scratch}, in + offsets.in, out + offsets.out);
      };
    });
  }

  Context<Space>& context_;
  int threads_;
  Multiplier<Space, Real> const* multiplier_;
  std::vector<Launch> launches_;
  Index scratch_rows_ = 0;
  Row<Real>* scratch_;
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::cpu
