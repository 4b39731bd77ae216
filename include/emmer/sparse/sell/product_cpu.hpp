#pragma once

#include <bit>
#include <type_traits>

#include "emmer/backend/compiler.hpp"
#include "emmer/backend/prefetch.hpp"
#include "emmer/backend/simd/vector.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/primitives/search.hpp"
#include "emmer/sparse/sell/slices.hpp"
#include "emmer/sparse/terms_cpu.hpp"
#include "emmer/sparse/vectors.hpp"

namespace emmer::detail::inline EMMER_ISA::sparse {

template <ColumnEncoding Code, class Slices>
EMMER_HOST_INLINE void prefetch_slot(Slices const& matrix, Slice const& slice, Index slot) {
  constexpr Index ahead = backend::stream_ahead_bytes;
  backend::prefetch_elements(matrix.value(slice, 0, slot), slice_rows, ahead);
  if constexpr (Code == ColumnEncoding::listed)
    backend::prefetch_elements(matrix.columns + slice.first_column + slot * slice_rows, slice_rows,
                               ahead);
  if constexpr (Code == ColumnEncoding::near)
    backend::prefetch_elements(matrix.near_columns(slice) + slot * slice_rows, slice_rows, ahead);
}

/// Zeroes the terms of padding, since 0 times an infinity in x is not 0.
template <ColumnEncoding Code, class T>
EMMER_HOST_INLINE typename T::V without_padding(typename T::V const& terms, RowShape const* shapes,
                                                int slot) {
  if constexpr (T::count == 1) {
    return uses_slot(Code, *shapes, slot) ? terms : typename T::V{};
  } else {
    using Lane = SignedOfSize<sizeof(typename T::Real)>;
    auto const lanes = simd::generate<simd::Vector<Lane, T::lanes>>(
        [&](int lane) EMMER_INLINE_LAMBDA { return static_cast<Lane>(shapes[lane / T::parts]); });
    if constexpr (Code == ColumnEncoding::diagonal) {
      return simd::where(lanes & static_cast<Lane>(RowShape{1} << slot), terms);
    } else {
      return simd::where(lanes > slot, terms);
    }
  }
}

/// The slots before the first that is padding in any row.
template <ColumnEncoding Code>
EMMER_HOST_INLINE int full_slots(Slice const& slice, RowShape const* shapes) {
  if (!slice.is_ragged) return slice.width;
  RowShape common = ~RowShape{0};
  for (int lane = 0; lane < slice_rows; ++lane)
    common =
        Code == ColumnEncoding::diagonal ? common & shapes[lane] : lesser(common, shapes[lane]);
  return Code == ColumnEncoding::diagonal ? std::countr_one(common) : static_cast<int>(common);
}

/// A row a lane. Along a diagonal, x needs no gathering.
template <ColumnEncoding Code, class Slices, class Scalar, bool Contiguous>
EMMER_NO_INLINE void multiply_slice(Slices const& matrix, Index number,
                                    OneVector<Scalar, Contiguous> const& vector) {
  constexpr bool loads_x = Code == ColumnEncoding::diagonal && Contiguous;
  using T = Terms<Scalar, loads_x ? simd::vector_bytes : gathered_bytes>;
  using V = typename T::V;
  constexpr int groups = slice_rows / T::count;
  Slice const slice = matrix.slices[number];
  Index const first_place = number * slice_rows;
  Operands<Scalar> const operands = vector.operands;

  RowShape const* const shapes = matrix.shapes + first_place;
  backend::prefetch_elements(shapes, slice_rows, 2 * slice_rows * sizeof(RowShape));

  // g++ would clear a whole array with a slow string instruction.
  V sums[groups];
  EMMER_UNROLL
  for (V& sum : sums) sum = V{};
  auto const add_slot = [&](int slot, auto is_padded) EMMER_INLINE_LAMBDA {
    prefetch_slot<Code>(matrix, slice, slot);
    EMMER_UNROLL
    for (int group = 0; group < groups; ++group) {
      int const lane = group * T::count;
      auto const element = [&](int i) EMMER_INLINE_LAMBDA {
        return &operands.x.template at<Contiguous>(
            static_cast<Index>(matrix.column(Code, slice, lane + i, slot)));
      };
      V const terms = T::products(matrix.value(slice, lane, slot),
                                  loads_x ? simd::load<V>(element(0)) : T::gather(element));
      sums[group] += is_padded ? without_padding<Code, T>(terms, shapes + lane, slot) : terms;
    }
  };
  int const full = full_slots<Code>(slice, shapes);
  for (int slot = 0; slot < full; ++slot) add_slot(slot, std::false_type{});
  for (int slot = full; slot < slice.width; ++slot) add_slot(slot, std::true_type{});

  Scalar totals[slice_rows];
  EMMER_UNROLL
  for (int group = 0; group < groups; ++group) simd::store(totals + group * T::count, sums[group]);
  Index const rows = lesser<Index>(slice_rows, matrix.rows - first_place);
  for (int lane = 0; lane < rows; ++lane)
    operands.update(matrix.order.row_at(first_place + lane), totals[lane]);
}

/// Where vectors lie apart, each has its turn at the slice while that is in the cache.
template <ColumnEncoding Code, class Slices, class Scalar, int Width>
void multiply_slice(Slices const& matrix, Index number,
                    ManyVectors<Scalar, Width, false> const& vectors) {
  for (Index i = 0; i < vectors.count; ++i) {
    if (vectors.operands.x.stride == 1) {
      multiply_slice<Code>(matrix, number, OneVector<Scalar, true>{vectors.vector(i)});
    } else {
      multiply_slice<Code>(matrix, number, OneVector<Scalar, false>{vectors.vector(i)});
    }
  }
}

/// Where they lie side by side, they are the lanes.
template <ColumnEncoding Code, class Slices, class Scalar, int Width>
EMMER_NO_INLINE void multiply_slice(Slices const matrix, Index number,
                                    ManyVectors<Scalar, Width, true> const all_vectors) {
  Slice const slice = matrix.slices[number];
  for (int slot = 0; slot < slice.width; ++slot) prefetch_slot<Code>(matrix, slice, slot);
  for (int lane = 0; lane < lesser<Index>(slice_rows, matrix.rows - number * slice_rows); ++lane) {
    Index const place = number * slice_rows + lane;
    RowShape const shape = matrix.shapes[place];
    for (Index bundle = 0; bundle < all_vectors.bundles(); ++bundle) {
      auto const vectors = all_vectors.bundle(bundle);
      Bundle<Scalar, Width> sum{};
      for (int slot = 0; slot < slice.width; ++slot) {
        if (!uses_slot(Code, shape, slot)) continue;
        sum += times(*matrix.value(slice, lane, slot),
                     vectors.x(static_cast<Index>(matrix.column(Code, slice, lane, slot))));
      }
      vectors.update(matrix.order.row_at(place), sum);
    }
  }
}

/// Threads take equal shares of the slots and rows.
template <class Space, class Slices, class Vectors>
void multiply_slices_cpu(Space const& space, Slices const& matrix, Vectors const& vectors) {
  auto const slice_after = [=](Index work) {
    return first_where({0, matrix.count()}, [&](Index i) {
      return matrix.slices[i].first_value + i * slice_rows >= work;
    });
  };
  Index const steps = matrix.slots + matrix.count() * slice_rows;
  launch_shares(
      space, "emmer::sparse::slice_product", threads_for_terms(space, steps * vectors.bundles()),
      steps, [=](Range work, Index /*thread*/) {
        for (Index i = slice_after(work.begin), end = slice_after(work.end); i < end; ++i) {
          ColumnEncoding const encoding = matrix.slices[i].encoding;
          if (encoding == ColumnEncoding::listed)
            multiply_slice<ColumnEncoding::listed>(matrix, i, vectors);
          if (encoding == ColumnEncoding::near)
            multiply_slice<ColumnEncoding::near>(matrix, i, vectors);
          if (encoding == ColumnEncoding::diagonal)
            multiply_slice<ColumnEncoding::diagonal>(matrix, i, vectors);
        }
      });
}

}  // namespace emmer::detail::inline EMMER_ISA::sparse
