#pragma once

#include "emmer/arch/launch.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/core/overlap.hpp"
#include "emmer/core/product.hpp"
#include "emmer/sparse/csr_matrix.hpp"
#include "emmer/sparse/ellpack_r_matrix.hpp"
#include "emmer/sparse/product_cpu.hpp"
#include "emmer/sparse/product_gpu.hpp"
#include "emmer/sparse/settings.hpp"

namespace emmer::detail::sparse {

template <class Matrix>
inline constexpr bool is_csr = false;
template <class Value, class Memory, class Ordinal, class Offset>
inline constexpr bool is_csr<CsrMatrix<Value, Memory, Ordinal, Offset>> = true;

template <class Matrix>
concept SparseMatrix = requires(Matrix const& matrix) { sparse::arrays_of(matrix); };

inline void check_settings(SpmvSettings const& settings) {
  int const lanes = settings.lanes_per_row;
  require(lanes == 0 || (is_power_of_two(lanes) && lanes <= product_threads), "spmv",
          "SpmvSettings::lanes_per_row is ", lanes, ", but must be 0 or a power of two up to ",
          product_threads);
}

template <bool Contiguous, class Space, class Matrix, class Scalar>
void run_kernel(Space const& space, [[maybe_unused]] SpmvSettings const& settings,
                Matrix const& matrix, Operands<Scalar> const& operands) {
  if constexpr (arch::is_gpu<Space>) {
    multiply_gpu<Contiguous>(space, settings.lanes_per_row, arrays_of(matrix), matrix.nnz(),
                             operands);
  } else {
    multiply_cpu<Contiguous>(space, arrays_of(matrix), operands);
  }
}

template <class Space, class Matrix, class Scalar>
void multiply(Space const& space, SpmvSettings const& settings, Matrix const& matrix,
              Operands<Scalar> const& operands) {
  bool contiguous = operands.x.stride == 1;
  if constexpr (is_csr<Matrix>) {
    auto const csr = arrays_of(matrix);
    contiguous &= csr.columns.stride == 1 && csr.values.stride == 1;
  }
  if (matrix.nnz() == 0 || is_zero(operands.alpha)) {
    arch::launch_range(space, "emmer::sparse::scale", matrix.rows(),
                       ScaleY<Scalar>{operands.beta, operands.y});
  } else if (contiguous) {
    run_kernel<true>(space, settings, matrix, operands);
  } else {
    run_kernel<false>(space, settings, matrix, operands);
  }
}

}  // namespace emmer::detail::sparse
