#pragma once

// The sparse suite's generated matrices, built on the host.

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <emmer/spmv.hpp>
#include <emmer/views.hpp>
#include <limits>
#include <stdexcept>
#include <vector>

#include "data.hpp"

namespace bench {

template <class Real>
using Csr = emmer::CsrMatrix<Real, Memory>;

/// add_row(row, columns) appends one row's columns. The values are random.
template <class Real, class AddRow>
Csr<Real> generated(Index rows, Index cols, AddRow const& add_row) {
  std::vector<int> offsets{0};
  std::vector<int> columns;
  for (Index row = 0; row < rows; ++row) {
    add_row(row, columns);
    if (columns.size() > std::numeric_limits<int>::max())
      throw std::invalid_argument("the matrix has too many entries");
    std::sort(columns.begin() + offsets.back(), columns.end());
    offsets.push_back(static_cast<int>(columns.size()));
  }
  auto const on_device = [](std::vector<int> const& host) {
    Array<int> copy("indices", host.size());
    Kokkos::deep_copy(copy, emmer::view(host));
    return copy;
  };
  return {rows, cols, on_device(offsets), on_device(columns),
          random_array<Real>(std::ssize(columns))};
}

inline double random_fraction(std::uint64_t i) {
  return static_cast<double>((random_bits(i) >> 11U) + 1) * 0x1p-53;
}

/// Each entry is there with a chance of 1%.
template <class Real>
Csr<Real> one_percent(Index rows, Index cols) {
  std::uint64_t draw = 0;
  auto const gap = [&] {
    return static_cast<Index>(std::log(random_fraction(draw++)) / std::log(0.99));
  };
  return generated<Real>(rows, cols, [&](Index /*row*/, std::vector<int>& columns) {
    for (Index col = gap(); col < cols; col += 1 + gap()) columns.push_back(static_cast<int>(col));
  });
}

/// On a cube: the 6 neighbours by a face, or all 26.
template <class Real>
Csr<Real> stencil(Index side, bool corners) {
  Index const rows = side * side * side;
  return generated<Real>(rows, rows, [&](Index row, std::vector<int>& columns) {
    auto const inside = [&](Index coordinate) { return coordinate >= 0 && coordinate < side; };
    for (int neighbour = 0; neighbour < 27; ++neighbour) {
      int const dz = neighbour / 9 - 1;
      int const dy = neighbour / 3 % 3 - 1;
      int const dx = neighbour % 3 - 1;
      if (!corners && std::abs(dx) + std::abs(dy) + std::abs(dz) > 1) continue;
      if (inside(row % side + dx) && inside(row / side % side + dy) &&
          inside(row / side / side + dz)) {
        columns.push_back(static_cast<int>(row + (dz * side + dy) * side + dx));
      }
    }
  });
}

/// Rows of 4 / u^(1/1.2) entries for u uniform in (0, 1], up to a million, in uniform columns.
template <class Real>
Csr<Real> power_law(Index rows) {
  std::uint64_t draw = 0;
  return generated<Real>(rows, rows, [&](Index /*row*/, std::vector<int>& columns) {
    auto const length =
        static_cast<Index>(std::min(4 / std::pow(random_fraction(draw++), 1 / 1.2), 1e6));
    for (Index k = 0; k < length; ++k)
      columns.push_back(static_cast<int>(random_bits(draw++) % rows));
  });
}

}  // namespace bench
