#pragma once

// The commonest case: complex transforms whose length is a power of two.

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/core/complex.hpp"
#include "emmer/fft/axis_step.hpp"
#include "emmer/fft/batch.hpp"
#include "emmer/fft/gpu/load_store.hpp"
#include "emmer/fft/gpu/power_of_two/stages.hpp"
#include "emmer/fft/gpu/scheduler.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

template <class Real, int Length>
struct PowerOfTwoKernel {
  using Stages = PowerOfTwoStages<Real, Length>;
  using Values = typename Stages::Values;
  static constexpr int values = Stages::values;
  static constexpr int spread = Stages::spread;
  static constexpr int threads = Stages::threads;
  static constexpr int resident_teams = Stages::resident_teams;
  /// Between the registers of a thread that moves them for others.
  static constexpr int moved_lines = greater(128 / Length, 1);

  LoadStore<Real, Complex<Real>, Complex<Real>> ends;
  Stages stages;
  int team_size;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    auto const group = ends.batch.group(team.index(), stages.group_size());
    Place const own = stages.place_of(team.rank());
    Place const moved = regroups() ? Place{team.rank() / Length, team.rank() % Length} : own;
    int const lines_left = group.count - moved.transform;

    Values x = {};
    if (lines_left > 0) load(ends.input(group, moved.transform), moved.element, lines_left, x);
    if (ends.inverse) conjugate_registers(x);
    if (regroups()) regroup<true>(team, moved, own, x);
    stages.template run<Stages::is_narrow>(team, own, x);
    if (regroups()) regroup<false>(team, moved, own, x);
    ends.scaling().apply(x);
    if (lines_left > 0) store(ends.output(group, moved.transform), moved.element, lines_left, x);
  }

 private:
  /// Whether a thread moves one position of several transforms between memory and scratch, so that
  /// neighbours make long runs.
  KOKKOS_FORCEINLINE_FUNCTION bool regroups() const {
    return Stages::is_narrow && !stages.is_across();
  }

  KOKKOS_FORCEINLINE_FUNCTION void load(Line<Real const> const& line, int element, int lines_left,
                                        Values& x) const {
    if (!regroups()) return line.template read_whole<values>(FixedPositions<spread>{element}, x);
    line.template read_whole<values>({element, 0, 2 * moved_lines * ends.batch.across.in_stride}, x,
                                     present(lines_left));
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(Line<Real> const& line, int element, int lines_left,
                                         Values const& x) const {
    if (!regroups()) return line.template write_whole<values>(FixedPositions<spread>{element}, x);
    line.template write_whole<values>({element, 0, 2 * moved_lines * ends.batch.across.out_stride},
                                      x, present(lines_left));
  }

  /// Of a thread that regroups, where the batch has so many lines from that of its first register
  /// on.
  KOKKOS_FORCEINLINE_FUNCTION static RegisterMask present(int lines_left) {
    return (1U << lesser((lines_left + moved_lines - 1) / moved_lines, 8)) - 1;
  }

  /// Between the elements that a thread moves to or from memory, and those that it transforms.
  template <bool Loading, class Team>
  KOKKOS_FORCEINLINE_FUNCTION void regroup(Team const& team, Place moved, Place own,
                                           Values& x) const {
    constexpr int period = greater(Length, Stages::cells_a_bank_row);
    typename Stages::Cells moved_cells;
    typename Stages::Cells held_cells;
    EMMER_UNROLL
    for (int i = 0; i < values; ++i) {
      int const moved_cell = Stages::cell({moved.transform + i * moved_lines, moved.element});
      int const held_cell = Stages::cell({own.transform, own.element + i * spread});
      moved_cells[i] = moved_cell + moved_cell / period * spread;
      held_cells[i] = held_cell + held_cell / period * spread;
    }
    stages.template exchange<false, !Loading>(team, x, Loading ? moved_cells : held_cells,
                                              Loading ? held_cells : moved_cells);
  }
};

template <int Length = 2, class Space, class Real>
void schedule_power_of_two(Scheduler<Space> const& scheduler,
                           TransformStep<Complex<Real>> const& step) {
  if (step.batch.along.extent == Length) {
    using Kernel = PowerOfTwoKernel<Real, Length>;
    auto const& twiddles = scheduler.template tables<PowerOfTwoTwiddles<Real, Space>>(Length);
    auto const stages = Kernel::Stages::of(twiddles.data(), step.batch.is_interleaved());
    scheduler.launches.add_teams("emmer::fft::power_of_two", step.batch.groups(stages.width),
                                 stages.scratch_bytes(),
                                 Kernel{decltype(Kernel::ends)(step), stages, stages.team_size()});
  } else if constexpr (Length < max_compiled_length<Real>) {
    schedule_power_of_two<2 * Length>(scheduler, step);
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
