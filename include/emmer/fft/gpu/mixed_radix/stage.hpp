#pragma once

// One stage of the mixed-radix kernel, for one thread: a compiled form for each radix. A table
// lists the stage's butterflies, one a thread in each *round*.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/backend/space.hpp"
#include "emmer/fft/gpu/mixed_radix/butterfly.hpp"
#include "emmer/fft/gpu/prime_sums.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

inline constexpr int mixed_radices[] = {2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13,
                                        14, 15, 16, 17, 19, 20, 23, 25, 27, 29, 31};

template <class Real>
inline constexpr int mixed_radix_forms = static_cast<int>(
    std::ranges::upper_bound(mixed_radices, backend::max_held_bytes / int{sizeof(Complex<Real>)}) -
    mixed_radices);

/// Device code may read such an array only through a constant.
template <int Form>
inline constexpr int radix_of_form = mixed_radices[Form];

/// Of a thread's outputs in a stage of PrimeSums.
template <class Real>
inline constexpr int mixed_radix_prime_pairs =
    sizeof(Real) == 8 && backend::max_held_bytes < 512 ? 7 : max_summed_pairs;

/// The form of a stage of PrimeSums.
inline constexpr int prime_form = std::size(mixed_radices);

struct MixedRadixStage {
  int form;  ///< Its place in mixed_radices, or prime_form.
  int rounds;
  int cell_step;
  int memory_step;  ///< Between the registers of the first or the last stage.
  bool has_twiddles;
};

struct alignas(8) ButterflyEntry {
  static constexpr std::uint8_t idle = 255;

  std::uint16_t cell = 0;  ///< Of the first register, as is the position.
  std::int16_t position = 0;
  std::uint16_t twiddle = 0;  ///< For PrimeSums, the first pair.
  std::uint8_t transform = idle;
  bool is_lone_row = false;
};

/// An entry as it is loaded, a round ahead of its use.
using PackedEntry = backend::Pack<std::uint32_t, 2>;

/// With the forms inline, nvcc would find the kernel too large to inline itself, and would copy its
/// arguments to the stack. It passes these in registers.
template <int Radix, class Rounds, class Team>
EMMER_ONE_COPY KOKKOS_FUNCTION PackedEntry run_radix(Rounds rounds, Team team, PackedEntry next) {
  return rounds.run_rounds(team, next, [](auto const& own, auto* cell, int /*twiddle*/) {
    own.template run<Radix>(cell);
  });
}

template <class Rounds, class Real, class Team>
EMMER_ONE_COPY KOKKOS_FUNCTION PackedEntry run_sums(Rounds rounds, PrimeRoots<Real> roots,
                                                    Team team, PackedEntry next) {
  return rounds.run_rounds(team, next, [&](auto const& own, Complex<Real>* cell, int first_pair) {
    PrimeSums<Real, mixed_radix_prime_pairs<Real>> sums(roots, first_pair);
    sums.add_up(cell, 1);
    sums.for_outputs(
        [&](int k, Complex<Real> output) { own.positions.write_point(k, roots.prime, output); });
  });
}

/// It must not grow past 128 bytes, or nvcc passes it through memory.
template <class Real, class In, class Out>
struct MixedRadixRounds {
  MixedRadixButterfly<Real, In, Out> shared;  ///< As if at the start of the team's first transform.
  Index line_distance;                        ///< In reals.
  int transforms;
  int rounds;
  PackedEntry const* entries;
  int team_size;

  /// Takes the first round's entry, and returns the one that follows the last's. It bisects, since
  /// nvcc would test a list of cases one by one.
  template <int Least = 0, int Most = mixed_radix_forms<Real> - 1, class Team>
  KOKKOS_FORCEINLINE_FUNCTION PackedEntry run(Team const& team, int form, PackedEntry next) const {
    static_assert(sizeof(MixedRadixRounds) <= 128);
    constexpr int middle = (Least + Most) / 2;
    if constexpr (Least == Most) {
      return run_radix<radix_of_form<Least>>(*this, team, next);
    } else if (form <= middle) {
      return run<Least, middle>(team, form, next);
    } else {
      return run<middle + 1, Most>(team, form, next);
    }
  }

  template <class Team, class Work>
  KOKKOS_FORCEINLINE_FUNCTION PackedEntry run_rounds(Team const& team, PackedEntry next,
                                                     Work const& work) const {
    if (!shared.is_first) team.barrier();
    int round = 0;
    EMMER_NO_UNROLL
    do {
      auto const entry = backend::bit_cast<ButterflyEntry>(next);
      // Unpacked later, the entry would keep its registers, and moving the next there would wait.
      MixedRadixButterfly<Real, In, Out> own = shared;
      own.positions.position = backend::opaque<int>(entry.position);
      own.positions.is_lone_row = own.is_real && backend::opaque<int>(entry.is_lone_row) != 0;
      auto const twiddle = backend::opaque<unsigned>(entry.twiddle);
      own.twiddles += twiddle;
      own.round = round;
      int const cell = backend::opaque<int>(entry.cell);
      int const transform = backend::opaque<int>(entry.transform);
      next = backend::load_read_only(entries + static_cast<unsigned>((round + 1) * team_size));
      if (transform >= transforms) continue;
      own.positions.data += transform * line_distance;
      work(own, team.template scratch<Complex<Real>>() + cell, static_cast<int>(twiddle));
    } while (++round < rounds);
    return next;
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
