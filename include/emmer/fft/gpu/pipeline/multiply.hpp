#pragma once

// The middle of a fused step. It takes a line's spectrum from where the transform would store it to
// where the inverse would load it.

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/fft/gpu/pipeline/samples.hpp"
#include "emmer/fft/line_set.hpp"
#include "emmer/primitives/divisor.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// What turns the number of a line into its index on one of the View's axes.
struct IndexOfLine {
  WideDivisor lines_apart;
  WideDivisor extent;
};

struct FusedSpectrum {
  int axis;
  int count;  ///< Of a line's elements.
  bool is_complex;
  int inverse_offset;  ///< From a line's slots to those that the inverse takes.
  int inverse_loads;   ///< Where that table lies.
  LoadCounts inverse_counts;
  IndexOfLine indices[max_rank];
};

/// A Factor has a `rank`, and gives a real or complex `Value` for an array of indices.
template <class Real, class Factor>
class LineMultiplier {
 public:
  KOKKOS_FORCEINLINE_FUNCTION LineMultiplier(FusedSpectrum const& spectrum, Factor const& factor,
                                             unsigned line)
      : spectrum_(spectrum), factor_(factor) {
    EMMER_UNROLL
    for (int axis = 0; axis < Factor::rank; ++axis) {
      unsigned rest = spectrum.indices[axis].lines_apart.quotient(line);
      indices_[axis] = spectrum.indices[axis].extent.take_digit(rest);
    }
  }

  /// `stores` is where the transform's taps of those lie.
  KOKKOS_FORCEINLINE_FUNCTION void run(TablePointer tables, int stores, LineShare share,
                                       Real* slots) const {
    TablePointer const sources = tables.at(stores);
    // What half of a complex spectrum lacks, the inverse's sweep fills in.
    if (spectrum_.is_complex) return multiply_in_place<Complex<Real>>(sources, share, slots);
    if constexpr (!Factor::is_complex) {
      TablePointer const targets = tables.at(spectrum_.inverse_loads);
      spectrum_.inverse_offset == 0 ? multiply_in_place<Real>(sources, share, slots)
                                    : multiply_into_copy(sources, targets, share, slots);
      spectrum_.inverse_counts.fill_zeros(targets, spectrum_.count, share,
                                          slots + spectrum_.inverse_offset);
    }
  }

 private:
  /// Indices stay narrow for as long as they can, so that a functor's arithmetic may too.
  KOKKOS_FORCEINLINE_FUNCTION typename Factor::Value factor_at(int k) const {
    Index indices[Factor::rank];
    EMMER_UNROLL
    for (int axis = 0; axis < Factor::rank; ++axis)
      indices[axis] = (axis == spectrum_.axis ? k : indices_[axis]) % (1U << 30);
    return factor_(indices);
  }

  template <class Element>
  KOKKOS_FORCEINLINE_FUNCTION void multiply_in_place(TablePointer taps, LineShare share,
                                                     Real* slots) const {
    using Word = backend::Pack<Real, reals_in<Element>>;
    constexpr int together = 4;
    int const count = spectrum_.count;
    EMMER_NO_UNROLL
    for (int first = share.first; first < count; first += together * share.spread) {
      int ks[together];
      Element* places[together];
      Element elements[together];
      // Past the line's end a thread repeats its first element.
      EMMER_UNROLL
      for (int i = 0; i < together; ++i) {
        ks[i] = first + (first + i * share.spread < count ? i * share.spread : 0);
        places[i] = reinterpret_cast<Element*>(slots + taps.entry<SlotTap>(ks[i]).slot());
        elements[i] = backend::load_as<Word>(places[i]);
      }
      EMMER_UNROLL
      for (int i = 0; i < together; ++i)
        backend::store_as<Word>(places[i], elements[i] * factor_at(ks[i]));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void multiply_into_copy(TablePointer sources, TablePointer targets,
                                                      LineShare share, Real* slots) const {
    TapWeights<Real> const signs;
    EMMER_NO_UNROLL
    for (int i = share.first; i < spectrum_.count + spectrum_.inverse_counts.repeats;
         i += share.spread) {
      int const k = spectrum_.inverse_counts.input_of(targets, spectrum_.count, i);
      auto const source = sources.entry<SlotTap>(k);
      auto const target = targets.entry<SlotTap>(i);
      slots[spectrum_.inverse_offset + target.slot()] =
          slots[source.slot()] * factor_at(k) * source.weight(signs) * target.weight(signs);
    }
  }

  FusedSpectrum const& spectrum_;
  Factor const& factor_;
  unsigned indices_[Factor::rank];
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
