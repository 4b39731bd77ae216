#pragma once

// Transforms inside the user's own kernel, on a Kokkos team.

#include <Kokkos_Core.hpp>

#include "emmer/backend/intrinsics.hpp"
#include "emmer/backend/kokkos_quirks.hpp"
#include "emmer/backend/space.hpp"
#include "emmer/core/strided.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/fft/options.hpp"
#include "emmer/fft/team/passes.hpp"
#include "emmer/fft/team/roots.hpp"
#include "emmer/primitives/in_team.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

/// The arrays that a team's transform needs in scratch.
struct TeamRoom {
  static constexpr int gap_bits = 4;

  Index length;  ///< Of each array: the transform's own, or that of Bluestein's convolution.
  int arrays = 1;

  KOKKOS_FUNCTION explicit TeamRoom(Index transform_length) : length(transform_length) {
    Index rest = length;
    while (rest > 1 && team_radix(rest) > 0) rest /= team_radix(rest);
    if (rest <= 1) return;
    Index const least = 2 * length - 1;
    Index const eighth = (Index{1} << ceil_log2(least)) / 8;
    Index const eighths = ceil_div(least, eighth);
    length = eighth * (eighths == 7 ? 8 : eighths);
    arrays = 3;
  }

  KOKKOS_FUNCTION Index pitch() const { return length + (length >> gap_bits); }

  /// With one more element, for aligning them.
  KOKKOS_FUNCTION std::size_t bytes(std::size_t element_bytes) const {
    return static_cast<std::size_t>(arrays * pitch() + 1) * element_bytes;
  }
};

/// Any length as a convolution of length `padded`. Meanwhile `data` keeps the chirp.
template <int Lanes, class Member, class Stored, class Real>
KOKKOS_FUNCTION void team_bluestein(Member const& member, TeamLine<Stored> data, int length,
                                    TeamLine<Stored> const (&arrays)[3], int padded, bool inverse,
                                    Real scale) {
  TeamLine<Stored> const spare = arrays[0];
  TeamLine<Stored> const signal = arrays[1];
  TeamLine<Stored> const filter = arrays[2];
  ComputedRoots<Real> const roots(2 * length);
  for_each_in_team(member, padded, [&](int k) {
    if (k >= length) {
      signal[k] = {};
      if (k <= padded - length) filter[k] = {};
      return;
    }
    Complex<Real> chirp = roots(static_cast<Real>(Index{k} * k % (2 * length)));
    if (inverse) chirp = conjugate(chirp);
    signal[k] = {data[k] * chirp};
    filter[k] = filter[k == 0 ? 0 : padded - k] = {conjugate(chirp)};
    data[k] = {chirp};
  });
  run_team_passes<Lanes>(member, signal, spare, padded, false, Real{1});
  run_team_passes<Lanes>(member, filter, spare, padded, false, Real{1});
  for_each_in_team(member, padded, [&](int k) { signal[k] = {signal[k] * filter[k]}; });
  run_team_passes<Lanes>(member, signal, spare, padded, true, scale / static_cast<Real>(padded));
  for_each_in_team(member, length, [&](int k) { data[k] = {data[k] * signal[k]}; });
}

template <class Real>
KOKKOS_FUNCTION Real team_scale(Index length, Norm norm, bool inverse) {
  if (norm == Norm::ortho) return static_cast<Real>(Kokkos::sqrt(1 / static_cast<double>(length)));
  return norm == (inverse ? Norm::backward : Norm::forward) ? 1 / static_cast<Real>(length) : 1;
}

/// With one lane this is the GPU's form, which any team can run.
template <int Lanes, class Member, class Element>
KOKKOS_FUNCTION void transform_by_team(Member const& member, Strided<Element> elements,
                                       Index length, Norm norm, bool inverse) {
  using Real = RealOf<Element>;
  using Stored = StoredComplex<Real, alignof(Element)>;
  member.team_barrier();
  if (length < 2) return;

  TeamRoom const room(length);
  auto space = member.team_scratch(0);  // A copy, so that the room is free again afterwards.
  void* start = backend::try_scratch(space, room.bytes(sizeof(Stored)), 0);
  if (start == nullptr) start = backend::try_scratch(space, room.bytes(sizeof(Stored)), 1);
  if (start == nullptr) {
    backend::stop_kernel(
        "emmer::team::fft: neither level of team scratch has fft_scratch_size left");
  }
  auto const array = [&](int number) {
    return TeamLine<Stored>{aligned_for<Stored>(start) + number * room.pitch(), 1,
                            Lanes == 1 ? TeamRoom::gap_bits : TeamLine<Stored>::no_gaps};
  };

  TeamLine<Stored> const data{reinterpret_cast<Stored*>(elements.data), elements.stride};
  Real const scale = team_scale<Real>(length, norm, inverse);
  if (room.arrays == 1) {
    run_team_passes<Lanes>(member, data, array(0), static_cast<int>(length), inverse, scale);
  } else {
    TeamLine<Stored> const arrays[3] = {array(0), array(1), array(2)};
    team_bluestein<Lanes>(member, data, static_cast<int>(length), arrays,
                          static_cast<int>(room.length), inverse, scale);
  }
}

template <class Member, AnyView Data>
KOKKOS_FUNCTION void team_transform(Member const& member, Data const& data, Norm norm,
                                    bool inverse) {
  using Space = typename Member::execution_space;
  using Element = ElementOf<Data>;
  static_assert(
      rank_of<Data> == 1 && is_complex<Element> && FloatingScalar<Element> && is_writable<Data>,
      "emmer: team::fft takes a writable View of rank 1, of complex float or double.");
  static_assert(can_access<Space, Data>,
                "emmer: the data must be in memory that the execution space can reach.");
  if (repeats_an_element(data))
    backend::stop_kernel("emmer::team::fft: the data has a stride of 0, so its elements overlap");
  // More lanes than the first pass's radix would make the second pass scatter too.
  constexpr int lanes = backend::is_gpu<Space> ? 1 : lesser(simd::native_lanes<RealOf<Element>>, 8);
  transform_by_team<lanes>(member, strided(data), extent_of(data), norm, inverse);
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier
