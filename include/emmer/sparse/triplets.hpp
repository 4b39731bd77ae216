#pragma once

// From a list of entries to compressed rows, on the host.

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "emmer/core/complex.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail::sparse {

enum class Symmetry { general, symmetric, skew, hermitian };

/// Entries in any order. Under a symmetry, each one off the diagonal stands for its mirror too.
template <class Scalar, class Ordinal>
struct Triplets {
  struct Entry {
    Ordinal row;
    Ordinal col;
    Scalar value;
  };

  Index rows;
  Index cols;
  Symmetry symmetry;
  std::vector<Entry> entries;

  template <class Visit>
  void for_each_expanded(Visit const& visit) const {
    for (auto const& [row, col, value] : entries) {
      visit(row, col, value);
      if (row == col) continue;
      if (symmetry == Symmetry::symmetric) visit(col, row, value);
      if (symmetry == Symmetry::skew) visit(col, row, value * RealOf<Scalar>{-1});
      if (symmetry == Symmetry::hermitian) visit(col, row, conjugate(value));
    }
  }

  Index expanded_count() const {
    Index count = 0;
    for_each_expanded([&](Ordinal /*row*/, Ordinal /*col*/, Scalar /*value*/) { ++count; });
    return count;
  }

  /// Such an entry is ambiguous: it may be meant once, or twice.
  Entry const* entry_given_with_its_mirror() const {
    auto const is_lower = [](Entry const& entry) { return entry.row > entry.col; };
    if (symmetry == Symmetry::general || std::none_of(entries.begin(), entries.end(), is_lower))
      return nullptr;
    std::vector<std::pair<Ordinal, Ordinal>> mirrors;
    for (Entry const& entry : entries) {
      if (entry.row < entry.col) mirrors.emplace_back(entry.col, entry.row);
    }
    std::sort(mirrors.begin(), mirrors.end());
    for (Entry const& entry : entries) {
      if (std::binary_search(mirrors.begin(), mirrors.end(), std::pair(entry.row, entry.col)))
        return &entry;
    }
    return nullptr;
  }
};

template <class Scalar, class Ordinal, class Offset>
struct HostCsr {
  Index cols = 0;
  std::vector<Offset> offsets;
  std::vector<Ordinal> columns;
  std::vector<Scalar> values;

  /// Sorts each row by column, and adds up repeated entries in the order in which they came.
  void sort_and_merge_rows() {
    std::vector<std::pair<Ordinal, Offset>> order;
    std::vector<Scalar> row;
    Offset kept = 0;
    for (std::size_t i = 0; i + 1 < offsets.size(); ++i) {
      row.assign(values.begin() + offsets[i], values.begin() + offsets[i + 1]);
      order.clear();
      for (Offset k = offsets[i]; k < offsets[i + 1]; ++k)
        order.emplace_back(columns[k], k - offsets[i]);
      if (!std::is_sorted(order.begin(), order.end())) std::sort(order.begin(), order.end());
      offsets[i] = kept;
      for (auto const& [column, place] : order) {
        Scalar const value = row[place];
        if (kept > offsets[i] && columns[kept - 1] == column) {
          values[kept - 1] += value;
        } else {
          columns[kept] = column;
          values[kept++] = value;
        }
      }
    }
    offsets.back() = kept;
    columns.resize(kept);
    values.resize(kept);
  }
};

template <class Offset, class Scalar, class Ordinal>
HostCsr<Scalar, Ordinal, Offset> compress(Triplets<Scalar, Ordinal> triplets) {
  // A counting sort by row. Row i is counted at i + 2, so that filling it moves offset i + 1 from
  // the row's start to its end.
  HostCsr<Scalar, Ordinal, Offset> csr;
  csr.cols = triplets.cols;
  csr.offsets.resize(triplets.rows + 2);
  triplets.for_each_expanded(
      [&](Index row, Ordinal /*col*/, Scalar /*value*/) { ++csr.offsets[row + 2]; });
  std::partial_sum(csr.offsets.begin(), csr.offsets.end(), csr.offsets.begin());
  csr.columns.resize(csr.offsets.back());
  csr.values.resize(csr.offsets.back());
  triplets.for_each_expanded([&](Index row, Ordinal col, Scalar value) {
    Offset const place = csr.offsets[row + 1]++;
    csr.columns[place] = col;
    csr.values[place] = value;
  });
  csr.offsets.pop_back();
  triplets = {};
  csr.sort_and_merge_rows();
  return csr;
}

}  // namespace emmer::detail::sparse
