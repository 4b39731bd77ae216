#pragma once

// What the FFT's kernels cost on a device: microseconds over 64 MiB of input, which an H100 could
// copy in 50. Only their ratios matter. docs/contributing.md says how to fit another device's.

#include <array>
#include <cstdint>

#include "emmer/backend/instruction_set.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// The terms of the mixed-radix kernel's cost. Few waves are resident, so that is mostly the time
/// of a team's rounds one after another, shared among the cells that a multiprocessor holds.
enum class Term : std::uint8_t {
  base,
  real,
  stage,
  butterfly,    ///< Those of a whole wave, for each cell.
  first_round,  ///< Which waits for memory.
  point,        ///< Of a butterfly, in each round.
  lone_team,    ///< Over the number of resident teams, which fill each other's waits.
  launch,       ///< Over the bytes of a team.
  lost_cache,   ///< The share of the L1 cache that scratch takes.
  turn,
  ragged_turns,      ///< The sectors that turns share, and how long they wait.
  ragged_half,       ///< The same for a half spectrum's runs, which do not wait.
  prime_step,        ///< Of a round of PrimeSums, for two inputs.
  prime_wave_step,   ///< The same for a whole wave, for each cell.
  prime_short_runs,  ///< Over the neighbours that are written together.
};

inline constexpr int term_count = static_cast<int>(Term::prime_short_runs) + 1;

/// A number for each Term.
using Terms = std::array<double, term_count>;

struct StockhamRates {
  double base;
  double instruction;  ///< For each unit of Radices::cost.
  double instruction_with_prime;
  double lone_team;     ///< Where a team has its multiprocessor to itself.
  double of_doubles;    ///< A factor on those, but for a prime stage.
  double aligned_pass;  ///< One of several, whose rows may be whole lines.
  double ragged_pass;
  // Factors on the cost of the complex transform inside a real one.
  double odd_real;
  double real;
  double inverse_real;
};

/// By how its convolution runs.
struct BluesteinRates {
  double one_pass;  ///< With several teams resident, just below a power of two.
  double one_pass_at_most;
  double lone_team;
  double three_passes;
  double five_passes;
};

struct CostTable {
  int multiprocessor_bytes;
  Terms float_weights;
  Terms double_weights;
  StockhamRates stockham;
  BluesteinRates bluestein;
  double two_passes;  ///< Of any kernel, which a grid's single one must beat.
};

/// benchmarks/fit_costs.py fits such weights. The rest is read off the rows of bench_fft_kernels.
inline constexpr CostTable h100_costs{
    .multiprocessor_bytes = 228 * 1024,
    .float_weights = {17, 16.5, 3.8, 11.5, 23700, 2110, 14, 6300, 21, 28, 49, 13, 1790, 15.7, 70},
    .double_weights = {13, 10.7, 4, 7.1, 17200, 940, 16, 32500, 14.5, 11, 86, 15, 2070, 11.2, 0},
    .stockham = {.base = 15,
                 .instruction = 0.35,
                 .instruction_with_prime = 0.42,
                 .lone_team = 37,
                 .of_doubles = 0.86,
                 .aligned_pass = 57,
                 .ragged_pass = 68,
                 .odd_real = 1.8,
                 .real = 1.28,
                 .inverse_real = 1.47},
    .bluestein = {.one_pass = 124,
                  .one_pass_at_most = 160,
                  .lone_team = 250,
                  .three_passes = 320,
                  .five_passes = 550},
    .two_passes = 100};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
