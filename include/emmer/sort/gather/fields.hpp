#pragma once

// The arrays of a gather or a scatter, as rows of words. Their types are gone, so one kernel moves
// all.

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/intrinsics.hpp"
#include "emmer/backend/memory.hpp"
#include "emmer/sort/integer_array.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

/// The bytes between neighbours, in the source and in the target.
struct ByteStrides {
  Index from;
  Index to;
};

/// One word of each row.
struct Column {
  char const* from;
  char* to;
  ByteStrides rows;
};

/// Evenly spaced columns.
struct Field {
  Column first;
  Index width;
  ByteStrides across;
  int word_bytes;

  KOKKOS_FORCEINLINE_FUNCTION Column column(Index number) const {
    return {first.from + number * across.from, first.to + number * across.to, first.rows};
  }

  /// Whether a row's words are nearer to each other than to the next row's.
  KOKKOS_FORCEINLINE_FUNCTION bool is_row_major() const {
    return width > 1 && across.to < first.rows.to;
  }
};

template <int Bytes>
using Word =
    std::conditional_t<Bytes == 16, backend::Pack<std::uint64_t, 2>, UnsignedOfSize<Bytes>>;

inline constexpr int max_word_bytes = 16;

/// Which row goes where.
struct RowMap {
  IntegerArray indices;
  Index count;
  Index limit;  ///< Of the indices.
  bool scatters;

  KOKKOS_FORCEINLINE_FUNCTION void stop() const {
    backend::stop_kernel(scatters
                             ? "emmer::scatter: an index is negative, or past the rows of a target"
                             : "emmer::gather: an index is negative, or past the rows of a source");
  }
};

struct RowMoves {
  RowMap map;
  std::vector<Field> fields;
};

/// An axis within a row.
struct RowAxis {
  Index extent;
  ByteStrides strides;
};

/// Joins those that continue each other, from the innermost.
inline std::vector<RowAxis> joined(std::span<RowAxis> axes) {
  std::ranges::sort(axes, {}, [](RowAxis const& axis) { return axis.strides.to; });
  std::vector<RowAxis> found;
  for (RowAxis const& axis : axes) {
    if (axis.extent == 1) continue;
    if (!found.empty() && found.back().extent * found.back().strides.from == axis.strides.from &&
        found.back().extent * found.back().strides.to == axis.strides.to) {
      found.back().extent *= axis.extent;
    } else {
      found.push_back(axis);
    }
  }
  return found;
}

/// `axes` have one for the bytes of an element. Words are as wide as the alignment allows, and
/// each index on the outer axes gets a field of its own.
inline void add_fields(std::vector<Field>& fields, Column first, std::span<RowAxis> given) {
  std::vector<RowAxis> axes = joined(given);
  bool const has_runs = !axes.empty() && axes[0].strides.from == 1 && axes[0].strides.to == 1;
  auto low_bits = static_cast<Index>(reinterpret_cast<std::uintptr_t>(first.from) |
                                     reinterpret_cast<std::uintptr_t>(first.to));
  low_bits |= first.rows.from | first.rows.to | max_word_bytes | (has_runs ? axes[0].extent : 1);
  for (std::size_t i = 1; i < axes.size(); ++i)
    low_bits |= axes[i].strides.from | axes[i].strides.to;
  auto const word_bytes = static_cast<int>(low_bits & -low_bits);
  if (has_runs) axes[0] = {axes[0].extent / word_bytes, {word_bytes, word_bytes}};
  axes = joined(axes);

  RowAxis const inner = axes.empty() ? RowAxis{1, {}} : axes[0];
  std::size_t const begin = fields.size();
  fields.push_back({first, inner.extent, inner.strides, word_bytes});
  for (std::size_t outer = 1; outer < axes.size(); ++outer) {
    std::size_t const end = fields.size();
    for (Index step = 1; step < axes[outer].extent; ++step) {
      for (std::size_t i = begin; i < end; ++i) {
        Field field = fields[i];
        field.first.from += step * axes[outer].strides.from;
        field.first.to += step * axes[outer].strides.to;
        fields.push_back(field);
      }
    }
  }
}

template <AnyView From, AnyView To>
void add_fields(std::vector<Field>& fields, From const& from, To const& to) {
  if (from.size() == 0 || to.size() == 0) return;
  constexpr Index bytes = sizeof(ElementOf<To>);
  RowAxis axes[rank_of<To>] = {{bytes, {1, 1}}};
  for (int axis = 1; axis < rank_of<To>; ++axis)
    axes[axis] = {extent_of(to, axis),
                  {stride_of(from, axis) * bytes, stride_of(to, axis) * bytes}};
  add_fields(fields,
             {reinterpret_cast<char const*>(from.data()),
              reinterpret_cast<char*>(to.data()),
              {stride_of(from) * bytes, stride_of(to) * bytes}},
             axes);
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
