#pragma once

#include <optional>
#include <type_traits>

#include "emmer/core/context.hpp"
#include "emmer/fft/axis_step.hpp"
#include "emmer/fft/cpu/codelet.hpp"
#include "emmer/fft/cpu/grid_shape.hpp"
#include "emmer/fft/cpu/grids.hpp"
#include "emmer/fft/cpu/real.hpp"
#include "emmer/fft/cpu/real_grids.hpp"
#include "emmer/fft/cpu/transform.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::cpu {

/// One plain step, with its kernel and that one's tables.
template <class In, class Out>
class StepPlan {
  using Real = RealOf<Out>;
  static constexpr bool is_real = !std::is_same_v<In, Out>;
  using OfLines = std::conditional_t<is_real, RealTransform<Real>, ComplexTransform<Real>>;
  using OfGrids = std::conditional_t<is_real, RealGrids<Real>, ComplexGrids<Real>>;

 public:
  /// `streams` says that its data is not in the cache, however little the batch has.
  template <class Space>
  StepPlan(Context<Space>& context, TransformStep<In, Out> const& step, int threads,
           bool streams = false)
      : batch_(step.batch), inverse_(step.inverse), work_(workload_of(batch_, threads)) {
    work_.prefetch |= streams;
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
    execute(resources, batch_.in, batch_.out);
  }

  /// On another batch of the same shape.
  void execute(Resources<Real> const& resources, In const* input, Out* output) const {
    Batch<Real, In, Out> batch = batch_;
    batch.in = input;
    batch.out = output;
    for_each_group(
        batch, needs_, resources,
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

}  // namespace emmer::detail::inline EMMER_ISA::fourier::cpu
