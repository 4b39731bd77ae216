#pragma once

// Stockham's stages with everything known at compile time, for a length that is a power of two.
// Radix-8 stages run in registers, and a last stage of radix 2 or 4 takes what is left.

#include <Kokkos_Core.hpp>
#include <bit>
#include <vector>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/backend/space.hpp"
#include "emmer/backend/team_launcher.hpp"
#include "emmer/core/complex.hpp"
#include "emmer/core/context.hpp"
#include "emmer/fft/gpu/place.hpp"
#include "emmer/fft/math/butterfly.hpp"
#include "emmer/fft/math/roots.hpp"
#include "emmer/fft/table.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// Twice as many would not fit in scratch.
inline constexpr int max_compiled_doubles = backend::max_tile_bytes / sizeof(double);

template <class Real>
inline constexpr int max_compiled_length =
    sizeof(Real) == 4 ? 8 * backend::max_heavy_threads : max_compiled_doubles;

/// The transforms of a team. Where they are interleaved, it takes as many as fill a 128-byte line
/// of memory, if scratch allows.
template <class Real>
constexpr int power_of_two_width(int length, bool across) {
  constexpr int element_bytes = sizeof(Complex<Real>);
  constexpr auto fitting_threads =
      static_cast<int>(std::bit_floor(backend::max_scratch_bytes / (9U * element_bytes)));
  int const spread = greater(length / 8, 1);
  int const least = greater(128 / spread, 1);
  return across ? greater(least, lesser(128 / element_bytes, fitting_threads / spread)) : least;
}

/// The neighbouring bytes that a team reads from interleaved transforms.
template <class Real>
constexpr int interleaved_run(int length) {
  return power_of_two_width<Real>(length, true) * int{sizeof(Complex<Real>)};
}

/// Two sectors. With one, the Stockham kernel is as quick.
inline constexpr int least_interleaved_run = 64;

/// A team transforms a group of neighbours. Before and after each stage, thread t of a transform
/// holds its elements t, t + spread, t + 2 spread, and so on.
template <class Real, int Length>
struct PowerOfTwoStages {
  static constexpr int element_bytes = sizeof(Complex<Real>);
  static constexpr int values = lesser(Length, 8);
  static constexpr int spread = Length / values;
  static constexpr bool interleaves = interleaved_run<Real>(Length) >= least_interleaved_run;
  static constexpr int threads = spread * power_of_two_width<Real>(Length, interleaves);

  /// With so few threads a transform, one load of theirs would use under half of a 128-byte line.
  static constexpr bool is_narrow = spread * element_bytes < 64;

  /// As many threads as have registers enough not to spill: 40 each for float, else 64. But a few
  /// spills cost less than a lone team, which leaves memory idle while it computes.
  static constexpr int resident_teams =
      greater((sizeof(Real) == 4 && !is_narrow ? 1536 : 1024) / threads, 2);

  /// Where complex elements do not fit in scratch, real and imaginary parts go through in turn.
  static constexpr bool parts_in_turn =
      threads * (values + 1) * element_bytes > backend::max_scratch_bytes;
  static constexpr int cell_bytes = parts_in_turn ? sizeof(Real) : element_bytes;
  static constexpr int cells_a_bank_row = 128 / cell_bytes;

  using Values = Complex<Real>[values];
  using Cells = int[values];

  AlignedComplex<Real> const* twiddles;  ///< A PowerOfTwoTwiddles's, of this length or more.
  int width;
  /// The logarithm of the width if neighbouring threads take neighbouring transforms, and else 0.
  int across_bits;
  int skew;  ///< The spare cells after each transform, which then spread those threads over the
             ///< banks.

  static PowerOfTwoStages of(AlignedComplex<Real> const* twiddles, bool is_interleaved) {
    int const width = power_of_two_width<Real>(Length, is_interleaved && interleaves);
    if (!is_interleaved || !interleaves) return {twiddles, width, 0, 0};
    return {twiddles, width, ceil_log2(width), greater(cells_a_bank_row / width, 1)};
  }

  int team_size() const { return width * spread; }
  int scratch_bytes() const { return (team_size() * (values + 1) + width * skew) * cell_bytes; }

  /// The width, as a constant where it is one.
  KOKKOS_FORCEINLINE_FUNCTION int group_size() const {
    return interleaves ? width : threads / spread;
  }
  KOKKOS_FORCEINLINE_FUNCTION bool is_across() const { return interleaves && across_bits != 0; }

  /// Of a thread's first register.
  KOKKOS_FORCEINLINE_FUNCTION Place place_of(int rank) const {
    // Masks, unlike remainders, tell the compiler that neither is negative.
    if (is_across())
      return {rank & (width - 1) & (threads - 1), rank >> across_bits & (spread - 1)};
    return {rank / spread, rank % spread};
  }

  KOKKOS_FORCEINLINE_FUNCTION static int cell(Place place) {
    return place.transform * Length + place.element;
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void wait_for_transform(Team const& team) const {
    spread <= Team::wave_width && !is_across() ? team.wave_barrier() : team.barrier();
  }

  /// The stages that turn transforms of length `Done` into the whole one.
  template <bool ScratchInUse, int Done = 1, class Team>
  KOKKOS_FORCEINLINE_FUNCTION void run(Team const& team, Place own, Values& x) const {
    constexpr int radix = lesser(Length / Done, 8);
    constexpr int butterflies = values / radix;
    EMMER_UNROLL
    for (int b = 0; b < butterflies; ++b) {
      Complex<Real> registers[radix];
      EMMER_UNROLL
      for (int r = 0; r < radix; ++r) registers[r] = x[b + r * butterflies];
      if constexpr (Done > 1) twiddle<Done * radix>(registers, (own.element + b * spread) % Done);
      butterfly(registers);
      EMMER_UNROLL
      for (int r = 0; r < radix; ++r) x[b + r * butterflies] = registers[r];
    }
    if constexpr (Done * radix < Length) {
      reorder<ScratchInUse, Done>(team, own, x);
      run<true, Done * radix>(team, own, x);
    }
  }

  template <bool WithinTransform, bool ScratchInUse, class Team>
  KOKKOS_FORCEINLINE_FUNCTION void exchange(Team const& team, Values& x, Cells const& written,
                                            Cells const& read) const {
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
      WithinTransform ? wait_for_transform(team) : team.barrier();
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
  KOKKOS_FORCEINLINE_FUNCTION void reorder(Team const& team, Place own, Values& x) const {
    // Threads write runs of `run` cells that lie 8 runs apart. A spare run after each `period`
    // cells spreads them over the banks, and leaves the reads, which are contiguous, unharmed.
    constexpr int run = Done;
    constexpr int padding = run < cells_a_bank_row ? run : 0;
    constexpr int period = greater(8 * run, lesser(cells_a_bank_row, spread));

    int const skipped = interleaves ? own.transform * skew : 0;
    int const first_written =
        cell({own.transform, own.element / Done * Done * 8 + own.element % Done});
    Cells written;
    Cells read;
    EMMER_UNROLL
    for (int i = 0; i < values; ++i) {
      written[i] = skipped + first_written + first_written / period * padding + i * run;
      int const offset = cell({0, i * spread});
      read[i] =
          skipped + cell(own) + cell(own) / period * padding + offset + offset / period * padding;
    }
    exchange<true, ScratchInUse>(team, x, written, read);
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
