#pragma once

// In a graph, a few columns often have a large share of the entries. Renumbered so that those come
// first, their elements of x share cache lines, and more of them stay in the cache.

#include <Kokkos_Core.hpp>
#include <cstdint>

#include "emmer/core/product.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/primitives/divisor.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/sort.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

/// About as many as stay in a GPU's L1 cache.
inline constexpr Index busy_columns = 8192;

/// Whether x is large, and its elements are used often enough that a copy might pay.
inline bool may_have_busy_columns(Index cols, Index nnz) {
  return cols >= 16 * busy_columns && nnz >= 4 * cols;
}

template <class Ordinal, class Offset>
struct CountEntry {
  Ordinal const* columns;
  Offset* counts;
  KOKKOS_FUNCTION void operator()(Index entry) const {
    Kokkos::atomic_inc(counts + columns[entry]);
  }
};

/// Columns whose counts have as many bits keep their order, and with it their neighbours.
template <class Offset>
struct ClassifyColumn {
  static constexpr int unused = 64;

  Offset const* counts;
  int* classes;

  KOKKOS_FUNCTION void operator()(Index column) const {
    classes[column] = Kokkos::countl_zero(static_cast<std::uint64_t>(counts[column]));
  }
};

template <class Offset>
struct SumCounts {
  Offset const* counts;
  Offset const* order;
  KOKKOS_FUNCTION void operator()(Index rank, Index& sum) const { sum += counts[order[rank]]; }
};

template <class Ordinal, class Offset>
struct NumberColumn {
  Offset const* order;
  Ordinal* originals;
  Offset* numbers;

  KOKKOS_FUNCTION void operator()(Index rank) const {
    originals[rank] = static_cast<Ordinal>(order[rank]);
    numbers[order[rank]] = static_cast<Offset>(rank);
  }
};

template <class Ordinal, class Offset>
struct RenumberEntry {
  Offset const* numbers;
  Ordinal* columns;

  KOKKOS_FUNCTION void operator()(Index entry) const {
    columns[entry] = static_cast<Ordinal>(numbers[columns[entry]]);
  }
};

/// Renumbers the columns of a matrix's entries, and gives those that the new ones stand for. It
/// does neither unless that would repay a copy of x in each product. Waits.
template <class Offset, class Space, class Ordinal>
Kokkos::View<Ordinal*, typename Space::memory_space> put_busy_columns_first(Space const& space,
                                                                            Index cols, Index nnz,
                                                                            Ordinal* columns) {
  using Memory = typename Space::memory_space;
  constexpr int unused = ClassifyColumn<Offset>::unused;
  char const* const label = "emmer::sparse::rank_columns";
  if (!may_have_busy_columns(cols, nnz)) return {};
  auto const counts = zeros<Offset>(space, label, cols);
  auto const classes = allocate<int, Memory>(space, label, cols);
  auto const order = allocate<Offset, Memory>(space, label, cols);
  auto const class_starts = allocate<Offset, Memory>(space, label, unused + 1);
  launch_elements(space, label, nnz, CountEntry<Ordinal, Offset>{columns, counts.data()});
  launch_elements(space, label, cols, ClassifyColumn<Offset>{counts.data(), classes.data()});
  emmer::bin(space, classes, order, class_starts);
  auto const used =
      static_cast<Index>(download<Memory>(space, label, class_starts.data() + unused));
  Index busy_entries = 0;
  Kokkos::parallel_reduce(label, range_policy(space, busy_columns),
                          SumCounts<Offset>{counts.data(), order.data()}, busy_entries);
  if (busy_entries < nnz / 8 || nnz < 8 * used) return {};

  auto originals = allocate<Ordinal, Memory>(space, "emmer::sparse::original_columns", used);
  launch_elements(space, label, used,
                  NumberColumn<Ordinal, Offset>{order.data(), originals.data(), counts.data()});
  launch_elements(space, label, nnz, RenumberEntry<Ordinal, Offset>{counts.data(), columns});
  space.fence(label);
  return originals;
}

template <class Scalar, class Ordinal>
struct GatherX {
  VectorSet<Scalar> from;
  Ordinal const* originals;
  Scalar* to;

  KOKKOS_FUNCTION void operator()(Index i) const {
    Index column = i;
    Index const vector = take_digit(column, from.count);
    to[i] = from.vector(vector).x[static_cast<Index>(originals[column])];
  }
};

/// The vectors for renumbered columns, with x side by side in a copy.
template <class Space, class Scalar, class Originals>
VectorSet<Scalar> in_new_order(Space const& space, VectorSet<Scalar> vectors,
                               Originals const& originals, Scalar* copy) {
  launch_elements(space, "emmer::sparse::gather_x", extent_of(originals) * vectors.count,
                  GatherX<Scalar, ElementOf<Originals>>{vectors, originals.data(), copy});
  vectors.operands.x = {copy, vectors.count};
  vectors.x_step = 1;
  return vectors;
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
