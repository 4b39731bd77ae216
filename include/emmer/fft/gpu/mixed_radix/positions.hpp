#pragma once

// Which positions of a line the registers of the mixed-radix kernel's first and last stages hold.

#include <Kokkos_Core.hpp>
#include <type_traits>

#include "emmer/backend/compiler.hpp"
#include "emmer/fft/gpu/load_store.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

template <class Real, class In, class Out>
struct ButterflyPositions {
  // The fields of a Line and a Scaling, packed. See MixedRadixRounds.
  Real* data;  ///< The transform's input in the first stage, and its output in the last.
  Real scale;
  int step;  ///< On a real side, a position is that of a sample.
  bool is_whole;
  bool conjugates;  ///< Both sides, in a complex inverse.
  int gap;
  /// Of the first register. In the last stage it may be negative, and then counts from the end.
  int position = 0;
  bool is_lone_row = false;  ///< Of a real transform: whether it stands for no other.

  /// In a real transform's first stage, from its column to that at the position's negative.
  KOKKOS_FORCEINLINE_FUNCTION int to_mirror_column() const {
    return position == 0 ? 0 : gap - 2 * position;
  }

  template <int Radix>
  KOKKOS_FORCEINLINE_FUNCTION void read(Complex<Real> (&x)[Radix]) const {
    if constexpr (!is_complex<In>) {
      read_signal(x);
    } else if constexpr (!is_complex<Out>) {
      read_half_spectrum(x);
    } else {
      line().template read_whole<Radix>({position, gap}, x);
      EMMER_UNROLL
      for (Complex<Real>& element : x) element = Scaling<Real>{1, conjugates}(element);
    }
  }

  template <int Radix>
  KOKKOS_FORCEINLINE_FUNCTION void write(Complex<Real> (&x)[Radix]) const {
    // With so few waves, a branch round this would keep the stores from overlapping the butterfly.
    EMMER_UNROLL
    for (Complex<Real>& element : x) element = scaling()(element);
    if constexpr (!is_complex<In>) {
      write_half_spectrum(x);
    } else if constexpr (!is_complex<Out>) {
      write_samples(0, Radix, x[0]);
      Positions const later{position + gap, gap};
      if (is_whole) return line().template write_whole<Radix - 1>(later, x + 1);
      line().template write_parts<Radix - 1>(later, x + 1, all_registers,
                                             is_lone_row ? 0 : all_registers);
    } else {
      line().write_one(wrapped(position, Radix), x[0]);
      line().template write_whole<Radix - 1>({position + gap, gap}, x + 1);
    }
  }

  /// As write does, for one register of a radix that is known only at run time.
  KOKKOS_FORCEINLINE_FUNCTION void write_point(int r, int radix, Complex<Real> x) const {
    int const length = radix * gap;
    int const place = place_of(r, radix);
    x = scaling()(x);
    if constexpr (!is_complex<In>) {
      bool const is_mirrored = 2 * place > length;
      if (2 * place == length) x.im = 0;
      if (!is_mirrored || !is_lone_row)
        line().write_one(is_mirrored ? length - place : place, is_mirrored ? conjugate(x) : x);
    } else if constexpr (!is_complex<Out>) {
      write_samples(r, radix, x);
    } else {
      line().write_one(place, x);
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION Line<Real, Caching::stream> line() const {
    return {data, step, step, is_whole};
  }

  KOKKOS_FORCEINLINE_FUNCTION Scaling<Real> scaling() const {
    return {scale, std::is_same_v<In, Out> && conjugates};
  }

  KOKKOS_FORCEINLINE_FUNCTION int wrapped(int given, int radix) const {
    return given < 0 ? given + radix * gap : given;
  }

  KOKKOS_FORCEINLINE_FUNCTION int place_of(int r, int radix) const {
    return r == 0 ? wrapped(position, radix) : position + r * gap;
  }

  /// How far the middle register lies past the middle of the transform, in halves of a position.
  template <int Radix>
  KOKKOS_FORCEINLINE_FUNCTION int past_middle() const {
    return 2 * position - Radix % 2 * gap;
  }

  /// The imaginary parts are the column at the position's negative.
  template <int Radix>
  KOKKOS_FORCEINLINE_FUNCTION void read_signal(Complex<Real> (&x)[Radix]) const {
    line().template read_samples<Radix>({position, gap}, x, &Complex<Real>::re);
    line().template read_samples<1>({wrapped(-position, Radix)}, x, &Complex<Real>::im);
    line().template read_samples<Radix - 1>({gap - position, gap}, x + 1, &Complex<Real>::im);
  }

  /// It gives the conjugate of the whole spectrum, whose forward transform is the signal.
  template <int Radix>
  KOKKOS_FORCEINLINE_FUNCTION void read_half_spectrum(Complex<Real> (&x)[Radix]) const {
    constexpr int own = (Radix + 1) / 2;
    Complex<Real> mirrors[Radix - own];
    line().template read_whole<own>({position, gap}, x);
    line().template read_whole<Radix - own>({gap - position, gap}, mirrors);
    EMMER_UNROLL
    for (int r = 0; r < Radix; ++r) x[r] = r < own ? conjugate(x[r]) : mirrors[Radix - 1 - r];
    if (position == 0) x[0].im = 0;
    if (past_middle<Radix>() == 0) x[Radix / 2].im = 0;
  }

  /// The registers past the middle are the conjugates of a row that was left out.
  template <int Radix>
  KOKKOS_FORCEINLINE_FUNCTION void write_half_spectrum(Complex<Real> (&x)[Radix]) const {
    constexpr int middle = Radix / 2;
    int const past = past_middle<Radix>();
    if (past == 0) x[middle].im = 0;
    if (position >= 0) line().write_one(position, x[0]);
    line().template write_whole<middle>({position + gap, gap}, x + 1,
                                        all_but_last<middle>(past <= 0));
    if (is_lone_row) return;
    Complex<Real> mirrors[Radix - middle];
    EMMER_UNROLL
    for (int r = middle; r < Radix; ++r) mirrors[Radix - 1 - r] = conjugate(x[r]);
    if (position < 0) line().write_one(-position, conjugate(x[0]));
    line().template write_whole<Radix - middle>({gap - position, gap}, mirrors,
                                                all_but_last<Radix - middle>(past > 0));
  }

  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION static RegisterMask all_but_last(bool with_last) {
    constexpr RegisterMask last = 1U << (Count - 1);
    return ~last | (with_last ? last : 0);
  }

  /// The two samples of register r, between which the line may wrap around.
  KOKKOS_FORCEINLINE_FUNCTION void write_samples(int r, int radix, Complex<Real> x) const {
    int const even = place_of(r, radix);
    if (is_whole) return line().write_one(even, x);
    line().write_one(even, x.re);
    if (!is_lone_row) line().write_one(r == 0 ? wrapped(position + 1, radix) : even + 1, x.im);
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
