#pragma once

// The cost of a layout of the mixed-radix kernel is a weighted sum of terms.

#include <numeric>

#include "emmer/fft/gpu/cost_table.hpp"
#include "emmer/fft/gpu/mixed_radix/layout.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

template <class Kernel>
int resident_teams_of(MixedRadixLayout const& layout, int cell_bytes, CostTable const& table) {
  int const taken = layout.cells() * cell_bytes + 8 * layout.team_size + 1152;
  return clamped(table.multiprocessor_bytes / taken, 1,
                 Kernel::threads * Kernel::resident_teams / layout.team_size);
}

/// A large prime's butterfly is a plain sum, which grows with its square.
inline double weighed_points(int radix) {
  bool const is_large_prime = radix > 7 && radix % 2 != 0 && radix % 3 != 0 && radix % 5 != 0;
  return radix * (is_large_prime ? 1 + radix / 40.0 : 1);
}

/// With so many `teams` on each multiprocessor.
inline Terms terms_of(MixedRadixLayout const& layout, int cell_bytes, int teams,
                      CostTable const& table) {
  constexpr int sector_bytes = 32;
  bool const is_real = layout.kind != TransformKind::complex;
  int const first_radix = layout.digits[0].radix;
  double const cells = layout.width * layout.columns * first_radix / (is_real ? 2.0 : 1.0);
  Terms terms{};
  auto const add = [&](Term term, double value) { terms[static_cast<int>(term)] += value; };

  add(Term::base, 1);
  add(Term::real, is_real ? 1 : 0);
  add(Term::turn, layout.turns() - 1);
  add(Term::lone_team, 1.0 / teams);
  add(Term::launch, 1 / (cells * cell_bytes));
  add(Term::first_round, layout.rounds(0) / (teams * cells));
  for (int s = 0; s < layout.stage_count; ++s) {
    MixedRadixDigit const& digit = layout.digits[s];
    double const share = (s == 0 ? 1 : layout.turns()) / cells;
    double const lanes = share * static_cast<double>(round_up(layout.butterflies(s), 32));
    double const rounds = share * layout.rounds(s) / teams;
    add(Term::stage, 1);
    add(Term::butterfly, lanes);
    if (digit.form == prime_form) {
      int const steps = digit.radix / 2;
      add(Term::prime_step, steps * rounds);
      add(Term::prime_wave_step, steps * lanes);
      if (!layout.across) add(Term::prime_short_runs, 1.0 / digit.output_step);
    } else {
      add(Term::point, rounds * weighed_points(digit.radix));
    }
  }

  double const scratch_share =
      1.0 * teams * layout.cells() * cell_bytes / table.multiprocessor_bytes;
  int const run_bytes = layout.rows.at_once * cell_bytes;
  double const shared_sectors = 1.0 * sector_bytes / run_bytes;
  add(Term::lost_cache, scratch_share);
  if (layout.turns() > 1 &&
      (run_bytes % sector_bytes != 0 || first_radix * cell_bytes % sector_bytes != 0))
    add(Term::ragged_turns,
        shared_sectors * scratch_share * layout.rows.count / layout.rows.at_once);
  if (layout.kind == TransformKind::real && !layout.across) add(Term::ragged_half, shared_sectors);
  return terms;
}

template <class Real>
double cost_of(Terms const& terms, CostTable const& table) {
  Terms const& weights = sizeof(Real) == 4 ? table.float_weights : table.double_weights;
  return std::inner_product(terms.begin(), terms.end(), weights.begin(), 0.0);
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
