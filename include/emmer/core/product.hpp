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
KOKKOS_FUNCTION Scalar to_scalar(From const& number) {
  using Real = RealOf<Scalar>;
  if constexpr (is_complex<From>) {
    // std::complex's members are not callable in device code.
    auto const* const parts = reinterpret_cast<RealOf<From> const*>(&number);
    return {static_cast<Real>(parts[0]), static_cast<Real>(parts[1])};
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

/// alpha or beta times a value. A factor with no imaginary part scales each of the value's parts,
/// where a complex product would turn an infinity in one into a NaN in the other.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar scaled(Scalar const& factor, Scalar const& value) {
  if constexpr (is_complex<Scalar>) {
    if (factor.im == 0) return value * factor.re;
  }
  return factor * value;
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
    y[row] = is_zero(beta) ? scaled(alpha, sum) : scaled(alpha, sum) + scaled(beta, y[row]);
  }
};

/// The columns of an x and a y of rank 2.
template <class Scalar>
struct VectorSet {
  Operands<Scalar> operands;  ///< Of the first.
  Index count = 1;
  Index x_step = 0;
  Index y_step = 0;

  KOKKOS_FORCEINLINE_FUNCTION Operands<Scalar> vector(Index i) const {
    Operands<Scalar> moved = operands;
    moved.x.data += i * x_step;
    moved.y.data += i * y_step;
    return moved;
  }
};

/// The checks on the types of a product with a matrix of `Entry`, but for the ranks.
template <class Space, class Entry, class Alpha, class X, class Beta, class Y>
KOKKOS_FUNCTION constexpr auto check_product_types() {
  using Scalar = ScalarOf<ElementOf<Y>>;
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
}

/// The first of the vectors that lie along `axis` of x and y.
template <class Alpha, class X, class Beta, class Y, class Scalar = ScalarOf<ElementOf<Y>>>
KOKKOS_FUNCTION Operands<Scalar> operands_of(Alpha alpha, X const& x, Beta beta, Y const& y,
                                             int axis = 0) {
  return {to_scalar<Scalar>(alpha),
          {as_scalars(x.data()), extent_of(x, axis) > 1 ? stride_of(x, axis) : 1},
          to_scalar<Scalar>(beta),
          {as_scalars(y.data()), extent_of(y, axis) > 1 ? stride_of(y, axis) : 1}};
}

/// Throws unless the vectors along `axis` of x and y suit a `rows` x `cols` matrix and lie apart.
template <class X, class Y>
void check_vectors(char const* function, Index rows, Index cols, X const& x, Y const& y,
                   int axis = 0) {
  require(extent_of(x, axis) == cols && extent_of(y, axis) == rows, function, "the matrix is ",
          rows, " x ", cols, ", so x needs ", cols, " elements and y ", rows, ", but they have ",
          extent_of(x, axis), " and ", extent_of(y, axis));
  require_apart(function, "x", x, "y", y);
  require_distinct_elements(function, "y", y);
}

/// The same for an x and a y of rank 1, or with a vector in each column.
template <class Alpha, class X, class Beta, class Y>
VectorSet<ScalarOf<ElementOf<Y>>> checked_vectors(char const* function, Index rows, Index cols,
                                                  Alpha alpha, X const& x, Beta beta, Y const& y) {
  check_vectors(function, rows, cols, x, y);
  if constexpr (rank_of<X> == 2) {
    require(extent_of(x, 1) == extent_of(y, 1), function, "x has ", extent_of(x, 1),
            " columns but y has ", extent_of(y, 1));
    return {operands_of(alpha, x, beta, y), extent_of(x, 1), stride_of(x, 1), stride_of(y, 1)};
  } else {
    return {operands_of(alpha, x, beta, y)};
  }
}

/// y = beta y: the whole product where alpha is 0 or the matrix has no entries.
template <class Scalar>
struct ScaleY {
  Scalar beta;
  Strided<Scalar> y;

  KOKKOS_FUNCTION void operator()(Index row) const {
    y[row] = is_zero(beta) ? Scalar{} : scaled(beta, y[row]);
  }
};

/// ScaleY on lines of `length` elements that lie `pitch` apart.
template <class Scalar>
struct ScaleLines {
  Scalar beta;
  Strided<Scalar> first;
  Index length;
  Index pitch;

  KOKKOS_FUNCTION void operator()(Index i) const {
    ScaleY<Scalar>{beta, {first.data + i / length * pitch, first.stride}}(i % length);
  }
};

/// ScaleY on `count` vectors of `length` that lie `step` apart, in the order of their memory.
template <class Scalar>
ScaleLines<Scalar> scale_vectors(Operands<Scalar> const& first, Index length, Index count,
                                 Index step) {
  if (first.y.stride <= step) return {first.beta, first.y, length, step};
  return {first.beta, {first.y.data, step}, count, first.y.stride};
}

}  // namespace emmer::detail
