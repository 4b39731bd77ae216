#pragma once

// Stockham's passes on a Kokkos team. A task is one butterfly on a GPU, and a vector of
// neighbouring ones on a CPU.

#include <Kokkos_Core.hpp>
#include <cstddef>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/backend/simd/vector.hpp"
#include "emmer/core/complex.hpp"
#include "emmer/fft/math/butterfly.hpp"
#include "emmer/fft/team/roots.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

/// A complex number with the alignment of the user's type, which may let a GPU load it whole.
template <class Real, std::size_t Alignment>
struct alignas(Alignment) StoredComplex : Complex<Real> {};

/// The user's data, or an array in scratch.
template <class Stored>
struct TeamLine {
  static constexpr int no_gaps = 31;

  Stored* data;
  Index stride = 1;
  int gap_bits = no_gaps;  ///< A spare element follows each 2^gap_bits, against bank conflicts.

  KOKKOS_FORCEINLINE_FUNCTION Stored& operator[](int i) const {
    return data[i * stride + (i >> gap_bits)];
  }
};

/// Joins transforms of length `span` into ones of `span` times the radix.
template <class Stored>
struct TeamPass {
  TeamLine<Stored> from;
  TeamLine<Stored> to;
  int butterflies;
  int span;
  bool inverse;
  decltype(Stored::re) scale;

  /// An inverse butterfly is the forward one with its outputs in the opposite order.
  KOKKOS_FORCEINLINE_FUNCTION int output_of(int r, int radix) const {
    return inverse && r > 0 ? radix - r : r;
  }
};

/// `phase` is the butterfly's place in its span. Twiddles but 1, 2, 4 and 8 are products of those.
template <class T, int Radix, class Stored, class Real>
KOKKOS_FORCEINLINE_FUNCTION void twiddle_and_join(TeamPass<Stored> const& pass,
                                                  ComputedRoots<Real> const& roots, T const& phase,
                                                  Complex<T> (&x)[Radix]) {
  // In the largest butterflies, the branch would cost a GPU many registers.
  if (Radix > 8 || pass.span > 1) {
    Complex<T> twiddles[Radix] = {};
    EMMER_UNROLL
    for (int r = 1; r < Radix; ++r) {
      int const lowest_bit = r & -r;
      if (r == lowest_bit) {
        twiddles[r] = roots(phase * static_cast<Real>(r));
        if (pass.inverse) twiddles[r].im = -twiddles[r].im;
      } else {
        twiddles[r] = twiddles[r - lowest_bit] * twiddles[lowest_bit];
      }
      x[r] = x[r] * twiddles[r];
    }
  }
  butterfly(x);
  if (pass.scale != 1) {
    EMMER_UNROLL
    for (int r = 0; r < Radix; ++r) x[r] = x[r] * pass.scale;
  }
}

template <int Radix, class Stored, class Real>
KOKKOS_FORCEINLINE_FUNCTION void run_butterfly(TeamPass<Stored> pass,
                                               ComputedRoots<Real> const& roots, int number) {
  // A GPU's compiler would otherwise keep each element's offset in a register, from task to task.
  pass.butterflies = backend::opaque(pass.butterflies);
  pass.span = backend::opaque(pass.span);
  int const phase = number % pass.span;
  Complex<Real> x[Radix];
  EMMER_UNROLL
  for (int r = 0; r < Radix; ++r) {
    Stored const element = pass.from[number + r * pass.butterflies];
    x[r] = element;
  }
  twiddle_and_join(pass, roots, static_cast<Real>(phase), x);
  int const first = (number - phase) * Radix + phase;
  EMMER_UNROLL
  for (int r = 0; r < Radix; ++r) pass.to[first + pass.output_of(r, Radix) * pass.span] = {x[r]};
}

template <int First>
struct EverySecondLane {
  KOKKOS_FUNCTION static constexpr int source(int lane) { return First + 2 * lane; }
};

template <int First, int Lanes>
struct AlternateLanes {
  KOKKOS_FUNCTION static constexpr int source(int lane) {
    return First + lane / 2 + lane % 2 * Lanes;
  }
};

/// Lane i is (first + i) % span.
template <class V>
KOKKOS_FORCEINLINE_FUNCTION V phases_from(int first, int span) {
  using Real = simd::LaneOf<V>;
  V phases{};
  if (span == 1) return phases;
  EMMER_UNROLL
  for (int lane = 0; lane < simd::lanes_of<V>; ++lane) phases[lane] = static_cast<Real>(lane);
  phases += static_cast<Real>(first);
  auto const whole = static_cast<Real>(span);
  for (int end = span; end < first + simd::lanes_of<V>; end += span)
    phases = phases >= whole ? phases - whole : phases;
  return phases;
}

/// The butterflies from `number` on, one in each lane. Elements that are not side by side in memory
/// go through `staging`.
template <int Radix, int Lanes, class Stored, class Real>
KOKKOS_FORCEINLINE_FUNCTION void run_butterflies(TeamPass<Stored> const& pass,
                                                 ComputedRoots<Real> const& roots, int number) {
  using V = simd::Vector<Real, Lanes>;
  int const count = lesser(pass.butterflies - number, Lanes);
  Stored staging[Radix][Lanes];

  bool const gathers = count < Lanes || pass.from.stride != 1;
  for (int lane = 0; gathers && lane < Lanes; ++lane) {
    for (int r = 0; r < Radix; ++r)
      staging[r][lane] = pass.from[number + lesser(lane, count - 1) + r * pass.butterflies];
  }
  Complex<V> x[Radix];
  EMMER_UNROLL
  for (int r = 0; r < Radix; ++r) {
    Stored const* const in = gathers ? staging[r] : pass.from.data + number + r * pass.butterflies;
    V const low = simd::load<V>(in);
    V const high = simd::load<V>(in + Lanes / 2);
    x[r] = {simd::shuffle<EverySecondLane<0>>(low, high),
            simd::shuffle<EverySecondLane<1>>(low, high)};
  }

  int phase = number % pass.span;
  twiddle_and_join(pass, roots, phases_from<V>(phase, pass.span), x);

  int first = (number - phase) * Radix;
  bool const scatters = phase + Lanes > pass.span || pass.to.stride != 1;
  EMMER_UNROLL
  for (int r = 0; r < Radix; ++r) {
    int const output = pass.output_of(r, Radix);
    Stored* const out =
        scatters ? staging[output] : pass.to.data + first + phase + output * pass.span;
    simd::store(out, simd::shuffle<AlternateLanes<0, Lanes>>(x[r].re, x[r].im));
    simd::store(out + Lanes / 2, simd::shuffle<AlternateLanes<Lanes / 2, Lanes>>(x[r].re, x[r].im));
  }
  for (int lane = 0; scatters && lane < count; ++lane) {
    Stored* const out = &pass.to[first + phase];
    EMMER_UNROLL
    for (int r = 0; r < Radix; ++r) out[r * pass.span * pass.to.stride] = staging[r][lane];
    if (++phase == pass.span) {
      phase = 0;
      first += pass.span * Radix;
    }
  }
}

template <int Radix, int Lanes, class Member, class Stored>
KOKKOS_FUNCTION void run_team_pass(Member const& member, TeamPass<Stored> const pass) {
  ComputedRoots<decltype(Stored::re)> const roots(pass.span * Radix);
  Kokkos::parallel_for(Kokkos::TeamVectorRange(member, (pass.butterflies + Lanes - 1) / Lanes),
                       [&](int task) {
                         if constexpr (Lanes == 1) {
                           run_butterfly<Radix>(pass, roots, task);
                         } else {
                           run_butterflies<Radix, Lanes>(pass, roots, task * Lanes);
                         }
                       });
  member.team_barrier();
}

/// The radix of the next pass, or 0 if there is none for `length`. Powers of two come first, since
/// they make spans of whole vectors.
KOKKOS_INLINE_FUNCTION int team_radix(Index length) {
  if (length % 8 == 0) return 8;
  if (length % 4 == 0) return 4;
  if (length % 2 == 0) return 2;
  if (length % 13 == 0) return 13;
  if (length % 11 == 0) return 11;
  if (length % 7 == 0) return 7;
  if (length % 5 == 0) return 5;
  return length % 3 == 0 ? 3 : 0;
}

/// The passes go back and forth between `data` and `spare`. The last can work in place, so it
/// always ends in `data`. Not inlined, so that a kernel has one copy however many transforms it
/// makes.
template <int Lanes, class Member, class Stored, class Real>
EMMER_ONE_COPY KOKKOS_FUNCTION void run_team_passes(Member const& member, TeamLine<Stored> data,
                                                    TeamLine<Stored> spare, int length,
                                                    bool inverse, Real scale) {
  TeamLine<Stored> from = data;
  for (int span = 1, rest = length; rest > 1;) {
    int const radix = team_radix(rest);
    rest /= radix;
    TeamLine<Stored> const to = rest == 1 || from.data != data.data ? data : spare;
    TeamPass<Stored> const pass{from, to, rest * span, span, inverse, rest == 1 ? scale : 1};
    if (radix == 13) run_team_pass<13, Lanes>(member, pass);
    if (radix == 11) run_team_pass<11, Lanes>(member, pass);
    if (radix == 8) run_team_pass<8, Lanes>(member, pass);
    if (radix == 7) run_team_pass<7, Lanes>(member, pass);
    if (radix == 5) run_team_pass<5, Lanes>(member, pass);
    if (radix == 4) run_team_pass<4, Lanes>(member, pass);
    if (radix == 3) run_team_pass<3, Lanes>(member, pass);
    if (radix == 2) run_team_pass<2, Lanes>(member, pass);
    from = to;
    span *= radix;
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier
