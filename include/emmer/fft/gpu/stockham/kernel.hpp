#pragma once

// Stockham's FFT with run-time radices: the data is read once and written once, butterflies run in
// registers, and scratch carries the results from one stage to the next.

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/backend/space.hpp"
#include "emmer/fft/gpu/stockham/ends.hpp"
#include "emmer/fft/gpu/stockham/pass.hpp"
#include "emmer/fft/gpu/stockham/prime.hpp"
#include "emmer/fft/gpu/stockham/real_pairs.hpp"
#include "emmer/fft/gpu/stockham/registers.hpp"
#include "emmer/fft/gpu/stockham/staged_store.hpp"
#include "emmer/fft/gpu/stockham/stages.hpp"
#include "emmer/fft/gpu/stockham/tile.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// With no more elements a thread than this, floats have a kernel that keeps more threads resident.
inline constexpr int few_points = 8;

/// The most threads of a team. On NVIDIA they have 48, 64 or 128 registers each.
template <class Real>
constexpr int max_threads(int registers) {
  if (sizeof(Real) == 8) return 512;
  return lesser(registers <= few_points ? 640 : 1024, backend::max_heavy_threads);
}

/// For stages of up to `Registers` elements a thread. A prime stage needs so many registers that it
/// would slow the rest, so it has a kernel of its own, which never has a filter.
template <class Real, int Registers, bool WithPrime = false>
struct StockhamKernel {
  static constexpr int threads = max_threads<Real>(Registers);
  static constexpr int resident_teams = Registers == few_points ? 2 : 1;

  static constexpr bool short_of_registers = true;

  StockhamPass<Real> pass;
  Tiling tiling;
  AlignedComplex<Real> const* twiddle_table;
  PrimeRoots<Real> prime;
  int team_size;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    Tile const tile = find_tile(team);
    ThreadRole role = ThreadRole::in(tiling.stages[0], team.rank(), tile.count);
    Complex<Real> x[Registers] = {};
    enter(team, held(tile, tiling.stages[0], role), x);
    if constexpr (WithPrime) {
      stage_in_scratch(team, tiling, held(tile, tiling.stages[0], role), x);
      run_prime_stage(team, tiling, tile.count, prime);
      mark_registers_dead(x);
      role = {};  // The results are in scratch already.
    }
    int s = 0;
    EMMER_NO_UNROLL
    for (int last = tiling.last_forward_stage;; last = tiling.stage_count - 1) {
      if constexpr (!WithPrime) {
        if (role.registers != 0) FirstStage<Real, Registers>{x}.run(tiling.stages[s]);
      }
      EMMER_NO_UNROLL
      for (; s < last; ++s) role = run_next_stage(team, s, role, tile.count, x);
      if (WithPrime || last == tiling.stage_count - 1) break;
      if constexpr (!WithPrime)
        apply_filter(team, held(find_tile(team), tiling.stages[s++], role), x);
    }
    leave(team, tiling.stages[s], role, x);
  }

  /// Moves the results of stage s on to the next, and runs that.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION ThreadRole run_next_stage(Team const& team, int s, ThreadRole role,
                                                        int transforms,
                                                        Complex<Real> (&x)[Registers]) const {
    Stage const& stage = tiling.stages[s];
    Stage const& next = tiling.stages[s + 1];
    Cells const results = Cells::of_results(tiling, stage, role);
    role = ThreadRole::in(next, team.rank(), transforms);
    LaterStage<Real, Registers> const arithmetic(twiddle_table, next, role.place.element, x);
    bool const scratch_in_use = s > 0 || pass.twiddle_unit != 0 || tiling.preprocesses_in_scratch;
    if (scratch_in_use) team.barrier();
    exchange(team, results, Cells::of_registers(tiling, next, role, stage.padding), tiling.turns,
             x);
    if (role.registers != 0) arithmetic.run(next);
    return role;
  }

  KOKKOS_FORCEINLINE_FUNCTION StridedElements held(Tile const& tile, Stage const& stage,
                                                   ThreadRole role) const {
    return {tiling.offsets(tile, role.place.transform), role.place.transform,
            static_cast<unsigned>(role.place.element), stage.gap, role.registers};
  }

  /// The tile again: finding it costs less than the registers that would keep it.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION Tile find_tile(Team const& team) const {
    return tiling.tile(backend::opaque(static_cast<std::uint32_t>(team.index())));
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void enter(Team const& team, StridedElements const& first,
                                         Complex<Real> (&x)[Registers]) const {
    read_registers(pass.in, first, x);
    if (pass.twiddle_unit != 0) {
      return continue_transform(team, pass, first, {first.transform, tiling.width, first.registers},
                                x);
    }
    if (pass.prologue.preprocess.pairs != 0) {
      preprocess(team, pass, tiling, first, x);
    } else {
      apply_prologue(pass, first, x);
    }
    if (pass.prologue.chirp != nullptr) {
      apply_chirp<false>(pass.prologue.chirp, pass.columns, pass.in.re.end, first, x);
    }
  }

  /// Leaves the conjugate of the product, whose forward transform is the conjugate of the result.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void apply_filter(Team const& team, StridedElements const& own,
                                                Complex<Real> (&x)[Registers]) const {
    Filter<Real> const& filter = pass.filter;
    if (filter.pairs != 0) return filter_pairs(team, filter, tiling, own, x);
    for_entries<Registers, Real>(
        own.registers, own.walk(filter.spectrum + own.offsets.filter, filter.step),
        [&](int r, Complex<Real> factor) { x[r] = conjugate(x[r] * factor); });
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void leave(Team const& team, Stage const& stage, ThreadRole role,
                                         Complex<Real> (&x)[Registers]) const {
    Tile const tile = find_tile(team);
    StridedElements const last = held(tile, stage, role);
    apply_epilogue(pass, last, x);
    if (tiling.writes_from_scratch) {
      stage_in_scratch(team, tiling, last, x);
      write_staged(team, team_size, pass, tiling, tile);
    } else if (pass.epilogue.postprocess.pairs != 0) {
      write_postprocessed(team, pass, tiling, last, x);
    } else {
      write_registers(pass.out, last, x);
    }
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
