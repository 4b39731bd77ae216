#pragma once

// The two forms of the data. In memory it is lines of elements. In the kernels it is rows: a vector
// of real parts and one of imaginary parts, so that arithmetic needs no shuffles.

#include <type_traits>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/simd/partial.hpp"
#include "emmer/backend/simd/transpose.hpp"
#include "emmer/backend/simd/vector.hpp"
#include "emmer/core/complex.hpp"

namespace emmer::detail::inline EMMER_ISA::fourier::cpu {

/// Evenly spaced lines of evenly spaced elements.
template <class T>
struct Lines {
  T* data;
  Index along;
  Index across;

  T* at(Index line, Index element = 0) const { return data + line * across + element * along; }
  Lines from(Index line, Index element = 0) const { return {at(line, element), along, across}; }
  Lines<T const> read_only() const { return {data, along, across}; }
};

template <class Real>
using Row = Complex<simd::Vector<Real>>;

/// The rows that fill half of a common L1 cache.
template <class Real>
inline constexpr int cached_rows = 16384 / sizeof(Row<Real>);

/// The rows of scratch that `count` elements take.
template <class T>
constexpr Index rows_for(Index count) {
  return ceil_div(count * Index{sizeof(T)}, sizeof(Row<RealOf<T>>));
}

/// The row that load_row would make of element(0), element(1) and so on.
template <class V, class Element>
Complex<V> generate_row(Element const& element) {
  simd::LaneOf<V> parts[2][simd::lanes_of<V>];
  EMMER_NO_UNROLL
  for (int lane = 0; lane < simd::lanes_of<V>; ++lane) {
    auto const value = element(simd::pair_in_lane<V>(lane));
    parts[0][lane] = value.re;
    parts[1][lane] = value.im;
  }
  return {simd::load<V>(parts[0]), simd::load<V>(parts[1])};
}

template <class V>
EMMER_HOST_INLINE Complex<V> unzipped(V const& low, V const& high) {
  V parts[2] = {low, high};
  simd::unzip(parts);
  return {parts[0], parts[1]};
}

/// Neighbouring elements as a row. Lane i holds element simd::pair_in_lane(i).
template <class Real, class V = simd::Vector<Real>>
EMMER_HOST_INLINE Complex<V> load_row(Complex<Real> const* elements) {
  auto const* const reals = reinterpret_cast<Real const*>(elements);
  return unzipped(simd::load<V>(reals), simd::load<V>(reals + simd::lanes_of<V>));
}

/// Undoes load_row, with a place of its own for each half of the elements.
template <class V>
EMMER_HOST_INLINE void store_row(simd::LaneOf<V>* low, simd::LaneOf<V>* high,
                                 Complex<V> const& row) {
  V parts[2] = {row.re, row.im};
  simd::zip(parts);
  simd::store(low, parts[0]);
  simd::store(high, parts[1]);
}

template <class V>
EMMER_HOST_INLINE void store_row(Complex<simd::LaneOf<V>>* elements, Complex<V> const& row) {
  auto* const reals = reinterpret_cast<simd::LaneOf<V>*>(elements);
  store_row(reals, reals + simd::lanes_of<V>, row);
}

/// The row of the same elements in the opposite order.
template <class Real>
EMMER_HOST_INLINE Row<Real> reversed(Row<Real> const& row) {
  constexpr int last = simd::native_lanes<Real> - 1;
  return {simd::shuffle_xor<last>(row.re), simd::shuffle_xor<last>(row.im)};
}

/// From neighbouring reals to the lanes in which load_row puts elements, or back.
template <class V, bool Back>
struct RowOrder {
  KOKKOS_FUNCTION static constexpr int source(int lane) {
    constexpr int lanes = simd::lanes_of<V>;
    constexpr int half = greater(lanes / 2, 1);
    constexpr int run = greater(simd::lanes_per_block<V> / 2, 1);
    if (Back) return lane % half / run * 2 * run + lane / half * run + lane % run;
    return lane / run % 2 * half + lane / (2 * run) * run + lane % run;
  }
};

template <std::floating_point Real, int Lanes = simd::native_lanes<Real>>
EMMER_HOST_INLINE auto load_row(Real const* elements) {
  using V = simd::Vector<Real, Lanes>;
  V const vector = simd::load<V>(elements);
  return simd::shuffle<RowOrder<V, false>>(vector, vector);
}

template <class V>
EMMER_HOST_INLINE void store_row(simd::LaneOf<V>* elements, V const& row) {
  simd::store(elements, simd::shuffle<RowOrder<V, true>>(row, row));
}

/// load_row and store_row for fewer elements than lanes.
template <class Real>
class PartialRow {
  using V = simd::Vector<Real>;
  static constexpr int lanes = simd::native_lanes<Real>;

 public:
  explicit PartialRow(int count)
      : reals_(count), low_(lesser(2 * count, lanes)), high_(greater(2 * count - lanes, 0)) {}

  EMMER_HOST_INLINE Row<Real> load(Complex<Real> const* elements) const {
    auto const* const reals = reinterpret_cast<Real const*>(elements);
    return unzipped(low_.load(reals), high_.load(reals + lanes));
  }

  EMMER_HOST_INLINE void store(Complex<Real>* elements, Row<Real> const& row) const {
    auto* const reals = reinterpret_cast<Real*>(elements);
    V parts[2] = {row.re, row.im};
    simd::zip(parts);
    low_.store(reals, parts[0]);
    high_.store(reals + lanes, parts[1]);
  }

  EMMER_HOST_INLINE V load(Real const* elements) const {
    V const vector = reals_.load(elements);
    return simd::shuffle<RowOrder<V, false>>(vector, vector);
  }

  EMMER_HOST_INLINE void store(Real* elements, V const& row) const {
    reals_.store(elements, simd::shuffle<RowOrder<V, true>>(row, row));
  }

 private:
  simd::FirstLanes<Real> reals_;
  simd::FirstLanes<Real> low_;
  simd::FirstLanes<Real> high_;
};

}  // namespace emmer::detail::inline EMMER_ISA::fourier::cpu
