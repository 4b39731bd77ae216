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

/// The arrays of a matrix, before any transpose. Their indices are validated if the call `waits`
/// anyway, and else are left to its kernels.
template <class Space, MatrixArgument Matrix>
auto checked_arrays(char const* function, Space const& space, Matrix const& matrix, bool waits) {
  auto const source = stored(matrix);
  auto arrays = arrays_of(source);
  auto& pattern = pattern_of(arrays);
  if constexpr (is_transposed<Matrix>) require_transposable(function, pattern);
  require(source.nnz() == 0 || (source.rows() > 0 && source.cols() > 0), function, "a matrix of ",
          source.rows(), " x ", source.cols(), " cannot have ", source.nnz(), " entries");
  if (waits || validate_every_call) {
    validate_pattern(function, space, pattern, AnyBsr<StoredMatrix<Matrix>>);
  } else {
    pattern.unchecked_in = function;
  }
  return arrays;
}

/// One call of a conversion, which gives convert(arrays).
template <class Space, MatrixArgument Matrix, class Convert>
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

template <class Space, MatrixArgument Matrix, class Y>
auto checked_matrix(Space const& space, Matrix const& matrix, Y const& y) {
  auto const source = stored(matrix);
  require_apart("spmv", "the matrix's values", source.values(), "y", y);
  auto arrays = checked_arrays("spmv", space, matrix, /*waits=*/false);
  if constexpr (is_transposed<Matrix>) {
    return ReducedMatrix<TransposedArrays<decltype(arrays)>>{
        {arrays, matrix.conjugated}, source.cols(), source.rows(), source.nnz(), true};
  } else {
    return ReducedMatrix<decltype(arrays)>{arrays, source.rows(), source.cols(), source.nnz(),
                                           pattern_of(arrays).is_contiguous()};
  }
}

/// The elements of `out`, which must suit the matrix.
template <class Space, class Matrix, class Out>
auto checked_diagonal(Matrix const& matrix, Out const& out) {
  check_memory<Space, Matrix>();
  static_assert(rank_of<Out> == 1 && is_writable<Out> &&
                    std::is_same_v<ScalarOf<ElementOf<Out>>, ScalarOf<typename Matrix::value_type>>,
                "emmer: the diagonal goes to a View of rank 1, of the matrix's value type.");
  static_assert(can_access<Space, Out>,
                "emmer: the diagonal must be in memory that the execution space can reach.");
  Index const length = lesser(matrix.rows(), matrix.cols());
  require(extent_of(out) == length, "diagonal", "the matrix is ", matrix.rows(), " x ",
          matrix.cols(), ", so out needs ", length, " elements, but it has ", extent_of(out));
  if constexpr (CsrOrBsr<Matrix>)
    require_apart("diagonal", "the matrix's values", matrix.values(), "out", out);
  require_distinct_elements("diagonal", "out", out);
  return Strided<ScalarOf<ElementOf<Out>>>{as_scalars(out.data()), strided(out).stride};
}

template <class Space, class Matrix, class Alpha, class X, class Beta, class Y>
constexpr auto check_types() {
  check_memory<Space, Matrix>();
  static_assert(rank_of<X> == rank_of<Y> && (rank_of<X> == 1 || rank_of<X> == 2),
                "emmer: x and y must both have rank 1, or both rank 2.");
  check_product_types<Space, typename Matrix::value_type, Alpha, X, Beta, Y>();
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
