#pragma once

#include <Kokkos_Core.hpp>

#include "emmer/core/concepts.hpp"
#include "emmer/core/context.hpp"
#include "emmer/core/overlap.hpp"
#include "emmer/core/product.hpp"
#include "emmer/core/transposed.hpp"
#include "emmer/dense/arguments.hpp"
#include "emmer/dense/compiled.hpp"
#include "emmer/dense/dispatch.hpp"
#include "emmer/dense/settings.hpp"
#include "emmer/dense/team.hpp"
#include "emmer/primitives/call.hpp"
#include "emmer/primitives/in_team.hpp"

namespace emmer::inline EMMER_ISA {

/// y = alpha M x + beta y, for a View M, transposed(M) or conjugate_transposed(M). M has rank 2 and
/// the vectors rank 1, or rank 2 with a vector in each column. A batch has an M of rank 3 and
/// vectors of rank 2, whose first axes count the products.
template <detail::Executor On, detail::Number Alpha, detail::dense::DenseMatrix Matrix,
          detail::AnyView X, detail::Number Beta, detail::AnyView Y>
void gemv(On&& on, Alpha alpha, Matrix const& matrix, X const& x, Beta beta, Y const& y) {
  using namespace detail;
  using View = dense::StoredView<Matrix>;
  constexpr bool is_batch = rank_of<View> == 3;
  static_assert(rank_of<View> == 2 || is_batch,
                "emmer: the matrix must have rank 2, or rank 3 for a batch.");
  static_assert(rank_of<Y> == rank_of<X> && (rank_of<X> == 2 || (rank_of<X> == 1 && !is_batch)),
                "emmer: x and y must have rank 1, or rank 2 for a batch or for several vectors.");
  static_assert(can_access<SpaceOf<On>, View>,
                "emmer: the matrix must be in memory that the execution space can reach.");
  check_product_types<SpaceOf<On>, ElementOf<View>, Alpha, X, Beta, Y>();
  auto const entries = dense::reduced(matrix);
  require_apart("gemv", "the matrix", dense::stored(matrix), "y", y);
  run_call("gemv", on, [&](ContextOf<On>& context) {
    if constexpr (is_batch) {
      check_vectors("gemv", entries.rows, entries.cols, x, y, /*axis=*/1);
      dense::multiply(context, entries, operands_of(alpha, x, beta, y, /*axis=*/1),
                      dense::checked_steps(dense::stored(matrix), x, y));
    } else {
      auto const vectors = checked_vectors("gemv", entries.rows, entries.cols, alpha, x, beta, y);
      auto const settings = settings_of<GemvSettings>(context);
      dense::check_settings("gemv", settings);
      if constexpr (rank_of<X> == 2) {
        dense::multiply(context, settings, entries, vectors);
      } else {
        dense::multiply(context, settings, entries, vectors.operands);
      }
    }
  });
}

namespace team {

/// y = alpha M x + beta y inside a kernel, for one matrix. All of the team call it, and it begins
/// and ends with a barrier. It takes no scratch. A kernel cannot throw, so wrong extents abort.
template <detail::TeamMember Member, detail::Number Alpha, detail::dense::DenseMatrix Matrix,
          detail::AnyView X, detail::Number Beta, detail::AnyView Y>
KOKKOS_FUNCTION void gemv(Member const& member, Alpha alpha, Matrix const& matrix, X const& x,
                          Beta beta, Y const& y) {
  using namespace detail;
  using Space = typename Member::execution_space;
  using View = dense::StoredView<Matrix>;
  static_assert(rank_of<View> == 2 && rank_of<X> == 1 && rank_of<Y> == 1,
                "emmer: team::gemv takes a matrix of rank 2, and x and y of rank 1.");
  static_assert(can_access<Space, View>,
                "emmer: the matrix must be in memory that the execution space can reach.");
  check_product_types<Space, ElementOf<View>, Alpha, X, Beta, Y>();
  auto const entries = dense::reduced(matrix);
  check_team_vectors(entries.rows, entries.cols, x, y,
                     "emmer::team::gemv: x needs an element for each column, and y for each row",
                     "emmer::team::gemv: x and y overlap, or y has a stride of 0");
  dense::multiply_by_team(member, entries, operands_of(alpha, x, beta, y));
}

}  // namespace team
}  // namespace emmer::inline EMMER_ISA
