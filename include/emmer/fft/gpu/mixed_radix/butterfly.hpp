#pragma once

// One butterfly of the mixed-radix kernel, from its loads to its stores.
//
// Twiddles follow the butterfly, so that it hides their loads. Its later half of registers count as
// negative frequencies, so that their twiddles are the conjugates of the earlier half's.

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/fft/gpu/mixed_radix/positions.hpp"
#include "emmer/fft/gpu/stockham/registers.hpp"
#include "emmer/fft/math/butterfly.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// A smaller first radix has no code to set rows aside.
inline constexpr int least_radix_of_turns = 13;

/// A register's twiddle is one of the first three powers, times a power of the fourth.
KOKKOS_FORCEINLINE_FUNCTION constexpr int loaded_powers(int radix) {
  return lesser(radix / 2, 3) + radix / 8;
}

constexpr int loaded_power(int entry) {
  return entry < 3 ? entry + 1 : 4 * (entry - 2);
}

/// Of a butterfly's registers. Where the kernel pairs neighbours, it is even for an even radix.
KOKKOS_FORCEINLINE_FUNCTION constexpr int lowest_frequency(int radix, bool pairs_rows) {
  return pairs_rows && radix % 4 == 0 ? -radix / 2 : -(radix - 1) / 2;
}

/// The table has each power for so many neighbouring butterflies, and then the next power.
inline constexpr int twiddle_run = 32;

template <class Real, int Radix>
struct MixedRadixTwiddles {
  static constexpr int count = loaded_powers(Radix);

  Complex<Real> powers[count] = {};

  KOKKOS_FORCEINLINE_FUNCTION void load(AlignedComplex<Real> const* first) {
    EMMER_UNROLL
    for (int i = 0; i < count; ++i) powers[i] = load_entry(first + i * twiddle_run);
  }

  /// For a frequency from 1 to Radix / 2.
  KOKKOS_FORCEINLINE_FUNCTION Complex<Real> operator[](int k) const {
    if constexpr (Radix >= 8) {
      if (k % 4 == 0) return powers[2 + k / 4];
      if (k > 4) return powers[k % 4 - 1] * powers[2 + k / 4];
    }
    return powers[k - 1];
  }
};

template <class Real, class In, class Out>
struct MixedRadixButterfly {
  static constexpr bool is_real = !std::is_same_v<In, Out>;

  bool is_first;
  bool is_last;
  bool has_twiddles;  ///< All do but the last of each axis.
  ButterflyPositions<Real, In, Out> positions;
  AlignedComplex<Real> const* twiddles;
  int cell_step;
  int kept_rows;  ///< A first stage's others go to `waiting`, after those of the earlier rounds.
  int waiting_rows;
  AlignedComplex<Real>* waiting;
  int round = 0;

  template <int Radix>
  KOKKOS_FORCEINLINE_FUNCTION void run(Complex<Real>* cell) const {
    MixedRadixTwiddles<Real, Radix> factors;
    constexpr bool has_spare_registers = Radix <= 25;
    if (has_spare_registers && has_twiddles) factors.load(twiddles);
    Complex<Real> x[Radix];
    is_first ? positions.read(x) : read_cells(x, cell);
    butterfly(x);
    if (is_last) return positions.write(x);
    if (!has_spare_registers && has_twiddles) factors.load(twiddles);
    if constexpr (!is_complex<In>) {
      if (is_first) return write_postprocessed_rows(x, factors, cell);
    }
    if (is_real || has_twiddles) twiddle(x, factors);
    if constexpr (!is_complex<Out>) {
      if (is_first) return write_paired_rows(x, cell);
    }
    if (!is_real && Radix >= least_radix_of_turns && is_first && waiting_rows > 0) {
      write_rows<Radix>(x, cell, round);
    } else {
      write_cells(x, cell);
    }
  }

 private:
  template <int Radix>
  KOKKOS_FORCEINLINE_FUNCTION static void twiddle(Complex<Real> (&x)[Radix],
                                                  MixedRadixTwiddles<Real, Radix> const& factors) {
    constexpr int lowest = lowest_frequency(Radix, !is_complex<Out>);
    EMMER_UNROLL
    for (int k = 1; k <= Radix / 2; ++k) {
      Complex<Real> const factor = factors[k];
      if (k < lowest + Radix) x[k] = x[k] * factor;
      if (-k >= lowest) x[Radix - k] = x[Radix - k] * conjugate(factor);
    }
  }

  template <int Radix>
  KOKKOS_FORCEINLINE_FUNCTION void read_cells(Complex<Real> (&x)[Radix],
                                              Complex<Real>* cell) const {
    backend::ScratchPointer cells(cell, cell_step);
    EMMER_UNROLL
    for (int r = 0; r < Radix; ++r) x[r] = backend::load_as<AlignedComplex<Real>>(cells.next());
  }

  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION void write_cells(Complex<Real> const (&x)[Count],
                                               Complex<Real>* first) const {
    backend::ScratchPointer cells(first, cell_step);
    EMMER_UNROLL
    for (int r = 0; r < Count; ++r) backend::store_as<AlignedComplex<Real>>(cells.next(), x[r]);
  }

  /// The thread's n-th column of the first stage's rows.
  template <int Radix, int Rows>
  KOKKOS_FORCEINLINE_FUNCTION void write_rows(Complex<Real> const (&x)[Rows], Complex<Real>* first,
                                              int n) const {
    if constexpr (Radix < least_radix_of_turns) {
      write_cells(x, first);
    } else {
      backend::ScratchPointer cells(first, cell_step);
      EMMER_UNROLL
      for (int r = 0; r < Rows; ++r) {
        Complex<Real>* const address = cells.next();
        if (r == 0 || r < kept_rows) {
          backend::store_as<AlignedComplex<Real>>(address, x[r]);
        } else {
          waiting[n * waiting_rows - kept_rows + r] = {x[r].re, x[r].im};
        }
      }
    }
  }

  /// The mirror image goes first, since it may be the column itself.
  template <int Radix, int Rows>
  KOKKOS_FORCEINLINE_FUNCTION void write_both_columns(Complex<Real> const (&own)[Rows],
                                                      Complex<Real> const (&mirror)[Rows],
                                                      Complex<Real>* cell) const {
    write_rows<Radix>(mirror, cell + positions.to_mirror_column(), 2 * round + 1);
    write_rows<Radix>(own, cell, 2 * round);
  }

  /// The registers' two parts were a column of a real signal and its mirror image, whose twiddles
  /// are the conjugates. Their rows come out doubled.
  template <int Radix>
  KOKKOS_FORCEINLINE_FUNCTION void write_postprocessed_rows(
      Complex<Real> const (&x)[Radix], MixedRadixTwiddles<Real, Radix> const& factors,
      Complex<Real>* cell) const {
    Complex<Real> own[Radix / 2 + 1] = {{2 * x[0].re, 0}};
    Complex<Real> mirror[Radix / 2 + 1] = {{2 * x[0].im, 0}};
    EMMER_UNROLL
    for (int k = 1; k <= Radix / 2; ++k) {
      Complex<Real> const factor = factors[k];
      Complex<Real> const difference = x[k] - conjugate(x[Radix - k]);
      own[k] = (x[k] + conjugate(x[Radix - k])) * factor;
      mirror[k] = Complex<Real>{difference.im, -difference.re} * conjugate(factor);
    }
    write_both_columns<Radix>(own, mirror, cell);
  }

  /// Each row is the spectrum of a real signal, so two can be one's real and imaginary part.
  template <int Radix>
  KOKKOS_FORCEINLINE_FUNCTION void write_paired_rows(Complex<Real> const (&x)[Radix],
                                                     Complex<Real>* cell) const {
    constexpr int first_register = Radix + lowest_frequency(Radix, true);
    Complex<Real> own[(Radix + 1) / 2];
    Complex<Real> mirror[(Radix + 1) / 2];
    EMMER_UNROLL
    for (int row = 0; row < Radix / 2; ++row) {
      Complex<Real> const a = x[(first_register + 2 * row) % Radix];
      Complex<Real> const b = x[(first_register + 2 * row + 1) % Radix];
      own[row] = {a.re - b.im, a.im + b.re};
      mirror[row] = {a.re + b.im, b.re - a.im};
    }
    if constexpr (Radix % 2 != 0) {
      own[Radix / 2] = x[Radix / 2];
      mirror[Radix / 2] = conjugate(x[Radix / 2]);
    }
    write_both_columns<Radix>(own, mirror, cell);
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
