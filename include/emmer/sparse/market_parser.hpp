#pragma once

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <initializer_list>
#include <limits>
#include <locale>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "emmer/core/complex.hpp"
#include "emmer/sparse/text_lines.hpp"
#include "emmer/sparse/triplets.hpp"

namespace emmer::detail::sparse {

enum class Field { real, complex, pattern };

struct MarketHeader {
  Field field;
  Symmetry symmetry;
  Index rows;
  Index cols;
  Index entries;
};

inline std::string lower_case(std::string_view word) {
  std::string lower(word);
  for (char& letter : lower) letter = std::tolower(letter, std::locale::classic());
  return lower;
}

/// The meaning of the banner's next word.
template <class Meaning>
Meaning keyword(TextLines& lines, char const* what,
                std::initializer_list<std::pair<char const*, Meaning>> choices) {
  std::string_view const word = lines.word();
  std::string names;
  for (auto const& [name, meaning] : choices) {
    if (lower_case(word) == name) return meaning;
    names += (names.empty() ? "" : ", ") + std::string(name);
  }
  lines.fail("the banner's ", what, " is ", word.empty() ? "missing" : TextLines::quoted(word),
             "; emmer reads: ", names);
}

inline MarketHeader read_header(TextLines& lines) {
  if (!lines.next_line()) lines.fail_file("the file is empty");
  std::string_view const first_word = lines.word();
  if (std::string const banner = lower_case(first_word);
      banner != "%%matrixmarket" && banner != "%matrixmarket") {
    lines.fail("the file starts with ", TextLines::quoted(first_word),
               ", but must be uncompressed ASCII or UTF-8 text that starts with %%MatrixMarket");
  }
  keyword<bool>(lines, "object", {{"matrix", true}});
  keyword<bool>(lines, "format", {{"coordinate", true}});
  MarketHeader header{};
  header.field = keyword<Field>(lines, "field",
                                {{"real", Field::real},
                                 {"double", Field::real},
                                 {"integer", Field::real},
                                 {"complex", Field::complex},
                                 {"pattern", Field::pattern}});
  header.symmetry = keyword<Symmetry>(lines, "symmetry",
                                      {{"general", Symmetry::general},
                                       {"symmetric", Symmetry::symmetric},
                                       {"skew-symmetric", Symmetry::skew},
                                       {"hermitian", Symmetry::hermitian}});
  lines.end_line("banner");

  if (!lines.next_data_line()) lines.fail("the file ends before the line with the sizes");
  header.rows = lines.number<Index>("number of rows");
  header.cols = lines.number<Index>("number of columns");
  header.entries = lines.number<Index>("number of entries");
  lines.end_line("sizes");
  if (header.rows < 0 || header.cols < 0 || header.entries < 0) {
    lines.fail("the sizes ", header.rows, " x ", header.cols, " with ", header.entries,
               " entries must not be negative");
  }
  if (header.symmetry != Symmetry::general && header.rows != header.cols) {
    lines.fail("a matrix with a symmetry must be square, but this is ", header.rows, " x ",
               header.cols);
  }
  return header;
}

template <class Ordinal>
Ordinal read_index(TextLines& lines, char const* what, Index extent) {
  auto const index = lines.number<Index>(what);
  if (index < 1 || index > extent)
    lines.fail("the ", what, " ", index, " is not from 1 to ", extent);
  return static_cast<Ordinal>(index - 1);
}

template <class Real>
Real read_real(TextLines& lines, char const* what) {
  auto const value = lines.number<double>(what);
  auto const rounded = static_cast<Real>(value);
  if (std::isinf(rounded) && !std::isinf(value))
    lines.fail("the ", what, " ", value, " is too large for a float");
  return rounded;
}

template <class Scalar>
Scalar read_value(TextLines& lines, Field field) {
  using Real = RealOf<Scalar>;
  Real const real = field == Field::pattern ? 1 : read_real<Real>(lines, "value");
  if constexpr (is_complex<Scalar>) {
    return {real, field == Field::complex ? read_real<Real>(lines, "imaginary part") : 0};
  } else {
    return real;
  }
}

/// Whatever the types, a matrix may have no more rows or columns than this.
inline constexpr Index max_market_extent = Index{1} << 40;

template <class Scalar, class Ordinal, class Offset>
Triplets<Scalar, Ordinal> parse_matrix_market(std::filesystem::path const& path) {
  TextLines lines(path);
  MarketHeader const header = read_header(lines);
  if (header.field == Field::complex && !is_complex<Scalar>) {
    lines.fail_file("the matrix is complex, so it must be read into a complex type");
  }
  auto const largest = static_cast<Index>(
      lesser<std::uint64_t>(std::numeric_limits<Ordinal>::max(), max_market_extent));
  if (greater(header.rows, header.cols) > largest) {
    lines.fail("the size ", header.rows, " x ", header.cols, " is past the limit of ", largest,
               " for this column type");
  }

  Triplets<Scalar, Ordinal> matrix{header.rows, header.cols, header.symmetry, {}};
  // A pipe has no size, so its entries are stored as they come.
  if (std::filesystem::is_regular_file(path)) {
    constexpr Index shortest_entry = std::string_view("1 1\n").size();
    auto const bytes = static_cast<Index>(std::filesystem::file_size(path));
    if (header.entries > bytes / shortest_entry) {
      lines.fail(header.entries, " entries cannot fit in this file of ", bytes,
                 " bytes; is it truncated?");
    }
    matrix.entries.reserve(header.entries);
  }

  for (Index count = 0; count < header.entries; ++count) {
    if (!lines.next_data_line())
      lines.fail("the file ends after ", count, " of its ", header.entries, " entries");
    auto const row = read_index<Ordinal>(lines, "row", header.rows);
    auto const col = read_index<Ordinal>(lines, "column", header.cols);
    matrix.entries.push_back({row, col, read_value<Scalar>(lines, header.field)});
    lines.end_line("entry");
  }
  if (lines.next_data_line())
    lines.fail("there are more entries than the ", header.entries, " declared");

  if (auto const* twin = matrix.entry_given_with_its_mirror()) {
    lines.fail_file("both (", twin->row + 1, ", ", twin->col + 1, ") and (", twin->col + 1, ", ",
                    twin->row + 1,
                    ") are given, but the banner's symmetry implies one from the other; remove one "
                    "triangle, or write \"general\"");
  }
  if (std::cmp_greater(matrix.expanded_count(), std::numeric_limits<Offset>::max())) {
    lines.fail_file(matrix.expanded_count(), " entries are too many for the offsets' type");
  }
  return matrix;
}

}  // namespace emmer::detail::sparse
