#pragma once

#include <utility>

#include "emmer/arch/launch.hpp"
#include "emmer/core/concepts.hpp"
#include "emmer/core/product.hpp"
#include "emmer/core/transposed.hpp"
#include "emmer/dense/gemv_cpu.hpp"
#include "emmer/dense/gemv_gpu.hpp"
#include "emmer/dense/matrix.hpp"

namespace emmer::detail::dense {

template <AnyView View>
View const& stored(View const& view) {
  return view;
}

template <AnyView View>
View const& stored(Transposed<View> const& transposed) {
  return transposed.matrix;
}

/// A View, or the transpose of one.
template <class T>
concept DenseMatrix = requires(T const& matrix) { dense::stored(matrix); };

template <AnyView View>
Matrix<ScalarOf<ElementOf<View>>> reduced(View const& view) {
  return {as_scalars(view.data()), extent_of(view, 0), extent_of(view, 1),
          stride_of(view, 0),      stride_of(view, 1), false};
}

template <AnyView View>
Matrix<ScalarOf<ElementOf<View>>> reduced(Transposed<View> const& transposed) {
  auto matrix = reduced(transposed.matrix);
  std::swap(matrix.rows, matrix.cols);
  std::swap(matrix.row_stride, matrix.col_stride);
  matrix.conjugated = transposed.conjugated;
  return matrix;
}

template <class Space, class Entry, class Scalar>
void multiply(Context<Space>& context, GemvSettings const& settings, Matrix<Entry> const& matrix,
              Operands<Scalar> const& operands) {
  if (matrix.rows == 0 || matrix.cols == 0 || is_zero(operands.alpha)) {
    arch::launch_range(context.space(), "emmer::dense::scale", matrix.rows,
                       ScaleY<Scalar>{operands.beta, operands.y});
  } else if constexpr (arch::is_gpu<Space>) {
    gemv_gpu(context, settings, matrix, operands);
  } else {
    gemv_cpu(context, settings, matrix, operands);
  }
}

}  // namespace emmer::detail::dense
