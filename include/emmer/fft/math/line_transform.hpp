#pragma once

// Every transform of a line, as a load and store policy around one forward complex DFT: elements
// are loaded into *cells*, swept, transformed, swept, and stored. The policy says where each lies.
//
// A real sequence of even length fills the cells in pairs, and one of odd length their real parts.
// For types 2 to 4 that sequence is the even samples and then the odd ones backwards (Makhoul,
// 1980). For type 1 it is the line and its mirror image. An inverse DFT is the forward one, read
// backwards. One spare cell follows the DFT's, for the last element of a half spectrum.

#include <Kokkos_Core.hpp>

#include "emmer/core/integer.hpp"
#include "emmer/fft/math/sweep.hpp"
#include "emmer/fft/options.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier {

/// Where a value comes from. Real values among the cells count parts: two a cell.
struct Tap {
  Index index = -1;  ///< Negative for a zero.
  bool negates = false;
  bool is_edge = false;  ///< An orthogonal transform loads it times, or stores it over, sqrt(2).
};

struct LineTransform {
  Basis basis = Basis::fourier;
  bool is_real = false;     ///< Of the signal, as for every cosine or sine.
  bool is_inverse = false;  ///< Only with Basis::fourier. The others' inverses are other types.
  Index length = 1;         ///< Of the signal.
  Index kept = 1;           ///< Of the spectrum.

  static LineTransform forward(Basis basis, bool is_halved, Index length, Index kept) {
    return {basis, is_halved || basis != Basis::fourier, false, length, kept};
  }

  /// But for a factor of logical_length().
  LineTransform inverted() const {
    LineTransform inverse = *this;
    inverse.is_inverse = is_fourier() && !is_inverse;
    if (type() == 2) inverse.basis = is_sine() ? Basis::dst3 : Basis::dct3;
    if (type() == 3) inverse.basis = is_sine() ? Basis::dst2 : Basis::dct2;
    return inverse;
  }

  KOKKOS_FUNCTION bool is_fourier() const { return basis == Basis::fourier; }
  KOKKOS_FUNCTION bool is_sine() const { return basis >= Basis::dst1; }
  /// From 1 to 4, or 0 for Fourier.
  KOKKOS_FUNCTION int type() const { return static_cast<int>(basis) - (is_sine() ? 4 : 0); }

  KOKKOS_FUNCTION bool loads_complex() const { return !is_real || is_inverse; }
  KOKKOS_FUNCTION bool stores_complex() const { return !is_real || (is_fourier() && !is_inverse); }
  KOKKOS_FUNCTION Index inputs() const { return is_inverse ? kept : length; }
  KOKKOS_FUNCTION Index outputs() const { return is_inverse ? length : kept; }

  bool is_truncated() const { return kept < (is_real && is_fourier() ? length / 2 + 1 : length); }

  /// The period of the signal's extension, by which the norms divide.
  Index logical_length() const { return type() > 1 ? 2 * length : sequence_length(); }

  /// The length of the complex DFT.
  KOKKOS_FUNCTION Index points() const {
    return is_paired() ? sequence_length() / 2 : greater<Index>(length, 1);
  }

  /// What makes the outputs those of the unscaled transform.
  double gain() const {
    return (type() == 2 || type() == 4 ? 2.0 : 1.0) / (after().form.mixes ? 2 : 1);
  }

  /// Of the root whose powers the sweeps take.
  Index root_order() const {
    if (type() < 2) return greater<Index>(sequence_length(), 1);
    return (type() == 4 ? 8 : 4) * length;
  }

  Sweep before() const {
    if (type() == 4) return {{.twiddles = true}, false, 0, 1, 4};
    if (!is_real || !runs_backwards()) return {};
    return real_sweep({is_paired(), !is_paired(), type() == 3});
  }

  /// Every real transform has one sweep or the other, if only to multiply by 1.
  Sweep after() const {
    if (type() == 4) return {{.twiddles = true}, false, 0, 0, is_paired() ? 4 : 2};
    if (!is_real || runs_backwards()) return {};
    return real_sweep({is_paired(), false, type() == 2 || !is_paired()});
  }

  /// The element that a cell is loaded from, or a part where the input is real.
  KOKKOS_FUNCTION Tap input(Index place) const {
    if (!is_real) return {is_inverse ? element_of_frequency(place) : below(place, length)};
    if (is_inverse) return {below(place, kept)};
    Tap tap = type() == 3 ? coefficient_in(place) : sample_in(place);
    // A sine transform of type 3 or 4 is the cosine one of the reversed line, with signs.
    if (is_sine() && type() >= 3 && tap.index >= 0) tap.index = length - 1 - tap.index;
    return tap;
  }

  /// The cell that an element is stored from, or the part where the output is real.
  KOKKOS_FUNCTION Tap output(Index k) const {
    Index const n = length;
    bool const alternates = is_sine() && k % 2 != 0;
    switch (type()) {
      case 1:
        return is_sine() ? Tap{2 * k + 3, true} : Tap{2 * k, false, k == 0 || k == n - 1};
      case 2:
        if (is_sine()) k = n - 1 - k;
        return 2 * k <= n ? Tap{2 * k, false, k == 0} : Tap{2 * (n - k) + 1, true};
      case 3:
        return {part_of_sample(k % 2 == 0 ? k / 2 : n - 1 - k / 2), alternates};
      case 4:
        if (!is_paired()) return {2 * k, alternates};
        return k % 2 == 0 ? Tap{k} : Tap{n - k, !alternates};
      default:
        if (is_inverse) return {is_real ? part_of_sample(k) : backwards(k)};
        return {is_real ? k : cell_of_element(k)};
    }
  }

  /// Tells apart all transforms of lengths below 2^20, in 46 bits.
  Index key() const {
    return (length << 20 | kept) << 6 | static_cast<int>(basis) << 2 | (is_real ? 2 : 0) |
           (is_inverse ? 1 : 0);
  }

 private:
  KOKKOS_FUNCTION static Index below(Index index, Index end) { return index < end ? index : -1; }

  KOKKOS_FUNCTION Index sequence_length() const {
    if (type() != 1) return length;
    return 2 * (is_sine() ? length + 1 : length - 1);
  }

  KOKKOS_FUNCTION bool is_paired() const {
    return is_real && length > 0 && sequence_length() % 2 == 0;
  }

  bool runs_backwards() const { return is_inverse || type() == 3; }

  Sweep real_sweep(SweepForm form) const {
    return {form, runs_backwards(), is_paired() ? root_order() / sequence_length() : 0, 0,
            type() > 1 ? 1 : 0};
  }

  KOKKOS_FUNCTION Index backwards(Index cell) const { return cell == 0 ? 0 : points() - cell; }

  /// Where the inverse DFT leaves a sample of the real sequence.
  KOKKOS_FUNCTION Index part_of_sample(Index s) const {
    return is_paired() ? 2 * backwards(s / 2) + s % 2 : 2 * backwards(s);
  }

  /// Frequency -kept / 2 has no partner in a truncated spectrum, so it lies in the spare cell: it
  /// is stored as 0, and loaded to no effect.
  KOKKOS_FUNCTION Index cell_of_element(Index k) const {
    if (2 * k == kept && kept < length) return length;
    return 2 * k < kept ? k : k - kept + length;
  }

  KOKKOS_FUNCTION Index element_of_frequency(Index cell) const {
    Index k = 2 * cell < kept ? cell : cell - length + kept;
    if (cell == length) k = kept / 2;
    return k >= 0 && k < kept && cell_of_element(k) == cell ? k : -1;
  }

  /// Of type 3, whose cell k has coefficients k and length - k.
  KOKKOS_FUNCTION Tap coefficient_in(Index part) const {
    Index const k = part / 2;
    if (part % 2 == 0) return {2 * k <= length ? k : -1, false, k == 0};
    return {k > 0 && 2 * k < length ? length - k : -1, true};
  }

  KOKKOS_FUNCTION Tap sample_in(Index part) const {
    Index const n = length;
    Index const s = is_paired() ? part : part / 2;
    if (s >= sequence_length() || (!is_paired() && part % 2 != 0)) return {};
    if (is_fourier()) return {s};
    if (type() == 1 && !is_sine())
      return {s < n ? s : 2 * (n - 1) - s, false, s == 0 || s == n - 1};
    if (type() == 1) return s <= n ? Tap{s - 1} : Tap{below(2 * n + 1 - s, n), true};
    if (type() == 4 && is_paired()) return {s % 2 == 0 ? s : n - s};
    if (2 * s < n) return {2 * s};
    return {2 * (n - s) - 1, type() == 4 || is_sine()};
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier
