#pragma once

#include <algorithm>
#include <emmer/spmv.hpp>
#include <map>
#include <random>
#include <utility>
#include <vector>

#include "support/block_checks.hpp"

namespace test {

template <class Ordinal = int>
struct HostTriplets {
  Index rows;
  Index cols;
  std::vector<Ordinal> i = {};  // NOLINT(readability-redundant-member-init): GCC warns without.
  std::vector<Ordinal> j = {};  // NOLINT(readability-redundant-member-init)

  void add(Index row, Index column, Index times = 1) {
    i.insert(i.end(), times, static_cast<Ordinal>(row));
    j.insert(j.end(), times, static_cast<Ordinal>(column));
  }

  /// Each entry from 1 to `most` times.
  static HostTriplets of(Pattern const& pattern, Index cols, Index most) {
    std::mt19937_64 engine(most);
    HostTriplets triplets{std::ssize(pattern), cols};
    for (Index row = 0; row < triplets.rows; ++row) {
      for (Index const column : pattern[row])
        triplets.add(row, column, 1 + static_cast<Index>(engine() % most));
    }
    return triplets;
  }

  /// With some more that are dropped, if the type has negative numbers.
  HostTriplets shuffled() const {
    HostTriplets copy = *this;
    if constexpr (std::is_signed_v<Ordinal>) {
      copy.add(-1, 0, 3);
      copy.add(0, -5, 2);
      copy.add(std::numeric_limits<Ordinal>::min(), cols);
      copy.add(rows, -1);
    }
    std::ranges::shuffle(copy.i, std::mt19937_64(1));
    std::ranges::shuffle(copy.j, std::mt19937_64(1));
    return copy;
  }

  template <class Offset = Ordinal, class On>
  auto plan(On& on) const {
    return emmer::plan_assembly<Offset>(on, rows, cols, to_device(i), to_device(j));
  }

  /// Each entry is the sum of its triplets, in their order.
  template <class Offset, class Entry>
  RandomCsr<Entry, Ordinal, Offset> summed(std::vector<Entry> const& values) const {
    std::map<std::pair<Ordinal, Ordinal>, Entry> sums;
    for (std::size_t k = 0; k < i.size(); ++k) {
      if (std::cmp_greater_equal(i[k], 0) && std::cmp_greater_equal(j[k], 0))
        sums[{i[k], j[k]}] += values[k];
    }
    Pattern pattern(rows);
    for (auto const& [place, sum] : sums) pattern[place.first].push_back(place.second);
    RandomCsr<Entry, Ordinal, Offset> matrix(pattern, cols);
    std::ranges::transform(sums, matrix.values.begin(), [](auto const& sum) { return sum.second; });
    return matrix;
  }
};

/// Small whole numbers, whose sums are exact in any order, and some of which are 0.
template <class Entry>
std::vector<Entry> whole_numbers(Index count, std::uint64_t seed) {
  auto numbers = random_numbers<Entry>(count, seed);
  for (Entry& number : numbers) {
    if constexpr (emmer::detail::is_complex<Entry>) {
      number = Entry(std::round(4 * number.real()), std::round(4 * number.imag()));
    } else {
      number = std::round(4 * number) + 0;
    }
  }
  return numbers;
}

/// Checks a new matrix, and new values in it and in its optimized snapshot, whose description it
/// returns.
template <class Entry, class Offset = int, class On, class Ordinal>
std::string check_assembly(On& on, HostTriplets<Ordinal> const& triplets) {
  SCOPED_TRACE(testing::Message() << triplets.rows << " x " << triplets.cols << " from "
                                  << triplets.i.size() << " triplets");
  auto const plan = triplets.template plan<Offset>(on);
  auto const first = whole_numbers<Entry>(plan.triplets(), 1);
  auto const matrix = emmer::assemble(on, plan, to_device(first));
  auto expected = triplets.template summed<Offset>(first);
  EXPECT_EQ(to_host(matrix.row_offsets()), expected.offsets);
  EXPECT_EQ(to_host(matrix.columns()), expected.columns);
  EXPECT_EQ(to_host(matrix.values()), expected.values);
  EXPECT_LE(plan.bytes(),
            Index{sizeof(Offset)} * (2 * plan.triplets() + 3 * plan.nnz() + plan.rows() + 2));

  auto const optimized = emmer::optimize(on, matrix);
  auto const sliced = emmer::to_sliced_ell(on, matrix);
  auto const second = whole_numbers<Entry>(plan.triplets(), 2);
  Guarded<Entry> const values(second, {1, 2}, not_a_number<Entry>());
  expected = triplets.template summed<Offset>(second);
  emmer::assemble(on, plan, values.view(), matrix);
  EXPECT_EQ(to_host(matrix.values()), expected.values);
  emmer::assemble(on, plan, values.view(), optimized);
  emmer::assemble(on, plan, values.view(), sliced);
  if (triplets.cols < 1 << 24) {
    check_matrix<Entry>(on, optimized, expected);
    check_matrix<Entry>(on, sliced, expected);
    check_diagonal<Entry>(on, optimized, expected);
  }
  return optimized.description();
}

/// Runs on either side of the lengths at which they get another level of chunks, with short ones
/// between them, so that they start anywhere in a chunk.
inline HostTriplets<> long_runs(Index longest) {
  HostTriplets<> triplets{6, 40};
  Index column = 0;
  for (Index const length :
       std::vector<Index>{128, 63, 64, 65, 127, 129, 4096, 8191, 8193, longest}) {
    triplets.add(column % 3 * 2, column, length);
    triplets.add(column % 3 * 2, column + 1, 1 + column % 5);
    column += 2;
  }
  return triplets;
}

}  // namespace test
