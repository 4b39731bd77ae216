#pragma once

// The commonest case: complex transforms whose length is a power of two, and whose elements are
// neighbours.

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/core/complex.hpp"
#include "emmer/core/context.hpp"
#include "emmer/fft/batch.hpp"
#include "emmer/fft/gpu/power_of_two/stages.hpp"
#include "emmer/primitives/launch.hpp"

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

template <class Space, class Real>
bool suits_power_of_two_kernel(Space const& space, Batch<Real> const& batch) {
  return is_power_of_two(batch.along.extent) && batch.along.extent <= longest_compiled<Real>(space);
}

template <int Length = 2, class Space, class Real>
void launch_power_of_two(Context<Space>& context, Batch<Real> const& batch, bool inverse) {
  if (batch.along.extent == Length) {
    using Kernel = PowerOfTwoKernel<Real, Length>;
    Kernel const kernel{batch,
                        {plan_for<PowerOfTwoPlan<Real, Space>>(context, Length).data()},
                        Real(inverse ? -1 : 1)};
    if (is_rehearsing(context)) return;
    launch_teams(context.space(), "emmer::fft::power_of_two",
                 batch.groups(Kernel::Stages::group_size), Kernel::Stages::scratch_bytes, kernel);
  } else if constexpr (Length < max_compiled_length<Real>) {
    launch_power_of_two<2 * Length>(context, batch, inverse);
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
