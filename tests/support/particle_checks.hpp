#pragma once

#include <algorithm>
#include <emmer/sort.hpp>
#include <utility>

#include "support/sort_checks.hpp"

namespace test {

enum class Spread { scattered, nearly_in_order, one_cell, all_lost };
inline constexpr std::array spreads{Spread::scattered, Spread::nearly_in_order, Spread::one_cell,
                                    Spread::all_lost};

/// With `loses`, a few lie on either side of the cells, or far from them.
inline std::vector<Index> cells_in(Spread spread, Index items, Index count, bool loses = true) {
  std::mt19937_64 engine(items + count);
  Index const outside[] = {-1, count, count + 1, -(Index{1} << 31), (Index{1} << 31) - 1};
  std::vector<Index> cells(items);
  for (Index i = 0; i < items; ++i) {
    cells[i] = static_cast<Index>(engine() % std::max<Index>(count, 1));
    if (spread == Spread::nearly_in_order && engine() % 20 != 0) cells[i] = i * count / items;
    if (spread == Spread::one_cell) cells[i] = count / 3;
    if (spread == Spread::all_lost || (loses && spread != Spread::one_cell && engine() % 100 == 0))
      cells[i] = outside[engine() % std::size(outside)];
  }
  return cells;
}

/// Against std::sort, by cell and then by item.
template <class Cell = int, class Place = int, class Offset = int, class On>
void check_bin(On& on, std::vector<Index> const& given, Index count, Placement placement = {}) {
  SCOPED_TRACE(testing::Message() << given.size() << " items in " << count << " cells");
  auto const cell_of = [&](Index item) {
    return given[item] < 0 ? count : std::min(given[item], count);
  };
  auto expected = numbers<Index>(std::ssize(given));
  std::ranges::sort(expected, {}, [&](Index item) { return std::pair(cell_of(item), item); });
  std::vector<Offset> starts(count + 2);
  for (Index const item : expected) ++starts[cell_of(item) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  starts.pop_back();

  std::vector<Cell> const input(given.begin(), given.end());
  Guarded<Cell> const cells(input, placement, 0);
  Guarded<Place> const indices(std::vector<Place>(given.size(), 77), placement, 7);
  Guarded<Offset> const offsets(std::vector<Offset>(count + 1, 77), placement, 7);
  emmer::bin(on, cells.view(), indices.view(), offsets.view());
  EXPECT_TRUE(std::ranges::equal(indices.elements(), expected,
                                 [](Place a, Index b) { return std::cmp_equal(a, b); }));
  EXPECT_TRUE(offsets.elements() == starts);
  EXPECT_TRUE(cells.elements() == input);
}

/// 64-bit keys. Each `every`-th lies in one of some clumps, whose keys differ only in `low_bits`.
inline std::vector<std::uint64_t> clumped_keys(Index length, Index every, int clumps,
                                               std::uint64_t low_bits) {
  std::mt19937_64 engine(length + every);
  std::vector<std::uint64_t> keys(length);
  for (Index i = 0; i < length; ++i) {
    keys[i] = engine();
    if (i % every == 0)
      keys[i] = emmer::detail::random_bits(engine() % clumps) ^ (keys[i] & low_bits);
  }
  return keys;
}

/// An array whose elements are numbered in memory, with guards between them where `stride` is
/// not 1.
template <class T, int Rank>
struct NumberedField {
  using Data = std::conditional_t<Rank == 1, T*, std::conditional_t<Rank == 2, T**, T***>>;

  std::vector<T> before;
  Array<T> storage;
  Kokkos::View<Data, Kokkos::LayoutStride, Memory> view;

  NumberedField(std::array<Index, Rank> extents, bool is_left, Index stride, Index first_number) {
    Kokkos::LayoutStride layout;
    for (int i = 0; i < Rank; ++i) {
      int const axis = is_left ? i : Rank - 1 - i;
      layout.dimension[axis] = extents[axis];
      layout.stride[axis] = stride;
      stride *= extents[axis];
    }
    for (Index i = 0; i <= stride; ++i)
      before.push_back(static_cast<T>((first_number + i * 7) % 30011));
    storage = to_device(before);
    view = decltype(view)(storage.data(), layout);
  }

  /// Of element k of a row, in row-major order.
  Index offset(Index row, Index k) const {
    Index found = row * static_cast<Index>(view.stride(0));
    for (int axis = Rank - 1; axis > 0; k /= view.extent_int(axis--))
      found += k % view.extent_int(axis) * static_cast<Index>(view.stride(axis));
    return found;
  }
};

/// A source and its target.
template <class T, int Rank>
struct FieldPair {
  NumberedField<T, Rank> from;
  NumberedField<T, Rank> to;

  void expect_moved(std::vector<int> const& indices, bool scatters) const {
    std::vector<T> expected = to.before;
    Index width = 1;
    for (int axis = 1; axis < Rank; ++axis) width *= to.view.extent_int(axis);
    for (Index i = 0; i < std::ssize(indices); ++i) {
      for (Index k = 0; k < width; ++k)
        expected[to.offset(scatters ? indices[i] : i, k)] =
            from.before[from.offset(scatters ? i : indices[i], k)];
    }
    EXPECT_TRUE(same_bits(to_host(to.storage), expected)) << sizeof(T) << " bytes, rank " << Rank;
    EXPECT_TRUE(same_bits(to_host(from.storage), from.before));
  }
};

/// Moves `count` of `rows` rows, or for a gather perhaps more, of fields of every size of word.
template <class Place, class On>
void check_moves(On& on, bool scatters, Index count, Index rows, bool from_left, bool to_left,
                 Index stride = 1) {
  SCOPED_TRACE(testing::Message() << count << " of " << rows << ", " << scatters << from_left
                                  << to_left << stride);
  auto places = numbers<int>(std::max(count, rows));
  std::shuffle(places.begin(), places.end(), std::mt19937(count));
  places.resize(count);
  for (int& place : places) place %= static_cast<int>(rows);
  Guarded<Place> const indices({places.begin(), places.end()}, {.stride = stride}, 0);
  auto const pair_of = [&]<class T>(T const& /*type*/, auto... others) {
    return FieldPair<T, 1 + sizeof...(others)>{
        {{scatters ? count : rows, others...}, from_left, 1, 0},
        {{scatters ? rows : count, others...}, to_left, stride, 1}};
  };
  auto const move = [&](auto const&... pairs) {
    std::apply(
        [&](auto const&... views) {
          scatters ? emmer::scatter(on, indices.view(), views...)
                   : emmer::gather(on, indices.view(), views...);
        },
        std::tuple_cat(std::tie(pairs.from.view, pairs.to.view)...));
    (pairs.expect_moved(places, scatters), ...);
  };
  move(pair_of(0.0), pair_of(char{}), pair_of(short{}, 3), pair_of(0.0, 2), pair_of(Record<3>(0)),
       pair_of(0.0F, 5, 6), pair_of(0, 0), pair_of(Record<7>(0), 2), pair_of(0, 21));
}

}  // namespace test
