#pragma once

// Completes a pass with what depends on its length, and launches it.

#include <type_traits>
#include <utility>

#include "emmer/backend/memory.hpp"
#include "emmer/fft/gpu/stockham/kernel.hpp"
#include "emmer/fft/gpu/stockham/tables.hpp"
#include "emmer/fft/gpu/stockham/tile_planner.hpp"
#include "emmer/primitives/launch.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// Finds where the port's windows cut the columns, and whether its elements are aligned words.
template <class T, class Real>
void prepare_port(Port<T>& port, Pass<Real> const& pass, Index Offsets::* stride, Index length) {
  port.whole = port.im_offset == 1 && port.step % 2 == 0 &&
               backend::is_aligned(port.data, 2 * sizeof(Real)) &&
               port.re.positions.begin == port.im.positions.begin &&
               port.re.positions.end == port.im.positions.end;
  for (Axis const& axis : pass.axes) port.whole &= axis.extent == 1 || axis.stride.*stride % 2 == 0;
  for (Window* const window : {&port.re, &port.im}) {
    window->begin = Bound::in_grid(window->positions.begin, pass.columns, length);
    window->end = Bound::in_grid(window->positions.end, pass.columns, length);
  }
}

/// For whichever Pairing a pass has, at the stage where it is used.
template <class Real>
void fill_leg_roots(Pass<Real>& pass, Tiling const& tiling) {
  auto const fill = [&](Pairing<Real> const& pairing, int s) {
    if (pairing.pairs == 0) return;
    auto const [step_re, step_im] =
        wide_root<Real>(Index{tiling.stages[s].gap.value} * pass.columns, 2 * pairing.pairs);
    Wider<Real> re = 1;
    Wider<Real> im = 0;
    for (Complex<Real>& root : pass.leg_roots) {
      root = {static_cast<Real>(re), static_cast<Real>(im)};
      im = std::exchange(re, re * step_re - im * step_im) * step_im + im * step_re;
    }
  };
  fill(pass.entry.tangle, 0);
  fill(pass.exit.untangle, tiling.stage_count - 1);
}

/// The length must fit.
template <class Space, class Real>
void launch_pass(Context<Space>& context, char const* label, Pass<Real> pass, Index length) {
  prepare_port(pass.in, pass, &Offsets::in, length);
  prepare_port(pass.out, pass, &Offsets::out, length);
  Radices const& radices = plan_for<RadixPlan>(context, length);
  auto const& stages = plan_for<StagePlan<Real, Space>>(context, length);
  if (is_rehearsing(context)) return;
  TilePlanner<Real> const planner(pass, radices, length, settings_of<FftSettings>(context));
  Tiling const tiling = planner.tiling(stages.stages());
  fill_leg_roots(pass, tiling);
  auto const launch = [&]<class Kernel>(std::type_identity<Kernel>) {
    launch_teams(context.space(), label, planner.teams(), planner.scratch_bytes(),
                 Kernel{pass, tiling, stages.table(), planner.team_size()});
  };
  if (radices.prime() != 0) {
    launch(std::type_identity<PassKernel<Real, max_radix, true>>{});
  } else if (planner.legs() > few_legs) {
    launch(std::type_identity<PassKernel<Real, max_radix>>{});
  } else {
    launch(std::type_identity<PassKernel<Real, sizeof(Real) == 4 ? few_legs : max_radix>>{});
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
