#pragma once

#include <cerrno>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <system_error>

#include "emmer/core/errors.hpp"
#include "emmer/core/integer.hpp"

namespace emmer::detail::sparse {

/// A Matrix Market file as lines of words, with errors that name the file and the line.
class TextLines {
 public:
  explicit TextLines(std::filesystem::path const& path)
      : path_(path), file_(path, std::ios::binary) {
    if (!file_) fail_file("cannot be opened: ", std::generic_category().message(errno));
  }

  /// Moves to the next line that is not blank, if there is one.
  bool next_line() {
    while (!unread_.empty() || read_to_line_feed()) {
      // A carriage return ends a line too, alone or before the line feed.
      rest_ = unread_.substr(0, unread_.find('\r'));
      unread_.remove_prefix(lesser(rest_.size() + 1, unread_.size()));
      constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
      if (++number_ == 1 && rest_.starts_with(byte_order_mark))
        rest_.remove_prefix(byte_order_mark.size());
      skip_blanks();
      if (!rest_.empty()) return true;
    }
    return false;
  }

  /// As next_line, and passes over comments.
  bool next_data_line() {
    while (next_line()) {
      if (rest_.front() != '%') return true;
    }
    return false;
  }

  /// The line's next word, which is empty at its end.
  std::string_view word() {
    std::size_t length = 0;
    while (length < rest_.size() && !is_blank(rest_[length])) ++length;
    std::string_view const found = rest_.substr(0, length);
    rest_.remove_prefix(length);
    skip_blanks();
    return found;
  }

  template <class Number>
  Number number(char const* what) {
    std::string_view const text = word();
    if (text.empty()) fail("the ", what, " is missing");
    // from_chars takes no leading plus.
    bool const has_plus = text.starts_with('+') && !text.starts_with("+-");
    Number value{};
    char const* const end = text.data() + text.size();
    auto const [stop, error] = std::from_chars(text.data() + (has_plus ? 1 : 0), end, value);
    if (error == std::errc::result_out_of_range)
      fail("the ", what, " ", quoted(text), " is out of range");
    if (error != std::errc{} || stop != end) {
      fail("the ", what, " ", quoted(text),
           std::is_integral_v<Number> ? " is not an integer" : " is not a number",
           text.find(',') == std::string_view::npos
               ? ""
               : "; write a decimal point, and put blanks between numbers");
    }
    return value;
  }

  /// Only a comment may follow `what`.
  void end_line(char const* what) {
    if (!rest_.empty() && rest_.front() != '%')
      fail("unexpected ", quoted(word()), " after the ", what);
  }

  template <class... Parts>
  [[noreturn]] void fail(Parts const&... cause) const {
    fail_file("line ", number_, ": ", cause...);
  }

  template <class... Parts>
  [[noreturn]] void fail_file(Parts const&... cause) const {
    throw std::runtime_error(join("emmer::read_matrix_market: ", path_.string(), ": ", cause...));
  }

  /// The start of a word, with what a terminal could not show replaced.
  static std::string quoted(std::string_view text) {
    constexpr std::size_t longest = 40;
    std::string shown(text.substr(0, longest));
    for (char& letter : shown) {
      if (letter < ' ' || letter > '~') letter = '?';
    }
    return '"' + shown + (text.size() > longest ? "...\"" : "\"");
  }

 private:
  static bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }

  bool read_to_line_feed() {
    bool const found = static_cast<bool>(std::getline(file_, text_));
    if (file_.bad()) fail_file("cannot be read: ", std::generic_category().message(errno));
    if (found) unread_ = text_;
    return found;
  }

  void skip_blanks() {
    while (!rest_.empty() && is_blank(rest_.front())) rest_.remove_prefix(1);
  }

  std::filesystem::path path_;
  std::ifstream file_;
  std::string text_;
  std::string_view unread_;  // Of the text, after the current line.
  std::string_view rest_;    // Of the current line.
  Index number_ = 0;
};

}  // namespace emmer::detail::sparse
