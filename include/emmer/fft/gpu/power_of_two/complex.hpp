#pragma once

// The commonest case: complex transforms whose length is a power of two, and whose elements are
// neighbours.

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/core/complex.hpp"
#include "emmer/fft/batch.hpp"
#include "emmer/fft/gpu/power_of_two/stages.hpp"
#include "emmer/fft/gpu/scheduler.hpp"
#include "emmer/fft/steps.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

template <class Real, int Length>
struct PowerOfTwoKernel {
  using Stages = PowerOfTwoStages<Real, Length>;
  using Values = typename Stages::Values;
  static constexpr int values = Stages::values;
  static constexpr int spread = Stages::spread;
  static constexpr int threads = Stages::threads;
  static constexpr int resident_teams = Stages::resident_teams;
  static constexpr bool loads_through_scratch = Stages::is_narrow;

  Batch<Real> batch;
  Stages stages;
  Real conjugation;  // -1 for the inverse, which is the forward transform between conjugations.

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    auto const group = batch.group(team.index(), Stages::group_size);
    Values x;
    load(team.rank(), group, x);
    if constexpr (loads_through_scratch) regroup<true>(team, x);
    stages.template run<loads_through_scratch>(team, x);
    if constexpr (loads_through_scratch) regroup<false>(team, x);
    store(team.rank(), group, x);
  }

  KOKKOS_FORCEINLINE_FUNCTION static Place moved(int rank, int i) {
    if constexpr (loads_through_scratch) {
      return {rank / Length + i * (threads / Length), rank % Length};
    } else {
      return Stages::held(rank, i);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void load(int rank, typename Batch<Real>::Group const& group,
                                        Values& x) const {
    Place const first = moved(rank, 0);
    Complex<Real> const* const in =
        group.in + first.transform * batch.across.in_stride + first.element;
    Index const step = loads_through_scratch ? threads / Length * batch.across.in_stride : spread;
    EMMER_UNROLL
    for (int i = 0; i < values; ++i) {
      x[i] = {};
      if (moved(rank, i).transform < group.count)
        x[i] = backend::load_as<AlignedComplex<Real>>(in + i * step);
    }
    EMMER_UNROLL
    for (int i = 0; i < values; ++i) x[i].im *= conjugation;
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(int rank, typename Batch<Real>::Group const& group,
                                         Values const& x) const {
    Place const first = moved(rank, 0);
    Complex<Real>* const out =
        group.out + first.transform * batch.across.out_stride + first.element;
    Index const step = loads_through_scratch ? threads / Length * batch.across.out_stride : spread;
    EMMER_UNROLL
    for (int i = 0; i < values; ++i) {
      Complex<Real> const result{x[i].re * batch.scale, x[i].im * (batch.scale * conjugation)};
      if (moved(rank, i).transform < group.count)
        backend::store_as<AlignedComplex<Real>>(out + i * step, result);
    }
  }

  /// Between the elements that a thread moves to or from memory, and those that it transforms.
  template <bool Loading, class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void regroup(Team const& team, Values& x) {
    constexpr int period = greater(Length, Stages::cells_a_bank_row);
    typename Stages::Cells moved_cells;
    typename Stages::Cells held_cells;
    EMMER_UNROLL
    for (int i = 0; i < values; ++i) {
      int const moved_cell = Stages::cell(moved(team.rank(), i));
      int const held_cell = Stages::cell(Stages::held(team.rank(), i));
      moved_cells[i] = moved_cell + moved_cell / period * spread;
      held_cells[i] = held_cell + held_cell / period * spread;
    }
    Stages::template exchange<false, !Loading>(team, x, Loading ? moved_cells : held_cells,
                                               Loading ? held_cells : moved_cells);
  }
};

template <int Length = 2, class Space, class Real>
void schedule_power_of_two(Scheduler<Space> const& scheduler,
                           TransformStep<Complex<Real>> const& step) {
  if (step.batch.along.extent == Length) {
    using Kernel = PowerOfTwoKernel<Real, Length>;
    auto const& twiddles = scheduler.template tables<PowerOfTwoTwiddles<Real, Space>>(Length);
    scheduler.launches.add_teams(
        "emmer::fft::power_of_two", step.batch.groups(Kernel::Stages::group_size),
        Kernel::Stages::scratch_bytes,
        Kernel{step.batch, {twiddles.data()}, Real(step.inverse ? -1 : 1)});
  } else if constexpr (Length < max_compiled_length<Real>) {
    schedule_power_of_two<2 * Length>(scheduler, step);
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
