#pragma once

// The checks on the arguments of plan_assembly and assemble.

#include <limits>
#include <type_traits>
#include <utility>

#include "emmer/core/concepts.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/core/overlap.hpp"
#include "emmer/sparse/arguments.hpp"
#include "emmer/sparse/assemble/plan.hpp"
#include "emmer/sparse/assemble/sort_triplets.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

/// Stands for the offset type of a plan that names none.
struct LikeColumns {};

template <class Offset>
concept PlanOffset = IndexInteger<Offset> || std::is_same_v<Offset, LikeColumns>;

template <class Offset, class Columns>
using OffsetFor =
    std::conditional_t<std::is_same_v<Offset, LikeColumns>, ElementOf<Columns>, Offset>;

template <class Space, class Rows, class Columns>
constexpr auto check_triplet_types() {
  static_assert(rank_of<Rows> == 1 && rank_of<Columns> == 1 && IndexInteger<ElementOf<Rows>> &&
                    IndexInteger<ElementOf<Columns>>,
                "emmer: the triplets' i and j must be Views of rank 1, of 32- or 64-bit integers.");
  static_assert(can_access<Space, Rows, Columns>,
                "emmer: the triplets must be in memory that the execution space can reach.");
}

template <class Offset, class Rows, class Columns>
Triplets checked_triplets(Index rows, Index cols, Rows const& i, Columns const& j) {
  char const* const function = "plan_assembly";
  Index const count = extent_of(i);
  require(rows >= 0 && cols >= 0, function, "the size ", rows, " x ", cols, " is negative");
  require(count == extent_of(j), function, "i has ", count, " elements but j has ", extent_of(j));
  require(rows <= std::numeric_limits<std::int32_t>::max(), function, "there are ", rows,
          " rows, but a plan takes at most 2^31 - 1");
  require(std::cmp_less_equal(count, std::numeric_limits<std::make_unsigned_t<Offset>>::max()),
          function, count, " triplets are too many for the offsets' type; ",
          "plan_assembly<std::int64_t> takes a wider one");
  return {rows, cols, count, AnyIndices::of(i), AnyIndices::of(j)};
}

template <class Space, class Plan, class Values>
constexpr auto check_value_types() {
  static_assert(rank_of<Values> == 1 && FloatingScalar<ElementOf<Values>>,
                "emmer: the triplets' values must be a View of rank 1, of float, double or complex "
                "numbers of those.");
  static_assert(
      can_access<Space, Plan, Values>,
      "emmer: the plan and the values must be in memory that the execution space can reach.");
}

template <class Space, class Plan, class Values, class Target>
constexpr auto check_target_types() {
  check_value_types<Space, Plan, Values>();
  static_assert(can_access<Space, Target>,
                "emmer: the matrix must be in memory that the execution space can reach.");
  static_assert(!std::is_const_v<typename Target::value_type>,
                "emmer: the matrix to assemble into must not have const values.");
  static_assert(
      std::is_same_v<ScalarOf<typename Target::value_type>, ScalarOf<ElementOf<Values>>> &&
          std::is_same_v<typename Target::ordinal_type, typename Plan::ordinal_type> &&
          std::is_same_v<typename Target::offset_type, typename Plan::offset_type>,
      "emmer: the matrix must have the values' type, and the plan's index types.");
}

template <class Plan, class Values>
Strided<ScalarOf<ElementOf<Values>> const> checked_values(Plan const& plan, Values const& values) {
  require(extent_of(values) == plan.triplets(), "assemble", "the plan has ", plan.triplets(),
          " triplets, but there are ", extent_of(values), " values");
  return {as_scalars(values.data()), strided(values).stride};
}

template <class Plan, class Matrix>
void require_plans_sizes(Plan const& plan, Matrix const& matrix) {
  require(
      matrix.rows() == plan.rows() && matrix.cols() == plan.cols() && matrix.nnz() == plan.nnz(),
      "assemble", "the plan is of a ", plan.rows(), " x ", plan.cols(), " matrix of ", plan.nnz(),
      " entries, but this one is ", matrix.rows(), " x ", matrix.cols(), " with ", matrix.nnz());
}

/// The values of a matrix that shares the plan's offsets and columns.
template <class Plan, class Values, AnyCsr Matrix>
Strided<ScalarOf<ElementOf<Values>>> checked_target(Plan const& plan, Values const& values,
                                                    Matrix const& matrix) {
  auto const csr = as_csr(matrix);
  require_plans_sizes(plan, csr);
  require(csr.nnz() == 0 || (csr.row_offsets().data() == plan_arrays(plan).offsets.data() &&
                             csr.columns().data() == plan_arrays(plan).columns.data()),
          "assemble", "the matrix is not this plan's: it does not share the offsets and columns ",
          "of those that assemble makes");
  require_apart("assemble", "the triplets' values", values, "the matrix's", csr.values());
  require_distinct_elements("assemble", "the matrix's values", csr.values());
  return {as_scalars(csr.values().data()), strided(csr.values()).stride};
}

template <class Plan, class Values, AnySnapshot Snapshot>
auto const& checked_target(Plan const& plan, Values const& /*values*/, Snapshot const& snapshot) {
  auto const& storage = storage_of(snapshot);
  require(storage.source == Operation::plain, "assemble",
          "the snapshot is of a transpose; use refresh_values, or a plan with i and j exchanged");
  require_plans_sizes(plan, snapshot);
  require(plan.nnz() == 0 || storage.fingerprint == plan_arrays(plan).fingerprint, "assemble",
          "the snapshot was not made from a matrix of this plan");
  return storage;
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
