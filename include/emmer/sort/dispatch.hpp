#pragma once

// The choice of algorithm, for data that the execution space can reach.

#include <type_traits>

#include "emmer/core/context.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/primitives/offsets.hpp"
#include "emmer/sort/arrays.hpp"
#include "emmer/sort/copy.hpp"
#include "emmer/sort/cpu/bitonic.hpp"
#include "emmer/sort/cpu/lines.hpp"
#include "emmer/sort/cpu/sort.hpp"
#include "emmer/sort/gpu/bitonic.hpp"
#include "emmer/sort/gpu/counting.hpp"
#include "emmer/sort/gpu/radix.hpp"
#include "emmer/sort/gpu/rows.hpp"
#include "emmer/sort/gpu/segments.hpp"
#include "emmer/sort/order.hpp"
#include "emmer/sort/settings.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

template <class Space, class Key, class Value, class Order>
void bitonic(Context<Space>& context, Pairs<Key, Value> const& pairs, Index length,
             Order const& order) {
  if (length < 2) return;
  ScalarItems<Key, Value, KnownOrder<Key, Order>> const items{pairs.keys, pairs.values, length,
                                                              recognized<Key>(order)};
  if constexpr (backend::is_gpu<Space>) {
    bitonic_sort_gpu(context.space(), items);
  } else {
    bitonic_sort_cpu(context.space(), items, settings_of<SortSettings>(context).cpu_tile_bytes);
  }
}

template <Stability Ties, class Space, class Key, class Value, class Order>
void sort_array(Context<Space>& context, Pairs<Key, Value> const& pairs, Index length,
                Order const& order) {
  using Known = KnownOrder<Key, Order>;
  if (length < 2) return;
  if constexpr (backend::is_gpu<Space>) {
    if (length <= settings_of<SortSettings>(context).gpu_counting_length) {
      counting_sort_gpu<Ties>(context, pairs, length, recognized<Key>(order));
    } else if constexpr (is_ranked<Key, Known>) {
      radix_sort_gpu<Known>(context, pairs, length, radix_portion_tiles<Key, Value, Known>(length));
    } else {
      sort_rows_gpu<Ties>(context, suffixes(pairs), 1, length, order);
    }
  } else {
    sort_cpu<Ties>(context, pairs, length, recognized<Key>(order));
  }
}

template <Stability Ties, class Space, class Key, class Value, class Order>
void sort_each_row(Context<Space>& context, PairLines<Key, Value> const& lines, Index rows,
                   Index length, Order const& order) {
  if (rows == 0 || length < 2) return;
  if constexpr (backend::is_gpu<Space>) {
    // A row this long keeps the whole device busy in a radix sort, which beats its many merges.
    if constexpr (is_ranked<Key, KnownOrder<Key, Order>>) {
      if (length >= 8 * backend::resident_threads(context.space()) && lines.keys.stride == 1) {
        for (Index row = 0; row < rows; ++row)
          sort_array<Ties>(context, lines.line(row), length, order);
        return;
      }
    }
    sort_rows_gpu<Ties>(context, lines, rows, length, recognized<Key>(order));
  } else {
    sort_lines_cpu<Ties>(context, lines, RowLines{rows, length}, recognized<Key>(order));
  }
}

template <Stability Ties, class Space, class Key, class Value, class Offset, class Order>
void sort_segments(Context<Space>& context, Pairs<Key, Value> const& pairs, Index length,
                   Strided<Offset const> offsets, Index segments, Order const& order) {
  if (segments < 1) return;
  // A GPU checks the offsets as it bins them.
  if (!backend::is_gpu<Space> || length < 2) {
    launch_offset_check(context.space(), "emmer::sort::check_offsets", offsets, segments, length,
                        StopOnBadSegment<Value>{});
  }
  if (length < 2) return;
  if constexpr (backend::is_gpu<Space>) {
    sort_segments_gpu<Ties>(context, pairs, length, offsets, segments, recognized<Key>(order));
  } else {
    sort_lines_cpu<Ties>(context, suffixes(pairs), SegmentLines<Offset>{segments, offsets, length},
                         recognized<Key>(order));
  }
}

template <class Key, class Place>
struct NumberKey {
  Strided<Key const> keys;
  Pairs<Key, Place> numbered;

  KOKKOS_FUNCTION void operator()(Index i) const {
    numbered.keys[i] = keys[i];
    numbered.values[i] = static_cast<Place>(i);
  }
};

template <class Space, class Key, class Place, class Order>
void sort_places(Context<Space>& context, Strided<Key const> keys, Strided<Place> places,
                 Index length, Order const& order) {
  HeldArrays held(context);
  Pairs<Key, Place> const numbered{{held.template take<Key>(length)}, places};
  launch_elements(context.space(), "emmer::sort::number_keys", length,
                  NumberKey<Key, Place>{keys, numbered});
  sort_array<Stability::stable>(context, numbered, length, order);
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
