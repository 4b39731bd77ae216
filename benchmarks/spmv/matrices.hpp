#pragma once

// The patterns of the sparse suite's generated matrices, built on the host.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <numeric>
#include <random>
#include <stdexcept>
#include <vector>

#include "../data.hpp"

namespace bench {

using HostRange = Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace, Kokkos::IndexType<Index>>;

struct Pattern {
  Index cols;
  std::vector<int> offsets;
  std::vector<int> columns;
};

/// add_row(row, columns) appends one row's columns, in any order.
template <class AddRow>
Pattern generated(Index rows, Index cols, AddRow const& add_row) {
  constexpr Index blocks = 256;
  Pattern pattern{cols, std::vector<int>(rows + 1), {}};
  std::vector<std::vector<int>> parts(blocks);
  Kokkos::parallel_for("generate", HostRange(0, blocks).set_chunk_size(1), [&](Index block) {
    std::vector<int> columns;
    for (Index row = rows * block / blocks; row < rows * (block + 1) / blocks; ++row) {
      Index const first = std::ssize(columns);
      add_row(row, columns);
      std::sort(columns.begin() + first, columns.end());
      pattern.offsets[row + 1] = static_cast<int>(std::ssize(columns) - first);
    }
    parts[block] = std::move(columns);
  });
  Index const entries = std::accumulate(pattern.offsets.begin(), pattern.offsets.end(), Index{0});
  if (entries > std::numeric_limits<int>::max())
    throw std::invalid_argument("the matrix has too many entries");
  std::partial_sum(pattern.offsets.begin(), pattern.offsets.end(), pattern.offsets.begin());
  pattern.columns.reserve(entries);
  for (auto const& part : parts)
    pattern.columns.insert(pattern.columns.end(), part.begin(), part.end());
  return pattern;
}

/// A row's own random numbers.
class Draws {
 public:
  explicit Draws(Index row) : next_(static_cast<std::uint64_t>(row) << 32U) {}
  int below(Index end) { return static_cast<int>(random_bits(next_++) % end); }
  /// In (0, 1].
  double fraction() { return static_cast<double>((random_bits(next_++) >> 11U) + 1) * 0x1p-53; }

 private:
  std::uint64_t next_;
};

/// Each entry is there with a chance of 1%.
inline Pattern one_percent(Index rows, Index cols) {
  return generated(rows, cols, [&](Index row, std::vector<int>& columns) {
    Draws draws(row);
    auto const gap = [&] {
      return static_cast<Index>(std::log(draws.fraction()) / std::log(0.99));
    };
    for (Index col = gap(); col < cols; col += 1 + gap()) columns.push_back(static_cast<int>(col));
  });
}

/// On a cube: the 6 neighbours by a face, or all 26.
inline Pattern stencil(Index side, bool corners) {
  Index const rows = side * side * side;
  return generated(rows, rows, [&](Index row, std::vector<int>& columns) {
    auto const inside = [&](Index coordinate) { return coordinate >= 0 && coordinate < side; };
    for (int neighbour = 0; neighbour < 27; ++neighbour) {
      int const dz = neighbour / 9 - 1;
      int const dy = neighbour / 3 % 3 - 1;
      int const dx = neighbour % 3 - 1;
      if (!corners && std::abs(dx) + std::abs(dy) + std::abs(dz) > 1) continue;
      if (inside(row % side + dx) && inside(row / side % side + dy) &&
          inside(row / side / side + dz))
        columns.push_back(static_cast<int>(row + (dz * side + dy) * side + dx));
    }
  });
}

/// Rows of length(row, draws) entries in uniform columns.
template <class Length>
Pattern scattered(Index rows, Index cols, Length const& length) {
  return generated(rows, cols, [&](Index row, std::vector<int>& columns) {
    Draws draws(row);
    for (Index left = length(row, draws); left > 0; --left) columns.push_back(draws.below(cols));
  });
}

/// Rows of 4 / u^(1/1.2) entries for u uniform in (0, 1], up to a million.
inline Pattern power_law(Index rows) {
  return scattered(rows, rows, [](Index /*row*/, Draws& draws) {
    return static_cast<Index>(std::min(4 / std::pow(draws.fraction(), 1 / 1.2), 1e6));
  });
}

/// Like a well-numbered unstructured mesh: 8 to 24 entries a row, within 2000 of the diagonal.
inline Pattern mesh(Index rows) {
  return generated(rows, rows, [&](Index row, std::vector<int>& columns) {
    Draws draws(row);
    for (int left = 8 + draws.below(17); left > 0; --left)
      columns.push_back(
          static_cast<int>(std::clamp<Index>(row - 2000 + draws.below(4001), 0, rows - 1)));
  });
}

/// A square pattern, with its rows and columns numbered at random.
inline Pattern shuffled(Pattern const& pattern) {
  std::vector<int> old_of_new(pattern.cols);
  std::iota(old_of_new.begin(), old_of_new.end(), 0);
  std::ranges::shuffle(old_of_new, std::mt19937_64(old_of_new.size()));
  std::vector<int> new_of_old(pattern.cols);
  for (Index i = 0; i < pattern.cols; ++i) new_of_old[old_of_new[i]] = static_cast<int>(i);
  return generated(pattern.cols, pattern.cols, [&](Index row, std::vector<int>& columns) {
    for (int k = pattern.offsets[old_of_new[row]]; k < pattern.offsets[old_of_new[row] + 1]; ++k)
      columns.push_back(new_of_old[pattern.columns[k]]);
  });
}

/// The nodes of cubes that are cut into six tetrahedra each: 15 entries a row.
inline Pattern tetrahedra(Index side) {
  Index const rows = side * side * side;
  return generated(rows, rows, [&](Index row, std::vector<int>& columns) {
    auto const inside = [&](Index coordinate) { return coordinate >= 0 && coordinate < side; };
    for (int edge = -7; edge <= 7; ++edge) {
      auto const step = [&](int axis) {
        return (std::abs(edge) >> axis & 1) * (edge < 0 ? -1 : 1);
      };
      if (inside(row % side + step(0)) && inside(row / side % side + step(1)) &&
          inside(row / side / side + step(2)))
        columns.push_back(static_cast<int>(row + (step(2) * side + step(1)) * side + step(0)));
    }
  });
}

/// Like an unstructured mesh: a random point in each cell of a cube, in the cells' order, joined to
/// the 15 or so that are nearest.
inline Pattern point_cloud(Index side) {
  Index const rows = side * side * side;
  auto const position = [&](Index point) {
    Draws draws(point);
    std::array<double, 3> at{};
    for (double& coordinate : at) {
      coordinate = static_cast<double>(point % side) + draws.fraction();
      point /= side;
    }
    return at;
  };
  return generated(rows, rows, [&](Index row, std::vector<int>& columns) {
    auto const own = position(row);
    for (int near = 0; near < 125; ++near) {
      Index const other = row + ((near / 25 - 2) * side + near / 5 % 5 - 2) * side + near % 5 - 2;
      if (other < 0 || other >= rows) continue;
      auto const at = position(other);
      if (std::hypot(at[0] - own[0], at[1] - own[1], at[2] - own[2]) < 1.54)
        columns.push_back(static_cast<int>(other));
    }
  });
}

/// A dense block for each entry.
inline Pattern in_blocks(Pattern const& nodes, int size) {
  return generated((std::ssize(nodes.offsets) - 1) * size, nodes.cols * size,
                   [&](Index row, std::vector<int>& columns) {
                     for (int k = nodes.offsets[row / size]; k < nodes.offsets[row / size + 1];
                          ++k) {
                       for (int j = 0; j < size; ++j)
                         columns.push_back(nodes.columns[k] * size + j);
                     }
                   });
}

/// Graph 500's R-MAT graph, with 16 edges a vertex before repeated ones are merged.
inline Pattern rmat(int scale) {
  constexpr std::array<std::array<double, 2>, 2> chances{{{0.57, 0.19}, {0.19, 0.05}}};
  Index const rows = Index{1} << scale;
  return generated(rows, rows, [&](Index row, std::vector<int>& columns) {
    Draws draws(row);
    auto const half = [&](int bit) { return chances[row >> bit & 1]; };
    auto edges = static_cast<double>(16 * rows);
    for (int bit = 0; bit < scale; ++bit) edges *= half(bit)[0] + half(bit)[1];
    Index const first = std::ssize(columns);
    // A Poisson process, whose gaps are exponential.
    while ((edges += std::log(draws.fraction())) > 0) {
      int& column = columns.emplace_back(0);
      for (int bit = 0; bit < scale; ++bit)
        column |= draws.fraction() * (half(bit)[0] + half(bit)[1]) > half(bit)[0] ? 1 << bit : 0;
    }
    std::sort(columns.begin() + first, columns.end());
    columns.erase(std::unique(columns.begin() + first, columns.end()), columns.end());
  });
}

/// The diagonal, a full last column and a full last row.
inline Pattern arrow(Index rows) {
  return generated(rows, rows, [&](Index row, std::vector<int>& columns) {
    Index const last = rows - 1;
    for (Index col = row < last ? row : 0; col < std::min(row + 1, last); ++col)
      columns.push_back(static_cast<int>(col));
    columns.push_back(static_cast<int>(last));
  });
}

}  // namespace bench
