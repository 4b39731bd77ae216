#pragma once

// From a coordinate file's entries, in any order, to compressed rows.

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "emmer/backend/float_bits.hpp"
#include "emmer/backend/prefetch.hpp"
#include "emmer/core/complex.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/io/matrix_market/host_csr.hpp"
#include "emmer/io/matrix_market/radix_sort.hpp"
#include "emmer/io/matrix_market/symmetry.hpp"
#include "emmer/io/matrix_market/text_reader.hpp"

namespace emmer::detail::inline EMMER_ISA::market {

template <class Value>
bool is_finite(Value const& value) {
  if constexpr (is_complex<Value>) {
    return is_finite(value.real()) && is_finite(value.imag());
  } else {
    return backend::FloatBits<Value>(value).is_finite();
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

  /// Room that repeats leave unused is never touched, and so takes only addresses.
  void reserve(Index count) {
    entries_.reserve(count);
    spare_.reserve(lesser<Index>(count, batch_length(count)));
  }

  void add(Entry const& entry) {
    bool const is_in_order =
        sorted_ == std::ssize(entries_) && (sorted_ == 0 || is_before(entries_.back(), entry));
    entries_.push_back(entry);
    if (is_in_order) {
      ++sorted_;
    } else if (std::ssize(entries_) - sorted_ >= batch_length(sorted_)) {
      absorb_batch();
    }
  }

  template <class Offset>
  HostCsr<Value, Ordinal, Offset> compress() {
    if (sorted_ < std::ssize(entries_)) absorb_batch();
    spare_ = std::vector<Entry>();
    Index const count = std::ssize(entries_) +
                        std::count_if(entries_.begin(), entries_.end(),
                                      [this](Entry const& entry) { return has_mirror(entry); });
    if (std::cmp_greater(count, std::numeric_limits<Offset>::max())) {
      source_->fail("with their mirrors, ", count,
                    " entries are too many for this offset type; use a 64-bit one");
    }

    // Offset i + 1 holds row i's length, then its start, and after the filling its end.
    auto csr = HostCsr<Value, Ordinal, Offset>::uninitialized(rows_, cols_, count);
    std::fill_n(csr.offsets.data(), rows_ + 1, Offset{0});
    Offset* const cursors = csr.offsets.data() + 1;
    for (Entry const& entry : entries_) {
      ++cursors[entry.row];
      if (has_mirror(entry)) ++cursors[entry.col];
    }
    Offset start = 0;
    for (Index row = 0; row < rows_; ++row) start += std::exchange(cursors[row], start);
    fill_rows(cursors, csr.columns.data(), csr.values.data());
    return csr;
  }

 private:
  using Iterator = typename std::vector<Entry>::iterator;

  /// A third keeps the peak under four times the matrix with any types, and less takes more merges.
  /// The least length pays for the radix sort's bins.
  static Index batch_length(Index sorted) { return greater<Index>(sorted / 3, 4096); }

  Ordinal major_of(Entry const& entry) const {
    return symmetry_ == Symmetry::general ? entry.row : greater(entry.row, entry.col);
  }

  Ordinal minor_of(Entry const& entry) const {
    return symmetry_ == Symmetry::general ? entry.col : lesser(entry.row, entry.col);
  }

  /// One integer where both fit, since it compares without a branch.
  auto place_of(Entry const& entry) const {
    if constexpr (sizeof(Ordinal) == 4) {
      return static_cast<std::uint64_t>(major_of(entry)) << 32 |
             static_cast<std::uint32_t>(minor_of(entry));
    } else {
      return std::pair(major_of(entry), minor_of(entry));
    }
  }

  bool has_mirror(Entry const& entry) const {
    return symmetry_ != Symmetry::general && entry.row != entry.col;
  }

  bool is_before(Entry const& a, Entry const& b) const { return place_of(a) < place_of(b); }
  bool is_repeat(Entry const& a, Entry const& b) const { return place_of(a) == place_of(b); }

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

  /// Each step is stable, so repeats add up in the file's order.
  void absorb_batch() {
    sort_batch_into_spare();
    sum_repeats_from(merge_from_spare());
    sorted_ = std::ssize(entries_);
  }

  void sort_batch_into_spare() {
    std::span<Entry> batch = std::span(entries_).subspan(sorted_);
    spare_.resize(batch.size());
    std::span<Entry> other(spare_);
    radix_sort(batch, other, cols_ - 1,
               [this](Entry const& entry) { return static_cast<Index>(minor_of(entry)); });
    radix_sort(batch, other, rows_ - 1,
               [this](Entry const& entry) { return static_cast<Index>(major_of(entry)); });
    if (batch.data() != spare_.data()) std::copy(batch.begin(), batch.end(), spare_.begin());
  }

  /// From the back, so that no entry is overwritten before it has moved. Returns the first repeat,
  /// or the end.
  Iterator merge_from_spare() {
    auto earlier = entries_.begin() + sorted_;
    auto merged = entries_.end();
    auto first_repeat = entries_.end();
    for (auto later = spare_.rbegin(); later != spare_.rend(); ++later) {
      Entry const entry = *later;
      while (earlier != entries_.begin() && is_before(entry, earlier[-1])) *--merged = *--earlier;
      *--merged = entry;
      if ((earlier != entries_.begin() && is_repeat(entry, earlier[-1])) ||
          (later + 1 != spare_.rend() && is_repeat(entry, later[1])))
        first_repeat = merged;
    }
    return first_repeat;
  }

  void sum_repeats_from(Iterator first_repeat) {
    auto last = first_repeat - 1;
    for (auto entry = first_repeat; entry != entries_.end(); ++entry) {
      if (is_repeat(*entry, *last)) {
        add_repeat(*last, *entry);
      } else {
        *++last = *entry;
      }
    }
    entries_.erase(last + 1, entries_.end());
  }

  /// Each row meets its entries in the order of their columns, mirrors included.
  template <class Offset>
  void fill_rows(Offset* cursors, Ordinal* columns, Value* values) const {
    auto const store = [&](Ordinal row, Ordinal col, Value const& value) {
      Offset const place = cursors[row]++;
      columns[place] = col;
      values[place] = value;
    };
    // Mirrors land in scattered rows. Their cursors are fetched first, and then where those point.
    constexpr Index lead = 16;
    Index const count = std::ssize(entries_);
    for (Index i = 0; i < count; ++i) {
      if (symmetry_ != Symmetry::general && i + 2 * lead < count) {
        backend::prefetch(cursors + minor_of(entries_[i + 2 * lead]));
        Offset const place = cursors[minor_of(entries_[i + lead])];
        backend::prefetch(columns + place);
        backend::prefetch(values + place);
      }
      Entry const& entry = entries_[i];
      store(entry.row, entry.col, entry.value);
      if (has_mirror(entry)) store(entry.col, entry.row, mirrored(entry.value, symmetry_));
    }
  }

  TextReader const* source_;
  Index rows_;
  Index cols_;
  Symmetry symmetry_;
  std::vector<Entry> entries_;
  Index sorted_ = 0;  // So many entries are sorted and distinct, and the rest are the batch.
  std::vector<Entry> spare_;
};

}  // namespace emmer::detail::inline EMMER_ISA::market
