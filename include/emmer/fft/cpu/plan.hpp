#pragma once

#include <array>
#include <optional>
#include <type_traits>
#include <variant>

#include "emmer/backend/space.hpp"
#include "emmer/core/context.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/fft/cpu/codelet.hpp"
#include "emmer/fft/cpu/grid_shape.hpp"
#include "emmer/fft/cpu/grids.hpp"
#include "emmer/fft/cpu/real.hpp"
#include "emmer/fft/cpu/real_grids.hpp"
#include "emmer/fft/cpu/transform.hpp"
#include "emmer/fft/steps.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::cpu {

/// One step, with its kernel and that one's tables.
template <class In, class Out>
class StepPlan {
  using Real = RealOf<Out>;
  static constexpr bool is_real = !std::is_same_v<In, Out>;
  using OfLines = std::conditional_t<is_real, RealTransform<Real>, ComplexTransform<Real>>;
  using OfGrids = std::conditional_t<is_real, RealGrids<Real>, ComplexGrids<Real>>;

 public:
  template <class Space>
  StepPlan(Context<Space>& context, TransformStep<In, Out> const& step)
      : batch_(step.batch),
        inverse_(step.inverse),
        work_(workload_of(batch_, backend::threads_of(context.space()))) {
    if (step.grid) {
      grids_ = &cached<OfGrids>(context, step.grid->key());
      needs_ = grids_->needs(work_);
    } else if (prefers_codelet()) {
      needs_ = codelet_.emplace(work_.length).needs();
    } else {
      needs_ = lines_.emplace(context, work_).needs();
    }
  }

  Index scratch_rows() const { return scratch_rows_for(batch_, needs_, work_.threads); }

  void execute(Resources<Real> const& resources) const {
    for_each_group(
        batch_, needs_, resources,
        [&](Lines<In const> in, Lines<Out> out, auto const& group, Resources<Real> const& own) {
          Job<In, Out> const job{in, out, group.count, batch_.scale, inverse_, work_.prefetch};
          if (grids_ != nullptr) grids_->run(job, own);
          if (codelet_) codelet_->run(job, own);
          if (lines_) lines_->run(job, own);
        });
  }

 private:
  /// Where both can take a length, the kernel that splits it across the lanes is the quicker.
  bool prefers_codelet() const {
    bool const splits =
        !is_real && batch_.along.in_stride == 1 && splits_in_registers<Real>(work_.length);
    return !splits && Codelet<In, Out>::takes(batch_);
  }

  Batch<Real, In, Out> batch_;
  bool inverse_;
  Workload work_;
  Needs needs_;
  // It has one of these three.
  OfGrids const* grids_ = nullptr;
  std::optional<Codelet<In, Out>> codelet_;
  std::optional<OfLines> lines_;
};

/// A whole transform on a CPU. It refers to the Context's tables and workspace.
template <class Space, class In, class Out>
class Plan {
  using Real = RealOf<Out>;

 public:
  static std::optional<Grids> find_grids(Context<Space>& context, Request<In, Out> const& request) {
    return cpu::find_grids(request, backend::threads_of(context.space()));
  }

  Plan(Context<Space>& context, Steps<In, Out> const& steps) {
    Index rows = 0;
    steps.for_each([&]<class From, class To>(TransformStep<From, To> const& step, int number) {
      auto const& plan =
          steps_[number].template emplace<std::is_same_v<From, To> ? 1 : 2>(context, step);
      rows = greater(rows, plan.scratch_rows());
    });
    scratch_ = workspace<Row<Real>>(context, rows);
  }

  void execute(Space const& space) const {
    Resources<Real> const resources{HostExecutor(&space), scratch_};
    for (auto const& step : steps_) {
      if (auto const* const complex = std::get_if<1>(&step)) complex->execute(resources);
      if (auto const* const real = std::get_if<2>(&step)) real->execute(resources);
    }
  }

 private:
  std::array<
      std::variant<std::monostate, StepPlan<Complex<Real>, Complex<Real>>, StepPlan<In, Out>>,
      max_rank>
      steps_;
  Row<Real>* scratch_;
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::cpu
