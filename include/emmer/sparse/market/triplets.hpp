#pragma once

// From a coordinate file's entries, in any order, to compressed rows.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <deque>
#include <limits>
#include <utility>
#include <vector>

#include "emmer/core/complex.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/sparse/market/host_csr.hpp"
#include "emmer/sparse/market/radix_sort.hpp"
#include "emmer/sparse/market/symmetry.hpp"
#include "emmer/sparse/market/text_reader.hpp"

namespace emmer::detail::market {

template <class Value>
bool is_finite(Value const& value) {
  if constexpr (is_complex<Value>) {
    return std::isfinite(value.real()) && std::isfinite(value.imag());
  } else {
    return std::isfinite(value);
  }
}

/// Entries are sorted and summed in batches as they come, so that memory follows the matrix and not
/// the file, however often the file repeats an entry. Batches grow with the matrix, which keeps the
/// time linear. Under a symmetry, an entry is sorted by its place in the lower triangle.
template <class Value, class Ordinal>
class Triplets {
 public:
  struct Entry {
    Ordinal row;
    Ordinal col;
    Value value;
  };

  Triplets(TextReader const& source, Index rows, Index cols, Symmetry symmetry)
      : source_(&source), rows_(rows), cols_(cols), symmetry_(symmetry) {}

  void add(Entry const& entry) {
    if (batch_.empty()) {
      if (sorted_.empty() || place_of(sorted_.back()) <= place_of(entry)) {
        append(entry);
        return;
      }
      // A third keeps the peak under four times the matrix with any types; less takes more merges.
      batch_.reserve(greater(sorted_.size() / 3, smallest_batch));
    }
    batch_.push_back(entry);
    if (batch_.size() == batch_.capacity()) merge_batch();
  }

  template <class Offset>
  HostCsr<Value, Ordinal, Offset> compress() {
    if (!batch_.empty()) merge_batch();
    Index count = 0;
    for_each_expanded([&](Index /*row*/, Ordinal /*col*/, Value const& /*value*/) { ++count; });
    if (std::cmp_greater(count, std::numeric_limits<Offset>::max())) {
      source_->fail("with their mirrors, ", count,
                    " entries are too many for this offset type; use a 64-bit one");
    }

    // Offset i + 1 holds row i's length, then its start, and after the filling its end.
    auto csr = HostCsr<Value, Ordinal, Offset>::uninitialized(rows_, cols_, count);
    std::fill_n(csr.offsets.data(), rows_ + 1, Offset{0});
    Offset* const cursors = csr.offsets.data() + 1;
    for_each_expanded([&](Index row, Ordinal /*col*/, Value const& /*value*/) { ++cursors[row]; });
    Offset start = 0;
    for (Index row = 0; row < rows_; ++row) start += std::exchange(cursors[row], start);
    for_each_expanded([&](Index row, Ordinal col, Value const& value) {
      Offset const place = cursors[row]++;
      csr.columns(place) = col;
      csr.values(place) = value;
    });
    return csr;
  }

 private:
  /// Enough to pay for the radix sort's bins.
  static constexpr std::size_t smallest_batch = 4096;

  std::pair<Ordinal, Ordinal> place_of(Entry const& entry) const {
    if (symmetry_ == Symmetry::general) return {entry.row, entry.col};
    return {greater(entry.row, entry.col), lesser(entry.row, entry.col)};
  }

  /// `entry` must not come before the last sorted one.
  void append(Entry const& entry) {
    if (sorted_.empty() || place_of(sorted_.back()) != place_of(entry)) {
      sorted_.push_back(entry);
    } else {
      add_repeat(sorted_.back(), entry);
    }
  }

  void add_repeat(Entry& total, Entry const& repeat) const {
    if (total.row != repeat.row) {
      source_->fail_file("both (", total.row + 1, ", ", total.col + 1, ") and (", repeat.row + 1,
                         ", ", repeat.col + 1,
                         ") are given, but the banner's symmetry implies one from the other; "
                         "remove one triangle, or write \"general\"");
    }
    Value const sum = total.value + repeat.value;
    if (!is_finite(sum) && is_finite(total.value) && is_finite(repeat.value)) {
      source_->fail_file("the sum of the entries at (", total.row + 1, ", ", total.col + 1,
                         ") is too large for the value type");
    }
    total.value = sum;
  }

  void sort_batch() {
    std::vector<Entry> spare;
    radix_sort(batch_, spare, cols_ - 1,
               [this](Entry const& entry) { return static_cast<Index>(place_of(entry).second); });
    radix_sort(batch_, spare, rows_ - 1,
               [this](Entry const& entry) { return static_cast<Index>(place_of(entry).first); });
  }

  /// Among equals the earlier entry goes first, so repeats add up in the file's order.
  void merge_batch() {
    sort_batch();
    std::deque<Entry> earlier = std::exchange(sorted_, {});
    for (Entry const& entry : std::exchange(batch_, {})) {
      for (; !earlier.empty() && place_of(earlier.front()) <= place_of(entry); earlier.pop_front())
        sorted_.push_back(earlier.front());
      append(entry);
    }
    for (; !earlier.empty(); earlier.pop_front()) sorted_.push_back(earlier.front());
  }

  /// Each row meets its entries in the order of their columns, mirrors included.
  template <class Visit>
  void for_each_expanded(Visit const& visit) const {
    for (auto const& [row, col, value] : sorted_) {
      visit(row, col, value);
      if (symmetry_ != Symmetry::general && row != col) visit(col, row, mirrored(value, symmetry_));
    }
  }

  TextReader const* source_;
  Index rows_;
  Index cols_;
  Symmetry symmetry_;
  std::deque<Entry> sorted_;  // A deque frees its front as a merge moves on, and never reallocates.
  std::vector<Entry> batch_;
};

}  // namespace emmer::detail::market
