#pragma once

// The checks on the arguments of the sparse functions.

#include "emmer/core/concepts.hpp"
#include "emmer/core/context.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/core/product.hpp"
#include "emmer/primitives/call.hpp"
#include "emmer/sparse/csr/transpose.hpp"
#include "emmer/sparse/csr/validation.hpp"
#include "emmer/sparse/dispatch.hpp"
#include "emmer/sparse/vectors.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

template <class Space, class Matrix>
KOKKOS_FUNCTION constexpr auto check_memory() {
  static_assert(can_access<Space, Matrix>,
                "emmer: the matrix must be in memory that the execution space can reach.");
}

/// The arrays of a CSR argument, before any transpose. Their indices are validated if the call
/// `waits` anyway, and else are left to its kernels.
template <class Space, CsrArgument Matrix>
auto checked_arrays(char const* function, Space const& space, Matrix const& matrix, bool waits) {
  auto const csr = stored(matrix);
  auto arrays = arrays_of(csr);
  if constexpr (is_transposed_csr<Matrix>) require_transposable(function, arrays);
  require(csr.nnz() == 0 || (csr.rows() > 0 && csr.cols() > 0), function, "a matrix of ",
          csr.rows(), " x ", csr.cols(), " cannot have ", csr.nnz(), " entries");
  if (waits || validate_every_call) {
    validate_csr(function, space, csr);
  } else {
    arrays.unchecked_in = function;
  }
  return arrays;
}

/// One call of a conversion, which gives convert(arrays).
template <class Space, CsrArgument Matrix, class Convert>
auto run_conversion(char const* function, Space const& space, Matrix const& matrix,
                    Convert const& convert) {
  check_memory<Space, StoredMatrix<Matrix>>();
  return run_call(function, space, [&](Context<Space>& /*context*/) {
    return convert(checked_arrays(function, space, matrix, /*waits=*/true));
  });
}

template <class Space, AnySnapshot Matrix, class Y>
auto checked_matrix(Space const& /*space*/, Matrix const& matrix, Y const& /*y*/) {
  return ReducedMatrix<decltype(storage_of(matrix))>{storage_of(matrix), matrix.rows(),
                                                     matrix.cols(), matrix.nnz(), true};
}

template <class Space, CsrArgument Matrix, class Y>
auto checked_matrix(Space const& space, Matrix const& matrix, Y const& y) {
  require_apart("spmv", "the matrix's values", stored(matrix).values(), "y", y);
  auto csr = checked_arrays("spmv", space, matrix, /*waits=*/false);
  if constexpr (is_transposed_csr<Matrix>) {
    return ReducedMatrix<TransposedArrays<decltype(csr)>>{
        {csr, matrix.conjugated}, csr.cols, csr.rows, csr.nnz, true};
  } else {
    return ReducedMatrix<decltype(csr)>{csr, csr.rows, csr.cols, csr.nnz, csr.is_contiguous()};
  }
}

template <class Space, class Matrix, class Alpha, class X, class Beta, class Y>
constexpr auto check_types() {
  check_memory<Space, Matrix>();
  static_assert(rank_of<X> == rank_of<Y> && (rank_of<X> == 1 || rank_of<X> == 2),
                "emmer: x and y must both have rank 1, or both rank 2.");
  check_product_types<Space, typename Matrix::value_type, Alpha, X, Beta, Y>();
}

template <class Alpha, class X, class Beta, class Y>
VectorSet<ScalarOf<ElementOf<Y>>> checked_vectors(Index rows, Index cols, Alpha alpha, X const& x,
                                                  Beta beta, Y const& y) {
  check_vectors("spmv", rows, cols, x, y);
  if constexpr (rank_of<X> == 2) {
    require(extent_of(x, 1) == extent_of(y, 1), "spmv", "x has ", extent_of(x, 1),
            " columns but y has ", extent_of(y, 1));
    return {operands_of(alpha, x, beta, y), extent_of(x, 1), stride_of(x, 1), stride_of(y, 1)};
  } else {
    return {operands_of(alpha, x, beta, y)};
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
