#pragma once

// Half spectra, on their way between memory and the wide kernel's rows.
//
// An inverse takes Hartley's way: the spectrum's real parts less its imaginary ones make a real
// signal, and the same difference of that signal's spectrum is the result.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/arch/compiler.hpp"
#include "emmer/arch/memory.hpp"
#include "emmer/fft/gpu/ends.hpp"
#include "emmer/fft/gpu/wide_layout.hpp"

namespace emmer::detail::fourier::gpu {

/// Where an element of a half spectrum goes in a transform's part of scratch, and comes from.
struct alignas(8) HalfPlaces {
  std::int16_t sample;         ///< Of Hartley's signal, in reals.
  std::int16_t mirror_sample;  ///< The same place for the first and the middle element.
  std::int16_t result;         ///< In cells.
  std::int16_t is_conjugate;   ///< Whether its row is left out, and `result` is its mirror image.

  static HalfPlaces of(WideLayout const& layout, int k) {
    int const radix = layout.stages[0].radix.value;
    int const columns = layout.stages[0].gap;
    // Two inputs of a first butterfly share each of the cells that its results will take.
    auto const sample = [&](int position) {
      int const leg = position / columns % radix;
      return static_cast<std::int16_t>(2 * (leg / 2 * layout.pitch + position % columns) + leg % 2);
    };
    bool const is_left_out = k % radix >= layout.rows;
    int const kept = is_left_out ? radix * columns - k : k;
    int const cell = layout
                         .moved_along_row({0, 0, 0, kept % radix * layout.pitch},
                                          layout.stage_count - 1, kept / radix)
                         .cell;
    return {sample(k), sample(radix * columns - k), static_cast<std::int16_t>(cell),
            static_cast<std::int16_t>(is_left_out)};
  }

  KOKKOS_FORCEINLINE_FUNCTION bool has_mirror() const { return sample != mirror_sample; }
};

/// A team's transforms, as one of its threads sees them.
template <class Real>
struct HalfSpectra {
  HalfPlaces const* places;
  Divisor elements;  ///< Of one.
  int transform_cells;
  int transforms;
  int rank;
  int team_size;
  Complex<Real>* scratch;

  KOKKOS_FORCEINLINE_FUNCTION void read_as_signals(Real const* in, Index distance) const {
    for_each(
        [&](Place own, HalfPlaces /*at*/) {
          return read_whole(in + own.transform * distance + 2 * own.element);
        },
        [&](Place own, HalfPlaces at, Complex<Real> value) {
          Real* const samples = reinterpret_cast<Real*>(scratch + own.transform * transform_cells);
          samples[at.sample] = at.has_mirror() ? value.re - value.im : value.re;
          if (at.has_mirror()) samples[at.mirror_sample] = value.re + value.im;
        });
  }

  KOKKOS_FORCEINLINE_FUNCTION void write_spectra(Real* out, Index distance, Real scale) const {
    for_each([&](Place own, HalfPlaces at) { return result(own, at); },
             [&](Place own, HalfPlaces /*at*/, Complex<Real> value) {
               write_whole(out + own.transform * distance + 2 * own.element, value * scale);
             });
  }

  KOKKOS_FORCEINLINE_FUNCTION void write_signals(Real* out, Index distance, Real scale,
                                                 int length) const {
    for_each([&](Place own, HalfPlaces at) { return result(own, at) * scale; },
             [&](Place own, HalfPlaces at, Complex<Real> value) {
               Real* const signal = out + own.transform * distance;
               signal[own.element] = value.re - value.im;
               if (at.has_mirror()) signal[length - own.element] = value.re + value.im;
             });
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION Complex<Real> result(Place own, HalfPlaces at) const {
    auto const [re, im] = arch::load_as<AlignedComplex<Real>>(
        scratch + (own.transform * transform_cells + at.result));
    return {re, !at.has_mirror() ? 0 : at.is_conjugate != 0 ? -im : im};
  }

  /// Calls store with what load gives, for each of the thread's elements. Several loads are under
  /// way at once.
  template <class Load, class Store>
  KOKKOS_FORCEINLINE_FUNCTION void for_each(Load const& load, Store const& store) const {
    constexpr int in_flight = sizeof(Real) == 4 ? 5 : 9;
    int const count = transforms * elements.value;
    EMMER_NO_UNROLL
    for (int first = rank; first < count; first += in_flight * team_size) {
      Place own[in_flight];
      HalfPlaces at[in_flight];
      Complex<Real> values[in_flight];
      EMMER_UNROLL
      for (int i = 0; i < in_flight; ++i) {
        own[i] = Numbering{elements, false}.place(lesser(first + i * team_size, count - 1));
        at[i] = arch::load_read_only(places + static_cast<unsigned>(own[i].element));
        values[i] = load(own[i], at[i]);
      }
      EMMER_UNROLL
      for (int i = 0; i < in_flight; ++i) {
        if (first + i * team_size < count) store(own[i], at[i], values[i]);
      }
    }
  }
};

}  // namespace emmer::detail::fourier::gpu
