#pragma once

#include <Kokkos_Core.hpp>
#include <limits>
#include <tuple>
#include <type_traits>
#include <utility>

#include "emmer/sort/checks.hpp"
#include "emmer/sort/gather/fields.hpp"

namespace emmer::detail::inline EMMER_ISA::sorting {

template <class Space, AnyView From, AnyView To>
auto check_field_types() {
  static_assert(rank_of<From> == rank_of<To> && rank_of<To> >= 1 &&
                    std::is_same_v<ElementOf<From>, ElementOf<To>>,
                "emmer: a source and its target must have one type and one rank, of 1 or more.");
  static_assert(is_writable<To> && std::is_trivially_copyable_v<ElementOf<To>>,
                "emmer: a target must be trivially copyable, and not const.");
  static_assert(can_access<Space, From, To>,
                "emmer: sources and targets must be in memory that the execution space can reach.");
}

/// `number` is the target's place among `views`.
template <AnyView Indices, AnyView To, AnyView... Views>
void require_target_apart(char const* function, Indices const& indices, std::size_t number,
                          To const& to, Views const&... views) {
  require_distinct_elements(function, "a target", to);
  require_apart(function, "the indices", indices, "a target", to);
  std::size_t other = 0;
  auto const check = [&](auto const& view) {
    if (other != number)
      require_apart(function, other % 2 == 0 ? "a source" : "another target", view, "a target", to);
    ++other;
  };
  (check(views), ...);
}

/// `views` are a source and its target, in turn.
template <class Space, AnyView Indices, AnyView... Views>
auto checked_moves(char const* function, bool scatters, Indices const& indices,
                   Views const&... views) {
  static_assert(
      sizeof...(Views) > 0 && sizeof...(Views) % 2 == 0,
      "emmer: gather and scatter take a source and a target for each of one or more fields.");
  check_indices<Space, Indices>();
  // Past this, a negative index would pass for a row.
  auto const most_rows =
      static_cast<Index>(lesser<std::uint64_t>(std::numeric_limits<ElementOf<Indices>>::max(),
                                               std::numeric_limits<Index>::max() - 1)) +
      1;
  RowMoves moves{{IntegerArray::of(indices), extent_of(indices), most_rows, scatters}, {}};
  auto const check = [&]<class From, class To>(std::size_t field, From const& from, To const& to) {
    check_field_types<Space, From, To>();
    Index const rows = scatters ? extent_of(from) : extent_of(to);
    require(rows == moves.map.count, function, "there are ", moves.map.count,
            " indices, but the first extent of ", scatters ? "source " : "target ", field + 1,
            " is ", rows);
    for (int axis = 1; axis < rank_of<To>; ++axis) {
      if (from.extent(axis) == to.extent(axis)) continue;
      refuse(function, "source ", field + 1, " is ", extents_text(from), " and its target ",
             extents_text(to), ", but they may differ only in their first extents");
    }
    require_target_apart(function, indices, 2 * field + 1, to, views...);
    moves.map.limit = lesser(moves.map.limit, scatters ? extent_of(to) : extent_of(from));
    add_fields(moves.fields, from, to);
  };
  [&]<std::size_t... Fields>(std::index_sequence<Fields...>, auto const& all) {
    (check(Fields, std::get<2 * Fields>(all), std::get<2 * Fields + 1>(all)), ...);
  }(std::make_index_sequence<sizeof...(Views) / 2>{}, std::tie(views...));
  return moves;
}

}  // namespace emmer::detail::inline EMMER_ISA::sorting
