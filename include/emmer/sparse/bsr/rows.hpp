#pragma once

// The product with blocks, an entry at a time, for all that the quick kernels leave.

#include <Kokkos_Core.hpp>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/float_bits.hpp"
#include "emmer/sparse/bsr/arrays.hpp"
#include "emmer/sparse/vectors.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

/// Row i of a block row, without its holes. The indices must be valid.
template <class Bsr, class Vectors>
KOKKOS_FORCEINLINE_FUNCTION typename Vectors::Sum sum_of_scalar_row(Bsr const& bsr,
                                                                    Vectors const& vectors,
                                                                    Index block_row, int i) {
  typename Vectors::Sum sum{};
  EMMER_NO_UNROLL
  for (auto [block, end] = bsr.blocks.row(block_row); block < end; ++block) {
    Index const first_column = bsr.blocks.column(block) * bsr.size;
    EMMER_NO_UNROLL
    for (int j = 0; j < bsr.size; ++j) {
      if (bsr.has_entry(block, i, j))
        sum += times(bsr.value(block, i, j), vectors.x(first_column + j));
    }
  }
  return sum;
}

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION bool has_nan(Scalar const& sum) {
  if constexpr (is_complex<Scalar>) {
    return has_nan(sum.re) || has_nan(sum.im);
  } else {
    return backend::FloatBits<Scalar>(sum).is_nan();
  }
}

template <class Scalar, int Width>
KOKKOS_FORCEINLINE_FUNCTION bool has_nan(Bundle<Scalar, Width> const& sums) {
  bool found = false;
  EMMER_UNROLL
  for (int i = 0; i < Width; ++i) found |= has_nan(sums.element[i]);
  return found;
}

/// Takes a sum in which the holes were zeros. That is right unless one of them met an infinity or a
/// NaN in x, and then it is a NaN.
template <class Bsr, class Vectors>
KOKKOS_FORCEINLINE_FUNCTION void finish_scalar_row(Bsr const& bsr, Vectors const& vectors,
                                                   Index block_row, int i,
                                                   typename Vectors::Sum sum) {
  if (bsr.masks != nullptr && has_nan(sum)) sum = sum_of_scalar_row(bsr, vectors, block_row, i);
  vectors.update(block_row * bsr.size + i, sum);
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
