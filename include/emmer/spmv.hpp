#pragma once

// Wherever a CsrMatrix is taken, so is a KokkosSparse::CrsMatrix, with no copy.

#include <Kokkos_Core.hpp>
#include <type_traits>

#include "emmer/core/concepts.hpp"
#include "emmer/core/context.hpp"
#include "emmer/core/overlap.hpp"
#include "emmer/core/product.hpp"
#include "emmer/core/transposed.hpp"
#include "emmer/primitives/call.hpp"
#include "emmer/primitives/in_team.hpp"
#include "emmer/sparse/arguments.hpp"
#include "emmer/sparse/checks.hpp"
#include "emmer/sparse/compiled.hpp"
#include "emmer/sparse/csr/matrix.hpp"
#include "emmer/sparse/csr/team.hpp"
#include "emmer/sparse/csr/validation.hpp"
#include "emmer/sparse/dispatch.hpp"
#include "emmer/sparse/sell/convert.hpp"
#include "emmer/sparse/sell/refresh.hpp"
#include "emmer/sparse/settings.hpp"
#include "emmer/sparse/snapshot.hpp"

namespace emmer::inline EMMER_ISA {

template <class Matrix>
  requires detail::sparse::AnyCsr<Matrix> || detail::sparse::AnySnapshot<Matrix>
Transposed<Matrix> transposed(Matrix const& matrix) {
  static_assert(
      detail::sparse::AnyCsr<Matrix>,
      "emmer: a snapshot cannot be transposed, so make one with optimize(on, transposed(A)).");
  return {matrix, false};
}

template <class Matrix>
  requires detail::sparse::AnyCsr<Matrix> || detail::sparse::AnySnapshot<Matrix>
Transposed<Matrix> conjugate_transposed(Matrix const& matrix) {
  return {transposed(matrix).matrix, true};
}

/// Throws unless the row offsets rise from 0 to nnz() and every column is within the matrix.
/// Reads device data, and so waits.
template <detail::Executor On, detail::sparse::AnyCsr Matrix>
void validate(On&& on, Matrix const& matrix) {
  using namespace detail;
  sparse::check_memory<SpaceOf<On>, Matrix>();
  run_call("validate", space_of(on), [&](ContextOf<On>& context) {
    sparse::validate_csr("validate", context.space(), sparse::as_csr(matrix));
  });
}

/// A copy of the matrix in ELLPACK-R, which suits rows of nearly equal length.
template <detail::Executor On, detail::sparse::AnyCsr Matrix>
detail::sparse::Converted<EllpackRMatrix, On, Matrix> to_ellpack_r(On&& on, Matrix const& matrix) {
  using namespace detail;
  return sparse::Converted<EllpackRMatrix, On, Matrix>(sparse::run_conversion(
      "to_ellpack_r", space_of(on), matrix,
      [&](auto const& csr) { return sparse::ellpack_r_storage(space_of(on), csr); }));
}

/// A copy of the matrix in sliced ELL, which suits rows of any lengths.
template <detail::Executor On, detail::sparse::AnyCsr Matrix>
detail::sparse::Converted<SlicedEllMatrix, On, Matrix> to_sliced_ell(On&& on,
                                                                     Matrix const& matrix) {
  using namespace detail;
  return sparse::Converted<SlicedEllMatrix, On, Matrix>(sparse::run_conversion(
      "to_sliced_ell", space_of(on), matrix,
      [&](auto const& csr) { return sparse::sliced_ell_storage(space_of(on), csr); }));
}

/// A copy of A, transposed(A) or conjugate_transposed(A), in the format that its pattern suits.
template <detail::Executor On, detail::sparse::CsrArgument Matrix>
detail::sparse::Converted<OptimizedMatrix, On, Matrix> optimize(On&& on, Matrix const& matrix) {
  using namespace detail;
  auto const& space = space_of(on);
  return sparse::Converted<OptimizedMatrix, On, Matrix>(
      sparse::run_conversion("optimize", space, matrix, [&](auto const& csr) {
        if constexpr (sparse::is_transposed_csr<Matrix>) {
          return sparse::optimized_transpose(space, csr, sparse::operation_of(matrix));
        } else {
          return sparse::optimized_storage(space, csr);
        }
      }));
}

/// Gives a snapshot, and its copies, the values of a matrix with the pattern that it was made from.
/// A snapshot of transposed(A) takes A or transposed(A) alike.
template <detail::Executor On, detail::sparse::AnySnapshot Snapshot,
          detail::sparse::CsrArgument Matrix>
void refresh_values(On&& on, Snapshot const& snapshot, Matrix const& matrix) {
  using namespace detail;
  char const* const function = "refresh_values";
  sparse::check_memory<SpaceOf<On>, Snapshot>();
  sparse::check_memory<SpaceOf<On>, sparse::StoredMatrix<Matrix>>();
  auto const& storage = storage_of(snapshot);
  static_assert(
      std::is_same_v<decltype(storage.rest()), decltype(sparse::arrays_of(sparse::stored(matrix)))>,
      "emmer: the matrix must have the value and index types of the snapshot.");
  require(!sparse::is_transposed_csr<Matrix> || sparse::operation_of(matrix) == storage.source,
          function, "the matrix is not transposed or conjugated as the snapshot's was");
  sparse::require_same_sizes(storage, sparse::arrays_of(sparse::stored(matrix)));

  run_call(function, on, [&](ContextOf<On>& context) {
    auto const& space = context.space();
    bool const transposes = storage.source != sparse::Operation::plain;
    auto const csr = sparse::checked_arrays(function, space, matrix, /*waits=*/transposes);
    if (!transposes) {
      if constexpr (validate_every_call) sparse::require_same_pattern(space, storage, csr);
      sparse::refresh(space, storage, csr);
    } else if constexpr (sparse::is_optimized<Snapshot>) {
      sparse::refresh_transposed(space, storage, csr);
    }
  });
}

/// y = alpha A x + beta y, for a CSR matrix, transposed or not, or a snapshot. An x and a y of rank
/// 2 hold a vector in each column.
template <detail::Executor On, detail::Number Alpha, detail::sparse::SparseMatrix Matrix,
          detail::AnyView X, detail::Number Beta, detail::AnyView Y>
void spmv(On&& on, Alpha alpha, Matrix const& matrix, X const& x, Beta beta, Y const& y) {
  using namespace detail;
  sparse::check_types<SpaceOf<On>, sparse::StoredMatrix<Matrix>, Alpha, X, Beta, Y>();
  run_call("spmv", on, [&](ContextOf<On>& context) {
    auto const settings = settings_of<SpmvSettings>(context);
    sparse::check_settings("spmv", settings);
    auto const reduced = sparse::checked_matrix(context.space(), matrix, y);
    auto const vectors = sparse::checked_vectors(reduced.rows, reduced.cols, alpha, x, beta, y);
    sparse::multiply<rank_of<X> == 2>(context, settings, reduced, vectors);
  });
}

namespace team {

/// y = alpha A x + beta y for a CSR matrix, by the whole team, with a barrier before and after. The
/// row offsets need not start at 0, so the matrix may be some rows of a larger one.
template <detail::TeamMember Member, detail::Number Alpha, detail::sparse::AnyCsr Matrix,
          detail::AnyView X, detail::Number Beta, detail::AnyView Y>
KOKKOS_FUNCTION void spmv(Member const& member, Alpha alpha, Matrix const& matrix, X const& x,
                          Beta beta, Y const& y) {
  using namespace detail;
  using Space = typename Member::execution_space;
  static_assert(rank_of<X> == 1 && rank_of<Y> == 1,
                "emmer: team::spmv takes an x and a y of rank 1.");
  sparse::check_memory<Space, Matrix>();
  check_product_types<Space, typename Matrix::value_type, Alpha, X, Beta, Y>();
  auto const csr = sparse::arrays_of(sparse::as_csr(matrix));
  check_team_vectors(csr.rows, csr.cols, x, y,
                     "emmer::team::spmv: x needs an element for each column, and y for each row",
                     "emmer::team::spmv: x and y overlap, or y has a stride of 0");
  sparse::team_multiply(member, csr, operands_of(alpha, x, beta, y));
}

}  // namespace team
}  // namespace emmer::inline EMMER_ISA
