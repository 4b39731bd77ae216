#pragma once

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <type_traits>

#include "emmer/core/concepts.hpp"
#include "emmer/core/context.hpp"
#include "emmer/core/overlap.hpp"
#include "emmer/core/product.hpp"
#include "emmer/core/transposed.hpp"
#include "emmer/dense/dispatch.hpp"
#include "emmer/dense/settings.hpp"

namespace emmer {

/// y = alpha M x + beta y, for a rank-2 View M, transposed(M) or conjugate_transposed(M).
template <detail::Executor On, detail::Number Alpha, detail::dense::DenseMatrix Matrix,
          detail::AnyView X, detail::Number Beta, detail::AnyView Y>
void gemv(On&& on, Alpha alpha, Matrix const& matrix, X const& x, Beta beta, Y const& y) {
  using namespace detail;
  using View = std::remove_cvref_t<decltype(dense::stored(matrix))>;
  static_assert(rank_of<View> == 2, "emmer: the matrix must have rank 2.");
  static_assert(can_access<SpaceOf<On>, View>,
                "emmer: the matrix must be in memory that the execution space can reach.");
  auto const entries = dense::reduced(matrix);
  static_assert(rank_of<X> == 1 && rank_of<Y> == 1, "emmer: x and y must have rank 1.");
  check_product_types<SpaceOf<On>, ElementOf<View>, Alpha, X, Beta, Y>();
  check_vectors("gemv", entries.rows, entries.cols, x, y);
  auto const operands = operands_of(alpha, x, beta, y);
  require_apart("gemv", "the matrix", dense::stored(matrix), "y", y);
  auto&& context = context_of(on);
  auto const settings = settings_of<GemvSettings>(context);
  dense::check_settings(settings);

  Kokkos::Profiling::ScopedRegion const region("emmer::gemv");
  dense::multiply(context, settings, entries, operands);
}

}  // namespace emmer
