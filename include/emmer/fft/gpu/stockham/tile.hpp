#pragma once

// A tile is the transforms that one team takes. This says which they are, which thread holds what
// at each stage, and where it lies in scratch in between.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/fft/gpu/place.hpp"
#include "emmer/fft/gpu/stockham/pass.hpp"
#include "emmer/primitives/divisor.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::gpu {

/// A digit of a tile's number.
struct TileDigit {
  std::uint32_t base;
  std::uint64_t reciprocal;  ///< Exact for any number of 32 bits.
  Offsets stride;

  static TileDigit of(Axis const& axis) {
    auto const base = static_cast<std::uint32_t>(axis.extent);
    return {base, ~std::uint64_t{0} / base + 1, axis.stride};
  }

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t quotient(std::uint32_t number) const {
    auto const low = static_cast<std::uint32_t>(reciprocal);
    return (number * (reciprocal >> 32U) + backend::multiply_high(number, low)) >> 32U;
  }
};

/// In Stockham's order, a stage turns transforms of length `done` into ones `radix` times as long.
/// A thread's registers are its place and those `gap`, 2 `gap`, ... further on. They make one
/// butterfly, except in a last stage, where they may make several.
struct Stage {
  int radix;
  int registers;
  int form;  ///< Of its compiled arithmetic.
  Divisor gap;
  Divisor done;     ///< Or `gap`, if that is less.
  int twiddles;     ///< Where its own start in the table.
  Divisor padding;  ///< Its results lie in scratch with a spare cell after each run of this many.
  Numbering threads = {};
  int write_pitch = 0;  ///< The cells between its results.
  int read_pitch = 0;   ///< The cells between its registers.
};

/// Enough for any length that fits in scratch, forward and backward.
inline constexpr int max_stages = 12;

/// A first stage whose radix is a prime with no butterfly. Several threads share each of its
/// `count` DFTs a transform.
struct PrimeStage {
  Divisor count;
  Numbering threads;
  int threads_a_dft;
};

struct Tile {
  Offsets first;
  int count;
};

struct Tiling {
  /// A tile holds all of `inner`, and a run of `across`. `inner` is a short axis, or none.
  Offsets inner;
  Offsets across;
  Divisor inner_extent;
  int width;
  /// The first digit counts the runs of a row, and its last value may have fewer transforms.
  TileDigit digits[max_axes];
  int digit_count;
  int last_width;
  std::uint32_t reversal;  ///< The count of tiles less one if they are taken backwards, or else 0.

  int transform_pitch;
  int element_pitch;
  /// Where complex elements do not fit in scratch, they go through in 2 turns, or doubles in 4.
  int turns;
  /// Then only the upper half of a real signal's pairs is staged, and this is the first of those.
  int first_staged;
  /// Whether a half spectrum's mirror images come through scratch, or from memory again.
  bool preprocesses_in_scratch;
  /// Whether results go through scratch once more, to be written in the order of `writers`.
  bool writes_from_scratch;
  Numbering writers;
  int written_length;
  bool output_is_dense;  ///< Whether that order is of whole elements that lie end to end.

  int stage_count;
  int last_forward_stage;
  Stage stages[max_stages];
  PrimeStage prime;  ///< It follows a stage of radix 1, which only reads.

  KOKKOS_FORCEINLINE_FUNCTION Tile tile(std::uint32_t number) const {
    Tile found{{}, width};
    if (reversal != 0) number = reversal - number;
    int i = 0;
    EMMER_NO_UNROLL
    do {
      std::uint32_t const rest = digits[i].quotient(number);
      std::uint32_t const digit = number - rest * digits[i].base;
      if (i == 0 && digit == digits[0].base - 1) found.count = last_width;
      found.first = found.first.moved(digit, digits[i].stride);
      number = rest;
    } while (++i < digit_count);
    return found;
  }

  KOKKOS_FORCEINLINE_FUNCTION Offsets offsets(Tile const& tile, int transform) const {
    int const slow = inner_extent.quotient(transform);
    return tile.first.moved(slow, across).moved(transform - slow * inner_extent.value, inner);
  }

  KOKKOS_FORCEINLINE_FUNCTION int cell(Place place, Divisor padding = {}) const {
    return place.transform * transform_pitch +
           (place.element + padding.quotient(place.element)) * element_pitch;
  }
};

/// What a thread does in a stage. It idles if the stage has fewer butterflies than the team
/// threads.
struct ThreadRole {
  Place place;
  RegisterMask registers;

  KOKKOS_FORCEINLINE_FUNCTION static ThreadRole in(Stage const& stage, int rank, int transforms) {
    Place const place = stage.threads.place(rank);
    bool const active = place.transform < transforms && place.element < stage.gap.value;
    return {place, active ? (1U << stage.registers) - 1 : 0};
  }
};

/// One thread's registers in the transform at `offsets`.
struct StridedElements {
  Offsets offsets;
  int transform;
  unsigned element;
  Divisor gap;
  RegisterMask registers;

  KOKKOS_FORCEINLINE_FUNCTION Index position(int columns) const {
    return Index{element} * columns + offsets.column;
  }

  KOKKOS_FORCEINLINE_FUNCTION RegisterMask before(Bound const& bound) const {
    int const reach =
        bound.elements_of(offsets.column) - static_cast<int>(backend::opaque(element));
    return registers & ((1U << gap.quotient(greater(reach + gap.value - 1, 0))) - 1);
  }

  KOKKOS_FORCEINLINE_FUNCTION RegisterMask within(Window const& window) const {
    return before(window.end) & ~before(window.begin);
  }

  KOKKOS_FORCEINLINE_FUNCTION Positions positions() const {
    return {element, static_cast<unsigned>(gap.value)};
  }

  /// The registers' addresses, in a transform whose elements are `step` apart.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION backend::StridedPointer<T> walk(T* transform, Index step) const {
    return {transform + element * step, static_cast<unsigned>(gap.value) * step};
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::gpu
