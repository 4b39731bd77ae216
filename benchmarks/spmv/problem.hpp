#pragma once

// A matrix, its vectors, and the product that every row must find.

#include <atomic>
#include <cmath>
#include <emmer/spmv.hpp>
#include <emmer/views.hpp>
#include <limits>
#include <vector>

#include "../data.hpp"
#include "../harness.hpp"
#include "matrices.hpp"

namespace bench {

template <class Real>
using Csr = emmer::CsrMatrix<Real, Memory>;

template <class Real>
using Bsr = emmer::BsrMatrix<Real, Memory>;

/// The values are random.
template <class Real>
Csr<Real> on_device(Pattern const& pattern) {
  auto const copied = [](std::vector<int> const& host) {
    Array<int> copy("indices", host.size());
    Kokkos::deep_copy(copy, emmer::view(host));
    return copy;
  };
  return {std::ssize(pattern.offsets) - 1, pattern.cols, copied(pattern.offsets),
          copied(pattern.columns), random_array<Real>(std::ssize(pattern.columns))};
}

/// The same matrix, which must be one of whole blocks with sorted columns. A peer may want
/// each block by columns.
template <class Real>
Bsr<Real> as_blocks(Csr<Real> const& csr, int size, bool by_columns = false) {
  Index const rows = csr.rows() / size;
  int const area = size * size;
  Array<int> const offsets("offsets", rows + 1);
  Array<int> const columns("columns", csr.nnz() / area);
  Array<Real> const values("values", csr.nnz());
  Kokkos::parallel_for(
      "as_blocks", Range(0, csr.rows()), KOKKOS_LAMBDA(Index row) {
        int const first = csr.row_offsets()(row);
        Index const i = row % size;
        int const first_block = csr.row_offsets()(row - i) / area;
        for (int k = 0; k < csr.row_offsets()(row + 1) - first; ++k) {
          Index const block = first_block + k / size;
          Index const j = k % size;
          values(block * area + (by_columns ? j * size + i : i * size + j)) =
              csr.values()(first + k);
          if (i == 0) columns(block) = csr.columns()(first + k) / size;
        }
        if (i == 0) offsets(row / size + 1) = csr.row_offsets()(row + size) / area;
      });
  return {rows, csr.cols() / size, size, offsets, columns, values};
}

/// Vector j of a rank-2 x is j + 1 times the one x.
template <class Vectors>
struct FillMultiples {
  Vectors x;
  KOKKOS_FUNCTION void operator()(Index i) const {
    using Real = typename Vectors::value_type;
    for (std::size_t j = 0; j < x.extent(1); ++j)
      x(i, j) = random_value<Real>(i) * static_cast<Real>(j + 1);
  }
};

template <class Real>
class Problem {
 public:
  Csr<Real> matrix;
  Array<Real> x = random_array<Real>(matrix.cols());
  Array<Real> y = Array<Real>("y", matrix.rows());

  explicit Problem(Csr<Real> const& csr) : matrix(csr), sums_(csr.rows()), errors_(csr.rows()) {
    auto const offsets = on_host(Array<int const>(matrix.row_offsets()));
    auto const columns = on_host(Array<int const>(matrix.columns()));
    auto const values = on_host(Array<Real>(matrix.values()));
    Kokkos::parallel_for("reference", HostRange(0, matrix.rows()), [&](Index row) {
      long double sum = 0;
      double scale = 0;
      for (int k = offsets(row); k < offsets(row + 1); ++k) {
        long double const term =
            static_cast<long double>(values(k)) * random_value<Real>(columns(k));
        sum += term;
        scale += std::abs(static_cast<double>(term));
      }
      sums_[row] = static_cast<double>(sum);
      errors_[row] = 64 * std::numeric_limits<Real>::epsilon() * scale;
    });
  }

  /// The bytes are those of CSR, whatever the format.
  Work work(Index vectors = 1) const {
    auto const entries = static_cast<double>(matrix.nnz());
    auto const elements = static_cast<double>(vectors * (matrix.rows() + matrix.cols()));
    return {.bytes = entries * (sizeof(Real) + 4) + static_cast<double>(matrix.rows()) * 4 +
                     elements * sizeof(Real),
            .flops = 2 * entries * static_cast<double>(vectors)};
  }

  /// Whether found(row) is `multiple` times each row of the product.
  template <class Found>
  bool is_product(Found const& found, double multiple = 1) const {
    std::atomic<bool> is_right = true;
    Kokkos::parallel_for("compare", HostRange(0, matrix.rows()), [&](Index row) {
      if (!(std::abs(found(row) - multiple * sums_[row]) <= multiple * errors_[row]))
        is_right = false;
    });
    return is_right;
  }

  /// Times a product of x into y.
  double time(State& state, std::function<void()> const& run) const {
    Kokkos::deep_copy(y, Real{7});
    return measure(state, work(), {run, [&] { return is_product(on_host(y)); }});
  }

  /// Times what product_of(x, y) returns, for `count` vectors.
  template <class Layout, class Product>
  double time_many(State& state, Index count, Product const& product_of) const {
    using Vectors = Kokkos::View<Real**, Layout, Memory>;
    Vectors const xs("x", matrix.cols(), count);
    Vectors const ys("y", matrix.rows(), count);
    Kokkos::parallel_for("fill_multiples", Range(0, matrix.cols()), FillMultiples<Vectors>{xs});
    auto const is_correct = [&] {
      auto const found = on_host(ys);
      bool is_right = true;
      for (Index j = 0; j < count; ++j)
        is_right &= is_product(Kokkos::subview(found, Kokkos::ALL, j), j + 1);
      return is_right;
    };
    return measure(state, work(count), {product_of(xs, ys), is_correct});
  }

  /// Times product(u, v), or else `preparing` for it. It sets v to the transposed matrix times u,
  /// so that v . x = u . A x.
  template <class Product>
  double time_transposed(State& state, Product const& product, Timed preparing = {}) const {
    Array<Real> const u = random_array<Real>(matrix.rows());
    Array<Real> const v("v", matrix.cols());
    Timed timed = std::move(preparing);
    if (!timed.run) timed.run = [&] { product(u, v); };
    timed.is_correct = [&] {
      product(u, v);
      auto const found = on_host(v);
      long double difference = 0;
      double squared_error = 0;
      for (Index col = 0; col < matrix.cols(); ++col)
        difference += found(col) * static_cast<double>(random_value<Real>(col));
      for (Index row = 0; row < matrix.rows(); ++row) {
        difference -= sums_[row] * random_value<Real>(row);
        squared_error += errors_[row] * errors_[row];
      }
      return std::abs(difference) <= 16 * std::sqrt(squared_error);
    };
    return measure(state, work(), timed);
  }

 private:
  std::vector<double> sums_;
  std::vector<double> errors_;  ///< The most that rounding may add to each.
};

}  // namespace bench
