#pragma once

// A file's banner and its line of sizes.

#include <cstddef>
#include <initializer_list>
#include <limits>
#include <locale>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>

#include "emmer/core/integer.hpp"
#include "emmer/io/matrix_market/numbers.hpp"
#include "emmer/io/matrix_market/symmetry.hpp"
#include "emmer/io/matrix_market/text_reader.hpp"

namespace emmer::detail::inline EMMER_ISA::market {

enum class Object { matrix, vector };
enum class Format { coordinate, array };
enum class Field { real, complex, pattern };

struct Banner {
  Object object;
  Format format;
  Field field;
  Symmetry symmetry;
};

struct Sizes {
  Index rows;
  Index cols;
  Index entries;  // Those in the file, without their mirrors.
};

inline std::string lower_case(std::string_view word) {
  std::string lower(word);
  for (char& letter : lower) letter = std::tolower(letter, std::locale::classic());
  return lower;
}

/// Why a file that starts so has no banner.
inline char const* advice_on_start(std::string_view start) {
  constexpr std::pair<std::string_view, char const*> signatures[] = {
      {"\x1F\x8B", "it is a gzip file, so unpack it first"},
      {"BZh", "it is a bzip2 file, so unpack it first"},
      {"\xFD\x37zXZ", "it is an xz file, so unpack it first"},
      {"\x28\xB5\x2F\xFD", "it is a zstd file, so unpack it first"},
      {"PK\x03\x04", "it is a zip file, so unpack it first"},
      {"\xFF\xFE", "it is UTF-16 or UTF-32 text, so save it as UTF-8"},
      {"\xFE\xFF", "it is UTF-16 text, so save it as UTF-8"},
      {"version https://git-lfs", "it is a Git LFS pointer, so run git lfs pull"}};
  for (auto const& [signature, advice] : signatures) {
    if (start.starts_with(signature)) return advice;
  }
  if (start.find('\0') != std::string_view::npos)
    return "it has zero bytes, as archives and UTF-16 do, so unpack it or save it as UTF-8";
  return "the first line must be like \"%%MatrixMarket matrix coordinate real general\"";
}

/// Whether a line that has blanks before "MatrixMarket" goes on as a banner, and not as a comment.
inline bool names_object_and_format(std::string const& rest_of_line) {
  std::istringstream words(rest_of_line);
  std::string object;
  std::string format;
  words >> object >> format;
  return (object == "matrix" || object == "vector") &&
         (format == "coordinate" || format == "array");
}

/// Moves past "%%MatrixMarket", and past any comments above it.
inline void find_banner(TextReader& text) {
  constexpr std::string_view name = "matrixmarket";
  if (!text.next_line()) text.fail_file("the file is empty");
  std::string const start(text.ahead());
  do {
    std::string const line = lower_case(text.ahead().substr(0, text.ahead().find_first_of("\r\n")));
    if (!line.starts_with('%')) break;
    std::size_t const marks = line.starts_with("%%") ? 2 : 1;
    std::size_t const word = lesser(line.find_first_not_of(" \t", marks), line.size());
    if (line.compare(word, name.size(), name) == 0 &&
        (word == marks || names_object_and_format(line.substr(word + name.size())))) {
      text.skip(word + name.size());
      return;
    }
    text.skip_line();
  } while (text.next_line());
  text.fail("there is no banner; the file starts with ",
            in_quotes(start.substr(0, start.find_first_of("\r\n"))), "; ", advice_on_start(start));
}

/// The meaning of the banner's next word.
template <class Meaning>
Meaning read_keyword(TextReader& text, char const* what,
                     std::initializer_list<std::pair<char const*, Meaning>> choices) {
  std::string const word = text.word();
  std::string names;
  for (auto const& [name, meaning] : choices) {
    if (lower_case(word) == name) return meaning;
    names += (names.empty() ? "" : ", ") + std::string(name);
  }
  text.fail("the banner's ", what, " is ", word.empty() ? "missing" : in_quotes(word),
            advice_on_encoding(word), "; emmer reads: ", names);
}

inline Banner read_banner(TextReader& text) {
  find_banner(text);
  Banner const banner{
      read_keyword<Object>(text, "object",
                           {{"matrix", Object::matrix}, {"vector", Object::vector}}),
      read_keyword<Format>(text, "format",
                           {{"coordinate", Format::coordinate}, {"array", Format::array}}),
      read_keyword<Field>(text, "field",
                          {{"real", Field::real},
                           {"double", Field::real},
                           {"integer", Field::real},
                           {"unsigned-integer", Field::real},
                           {"complex", Field::complex},
                           {"pattern", Field::pattern}}),
      read_keyword<Symmetry>(text, "symmetry",
                             {{"general", Symmetry::general},
                              {"symmetric", Symmetry::symmetric},
                              {"skew-symmetric", Symmetry::skew},
                              {"hermitian", Symmetry::hermitian}})};
  text.end_line("banner");
  if (banner.format == Format::array && banner.field == Field::pattern)
    text.fail("an array file has only values, so its field cannot be \"pattern\"");
  return banner;
}

inline Index read_size(TextReader& text, char const* what) {
  auto const size = read_number<Index>(text, what);
  if (size < 0) text.fail("the ", what, " is ", size, ", but must not be negative");
  return size;
}

inline Index count_array_entries(TextReader const& text, Symmetry symmetry, Index rows,
                                 Index cols) {
  if (cols > 0 && rows > std::numeric_limits<Index>::max() / cols)
    text.fail("an array of ", rows, " x ", cols, " has too many entries for any offset type");
  if (symmetry == Symmetry::general) return rows * cols;
  Index const below_diagonal = rows * (rows - 1) / 2;
  return symmetry == Symmetry::skew ? below_diagonal : below_diagonal + rows;
}

inline Sizes read_sizes(TextReader& text, Banner const& banner) {
  if (!text.next_data_line()) text.fail("the file ends before the line with the sizes");
  Index const rows = read_size(text, "number of rows");
  Index const cols = banner.object == Object::vector ? 1 : read_size(text, "number of columns");
  if (banner.symmetry != Symmetry::general && rows != cols)
    text.fail("a matrix with a symmetry must be square, but this is ", rows, " x ", cols);
  Index const entries = banner.format == Format::array
                            ? count_array_entries(text, banner.symmetry, rows, cols)
                            : read_size(text, "number of entries");
  text.end_line("sizes", banner.format == Format::array ? " of an array file" : "");
  return {rows, cols, entries};
}

}  // namespace emmer::detail::inline EMMER_ISA::market
