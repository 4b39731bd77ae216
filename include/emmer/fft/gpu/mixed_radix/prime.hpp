#pragma once

// The mixed-radix kernel's last stage, for a prime that has no butterfly: plain sums, which a few
// threads share. Outputs k and prime - k have the same sum with cosines, and opposite ones with
// sines.
//
// Inputs and outputs go in the order of a generator's powers, as in Rader's algorithm. Input a of
// output b then has the root of power a + b, so each input needs only one new root. With a root for
// each output, the L1 cache would set the pace.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <vector>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/backend/space.hpp"
#include "emmer/fft/gpu/mixed_radix/load_store.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// The largest whose powers fit in a byte.
inline constexpr int max_summed_prime = 251;

template <class Real>
struct PrimeSums {
  /// Of a thread's outputs. Each takes the registers of three elements.
  static constexpr int pairs = sizeof(Real) == 8 && backend::max_held_bytes < 512 ? 7 : 11;

  int prime;
  std::uint8_t const* powers;         ///< generator_powers(prime)
  AlignedComplex<Real> const* roots;  ///< The root of each of those.

  template <class Ends>
  KOKKOS_FORCEINLINE_FUNCTION void run(Complex<Real> const* cells, int first_pair,
                                       Ends const& load_store) const {
    Complex<Real> total = backend::load_as<AlignedComplex<Real>>(cells);
    Complex<Real> cosines[pairs];
    Complex<Real> sines[pairs] = {};
    Complex<Real> window[pairs];
    EMMER_UNROLL
    for (int i = 0; i < pairs; ++i) {
      cosines[i] = total;
      if (i > 0) window[i - 1] = load_entry(roots + first_pair + i - 1);
    }

    // Inputs are loaded a step before their use, and their places two.
    Inputs ahead = inputs(cells, 1);
    int place = backend::load_read_only(powers + 1);
    EMMER_NO_UNROLL
    for (int a = 0; a < prime / 2; a += pairs) {
      EMMER_UNROLL
      for (int shift = 0; shift < pairs; ++shift) {
        if (a + shift >= prime / 2) continue;
        Complex<Real> const sum = ahead.low + ahead.high;
        Complex<Real> const difference = ahead.low - ahead.high;
        ahead = inputs(cells, place);
        place = backend::load_read_only(powers + a + shift + 2);
        window[(shift + pairs - 1) % pairs] =
            load_entry(roots + (first_pair + a) + (shift + pairs - 1));
        total += sum;
        EMMER_UNROLL
        for (int i = 0; i < pairs; ++i) {
          cosines[i] += sum * window[(shift + i) % pairs].re;
          sines[i] += difference * window[(shift + i) % pairs].im;
        }
      }
    }

    if (first_pair == 0) load_store.write_point(0, prime, total);
    EMMER_UNROLL
    for (int i = 0; i < pairs; ++i) {
      int const k = backend::load_read_only(powers + first_pair + i);
      Complex<Real> const turned{-sines[i].im, sines[i].re};
      if (first_pair + i < prime / 2) {
        load_store.write_point(k, prime, cosines[i] + turned);
        load_store.write_point(prime - k, prime, cosines[i] - turned);
      }
    }
  }

 private:
  struct Inputs {
    Complex<Real> low;
    Complex<Real> high;
  };

  KOKKOS_FORCEINLINE_FUNCTION Inputs inputs(Complex<Real> const* cells, int n) const {
    return {backend::load_as<AlignedComplex<Real>>(cells + n),
            backend::load_as<AlignedComplex<Real>>(cells + (prime - n))};
  }
};

/// The powers of the least generator modulo the prime, and on for as far as a last thread reads.
inline std::vector<std::uint8_t> generator_powers(int prime) {
  std::vector<std::uint8_t> powers{1};
  for (int generator = 2; std::ssize(powers) < prime; ++generator) {
    powers.resize(1);
    do {
      powers.push_back(static_cast<std::uint8_t>(powers.back() * generator % prime));
    } while (powers.back() != 1);
  }
  for (int i = 1; i < PrimeSums<float>::pairs; ++i) powers.push_back(powers[i]);
  return powers;
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
