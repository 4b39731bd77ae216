#pragma once

// In each function, `on` is an execution space instance or a Context, and `order` is
// emmer::ascending, emmer::descending or any strict weak order. With an order that is none, a sort
// still ends with the elements that it began with, in some order.

#include <Kokkos_Core.hpp>

#include <concepts>
#include <limits>
#include <utility>

#include "emmer/core/concepts.hpp"
#include "emmer/core/context.hpp"
#include "emmer/core/errors.hpp"
#include "emmer/core/overlap.hpp"
#include "emmer/core/strided.hpp"
#include "emmer/sort/canonical.hpp"
#include "emmer/sort/checks.hpp"
#include "emmer/sort/cpu/sorted_runs.hpp"
#include "emmer/sort/dispatch.hpp"
#include "emmer/sort/gather/checks.hpp"
#include "emmer/sort/order.hpp"
#include "emmer/sort/out_of_core/sort.hpp"
#include "emmer/sort/permute.hpp"
#include "emmer/sort/settings.hpp"
#include "emmer/sort/team/sort.hpp"

namespace emmer::inline EMMER_ISA {

/// Sorts in place, by the fastest algorithm for the type, size and backend. Not stable.
template <detail::Executor On, detail::AnyView Keys, detail::OrderObject Order = Ascending>
void sort(On&& on, Keys const& keys, Order order = {}) {
  using namespace detail;
  using namespace detail::sorting;
  char const* const function = "sort";
  check_arguments<SpaceOf<On>, 1, Order>(function, keys);
  run_sort(function, on, [&](ContextOf<On>& context) {
    sort_array<Stability::unstable>(context, pairs_of(keys), extent_of(keys), order);
  });
}

/// Sorts in place, and leaves equivalent keys in the order they had.
template <detail::Executor On, detail::AnyView Keys, detail::OrderObject Order = Ascending>
void stable_sort(On&& on, Keys const& keys, Order order = {}) {
  using namespace detail;
  using namespace detail::sorting;
  char const* const function = "stable_sort";
  check_arguments<SpaceOf<On>, 1, Order>(function, keys);
  run_sort(function, on, [&](ContextOf<On>& context) {
    sort_array<Stability::stable>(context, pairs_of(keys), extent_of(keys), order);
  });
}

/// As stable_sort, and moves each value with its key.
template <detail::Executor On, detail::AnyView Keys, detail::AnyView Values,
          detail::OrderObject Order = Ascending>
void sort_by_key(On&& on, Keys const& keys, Values const& values, Order order = {}) {
  using namespace detail;
  using namespace detail::sorting;
  char const* const function = "sort_by_key";
  check_arguments<SpaceOf<On>, 1, Order>(function, keys, values);
  run_sort(function, on, [&](ContextOf<On>& context) {
    sort_array<Stability::stable>(context, pairs_of(keys, values), extent_of(keys), order);
  });
}

/// Sets indices(i) to the index of the key that a stable sort would put at i.
template <detail::Executor On, detail::AnyView Keys, detail::AnyView Indices,
          detail::OrderObject Order = Ascending>
void argsort(On&& on, Keys const& keys, Indices const& indices, Order order = {}) {
  using namespace detail;
  using namespace detail::sorting;
  char const* const function = "argsort";
  check_sortable<SpaceOf<On>, 1, typename Keys::non_const_type>();
  check_order<ElementOf<Keys>, Order>();
  check_indices<SpaceOf<On>, Indices>();
  static_assert(is_writable<Indices>, "emmer: argsort's indices must not be const.");
  Index const length = extent_of(keys);
  auto const greatest = std::numeric_limits<ElementOf<Indices>>::max();
  require(length == extent_of(indices), function, "there are ", length, " keys but ",
          extent_of(indices), " indices");
  require(std::cmp_less_equal(length - 1, greatest), function, "there are ", length,
          " keys, but the greatest index that the type can hold is ", greatest);
  require_distinct_elements(function, "the indices", indices);
  require_apart(function, "keys", keys, "indices", indices);
  run_sort(function, on, [&](ContextOf<On>& context) {
    sort_places(context, read_only(keys), strided(indices), length, order);
  });
}

/// In place, a(i) <- a(indices(i)) for each array. In one of a higher rank, whole rows move.
template <detail::Executor On, detail::AnyView Indices, detail::AnyView... Arrays>
void permute(On&& on, Indices const& indices, Arrays const&... arrays) {
  using namespace detail;
  using namespace detail::sorting;
  char const* const function = "permute";
  check_permutation<SpaceOf<On>>(indices, arrays...);
  run_sort(function, on, [&](ContextOf<On>& context) {
    if constexpr (validate_every_call)
      require_indices_below(function, context.space(), indices, extent_of(indices));
    // All of the room is reserved before any array moves.
    (workspace<ElementOf<Arrays>>(context, static_cast<Index>(arrays.size())), ...);
    (permute_rows(context, read_only(indices), Rows<ElementOf<Arrays>>(arrays)), ...);
  });
}

/// Lists the items by cell. Those of cell c are indices(k) for k in [offsets(c), offsets(c + 1)),
/// in their first order. Items that are in no cell come last, in their first order too.
template <detail::Executor On, detail::AnyView Cells, detail::AnyView Indices,
          detail::AnyView Offsets>
void bin(On&& on, Cells const& cells, Indices const& indices, Offsets const& offsets) {
  using namespace detail;
  using namespace detail::sorting;
  Binning const binning = checked_binning<SpaceOf<On>>(cells, indices, offsets);
  run_sort("bin", on, [&](ContextOf<On>& context) { bin_items(context, binning); });
}

/// to(i) = from(indices(i)), for each pair `from`, `to` of the fields. Where their rank is higher,
/// whole rows move.
template <detail::Executor On, detail::AnyView Indices, detail::AnyView... Fields>
void gather(On&& on, Indices const& indices, Fields const&... fields) {
  using namespace detail;
  using namespace detail::sorting;
  char const* const function = "gather";
  RowMoves const moves =
      checked_moves<SpaceOf<On>>(function, /*scatters=*/false, indices, fields...);
  run_call(function, on, [&](ContextOf<On>& context) {
    if constexpr (validate_every_call)
      require_indices_below(function, context.space(), indices, moves.map.limit);
    move_rows(context, moves);
  });
}

/// to(indices(i)) = from(i), as gather. The indices must be distinct.
template <detail::Executor On, detail::AnyView Indices, detail::AnyView... Fields>
void scatter(On&& on, Indices const& indices, Fields const&... fields) {
  using namespace detail;
  using namespace detail::sorting;
  char const* const function = "scatter";
  RowMoves const moves =
      checked_moves<SpaceOf<On>>(function, /*scatters=*/true, indices, fields...);
  run_call(function, on, [&](ContextOf<On>& context) {
    if constexpr (validate_every_call)
      require_indices_below(function, context.space(), indices, moves.map.limit);
    move_rows(context, moves);
  });
}

/// Sorts in place with Batcher's network: any length, no workspace, not stable.
template <detail::Executor On, detail::AnyView Keys, detail::OrderObject Order = Ascending>
void bitonic_sort(On&& on, Keys const& keys, Order order = {}) {
  using namespace detail;
  using namespace detail::sorting;
  char const* const function = "bitonic_sort";
  check_arguments<SpaceOf<On>, 1, Order>(function, keys);
  run_sort(function, on, [&](ContextOf<On>& context) {
    bitonic(context, pairs_of(keys), extent_of(keys), order);
  });
}

/// As bitonic_sort, and moves each value with its key.
template <detail::Executor On, detail::AnyView Keys, detail::AnyView Values,
          detail::OrderObject Order = Ascending>
void bitonic_sort_by_key(On&& on, Keys const& keys, Values const& values, Order order = {}) {
  using namespace detail;
  using namespace detail::sorting;
  char const* const function = "bitonic_sort_by_key";
  check_arguments<SpaceOf<On>, 1, Order>(function, keys, values);
  run_sort(function, on, [&](ContextOf<On>& context) {
    bitonic(context, pairs_of(keys, values), extent_of(keys), order);
  });
}

/// Sorts each row of a rank-2 View. Not stable.
template <detail::Executor On, detail::AnyView Keys, detail::OrderObject Order = Ascending>
void sort_rows(On&& on, Keys const& keys, Order order = {}) {
  using namespace detail;
  using namespace detail::sorting;
  char const* const function = "sort_rows";
  check_arguments<SpaceOf<On>, 2, Order>(function, keys);
  run_sort(function, on, [&](ContextOf<On>& context) {
    sort_each_row<Stability::unstable>(context, rows_of(keys), extent_of(keys, 0),
                                       extent_of(keys, 1), order);
  });
}

/// As sort_rows, but stable, and moves each value with its key.
template <detail::Executor On, detail::AnyView Keys, detail::AnyView Values,
          detail::OrderObject Order = Ascending>
void sort_rows_by_key(On&& on, Keys const& keys, Values const& values, Order order = {}) {
  using namespace detail;
  using namespace detail::sorting;
  char const* const function = "sort_rows_by_key";
  check_arguments<SpaceOf<On>, 2, Order>(function, keys, values);
  run_sort(function, on, [&](ContextOf<On>& context) {
    sort_each_row<Stability::stable>(context, rows_of(keys, values), extent_of(keys, 0),
                                     extent_of(keys, 1), order);
  });
}

/// Throws unless `offsets` cut `keys` into segments: they never decrease, and stay within the keys.
/// Reads device data, and so waits.
template <detail::Executor On, detail::AnyView Keys, detail::AnyView Offsets>
void validate(On&& on, Keys const& keys, Offsets const& offsets) {
  using namespace detail;
  static_assert(rank_of<Keys> == 1, "emmer: keys must have rank 1.");
  sorting::check_indices<SpaceOf<On>, Offsets>();
  run_call("validate", space_of(on), [&](ContextOf<On>& context) {
    sorting::require_segments("validate", context.space(), keys, offsets);
  });
}

/// Sorts each segment [offsets(s), offsets(s + 1)), and leaves all other keys alone. Not stable.
template <detail::Executor On, detail::AnyView Keys, detail::AnyView Offsets,
          detail::OrderObject Order = Ascending>
void segmented_sort(On&& on, Keys const& keys, Offsets const& offsets, Order order = {}) {
  using namespace detail;
  using namespace detail::sorting;
  char const* const function = "segmented_sort";
  check_arguments<SpaceOf<On>, 1, Order>(function, keys);
  check_indices<SpaceOf<On>, Offsets>();
  require_apart(function, "keys", keys, "offsets", offsets);
  run_sort(function, on, [&](ContextOf<On>& context) {
    if constexpr (validate_every_call) require_segments(function, context.space(), keys, offsets);
    sort_segments<Stability::unstable>(context, pairs_of(keys), extent_of(keys), read_only(offsets),
                                       extent_of(offsets) - 1, order);
  });
}

/// As segmented_sort, but stable, and moves each value with its key.
template <detail::Executor On, detail::AnyView Keys, detail::AnyView Values,
          detail::AnyView Offsets, detail::OrderObject Order = Ascending>
void segmented_sort_by_key(On&& on, Keys const& keys, Values const& values, Offsets const& offsets,
                           Order order = {}) {
  using namespace detail;
  using namespace detail::sorting;
  char const* const function = "segmented_sort_by_key";
  check_arguments<SpaceOf<On>, 1, Order>(function, keys, values);
  check_indices<SpaceOf<On>, Offsets>();
  require_apart(function, "keys", keys, "offsets", offsets);
  require_apart(function, "values", values, "offsets", offsets);
  run_sort(function, on, [&](ContextOf<On>& context) {
    if constexpr (validate_every_call) require_segments(function, context.space(), keys, offsets);
    sort_segments<Stability::stable>(context, pairs_of(keys, values), extent_of(keys),
                                     read_only(offsets), extent_of(offsets) - 1, order);
  });
}

/// Sorts each `chunk_length` keys of a host View, which need not fit on the device, and waits.
/// The last chunk may be short. Not stable.
template <detail::Executor On, detail::AnyView Keys, detail::Integer Length,
          detail::OrderObject Order = Ascending>
void sort_chunks(On&& on, Keys const& host_keys, Length chunk_length, Order order = {},
                 ChunkTimes* times = nullptr) {
  using namespace detail;
  using namespace detail::sorting;
  char const* const function = "sort_chunks";
  check_arguments<Kokkos::DefaultHostExecutionSpace, 1, Order>(function, host_keys);
  Index const length = extent_of(host_keys);
  Index const chunk = checked_chunk_length(function, chunk_length, length);
  run_sort(function, on, [&](ContextOf<On>& context) {
    ChunkTimes const measured = sort_each_chunk(context, strided(host_keys), length, chunk, order);
    if (times != nullptr) *times = measured;
  });
}

/// As stable_sort, for a host View of which the device holds a few chunks at a time. It waits.
/// Both the host and the device call the order.
template <detail::Executor On, detail::AnyView Keys, detail::Integer Length,
          detail::OrderObject Order = Ascending>
void chunked_sort(On&& on, Keys const& host_keys, Length chunk_length, Order order = {},
                  ChunkTimes* times = nullptr) {
  using namespace detail;
  using namespace detail::sorting;
  char const* const function = "chunked_sort";
  check_arguments<Kokkos::DefaultHostExecutionSpace, 1, Order>(function, host_keys);
  Index const length = extent_of(host_keys);
  Index const chunk = checked_chunk_length(function, chunk_length, length);
  run_sort(function, on, [&](ContextOf<On>& context) {
    ChunkTimes const measured = sort_in_chunks(context, pairs_of(host_keys), length, chunk, order);
    if (times != nullptr) *times = measured;
  });
}

/// As chunked_sort, and moves each value with its key.
template <detail::Executor On, detail::AnyView Keys, detail::AnyView Values, detail::Integer Length,
          detail::OrderObject Order = Ascending>
void chunked_sort_by_key(On&& on, Keys const& host_keys, Values const& host_values,
                         Length chunk_length, Order order = {}, ChunkTimes* times = nullptr) {
  using namespace detail;
  using namespace detail::sorting;
  char const* const function = "chunked_sort_by_key";
  check_arguments<Kokkos::DefaultHostExecutionSpace, 1, Order>(function, host_keys, host_values);
  Index const length = extent_of(host_keys);
  Index const chunk = checked_chunk_length(function, chunk_length, length);
  run_sort(function, on, [&](ContextOf<On>& context) {
    ChunkTimes const measured =
        sort_in_chunks(context, pairs_of(host_keys, host_values), length, chunk, order);
    if (times != nullptr) *times = measured;
  });
}

// The sorts that take chunks, timed and in ascending order.

template <detail::Executor On, detail::AnyView Keys, detail::Integer Length>
void sort_chunks(On&& on, Keys const& host_keys, Length chunk_length, ChunkTimes* times) {
  emmer::sort_chunks(on, host_keys, chunk_length, ascending, times);
}

template <detail::Executor On, detail::AnyView Keys, detail::Integer Length>
void chunked_sort(On&& on, Keys const& host_keys, Length chunk_length, ChunkTimes* times) {
  emmer::chunked_sort(on, host_keys, chunk_length, ascending, times);
}

template <detail::Executor On, detail::AnyView Keys, detail::AnyView Values, detail::Integer Length>
void chunked_sort_by_key(On&& on, Keys const& host_keys, Values const& host_values,
                         Length chunk_length, ChunkTimes* times) {
  emmer::chunked_sort_by_key(on, host_keys, host_values, chunk_length, ascending, times);
}

namespace team {

/// The bytes of level-0 team scratch that let team::sort work there on up to `length` keys. Without
/// them it works, more slowly, where the keys lie.
template <class Key, class Value = detail::sorting::NoValue>
  requires std::is_trivially_copyable_v<Key> && std::is_trivially_copyable_v<Value>
std::size_t sort_scratch_size(std::size_t length) {
  using namespace detail::sorting;
  using Item = typename ScalarItems<Key, Value, Ascending>::Item;  // No order makes a larger one.
  return ScratchItems<Item>::bytes(static_cast<detail::Index>(length));
}

/// Sorts a View inside a kernel. All of the team call it, and it begins and ends with a barrier.
/// Not stable.
template <detail::TeamMember Member, detail::AnyView Keys, detail::OrderObject Order = Ascending>
KOKKOS_FUNCTION void sort(Member const& member, Keys const& keys, Order order = {}) {
  using namespace detail::sorting;
  check_sortable<typename Member::execution_space, 1, Keys>();
  check_order<detail::ElementOf<Keys>, Order>();
  team_sort(member, pairs_of(keys), detail::extent_of(keys), order);
}

/// The same, and moves each value with its key. A kernel cannot throw, so unequal lengths abort.
template <detail::TeamMember Member, detail::AnyView Keys, detail::AnyView Values,
          detail::OrderObject Order = Ascending>
KOKKOS_FUNCTION void sort(Member const& member, Keys const& keys, Values const& values,
                          Order order = {}) {
  using namespace detail::sorting;
  check_sortable<typename Member::execution_space, 1, Keys, Values>();
  check_order<detail::ElementOf<Keys>, Order>();
  if (keys.extent(0) != values.extent(0)) {
    detail::backend::stop_kernel("emmer::team::sort: keys and values differ in length");
  }
  team_sort(member, pairs_of(keys, values), detail::extent_of(keys), order);
}

}  // namespace team
}  // namespace emmer::inline EMMER_ISA
