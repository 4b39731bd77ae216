#pragma once

#include <emmer/gemv.hpp>
#include <vector>

#include "support/product_checks.hpp"

namespace test {

struct DenseCase {
  Index rows;
  Index cols;
  Index padding = 0;  ///< After each column.
  Index start = 0;
  Index step = 1;  ///< Between a column's entries.
  Placement vectors = {};
};

/// Calls check(rows, cols, entries, product) for a column-major matrix, and for its conjugate
/// transpose, which is row-major.
template <class Entry, class Scalar, class On, class Check>
void for_both_orders(On& on, DenseCase const& given, Check const& check) {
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

  check(
      given.rows, given.cols,
      [&](auto const& visit) {
        for_each_entry([&](Index row, Index col, Entry value) { visit(row, col, exact(value)); });
      },
      [&](Scalar alpha, auto const& x, Scalar beta, auto const& y) {
        emmer::gemv(on, alpha, matrix, x, beta, y);
      });
  check(
      given.cols, given.rows,
      [&](auto const& visit) {
        for_each_entry(
            [&](Index i, Index j, Entry value) { visit(j, i, std::conj(exact(value))); });
      },
      [&](Scalar alpha, auto const& x, Scalar beta, auto const& y) {
        emmer::gemv(on, alpha, emmer::conjugate_transposed(matrix), x, beta, y);
      });
}

template <class Entry, class Scalar = Entry, class On>
void check_gemv(On& on, DenseCase const& given) {
  for_both_orders<Entry, Scalar>(
      on, given, [&](Index rows, Index cols, EntryList const& entries, auto const& product) {
        check_product<Scalar>(rows, cols, entries, given.vectors, product);
      });
}

template <class Entry, class Scalar = Entry, class On>
void check_gemv(On& on, DenseCase const& given, Columns const& vectors) {
  for_both_orders<Entry, Scalar>(
      on, given, [&](Index rows, Index cols, EntryList const& entries, auto const& product) {
        check_columns_with<Scalar>(rows, cols, entries, vectors, product);
      });
}

struct BatchCase {
  Index count;
  Index rows;
  Index cols;
  bool left = false;  ///< The order of LayoutLeft, or else of LayoutRight.
  Index padding = 0;  ///< After each run of the contiguous axis.
  Index start = 0;
  Index step = 1;  ///< Along that axis.
  Placement vectors = {};
  bool vectors_differ = false;  ///< Whether x and y have the other layout.
};

/// A rank-1 View's elements as `count` vectors.
template <class T>
Kokkos::View<T**, Kokkos::LayoutStride, Memory> as_vectors(
    Kokkos::View<T*, Kokkos::LayoutStride, Memory> const& all, Index count, Index length,
    bool left) {
  Index const step = all.stride(0);
  return Kokkos::View<T**, Kokkos::LayoutStride, Memory>(
      all.data(),
      Kokkos::LayoutStride(count, left ? step : length * step, length, left ? count * step : step));
}

/// Checks multiply(alpha, M, x, beta, y) on a batch and on its conjugate transpose, each as one
/// product with a block-diagonal matrix.
template <class Entry, class Scalar = Entry, class Multiply>
void check_batch_with(BatchCase const& given, Multiply const& multiply) {
  Index const count = given.count;
  Index const rows = given.rows;
  Index const cols = given.cols;
  SCOPED_TRACE(testing::Message() << count << " x " << rows << " x " << cols << ", left "
                                  << given.left << ", padding " << given.padding << ", start "
                                  << given.start << ", step " << given.step);
  Index const row_stride = (given.left ? count : cols) * given.step + given.padding;
  Index const matrix_stride = given.left ? given.step : rows * row_stride;
  Index const col_stride = given.left ? rows * row_stride : given.step;
  auto const numbers = random_numbers<Entry>(count * rows * cols, 5);
  auto const for_each_entry = [&](auto const& visit) {
    for (Index i = 0; i < std::ssize(numbers); ++i)
      visit(i / cols / rows, i / cols % rows, i % cols, numbers[i]);
  };
  // It ends with the last entry, so that the address sanitizer sees any load beyond.
  Index const last =
      (count - 1) * matrix_stride + (rows - 1) * row_stride + (cols - 1) * col_stride;
  std::vector<Entry> padded(given.start + (numbers.empty() ? 0 : last + 1), not_a_number<Entry>());
  for_each_entry([&](Index product, Index row, Index col, Entry value) {
    padded[given.start + product * matrix_stride + row * row_stride + col * col_stride] = value;
  });
  auto const storage = to_device(padded);
  Kokkos::View<Entry const***, Kokkos::LayoutStride, Memory> const matrices(
      storage.data() + given.start,
      Kokkos::LayoutStride(count, matrix_stride, rows, row_stride, cols, col_stride));

  bool const left = given.left != given.vectors_differ;
  auto const check = [&](auto const& operand, bool flipped) {
    Index const outputs = flipped ? cols : rows;
    Index const inputs = flipped ? rows : cols;
    auto const place = [&](Index product, Index i, Index length) {
      return left ? i * count + product : product * length + i;
    };
    check_product<Scalar>(
        count * outputs, count * inputs,
        [&](auto const& visit) {
          for_each_entry([&](Index product, Index row, Index col, Entry value) {
            visit(place(product, flipped ? col : row, outputs),
                  place(product, flipped ? row : col, inputs),
                  flipped ? std::conj(exact(value)) : exact(value));
          });
        },
        given.vectors,
        [&](Scalar alpha, auto const& x, Scalar beta, auto const& y) {
          multiply(alpha, operand, as_vectors<Scalar const>(x, count, inputs, left), beta,
                   as_vectors<Scalar>(y, count, outputs, left));
        });
  };
  check(matrices, false);
  check(emmer::conjugate_transposed(matrices), true);
}

/// Checks gemv on the case in both layouts.
template <class Entry, class Scalar = Entry, class On>
void check_batch(On& on, BatchCase given) {
  for (bool const left : {false, true}) {
    given.left = left;
    check_batch_with<Entry, Scalar>(given,
                                    [&](auto const&... operands) { emmer::gemv(on, operands...); });
  }
}

}  // namespace test
