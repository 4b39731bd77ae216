#pragma once

#include <Kokkos_Core.hpp>

#include "emmer/core/integer.hpp"
#include "emmer/core/product.hpp"
#include "emmer/dense/matrix.hpp"

namespace emmer::detail::inline EMMER_ISA::dense {

/// The number of a batch's products, and the strides from each to the next.
struct BatchStrides {
  Index count;
  Index matrix;
  Index x;
  Index y;
};

/// What kernels see of a batch: its first product, and the way to the others.
template <class Entry, class Scalar>
struct Batch {
  Matrix<Entry> matrix;
  Operands<Scalar> operands;
  BatchStrides steps;

  /// Whether like entries of two matrices lie closer together than any two of one, as they do in
  /// LayoutLeft.
  bool is_interleaved() const {
    return steps.count > 1 && (matrix.rows == 1 || steps.matrix < matrix.row_stride) &&
           (matrix.cols == 1 || steps.matrix < matrix.col_stride);
  }

  KOKKOS_FORCEINLINE_FUNCTION Matrix<Entry> matrix_at(Index product) const {
    Matrix<Entry> moved = matrix;
    moved.data += product * steps.matrix;
    return moved;
  }

  KOKKOS_FORCEINLINE_FUNCTION Operands<Scalar> operands_at(Index product) const {
    Operands<Scalar> moved = operands;
    moved.x.data += product * steps.x;
    moved.y.data += product * steps.y;
    return moved;
  }

  /// Those rows and columns of those products.
  Batch part(Range products, Range rows, Range cols) const {
    Batch cut{matrix_at(products.begin), operands_at(products.begin), steps};
    cut.steps.count = products.end - products.begin;
    cut.matrix.data = cut.matrix.at(rows.begin, cols.begin);
    cut.matrix.rows = rows.end - rows.begin;
    cut.matrix.cols = cols.end - cols.begin;
    cut.operands.x = cut.operands.x.from(cols.begin);
    cut.operands.y = cut.operands.y.from(rows.begin);
    return cut;
  }
};

}  // namespace emmer::detail::inline EMMER_ISA::dense
