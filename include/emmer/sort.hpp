#pragma once

#include <Kokkos_Core.hpp>
#include <Kokkos_Profiling_ScopedRegion.hpp>
#include <utility>

#include "emmer/arch/offsets.hpp"
#include "emmer/core/concepts.hpp"
#include "emmer/core/context.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/core/overlap.hpp"
#include "emmer/core/strided.hpp"
#include "emmer/sort/chunks.hpp"
#include "emmer/sort/dispatch.hpp"
#include "emmer/sort/order.hpp"
#include "emmer/sort/settings.hpp"

namespace emmer {

/// Sorts in place with Batcher's network: any length, no workspace, not stable.
template <detail::Executor On, detail::AnyView Keys, std::copy_constructible Order = Ascending>
void bitonic_sort(On&& on, Keys const& keys, Order order = {}) {
  using namespace detail;
  sorting::check_sortable<Keys>();
  sorting::check_order<ElementOf<Keys>, Order>();
  static_assert(can_access<SpaceOf<On>, Keys>,
                "emmer: keys must be in memory that the execution space can reach.");
  auto&& context = context_of(on);
  auto const settings = settings_of<SortSettings>(context);
  sorting::check_settings("bitonic_sort", settings);

  Kokkos::Profiling::ScopedRegion const region("emmer::bitonic_sort");
  sorting::bitonic(context.space(), settings, strided(keys), Strided<sorting::NoValue>{},
                   extent_of(keys), order);
}

/// As bitonic_sort, and moves each value with its key.
template <detail::Executor On, detail::AnyView Keys, detail::AnyView Values,
          std::copy_constructible Order = Ascending>
void bitonic_sort_by_key(On&& on, Keys const& keys, Values const& values, Order order = {}) {
  using namespace detail;
  sorting::check_sortable<Keys>();
  sorting::check_sortable<Values>();
  sorting::check_order<ElementOf<Keys>, Order>();
  static_assert(can_access<SpaceOf<On>, Keys, Values>,
                "emmer: keys and values must be in memory that the execution space can reach.");
  require(extent_of(keys) == extent_of(values), "bitonic_sort_by_key", "there are ",
          extent_of(keys), " keys but ", extent_of(values), " values");
  require_apart("bitonic_sort_by_key", "keys", keys, "values", values);
  auto&& context = context_of(on);
  auto const settings = settings_of<SortSettings>(context);
  sorting::check_settings("bitonic_sort_by_key", settings);

  Kokkos::Profiling::ScopedRegion const region("emmer::bitonic_sort_by_key");
  sorting::bitonic(context.space(), settings, strided(keys), strided(values), extent_of(keys),
                   order);
}

/// Sorts each `chunk_length` keys of a host View, which need not fit on the device, and waits.
/// The last chunk may be short.
template <detail::Executor On, detail::AnyView Keys, detail::Integer Length,
          std::copy_constructible Order = Ascending>
void sort_chunks(On&& on, Keys const& host_keys, Length chunk_length, Order order = {},
                 ChunkTimes* times = nullptr) {
  using namespace detail;
  sorting::check_sortable<Keys>();
  sorting::check_order<ElementOf<Keys>, Order>();
  static_assert(can_access<Kokkos::DefaultHostExecutionSpace, Keys>,
                "emmer: sort_chunks takes keys in host memory.");
  require(chunk_length > 0, "sort_chunks", "chunk_length is ", +chunk_length,
          ", but must be at least 1");
  auto&& context = context_of(on);
  auto const settings = settings_of<SortSettings>(context);
  sorting::check_settings("sort_chunks", settings);

  Kokkos::Profiling::ScopedRegion const region("emmer::sort_chunks");
  Index const length = extent_of(host_keys);
  Index const chunk =
      std::cmp_less(+chunk_length, length) ? static_cast<Index>(chunk_length) : greater(length, 1);
  ChunkTimes const measured = sorting::sort_each_chunk(
      context, strided(host_keys), length, chunk, [&](Strided<ElementOf<Keys>> keys, Index count) {
        sorting::bitonic(context.space(), settings, keys, Strided<sorting::NoValue>{}, count,
                         order);
      });
  if (times != nullptr) *times = measured;
}

template <detail::Executor On, detail::AnyView Keys, detail::Integer Length>
void sort_chunks(On&& on, Keys const& host_keys, Length chunk_length, ChunkTimes* times) {
  sort_chunks(on, host_keys, chunk_length, ascending, times);
}

/// Throws unless `offsets` cut `keys` into segments: they never decrease, and stay within the keys.
/// Reads device data, and so waits.
template <detail::Executor On, detail::AnyView Keys, detail::AnyView Offsets>
void validate(On&& on, Keys const& keys, Offsets const& offsets) {
  using namespace detail;
  static_assert(rank_of<Keys> == 1 && rank_of<Offsets> == 1,
                "emmer: keys and offsets must have rank 1.");
  static_assert(IndexInteger<ElementOf<Offsets>>, "emmer: offsets must be 32- or 64-bit integers.");
  static_assert(can_access<SpaceOf<On>, Offsets>,
                "emmer: offsets must be in memory that the execution space can reach.");

  Kokkos::Profiling::ScopedRegion const region("emmer::validate");
  require_ordered_offsets(space_of(on), "emmer::sort::validate", "the offsets", offsets,
                          extent_of(keys));
}

}  // namespace emmer
