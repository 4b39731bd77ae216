#pragma once

// Completes a pass with what depends on its length, and schedules it.

#include <type_traits>
#include <utility>

#include "emmer/fft/gpu/scheduler.hpp"
#include "emmer/fft/gpu/stockham/kernel.hpp"
#include "emmer/fft/gpu/stockham/tables.hpp"
#include "emmer/fft/gpu/stockham/tile_planner.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// Finds where the operand's windows cut the columns, and whether its elements are aligned words.
template <class T, class Real>
void prepare_operand(Operand<T>& operand, StockhamPass<Real> const& pass, Index Offsets::* stride,
                     Index length) {
  operand.whole = operand.has_aligned_words() &&
                  operand.re.positions.begin == operand.im.positions.begin &&
                  operand.re.positions.end == operand.im.positions.end;
  for (Axis const& axis : pass.axes)
    operand.whole &= axis.extent == 1 || axis.stride.*stride % 2 == 0;
  for (Window* const window : {&operand.re, &operand.im}) {
    window->begin = Bound::in_grid(window->positions.begin, pass.columns, length);
    window->end = Bound::in_grid(window->positions.end, pass.columns, length);
  }
}

/// For whichever RealPairs a pass has, at the stage where it is used.
template <class Real>
void fill_register_roots(StockhamPass<Real>& pass, Tiling const& tiling) {
  auto const fill = [&](RealPairs<Real> const& real_pairs, int s) {
    if (real_pairs.pairs == 0) return;
    auto const [step_re, step_im] =
        precise_root<Real>(Index{tiling.stages[s].gap.value} * pass.columns, 2 * real_pairs.pairs);
    Precise<Real> re = 1;
    Precise<Real> im = 0;
    for (Complex<Real>& root : pass.register_roots) {
      root = {static_cast<Real>(re), static_cast<Real>(im)};
      im = std::exchange(re, re * step_re - im * step_im) * step_im + im * step_re;
    }
  };
  fill(pass.prologue.preprocess, 0);
  fill(pass.epilogue.postprocess, tiling.stage_count - 1);
}

/// The length must fit.
template <class Space, class Real>
void schedule_pass(Scheduler<Space> const& scheduler, char const* label, StockhamPass<Real> pass,
                   Index length) {
  prepare_operand(pass.in, pass, &Offsets::in, length);
  prepare_operand(pass.out, pass, &Offsets::out, length);
  auto const& radices = scheduler.template tables<Radices>(length);
  auto const& stages = scheduler.template tables<StageTables<Real, Space>>(length);
  TilePlanner<Real> const planner(pass, radices, length,
                                  settings_of<FftSettings>(scheduler.context));
  Tiling const tiling = planner.tiling(stages.stages());
  fill_register_roots(pass, tiling);
  auto const prime = prime_roots<Real>(scheduler.context, radices.prime());
  auto const add = [&]<class Kernel>(std::type_identity<Kernel>) {
    scheduler.launches.add_teams(label, planner.teams(), planner.scratch_bytes(),
                                 Kernel{pass, tiling, stages.table(), prime, planner.team_size()});
  };
  if (radices.prime() != 0) {
    add(std::type_identity<StockhamKernel<Real, max_radix, true>>{});
  } else if (planner.registers() > few_points) {
    add(std::type_identity<StockhamKernel<Real, max_radix>>{});
  } else {
    add(std::type_identity<StockhamKernel<Real, sizeof(Real) == 4 ? few_points : max_radix>>{});
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
