#pragma once

// The arithmetic of the CPU's dense kernels, on `width` neighbouring elements at once:
//
//   entries(address), scalars(address)   load entries, or elements of x or of sums, into a V
//   Part(count)                          as their last argument: the first `count`, and then zeros
//   factor(x), times(entries, factor)    the terms, with the entries conjugated if so constructed
//   store_totals(vectors, totals)        the sum over each of row_group vectors
//   shuffled<Pattern>(a, b)              simd::shuffle on whole elements, where there are several

#include <type_traits>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/prefetch.hpp"
#include "emmer/backend/simd/horizontal_sums.hpp"
#include "emmer/backend/simd/partial.hpp"
#include "emmer/backend/simd/vector.hpp"
#include "emmer/core/complex.hpp"
#include "emmer/core/product.hpp"
#include "emmer/core/strided.hpp"
#include "emmer/primitives/constant.hpp"

namespace emmer::detail::inline EMMER_ISA::dense {

/// The rows whose sums are added up together.
inline constexpr int row_group = simd::sums_at_once;

/// For entries that are not contiguous, and for CPUs without vectors.
template <class Entry, class Scalar>
class OneLane {
 public:
  using V = Scalar;
  using Factor = Scalar;
  static constexpr int width = 1;

  struct Part {
    explicit Part(Index /*count*/) {}
  };

  explicit OneLane(bool conjugated) : conjugated_(conjugated) {}

  static Entry entries(Entry const* address) { return *address; }
  static Entry entries(Entry const* address, Part /*part*/) { return *address; }
  static V scalars(Scalar const* address) { return *address; }
  static V scalars(Scalar const* address, Part /*part*/) { return *address; }
  static V repeated(Scalar const& scalar) { return scalar; }
  static Factor factor(V const& x) { return x; }

  V times(Entry const& entry, Factor const& x) const {
    return detail::times(conjugated_ ? conjugate(entry) : entry, x);
  }

  static void store_totals(V const* vectors, Scalar* totals) {
    for (int i = 0; i < row_group; ++i) totals[i] = vectors[i];
  }

 private:
  bool conjugated_;
};

template <int Part>
struct RepeatPart {
  KOKKOS_FUNCTION static constexpr int source(int lane) { return lane / 2 * 2 + Part; }
};

template <int Times>
struct RepeatEach {
  KOKKOS_FUNCTION static constexpr int source(int lane) { return lane / Times; }
};

/// `Pattern` on elements of `Parts` lanes each.
template <class Pattern, int Parts>
struct OnElements {
  KOKKOS_FUNCTION static constexpr int source(int lane) {
    return Pattern::source(lane / Parts) * Parts + lane % Parts;
  }
};

/// Complex numbers stay interleaved, as in memory. An entry is used once, so it is x that is
/// rearranged, and a vector of entries costs one shuffle.
template <class Entry, class Scalar>
class VectorLanes {
  using Real = RealOf<Scalar>;
  using EntryReal = RealOf<Entry>;
  static constexpr int lanes = simd::native_lanes<Real>;
  static constexpr int parts = reals_in<Scalar>;
  static constexpr bool repeats_entries = is_complex<Scalar> && !is_complex<Entry>;

 public:
  using V = simd::Vector<Real>;
  static constexpr int width = lanes / parts;

  /// What multiplies the entries, and what multiplies complex ones with their parts exchanged.
  struct Factor {
    V straight;
    V crossed;
  };

  struct Part {
    simd::FirstLanes<EntryReal> of_entries;
    simd::FirstLanes<Real> of_scalars;

    explicit Part(Index count)
        : of_entries(static_cast<int>(is_complex<Entry> ? 2 * count : count)),
          of_scalars(static_cast<int>(parts * count)) {}
  };

  explicit VectorLanes(bool conjugated)
      : signs_{pairs(1, conjugated ? -1 : 1), pairs(conjugated ? 1 : -1, 1)} {}

  EMMER_HOST_INLINE static V entries(Entry const* address) {
    if constexpr (repeats_entries) return entries(address, Part(width));
    return simd::convert<V>(simd::load<simd::Vector<EntryReal, lanes>>(address));
  }

  EMMER_HOST_INLINE static V entries(Entry const* address, Part const& part) {
    auto const loaded = part.of_entries.load(reinterpret_cast<EntryReal const*>(address));
    V const vector = simd::convert<V>(simd::load<simd::Vector<EntryReal, lanes>>(&loaded));
    return repeats_entries ? simd::shuffle<RepeatEach<2>>(vector, vector) : vector;
  }

  EMMER_HOST_INLINE static V scalars(Scalar const* address) { return simd::load<V>(address); }

  EMMER_HOST_INLINE static V scalars(Scalar const* address, Part const& part) {
    return part.of_scalars.load(reinterpret_cast<Real const*>(address));
  }

  EMMER_HOST_INLINE static V repeated(Scalar const& scalar) {
    if constexpr (is_complex<Scalar>) {
      return simd::blend_by_lane_bit<1>(scalar.re - V{}, scalar.im - V{});
    } else {
      return scalar - V{};
    }
  }

  EMMER_HOST_INLINE Factor factor(V const& x) const {
    if constexpr (is_complex<Entry>) {
      return {simd::shuffle<RepeatPart<0>>(x, x) * signs_.straight,
              simd::shuffle<RepeatPart<1>>(x, x) * signs_.crossed};
    } else {
      return {x, V{}};
    }
  }

  EMMER_HOST_INLINE static V times(V const& entries, Factor const& x) {
    if constexpr (is_complex<Entry>) {
      return entries * x.straight + simd::shuffle_xor<1>(entries) * x.crossed;
    } else {
      return entries * x.straight;
    }
  }

  EMMER_HOST_INLINE static void store_totals(V const* vectors, Scalar* totals) {
    simd::HorizontalSums<V, parts>::store(vectors, reinterpret_cast<Real*>(totals));
  }

  template <class Pattern>
  EMMER_HOST_INLINE static V shuffled(V const& a, V const& b) {
    return simd::shuffle<OnElements<Pattern, parts>>(a, b);
  }

 private:
  EMMER_HOST_INLINE static V pairs(Real even, Real odd) {
    return simd::generate<V>([&](int lane) { return lane % 2 == 0 ? even : odd; });
  }

  Factor signs_;
};

/// For contiguous entries.
template <class Entry, class Scalar>
using WidestLanes = std::conditional_t<(simd::native_lanes<RealOf<Scalar>> > 1),
                                       VectorLanes<Entry, Scalar>, OneLane<Entry, Scalar>>;

/// Operands::update on a vector of neighbouring elements of y.
template <class Scalar>
class Updater {
  using Lanes = WidestLanes<Scalar, Scalar>;
  using V = typename Lanes::V;

 public:
  static constexpr int width = Lanes::width;

  EMMER_HOST_INLINE explicit Updater(Operands<Scalar> const& operands)
      : alpha_(operands.alpha), beta_(operands.beta), reads_y_(!is_zero(operands.beta)) {}

  EMMER_HOST_INLINE void operator()(Scalar* y, V const& sums) const {
    V result = alpha_.times(sums);
    if (reads_y_) result += beta_.times(Lanes::scalars(y));
    simd::store(y, result);
  }

 private:
  /// detail::scaled on a vector.
  struct Scale {
    Scalar value;
    typename Lanes::Factor factor = Lanes(false).factor(Lanes::repeated(value));

    EMMER_HOST_INLINE explicit Scale(Scalar const& given) : value(given) {}

    EMMER_HOST_INLINE V times(V const& vector) const {
      if constexpr (is_complex<Scalar>) {
        if (value.im == 0) return vector * value.re;
      }
      return Lanes(false).times(vector, factor);
    }
  };

  Scale alpha_;
  Scale beta_;
  bool reads_y_;
};

/// Finishes the first `count` elements of `y`, given their sums, with the factors of `given`.
template <class Scalar>
void update_run(Operands<Scalar> const& given, Strided<Scalar> y, Scalar const* sums, Index count) {
  constexpr int width = Updater<Scalar>::width;
  Operands<Scalar> const operands{given.alpha, {}, given.beta, y};
  Index i = 0;
  if (y.stride == 1 && count >= width) {
    Updater<Scalar> const update(operands);
    for (; i + width <= count; i += width) {
      backend::prefetch(y.data + i, backend::stream_ahead_bytes);
      update(y.data + i, WidestLanes<Scalar, Scalar>::scalars(sums + i));
    }
  }
  for (; i < count; ++i) operands.update(i, sums[i]);
}

}  // namespace emmer::detail::inline EMMER_ISA::dense
