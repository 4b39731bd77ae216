#pragma once

// Stockham's FFT with run-time radices: the data is read once and written once, butterflies run in
// registers, and scratch carries the results from one stage to the next.

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/backend/space.hpp"
#include "emmer/fft/gpu/stockham/load_store.hpp"
#include "emmer/fft/gpu/stockham/pass.hpp"
#include "emmer/fft/gpu/stockham/prime.hpp"
#include "emmer/fft/gpu/stockham/real_pairs.hpp"
#include "emmer/fft/gpu/stockham/registers.hpp"
#include "emmer/fft/gpu/stockham/staged_store.hpp"
#include "emmer/fft/gpu/stockham/stages.hpp"
#include "emmer/fft/gpu/stockham/tile.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// With no more legs than this, floats have a kernel that keeps more threads resident.
inline constexpr int few_legs = 8;

/// The most threads of a team. On NVIDIA they have 48, 64 or 128 registers each.
template <class Real>
constexpr int max_threads(int legs) {
  if (sizeof(Real) == 8) return 512;
  return lesser(legs <= few_legs ? 640 : 1024, backend::max_heavy_threads);
}

/// For stages of up to `Legs` legs. A prime stage needs so many registers that it would slow the
/// rest, so it has a kernel of its own, which never has a filter.
template <class Real, int Legs, bool WithPrime = false>
struct PassKernel {
  static constexpr int threads = max_threads<Real>(Legs);
  static constexpr int resident_teams = Legs == few_legs ? 2 : 1;

  static constexpr bool short_of_registers = true;

  Pass<Real> pass;
  Tiling tiling;
  AlignedComplex<Real> const* twiddle_table;
  int team_size;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    Tile const tile = find_tile(team);
    Role role = Role::in(tiling.stages[0], team.rank(), tile.count);
    Complex<Real> x[Legs] = {};
    enter(team, comb(tile, tiling.stages[0], role), x);
    if constexpr (WithPrime) {
      park(team, tiling, comb(tile, tiling.stages[0], role), x);
      run_prime_stage(team, tiling, tile.count, twiddle_table, x);
      role = {};  // The results are in scratch already.
    }
    int s = 0;
    EMMER_NO_UNROLL
    for (int last = tiling.last_forward_stage;; last = tiling.stage_count - 1) {
      if constexpr (!WithPrime) {
        if (role.legs != 0) FirstStage<Real, Legs>{x}.run(tiling.stages[s]);
      }
      EMMER_NO_UNROLL
      for (; s < last; ++s) role = run_next_stage(team, s, role, tile.count, x);
      if (WithPrime || last == tiling.stage_count - 1) break;
      if constexpr (!WithPrime)
        apply_filter(team, comb(find_tile(team), tiling.stages[s++], role), x);
    }
    leave(team, tiling.stages[s], role, x);
  }

  /// Moves the results of stage s on to the next, and runs that.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION Role run_next_stage(Team const& team, int s, Role role,
                                                  int transforms, Complex<Real> (&x)[Legs]) const {
    Stage const& stage = tiling.stages[s];
    Stage const& next = tiling.stages[s + 1];
    Cells const results = Cells::of_results(tiling, stage, role);
    role = Role::in(next, team.rank(), transforms);
    LaterStage<Real, Legs> const arithmetic(twiddle_table, next, role.place.element, x);
    bool const scratch_in_use = s > 0 || pass.twiddle_unit != 0 || tiling.tangles_in_scratch;
    if (scratch_in_use) team.barrier();
    exchange(team, results, Cells::of_legs(tiling, next, role, stage.padding), tiling.turns, x);
    if (role.legs != 0) arithmetic.run(next);
    return role;
  }

  KOKKOS_FORCEINLINE_FUNCTION Comb comb(Tile const& tile, Stage const& stage, Role role) const {
    return {tiling.offsets(tile, role.place.transform), role.place.transform,
            static_cast<unsigned>(role.place.element), stage.gap, role.legs};
  }

  /// The tile again: finding it costs less than the registers that would keep it.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION Tile find_tile(Team const& team) const {
    return tiling.tile(backend::opaque(static_cast<std::uint32_t>(team.index())));
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void enter(Team const& team, Comb const& first,
                                         Complex<Real> (&x)[Legs]) const {
    read_legs(pass.in, first, x);
    if (pass.twiddle_unit != 0) {
      return continue_transform(team, pass, first, {first.transform, tiling.width, first.legs}, x);
    }
    if (pass.entry.tangle.pairs != 0) {
      tangle(team, pass, tiling, first, x);
    } else {
      prepare_legs(pass, first, x);
    }
    if (pass.entry.chirp != nullptr) {
      apply_chirp<false>(pass.entry.chirp, pass.columns, pass.in.re.end, first, x);
    }
  }

  /// Leaves the conjugate of the product, whose forward transform is the conjugate of the result.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void apply_filter(Team const& team, Comb const& own,
                                                Complex<Real> (&x)[Legs]) const {
    Filter<Real> const& filter = pass.filter;
    if (filter.pairs != 0) return filter_pairs(team, filter, tiling, own, x);
    for_entries<Legs, Real>(own.legs, own.walk(filter.spectrum + own.offsets.filter, filter.step),
                            [&](int r, Complex<Real> factor) { x[r] = conjugate(x[r] * factor); });
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void leave(Team const& team, Stage const& stage, Role role,
                                         Complex<Real> (&x)[Legs]) const {
    Tile const tile = find_tile(team);
    Comb const last = comb(tile, stage, role);
    finish_legs(pass, last, x);
    if (tiling.writes_from_scratch) {
      park(team, tiling, last, x);
      write_parked(team, team_size, pass, tiling, tile);
    } else if (pass.exit.untangle.pairs != 0) {
      write_untangled(team, pass, tiling, last, x);
    } else {
      write_legs(pass.out, last, x);
    }
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
