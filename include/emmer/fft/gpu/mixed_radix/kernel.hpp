#pragma once

// Transforms and dense grids with radices up to 31, in place in scratch. Nothing stays in
// registers between stages, so a thread can take any number of butterflies, and a small radix idles
// none. A single transform's last stage may have a larger prime.
//
// The first stage, of radix A, reads memory and leaves A *rows* in scratch. The later ones
// transform each row in place, and element k of row a is then element a + A k of the result. Rows
// that do not fit in scratch wait their *turn* in the threads' own memory, which the cache keeps.
// Turns can double the traffic to memory, so more teams with more turns would gain nothing.
//
// A real transform has half as many rows, and a first butterfly makes two of their columns.

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/fft/batch.hpp"
#include "emmer/fft/gpu/mixed_radix/stage.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

inline constexpr int max_mixed_radix_stages = 5;

/// Of one transform.
struct MixedRadixRows {
  int count;
  int at_once;  ///< In scratch. If they are not all, a team has one transform.
  int pitch;    ///< It is odd, since the last stage's threads run across the rows.
  int first_butterflies;

  KOKKOS_FORCEINLINE_FUNCTION int waiting() const { return count - at_once; }
};

template <class Real, class In, class Out>
struct MixedRadixKernel {
  /// On NVIDIA they have 128 or 255 registers each.
  static constexpr int threads = 256;
  static constexpr int resident_teams = sizeof(Real) == 4 ? 2 : 1;
  static constexpr bool short_of_registers = true;
  static constexpr bool takes_offered_scratch = true;

  static constexpr int columns_a_butterfly = std::is_same_v<In, Out> ? 1 : 2;

  /// Of a thread. This is within the stack that CUDA reserves for each anyway.
  static constexpr int max_waiting = 896 / sizeof(Complex<Real>);

  LoadStore<Real, In, Out> ends;
  MixedRadixStage stages[max_mixed_radix_stages];
  int stage_count;
  MixedRadixRows rows;
  PackedEntry const* entries;
  AlignedComplex<Real> const* twiddles;
  PrimeRoots<Real> prime;
  int width;  ///< The transforms of a team.
  int team_size;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Team const& team) const {
    PackedEntry const* listed = entries + team.rank();
    PackedEntry next = backend::load_read_only(listed);
    Group const group = ends.batch.group(team.index(), width);
    AlignedComplex<Real> waiting[max_waiting];
    EMMER_NO_UNROLL
    for (int s = 0, first_row = 0;;) {
      auto const rounds = rounds_of(s, group, listed, waiting);
      next = stages[s].form == prime_form ? run_sums(rounds, prime, team, next)
                                          : rounds.run(team, stages[s].form, next);
      listed += stages[s].rounds * team_size;
      if (++s < stage_count) continue;
      first_row += rows.at_once;
      if (first_row >= rows.count) break;
      begin_turn(team, first_row, waiting);
      s = 1;
    }
  }

 private:
  using Group = typename Batch<Real, In, Out>::Group;

  KOKKOS_FORCEINLINE_FUNCTION MixedRadixRounds<Real, In, Out> rounds_of(
      int s, Group const& group, PackedEntry const* listed, AlignedComplex<Real>* waiting) const {
    MixedRadixStage const& stage = stages[s];
    bool const reads = s == 0;
    Dimension const& along = ends.batch.along;
    ButterflyPositions<Real, In, Out> const positions{
        .data = reads ? const_cast<Real*>(ends.input(group, 0).data) : ends.output(group, 0).data,
        .scale = ends.batch.scale,
        .step = static_cast<int>(reads ? along.in_stride * reals_in<In>
                                       : along.out_stride * reals_in<Out>),
        .is_whole = ends.out.whole,
        .conjugates = ends.inverse,
        .gap = stage.memory_step};
    MixedRadixButterfly<Real, In, Out> const shared{.is_first = reads,
                                                    .is_last = s == stage_count - 1,
                                                    .has_twiddles = stage.has_twiddles,
                                                    .positions = positions,
                                                    .twiddles = twiddles,
                                                    .cell_step = stage.cell_step,
                                                    .kept_rows = rows.at_once,
                                                    .waiting_rows = rows.waiting(),
                                                    .waiting = waiting};
    Dimension const& across = ends.batch.across;
    return {
        shared,      reads ? across.in_stride * reals_in<In> : across.out_stride * reals_in<Out>,
        group.count, stage.rounds,
        listed,      team_size};
  }

  /// Moves the turn's rows into scratch, for each column that the thread began. The first loads are
  /// under way while the team finishes the turn before.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void begin_turn(Team const& team, int first_row,
                                              AlignedComplex<Real> const* waiting) const {
    constexpr int most = max_mixed_radix / 2 / columns_a_butterfly + 1;
    int const count = lesser(rows.count - first_row, rows.at_once);
    waiting += first_row - rows.at_once;
    EMMER_NO_UNROLL
    for (int round = 0; round < stages[0].rounds; ++round) {
      int const column = round * team_size + team.rank();
      RegisterMask const registers = column < rows.first_butterflies ? (1U << count) - 1 : 0;
      Complex<Real> held[columns_a_butterfly][most] = {};
      EMMER_UNROLL
      for (auto& side : held) {
        for_registers<most>(registers, [&](int r, bool used) {
          if (used) side[r] = {waiting[r].element[0], waiting[r].element[1]};
        });
        waiting += rows.waiting();
      }
      if (round == 0) team.barrier();
      if (columns_a_butterfly == 2 && column > 0)
        write_cells(team, {stages[0].memory_step - column, rows.pitch, registers},
                    held[columns_a_butterfly - 1]);
      write_cells(team, {column, rows.pitch, registers}, held[0]);
    }
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
