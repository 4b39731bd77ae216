#pragma once

#include <algorithm>
#include <emmer/spmv.hpp>
#include <limits>
#include <random>
#include <vector>

#include "support/sparse_checks.hpp"

namespace test {

/// A matrix of blocks on the host, with random values.
template <class Entry, class Ordinal = int, class Offset = int>
struct RandomBsr {
  RandomCsr<Entry, Ordinal, Offset> blocks;
  int size;
  Index rows = blocks.rows * size;
  Index cols = blocks.cols * size;
  std::vector<Entry> values = random_numbers<Entry>(std::ssize(blocks.columns) * size * size, 6);

  /// With the lengths or the columns of the block rows.
  template <class Rows>
  RandomBsr(Rows const& block_rows, Index block_cols, int block_size)
      : blocks(block_rows, block_cols), size(block_size) {}

  auto on_device() const {
    return emmer::BsrMatrix(blocks.rows, blocks.cols, size, to_device(blocks.offsets),
                            to_device(blocks.columns), to_device(values));
  }

  EntryList entries() const {
    return [this](auto const& visit) {
      auto value = values.begin();
      blocks.entries()([&](Index row, Index column, Exact /*unused*/) {
        for (int k = 0; k < size * size; ++k)
          visit(row * size + k / size, column * size + k % size, exact(*value++));
      });
    };
  }
};

/// A dense block for each entry. With `gaps`, one in so many of their entries is left out.
inline Pattern in_blocks(Pattern const& blocks, int size, Index gaps = 0) {
  std::mt19937_64 engine(size);
  Pattern pattern(blocks.size() * size);
  for (std::size_t row = 0; row < pattern.size(); ++row) {
    for (Index const column : blocks[row / size]) {
      for (int j = 0; j < size; ++j) {
        if (gaps == 0 || engine() % gaps != 0) pattern[row].push_back(column * size + j);
      }
    }
  }
  return pattern;
}

/// Rows of distinct, rising columns, some of them empty, which no larger blocks would suit.
inline Pattern sorted_rows(Index rows, Index cols, Index mean) {
  Pattern pattern = RandomCsr<float>::scattered(row_lengths(rows, mean), cols);
  for (auto& row : pattern) {
    std::ranges::sort(row);
    row.erase(std::unique(row.begin(), row.end()), row.end());
  }
  return pattern;
}

template <class Entry, class On, class Matrix, class Source>
void check_diagonal(On& on, Matrix const& matrix, Source const& source) {
  std::vector<Exact> expected(std::min(source.rows, source.cols));
  std::vector<long double> scales(expected.size());
  source.entries()([&](Index row, Index column, Exact value) {
    if (row != column) return;
    expected[row] += value;
    scales[row] += std::abs(value);
  });
  Guarded<Entry> const out(std::vector(expected.size(), not_a_number<Entry>()), {1, 2}, Entry(7));
  emmer::diagonal(on, matrix, out.view());
  auto const found = out.elements();
  constexpr auto epsilon = std::numeric_limits<emmer::detail::RealOf<Entry>>::epsilon();
  for (std::size_t i = 0; i < found.size(); ++i)
    ASSERT_LE(std::abs(exact(found[i]) - expected[i]), 8 * epsilon * scales[i]) << "row " << i;
}

/// As it is, optimized, and transposed both ways.
template <class Scalar, class On, class Source>
void check_blocks(On& on, Source const& source, Placement vectors = {}) {
  SCOPED_TRACE(testing::Message() << "blocks of " << source.size);
  auto const bsr = source.on_device();
  emmer::validate(on, bsr);
  check_matrix<Scalar>(on, bsr, source, vectors);
  check_matrix<Scalar>(on, emmer::optimize(on, bsr), source, vectors);
  check_transposed<Scalar>(on, source, vectors);
  check_diagonal<typename decltype(bsr)::value_type>(on, bsr, source);
}

/// A graph whose few long rows have most of the entries, and whose low columns are busy.
inline Pattern skewed_graph(Index rows, Index cols, Index entries) {
  std::mt19937_64 engine(rows);
  auto const skewed = [&](Index end, int power) {
    return static_cast<Index>(std::pow(std::uniform_real_distribution<>()(engine), power) *
                              static_cast<double>(end));
  };
  Pattern pattern(rows);
  for (Index k = 0; k < entries; ++k) pattern[skewed(rows, 6)].push_back(skewed(cols / 4, 4) * 4);
  return pattern;
}

/// Every 37th element of x is infinite. That must reach the rows that have its column, and no
/// others.
template <class On, class Matrix>
void expect_infinities_in_their_rows(On& on, Matrix const& matrix, Pattern const& pattern) {
  std::vector<double> x(matrix.cols(), 1);
  for (std::size_t column = 0; column < x.size(); column += 37) x[column] = INFINITY;
  Array<double> const y("y", matrix.rows());
  emmer::spmv(on, 1, matrix, to_device(x), 0, y);
  auto const found = to_host(y);
  for (Index row = 0; row < matrix.rows(); ++row) {
    bool const meets =
        std::ranges::any_of(pattern[row], [](Index column) { return column % 37 == 0; });
    ASSERT_EQ(std::isfinite(found[row]), !meets) << "row " << row;
  }
  emmer::spmv(on, 0, matrix, to_device(x), 0, y);
  EXPECT_EQ(to_host(y), std::vector<double>(matrix.rows()));
}

}  // namespace test
