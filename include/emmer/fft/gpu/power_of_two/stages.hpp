#pragma once

// Stockham's stages with everything known at compile time, for a length that is a power of two.
// Radix-8 stages run in registers, and a last stage of radix 2 or 4 takes what is left.

#include <Kokkos_Core.hpp>
#include <vector>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/backend/space.hpp"
#include "emmer/backend/team_launcher.hpp"
#include "emmer/core/complex.hpp"
#include "emmer/core/context.hpp"
#include "emmer/fft/gpu/place.hpp"
#include "emmer/fft/gpu/table.hpp"
#include "emmer/fft/math/butterfly.hpp"
#include "emmer/fft/math/roots.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// Twice as many doubles would not fit in scratch.
template <class Real>
inline constexpr int max_compiled_length =
    sizeof(Real) == 4 ? 8 * backend::max_heavy_threads : 4096;

/// A team transforms a group of neighbours. Before and after each stage, thread t of a transform
/// holds its elements t, t + spread, t + 2 spread, and so on.
template <class Real, int Length>
struct PowerOfTwoStages {
  static constexpr int element_bytes = sizeof(Complex<Real>);
  static constexpr int values = lesser(Length, 8);
  static constexpr int spread = Length / values;
  static constexpr int threads = greater(spread, 128);
  static constexpr int group_size = threads / spread;

  /// With so few threads a transform, one load of theirs would use under half of a 128-byte line.
  static constexpr bool is_narrow = spread * element_bytes < 64;

  /// As many threads as have registers enough not to spill: 40 each for float, else 64. But a few
  /// spills cost less than a lone team, which leaves memory idle while it computes.
  static constexpr int resident_teams =
      greater((sizeof(Real) == 4 && !is_narrow ? 1536 : 1024) / threads, 2);

  /// Where complex elements do not fit in scratch, real and imaginary parts go through in turn.
  static constexpr int cells = threads * (values + 1);
  static constexpr bool parts_in_turn = cells * element_bytes > backend::max_scratch_bytes;
  static constexpr int cell_bytes = parts_in_turn ? sizeof(Real) : element_bytes;
  static constexpr int scratch_bytes = spread > 1 || is_narrow ? cells* cell_bytes : 0;
  static constexpr int cells_a_bank_row = 128 / cell_bytes;

  using Values = Complex<Real>[values];
  using Cells = int[values];

  AlignedComplex<Real> const* twiddles;  ///< A PowerOfTwoTwiddles's, of this length or more.

  KOKKOS_FORCEINLINE_FUNCTION static Place held(int rank, int i) {
    return {rank / spread, rank % spread + i * spread};
  }

  KOKKOS_FORCEINLINE_FUNCTION static int cell(Place place) {
    return place.transform * Length + place.element;
  }

  /// The stages that turn transforms of length `Done` into the whole one.
  template <bool ScratchInUse, int Done = 1, class Team>
  KOKKOS_FORCEINLINE_FUNCTION void run(Team const& team, Values& x) const {
    constexpr int radix = lesser(Length / Done, 8);
    constexpr int butterflies = values / radix;
    EMMER_UNROLL
    for (int b = 0; b < butterflies; ++b) {
      Complex<Real> registers[radix];
      EMMER_UNROLL
      for (int r = 0; r < radix; ++r) registers[r] = x[b + r * butterflies];
      if constexpr (Done > 1) twiddle<Done * radix>(registers, held(team.rank(), b).element % Done);
      butterfly(registers);
      EMMER_UNROLL
      for (int r = 0; r < radix; ++r) x[b + r * butterflies] = registers[r];
    }
    if constexpr (Done * radix < Length) {
      reorder<ScratchInUse, Done>(team, x);
      run<true, Done * radix>(team, x);
    }
  }

  template <bool WithinWave, bool ScratchInUse, class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void exchange(Team const& team, Values& x,
                                                   Cells const& written, Cells const& read) {
    // Each exchange pads differently, so all waves must be done with the one before.
    if constexpr (ScratchInUse) team.barrier();
    if constexpr (parts_in_turn) {
      exchange_part<&Complex<Real>::re>(team, x, written, read);
      team.barrier();
      exchange_part<&Complex<Real>::im>(team, x, written, read);
    } else {
      auto* const scratch = team.template scratch<Complex<Real>>();
      EMMER_UNROLL
      for (int i = 0; i < values; ++i)
        backend::store_as<AlignedComplex<Real>>(scratch + written[i], x[i]);
      WithinWave ? team.wave_barrier() : team.barrier();
      EMMER_UNROLL
      for (int i = 0; i < values; ++i)
        x[i] = backend::load_as<AlignedComplex<Real>>(scratch + read[i]);
    }
  }

 private:
  /// Multiplies register r by exp(-2 pi i r k / Span). Only powers 1, 2 and 4 are loaded: the table
  /// competes with scratch for the L1 cache's bandwidth, while multiplications are idle.
  template <int Span, int Radix>
  KOKKOS_FORCEINLINE_FUNCTION void twiddle(Complex<Real> (&registers)[Radix], int k) const {
    Complex<Real> powers[Radix];
    EMMER_UNROLL
    for (int r = 1; r < Radix; ++r) {
      int const lowest_bit = r & -r;
      if (r == lowest_bit) {
        powers[r] = load_entry(twiddles + Span / r / 2 + k);
      } else {
        powers[r] = powers[r - lowest_bit] * powers[lowest_bit];
      }
      registers[r] = registers[r] * powers[r];
    }
  }

  /// Moves the results of a radix-8 stage to the threads that need them next.
  template <bool ScratchInUse, int Done, class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void reorder(Team const& team, Values& x) {
    // Threads write runs of `run` cells that lie 8 runs apart. A spare run after each `period`
    // cells spreads them over the banks, and leaves the reads, which are contiguous, unharmed.
    constexpr int run = Done;
    constexpr int padding = run < cells_a_bank_row ? run : 0;
    constexpr int period = greater(8 * run, lesser(cells_a_bank_row, spread));

    Place const own = held(team.rank(), 0);
    int const first_written =
        cell({own.transform, own.element / Done * Done * 8 + own.element % Done});
    Cells written;
    Cells read;
    EMMER_UNROLL
    for (int i = 0; i < values; ++i) {
      written[i] = first_written + first_written / period * padding + i * run;
      int const offset = cell({0, i * spread});
      read[i] = cell(own) + cell(own) / period * padding + offset + offset / period * padding;
    }
    exchange<(spread <= Team::wave_width), ScratchInUse>(team, x, written, read);
  }

  template <Real Complex<Real>::* Part, class Team>
  KOKKOS_FORCEINLINE_FUNCTION static void exchange_part(Team const& team, Values& x,
                                                        Cells const& written, Cells const& read) {
    auto* const scratch = team.template scratch<Real>();
    EMMER_UNROLL
    for (int i = 0; i < values; ++i) scratch[written[i]] = x[i].*Part;
    team.barrier();
    EMMER_UNROLL
    for (int i = 0; i < values; ++i) x[i].*Part = scratch[read[i]];
  }
};

/// Entry span / 2 + k is exp(-2 pi i k / span), for each power of two `span` up to the length.
template <class Real, class Space>
struct PowerOfTwoTwiddles : Table<Real, Space> {
  PowerOfTwoTwiddles(Index length, Context<Space>& context)
      : Table<Real, Space>(context.space(), entries(length)) {}

  static std::vector<Complex<Real>> entries(Index length) {
    if (length <= 8) return {};
    std::vector<Complex<Real>> entries(length / 2);
    auto const roots = roots_of_unity<Real>(length, length / 2);
    entries.insert(entries.end(), roots.begin(), roots.end());
    for (Index i = length / 2 - 1; i > 0; --i) entries[i] = entries[2 * i];
    return entries;
  }
};

/// The longest kernel's teams are too large for some cards.
template <class Real, class Space>
int longest_compiled(Space const& space) {
  constexpr int longest = max_compiled_length<Real>;
  return backend::can_launch<PowerOfTwoStages<Real, longest>>(space) ? longest : longest / 2;
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
