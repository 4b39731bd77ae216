#pragma once

// Between memory and the registers of the mixed-radix kernel's first and last stages.

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/fft/gpu/table.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

template <class Real, class In, class Out>
struct MixedRadixLoadStore {
  char* line;  ///< The transform's input in the first stage, and its output in the last.
  int step;
  bool writes_pairs;  ///< Whether two samples of a real result are an aligned word.
  Real conjugation;   ///< -1 for a complex inverse: the forward transform between conjugations.
  Real scale;
  /// Of the first register. In the last stage it may be negative, and then counts from the end.
  int position = 0;
  bool is_lone_row = false;  ///< Of a real transform: whether it stands for no other.

  /// In a real transform's first stage, from its column to that at the position's negative.
  KOKKOS_FORCEINLINE_FUNCTION int to_mirror_column() const {
    return position == 0 ? 0 : step - 2 * position;
  }

  template <int Radix>
  KOKKOS_FORCEINLINE_FUNCTION void read(Complex<Real> (&x)[Radix]) const {
    if constexpr (!is_complex<In>) {
      read_signal(x);
    } else if constexpr (!is_complex<Out>) {
      read_half_spectrum(x);
    } else {
      backend::StridedPointer addresses(in() + position, step);
      EMMER_UNROLL
      for (int r = 0; r < Radix; ++r) x[r] = load(addresses.next());
      EMMER_UNROLL
      for (int r = 0; r < Radix; ++r) x[r].im *= conjugation;
    }
  }

  template <int Radix>
  KOKKOS_FORCEINLINE_FUNCTION void write(Complex<Real> const (&x)[Radix]) const {
    if constexpr (!is_complex<In>) {
      write_half_spectrum(x);
    } else if constexpr (!is_complex<Out>) {
      write_signal(x);
    } else {
      backend::StridedPointer addresses(out() + (position + step), step);
      EMMER_UNROLL
      for (int r = 0; r < Radix; ++r) {
        store(r == 0 ? out() + wrapped(position, Radix) : addresses.next(), finished(x[r]));
      }
    }
  }

  /// As write does, for one register of a radix that is known only at run time.
  KOKKOS_FORCEINLINE_FUNCTION void write_point(int r, int radix, Complex<Real> x) const {
    int const length = radix * step;
    int const place = r == 0 ? wrapped(position, radix) : position + r * step;
    if constexpr (!is_complex<In>) {
      bool const is_mirrored = 2 * place > length;
      if (2 * place == length) x.im = 0;
      if (!is_mirrored || !is_lone_row)
        store(out() + (is_mirrored ? length - place : place),
              (is_mirrored ? conjugate(x) : x) * scale);
    } else if constexpr (!is_complex<Out>) {
      write_samples(out() + place, out() + (r == 0 ? wrapped(position + 1, radix) : place + 1), x);
    } else {
      store(out() + place, finished(x));
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION Complex<Real> finished(Complex<Real> x) const {
    return {x.re * scale, x.im * (scale * conjugation)};
  }

  KOKKOS_FORCEINLINE_FUNCTION In const* in() const { return reinterpret_cast<In const*>(line); }
  KOKKOS_FORCEINLINE_FUNCTION Out* out() const { return reinterpret_cast<Out*>(line); }

  KOKKOS_FORCEINLINE_FUNCTION int wrapped(int given, int radix) const {
    return given < 0 ? given + radix * step : given;
  }

  /// The data streams past the caches, which keep the tables and the rows that wait.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static T load(T const* address) {
    return backend::load_once_as<backend::Pack<Real, reals_in<T>>>(address);
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static void store(T* address, T value) {
    backend::store_once_as<backend::Pack<Real, reals_in<T>>>(address, value);
  }

  /// How far the middle register lies past the middle of the transform, in halves of a position.
  template <int Radix>
  KOKKOS_FORCEINLINE_FUNCTION int past_middle() const {
    return 2 * position - Radix % 2 * step;
  }

  /// The imaginary parts are the column at the position's negative.
  template <int Radix>
  KOKKOS_FORCEINLINE_FUNCTION void read_signal(Complex<Real> (&x)[Radix]) const {
    backend::StridedPointer own(in() + position, step);
    backend::StridedPointer mirror(in() + (step - position), step);
    x[0] = {load(own.next()), load(in() + wrapped(-position, Radix))};
    EMMER_UNROLL
    for (int r = 1; r < Radix; ++r) x[r] = {load(own.next()), load(mirror.next())};
  }

  /// It gives the conjugate of the whole spectrum, whose forward transform is the signal.
  template <int Radix>
  KOKKOS_FORCEINLINE_FUNCTION void read_half_spectrum(Complex<Real> (&x)[Radix]) const {
    backend::StridedPointer own(in() + position, step);
    backend::StridedPointer mirror(in() + (step - position), step);
    EMMER_UNROLL
    for (int r = 0; 2 * r < Radix; ++r) x[r] = conjugate(load(own.next()));
    EMMER_UNROLL
    for (int r = Radix - 1; 2 * r >= Radix; --r) x[r] = load(mirror.next());
    if (position == 0) x[0].im = 0;
    if (past_middle<Radix>() == 0) x[Radix / 2].im = 0;
  }

  /// The registers past the middle are the conjugates of a row that was left out.
  template <int Radix>
  KOKKOS_FORCEINLINE_FUNCTION void write_half_spectrum(Complex<Real> const (&x)[Radix]) const {
    constexpr int middle = Radix / 2;
    backend::StridedPointer own(out() + (position + step), step);
    backend::StridedPointer mirror(out() + (step - position), step);
    if (position >= 0) store(out() + position, x[0] * scale);
    if (position < 0 && !is_lone_row) store(out() - position, conjugate(x[0]) * scale);
    EMMER_UNROLL
    for (int r = 1; r < middle; ++r) store(own.next(), x[r] * scale);
    int const past = past_middle<Radix>();
    if (past <= 0) store(own.next(), {x[middle].re * scale, past == 0 ? 0 : x[middle].im * scale});
    if (is_lone_row) return;
    EMMER_UNROLL
    for (int r = Radix - 1; r >= middle; --r) {
      if (r > middle || past > 0) store(mirror.next(), conjugate(x[r]) * scale);
    }
  }

  template <int Radix>
  KOKKOS_FORCEINLINE_FUNCTION void write_signal(Complex<Real> const (&x)[Radix]) const {
    backend::StridedPointer addresses(out() + (position + step), step);
    EMMER_UNROLL
    for (int r = 0; r < Radix; ++r) {
      Real* const even = r == 0 ? out() + wrapped(position, Radix) : addresses.next();
      write_samples(even, r == 0 ? out() + wrapped(position + 1, Radix) : even + 1, x[r]);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void write_samples(Real* even, Real* odd, Complex<Real> x) const {
    Complex<Real> const samples = x * scale;
    if (writes_pairs) store(reinterpret_cast<Complex<Real>*>(even), samples);
    if (!writes_pairs) store(even, samples.re);
    if (!writes_pairs && !is_lone_row) store(odd, samples.im);
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
