#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <vector>

#include "emmer/backend/instruction_set.hpp"
#include "emmer/core/integer.hpp"
#include "emmer/io/file.hpp"

namespace emmer::detail::inline EMMER_ISA::market {

/// The start of a word for a message, with the bytes that a terminal could not show in hexadecimal.
inline std::string in_quotes(std::string_view word) {
  constexpr std::size_t longest = 40;
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string shown = "\"";
  for (unsigned char const byte : word.substr(0, longest)) {
    if (byte >= ' ' && byte <= '~') {
      shown += static_cast<char>(byte);
    } else {
      shown += {'\\', 'x', digits[byte / 16], digits[byte % 16]};
    }
  }
  return shown + (word.size() > longest ? "...\"" : "\"");
}

/// Text from a web page or a PDF has characters that only look like ASCII ones.
inline char const* advice_on_encoding(std::string_view word) {
  bool const is_ascii =
      std::all_of(word.begin(), word.end(), [](unsigned char byte) { return byte < 128; });
  return is_ascii ? "" : "; retype what is not ASCII, such as a no-break space or a long minus";
}

/// A file as lines of words, with errors that name the file and the line. Its memory is fixed,
/// however long the lines are.
class TextReader {
 public:
  /// Room for the exact decimal form of any double, which takes up to 1,077 characters.
  static constexpr Index longest_word = 2048;

  explicit TextReader(std::filesystem::path const& path)
      : path_(path), file_(open_file(path, "rb")) {
    if (!file_) fail_file("cannot be opened: ", last_system_error());
    refill();
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    if (ahead().starts_with(byte_order_mark)) skip(byte_order_mark.size());
  }

  /// A pipe has no size.
  std::optional<Index> file_size() const {
    std::error_code error;
    auto const bytes = std::filesystem::file_size(path_, error);
    if (error) return std::nullopt;
    return static_cast<Index>(bytes);
  }

  /// From the end of a line to the next word, if there is one.
  bool next_line() {
    Index line = line_;
    for (skip_blanks(); next_ != end_; skip_blanks()) {
      if (!is_line_end(*next_)) {
        line_ = line;
        return true;
      }
      bool const is_pair = *next_ == '\r' && next_ + 1 != end_ && next_[1] == '\n';
      next_ += is_pair ? 2 : 1;
      ++line;
    }
    return false;
  }

  /// As next_line, and passes over comments.
  bool next_data_line() {
    while (next_line()) {
      if (*next_ != '%') return true;
      skip_line();
    }
    return false;
  }

  /// Moves to the end of the line.
  void skip_line() {
    do {
      while (!is_line_end(*next_)) ++next_;
    } while (top_up());
  }

  /// Only a comment may follow `what`.
  void end_line(char const* what, char const* advice = "") {
    if (*next_ == '%') skip_line();
    if (!is_line_end(*next_)) fail("unexpected ", in_quotes(word()), " after the ", what, advice);
  }

  /// The text from the next word on, for as far as a word may reach.
  std::string_view ahead() const {
    return {next_, static_cast<std::size_t>(lesser<Index>(end_ - next_, longest_word))};
  }

  /// Whether a word ends after `length` of the characters ahead.
  bool word_ends_after(std::size_t length) const {
    return is_blank(next_[length]) || is_line_end(next_[length]);
  }

  /// Passes `length` of the characters ahead, and the blanks after them.
  void skip(std::size_t length) {
    next_ += length;
    skip_blanks();
  }

  /// The line's next word, which is empty at its end.
  std::string word() {
    std::size_t length = 0;
    for (; !word_ends_after(length); ++length) {
      if (length == longest_word)
        fail(in_quotes(ahead()), " is longer than ", longest_word, " characters");
    }
    std::string found(next_, length);
    skip(length);
    return found;
  }

  template <class... Parts>
  [[noreturn]] void fail(Parts const&... cause) const {
    fail_file("line ", line_, ": ", cause...);
  }

  template <class... Parts>
  [[noreturn]] void fail_file(Parts const&... cause) const {
    fail_on("read_matrix_market", path_, cause...);
  }

 private:
  /// Small enough to stay in cache between the system's copy and the parsing.
  static constexpr std::size_t block_bytes = std::size_t{1} << 16;

  static bool is_blank(char letter) { return letter == ' ' || letter == '\t' || letter == '\f'; }
  static bool is_line_end(char letter) { return letter == '\n' || letter == '\r'; }

  void skip_blanks() {
    do {
      while (is_blank(*next_)) ++next_;
    } while (top_up());
  }

  /// Sees that the next word is whole in the buffer, and says whether that took reading.
  bool top_up() {
    if (end_ - next_ > longest_word || all_read_) return false;
    refill();
    return true;
  }

  void refill() {
    auto const kept = static_cast<std::size_t>(end_ - next_);
    std::memmove(buffer_.data(), next_, kept);
    std::size_t const filled =
        kept + std::fread(buffer_.data() + kept, 1, block_bytes - kept, file_.get());
    if (std::ferror(file_.get()) != 0) fail_file("cannot be read: ", last_system_error());
    all_read_ = filled < block_bytes;
    buffer_[filled] = '\n';  // Stops each scan, and ends a last line that has no end of its own.
    next_ = buffer_.data();
    end_ = next_ + filled;
  }

  std::filesystem::path path_;
  std::vector<char> buffer_ = std::vector<char>(block_bytes + 1);
  File file_;
  char const* next_ = buffer_.data();
  char const* end_ = next_;
  bool all_read_ = false;
  Index line_ = 1;
};

}  // namespace emmer::detail::inline EMMER_ISA::market
