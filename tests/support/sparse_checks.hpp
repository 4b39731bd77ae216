#pragma once

#include <emmer/spmv.hpp>
#include <random>
#include <vector>

#include "support/product_checks.hpp"

namespace test {

/// Rows of the given lengths, with columns that are unsorted and may repeat.
template <class Entry, class Ordinal = int, class Offset = int>
struct RandomCsr {
  Index rows;
  Index cols;
  std::vector<Offset> offsets{0};
  std::vector<Ordinal> columns;
  std::vector<Entry> values;

  RandomCsr(std::vector<Index> const& lengths, Index width)
      : rows(std::ssize(lengths)), cols(width) {
    std::mt19937_64 engine(rows);
    for (Index const length : lengths) {
      for (Index k = 0; k < length; ++k) columns.push_back(static_cast<Ordinal>(engine() % cols));
      offsets.push_back(static_cast<Offset>(columns.size()));
    }
    values = random_numbers<Entry>(std::ssize(columns), 4);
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

template <class Scalar, class On, class Source>
void check_both_formats(On& on, Source const& source, Placement vectors = {}) {
  SCOPED_TRACE(testing::Message() << source.rows << " x " << source.cols << " with "
                                  << source.values.size() << " entries");
  auto const check = [&](auto const& matrix) {
    EXPECT_EQ(matrix.nnz(), std::ssize(source.values));
    check_product<Scalar>(source.rows, source.cols, source.entries(), vectors,
                          [&](Scalar alpha, auto const& x, Scalar beta, auto const& y) {
                            emmer::spmv(on, alpha, matrix, x, beta, y);
                          });
  };
  auto const csr = source.on_device();
  check(csr);
  check(emmer::to_ellpack_r(on, csr));
}

}  // namespace test
