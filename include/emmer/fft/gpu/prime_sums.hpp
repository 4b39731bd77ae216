#pragma once

// The DFT of a prime length that has no butterfly, as plain sums which a few threads share. For a
// middling prime that is quicker and more accurate than Bluestein's two transforms of twice the
// length. Outputs k and prime - k have the same sum with cosines, and opposite ones with sines.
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
#include "emmer/core/context.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/fft/math/roots.hpp"
#include "emmer/fft/table.hpp"
#include "emmer/fft/table_cache.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// The largest whose powers fit in a byte.
inline constexpr int max_summed_prime = 251;
inline constexpr int max_summed_pairs = 11;

template <class Real>
struct PrimeRoots {
  int prime = 0;
  std::uint8_t const* powers = nullptr;         ///< Of a generator, modulo the prime.
  AlignedComplex<Real> const* roots = nullptr;  ///< The root of each of those.
};

/// One thread's part of a DFT: so many pairs of outputs, from `first_pair` on. Each pair takes the
/// registers of three elements.
template <class Real, int Pairs>
class PrimeSums {
  static_assert(Pairs <= max_summed_pairs);

 public:
  KOKKOS_FORCEINLINE_FUNCTION PrimeSums(PrimeRoots<Real> const& table, int first_pair)
      : table_(table), first_pair_(first_pair) {}

  /// The inputs lie in scratch, `pitch` cells apart.
  KOKKOS_FORCEINLINE_FUNCTION void add_up(Complex<Real> const* cells, int pitch) {
    auto const input = [&](int n) {
      return backend::load_as<AlignedComplex<Real>>(cells + n * pitch);
    };
    int const prime = table_.prime;
    Complex<Real> window[Pairs];
    total_ = input(0);
    EMMER_UNROLL
    for (int i = 0; i < Pairs; ++i) {
      cosines_[i] = total_;
      if (i > 0) window[i - 1] = load_entry(table_.roots + first_pair_ + i - 1);
    }

    // Inputs are loaded a step before their use, and their places two.
    Complex<Real> low = input(1);
    Complex<Real> high = input(prime - 1);
    int place = backend::load_read_only(table_.powers + 1);
    EMMER_NO_UNROLL
    for (int a = 0; a < prime / 2; a += Pairs) {
      EMMER_UNROLL
      for (int shift = 0; shift < Pairs; ++shift) {
        if (a + shift >= prime / 2) continue;
        Complex<Real> const sum = low + high;
        Complex<Real> const difference = low - high;
        low = input(place);
        high = input(prime - place);
        place = backend::load_read_only(table_.powers + a + shift + 2);
        window[(shift + Pairs - 1) % Pairs] =
            load_entry(table_.roots + (first_pair_ + a) + (shift + Pairs - 1));
        total_ += sum;
        EMMER_UNROLL
        for (int i = 0; i < Pairs; ++i) {
          cosines_[i] += sum * window[(shift + i) % Pairs].re;
          sines_[i] += difference * window[(shift + i) % Pairs].im;
        }
      }
    }
  }

  /// Calls write(k, output k) for each of the thread's.
  template <class Write>
  KOKKOS_FORCEINLINE_FUNCTION void for_outputs(Write const& write) const {
    if (first_pair_ == 0) write(0, total_);
    EMMER_UNROLL
    for (int i = 0; i < Pairs; ++i) {
      int const k = backend::load_read_only(table_.powers + first_pair_ + i);
      Complex<Real> const turned{-sines_[i].im, sines_[i].re};
      if (first_pair_ + i < table_.prime / 2) {
        write(k, cosines_[i] + turned);
        write(table_.prime - k, cosines_[i] - turned);
      }
    }
  }

 private:
  PrimeRoots<Real> table_;
  int first_pair_;
  Complex<Real> total_ = {};
  Complex<Real> cosines_[Pairs] = {};
  Complex<Real> sines_[Pairs] = {};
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
  for (int i = 1; i < max_summed_pairs; ++i) powers.push_back(powers[i]);
  return powers;
}

template <class Real, class Space>
class PrimeTables {
 public:
  PrimeTables(Index prime, Context<Space>& context) : prime_(static_cast<int>(prime)) {
    std::vector<std::uint8_t> const powers = generator_powers(prime_);
    Roots<Real> const root(prime);
    std::vector<Complex<Real>> roots;
    roots.reserve(powers.size());
    for (int const power : powers) roots.push_back(root(power));
    roots_ = {context.space(), roots};
    powers_ = upload<std::uint8_t>(context.space(), "emmer::fft::table", powers);
  }

  PrimeRoots<Real> roots() const { return {prime_, powers_.data(), roots_.data()}; }
  Index bytes() const { return roots_.bytes() + static_cast<Index>(powers_.size()); }

 private:
  int prime_;
  Table<Real, Space> roots_;
  Kokkos::View<std::uint8_t*, typename Space::memory_space> powers_;
};

/// Empty for a `prime` of 0.
template <class Real, class Space>
PrimeRoots<Real> prime_roots(Context<Space>& context, int prime) {
  return prime == 0 ? PrimeRoots<Real>{} : cached<PrimeTables<Real, Space>>(context, prime).roots();
}

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
