#pragma once

#include <emmer/spmv.hpp>
#include <random>
#include <vector>

#include "support/product_checks.hpp"

namespace test {

using Pattern = std::vector<std::vector<Index>>;

/// A matrix on the host, with random values.
template <class Entry, class Ordinal = int, class Offset = int>
struct RandomCsr {
  Index rows;
  Index cols;
  std::vector<Offset> offsets{0};
  std::vector<Ordinal> columns;
  std::vector<Entry> values;

  RandomCsr(Pattern const& pattern, Index width) : rows(std::ssize(pattern)), cols(width) {
    for (auto const& row : pattern) {
      for (Index const column : row) columns.push_back(static_cast<Ordinal>(column));
      offsets.push_back(static_cast<Offset>(columns.size()));
    }
    values = random_numbers<Entry>(std::ssize(columns), 4);
  }

  /// Rows of the given lengths, with columns that are unsorted and may repeat.
  RandomCsr(std::vector<Index> const& lengths, Index width)
      : RandomCsr(scattered(lengths, width), width) {}

  static Pattern scattered(std::vector<Index> const& lengths, Index width) {
    std::mt19937_64 engine(lengths.size());
    Pattern pattern;
    for (Index const length : lengths) {
      for (Index& column : pattern.emplace_back(length))
        column = static_cast<Index>(engine() % width);
    }
    return pattern;
  }

  auto on_device() const {
    return emmer::CsrMatrix(rows, cols, to_device(offsets), to_device(columns), to_device(values));
  }

  EntryList entries() const {
    return [this](auto const& visit) {
      for (Index row = 0; row < rows; ++row) {
        for (Offset k = offsets[row]; k < offsets[row + 1]; ++k)
          visit(row, static_cast<Index>(columns[k]), exact(values[k]));
      }
    };
  }
};

/// From 0 to twice the mean.
inline std::vector<Index> row_lengths(Index rows, Index mean) {
  std::mt19937_64 engine(mean);
  std::vector<Index> lengths(rows);
  for (Index& length : lengths) length = static_cast<Index>(engine() % (2 * mean + 1));
  return lengths;
}

/// Row i has column i + d for each of the diagonals d, in their order, unless that is outside the
/// matrix or, with a chance of 1 in `gaps`, left out.
inline Pattern banded(Index rows, Index cols, std::vector<Index> const& diagonals, Index gaps) {
  std::mt19937_64 engine(rows);
  Pattern pattern(rows);
  for (Index row = 0; row < rows; ++row) {
    for (Index const diagonal : diagonals) {
      if (row + diagonal >= 0 && row + diagonal < cols && engine() % gaps != 0)
        pattern[row].push_back(row + diagonal);
    }
  }
  return pattern;
}

/// Long rows that start at, end at and cross multiples of 4096 entries, with empty rows there too.
inline std::vector<Index> lengths_around_cuts() {
  std::vector<Index> lengths{0, 4096, 0, 0, 4095, 2, 8191, 0, 1, 13'000, 0};
  lengths.resize(300, 1);
  lengths.insert(lengths.end(), 40, 300);
  lengths.insert(lengths.end(), {0, 5000, 0, 0});
  return lengths;
}

/// At least so many entries: in rows that a GPU's tiles share by twos and by hundreds, among short
/// ones and more empty ones than a tile holds.
inline std::vector<Index> lengths_around_tiles(Index entries) {
  std::vector<Index> lengths = row_lengths(entries / 20, 20);
  lengths.insert(lengths.begin() + 100, 13'000, 0);
  lengths.insert(lengths.begin(), {0, 0, 1504, 1504, 0, 33, 1471, 129, 5000});
  lengths.insert(lengths.end(), {230'000, 1, 3000, 0, 0, 0, 0, 0});
  return lengths;
}

/// Checks `matrix`, which stands for `source`, or for its conjugate transpose.
template <class Scalar, class On, class Matrix, class Source>
void check_matrix(On& on, Matrix const& matrix, Source const& source, Placement vectors = {},
                  bool conjugate_transposed = false) {
  SCOPED_TRACE(testing::Message() << source.rows << " x " << source.cols << " with "
                                  << source.values.size() << " entries");
  auto const product = [&](Scalar alpha, auto const& x, Scalar beta, auto const& y) {
    emmer::spmv(on, alpha, matrix, x, beta, y);
  };
  if (!conjugate_transposed)
    return check_product<Scalar>(source.rows, source.cols, source.entries(), vectors, product);
  EntryList const mirrored = [&](auto const& visit) {
    source.entries()([&](Index i, Index j, Exact value) { visit(j, i, std::conj(value)); });
  };
  check_product<Scalar>(source.cols, source.rows, mirrored, vectors, product);
}

template <class Scalar, class On, class Source>
void check_formats(On& on, Source const& source, Placement vectors = {}) {
  auto const csr = source.on_device();
  auto const check = [&](char const* format, auto const& matrix) {
    SCOPED_TRACE(format);
    EXPECT_EQ(matrix.nnz(), csr.nnz());
    check_matrix<Scalar>(on, matrix, source, vectors);
  };
  check("CSR", csr);
  check("ELLPACK-R", emmer::to_ellpack_r(on, csr));
  check("sliced ELL", emmer::to_sliced_ell(on, csr));
  check("optimized", emmer::optimize(on, csr));
}

template <class Scalar, class On, class Source>
void check_transposed(On& on, Source const& source, Placement vectors = {}) {
  auto const matrix = emmer::conjugate_transposed(source.on_device());
  check_matrix<Scalar>(on, matrix, source, vectors, true);
  check_matrix<Scalar>(on, emmer::optimize(on, matrix), source, vectors, true);
}

template <class Scalar, class On, class Matrix>
void check_columns(On& on, Matrix const& matrix, Index rows, Index cols, EntryList const& entries,
                   Columns const& given) {
  check_columns_with<Scalar>(rows, cols, entries, given,
                             [&](Scalar alpha, auto const& x, Scalar beta, auto const& y) {
                               emmer::spmv(on, alpha, matrix, x, beta, y);
                             });
}

}  // namespace test
