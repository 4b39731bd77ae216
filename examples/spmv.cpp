// Takes second differences of n^2, which are all 2, with a matrix in each sparse format.

#include <algorithm>
#include <cstdio>
#include <emmer/spmv.hpp>
#include <emmer/views.hpp>
#include <vector>

#include "space.hpp"

int main(int argc, char** argv) {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  constexpr int rows = 1000;
  constexpr int cols = rows + 2;
  std::vector<int> offsets{0};
  std::vector<int> columns;
  std::vector<double> values;
  for (int row = 0; row < rows; ++row) {
    columns.insert(columns.end(), {row, row + 1, row + 2});
    values.insert(values.end(), {1, -2, 1});
    offsets.push_back(3 * (row + 1));
  }
  std::vector<double> squares(cols);
  for (int n = 0; n < cols; ++n) squares[n] = n * n;
  std::vector<double> result(rows);

  emmer::Context context{Space{}};
  auto const lend = [&](auto const& vector) {
    return emmer::stage(context, vector, emmer::Access::read);
  };
  auto const staged_offsets = lend(offsets);
  auto const staged_columns = lend(columns);
  auto const staged_values = lend(values);
  auto const x = lend(squares);
  auto const y = emmer::stage(context, result, emmer::Access::write);

  emmer::CsrMatrix const matrix(rows, cols, staged_offsets.view(), staged_columns.view(),
                                staged_values.view());
  emmer::validate(context, matrix);
  emmer::spmv(context, 0.5, matrix, x.view(), 0, y.view());
  emmer::spmv(context, 0.5, emmer::to_ellpack_r(context, matrix), x.view(), 1, y.view());
  y.synchronize();

  auto const twos = std::ranges::count(result, 2.0);
  std::printf("%td of %d second differences are 2\n", twos, rows);
  return twos == rows ? 0 : 1;
}
