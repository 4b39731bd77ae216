#pragma once

// What the sparse and the dense y = alpha A x + beta y have in common.

#include <Kokkos_Core.hpp>
#include <type_traits>

#include "emmer/core/complex.hpp"
#include "emmer/core/concepts.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/core/overlap.hpp"
#include "emmer/core/strided.hpp"

namespace emmer::detail {

template <class T>
concept Number = std::is_arithmetic_v<RealOf<T>>;

template <class Scalar, Number From>
Scalar to_scalar(From const& number) {
  using Real = RealOf<Scalar>;
  if constexpr (is_complex<From>) {
    return {static_cast<Real>(number.real()), static_cast<Real>(number.imag())};
  } else if constexpr (is_complex<Scalar>) {
    return {static_cast<Real>(number), 0};
  } else {
    return static_cast<Real>(number);
  }
}

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION bool is_zero(Scalar const& value) {
  if constexpr (is_complex<Scalar>) {
    return value.re == 0 && value.im == 0;
  } else {
    return value == 0;
  }
}

/// A matrix entry times an element of x, in the precision of x.
template <class Entry, class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar times(Entry const& entry, Scalar const& x) {
  using Real = RealOf<Scalar>;
  if constexpr (is_complex<Entry>) {
    return x * Scalar{static_cast<Real>(entry.re), static_cast<Real>(entry.im)};
  } else {
    return x * static_cast<Real>(entry);
  }
}

/// Everything in a product but the matrix.
template <class Scalar>
struct Operands {
  Scalar alpha;
  Strided<Scalar const> x;
  Scalar beta;
  Strided<Scalar> y;

  /// Finishes a row, given its sum. y is not read where beta is 0, so that a NaN there goes.
  KOKKOS_FORCEINLINE_FUNCTION void update(Index row, Scalar const& sum) const {
    y[row] = is_zero(beta) ? alpha * sum : alpha * sum + beta * y[row];
  }
};

/// The checks on types and extents, for a `rows` x `cols` matrix of `Entry`.
template <class Space, class Entry, class Alpha, class X, class Beta, class Y>
Operands<ScalarOf<ElementOf<Y>>> checked_operands(char const* function, Index rows, Index cols,
                                                  Alpha alpha, X const& x, Beta beta, Y const& y) {
  using Scalar = ScalarOf<ElementOf<Y>>;
  static_assert(rank_of<X> == 1 && rank_of<Y> == 1, "emmer: x and y must have rank 1.");
  static_assert(is_writable<Y>, "emmer: y must not be a View of const.");
  static_assert(FloatingScalar<Entry> && FloatingScalar<Scalar>,
                "emmer: products take float, double and complex numbers of those.");
  static_assert(std::is_same_v<ScalarOf<ElementOf<X>>, Scalar>,
                "emmer: x and y must have the same element type.");
  static_assert(is_complex<Scalar> || !(is_complex<Entry> || is_complex<Alpha> || is_complex<Beta>),
                "emmer: a complex matrix, alpha or beta needs complex x and y.");
  static_assert(sizeof(RealOf<Entry>) <= sizeof(RealOf<Scalar>),
                "emmer: x and y must have at least the precision of the matrix.");
  static_assert(can_access<Space, X, Y>,
                "emmer: x and y must be in memory that the execution space can reach.");

  require(extent_of(x) == cols && extent_of(y) == rows, function, "the matrix is ", rows, " x ",
          cols, ", so x needs ", cols, " elements and y ", rows, ", but they have ", extent_of(x),
          " and ", extent_of(y));
  require_apart(function, "x", x, "y", y);
  return {to_scalar<Scalar>(alpha),
          {as_scalars(x.data()), strided(x).stride},
          to_scalar<Scalar>(beta),
          {as_scalars(y.data()), strided(y).stride}};
}

/// y = beta y: the whole product where alpha is 0 or the matrix has no entries.
template <class Scalar>
struct ScaleY {
  Scalar beta;
  Strided<Scalar> y;

  KOKKOS_FUNCTION void operator()(Index row) const {
    y[row] = is_zero(beta) ? Scalar{} : beta * y[row];
  }
};

}  // namespace emmer::detail
