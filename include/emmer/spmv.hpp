#pragma once

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <type_traits>

#include "emmer/core/concepts.hpp"
#include "emmer/core/context.hpp"
#include "emmer/core/overlap.hpp"
#include "emmer/core/product.hpp"
#include "emmer/sparse/csr_matrix.hpp"
#include "emmer/sparse/dispatch.hpp"
#include "emmer/sparse/ellpack_r_matrix.hpp"
#include "emmer/sparse/settings.hpp"
#include "emmer/sparse/to_ellpack_r.hpp"
#include "emmer/sparse/validation.hpp"

namespace emmer {

/// Throws unless the row offsets rise from 0 to nnz() and every column is within the matrix.
/// Reads device data, and so waits.
template <detail::Executor On, detail::FloatingScalar Value, class Memory,
          detail::IndexInteger Ordinal, detail::IndexInteger Offset>
void validate(On&& on, CsrMatrix<Value, Memory, Ordinal, Offset> const& matrix) {
  using namespace detail;
  static_assert(can_access<SpaceOf<On>, Memory>,
                "emmer: the matrix must be in memory that the execution space can reach.");
  Kokkos::Profiling::ScopedRegion const region("emmer::validate");
  sparse::validate_csr(space_of(on), matrix);
}

/// A copy of the matrix in ELLPACK-R, which suits rows of nearly equal length.
template <detail::Executor On, detail::FloatingScalar Value, class Memory,
          detail::IndexInteger Ordinal, detail::IndexInteger Offset>
EllpackRMatrix<std::remove_const_t<Value>, typename detail::SpaceOf<On>::memory_space, Ordinal>
to_ellpack_r(On&& on, CsrMatrix<Value, Memory, Ordinal, Offset> const& matrix) {
  using namespace detail;
  static_assert(can_access<SpaceOf<On>, Memory>,
                "emmer: the matrix must be in memory that the execution space can reach.");
  if constexpr (validate_every_call) validate(on, matrix);
  Kokkos::Profiling::ScopedRegion const region("emmer::to_ellpack_r");
  return sparse::convert_to_ellpack_r(space_of(on), matrix);
}

/// y = alpha A x + beta y, for a CsrMatrix or an EllpackRMatrix.
template <detail::Executor On, detail::Number Alpha, detail::sparse::SparseMatrix Matrix,
          detail::AnyView X, detail::Number Beta, detail::AnyView Y>
void spmv(On&& on, Alpha alpha, Matrix const& matrix, X const& x, Beta beta, Y const& y) {
  using namespace detail;
  static_assert(can_access<SpaceOf<On>, Matrix>,
                "emmer: the matrix must be in memory that the execution space can reach.");
  static_assert(rank_of<X> == 1 && rank_of<Y> == 1, "emmer: x and y must have rank 1.");
  check_product_types<SpaceOf<On>, typename Matrix::value_type, Alpha, X, Beta, Y>();
  check_vectors("spmv", matrix.rows(), matrix.cols(), x, y);
  auto const operands = operands_of(alpha, x, beta, y);
  if constexpr (sparse::is_csr<Matrix>) {
    require_apart("spmv", "the matrix's values", matrix.values(), "y", y);
    if constexpr (validate_every_call) validate(on, matrix);
  }
  auto&& context = context_of(on);
  auto const settings = settings_of<SpmvSettings>(context);
  sparse::check_settings(settings);

  Kokkos::Profiling::ScopedRegion const region("emmer::spmv");
  sparse::multiply(context.space(), settings, matrix, operands);
}

}  // namespace emmer
