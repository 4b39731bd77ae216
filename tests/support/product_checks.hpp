#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "support/arrays.hpp"

namespace test {

/// Calls its argument with (row, column, value) for each entry of a matrix.
using EntryList = std::function<void(std::function<void(Index, Index, Exact)> const&)>;

/// Checks product(alpha, x, beta, y) against long double: once with beta = 0 on a y of NaNs, twice
/// for the same bits, and once with both factors. Complex ones also get an infinite y.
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

  if constexpr (emmer::detail::is_complex<Scalar>) {
    Real const infinity = std::numeric_limits<Real>::infinity();
    for (Real const alpha : {0, 1}) {
      Guarded<Scalar> const y(std::vector(rows, Scalar(infinity, 5)), vectors, Scalar(7));
      product(Scalar(alpha), typename decltype(x.view())::const_type(x.view()), Scalar(1),
              y.view());
      EXPECT_TRUE(std::ranges::all_of(y.elements(), [&](Scalar const& found) {
        return found.real() == infinity && std::isfinite(found.imag());
      })) << "beta = 1 has spread an infinity to the other part";
    }
  }
}

/// How the vectors of a rank-2 x or y lie.
struct Columns {
  Index count;
  bool side_by_side;
  Index padding = 0;
  Index start = 0;

  Kokkos::LayoutStride layout(Index length) const {
    return side_by_side ? Kokkos::LayoutStride(length, count + padding, count, 1)
                        : Kokkos::LayoutStride(length, 1, count, length + padding);
  }
  Index place(Index length, Index i, Index vector) const {
    return start +
           (side_by_side ? i * (count + padding) + vector : vector * (length + padding) + i);
  }
  Index size(Index length) const { return start + (length + padding) * (count + padding); }
};

/// Checks a product with several vectors, as one with a block-diagonal matrix. The padding of y
/// must stay as it was, and that of x is never used.
template <class Scalar, class Product>
void check_columns_with(Index rows, Index cols, EntryList const& entries, Columns const& given,
                        Product const& product) {
  SCOPED_TRACE(testing::Message() << given.count << " vectors, side by side " << given.side_by_side
                                  << ", padding " << given.padding << ", start " << given.start);
  EntryList const blocks = [&](auto const& visit) {
    for (Index vector = 0; vector < given.count; ++vector) {
      entries([&](Index i, Index j, Exact value) {
        visit(given.place(rows, i, vector), given.place(cols, j, vector), value);
      });
    }
  };
  std::vector<bool> is_output(given.size(rows));
  for (Index i = 0; i < rows * given.count; ++i)
    is_output[given.place(rows, i % rows, i / rows)] = true;

  check_product<Scalar>(
      given.size(rows), given.size(cols), blocks, {},
      [&](Scalar alpha, auto const& x, Scalar beta, auto const& y) {
        using Vectors = Kokkos::View<Scalar**, Kokkos::LayoutStride, Memory>;
        auto const before = to_host(y);
        product(alpha, typename Vectors::const_type(x.data() + given.start, given.layout(cols)),
                beta, Vectors(y.data() + given.start, given.layout(rows)));
        auto after = to_host(y);
        for (std::size_t i = 0; i < after.size(); ++i) {
          if (is_output[i]) continue;
          ASSERT_TRUE(same_bits(after[i], before[i])) << "padding " << i << " was written";
          if (beta != Scalar(1)) after[i] = beta == Scalar(0) ? Scalar(0) : beta * before[i];
        }
        Kokkos::deep_copy(Array<Scalar>(y.data(), y.size()), to_device(after));
      });
}

}  // namespace test
