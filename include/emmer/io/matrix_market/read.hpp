#pragma once

#include <filesystem>
#include <numeric>

#include "emmer/backend/float_environment.hpp"
#include "emmer/core/complex.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/io/matrix_market/header.hpp"
#include "emmer/io/matrix_market/host_csr.hpp"
#include "emmer/io/matrix_market/limits.hpp"
#include "emmer/io/matrix_market/numbers.hpp"
#include "emmer/io/matrix_market/symmetry.hpp"
#include "emmer/io/matrix_market/text_reader.hpp"
#include "emmer/io/matrix_market/triplets.hpp"

namespace emmer::detail::inline EMMER_ISA::market {

template <class Ordinal>
Ordinal read_index(TextReader& text, char const* what, Index extent) {
  auto const index = read_number<Index>(text, what);
  if (index < 1 || index > extent) {
    text.fail("the ", what, " ", index, " is not from 1 to ", extent,
              index == 0 ? "; Matrix Market counts from 1" : "");
  }
  return static_cast<Ordinal>(index - 1);
}

template <class Value>
Value read_value(TextReader& text, Field field) {
  using Real = RealOf<Value>;
  Real const real = field == Field::pattern ? 1 : read_number<Real>(text, "value");
  if constexpr (is_complex<Value>) {
    return {real, field == Field::complex ? read_number<Real>(text, "imaginary part") : 0};
  } else {
    return real;
  }
}

/// Calls `read_entry` on each line of data, of which there must be `entries`.
template <class ReadEntry>
void for_each_entry(TextReader& text, Index entries, char const* advice_on_extra_words,
                    ReadEntry const& read_entry) {
  for (Index count = 0; count < entries; ++count) {
    if (!text.next_data_line())
      text.fail("the file ends after ", count, " of its ", entries, " entries; is it truncated?");
    read_entry();
    text.end_line("entry", advice_on_extra_words);
  }
  if (text.next_data_line()) {
    text.fail("there are more entries than the ", entries, " declared: this line starts with ",
              in_quotes(text.word()));
  }
}

template <class Value, class Ordinal, class Offset>
HostCsr<Value, Ordinal, Offset> read_coordinates(TextReader& text, Banner const& banner,
                                                 Sizes const& sizes) {
  Triplets<Value, Ordinal> triplets(text, sizes.rows, sizes.cols, banner.symmetry);
  if (text.file_size()) triplets.reserve(sizes.entries);  // Nothing vouches for a pipe's count.
  for_each_entry(text, sizes.entries, "; is the banner's field right?", [&] {
    auto const row = read_index<Ordinal>(text, "row", sizes.rows);
    auto const col = banner.object == Object::vector
                         ? Ordinal{0}
                         : read_index<Ordinal>(text, "column", sizes.cols);
    triplets.add({row, col, read_value<Value>(text, banner.field)});
  });
  return triplets.template compress<Offset>();
}

/// The values come column by column. Under a symmetry a column starts on the diagonal, or below it
/// where that is zero.
template <class Value, class Ordinal, class Offset>
HostCsr<Value, Ordinal, Offset> read_array(TextReader& text, Banner const& banner,
                                           Sizes const& sizes) {
  Index const rows = sizes.rows;
  Index const cols = sizes.cols;
  auto csr = HostCsr<Value, Ordinal, Offset>::uninitialized(rows, cols, rows * cols);

  bool const has_mirrors = banner.symmetry != Symmetry::general;
  bool const omits_diagonal = banner.symmetry == Symmetry::skew;
  auto const first_row = [&](Index col) {
    return (has_mirrors ? col : 0) + (omits_diagonal ? 1 : 0);
  };
  Index col = 0;
  Index row = first_row(col);
  for_each_entry(text, sizes.entries, "; an array file has one entry a line, column by column",
                 [&] {
                   auto const value = read_value<Value>(text, banner.field);
                   csr.values(row * cols + col) = value;
                   if (has_mirrors && row != col)
                     csr.values(col * cols + row) = mirrored(value, banner.symmetry);
                   if (++row == rows) row = first_row(++col);
                 });

  for (Index i = 0; i < rows; ++i) {
    csr.offsets(i) = static_cast<Offset>(i * cols);
    std::iota(csr.columns.data() + i * cols, csr.columns.data() + (i + 1) * cols, Ordinal{0});
    if (omits_diagonal) csr.values(i * cols + i) = Value{};
  }
  csr.offsets(rows) = static_cast<Offset>(rows * cols);
  return csr;
}

template <class Value, class Ordinal, class Offset>
HostCsr<Value, Ordinal, Offset> read_file(std::filesystem::path const& path) {
  backend::DefaultFloatEnvironment const environment;
  TextReader text(path);
  Banner const banner = read_banner(text);
  if (banner.field == Field::complex && !is_complex<Value>)
    text.fail("the matrix is complex, so it must be read into a complex type");
  Sizes const sizes = read_sizes(text, banner);
  check_limits<Ordinal, Offset>(text, banner, sizes);
  return banner.format == Format::array
             ? read_array<Value, Ordinal, Offset>(text, banner, sizes)
             : read_coordinates<Value, Ordinal, Offset>(text, banner, sizes);
}

}  // namespace emmer::detail::inline EMMER_ISA::market
