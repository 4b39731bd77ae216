#pragma once

// The choice of algorithm, for data that the execution space can reach.

#include <type_traits>

#include "emmer/core/context.hpp"
#include "emmer/primitives/launch.hpp"
#include "emmer/primitives/offsets.hpp"
#include "emmer/sort/arrays.hpp"
#include "emmer/sort/cpu/bitonic.hpp"
#include "emmer/sort/cpu/lines.hpp"
#include "emmer/sort/cpu/sort.hpp"
#include "emmer/sort/gpu/bitonic.hpp"
#include "emmer/sort/gpu/counting.hpp"
#include "emmer/sort/gpu/radix/sort.hpp"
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

// These three take the types that canonical.hpp gives.

template <Stability Ties, class Space, class Key, class Value, class Order>
void dispatch_array(Context<Space>& context, Pairs<Key, Value> const& pairs, Index length,
                    Order const& order) {
  if (length < 2) return;
  if constexpr (backend::is_gpu<Space>) {
    if (length <= settings_of<SortSettings>(context).gpu_counting_length) {
      counting_sort_gpu<Ties>(context, pairs, length, order);
    } else if constexpr (is_ranked<Key, Order>) {
      radix_sort_gpu<Order>(context, pairs, length, RadixLimits::of<Key, Value>(length));
    } else {
      sort_rows_gpu<Ties>(context, suffixes(pairs), 1, length, order);
    }
  } else {
    sort_cpu<Ties>(context, pairs, length, order);
  }
}

template <Stability Ties, class Space, class Key, class Value, class Order>
void dispatch_rows(Context<Space>& context, PairLines<Key, Value> const& lines, Index rows,
                   Index length, Order const& order) {
  if (rows == 0 || length < 2) return;
  if constexpr (backend::is_gpu<Space>) {
    // A row this long keeps the whole device busy in a radix sort, which beats its many merges.
    if constexpr (is_ranked<Key, Order>) {
      if (length >= 8 * backend::resident_threads(context.space()) && lines.keys.stride == 1) {
        for (Index row = 0; row < rows; ++row)
          dispatch_array<Ties>(context, lines.line(row), length, order);
        return;
      }
    }
    sort_rows_gpu<Ties>(context, lines, rows, length, order);
  } else {
    sort_lines_cpu<Ties>(context, lines, RowLines{rows, length}, order);
  }
}

template <Stability Ties, class Space, class Key, class Value, class Offset, class Order>
void dispatch_segments(Context<Space>& context, Pairs<Key, Value> const& pairs, Index length,
                       Strided<Offset const> offsets, Index segments, Order const& order) {
  if (segments < 1) return;
  // A GPU checks the offsets as it bins them.
  if (!backend::is_gpu<Space> || length < 2) {
    launch_offset_check(context.space(), "emmer::sort::check_offsets", offsets, segments, length,
                        StopOnBadSegment<Value>{});
  }
  if (length < 2) return;
  if constexpr (backend::is_gpu<Space>) {
    sort_segments_gpu<Ties>(context, pairs, length, offsets, segments, order);
  } else {
    sort_lines_cpu<Ties>(context, suffixes(pairs), SegmentLines<Offset>{segments, offsets, length},
                         order);
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
