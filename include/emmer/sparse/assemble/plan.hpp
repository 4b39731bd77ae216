#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "emmer/core/concepts.hpp"
#include "emmer/core/strided.hpp"
#include "emmer/sparse/csr/arrays.hpp"

namespace emmer {
namespace detail::formats {

/// Sorted by row and column, the triplets of an entry are a *run*. A long one is summed by levels:
/// a *chunk* is so many triplets, or so many chunks of the level below.
inline constexpr int chunk_bits = 6;
inline constexpr Index longest_plain_run = Index{2} << chunk_bits;

template <class Memory, class Ordinal, class Offset>
struct PlanArrays {
  template <class T>
  using Array = Kokkos::View<T*, Memory>;
  using Triplet = std::make_unsigned_t<Offset>;

  Index rows = 0;
  Index cols = 0;
  Index triplets = 0;  ///< With the dropped ones.
  Index triplets_kept = 0;
  std::uint64_t fingerprint = 0;
  int chunk_levels = 0;

  Array<Offset> offsets;
  Array<Ordinal> columns;
  Array<Triplet> order;  ///< The triplets that are kept, sorted.
  Array<Triplet> run_starts;
  Array<std::int32_t> entry_rows;
  /// For each chunk of the first level, the levels at which the one that starts there lies within a
  /// long run. None if there is no such run.
  Array<std::uint8_t> chunk_depths;

  Index nnz() const { return extent_of(columns); }

  /// It has no values.
  CsrArrays<char, Ordinal, Offset> pattern() const {
    return {rows, cols, nnz(), {offsets.data()}, {columns.data()}, {}};
  }
};

}  // namespace detail::formats

/// What `plan_assembly` makes: the pattern of a matrix, and the triplets of each of its entries.
/// Copies of it share the data, which nothing changes.
template <class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space,
          detail::IndexInteger Ordinal = int, detail::IndexInteger Offset = Ordinal>
class AssemblyPlan {
  using Arrays = detail::formats::PlanArrays<MemorySpace, Ordinal, Offset>;

 public:
  using memory_space = MemorySpace;
  using ordinal_type = Ordinal;
  using offset_type = Offset;

  AssemblyPlan() = default;
  explicit AssemblyPlan(Arrays arrays) : arrays_(std::move(arrays)) {}

  std::int64_t rows() const { return arrays_.rows; }
  std::int64_t cols() const { return arrays_.cols; }
  std::int64_t nnz() const { return arrays_.nnz(); }
  /// The values that `assemble` takes, which include those of dropped triplets.
  std::int64_t triplets() const { return arrays_.triplets; }

  /// The memory that it holds.
  std::int64_t bytes() const {
    return detail::bytes_in(arrays_.offsets, arrays_.columns, arrays_.order, arrays_.run_starts,
                            arrays_.entry_rows, arrays_.chunk_depths);
  }

  friend Arrays const& plan_arrays(AssemblyPlan const& plan) { return plan.arrays_; }

 private:
  Arrays arrays_;
};

}  // namespace emmer
