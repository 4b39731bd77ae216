#pragma once

#include <cmath>
#include <emmer/gemv.hpp>
#include <emmer/spmv.hpp>
#include <functional>
#include <random>
#include <vector>

#include "support/arrays.hpp"

namespace test {

/// Calls its argument with (row, column, value) for each entry of a matrix.
using EntryList = std::function<void(std::function<void(Index, Index, Exact)> const&)>;

/// Checks product(alpha, x, beta, y) against long double: once with beta = 0 on a y of NaNs, twice
/// for the same bits, and once with both factors.
template <class Scalar, class Product>
void check_product(Index rows, Index cols, EntryList const& entries, Placement vectors,
                   Product const& product) {
  using Real = emmer::detail::RealOf<Scalar>;
  auto const x_values = random_numbers<Scalar>(cols, 1);
  std::vector<Exact> sums(rows);
  std::vector<long double> scales(rows, 1);
  entries([&](Index row, Index col, Exact value) {
    Exact const term = value * exact(x_values[col]);
    sums[row] += term;
    scales[row] += std::abs(term.real()) + std::abs(term.imag());
  });

  Guarded<Scalar> const x(x_values, vectors, not_a_number<Scalar>());
  auto const run = [&](Scalar alpha, Scalar beta, std::vector<Scalar> const& y_values) {
    Guarded<Scalar> const y(y_values, vectors, Scalar(7));
    product(alpha, typename decltype(x.view())::const_type(x.view()), beta, y.view());
    auto found = y.elements();
    for (Index row = 0; row < rows; ++row) {
      Exact const expected =
          exact(alpha) * sums[row] + (beta == Scalar(0) ? 0 : exact(beta) * exact(y_values[row]));
      if (!(std::abs(exact(found[row]) - expected) <=
            8 * std::numeric_limits<Real>::epsilon() * scales[row])) {
        ADD_FAILURE() << "row " << row << " is " << exact(found[row]) << ", not " << expected;
        break;
      }
    }
    return found;
  };
  std::vector<Scalar> const nans(rows, not_a_number<Scalar>());
  EXPECT_TRUE(same_bits(run(Scalar(1), Scalar(0), nans), run(Scalar(1), Scalar(0), nans)));
  auto const factors = random_numbers<Scalar>(2, 2);
  run(factors[0], factors[1], random_numbers<Scalar>(rows, 3));
}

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

struct DenseCase {
  Index rows;
  Index cols;
  Index padding = 0;  ///< After each column.
  Index start = 0;
  Index step = 1;  ///< Between a column's entries.
  Placement vectors = {};
};

/// Checks a column-major matrix, and its conjugate transpose, which is row-major.
template <class Entry, class Scalar = Entry, class On>
void check_gemv(On& on, DenseCase const& given) {
  SCOPED_TRACE(testing::Message() << given.rows << " x " << given.cols << ", padding "
                                  << given.padding << ", start " << given.start);
  Index const pitch = given.rows * given.step + given.padding;
  auto const numbers = random_numbers<Entry>(given.rows * given.cols, 5);
  auto const for_each_entry = [&](auto const& visit) {
    for (Index col = 0; col < given.cols; ++col) {
      for (Index row = 0; row < given.rows; ++row) visit(row, col, numbers[col * given.rows + row]);
    }
  };
  std::vector<Entry> padded(given.start + pitch * given.cols, not_a_number<Entry>());
  for_each_entry([&](Index row, Index col, Entry value) {
    padded[given.start + col * pitch + row * given.step] = value;
  });
  auto const storage = to_device(padded);
  Kokkos::View<Entry const**, Kokkos::LayoutStride, Memory> const matrix(
      storage.data() + given.start,
      Kokkos::LayoutStride(given.rows, given.step, given.cols, pitch));

  check_product<Scalar>(
      given.rows, given.cols,
      [&](auto const& visit) {
        for_each_entry([&](Index row, Index col, Entry value) { visit(row, col, exact(value)); });
      },
      given.vectors,
      [&](Scalar alpha, auto const& x, Scalar beta, auto const& y) {
        emmer::gemv(on, alpha, matrix, x, beta, y);
      });
  check_product<Scalar>(
      given.cols, given.rows,
      [&](auto const& visit) {
        for_each_entry(
            [&](Index i, Index j, Entry value) { visit(j, i, std::conj(exact(value))); });
      },
      given.vectors,
      [&](Scalar alpha, auto const& x, Scalar beta, auto const& y) {
        emmer::gemv(on, alpha, emmer::conjugate_transposed(matrix), x, beta, y);
      });
}

}  // namespace test
