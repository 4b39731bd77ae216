#pragma once

// The sizes that are refused, before any memory is taken for them.

#include <limits>
#include <utility>

#include "emmer/core/integer.hpp"
#include "emmer/io/matrix_market/header.hpp"
#include "emmer/io/matrix_market/text_reader.hpp"

namespace emmer::detail::inline EMMER_ISA::market {

/// An empty row takes memory but no room in the file, so without a bound one wrong digit could
/// exhaust the machine. This one is 1 GiB of 32-bit offsets.
inline constexpr Index max_rows_beyond_entries = Index{1} << 28;

inline Index numbers_per_entry(Banner const& banner) {
  Index const indices = banner.object == Object::matrix ? 2 : 1;
  Index const parts = banner.field == Field::complex ? 2 : 1;
  return (banner.format == Format::array ? 0 : indices) +
         (banner.field == Field::pattern ? 0 : parts);
}

template <class Ordinal, class Offset>
void check_limits(TextReader const& text, Banner const& banner, Sizes const& sizes) {
  auto const [rows, cols, entries] = sizes;
  constexpr Ordinal max_extent = std::numeric_limits<Ordinal>::max();
  if (std::cmp_greater(greater(rows, cols), max_extent)) {
    text.fail("the size ", rows, " x ", cols, " is past the limit of ", max_extent,
              " for this column type; use a 64-bit one");
  }

  // A number takes a digit and a separator at least.
  if (auto const bytes = text.file_size();
      bytes && entries > *bytes / (2 * numbers_per_entry(banner))) {
    text.fail(entries, " entries cannot fit in this file of ", *bytes, " bytes; is it truncated?");
  }

  Index const least_stored = banner.format == Format::array ? rows * cols : entries;
  if (std::cmp_greater(least_stored, std::numeric_limits<Offset>::max()))
    text.fail(least_stored, " entries are too many for this offset type; use a 64-bit one");

  Index const rows_per_entry = banner.symmetry == Symmetry::general ? 1 : 2;
  if (ceil_div(rows - max_rows_beyond_entries, rows_per_entry) > entries) {
    text.fail(rows, " rows with ", entries, " entries leave more than the limit of ",
              max_rows_beyond_entries, " rows empty; is the number of rows right?");
  }
}

}  // namespace emmer::detail::inline EMMER_ISA::market
