#pragma once

// What sparse kernels see of x and y. They work on one *bundle* of vectors at a time, through:
//
//   Sum                    an element of each vector of a bundle
//   contiguous             whether x, and the matrix's columns and values, have no gaps
//   bundles(), bundle(i)   how many there are, and one of them
//   x(column), update(row, sum)

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/core/product.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

using detail::times;

template <class Scalar, bool Contiguous>
struct OneVector {
  using Sum = Scalar;
  static constexpr bool contiguous = Contiguous;

  Operands<Scalar> operands;

  KOKKOS_FORCEINLINE_FUNCTION static constexpr Index bundles() { return 1; }
  KOKKOS_FORCEINLINE_FUNCTION OneVector const& bundle(Index /*number*/) const { return *this; }

  KOKKOS_FORCEINLINE_FUNCTION Sum x(Index column) const {
    return backend::load_read_only(&operands.x.template at<Contiguous>(column));
  }

  KOKKOS_FORCEINLINE_FUNCTION void update(Index row, Sum const& sum) const {
    operands.update(row, sum);
  }
};

template <class Scalar, int Width>
struct Bundle {
  Scalar element[Width];

  KOKKOS_FORCEINLINE_FUNCTION void operator+=(Bundle const& other) {
    EMMER_UNROLL
    for (int i = 0; i < Width; ++i) element[i] += other.element[i];
  }
};

template <class Entry, class Scalar, int Width>
KOKKOS_FORCEINLINE_FUNCTION Bundle<Scalar, Width> times(Entry const& entry,
                                                        Bundle<Scalar, Width> x) {
  EMMER_UNROLL
  for (int i = 0; i < Width; ++i) x.element[i] = times(entry, x.element[i]);
  return x;
}

/// At least `Width` vectors. If `Packed`, a bundle of x is one backend::load_pack.
template <class Scalar, int Width, bool Packed>
struct ManyVectors : VectorSet<Scalar> {
  using Sum = Bundle<Scalar, Width>;
  static constexpr bool contiguous = false;

  /// The last bundle ends with the last vector, and so may start with some of the bundle before.
  int repeated = 0;

  KOKKOS_FORCEINLINE_FUNCTION Index bundles() const { return ceil_div(this->count, Width); }

  KOKKOS_FORCEINLINE_FUNCTION ManyVectors bundle(Index number) const {
    Index const first = lesser(number * Width, this->count - Width);
    return {{this->vector(first), Width, this->x_step, this->y_step},
            static_cast<int>(number * Width - first)};
  }

  KOKKOS_FORCEINLINE_FUNCTION Sum x(Index column) const {
    Scalar const* const first = &this->operands.x[column];
    Sum loaded;
    if constexpr (Packed) {
      auto const pack = backend::load_pack<Width>(first);
      EMMER_UNROLL
      for (int i = 0; i < Width; ++i) loaded.element[i] = pack.element[i];
    } else {
      EMMER_UNROLL
      for (int i = 0; i < Width; ++i)
        loaded.element[i] = backend::load_read_only(first + i * this->x_step);
    }
    return loaded;
  }

  KOKKOS_FORCEINLINE_FUNCTION void update(Index row, Sum const& sum) const {
    EMMER_UNROLL
    for (int i = 0; i < Width; ++i) {
      if (i >= repeated) this->vector(i).update(row, sum.element[i]);
    }
  }
};

/// A thread's or a team's part of a row that it does not finish.
template <class Sum>
struct Carry {
  Index row;  ///< Negative for none.
  Sum sum;
};

/// The same vectors, for a product that adds to what an earlier one left in y.
template <class Vectors>
Vectors adding(Vectors vectors) {
  vectors.operands.beta = to_scalar<decltype(vectors.operands.beta)>(1);
  return vectors;
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
