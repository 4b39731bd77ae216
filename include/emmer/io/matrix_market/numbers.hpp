#pragma once

// The spellings of numbers that files have, and what is wrong with the others.

#include <algorithm>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <string>
#include <string_view>
#include <system_error>

#include "emmer/core/integer.hpp"
#include "emmer/io/matrix_market/text_reader.hpp"

namespace emmer::detail::inline EMMER_ISA::market {

inline std::string_view without_plus(std::string_view number) {
  return number.substr(number.starts_with('+') && !number.starts_with("+-") ? 1 : 0);
}

/// Fortran writes 1.0D+00 and 1.0Q+00, and drops the letter before three digits: 1.0-100.
inline void respell_fortran_exponent(std::string& number) {
  auto const is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  auto const mark = std::find_if(number.begin() + 1, number.end(),
                                 [&](char letter) { return !is_digit(letter) && letter != '.'; });
  if (mark == number.end()) return;
  if (*mark == 'D' || *mark == 'd' || *mark == 'Q' || *mark == 'q') {
    *mark = 'e';
  } else if ((*mark == '+' || *mark == '-') && number.end() - mark == 4 &&
             number.find('.') != std::string::npos) {
    number.insert(mark, 'e');
  }
}

/// For a number that is out of range, since from_chars does not say at which end.
inline bool is_below_one(std::string_view number) {
  std::size_t const mark = lesser(number.find_first_of("eE"), number.size());
  std::string_view const digits = number.substr(0, mark);
  auto const point = static_cast<Index>(lesser(digits.find('.'), digits.size()));
  auto const leading = static_cast<Index>(digits.find_first_of("123456789"));
  std::string_view const power = without_plus(number.substr(lesser(mark + 1, number.size())));
  Index exponent = 0;
  auto const parsed = std::from_chars(power.data(), power.data() + power.size(), exponent);
  if (parsed.ec == std::errc::result_out_of_range) return power.starts_with('-');
  return exponent < leading - point;
}

inline char const* advice_on_number(std::string_view word) {
  if (word.find_first_of(",;") != std::string_view::npos)
    return "; write a decimal point and no thousands separator, and put blanks between numbers";
  return advice_on_encoding(word);
}

/// The next word, which from_chars does not take as it stands.
template <class Number>
Number read_unusual_number(TextReader& text, char const* what) {
  constexpr bool is_real = std::floating_point<Number>;
  std::string const word = text.word();
  if (word.empty()) text.fail("the ", what, " is missing");
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): a real number is respelled.
  std::string plain = word;
  if constexpr (is_real) respell_fortran_exponent(plain);

  Number number{};
  std::string_view const digits = without_plus(plain);
  auto const [stop, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  if (error == std::errc::invalid_argument || stop != digits.data() + digits.size()) {
    text.fail("the ", what, " ", in_quotes(word), " is not ", is_real ? "a number" : "an integer",
              advice_on_number(word));
  }
  if (error == std::errc{}) return number;
  if constexpr (is_real) {
    if (is_below_one(digits)) return digits.starts_with('-') ? -Number{0} : Number{0};
    text.fail("the ", what, " ", in_quotes(word), " is too large for a ",
              std::same_as<Number, float> ? "float" : "double");
  } else {
    text.fail("the ", what, " ", in_quotes(word), " is out of range");
  }
}

/// The line's next number. A real one is rounded once, to the nearest `Number`.
template <class Number>
Number read_number(TextReader& text, char const* what) {
  std::string_view const ahead = text.ahead();
  Number number{};
  auto const [stop, error] = std::from_chars(ahead.data(), ahead.data() + ahead.size(), number);
  auto const length = static_cast<std::size_t>(stop - ahead.data());
  if (error != std::errc{} || !text.word_ends_after(length))
    return read_unusual_number<Number>(text, what);
  text.skip(length);
  return number;
}

}  // namespace emmer::detail::inline EMMER_ISA::market
