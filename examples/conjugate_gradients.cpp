// Solves A x = b for a symmetric positive definite matrix from a Matrix Market file, by conjugate
// gradients with the diagonal as the preconditioner.

#include <cmath>
#include <cstdio>
#include <emmer/matrix_market.hpp>
#include <emmer/spmv.hpp>
#include <stdexcept>

#include "space.hpp"

namespace {

using Matrix = emmer::CsrMatrix<double, Space::memory_space>;
using Vector = Kokkos::View<double*, Space::memory_space>;
using Rows = Kokkos::RangePolicy<Space>;

constexpr double tolerance = 1e-10;

double dot(Vector const& a, Vector const& b) {
  double total = 0;
  Kokkos::parallel_reduce(
      "dot", Rows(0, a.size()), KOKKOS_LAMBDA(int i, double& sum) { sum += a(i) * b(i); }, total);
  return total;
}

/// Starts from x = 0, and returns the number of steps.
int solve(emmer::Context<Space>& context, Matrix const& matrix, Vector const& b, Vector const& x) {
  auto const optimized = emmer::optimize(context, matrix);
  std::printf("optimize chose %s\n", optimized.description().c_str());

  Rows const rows(0, matrix.rows());
  Vector const diagonal("diagonal", b.size());
  emmer::diagonal(context, matrix, diagonal);
  Vector const residual("residual", b.size());
  Vector const scaled("scaled", b.size());
  Vector const direction("direction", b.size());
  Vector const product("product", b.size());
  Kokkos::deep_copy(residual, b);

  double const goal = tolerance * tolerance * dot(b, b);
  double last_size = 1;
  int steps = 0;
  for (; steps < 20 * matrix.rows() && dot(residual, residual) > goal; ++steps) {
    Kokkos::parallel_for(
        "precondition", rows, KOKKOS_LAMBDA(int i) { scaled(i) = residual(i) / diagonal(i); });
    double const size = dot(residual, scaled);
    double const kept = size / last_size;
    last_size = size;
    Kokkos::parallel_for(
        "turn", rows, KOKKOS_LAMBDA(int i) { direction(i) = scaled(i) + kept * direction(i); });

    emmer::spmv(context, 1, optimized, direction, 0, product);
    double const length = size / dot(direction, product);
    bool const descends = size > 0 && length > 0;
    if (!descends) throw std::runtime_error("the matrix is not positive definite");
    Kokkos::parallel_for(
        "advance", rows, KOKKOS_LAMBDA(int i) {
          x(i) += length * direction(i);
          residual(i) -= length * product(i);
        });
  }
  return steps;
}

/// |b - A x| / |b|, by a plain loop.
double relative_residual(Matrix const& matrix, Vector const& b, Vector const& x) {
  double total = 0;
  Kokkos::parallel_reduce(
      "relative_residual", Rows(0, matrix.rows()),
      KOKKOS_LAMBDA(int row, double& sum) {
        double left = b(row);
        for (int k = matrix.row_offsets()(row); k < matrix.row_offsets()(row + 1); ++k)
          left -= matrix.values()(k) * x(matrix.columns()(k));
        sum += left * left;
      },
      total);
  return std::sqrt(total / dot(b, b));
}

bool solve_and_check(char const* path) {
  emmer::Context context{Space{}};
  Matrix const matrix = emmer::read_matrix_market<double>(context, path);
  if (matrix.rows() != matrix.cols()) throw std::runtime_error("the matrix is not square");

  // The solution is all ones.
  Vector const b("b", matrix.rows());
  Vector const x("x", matrix.rows());
  Kokkos::deep_copy(x, 1);
  emmer::spmv(context, 1, matrix, x, 0, b);
  Kokkos::deep_copy(x, 0);

  int const steps = solve(context, matrix, b, x);
  double const residual = relative_residual(matrix, b, x);
  std::printf("after %d steps, the relative residual is %.1e\n", steps, residual);
  return residual < 10 * tolerance;
}

}  // namespace

int main(int argc, char** argv) try {
  Kokkos::ScopeGuard const kokkos(argc, argv);
  if (argc != 2) throw std::runtime_error("usage: example_conjugate_gradients FILE.mtx");
  return solve_and_check(argv[1]) ? 0 : 1;
} catch (std::exception const& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
