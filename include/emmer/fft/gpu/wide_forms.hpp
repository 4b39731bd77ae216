#pragma once

// One butterfly of the wide kernel, from its loads to its stores: a compiled form for each radix.

#include <Kokkos_Core.hpp>
#include <iterator>

#include "emmer/arch/compiler.hpp"
#include "emmer/arch/memory.hpp"
#include "emmer/fft/butterfly.hpp"
#include "emmer/fft/gpu/ends.hpp"

namespace emmer::detail::fourier::gpu {

/// With more, nvcc would no longer inline the kernel, and would copy its arguments to the stack.
inline constexpr int wide_radices[] = {2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 13, 15, 16, 17, 19, 23, 25};
inline constexpr int wide_forms = std::size(wide_radices);

/// Device code may read such an array only through a constant.
template <int Form>
inline constexpr int wide_radix = wide_radices[Form];

/// A smaller first radix has no code to set rows aside.
inline constexpr int least_radix_of_turns = 13;

/// A leg's twiddle is one of the first three powers, times a power of the fourth.
KOKKOS_FORCEINLINE_FUNCTION constexpr int loaded_powers(int radix) {
  return lesser(radix - 1, 3) + (radix - 1) / 4;
}

constexpr int loaded_power(int entry) {
  return entry < 3 ? entry + 1 : 4 * (entry - 2);
}

template <class Real>
struct WideTask {
  enum class Source { complex_input, real_input, scratch };

  Source source;
  Real const* input;  ///< The first leg, or from scratch the first twiddle.
  int input_step;     ///< In reals. For real input it is to the next pair of legs,
  int pair_gap;       ///< and this is within a pair.
  Complex<Real>* cell;
  int cell_step;
  int kept_legs;  ///< Any others go to `waiting`.
  AlignedComplex<Real>* waiting;
  bool writes_output;
  Real* output;
  Real conjugation;  ///< -1 for a complex inverse: the forward transform between conjugations.
  Real scale;

  /// It bisects, since nvcc would test a list of cases one by one.
  template <int Least = 0, int Most = wide_forms - 1>
  KOKKOS_FORCEINLINE_FUNCTION void run(int form) const {
    constexpr int middle = (Least + Most) / 2;
    if constexpr (Least == Most) {
      Complex<Real> x[wide_radix<Least>];
      source == Source::scratch ? read_twiddled(x) : read_input(x);
      butterfly(x);
      writes_output ? write_output(x) : write_cells(x);
    } else if (form <= middle) {
      run<Least, middle>(form);
    } else {
      run<middle + 1, Most>(form);
    }
  }

 private:
  template <int Radix>
  KOKKOS_FORCEINLINE_FUNCTION void read_input(Complex<Real> (&x)[Radix]) const {
    if (source == Source::real_input) {
      Real const* pair = input;  // No Walk, since it may lie in scratch.
      EMMER_UNROLL
      for (int r = 0; r < Radix; ++r) {
        if (r > 0 && r % 2 == 0) pair = arch::opaque(pair + input_step);
        x[r] = {pair[r % 2 * pair_gap], 0};
      }
    } else {
      arch::Walk addresses(input, input_step);
      EMMER_UNROLL
      for (int r = 0; r < Radix; ++r) x[r] = read_whole(addresses.next());
      EMMER_UNROLL
      for (int r = 0; r < Radix; ++r) x[r].im *= conjugation;
    }
  }

  template <int Radix>
  KOKKOS_FORCEINLINE_FUNCTION void read_twiddled(Complex<Real> (&x)[Radix]) const {
    constexpr int count = loaded_powers(Radix);
    Complex<Real> powers[count];
    arch::Walk entries(input, input_step);
    EMMER_UNROLL
    for (int i = 0; i < count; ++i) powers[i] = load_entry(arch::as_pack<2>(entries.next()));
    arch::ScratchWalk cells(cell, cell_step);
    EMMER_UNROLL
    for (int r = 0; r < Radix; ++r) x[r] = arch::load_as<AlignedComplex<Real>>(cells.next());
    EMMER_UNROLL
    for (int r = 1; r < Radix; ++r) {
      if (r % 4 != 0) x[r] = x[r] * powers[r % 4 - 1];
      if constexpr (Radix > 4) {
        if (r >= 4) x[r] = x[r] * powers[2 + r / 4];
      }
    }
  }

  /// Outputs are as far apart as the last stage's twiddles.
  template <int Radix>
  KOKKOS_FORCEINLINE_FUNCTION void write_output(Complex<Real> const (&x)[Radix]) const {
    arch::Walk addresses(output, input_step);
    EMMER_UNROLL
    for (int r = 0; r < Radix; ++r)
      write_whole(addresses.next(), {x[r].re * scale, x[r].im * (scale * conjugation)});
  }

  template <int Radix>
  KOKKOS_FORCEINLINE_FUNCTION void write_cells(Complex<Real> const (&x)[Radix]) const {
    arch::ScratchWalk cells(cell, cell_step);
    EMMER_UNROLL
    for (int r = 0; r < Radix; ++r) {
      Complex<Real>* const address = cells.next();
      if (r < kept_legs) arch::store_as<AlignedComplex<Real>>(address, x[r]);
    }
    if constexpr (Radix >= least_radix_of_turns) {
      if (kept_legs >= Radix || source == Source::real_input) return;
      EMMER_UNROLL
      for (int r = 1; r < Radix; ++r) {
        if (r >= kept_legs) waiting[r - kept_legs] = {x[r].re, x[r].im};
      }
    }
  }
};

}  // namespace emmer::detail::fourier::gpu
