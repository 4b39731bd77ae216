#pragma once

// What a layout of the mixed-radix kernel costs: the microseconds that an H100 takes over 64 MiB of
// input, which it could copy in 50. Few waves are resident, so that is mostly the time of a team's
// rounds one after another, shared among the cells that a multiprocessor holds.

#include "emmer/fft/gpu/mixed_radix/layout.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// Fitted to the times of 35,000 layouts, which they give within about 7%.
struct MixedRadixWeights {
  double base;
  double real;
  double stage;
  double butterfly;    ///< Those of a whole wave, for each cell.
  double first_round;  ///< Which waits for memory.
  double point;
  double lone_team;   ///< Over the number of resident teams, which fill each other's waits.
  double launch;      ///< Over the bytes of a team.
  double lost_cache;  ///< Times the share of the L1 cache that scratch takes.
  double turn;
  double ragged_turns;  ///< Times the sectors that turns share, and how long they wait.
  double ragged_half;   ///< The same for a half spectrum's runs, which do not wait.
};

template <class Real>
inline constexpr MixedRadixWeights mixed_radix_weights =
    sizeof(Real) == 4
        ? MixedRadixWeights{17, 16.5, 3.8, 11.5, 23700, 2110, 14, 6300, 21, 28, 49, 13}
        : MixedRadixWeights{13, 10.7, 4.0, 7.1, 17200, 940, 16, 32500, 14.5, 11, 86, 15};

inline constexpr int multiprocessor_bytes = 228 * 1024;

template <class Kernel>
int resident_teams_of(MixedRadixLayout const& layout, int cell_bytes) {
  int const taken = layout.cells() * cell_bytes + 8 * layout.team_size + 1152;
  return clamped(multiprocessor_bytes / taken, 1,
                 Kernel::threads * Kernel::resident_teams / layout.team_size);
}

/// A large prime's butterfly is a plain sum, which grows with its square.
inline double weighed_points(int radix) {
  bool const is_large_prime = radix > 7 && radix % 2 != 0 && radix % 3 != 0 && radix % 5 != 0;
  return radix * (is_large_prime ? 1 + radix / 40.0 : 1);
}

/// For PrimeSums. Fitted to 7,000 complex layouts, which they give within about 10%.
struct PrimeWeights {
  double step;        ///< Of a round, for two inputs.
  double wave_step;   ///< The same for a whole wave, for each cell.
  double short_runs;  ///< Over the neighbours that are written together.
};

template <class Real>
inline constexpr PrimeWeights prime_weights =
    sizeof(Real) == 4 ? PrimeWeights{1790, 15.7, 70} : PrimeWeights{2070, 11.2, 0};

/// Of a stage in one turn, for all of a team's cells.
template <class Real>
double stage_cost(MixedRadixLayout const& layout, int s, int teams) {
  constexpr MixedRadixWeights weight = mixed_radix_weights<Real>;
  MixedRadixDigit const& digit = layout.digits[s];
  auto const lanes = static_cast<double>(round_up(layout.butterflies(s), 32));
  double const rounds = 1.0 * layout.rounds(s) / teams;
  if (digit.form != prime_form)
    return weight.butterfly * lanes + weight.point * rounds * weighed_points(digit.radix);
  int const steps = digit.radix / 2;
  return weight.butterfly * lanes +
         steps * (prime_weights<Real>.step * rounds + prime_weights<Real>.wave_step * lanes);
}

template <class Real>
double cost_of(MixedRadixLayout const& layout, int teams) {
  constexpr MixedRadixWeights weight = mixed_radix_weights<Real>;
  constexpr int cell_bytes = sizeof(Complex<Real>);
  constexpr int sector_bytes = 32;
  bool const is_real = layout.kind != TransformKind::complex;
  int const first_radix = layout.digits[0].radix;
  double const cells = layout.width * layout.columns * first_radix / (is_real ? 2.0 : 1.0);

  double cost = weight.base + (is_real ? weight.real : 0) + weight.turn * (layout.turns() - 1) +
                weight.lone_team / teams + weight.launch / (cells * cell_bytes) +
                weight.first_round * layout.rounds(0) / (teams * cells);
  for (int s = 0; s < layout.stage_count; ++s)
    cost +=
        weight.stage + (s == 0 ? 1 : layout.turns()) * stage_cost<Real>(layout, s, teams) / cells;
  if (layout.prime() != 0)
    cost += prime_weights<Real>.short_runs / layout.digits[layout.stage_count - 1].output_step;

  double const scratch_share = 1.0 * teams * layout.cells() * cell_bytes / multiprocessor_bytes;
  int const run_bytes = layout.rows.at_once * cell_bytes;
  double const shared_sectors = 1.0 * sector_bytes / run_bytes;
  if (layout.turns() > 1 &&
      (run_bytes % sector_bytes != 0 || first_radix * cell_bytes % sector_bytes != 0))
    cost += weight.ragged_turns * shared_sectors * scratch_share * layout.rows.count /
            layout.rows.at_once;
  if (layout.kind == TransformKind::real) cost += weight.ragged_half * shared_sectors;
  return cost + weight.lost_cache * scratch_share;
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
