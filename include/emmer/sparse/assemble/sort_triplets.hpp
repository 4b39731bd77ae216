#pragma once

// Sorts triplets stably: into rows by `bin`, and then each row by column. Dropped ones come last.

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

#include "emmer/backend/compiler.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/core/workspace.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/sort.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

/// A View of any 32- or 64-bit integers, whose type would otherwise multiply the plan's kernels.
struct AnyIndices {
  void const* data;
  Index stride;
  bool is_long;
  bool is_signed;

  template <AnyView View>
  static AnyIndices of(View const& view) {
    return {view.data(), strided(view).stride, sizeof(ElementOf<View>) == 8,
            std::is_signed_v<ElementOf<View>>};
  }

  /// One that is too large for an Index is past any matrix, and so becomes the largest.
  KOKKOS_FORCEINLINE_FUNCTION Index operator[](Index k) const {
    if (is_long) {
      Index const index = static_cast<Index const*>(data)[k * stride];
      return index < 0 && !is_signed ? INT64_MAX : index;
    }
    std::int32_t const index = static_cast<std::int32_t const*>(data)[k * stride];
    return is_signed ? Index{index} : Index{static_cast<std::uint32_t>(index)};
  }
};

struct Triplets {
  Index rows;
  Index cols;
  Index count;
  AnyIndices i;
  AnyIndices j;
};

/// The triplets that are kept, with arrays in the workspace but for `order`.
template <class Ordinal, class Triplet>
struct SortedTriplets {
  Index kept;
  Triplet* order;
  Ordinal* columns;
  Triplet* row_starts;
  std::uint8_t* starts_row;  ///< For each triplet.

  KOKKOS_FORCEINLINE_FUNCTION bool starts_run(Index k) const {
    bool const is_first = starts_row[k] != 0;
    bool const is_other_column = columns[k] != columns[greater<Index>(k - 1, 0)];
    return is_first || is_other_column;
  }
};

/// Gives a dropped triplet no row, and finds the first that is past the matrix.
struct CheckTriplet {
  Triplets triplets;
  std::int32_t* rows;
  Index* first_fault;

  KOKKOS_FUNCTION void operator()(Index k) const {
    Index const row = triplets.i[k];
    Index const column = triplets.j[k];
    bool const is_dropped = row < 0 || column < 0;
    if (!is_dropped && (row >= triplets.rows || column >= triplets.cols) &&
        k < backend::poll(first_fault))
      Kokkos::atomic_min(first_fault, k);
    rows[k] = is_dropped ? -1 : static_cast<std::int32_t>(row);
  }
};

template <class Sorted>
struct GatherColumn {
  AnyIndices j;
  Sorted sorted;

  KOKKOS_FUNCTION void operator()(Index k) const {
    using Ordinal = std::remove_pointer_t<decltype(sorted.columns)>;
    sorted.columns[k] = static_cast<Ordinal const*>(j.data)[sorted.order[k] * j.stride];
    sorted.starts_row[k] = 0;
  }
};

template <class Sorted>
struct MarkRowStart {
  Sorted sorted;

  KOKKOS_FUNCTION void operator()(Index row) const {
    if (sorted.row_starts[row] < sorted.row_starts[row + 1])
      sorted.starts_row[sorted.row_starts[row]] = 1;
  }
};

template <class Space>
[[noreturn, gnu::cold]] void refuse_triplet(Space const& space, Triplets const& triplets, Index k) {
  using Memory = typename Space::memory_space;
  auto const text = [&](AnyIndices const& indices) {
    auto const of = [&]<class T>(T /*type*/) {
      return plain_text(download<Memory>(space, "emmer::sparse::check_triplets",
                                         static_cast<T const*>(indices.data) + k * indices.stride));
    };
    return indices.is_long ? of(std::uint64_t{}) : of(std::uint32_t{});
  };
  refuse("plan_assembly", "triplet ", k, " has row ", text(triplets.i), " and column ",
         text(triplets.j), ", but the matrix is ", triplets.rows, " x ", triplets.cols,
         ", and indices count from 0");
}

/// Throws on an index past the matrix, and so waits.
template <class Ordinal, class Space, class Triplet>
SortedTriplets<Ordinal, Triplet> sort_triplets(Context<Space>& context, HeldArrays<Space>& held,
                                               Triplets const& triplets, Triplet* order) {
  using Memory = typename Space::memory_space;
  using Sorted = SortedTriplets<Ordinal, Triplet>;
  char const* const label = "emmer::sparse::check_triplets";
  auto const& space = context.space();
  auto const view = []<class T>(T* data, Index count) {
    return Kokkos::View<T*, Memory>(data, count);
  };
  Index const count = triplets.count;
  auto* const rows = held.template take<std::int32_t>(count);
  Sorted sorted{0, order, held.template take<Ordinal>(count),
                held.template take<Triplet>(triplets.rows + 1),
                reinterpret_cast<std::uint8_t*>(rows)};
  auto const row_starts = view(sorted.row_starts, triplets.rows + 1);

  auto* const first_fault = held.template take<Index>(1);
  enqueue_copy<Memory, Kokkos::HostSpace>(space, first_fault, &triplets.count, 1);
  launch_elements(space, label, count, CheckTriplet{triplets, rows, first_fault});
  emmer::bin(context, view(rows, count), view(order, count), row_starts);
  if (Index const fault = download<Memory>(space, label, first_fault); fault < count)
    refuse_triplet(space, triplets, fault);
  sorted.kept =
      static_cast<Index>(download<Memory>(space, label, &row_starts.data()[triplets.rows]));

  launch_elements(space, "emmer::sparse::gather_columns", sorted.kept,
                  GatherColumn<Sorted>{triplets.j, sorted});
  launch_elements(space, "emmer::sparse::mark_rows", triplets.rows, MarkRowStart<Sorted>{sorted});
  emmer::segmented_sort_by_key(context, view(sorted.columns, sorted.kept), view(order, sorted.kept),
                               row_starts);
  return sorted;
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
