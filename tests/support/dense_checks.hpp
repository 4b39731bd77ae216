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
