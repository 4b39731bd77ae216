#pragma once

#include <Kokkos_Core.hpp>
#include <bit>
#include <cstdint>
#include <limits>
#include <utility>

#include "emmer/backend/compiler.hpp"
#include "emmer/sort/checks.hpp"
#include "emmer/sort/integer_array.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// So a negative cell of 32 bits is past them, as an unsigned one.
inline constexpr Index max_cells = std::numeric_limits<std::int32_t>::max();

/// A checked call of bin. An item outside every cell is *lost*, and has the cell after the last.
struct Binning {
  IntegerArray cells;
  IntegerArray indices;
  IntegerArray offsets;
  Index items;
  std::uint32_t lost_cell;
  int index_bits;  ///< Of a *record*, which is a word with an item's cell above its index.

  template <class Cell>
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t kept(Cell cell) const {
    return static_cast<std::uint32_t>(lesser<Cell>(cell, lost_cell));
  }

  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t record(std::uint32_t cell, Index index) const {
    return std::uint64_t{cell} << index_bits | static_cast<std::uint64_t>(index);
  }

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t cell_in(std::uint64_t record) const {
    return static_cast<std::uint32_t>(record >> index_bits);
  }

  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t index_in(std::uint64_t record) const {
    return record & ((std::uint64_t{1} << index_bits) - 1);
  }
};

template <class Space, AnyView Cells, AnyView Indices, AnyView Offsets>
auto checked_binning(Cells const& cells, Indices const& indices, Offsets const& offsets) {
  static_assert(rank_of<Cells> == 1 && IndexInteger<ElementOf<Cells>>,
                "emmer: bin's cells must have rank 1, and be 32- or 64-bit integers.");
  static_assert(can_access<Space, Cells>,
                "emmer: bin's cells must be in memory that the execution space can reach.");
  check_indices<Space, Indices>();
  check_indices<Space, Offsets>();
  static_assert(is_writable<Indices> && is_writable<Offsets>,
                "emmer: bin's indices and offsets must not be const.");
  char const* const function = "bin";
  Index const items = extent_of(cells);
  Index const cell_count = extent_of(offsets) - 1;
  require(items == extent_of(indices), function, "there are ", items, " items but ",
          extent_of(indices), " indices");
  require(cell_count >= 0, function,
          "the offsets are empty, but must have one element more than there are cells");
  require(cell_count <= max_cells, function, "there are ", cell_count, " cells, but ", max_cells,
          " is the most");
  auto const require_room = [&](char const* name, auto greatest) {
    require(std::cmp_less_equal(items, greatest), function, "there are ", items, " items, but ",
            name, " can count only to ", greatest);
  };
  require_room("the indices' type", std::numeric_limits<ElementOf<Indices>>::max());
  require_room("the offsets' type", std::numeric_limits<ElementOf<Offsets>>::max());
  auto const lost_cell = static_cast<std::uint32_t>(cell_count);
  int const index_bits = 64 - static_cast<int>(std::bit_width(lost_cell | 1U));
  require_room("with so many cells, it", std::uint64_t{1} << index_bits);
  require_distinct_elements(function, "the indices", indices);
  require_distinct_elements(function, "the offsets", offsets);
  require_apart(function, "cells", cells, "indices", indices);
  require_apart(function, "cells", cells, "offsets", offsets);
  require_apart(function, "indices", indices, "offsets", offsets);
  return Binning{IntegerArray::of(cells),
                 IntegerArray::of(indices),
                 IntegerArray::of(offsets),
                 items,
                 lost_cell,
                 index_bits};
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
