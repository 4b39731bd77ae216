#pragma once

// From the user's Views to what kernels see.

#include <Kokkos_Core.hpp>
#include <type_traits>

#include "emmer/core/concepts.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/core/product.hpp"
#include "emmer/core/transposed.hpp"
#include "emmer/dense/batch.hpp"
#include "emmer/dense/matrix.hpp"

namespace emmer::detail::inline EMMER_ISA::dense {

template <AnyView View>
KOKKOS_FUNCTION View const& stored(View const& view) {
  return view;
}

template <AnyView View>
KOKKOS_FUNCTION View const& stored(Transposed<View> const& transposed) {
  return transposed.matrix;
}

/// A View, or the transpose of one.
template <class T>
concept DenseMatrix = requires(T const& matrix) { dense::stored(matrix); };

template <DenseMatrix T>
using StoredView = std::remove_cvref_t<decltype(dense::stored(std::declval<T const&>()))>;

/// The matrix in the last two axes; of a batch, the first.
template <AnyView View>
KOKKOS_FUNCTION Matrix<ScalarOf<ElementOf<View>>> reduced(View const& view) {
  constexpr int axis = greater(rank_of<View> - 2, 0);
  return {as_scalars(view.data()), extent_of(view, axis),     extent_of(view, axis + 1),
          stride_of(view, axis),   stride_of(view, axis + 1), false};
}

template <AnyView View>
KOKKOS_FUNCTION Matrix<ScalarOf<ElementOf<View>>> reduced(Transposed<View> const& transposed) {
  auto const matrix = reduced(transposed.matrix);
  return {matrix.data,       matrix.cols,       matrix.rows,
          matrix.col_stride, matrix.row_stride, transposed.conjugated};
}

/// Throws unless there is an x and a y for each matrix.
template <AnyView Matrices, AnyView X, AnyView Y>
BatchStrides checked_steps(Matrices const& matrices, X const& x, Y const& y) {
  Index const count = extent_of(matrices);
  require(extent_of(x) == count && extent_of(y) == count, "gemv", "the batch has ", count,
          " matrices, but x has ", extent_of(x), " vectors and y ", extent_of(y));
  if (count < 2) return {count, 0, 0, 0};
  return {count, stride_of(matrices), stride_of(x), stride_of(y)};
}

}  // namespace emmer::detail::inline EMMER_ISA::dense
