#pragma once

// Wherever a CsrMatrix or a BsrMatrix is taken, so is that of Kokkos Kernels, with no copy.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include "emmer/core/concepts.hpp"
#include "emmer/core/context.hpp"
#include "emmer/core/overlap.hpp"
#include "emmer/core/product.hpp"
#include "emmer/core/transposed.hpp"
#include "emmer/primitives/call.hpp"
#include "emmer/primitives/in_team.hpp"
#include "emmer/sparse/arguments.hpp"
#include "emmer/sparse/assemble/assemble.hpp"
#include "emmer/sparse/assemble/checks.hpp"
#include "emmer/sparse/assemble/make_plan.hpp"
#include "emmer/sparse/assemble/plan.hpp"
#include "emmer/sparse/bsr/matrix.hpp"
#include "emmer/sparse/checks.hpp"
#include "emmer/sparse/compiled.hpp"
#include "emmer/sparse/convert.hpp"
#include "emmer/sparse/csr/matrix.hpp"
#include "emmer/sparse/csr/team.hpp"
#include "emmer/sparse/csr/validation.hpp"
#include "emmer/sparse/diagonal.hpp"
#include "emmer/sparse/dispatch.hpp"
#include "emmer/sparse/refresh.hpp"
#include "emmer/sparse/settings.hpp"
#include "emmer/sparse/snapshot.hpp"

namespace emmer::inline EMMER_ISA {

template <class Matrix>
  requires detail::sparse::CsrOrBsr<Matrix> || detail::sparse::AnySnapshot<Matrix>
Transposed<Matrix> transposed(Matrix const& matrix) {
  static_assert(
      detail::sparse::CsrOrBsr<Matrix>,
      "emmer: a snapshot cannot be transposed, so make one with optimize(on, transposed(A)).");
  return {matrix, false};
}

template <class Matrix>
  requires detail::sparse::CsrOrBsr<Matrix> || detail::sparse::AnySnapshot<Matrix>
Transposed<Matrix> conjugate_transposed(Matrix const& matrix) {
  return {transposed(matrix).matrix, true};
}

/// Throws unless the row offsets rise from 0 to the number of columns given, and every column is
/// within the matrix. Reads device data, and so waits.
template <detail::Executor On, detail::sparse::CsrOrBsr Matrix>
void validate(On&& on, Matrix const& matrix) {
  using namespace detail;
  sparse::check_memory<SpaceOf<On>, Matrix>();
  run_call("validate", space_of(on), [&](ContextOf<On>& context) {
    sparse::checked_arrays("validate", context.space(), matrix, /*waits=*/true);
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
template <detail::Executor On, detail::sparse::MatrixArgument Matrix>
detail::sparse::Converted<OptimizedMatrix, On, Matrix> optimize(On&& on, Matrix const& matrix) {
  using namespace detail;
  auto const& space = space_of(on);
  return sparse::Converted<OptimizedMatrix, On, Matrix>(
      sparse::run_conversion("optimize", space, matrix, [&](auto const& arrays) {
        if constexpr (sparse::is_transposed<Matrix>) {
          return sparse::optimized_transpose(space, arrays, sparse::operation_of(matrix));
        } else {
          return sparse::optimized_storage(space, arrays);
        }
      }));
}

/// Gives a snapshot, and its copies, the values of a matrix with the pattern that it was made from.
/// A snapshot of transposed(A) takes A or transposed(A) alike.
template <detail::Executor On, detail::sparse::AnySnapshot Snapshot,
          detail::sparse::MatrixArgument Matrix>
void refresh_values(On&& on, Snapshot const& snapshot, Matrix const& matrix) {
  using namespace detail;
  char const* const function = "refresh_values";
  sparse::check_memory<SpaceOf<On>, Snapshot>();
  sparse::check_memory<SpaceOf<On>, sparse::StoredMatrix<Matrix>>();
  auto const& storage = storage_of(snapshot);
  using Arrays = decltype(sparse::arrays_of(sparse::stored(matrix)));
  static_assert(std::is_same_v<decltype(storage.rest()),
                               sparse::CsrArrays<typename Arrays::Entry, typename Arrays::Ordinal,
                                                 typename Arrays::Offset>>,
                "emmer: the matrix must have the value and index types of the snapshot.");
  require(!sparse::is_transposed<Matrix> || sparse::operation_of(matrix) == storage.source,
          function, "the matrix is not transposed or conjugated as the snapshot's was");
  sparse::require_same_sizes(storage, sparse::stored(matrix));

  run_call(function, on, [&](ContextOf<On>& context) {
    auto const& space = context.space();
    bool const transposes = storage.source != sparse::Operation::plain;
    auto const arrays = sparse::checked_arrays(function, space, matrix, /*waits=*/transposes);
    if (!transposes) {
      if constexpr (validate_every_call) sparse::require_same_pattern(space, storage, arrays);
      sparse::refresh(space, storage, arrays);
    } else if constexpr (sparse::is_optimized<Snapshot>) {
      sparse::refresh_transposed(space, storage, arrays);
    }
  });
}

/// Sorts the triplets (i(k), j(k)) of a matrix, which come in any order and may repeat. A negative
/// index drops its triplet. Ordinals have j's type, and so do offsets unless `Offset` is named.
template <detail::sparse::PlanOffset Offset = detail::sparse::LikeColumns, detail::Executor On,
          detail::AnyView Rows, detail::AnyView Columns>
auto plan_assembly(On&& on, std::int64_t rows, std::int64_t cols, Rows const& i, Columns const& j) {
  using namespace detail;
  sparse::check_triplet_types<SpaceOf<On>, Rows, Columns>();
  using Ordinal = ElementOf<Columns>;
  using ChosenOffset = sparse::OffsetFor<Offset, Columns>;
  auto const triplets = sparse::checked_triplets<ChosenOffset>(rows, cols, i, j);
  return AssemblyPlan<typename SpaceOf<On>::memory_space, Ordinal, ChosenOffset>(
      run_call("plan_assembly", on, [&](ContextOf<On>& context) {
        return sparse::make_plan<Ordinal, ChosenOffset>(context, triplets);
      }));
}

/// Gives the sums of the triplets' values to a matrix that the plan has made, or to a snapshot of
/// one.
template <detail::Executor On, class Memory, detail::IndexInteger Ordinal,
          detail::IndexInteger Offset, detail::AnyView Values, class Matrix>
  requires detail::sparse::AnyCsr<Matrix> || detail::sparse::AnySnapshot<Matrix>
void assemble(On&& on, AssemblyPlan<Memory, Ordinal, Offset> const& plan, Values const& values,
              Matrix const& matrix) {
  using namespace detail;
  sparse::check_target_types<SpaceOf<On>, AssemblyPlan<Memory, Ordinal, Offset>, Values,
                             sparse::StoredMatrix<Matrix>>();
  auto const terms = sparse::checked_values(plan, values);
  auto const& target = sparse::checked_target(plan, values, matrix);
  run_call("assemble", on, [&](ContextOf<On>& context) {
    sparse::assemble_into(context, plan_arrays(plan), terms, target);
  });
}

/// A new CsrMatrix of those sums, with sorted columns. It shares the plan's offsets and columns.
template <detail::Executor On, class Memory, detail::IndexInteger Ordinal,
          detail::IndexInteger Offset, detail::AnyView Values>
auto assemble(On&& on, AssemblyPlan<Memory, Ordinal, Offset> const& plan, Values const& values) {
  using namespace detail;
  sparse::check_value_types<SpaceOf<On>, AssemblyPlan<Memory, Ordinal, Offset>, Values>();
  sparse::checked_values(plan, values);
  return run_call("assemble", on, [&](ContextOf<On>& context) {
    CsrMatrix<ElementOf<Values>, Memory, Ordinal, Offset> matrix(
        plan.rows(), plan.cols(), plan_arrays(plan).offsets, plan_arrays(plan).columns,
        allocate<ElementOf<Values>, Memory>(context.space(), "emmer::sparse::values", plan.nnz()));
    emmer::assemble(context, plan, values, matrix);
    return matrix;
  });
}

/// out(i) = A(i, i), for each i below both of the matrix's sizes. Where a row has no such entry,
/// that is 0.
template <detail::Executor On, class Matrix, detail::AnyView Out>
  requires detail::sparse::CsrOrBsr<Matrix> || detail::sparse::AnySnapshot<Matrix>
void diagonal(On&& on, Matrix const& matrix, Out const& out) {
  using namespace detail;
  auto const elements = sparse::checked_diagonal<SpaceOf<On>>(sparse::stored(matrix), out);
  run_call("diagonal", on, [&](ContextOf<On>& context) {
    auto const& space = context.space();
    if constexpr (sparse::AnySnapshot<Matrix>) {
      sparse::copy_diagonal(space, storage_of(matrix), elements, extent_of(out));
    } else {
      sparse::copy_diagonal(space,
                            sparse::checked_arrays("diagonal", space, matrix, /*waits=*/false),
                            elements, extent_of(out));
    }
  });
}

/// y = alpha A x + beta y, for a CSR or BSR matrix, transposed or not, or a snapshot. An x and a y
/// of rank 2 hold a vector in each column.
template <detail::Executor On, detail::Number Alpha, detail::sparse::SparseMatrix Matrix,
          detail::AnyView X, detail::Number Beta, detail::AnyView Y>
void spmv(On&& on, Alpha alpha, Matrix const& matrix, X const& x, Beta beta, Y const& y) {
  using namespace detail;
  sparse::check_types<SpaceOf<On>, sparse::StoredMatrix<Matrix>, Alpha, X, Beta, Y>();
  run_call("spmv", on, [&](ContextOf<On>& context) {
    auto const settings = settings_of<SpmvSettings>(context);
    sparse::check_settings("spmv", settings);
    auto const reduced = sparse::checked_matrix(context.space(), matrix, y);
    auto const vectors = checked_vectors("spmv", reduced.rows, reduced.cols, alpha, x, beta, y);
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
